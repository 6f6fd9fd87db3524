// RotatedCAs is the child of a ClusterSecrets that has `rotateCAs`, and holds the CAs that came after the first ones.
// It is a resource of its own, so that a preview of a rotation still knows the rest of the bundle.
import { isDeepStrictEqual } from "node:util";
import { lineageOf } from "../config/authorities";
import { ROTATABLE, type Rotatable } from "../config/secrets";
import { ConfigError } from "../core/problem";
import { described, integer, object, oneOf, withDefault, withDefaultNote } from "../core/shape";
import { hasUnknown, UNKNOWN } from "../core/unknown";
import { refuseAfterFailure } from "../operations/retire";
import { formatSecrets, parseSecrets } from "../pki";
import { generateCa } from "../pki/generate-secrets";
import {
  ARGUMENT_OF,
  lineageAt,
  NAME_OF,
  rotatedBundle,
  type RotationStage,
  STAGES,
  succeed,
  type Succession,
  type Successions,
  unfinishedIn,
} from "../pki/rotation";
import { planOf, type PlanWarning, stepOf } from "../plan/plan";
import type { Lifecycle } from "./lifecycle";

const counter = (api: string) =>
  described(`Raise it to rotate the CA of the ${api} API. It cannot go down.`, withDefault(0, integer(0, 1_000_000)));

export const rotateCAsField = described(
  "Raising one of its numbers gives the cluster a new CA, and revokes the client configs of the old one.",
  withDefaultNote(
    "nothing is rotated",
    object({
      talos: counter("Talos"),
      kubernetes: counter("Kubernetes"),
      upTo: described(
        "The stage at which the rotation stops, for machines that no Cluster of this stack runs.",
        withDefaultNote('"drop", and "accept" where there are pools', oneOf(...STAGES)),
      ),
    }),
  ),
);

export interface RotationNumbers {
  readonly talos: number;
  readonly kubernetes: number;
}

export const NEVER_ROTATED: RotationNumbers = { talos: 0, kubernetes: 0 };

/** The number says which CA the machines have, so a lower one would name a CA that they may no longer trust. */
export function refuseLowering(olds: RotationNumbers | undefined, news = NEVER_ROTATED): void {
  const lowered = Object.values(ARGUMENT_OF).filter((key) => news[key] < (olds?.[key] ?? 0));
  if (lowered.length === 0) return;
  throw new ConfigError(
    lowered.map((key) => ({
      path: `rotateCAs.${key}`,
      message: `was ${olds![key]}, and cannot go down or be left out`,
      fix: `keep ${key}: ${olds![key]}. To give up a rotation that has not finished, add upTo: "none"`,
    })),
  );
}

interface Rotations extends Successions {
  /** The CAs whose numbers were raised last, which are those that `upTo` can take back. */
  readonly latest?: readonly Rotatable[];
}

export interface RotatedCAsInputs extends RotationNumbers {
  /** `Rotations` as JSON. `check` sets this and the rest. Secret. */
  readonly rotations: string;
  /** The secrets.yaml as it is now. Secret. */
  readonly text: string;
  /** In a preview, where `text` is unknown: the bundle as JSON, with only the new CAs unknown. Secret. */
  readonly __specimen?: string;
}

export interface RotatedCAsRun {
  readonly name: string;
  /** The bundle that the ClusterSecrets made or adopted, and the numbers that it had then. */
  readonly first: RotationNumbers & { readonly text: string };
  readonly upTo?: RotationStage;
  readonly hasPools: boolean;
}

const UNKNOWN_CA = { crt: UNKNOWN, key: UNKNOWN };

export const rotatedCas: Lifecycle<RotatedCAsInputs, RotatedCAsInputs, RotatedCAsRun> = {
  async check(olds, { talos, kubernetes }, { transient: run, isPreview }) {
    const numbers = { talos, kubernetes };
    const unknown = { ...numbers, rotations: UNKNOWN, text: UNKNOWN };
    if (hasUnknown([numbers, run])) return { inputs: unknown, plan: planOf(), isForecast: true };

    const first = parseSecrets(run.first.text);
    const stored = JSON.parse(olds?.rotations ?? "{}") as Rotations;
    const raised = ROTATABLE.filter((which) => numbers[ARGUMENT_OF[which]] > (olds ?? run.first)[ARGUMENT_OF[which]]);
    const latest = raised.length > 0 ? raised : (stored.latest ?? ROTATABLE);
    const successions: { [Which in Rotatable]?: Succession } = {};
    for (const which of ROTATABLE) {
      const before = stored[which] ?? unfinishedIn(first, which);
      if (raised.includes(which)) {
        const lineage = before ? lineageAt(before) : lineageOf(first, which);
        const stage = run.upTo ?? (run.hasPools ? "accept" : "drop");
        successions[which] = succeed(lineage, isPreview ? UNKNOWN_CA : await generateCa(which), stage);
      } else if (before) {
        successions[which] = { ...before, stage: nextStage(before.stage, run, latest.includes(which)) };
      }
    }

    const bundle = rotatedBundle(first, successions);
    const inputs = hasUnknown(bundle)
      ? { ...unknown, __specimen: JSON.stringify(bundle) }
      : { ...numbers, rotations: JSON.stringify({ ...successions, latest }), text: formatSecrets(bundle) };
    const steps = raised.map((which) => stepOf("rotate-ca", run.name, `get a new ${NAME_OF[which]} CA`));
    const changesKubeconfig = !isDeepStrictEqual(stored.k8s ?? unfinishedIn(first, "k8s"), successions.k8s);
    return { inputs, plan: planOf({ steps, warnings: warningsOf(run.name, successions, changesKubeconfig) }) };
  },

  apply: (_olds, news) => news,

  delete: (_stored, session) => refuseAfterFailure({ session }, "the rotated CAs were kept"),
};

function nextStage(stage: RotationStage, { upTo, hasPools }: RotatedCAsRun, mayGoBack: boolean): RotationStage {
  const wanted = upTo ?? (!hasPools ? "drop" : stage === "none" ? "accept" : stage);
  return mayGoBack || (stage !== "none" && STAGES.indexOf(wanted) > STAGES.indexOf(stage)) ? wanted : stage;
}

function warningsOf(node: string, successions: Successions, changesKubeconfig: boolean): PlanWarning[] {
  const held = ROTATABLE.flatMap((which) => {
    const stage = successions[which]?.stage;
    if (stage !== "accept" && stage !== "swap") return [];
    return (
      `still accepts the old ${NAME_OF[which]} CA: its rotation stops at "${stage}". Once the machines of pools and ` +
      `of other stacks have their new configs, set upTo: "${stage === "accept" ? "swap" : "drop"}" in rotateCAs`
    );
  });
  const replaces =
    "gives its kubeconfigs other CAs. A Kubernetes provider that has no clusterIdentifier takes that for another " +
    "cluster, and replaces all of its objects: set clusterIdentifier in an earlier run";
  return [...held, ...(changesKubeconfig ? [replaces] : [])].map((message) => ({ kind: "other", node, message }));
}
