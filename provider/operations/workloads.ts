// What a node's disruption waits for in Kubernetes: gates and a drain before it, and the Node's readiness after it.
import {
  drain,
  findNode,
  gateObstacle,
  type KubernetesClient,
  KubernetesError,
  planDrain,
  retry,
  uncordon,
} from "../clients/kubernetes";
import { messageOf } from "../core/problem";
import { label, type Peer } from "../plan/peer";
import { hasStep, type PlanStep } from "../plan/plan";
import type { Sighting } from "../plan/sight";
import { drainSettingsOf, type WorkloadGate, type Workloads } from "../plan/workloads";
import { BRIEFLY } from "./etcd";
import { kubernetesOf } from "./kubernetes";
import { NotYet, type Operation, TimedOut } from "./operation";

/** Returns once all gates hold at the same look. `nodename` is that of the machine's Node. */
export async function awaitGates(
  operation: Operation,
  machine: Peer,
  nodename: string | undefined,
  controlPlanes: readonly Peer[],
  gates: readonly WorkloadGate[] = [],
): Promise<void> {
  if (gates.length === 0) return;
  await operation.until(`the gates before ${label(machine)} is disrupted`, async () => {
    operation.stopIfCancelled();
    const kubernetes = await kubernetesOf(operation, controlPlanes);
    const obstacles = (await Promise.all(gates.map((gate) => gateObstacle(kubernetes, gate)))).filter(Boolean);
    if (obstacles.length === 0) return;
    // What an earlier run's drain has evicted may run on this Node alone, and would keep the gate shut for ever.
    if (nodename !== undefined) await uncordon(kubernetes, nodename);
    throw new NotYet(obstacles.join("; "), "run `pulumi up` again once that is true, or take the gate out of `gates`");
  });
}

export const WITHOUT_DRAIN = "to go on while the Kubernetes API is down, set drain: false";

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
  const timeoutMs = Math.min(timeout === undefined ? operation.timeoutMs : timeout * 1000, mostMs);
  const { onWait: report } = operation.kubernetesWait();
  const onWait = (obstacle: string) => {
    // A budget may hold the drain for long, and the machine has not gone down yet.
    operation.stopIfCancelled();
    report(`${obstacle} (draining ${name})`);
  };
  const wait = { timeoutMs, onWait };
  const { destroys, refusals } = await retry(`Node ${name} was not drained`, wait, () =>
    planDrain(kubernetes, name, policy),
  ).catch((error: unknown) => {
    operation.stopIfCancelled();
    throw new Error(`${messageOf(error)}. Fix: ${WITHOUT_DRAIN}`);
  });
  if (refusals.length === 0) for (const loss of destroys) operation.warn(`the drain of ${name} destroys ${loss}`);
  await drain(kubernetes, name, { ...wait, ...policy, machineIsDown });
}

/** A drain waits for the API in any case, so before one a short outage of it must not decide. */
const API_OUTAGE_MS = 2 * 60_000;

/** An API that does not answer counts as no: the change, whose steps these are, may be what mends it. */
export async function isNodeReady(
  operation: Operation,
  controlPlanes: readonly Peer[],
  { identity }: Sighting,
  steps: readonly PlanStep[] = [],
) {
  const { nodename } = identity;
  if (nodename === undefined) return false;
  const ask = async () => (await findNode(await kubernetesOf(operation, controlPlanes), nodename))?.ready === true;
  return operation
    .until(
      `the Node ${nodename}`,
      ask,
      Math.min(operation.timeoutMs, hasStep(steps, "drain") ? API_OUTAGE_MS : BRIEFLY.timeoutMs),
    )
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
