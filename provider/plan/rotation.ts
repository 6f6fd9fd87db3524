// The stages by which machines change a CA, so that each trusts all others at every moment.
import {
  certificatesOf,
  everyCaOf,
  isAmong,
  type Lineage,
  lineageOf,
  onLineage,
  trustIn,
  withTrust,
} from "../config/authorities";
import type { Config } from "../config/document";
import { ROTATABLE, type Rotatable, type SecretsBundle } from "../config/secrets";
import { equalValues } from "../core/value";
import { NAME_OF } from "../pki/rotation";
import { type PlanStep, stepOf } from "./plan";

/** Of the CAs that have ever been rotated. */
export type Lineages = { readonly [Which in Rotatable]?: Lineage };

export const MACHINE_STAGES = ["accept", "swap", "drop"] as const;

export type MachineStage = (typeof MACHINE_STAGES)[number];

export function lineagesOf(bundle: SecretsBundle): Lineages {
  const rotated = ROTATABLE.filter((which) => bundle.rotation?.[which]);
  return Object.fromEntries(rotated.map((which) => [which, lineageOf(bundle, which)]));
}

export const rotatedIn = (lineages: Lineages) => ROTATABLE.filter((which) => lineages[which]);

const trustedOf = ({ issuing, accepted }: Lineage) => certificatesOf([issuing, ...accepted]);

/** One CA of a config after a stage. A stage that the config is past changes nothing. */
function afterStage(config: Config, which: Rotatable, lineage: Lineage, stage: MachineStage): Config {
  const trust = trustIn(config, which);
  const current = trust && everyCaOf(lineage).find(({ crt }) => isAmong(crt, [trust.issuing]));
  if (!trust || !current) return config;
  if (stage === "drop") return onLineage(config, which, lineage);
  const held = [trust.issuing, ...trust.accepted];
  if (stage === "accept") {
    const lacking = trustedOf(lineage).filter((crt) => !isAmong(crt, held));
    return lacking.length > 0 ? withTrust(config, which, current, [...trust.accepted, ...lacking]) : config;
  }
  const { issuing } = lineage;
  const others = held.filter((crt) => !isAmong(crt, [issuing.crt]));
  return current === issuing ? config : withTrust(config, which, issuing, others);
}

/** The config after a stage, and the CAs in which it differs. */
export function stageOf(config: Config, lineages: Lineages, stage: MachineStage) {
  let result = config;
  const changed = rotatedIn(lineages).filter((which) => {
    const [before, next] = [trustIn(result, which), afterStage(result, which, lineages[which]!, stage)];
    const isChanged = !equalValues({ ...before }, { ...trustIn(next, which) });
    if (isChanged) result = next;
    return isChanged;
  });
  return { config: result, changed };
}

export type DueStages = Record<MachineStage, readonly Rotatable[]>;

/** The CAs that each stage changes on a machine with this config. */
export function stagesDue(config: Config, lineages: Lineages): DueStages {
  const accept = stageOf(config, lineages, "accept");
  const swap = stageOf(accept.config, lineages, "swap");
  return { accept: accept.changed, swap: swap.changed, drop: stageOf(swap.config, lineages, "drop").changed };
}

export const namesOf = (cas: readonly Rotatable[]) =>
  `${cas.map((which) => NAME_OF[which]).join(" and ")} ${cas.length > 1 ? "CAs" : "CA"}`;

const VERBS: Record<MachineStage, string> = {
  accept: "accept the new",
  swap: "change over to the new",
  drop: "stop accepting the old",
};

export function rotationSteps(node: string, due: DueStages, possible: boolean): PlanStep[] {
  return MACHINE_STAGES.filter((stage) => due[stage].length > 0).map((stage) =>
    stepOf("rotate-ca", node, `${VERBS[stage]} ${namesOf(due[stage])}`, possible),
  );
}

export const HOW_TO_ROTATE_BY_STAGES =
  'rotate in three runs: set upTo in rotateCAs to "accept", then "swap", then "drop", and after each run give ' +
  "every machine its new config";
