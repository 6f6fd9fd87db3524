// What a node's disruption waits for in Kubernetes: gates and a drain before it, and the Node's readiness after it.
import {
  drain,
  findNode,
  gateObstacle,
  type KubernetesClient,
  KubernetesError,
  planDrain,
  retry,
} from "../clients/kubernetes";
import { label, type Peer } from "../plan/peer";
import type { Sighting } from "../plan/sight";
import { drainSettingsOf, type WorkloadGate, type Workloads } from "../plan/workloads";
import { BRIEFLY } from "./etcd";
import { kubernetesOf } from "./kubernetes";
import { NotYet, type Operation, TimedOut } from "./operation";

/** Returns once all gates hold at the same look. */
export async function awaitGates(
  operation: Operation,
  machine: Peer,
  controlPlanes: readonly Peer[],
  gates: readonly WorkloadGate[] = [],
): Promise<void> {
  if (gates.length === 0) return;
  await operation.until(`the gates before ${label(machine)} is disrupted`, async () => {
    operation.stopIfCancelled();
    const kubernetes = await kubernetesOf(operation, controlPlanes);
    const obstacles = (await Promise.all(gates.map((gate) => gateObstacle(kubernetes, gate)))).filter(Boolean);
    if (obstacles.length > 0) throw new NotYet(obstacles.join("; "));
  });
}

export interface Draining extends Workloads {
  readonly machineIsDown?: boolean;
  /** A limit that holds whatever `drain` says. */
  readonly mostMs?: number;
}

/** Says what it destroys, since pods may have moved to the Node after the preview. */
export async function drainNode(operation: Operation, kubernetes: KubernetesClient, name: string, draining: Draining) {
  const { timeout, ...chosen } = drainSettingsOf(draining);
  const { machineIsDown, mostMs = Infinity } = draining;
  // What a dead machine held is lost already, so nothing is kept by refusing.
  const policy = machineIsDown ? {} : chosen;
  const wait = operation.kubernetesWait(Math.min(timeout === undefined ? operation.timeoutMs : timeout * 1000, mostMs));
  const { destroys, refusals } = await retry(`Node ${name} was not drained`, wait, () =>
    planDrain(kubernetes, name, policy),
  );
  if (refusals.length === 0) for (const loss of destroys) operation.warn(`the drain of ${name} destroys ${loss}`);
  await drain(kubernetes, name, { ...wait, ...policy, machineIsDown });
}

/** An API that does not answer counts as no: the change may be what mends it. */
export async function isNodeReady(operation: Operation, controlPlanes: readonly Peer[], { identity }: Sighting) {
  const { nodename } = identity;
  if (nodename === undefined) return false;
  const ask = async () => (await findNode(await kubernetesOf(operation, controlPlanes), nodename))?.ready === true;
  return operation
    .until(`the Node ${nodename}`, ask, Math.min(operation.timeoutMs, BRIEFLY.timeoutMs))
    .catch((error: unknown) => {
      if (error instanceof TimedOut || error instanceof KubernetesError) return false;
      throw error;
    });
}

export function awaitNodeReady(operation: Operation, machine: Peer, controlPlanes: readonly Peer[], bootId: string) {
  return operation.until(`the Node of ${label(machine)} to be ready again`, async () => {
    const name = await operation.connect(machine).nodename();
    const node = name === undefined ? undefined : await findNode(await kubernetesOf(operation, controlPlanes), name);
    if (!node) throw new NotYet("its kubelet has not registered a Node");
    if (!node.ready) throw new NotYet(`the Node ${node.name} is not ready: ${node.message}`);
    // Kubernetes keeps a silent Node ready for most of a minute, which a reboot may not outlast.
    if (node.bootId && node.bootId !== bootId) throw new NotYet("its kubelet has not reported since the reboot");
  });
}
