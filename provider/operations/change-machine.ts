// Create and update of a ConfigApply: find the machine, plan again from what it is now, run the steps, await its health.
import { retry, uncordon } from "../clients/kubernetes";
import { TalosError } from "../clients/talos";
import * as guards from "../plan/guards";
import { planMachine } from "../plan/machine";
import type { MachineInputs, Membership } from "../plan/machine-inputs";
import type { MachinePlan, MachineQuestion } from "../plan/machine-question";
import { isReplaced, isSameAddress, label, type Peer, usesKubernetes } from "../plan/peer";
import { hasStep, type Plan, refuseUnplanned } from "../plan/plan";
import { type Identity, isControlPlane, type Sight, type Sighting } from "../plan/sight";
import { describeUnhealthy, hasEtcd, isHealthy, survey } from "./etcd";
import { digestsOf, dueUpgradeOf, Executor } from "./executor";
import { awaitHealthy } from "./health";
import { reachKubernetes } from "./kubernetes";
import { awaitSighting, glance, identify, look, readConfig } from "./look";
import { Marker, type Owner } from "./marks";
import { NotYet, type Operation } from "./operation";
import { configureBlank } from "./send-config";
import { surroundingsOf } from "./surroundings";
import { withTalosconfigHint } from "./talosconfig-hint";
import { awaitNodeReady, isNodeReady } from "./workloads";

/** What a ConfigApply stores of its machine, beside its inputs. It is a stored format. */
export interface Observed {
  /** Secret, since a hostname may be. */
  readonly identity: Identity;
  readonly runningVersion: string;
  /** Whether a change waits for the machine's next boot. */
  readonly pending: boolean;
  /** The boot in which that change was made. */
  readonly stagedInBoot?: string;
  /** It had a config before we sent one, perhaps from its platform's user data. */
  readonly foundConfigured?: boolean;
  /** A refresh found a blank machine or another one at the address. */
  readonly lost?: boolean;
  /** The last change failed on the way, and the machine was not seen healthy. */
  readonly unfinished?: boolean;
}

export type MachineState = MachineInputs & Observed;

export interface MachineChange {
  readonly stored?: MachineState;
  readonly wanted: MachineInputs;
  readonly text: string;
  readonly owner: Owner;
  /** The plan that the resource's check has shown. No other step is taken. */
  readonly shown: Plan;
  readonly question: Pick<
    MachineQuestion,
    "choice" | "allowChanges" | "drains" | "skipsDrain" | "hasNewSecrets" | "rotating"
  >;
  /** The other control planes that the program knows of, those that it has just dropped among them. */
  readonly peers: readonly Peer[];
  /** Absent for a lone ConfigApply. `settle` is how long the machine must stay healthy after a change, in seconds. */
  readonly cluster?: Membership & { readonly settle: number };
  /** Takes out the machine that this one replaces. Returns false for the last etcd member, which has to stay for now. */
  readonly retire?: (old: MachineState) => Promise<boolean>;
  /** Gets what to store if the change fails from here on. */
  readonly onProgress: (state: MachineState) => void;
}

export async function changeMachine(operation: Operation, change: MachineChange): Promise<Observed> {
  const { stored, wanted, text, retire } = change;
  const config = readConfig(operation, text, wanted.osVersion);
  const found = await findMachine(operation, change);
  const isSame = found.seen.state === "configured" && found.seen.identity.nodeId === stored?.identity.nodeId;
  const known = stored && (isSame || !isReplaced(stored, wanted)) ? stored : undefined;
  const surroundings = await surroundingsOf(operation, { ...change, config, isLone: !change.cluster }, found.seen);
  const decide = (seen: Sight, wasBlank = false): MachinePlan => {
    const { hashKey, secrecy } = operation;
    const question = { ...change.question, ...surroundings, hashKey, secrecy, claimant: change.owner };
    const plan = planMachine({ ...question, seen, wasBlank, stored: known, wanted, config: () => config });
    if (plan.leftAlone) throw new Error(`${label(wanted)} ${plan.leftAlone}`);
    refuseUnplanned(plan.steps, change.shown);
    return plan;
  };
  decide(found.seen);

  const replaced = known ? undefined : stored;
  const isRetired = !replaced || !retire || (await retire(replaced));
  if (!isRetired) guards.refuseNamesake(wanted, config, replaced.identity);
  const wasBlank = found.seen.state === "blank";
  const foundConfigured = known ? known.foundConfigured : !wasBlank || undefined;
  // While the machine that this one replaces is still in the cluster, the state must not forget that one.
  const progress = ({ identity, version }: Sighting, state: MachineInputs = known ?? wanted) =>
    isRetired &&
    change.onProgress({
      pending: false,
      ...state,
      identity,
      runningVersion: version,
      foundConfigured,
      owner: wanted.owner,
      claimed: wanted.claimed,
      unfinished: true,
    });

  const hinted = <T>(work: Promise<T>) => (change.cluster && !stored ? work.catch(withTalosconfigHint) : work);
  operation.stopIfCancelled();
  const first =
    found.seen.state === "configured"
      ? found.seen
      : await hinted(
          configureBlank({ operation, from: wanted, to: wanted, text, digest: wanted.digest }, wanted, found.seen),
        );
  if (wasBlank) progress(first);

  const converge = async (seen: Sighting) => {
    const marker = new Marker(operation, seen, change.owner);
    const plan = decide(seen, wasBlank);
    if (wasBlank) await marker.write(found.at, { sending: wanted.digest, upgrade: dueUpgradeOf(plan.steps, seen) });
    const cluster = await clusterIfStarted(operation, change, seen);
    const hadHealthyEtcd = isControlPlane(seen) && (await survey(operation, [found.at])).every(isHealthy);
    const isWatched =
      cluster && usesKubernetes(cluster.health) && hasStep(plan.steps, "try", "apply", "upgrade", "reboot");
    const wasReady =
      seen.mark?.wasReady === true ||
      (isWatched === true && !wasBlank && (await isNodeReady(operation, cluster.controlPlanes, seen, plan.steps)));
    const neighbours = { peers: change.peers, declared: change.cluster?.controlPlanes.length ?? 0 };
    const beforeChange = () => void progress(seen);
    const after = await new Executor(
      { operation, wanted, text, marker, neighbours, cluster, wasBlank, wasReady, beforeChange },
      found.at,
      seen,
    ).run(plan.steps);
    const at = after.activeDigest === wanted.digest ? wanted : found.at;
    progress(after, wanted);
    await hinted(awaitRecovery(operation, wanted, { before: seen, after, cluster, hadHealthyEtcd, wasReady }));
    const pendingIn = plan.awaitingBoot && after.bootId;
    if (wanted.owner !== undefined) {
      await marker.write(at, {
        accepted: [...new Set([...digestsOf(after), wanted.digest])],
        pendingIn,
        foundConfigured: seen.mark ? seen.mark.foundConfigured : foundConfigured,
        sending: undefined,
        componentsMoved: undefined,
        leaving: undefined,
        upgrade: undefined,
        wasReady: undefined,
        needsReboot: undefined,
      });
    }
    if (wasBlank) for (const { message } of plan.warnings) operation.warn(`${label(wanted)} ${message}`);
    // A new hostname takes effect a moment after its config.
    const identity =
      after === seen
        ? seen.identity
        : await operation.until(`${label(at)} to answer`, () => identify(operation.connect(at)));
    return {
      identity,
      runningVersion: after.version,
      pending: pendingIn !== undefined,
      stagedInBoot: pendingIn,
      foundConfigured,
    };
  };
  const observed = isControlPlane(first)
    ? await operation.session.inTurn(operation.hashKey, async () =>
        converge(await sameAgain(operation, found.at, first)),
      )
    : await converge(first);
  // The last etcd member can go only once its replacement has joined.
  if (!isRetired && !(await retire(replaced)))
    throw new Error(`${label(wanted)} has not joined etcd, so the machine that it replaces cannot leave`);
  return observed;
}

/** Waits for the machine. Unless the program says that it is new, it must be the one in the state. */
function findMachine(operation: Operation, { stored, wanted }: MachineChange) {
  const known = stored && !isReplaced(stored, wanted) ? stored : undefined;
  return operation.until(`${label(wanted)} to answer`, async (): Promise<{ at: Peer; seen: Sight }> => {
    const seen = await look(operation, wanted).catch((error: unknown) => ({ state: "failed", error }) as const);
    if (seen.state === "failed") {
      // When the new config is what gives the machine its new address, the machine is still at the old one.
      const mayMove = known && !isSameAddress(known, wanted) && known.digest !== wanted.digest;
      const old =
        mayMove && seen.error instanceof TalosError && seen.error.transient
          ? await glance(operation, known)
          : undefined;
      if (old?.state === "configured" && old.identity.nodeId === known?.identity.nodeId)
        return { at: known, seen: old };
      throw seen.error;
    }
    if (known && seen.state === "blank") throw guards.turnedBlank(wanted);
    if (known && seen.state === "configured" && !isSameMachine(seen, known) && seen.activeDigest !== wanted.digest) {
      throw guards.isAnotherMachine(wanted);
    }
    return { at: wanted, seen };
  });
}

/** A machine that was rebuilt from the same config has a new identity, and is as good as the old one. */
export function isSameMachine(seen: Sighting, known: MachineState): boolean {
  return seen.identity.nodeId === known.identity.nodeId || seen.activeDigest === known.digest;
}

/** After a wait for its turn, the machine is read again. */
async function sameAgain(operation: Operation, at: Peer, first: Sighting): Promise<Sighting> {
  const seen = await awaitSighting(operation, at);
  if (seen.identity.nodeId !== first.identity.nodeId) throw guards.isAnotherMachine(at);
  return seen;
}

/** Before the bootstrap there is no Node to drain, and no health to ask for. Workers always come after it. */
async function clusterIfStarted(operation: Operation, { wanted, cluster, peers }: MachineChange, seen: Sighting) {
  if (!cluster || !wanted.controlPlane || seen.hasEtcdData) return cluster;
  return (await hasEtcd(operation, peers)) ? cluster : undefined;
}

interface Recovery {
  readonly before: Sighting;
  readonly after: Sighting;
  readonly cluster: MachineChange["cluster"];
  readonly hadHealthyEtcd: boolean;
  readonly wasReady: boolean;
}

async function awaitRecovery(
  operation: Operation,
  machine: MachineInputs,
  { before, after, cluster, hadHealthyEtcd, wasReady }: Recovery,
) {
  // At any level, and for a lone ConfigApply too: the next control plane may be waiting to go down.
  if (hadHealthyEtcd && before !== after) {
    await operation.until(`the etcd of ${label(machine)} to be back`, async () => {
      const views = await survey(operation, [machine]);
      if (!views.every(isHealthy)) throw new NotYet(describeUnhealthy(views));
    });
  }
  if (!cluster) return;
  // Talos acts on a config a moment after it takes it, so health straight after a change may be the old config's.
  const changedInPlace = before.bootId === after.bootId && before.activeDigest !== after.activeDigest;
  await awaitHealthy(operation, [machine], cluster, changedInPlace ? cluster.settle : 0);
  const { nodename } = after.identity;
  if (!usesKubernetes(cluster.health) || !nodename) return;
  if (wasReady) await awaitNodeReady(operation, machine, cluster.controlPlanes, after.bootId);
  // Whether or not this run drained it: an interrupted one may have.
  const kubernetes = await reachKubernetes(operation, cluster.controlPlanes);
  await retry(`${label(machine)} could not be uncordoned`, operation, () => uncordon(kubernetes, nodename));
}
