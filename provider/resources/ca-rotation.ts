// CaRotation runs before a Cluster's roll, and takes all machines through the stages to the CAs that the secrets have.
// A Cluster has it from its first rotation on.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { EncodedKeyPair, Rotatable } from "../config/secrets";
import { ConfigError } from "../core/problem";
import { hasUnknown, isUnknown } from "../core/unknown";
import { Operation, REFRESH_TIMEOUT } from "../operations/operation";
import { rotate, type RotatingMachine, type Rotation } from "../operations/rotate";
import { refuseStrangers } from "../operations/strangers";
import { isOtherStacks } from "../plan/mark";
import { label } from "../plan/peer";
import { planOf } from "../plan/plan";
import { canRotateCas } from "../plan/releases";
import { type DueStages, type Lineages, namesOf, rotatedIn, rotationSteps, stagesDue } from "../plan/rotation";
import type { Sight } from "../plan/sight";
import type { CheckContext, Lifecycle } from "./lifecycle";
import { discreetly, type Reach, sightsOf } from "./reach";

/** Where all machines are once the resource is done. Each CA is named by a hash of its certificate. */
export type CaRotationInputs = {
  readonly [Which in Rotatable]?: { readonly trusted: readonly string[]; readonly retired: readonly string[] };
};

export interface CaRotationRun extends Reach, Omit<Rotation, "timeout"> {
  /** The Cluster's stack and its Claim's id. */
  readonly stack: string;
  readonly owner: string;
}

const idOf = ({ crt }: EncodedKeyPair) =>
  isUnknown(crt) ? crt : createHash("sha256").update(crt).digest("hex").slice(0, 12);

export function rotationInputsOf(lineages: Lineages): CaRotationInputs {
  const entries = rotatedIn(lineages).map((which) => {
    const { issuing, accepted, retired } = lineages[which]!;
    return [which, { trusted: [issuing, ...accepted].map(idOf), retired: retired.map(idOf) }] as const;
  });
  return Object.fromEntries(entries);
}

export const caRotation: Lifecycle<CaRotationInputs, CaRotationInputs, CaRotationRun> = {
  check: (olds, news, context) => discreetly(context.transient.access, () => check(olds, news, context)),

  async apply(olds, news, { session, transient, plan }) {
    const planned = plan.steps.map(({ node }) => node);
    if (planned.length === 0) return news;
    const awaited = concerned(olds, news, transient).filter(
      ({ name, mustAnswer, locked }) => !locked && (mustAnswer || planned.includes(name)),
    );
    const timeout = olds ? transient.timeouts.update : transient.timeouts.create;
    await rotate(session, { ...transient, timeout }, awaited, planned);
    return news;
  },
};

/** The CAs whose old one is to stop issuing, or to be dropped, since the last finished run. */
function ending(olds: CaRotationInputs | undefined, news: CaRotationInputs, lineages: Lineages): Rotatable[] {
  return rotatedIn(lineages).filter((which) => {
    const { incoming, unused } = lineages[which]!;
    return !isDeepStrictEqual(olds?.[which], news[which]) && incoming === undefined && unused.length === 0;
  });
}

/** While no old CA is ending, a machine that is off holds nothing up. Once all is done, one that has left is not asked. */
function concerned(olds: CaRotationInputs | undefined, news: CaRotationInputs, { machines, lineages }: CaRotationRun) {
  if (ending(olds, news, lineages).length > 0) return machines;
  const isDone = isDeepStrictEqual(olds, news);
  return machines
    .filter(({ isLeaving }) => !(isDone && isLeaving))
    .map((machine) => ({ ...machine, mustAnswer: false }));
}

async function check(olds: CaRotationInputs | undefined, news: CaRotationInputs, context: CheckContext<CaRotationRun>) {
  const { session, transient: run } = context;
  const moved = ending(olds, news, run.lineages);
  refuseRevival(
    rotatedIn(run.lineages).filter((which) => news[which]!.trusted.some((id) => olds?.[which]?.retired.includes(id))),
  );
  const machines = concerned(olds, news, run);
  const sights = await sightsOf(context, machines);
  // A Cluster that is new, or has a new name, cannot tell which of its machines it had before.
  const isUnderWay = sights.some(
    (seen) => seen.state === "configured" && endsTrust(stagesDue(seen.active, run.lineages)),
  );
  const awaitsAll = moved.length > 0 && isUnderWay && !machines.some(({ mustAnswer }) => mustAnswer);
  const found = machines.map((each, index) => {
    const [machine, seen] = [awaitsAll && !each.isLeaving ? { ...each, mustAnswer: true } : each, sights[index]!];
    return { machine, seen, due: dueOf(machine, seen, moved, run) };
  });
  const silent = found.filter(({ seen, due }) => due && seen.state === "silent");
  const isUnread = sights.some(({ state }) => state === "unread");
  if (silent.length === 0 && !isUnread)
    await Operation.run(session, run.access, REFRESH_TIMEOUT, (operation) => refuseStrangers(operation, run, found));
  const steps = found.flatMap(({ machine, seen, due }) =>
    due ? rotationSteps(machine.name, due, seen.state !== "configured") : [],
  );
  const message =
    'did not answer, and the rotation will wait for it. Drop it from the program, or add upTo: "none" for now';
  const warnings = silent.map(({ machine }) => ({ kind: "silent" as const, node: machine.name, message }));
  return { plan: planOf({ steps, warnings }), isForecast: isUnread || hasUnknown(machines) };
}

const endsTrust = ({ swap, drop }: DueStages) => swap.length + drop.length > 0;

/** A machine that was not seen may owe every stage of the CAs in `moved`. */
function dueOf(machine: RotatingMachine, seen: Sight, moved: readonly Rotatable[], run: CaRotationRun) {
  const isUnseen = (seen.state === "unread" || seen.state === "silent") && machine.mustAnswer;
  if (seen.state === "configured" ? machine.isLeaving && isOtherStacks(seen.mark, run) : !isUnseen) return undefined;
  const due: DueStages =
    seen.state === "configured" ? stagesDue(seen.active, run.lineages) : { accept: moved, swap: moved, drop: moved };
  if (machine.locked && endsTrust(due) && moved.length > 0) {
    const message = `${label(machine)} is locked, and a CA rotation that left it out would cut it off`;
    throw new ConfigError([{ message, fix: 'unlock it, or add upTo: "accept" to rotateCAs for now' }]);
  }
  if (seen.state === "configured" && !canRotateCas(seen.os) && (endsTrust(due) || due.accept.length > 0)) {
    const message = `${label(machine)} runs Talos ${seen.version}, and a CA can be rotated only from Talos 1.7`;
    throw new ConfigError([{ message, fix: 'add upTo: "none" to rotateCAs until Talos is upgraded' }]);
  }
  return machine.locked ? undefined : due;
}

/** A CA is dropped because its certificates are no longer to be trusted. */
function refuseRevival(revived: readonly Rotatable[]): void {
  if (revived.length === 0) return;
  throw new ConfigError([
    {
      path: "rotateCAs.upTo",
      message: `would have the machines trust the old ${namesOf(revived)} again, after a finished rotation`,
      fix: 'set it to "drop", or raise a number to begin another rotation',
    },
  ]);
}
