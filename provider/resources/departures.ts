// A Cluster's Departures is made last and deleted first. It has the old and the new list of nodes and the new
// `onDestroy`, so its update is the scale-down. That runs while the old VMs exist, and not at all after a failure.
import { isDeepStrictEqual } from "node:util";
import { hasUnknown } from "../core/unknown";
import { accessOf } from "../operations/access";
import { inBatches } from "../operations/in-batches";
import { lookForLeaver } from "../operations/look";
import { Operation } from "../operations/operation";
import { disown, letGo, nothingAnswers, retire } from "../operations/retire";
import { isLocked } from "../plan/lock";
import type { DestroyPolicy, Membership, ResetSettings } from "../plan/machine-inputs";
import { isOtherStacks } from "../plan/mark";
import { isSameAddress, label } from "../plan/peer";
import { asPossible, planOf, type PlanStep, type PlanWarning, refuseUnplanned, stepOf } from "../plan/plan";
import { drainsBeforeReset, isProtected, planRemoval, type RosterEntry } from "../plan/removal";
import type { Identity } from "../plan/sight";
import { forecastDrain } from "./drain-forecast";
import type { CheckContext, Lifecycle } from "./lifecycle";
import { discreetly, type Reach, sightOf, sightsOf } from "./reach";

export interface DeparturesInputs {
  readonly machines: readonly RosterEntry[];
  readonly onDestroy: DestroyPolicy;
  /** In seconds. */
  readonly timeout: number;
  /** An `Access` as JSON. Secret. */
  readonly access: string;
  readonly external?: boolean;
}

/** What a node's ConfigApply knows of its machine. */
export interface KnownNode {
  readonly name: string;
  readonly identity: Identity;
  readonly owner?: string;
  readonly claimed?: boolean;
}

export interface DeparturesOutputs extends DeparturesInputs {
  /** Secret, since a hostname may be. */
  readonly known: readonly KnownNode[];
}

export interface DeparturesRun extends Reach, Membership {
  readonly stack: string;
  /** The Claim's id. */
  readonly owner: string;
  /** Empty in a preview. */
  readonly known: readonly KnownNode[];
  /** Whether the Cluster is protected now. */
  readonly protect?: boolean;
  readonly retain?: boolean;
  readonly reset?: ResetSettings;
  /** The addresses of the stack's other Clusters and ConfigApplys. */
  readonly elsewhere: readonly string[];
  /** The names of the nodes that the Claim has as locked. */
  readonly locked: readonly string[];
}

export const departures: Lifecycle<DeparturesInputs, DeparturesOutputs, DeparturesRun> = {
  check: (olds, news, context) => discreetly(context.transient.access, () => check(olds, news, context)),

  diff: ({ known, ...olds }, news) => !isDeepStrictEqual(olds, news),

  async apply(olds, news, { session, transient: run, plan }) {
    const dropped = droppedOf(olds, news).flatMap((entry) => {
      const known = olds!.known.find(({ name }) => name === entry.name)!;
      const stays = run.known.some(({ identity }) => identity.nodeId === known.identity.nodeId);
      // A machine that was locked from the start has no identity here, and was never ours.
      return stays || known.identity.nodeId === "" || isDeclaredElsewhere(entry, run)
        ? []
        : [{ ...entry, ...known, reset: run.reset }];
    });
    // The dead go first, since each one that is out makes quorum easier, and workers before what they depend on.
    const rank = ({ name, controlPlane }: RosterEntry) =>
      Number(controlPlane) *
      (plan.steps.some((step) => step.node === name && step.action === "wipe" && !step.possible) ? 2 : 1);
    const staying = run.known.map(({ identity }) => identity);
    await Operation.run(session, run.access, run.timeouts.delete, async (operation) => {
      const queue = dropped.sort((a, b) => rank(a) - rank(b));
      for (const [index, machine] of queue.entries()) {
        // A machine of format 1 may have been marked since this resource last stored it.
        const owners = [machine.owner, run.owner];
        if (!wipes(machine, news, run)) {
          // Another machine has taken its address, and the mark there is that one's.
          if (news.machines.some((each) => isSameAddress(each, machine))) continue;
          await (machine.claimed ? letGo(operation, machine, owners) : disown(operation, machine, owners));
          continue;
        }
        const peers = [...run.controlPlanes, ...queue.slice(index + 1).filter(({ controlPlane }) => controlPlane)];
        const beforeStep = (action: PlanStep["action"]) =>
          refuseUnplanned([stepOf(action, machine.name, action)], plan);
        if (
          await retire(operation, machine, {
            peers,
            staying,
            owners,
            health: run.health,
            gates: run.gates,
            drain: run.drain,
            wipes: true,
            beforeStep,
          })
        )
          continue;
        throw new Error(
          `${label(machine)} was not reset: it is the only member of etcd, since no other control plane has joined`,
        );
      }
    });
    return { ...news, known: run.known };
  },

  async delete(stored, session) {
    const machines = stored.machines.filter(({ retain }) => !retain);
    const locked = machines.find((machine) => machine.locked);
    if (locked && stored.onDestroy === "reset") throw isLocked(locked, "reset");
    if (stored.onDestroy !== "reset" || stored.external || machines.length === 0) return;
    await Operation.run(session, accessOf(stored), stored.timeout, async (operation) => {
      const attempts = machines
        .toSorted((a, b) => Number(b.controlPlane) - Number(a.controlPlane))
        .slice(0, MOST_ASKED);
      const sights = await inBatches(attempts, (machine) => lookForLeaver(operation, machine));
      if (sights.every(({ state }) => state === "silent")) throw nothingAnswers("the machines");
    });
  },
};

/** If none of this many answers, the rest will not either. */
const MOST_ASKED = 16;

const droppedOf = (olds: DeparturesInputs | undefined, news: DeparturesInputs) =>
  (olds?.machines ?? []).filter((old) => !news.machines.some(({ name }) => name === old.name));

const isDeclaredElsewhere = (machine: RosterEntry, { elsewhere }: DeparturesRun) =>
  elsewhere.some((node) => isSameAddress({ node }, machine));

const wipes = (machine: RosterEntry, news: DeparturesInputs, run: DeparturesRun) =>
  news.onDestroy === "reset" && !machine.retain && !run.retain;

async function check(olds: DeparturesInputs | undefined, news: DeparturesInputs, context: CheckContext<DeparturesRun>) {
  const run = context.transient;
  const dropped = droppedOf(olds, news).filter((machine) => !isDeclaredElsewhere(machine, run));
  const staying = dropped.length > 0 ? await sightsOf(context, news.machines) : [];
  const drains = drainsBeforeReset(run, run.reset);
  const warnings = new Map<RosterEntry, PlanWarning[]>();
  const steps = await inBatches(dropped, async (machine): Promise<PlanStep[]> => {
    if (machine.protect || run.protect) throw isProtected(machine, "dropped");
    if (run.locked.includes(machine.name)) throw isLocked(machine, "dropped");
    const seen = await sightOf(context, machine);
    const successor = news.machines.find((each, index) => {
      const other = staying[index]!;
      const isSame =
        seen.state === "configured" && other.state === "configured" && other.identity.nodeId === seen.identity.nodeId;
      return isSame || isSameAddress(each, machine);
    });
    if (successor) {
      // Under a new name, the address has either the same machine or one that took the place of a dead one.
      const isRenamed = seen.state === "configured" && (seen.mark !== undefined || !isOtherId(machine, successor));
      return isRenamed || !wipes(machine, news, run)
        ? []
        : planRemoval(machine, { state: "foreign" }, true, drains).map(asPossible);
    }
    const isTaken = seen.state === "configured" && isOtherStacks(seen.mark, run);
    if (!wipes(machine, news, run) || isTaken)
      return [stepOf("forget", machine.name, "be forgotten, and keep running")];
    const removal = planRemoval(machine, seen, true, drains);
    warnings.set(machine, await forecastDrain(context, run, seen, removal));
    return removal;
  });
  return {
    plan: planOf({ steps: steps.flat(), warnings: dropped.flatMap((machine) => warnings.get(machine) ?? []) }),
    isForecast: dropped.length > 0 && hasUnknown(news.machines),
  };
}

const isOtherId = (a: RosterEntry, b: RosterEntry) => a.machineId !== b.machineId;
