import type { KubernetesClient } from "./client";
import { type DrainPolicy, mustLeave, planDrain, podsOn } from "./drain-plan";
import { hasStatus, isTransient } from "./error";
import { cordon } from "./nodes";
import { type Node, nodePath, type Pod, podPath, qualifiedName, readyCondition } from "./objects";
import { inParallel, type WaitOptions, waitUntil } from "./wait";

export interface DrainOptions extends WaitOptions, DrainPolicy {
  /** The machine is known to be down, so no kubelet will confirm that evicted pods have ended. Default: false. */
  machineIsDown?: boolean;
}

/**
 * Cordons the Node, evicts its pods and waits for them to end. A refusal of `planDrain` fails it before the cordon.
 * Disruption budgets are never overridden: `onWait`, and the error at the deadline, name each pod that is left and the
 * budget that holds it. The Node then stays cordoned.
 */
export async function drain(client: KubernetesClient, name: string, options: DrainOptions): Promise<void> {
  let targets: Set<string | undefined> | undefined;
  await waitUntil(`Node ${name} was not drained`, options, async () => {
    // Asked each time, since a budget may be added during the wait.
    const { refusals } = await planDrain(client, name, options);
    if (refusals.length > 0) throw new Error(`Node ${name} cannot be drained: ${refusals.join("; ")}`);
    await cordon(client, name);
    const items = await podsOn(client, name);
    // A pod that tolerates the cordon comes back under a new UID; chasing it would never end.
    targets ??= new Set(items.filter((pod) => mustLeave(pod, options)).map((pod) => pod.metadata.uid));
    const pods = items.filter((pod) => targets!.has(pod.metadata.uid));
    if (pods.length === 0) return undefined;

    const awaitEnd = !options.machineIsDown && (await hasKubelet(client, name));
    const left: string[] = [];
    await inParallel(pods, async (pod) => {
      const refusal = pod.metadata.deletionTimestamp ? undefined : await evict(client, pod);
      const reason = refusal ?? (awaitEnd ? "still terminating" : undefined);
      if (reason) left.push(`pod ${qualifiedName(pod)}: ${reason}`);
    });
    return left.length > 0 ? left.sort().join("; ") : undefined;
  });
}

async function hasKubelet(client: KubernetesClient, name: string): Promise<boolean> {
  const node = await client.find<Node>(nodePath(name));
  return node !== undefined && readyCondition(node)?.status !== "Unknown";
}

/** Returns why the pod cannot be evicted yet, if so. */
async function evict(client: KubernetesClient, pod: Pod): Promise<string | undefined> {
  const { name, namespace, uid } = pod.metadata;
  const body = {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { name, namespace },
    deleteOptions: { preconditions: { uid } },
  };
  try {
    await client.request("POST", `${podPath(pod)}/eviction`, { body });
    return undefined;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    const namespaceIsEnding = hasStatus(error, 403) && error.message.includes("being terminated");
    if (namespaceIsEnding || isTransient(error)) return error.message.replace(/^.*\/eviction: /, "");
    throw error;
  }
}
