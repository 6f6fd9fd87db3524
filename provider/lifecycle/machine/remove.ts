// Taking a machine out of its cluster: drain, leave etcd, reset, delete the Node.
import { checkApiReady, deleteNode, drain, findNode, type KubernetesClient, retry } from "../../kubernetes";
import { messageOf } from "../../kubernetes/error";
import { label, type Peer, usesKubernetes } from "../access";
import {
  belongsTo,
  BRIEFLY,
  isHealthy,
  isRunning,
  listMembers,
  removeMember,
  survey,
  unaccounted,
} from "../cluster/etcd";
import { kubernetesOf } from "../cluster/kubernetes";
import { awaitSafeToLeave } from "../cluster/quorum";
import { ifAnswered, type Operation } from "../operation";
import { canonicalAddress, declaredMachines, isDeclaredAddress, isDeclaredMachine } from "./declared";
import { whereabouts } from "./find";
import { reset } from "./reset";
import type { MachineInputs, MachineState, Roll } from "./state";

interface Removal {
  readonly operation: Operation;
  readonly machine: MachineState;
  readonly alive: boolean;
  /** The other control planes. */
  readonly peers: readonly Peer[];
  readonly withKubernetes: boolean;
  /** The whole cluster is going, so only a failed reset is an error. */
  readonly teardown: boolean;
}

/** In a teardown there is nowhere left for pods to go, and no quorum to protect. */
const TEARDOWN_WAIT_MS = 15_000;

/** The delete of a ConfigApply with `onDestroy: "reset"`. */
export async function removeMachine(operation: Operation, stored: MachineState): Promise<void> {
  const keep = () => operation.say(`${label(stored)} was not reset: the program still declares that machine`);
  if (isDeclaredMachine(stored.identity)) return keep();
  // The endpoint may be a control plane that was reset before this machine.
  const throughEndpoint =
    stored.endpoint && (await ifAnswered(operation.connect({ node: stored.endpoint }).version(BRIEFLY)));
  const machine = throughEndpoint ? stored : { ...stored, endpoint: undefined };
  const where = await whereabouts(operation, machine, machine.identity.nodeId);
  if (where !== "gone" && isDeclaredAddress(machine.node)) return keep();

  const declared = declaredMachines(operation.hashKey);
  const current = declared.filter(({ controlPlane }) => controlPlane);
  const former = (machine.cluster?.controlPlanes ?? []).filter(({ name }) => name !== machine.name);
  const peers = [...new Map([...current, ...former].map((peer) => [canonicalAddress(peer.node), peer])).values()];
  const withKubernetes = usesKubernetes(machine.cluster?.health);
  if (where !== "alive") {
    const why =
      where === "gone"
        ? "another machine or a blank one has its address"
        : "it does not answer, so its disk may still hold the cluster's secrets";
    operation.warn(`${label(machine)} was not reset: ${why}`);
  }
  await remove(
    {
      operation,
      machine,
      alive: where === "alive",
      peers,
      withKubernetes,
      teardown: declared.length === 0 && !machine.cluster?.external,
    },
    true,
  );
}

/**
 * Takes out the machine that `successor` replaces. Pulumi deletes the old VM after the update and tells us nothing,
 * so its etcd member goes now whatever `onDestroy` says. Returns false when it is the last member, which has to stay.
 */
export async function retireReplaced(
  operation: Operation,
  machine: MachineState,
  successor: MachineInputs,
  roll: Roll,
) {
  const wipe = machine.onDestroy === "reset" && successor.onDestroy === "reset";
  if (!machine.controlPlane && !wipe) return true;
  const where = await whereabouts(operation, machine, machine.identity.nodeId);
  // It serves as another node now.
  if (where !== "gone" && isDeclaredAddress(machine.node)) return true;
  const alive = where === "alive";
  if (alive && machine.controlPlane && (await ifAnswered(operation.connect(machine).etcdMembers()))?.length === 1)
    return false;
  const peers = [...roll.controlPlanes, ...roll.departing].filter(({ node }) => !alive || node !== machine.node);
  await remove(
    { operation, machine, alive, peers, withKubernetes: wipe && usesKubernetes(roll.health), teardown: false },
    wipe,
  );
  return true;
}

async function remove(removal: Removal, wipe: boolean): Promise<void> {
  const { operation, machine, alive } = removal;
  const kubernetes = removal.withKubernetes ? await reachApi(removal) : undefined;
  const node = kubernetes && (await step(removal, "its Node was not found", () => ownNode(removal, kubernetes)));
  if (kubernetes && node) {
    const options = { timeoutMs: waitOf(removal), machineIsDown: !alive };
    await step(removal, "it was not drained", () => drain(kubernetes, node.name, options));
  }

  const etcd = machine.controlPlane
    ? await step(removal, "it did not leave etcd", () => prepareToLeave(removal))
    : "none";
  // Without Kubernetes, Talos's graceful reset is what drains the node and leaves etcd.
  const graceful = alive && wipe && !removal.withKubernetes && (etcd === "member" || !machine.controlPlane);
  if (etcd === "member" && !graceful) await step(removal, "it did not leave etcd", () => leaveEtcd(removal));
  if (alive && wipe) await wipeMachine(removal, graceful);

  if (etcd === "last" || !wipe) return;
  if (kubernetes && node) await deleteOwnNode(removal, kubernetes, node);
  else if (!removal.withKubernetes) {
    operation.warn(
      `${label(machine)}: its Kubernetes Node is left behind. If the cluster lives on, run: kubectl delete node ${machine.identity.nodename}`,
    );
  }
}

const waitOf = ({ operation, teardown }: Removal) =>
  Math.min(operation.timeoutMs, teardown ? TEARDOWN_WAIT_MS : Infinity);

async function step<T>({ operation, machine, teardown }: Removal, failure: string, work: () => Promise<T>) {
  try {
    return await work();
  } catch (error) {
    if (!teardown) throw error;
    operation.warn(`${label(machine)}: ${failure}: ${messageOf(error)}`);
    return undefined;
  }
}

async function reachApi({ operation, machine, alive, peers }: Removal): Promise<KubernetesClient | undefined> {
  try {
    const kubernetes = await kubernetesOf(operation, alive && machine.controlPlane ? [machine, ...peers] : peers);
    await operation.until(
      "the Kubernetes API",
      () => checkApiReady(kubernetes),
      Math.min(operation.timeoutMs, BRIEFLY.timeoutMs),
    );
    return kubernetes;
  } catch (error) {
    operation.warn(`${label(machine)} is removed without a drain, and its Node is left behind: ${messageOf(error)}`);
    return undefined;
  }
}

/** A machine that took this one's place may have registered a Node of the same name. */
async function ownNode(removal: Removal, kubernetes: KubernetesClient) {
  const { nodename, systemUuid } = removal.machine.identity;
  const taken = declaredMachines(removal.operation.hashKey).some(({ identity }) => identity.nodename === nodename);
  if (nodename === undefined || taken) return undefined;
  const node = await retry(`Node ${nodename} could not be read`, { timeoutMs: waitOf(removal) }, () =>
    findNode(kubernetes, nodename),
  );
  return node?.systemUUID && systemUuid && node.systemUUID !== systemUuid ? undefined : node;
}

async function deleteOwnNode(removal: Removal, kubernetes: KubernetesClient, node: { name: string; uid: string }) {
  // The machine is wiped by now, and a second try at the delete could do no more.
  await step({ ...removal, teardown: true }, "its Node is left behind", () =>
    retry(`Node ${node.name} could not be deleted`, { timeoutMs: waitOf(removal) }, () => deleteNode(kubernetes, node)),
  );
}

/** Whether a live machine still has to leave. A dead machine's member is removed here, through a peer. */
async function prepareToLeave(removal: Removal): Promise<"member" | "last" | "none"> {
  const { operation, machine, alive, peers, teardown } = removal;
  if (!alive) return removeDeadMember(removal).then(() => "none");
  const count = await operation.until(
    `the etcd members of ${label(machine)}`,
    async () => {
      const views = await survey(operation, [machine]);
      return views.some(isHealthy) ? (await listMembers(views)).members.length : 0;
    },
    waitOf(removal),
  );
  // Its etcd cannot leave by itself, but its member may still be listed.
  if (count === 0) return removeDeadMember(removal).then(() => "none");
  if (count === 1) return "last";
  if (!teardown) await awaitSafeToLeave(operation, machine, peers);
  return "member";
}

function leaveEtcd(removal: Removal): Promise<void> {
  const { operation, machine } = removal;
  return operation.until(
    `${label(machine)} to leave etcd`,
    async () => {
      const [view] = await survey(operation, [machine]);
      if (view?.answers && !isRunning(view)) return;
      await operation.connect(machine).etcdForfeitLeadership();
      await operation.connect(machine).etcdLeave();
    },
    waitOf(removal),
  );
}

function removeDeadMember(removal: Removal): Promise<void> {
  const { operation, machine, peers } = removal;
  const { hostname } = machine.identity;
  // A declared machine that is silent just now must not be taken for this one.
  if (declaredMachines(operation.hashKey).some(({ identity }) => identity.hostname === hostname))
    return Promise.resolve();
  return operation.until(
    `the etcd member of ${label(machine)} to be removed`,
    async () => {
      const views = await survey(operation, peers);
      if (!views.some(isRunning) && (removal.teardown || views.every(({ answers }) => answers))) return;
      // A successor under the same name removes the old member itself, and its own must not be taken for that.
      const names = await Promise.all(views.filter(({ answers }) => answers).map(({ client }) => client.hostname()));
      if (names.some((name) => name?.hostname === hostname)) return;
      const { members, client } = await listMembers(views);
      const member = unaccounted(members, views).find((each) =>
        belongsTo(each, { node: machine.node, hostname }, peers),
      );
      if (member) await removeMember(client, member);
    },
    waitOf(removal),
  );
}

async function wipeMachine({ operation, machine, teardown }: Removal, graceful: boolean): Promise<void> {
  let failure = await reset(operation, machine, graceful);
  if (failure && graceful && teardown) {
    operation.warn(`${label(machine)} is reset without a drain, since ${failure}`);
    failure = await reset(operation, machine, false);
  }
  if (failure) throw new Error(`${label(machine)} was not reset: ${failure}`);
}
