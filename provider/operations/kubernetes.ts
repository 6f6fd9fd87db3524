import { connectKubernetes, type KubernetesClient } from "../clients/kubernetes";
import { label, type Peer } from "../plan/peer";
import { ifAnswered, NotYet, type Operation } from "./operation";
import { BRIEFLY } from "./etcd";

const clients = new WeakMap<Operation, KubernetesClient>();

/** A control plane issues the credentials, so that no machine's state has to hold the Kubernetes CA. */
export async function kubernetesOf(operation: Operation, controlPlanes: readonly Peer[]): Promise<KubernetesClient> {
  const known = clients.get(operation);
  if (known) return known;
  for (const peer of controlPlanes) {
    const text = await ifAnswered(operation.connect(peer).kubeconfig(BRIEFLY));
    if (text === undefined) continue;
    const client = operation.own(
      await connectKubernetes(
        { text },
        { server: operation.kubernetesEndpoint, requestTimeoutMs: operation.callOptions.timeoutMs },
      ),
    );
    clients.set(operation, client);
    return client;
  }
  throw new NotYet(`no control plane answers: ${controlPlanes.map(label).join(", ")}`);
}

export function reachKubernetes(operation: Operation, controlPlanes: readonly Peer[]): Promise<KubernetesClient> {
  return operation.until("a kubeconfig", () => kubernetesOf(operation, controlPlanes));
}
