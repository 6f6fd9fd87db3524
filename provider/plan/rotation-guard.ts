// How the guards of a config take a CA that `rotateCAs` has changed. They work on configs and on views alike.
import { createHash } from "node:crypto";
import { isAmong, trustIn, withTrust } from "../config/authorities";
import { fromBase64 } from "../config/base64";
import type { Config } from "../config/document";
import { ROTATABLE, type Rotatable } from "../config/secrets";
import { isUnknown } from "../core/unknown";
import type { Objection } from "./allow-changes";
import { HOW_TO_ROTATE_BY_STAGES, namesOf } from "./rotation";

export interface Rotating {
  /** Every certificate that a rotated CA has had, as base64 of PEM. A preview does not know a new one. */
  readonly certificates: { readonly [Which in Rotatable]?: readonly string[] };
  /** The new CAs that are accepted and do not issue yet. */
  readonly incoming: readonly string[];
  /** A Cluster takes the machine through the stages before it gets this config. */
  readonly isStaged: boolean;
}

const maskOf = (text: string) => `[certificate ${createHash("sha256").update(text).digest("base64url").slice(0, 8)}]`;

/** The certificate's place in the lineage, or -1. */
function indexIn(own: readonly string[], crt: string): number {
  return own.findIndex((each) => {
    if (isUnknown(each) || isUnknown(crt)) return isUnknown(each) && isUnknown(crt);
    return crt.startsWith("[") ? [each, fromBase64(each)].map(maskOf).includes(crt) : isAmong(crt, [each]);
  });
}

function trustedIn(config: Config, which: Rotatable, { certificates }: Rotating): number[] {
  const trust = trustIn(config, which);
  return trust ? [trust.issuing, ...trust.accepted].map((crt) => indexIn(certificates[which] ?? [], crt)) : [-1];
}

/** Whether the config's issuing CA is one that the bundle has, or has had. */
export const isOnLineage = (config: Config, which: Rotatable, rotating: Rotating | undefined) =>
  rotating !== undefined && trustedIn(config, which, rotating)[0] !== -1;

/** A view without the bundle's CAs, so that it is the same at each stage of a rotation. */
export function apartFromLineage(view: Config, rotating: Rotating): Config {
  return ROTATABLE.filter((which) => isOnLineage(view, which, rotating)).reduce((result, which) => {
    const others = trustIn(result, which)!.accepted.filter((crt) => indexIn(rotating.certificates[which]!, crt) === -1);
    return withTrust(result, which, { crt: "", key: "" }, others);
  }, view);
}

/** Machines get a config one at a time, so the issuing CA may only change between two that both configs trust. A dropped one stays dropped. */
export function skippedStages(before: Config, after: Config, rotating: Rotating | undefined): Objection[] {
  if (!rotating || rotating.isStaged) return [];
  const skipping = ROTATABLE.filter((which) => {
    const [old, next] = [before, after].map((config) => trustedIn(config, which, rotating)) as [number[], number[]];
    const isIncoming = (index: number) => rotating.incoming.includes(rotating.certificates[which]![index]!);
    const revives = next.slice(1).some((index) => index !== -1 && !old.includes(index) && !isIncoming(index));
    return old[0] !== -1 && next[0] !== -1 && (revives || !(old.includes(next[0]!) && next.includes(old[0]!)));
  });
  if (skipping.length === 0) return [];
  const message =
    `the ${namesOf(skipping)} would skip a stage of the rotation, or go back to one that was dropped. No Cluster ` +
    "takes this config's machines through the stages";
  return [{ change: "certificateAuthorities", message, otherwise: HOW_TO_ROTATE_BY_STAGES }];
}
