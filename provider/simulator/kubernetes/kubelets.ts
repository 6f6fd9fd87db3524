import type { KubernetesClient } from "../../clients/kubernetes/client";
import { updateNode } from "../../clients/kubernetes/nodes";
import {
  CONTROL_PLANE_ROLE,
  isUninitialized,
  type Node,
  nodePath,
  NODES,
  NOT_READY_TAINT,
  type Pod,
  podPath,
  PODS,
  PROVIDED_IP_ANNOTATION,
  UNINITIALIZED_TAINT,
} from "../../clients/kubernetes/objects";
import { inParallel, pause, retry } from "../../clients/kubernetes/wait";

export interface KubeletReport {
  name: string;
  /** Such as `v1.34.1`. */
  kubeletVersion: string;
  /** The node's IP addresses. */
  addresses: readonly string[];
  systemUUID?: string;
  bootId?: string;
  /** Default: true. */
  ready?: boolean;
  controlPlane?: boolean;
  labels?: Record<string, string>;
  /** As with `--cloud-provider=external`: the Node starts tainted, and its addresses are a controller's to set. */
  externalCloudProvider?: boolean;
}

/** Stands in for kubelets: it keeps their Nodes, and starts and ends the pods that are bound to them. */
export class Kubelets {
  readonly #running = new Set<string>();
  readonly #turns = new Map<string, Promise<unknown>>();
  readonly #stop = new AbortController();
  readonly #tending: Promise<void>;

  constructor(private readonly api: { readonly client: KubernetesClient }) {
    this.#tending = this.#tendPods();
  }

  private get client(): KubernetesClient {
    return this.api.client;
  }

  /** The kubelet runs: registers its Node if there is none, and updates the Node's status. */
  report(report: KubeletReport): Promise<void> {
    return this.#inTurn(report.name, async () => {
      const node =
        (await this.client.find<Node>(nodePath(report.name))) ??
        (await this.client.request<Node>("POST", NODES, { body: registration(report) }));
      const ready = report.ready ?? true;
      const reported = await updateNode(this.client, node, () => ({ status: statusOf(report, node, ready) }));
      // Admission puts this taint on a new Node, for the controller manager to lift.
      if (reported && ready) await updateNode(this.client, reported, withoutNotReadyTaint);
      this.#running.add(report.name);
    });
  }

  /** The kubelet has stopped: its Node's readiness becomes unknown, and its evicted pods never end. */
  silence(name: string): Promise<void> {
    return this.#inTurn(name, async () => {
      this.#running.delete(name);
      const node = await this.client.find<Node>(nodePath(name));
      const conditions = [readiness("Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.")];
      if (node) await updateNode(this.client, node, () => ({ status: { conditions } }));
    });
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.all([this.#tending, ...this.#turns.values()]);
  }

  /** One node's reports land in the order in which they were made, and outlast a restart of the API server. */
  #inTurn(name: string, step: () => Promise<void>): Promise<void> {
    const attempt = async () => (this.#stop.signal.aborted ? undefined : step());
    const turn = (this.#turns.get(name) ?? Promise.resolve()).then(() =>
      retry(`The kubelet of ${name} could not report`, { timeoutMs: 120_000 }, attempt),
    );
    this.#turns.set(
      name,
      turn.catch(() => undefined),
    );
    return turn;
  }

  async #tendPods(): Promise<void> {
    const { signal } = this.#stop;
    for (; !signal.aborted; await pause(250, signal)) {
      if (this.#running.size === 0) continue;
      // Whatever fails here, such as a pod that is gone or a server that is down, the next round sees afresh.
      await this.client
        .list<Pod>(PODS, { signal })
        .then(({ items }) => inParallel(items, (pod) => this.#tend(pod)))
        .catch(() => undefined);
    }
  }

  async #tend(pod: Pod): Promise<void> {
    if (!this.#running.has(pod.spec?.nodeName ?? "")) return;
    const { uid, deletionTimestamp } = pod.metadata;
    if (deletionTimestamp) {
      await this.client.request("DELETE", podPath(pod), { body: { gracePeriodSeconds: 0, preconditions: { uid } } });
    } else if (pod.status?.phase === "Pending") {
      const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
      await this.client.patch(`${podPath(pod)}/status`, { status });
    }
  }
}

function registration({ name, addresses, controlPlane, labels, externalCloudProvider }: KubeletReport): Node {
  return {
    metadata: {
      name,
      labels: { "kubernetes.io/hostname": name, ...(controlPlane && { [CONTROL_PLANE_ROLE]: "" }), ...labels },
      annotations: externalCloudProvider ? { [PROVIDED_IP_ANNOTATION]: addresses.join(",") } : {},
    },
    spec: { taints: externalCloudProvider ? [{ key: UNINITIALIZED_TAINT, value: "true", effect: "NoSchedule" }] : [] },
  };
}

function statusOf(report: KubeletReport, node: Node, ready: boolean): object {
  const addresses = [
    ...report.addresses.map((address) => ({ type: "InternalIP", address })),
    { type: "Hostname", address: report.name },
  ];
  return {
    addresses: !report.externalCloudProvider || isUninitialized(node) ? addresses : undefined,
    nodeInfo: {
      kubeletVersion: report.kubeletVersion,
      systemUUID: report.systemUUID,
      bootID: report.bootId,
      operatingSystem: "linux",
    },
    conditions: [
      ready
        ? readiness("True", "KubeletReady", "kubelet is posting ready status")
        : readiness("False", "KubeletNotReady", "container runtime network not ready: cni plugin not initialized"),
    ],
  };
}

function readiness(status: string, reason: string, message: string): object {
  return { type: "Ready", status, reason, message, lastHeartbeatTime: new Date().toISOString() };
}

function withoutNotReadyTaint({ spec }: Node) {
  const taints = spec?.taints?.filter(({ key }) => key !== NOT_READY_TAINT);
  return taints?.length === spec?.taints?.length ? undefined : { spec: { taints } };
}
