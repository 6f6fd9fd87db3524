// The Kubernetes side of a machine's removal.
import { checkApiReady, deleteNode, findNode, type KubernetesClient, retry } from "../../clients/kubernetes";
import { messageOf } from "../../core/problem";
import { label } from "../access";
import { BRIEFLY } from "../cluster/etcd";
import { kubernetesOf } from "../cluster/kubernetes";
import { declaredMachines } from "./declared";
import { type Removal, step, waitOf } from "./removal";

export async function reachApi({ operation, machine, alive, peers }: Removal): Promise<KubernetesClient | undefined> {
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
export async function ownNode(removal: Removal, kubernetes: KubernetesClient) {
  const { nodename, systemUuid } = removal.machine.identity;
  const taken = declaredMachines(removal.operation.hashKey).some(({ identity }) => identity.nodename === nodename);
  if (nodename === undefined || taken) return undefined;
  const node = await retry(`Node ${nodename} could not be read`, { timeoutMs: waitOf(removal) }, () =>
    findNode(kubernetes, nodename),
  );
  return node?.systemUUID && systemUuid && node.systemUUID !== systemUuid ? undefined : node;
}

export async function deleteOwnNode(
  removal: Removal,
  kubernetes: KubernetesClient,
  node: { name: string; uid: string },
) {
  // The machine is wiped by now, and a second try at the delete could do no more.
  await step({ ...removal, teardown: true }, "its Node is left behind", () =>
    retry(`Node ${node.name} could not be deleted`, { timeoutMs: waitOf(removal) }, () => deleteNode(kubernetes, node)),
  );
}
