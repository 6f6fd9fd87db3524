// Taking one machine out of a cluster that lives on: drain, leave etcd, wipe, delete the Node.
import { checkApiReady, deleteNode, findNode, type KubernetesClient, retry } from "../clients/kubernetes";
import { messageOf } from "../core/problem";
import { type HealthLevel, isSameAddress, label, type Peer, usesKubernetes } from "../plan/peer";
import type { PlanAction } from "../plan/plan";
import { drainsBeforeReset } from "../plan/removal";
import { type Identity, isControlPlane, type Sight, type Sighting } from "../plan/sight";
import type { Workloads } from "../plan/workloads";
import { BRIEFLY } from "./etcd";
import { kubernetesOf } from "./kubernetes";
import {
  awaitSafeToLeave,
  leaveEtcd,
  type Leaving,
  removeDeadMember,
  removeSickMember,
  standingOf,
} from "./leave-etcd";
import { lookForLeaver } from "./look";
import { Marker } from "./marks";
import { ifAnswered, type Operation } from "./operation";
import { type KnownMachine, reset } from "./reset";
import { awaitGates, drainNode, WITHOUT_DRAIN } from "./workloads";

export interface Leaver extends KnownMachine {
  readonly controlPlane: boolean;
}

export interface Removal extends Workloads {
  readonly machine: Leaver;
  /** The machine itself, if it answers. */
  readonly seen?: Sighting;
  /** The control planes that stay. */
  readonly peers: readonly Peer[];
  /** The machines that stay. A member or a Node under one of their names is not this machine's. */
  readonly staying: readonly Identity[];
  readonly health?: HealthLevel;
  /** Otherwise the machine only leaves etcd. */
  readonly wipes: boolean;
  /** The whole stack is being destroyed, so pods have nowhere to go, and only the check of quorum can stop the wipe. */
  readonly isDestroy?: boolean;
  /** A live machine is not wiped while the Kubernetes API cannot drain it. Otherwise that is only a warning. */
  readonly insistsOnDrain?: boolean;
  /** The last member may be wiped, and with it all of etcd's data. */
  readonly mayEndEtcd?: boolean;
  /** Called just before each step. It throws if the plan lacks the step. */
  readonly beforeStep?: (action: PlanAction) => void;
}

/** In a destroy, how long a step is waited for that the wipe does not depend on. */
const DESTROY_WAIT_MS = 15_000;

/** What is at a leaving machine's address, and the way to it. Another machine of the cluster counts as foreign. */
export async function findLeaver<Machine extends KnownMachine>(operation: Operation, stored: Machine) {
  // The endpoint may be a control plane that was reset before this machine.
  const forwards = stored.endpoint && (await ifAnswered(operation.connect({ node: stored.endpoint }).version(BRIEFLY)));
  const machine = forwards ? stored : { ...stored, endpoint: undefined };
  const sight = await lookForLeaver(operation, machine);
  const isOther = sight.state === "configured" && sight.identity.nodeId !== stored.identity.nodeId;
  return { machine, sight: isOther ? ({ state: "foreign" } as Sight) : sight };
}

export function warnNotWiped(operation: Operation, machine: Peer, why: Sight["state"] | "unmarked"): void {
  const command = `talosctl reset -n ${machine.node} --reboot --system-labels-to-wipe STATE,EPHEMERAL`;
  const reasons: Partial<Record<typeof why, string>> = {
    silent: "it does not answer, so its disk may still hold the cluster's secrets",
    foreign: "another machine has its address",
    unmarked: `it has no mark that shows it to be this resource's. To wipe it, run: ${command}`,
  };
  if (reasons[why]) operation.warn(`${label(machine)} was not reset: ${reasons[why]}`);
}

/** Returns false, and does nothing, for the last etcd member of a cluster that must go on. */
export function removeMachine(operation: Operation, removal: Removal): Promise<boolean> {
  const { machine, seen } = removal;
  // A machine that answers says what it is, whatever the state has.
  if (!(seen ? isControlPlane(seen) : machine.controlPlane)) return remove(operation, removal);
  const peers = removal.peers.filter((peer) => !seen || !isSameAddress(peer, machine));
  const leaving = { operation, machine, peers, beforeLeaving: () => removal.beforeStep?.("etcd-leave") };
  return operation.session.inTurn(operation.hashKey, () => remove(operation, removal, leaving));
}

async function remove(operation: Operation, removal: Removal, leaving?: Leaving): Promise<boolean> {
  const { machine, seen, wipes, isDestroy, beforeStep } = removal;
  operation.stopIfCancelled();
  const waitMs = Math.min(operation.timeoutMs, isDestroy ? DESTROY_WAIT_MS : Infinity);
  const unlessDestroy = <T>(failure: string, work: () => Promise<T>) =>
    isDestroy ? orWarn(operation, machine, failure, work) : work();

  const standing = leaving && seen && (await standingOf(leaving));
  if (standing === "last-member" && !removal.mayEndEtcd) return false;
  // A dead machine disrupts nothing more, and its death may be what has closed a gate.
  if (seen && !isDestroy)
    await awaitGates(operation, machine, seen.identity.nodename, apiPeers(removal), removal.gates);
  if (standing === "member") await awaitSafeToLeave(leaving!);
  if (seen && wipes) beforeStep?.("wipe");
  // If the removal is interrupted and the program takes the machine back, its next plan undoes what was done.
  if (seen?.mark) await new Marker(operation, seen, seen.mark).write(machine, { leaving: true });

  const withKubernetes = wipes && usesKubernetes(removal.health);
  const drains = drainsBeforeReset(removal, machine.reset);
  const mustDrain = drains && seen !== undefined && removal.insistsOnDrain === true;
  const kubernetes = withKubernetes ? await reachApi(operation, removal, mustDrain) : undefined;
  const node =
    kubernetes && (await unlessDestroy("its Node was not found", () => ownNode(kubernetes, removal, waitMs)));
  if (kubernetes && node && drains) {
    const draining = { drain: removal.drain, machineIsDown: !seen, mostMs: isDestroy ? waitMs : undefined };
    await unlessDestroy("it was not drained", () => drainNode(operation, kubernetes, node.name, draining));
    // The drain may have taken minutes, in which another control plane may have failed.
    if (standing === "member") await awaitSafeToLeave(leaving!);
  }

  // Without Kubernetes, Talos's graceful reset is what drains the node and leaves etcd.
  const graceful = wipes && drains && !withKubernetes && (standing === "member" || !leaving);
  if (standing === "member") leaving!.beforeLeaving();
  if (standing === "member" && !graceful) await leaveEtcd(leaving!);
  if (standing === "sick") await unlessDestroy("it did not leave etcd", () => removeSickMember(leaving!, waitMs));
  const isNamesake = removal.staying.some(({ hostname }) => hostname === machine.identity.hostname);
  if (leaving && (!seen || standing === "no-member") && !isNamesake) {
    await unlessDestroy("its etcd member is left behind", () => removeDeadMember(leaving, waitMs));
  }
  if (seen && wipes) await wipe(operation, removal, graceful, standing === "member" ? leaving : undefined);

  if (standing === "last-member" || !wipes) return true;
  if (kubernetes && node) {
    // The machine is wiped by now, and a second try at the delete could do no more.
    await orWarn(operation, machine, "its Node is left behind", () =>
      retry(`Node ${node.name} could not be deleted`, { timeoutMs: waitMs }, () => deleteNode(kubernetes, node)),
    );
  } else if (!withKubernetes) {
    const command = `kubectl delete node ${machine.identity.nodename}`;
    operation.warn(`${label(machine)}: its Kubernetes Node is left behind. If the cluster lives on, run: ${command}`);
  }
  return true;
}

async function wipe(operation: Operation, { machine, isDestroy }: Removal, graceful: boolean, member?: Leaving) {
  let failure = await reset(operation, machine, graceful);
  if (failure && graceful && isDestroy) {
    operation.warn(`${label(machine)} is reset without a drain, since ${failure}`);
    if (member) await awaitSafeToLeave(member).then(() => leaveEtcd(member));
    failure = await reset(operation, machine, false);
  }
  if (failure) throw new Error(`${label(machine)} was not reset: ${failure}`);
}

async function orWarn<T>(operation: Operation, machine: Peer, failure: string, work: () => Promise<T>) {
  try {
    return await work();
  } catch (error) {
    operation.warn(`${label(machine)}: ${failure}: ${messageOf(error)}`);
    return undefined;
  }
}

const apiPeers = ({ machine, seen, peers }: Removal) => (seen && isControlPlane(seen) ? [machine, ...peers] : peers);

function reachApi(operation: Operation, removal: Removal, mustDrain: boolean): Promise<KubernetesClient | undefined> {
  const { machine } = removal;
  const attempt = async () => {
    const kubernetes = await kubernetesOf(operation, apiPeers(removal));
    await checkApiReady(kubernetes);
    return kubernetes;
  };
  if (mustDrain) {
    return operation.until("the Kubernetes API", attempt).catch((error: unknown) => {
      throw new Error(
        `${label(machine)} was not reset, since it cannot be drained: ${messageOf(error)}. Fix: ${WITHOUT_DRAIN}`,
      );
    });
  }
  return orWarn(operation, machine, "it is removed without a drain, and its Node is left behind", () =>
    operation.until("the Kubernetes API", attempt, Math.min(operation.timeoutMs, BRIEFLY.timeoutMs)),
  );
}

/** A machine that took this one's place may have registered a Node of the same name. */
async function ownNode(kubernetes: KubernetesClient, { machine, staying }: Removal, timeoutMs: number) {
  const { nodename, systemUuid } = machine.identity;
  if (nodename === undefined || staying.some((identity) => identity.nodename === nodename)) return undefined;
  const node = await retry(`Node ${nodename} could not be read`, { timeoutMs }, () => findNode(kubernetes, nodename));
  return node?.systemUUID && systemUuid && node.systemUUID !== systemUuid ? undefined : node;
}
