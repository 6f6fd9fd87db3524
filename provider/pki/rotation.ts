// What `rotateCAs` makes of a bundle. No CA is ever forgotten, so a machine that a rotation has missed stays reachable.
import { isDeepStrictEqual } from "node:util";
import { certificatesOf, everyCaOf, type Lineage, lineageOf } from "../config/authorities";
import { hashKeyOf } from "../config/redact";
import { type EncodedKeyPair, ROTATABLE, type Rotatable, type SecretsBundle } from "../config/secrets";

/** How far a rotation goes: the new CA is only stored, is accepted too, issues, or is the only one. */
export const STAGES = ["none", "accept", "swap", "drop"] as const;

export type RotationStage = (typeof STAGES)[number];

/** The names of the CAs in `rotateCAs`. */
export const ARGUMENT_OF = { os: "talos", k8s: "kubernetes" } as const satisfies Record<Rotatable, string>;

export const NAME_OF = { os: "Talos", k8s: "Kubernetes" } as const satisfies Record<Rotatable, string>;

/** The latest rotation of one CA. It is a stored format. */
export interface Succession {
  readonly newest: EncodedKeyPair;
  /** The CAs that were trusted when it began, the issuing one first. */
  readonly outgoing: readonly EncodedKeyPair[];
  readonly retired: readonly EncodedKeyPair[];
  readonly stage: RotationStage;
}

export type Successions = { readonly [Which in Rotatable]?: Succession };

export function lineageAt({ newest, outgoing, retired, stage }: Succession): Lineage {
  const [old = newest, ...others] = outgoing;
  if (stage === "none") return { issuing: old, accepted: others, retired, unused: [newest] };
  if (stage === "accept")
    return { issuing: old, accepted: [newest, ...others], incoming: { crt: newest.crt }, retired, unused: [] };
  return stage === "swap"
    ? { issuing: newest, accepted: outgoing, retired, unused: [] }
    : { issuing: newest, accepted: [], retired: [...outgoing, ...retired], unused: [] };
}

export function succeed({ issuing, accepted, retired, unused }: Lineage, newest: EncodedKeyPair, stage: RotationStage) {
  return { newest, outgoing: [issuing, ...accepted], retired: [...unused, ...retired], stage } satisfies Succession;
}

/** A bundle that was adopted in the middle of a rotation goes on from there. */
export function unfinishedIn(bundle: SecretsBundle, which: Rotatable): Succession | undefined {
  const { issuing, accepted, incoming, retired, unused } = lineageOf(bundle, which);
  const newest = unused[0] ?? accepted.find(({ crt }) => crt === incoming?.crt);
  if (!newest) return accepted.length > 0 ? { newest: issuing, outgoing: accepted, retired, stage: "swap" } : undefined;
  const outgoing = [issuing, ...accepted.filter((each) => each !== newest)];
  return { newest, outgoing, retired, stage: unused.length > 0 ? "none" : "accept" };
}

export function rotatedBundle(first: SecretsBundle, successions: Successions): SecretsBundle {
  return ROTATABLE.reduce((bundle, which): SecretsBundle => {
    const succession = successions[which];
    if (!succession) return bundle;
    const { issuing, ...others } = lineageAt(succession);
    return {
      ...bundle,
      certs: { ...bundle.certs, [which]: issuing },
      rotation: { ...bundle.rotation, viewkey: hashKeyOf(first), [which]: others },
    };
  }, first);
}

/** Whether `later` is the same bundle, or one that rotations have made of it. */
export function descendsFrom(later: SecretsBundle, earlier: SecretsBundle): boolean {
  const unrotated = ({ rotation: _, certs: { os, k8s, ...certs }, ...rest }: SecretsBundle) => ({ ...rest, certs });
  const all = (bundle: SecretsBundle) =>
    ROTATABLE.flatMap((which) => certificatesOf(everyCaOf(lineageOf(bundle, which))));
  return (
    isDeepStrictEqual(unrotated(later), unrotated(earlier)) && all(earlier).every((crt) => all(later).includes(crt))
  );
}
