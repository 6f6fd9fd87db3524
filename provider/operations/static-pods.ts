// The pods of Kubernetes' control plane on one machine.
import type { CallOptions, TalosClient } from "../clients/talos";
import { COMPONENTS } from "../plan/components";

export interface ComponentPod {
  /** Such as `kube-apiserver`. */
  readonly name: string;
  readonly images: readonly string[];
  /** Without the kubelet's word, a pod counts as ready while its container runs. */
  readonly ready: boolean;
  /** The running container, if only the runtime could be asked. Each restart gives another. */
  readonly containerId?: string;
}

/** Talos lists no StaticPodStatus while the kubelet refuses to tell it, so the container runtime is asked then. */
export async function componentPods(client: TalosClient, options?: CallOptions): Promise<ComponentPod[]> {
  const statuses = await client.staticPods(options);
  const containers = statuses.length === 0 ? await client.containers(options) : [];
  return COMPONENTS.flatMap(({ pod: name }): ComponentPod[] => {
    const prefix = `kube-system/${name}-`;
    const status = statuses.find(({ id }) => id.startsWith(prefix));
    if (status) return [{ name, images: status.containers.map(({ image }) => image), ready: status.ready }];
    const own = containers.filter((container) => container.pod.startsWith(prefix) && container.name === name);
    const running = own.find((container) => container.running);
    if (running) return [{ name, images: [running.image], ready: true, containerId: running.id }];
    return own.length > 0 ? [{ name, images: own.map(({ image }) => image), ready: false }] : [];
  });
}
