// Taking a machine out of its cluster: drain, leave etcd, reset, delete the Node.
import { drain } from "../../clients/kubernetes";
import { label, usesKubernetes } from "../access";
import { BRIEFLY } from "../cluster/etcd";
import { ifAnswered, type Operation } from "../operation";
import { canonicalAddress, declaredMachines, isDeclaredAddress, isDeclaredMachine } from "./declared";
import { whereabouts } from "./find";
import { type Removal, step, waitOf } from "./removal";
import { leaveEtcd, prepareToLeave } from "./remove-member";
import { deleteOwnNode, ownNode, reachApi } from "./remove-node";
import { reset } from "./reset";
import type { MachineInputs, MachineState, Roll } from "./state";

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

async function wipeMachine({ operation, machine, teardown }: Removal, graceful: boolean): Promise<void> {
  let failure = await reset(operation, machine, graceful);
  if (failure && graceful && teardown) {
    operation.warn(`${label(machine)} is reset without a drain, since ${failure}`);
    failure = await reset(operation, machine, false);
  }
  if (failure) throw new Error(`${label(machine)} was not reset: ${failure}`);
}
