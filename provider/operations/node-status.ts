// What one machine says of itself, for `talos-fleet status`. What the caller's role may not read is left out.
import { isRefusal, type Service, type TalosClient } from "../clients/talos";
import { kubernetesVersionOfImage } from "../config/compatibility";
import { formatVersion } from "../core/version";
import { isInterrupted, MARK_KEY, readMark } from "../plan/mark";
import { BRIEFLY } from "./etcd";
import { serviceProblem } from "./health";
import { ifAnswered } from "./operation";

export type EtcdState = "leader" | "follower" | "learner" | "no-leader" | "down";

export interface NodeReport {
  readonly nodeId?: string;
  /** Its names in etcd and in Kubernetes. */
  readonly hostname?: string;
  readonly nodename?: string;
  readonly role: "controlplane" | "worker";
  readonly talosVersion: string;
  readonly kubernetesVersion?: string;
  readonly etcd?: { readonly state: EtcdState; readonly memberId?: bigint };
  readonly pending?: boolean;
  readonly unfinished: boolean;
  /** It holds secrets. */
  readonly config?: string;
  readonly problems: readonly string[];
}

function ifAllowed<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (isRefusal(error, "PERMISSION_DENIED", "UNIMPLEMENTED")) return undefined;
    throw error;
  });
}

/** Throws a `TalosError` if the machine does not answer. */
export async function reportOf(client: TalosClient): Promise<NodeReport> {
  const { tag } = await client.version();
  const [services, status, nodeId, host, nodename, kubelet, config, next, meta, bootId] = await Promise.all([
    client.services(),
    ifAllowed(client.machineStatus()),
    ifAllowed(client.nodeId()),
    ifAllowed(client.hostname()),
    ifAllowed(client.nodename()),
    ifAllowed(client.kubeletImage()),
    ifAllowed(client.activeConfig()),
    ifAllowed(client.persistentConfig()),
    ifAllowed(client.meta(MARK_KEY)),
    ifAllowed(client.bootId()),
  ]);
  const found = readMark(meta, nodeId ?? "");
  const mark = found === "occupied" ? undefined : found;
  const unfinished = isInterrupted(mark) || mark?.upgrade !== undefined;
  const isControlPlane = services.some(({ id }) => id === "etcd" || id === "trustd");
  const etcd = isControlPlane ? await etcdOf(client, services) : undefined;
  const kubernetes = kubernetesVersionOfImage(kubelet ?? "");
  const unready = status?.unmetConditions.map(({ reason }) => reason).join("; ");
  const problems = [
    // The later of these mostly follow from the earlier.
    serviceProblem(services, isControlPlane) ??
      (status && status.stage !== "running" ? `it is ${status.stage}` : unready && `it is not ready: ${unready}`),
    ...(etcd?.errors ?? []),
    unfinished && "a change to it is under way or was interrupted. `pulumi up` finishes it",
  ];
  return {
    nodeId,
    hostname: host?.hostname,
    nodename,
    role: isControlPlane ? "controlplane" : "worker",
    talosVersion: tag,
    kubernetesVersion: kubernetes && `v${formatVersion(kubernetes).replace(/^v/, "")}`,
    etcd,
    pending: config === undefined ? undefined : (next ?? config) !== config || (!!bootId && mark?.pendingIn === bootId),
    unfinished,
    config,
    problems: problems.filter((problem): problem is string => !!problem),
  };
}

async function etcdOf(client: TalosClient, services: readonly Service[]) {
  const isRunning = services.some(({ id, state }) => id === "etcd" && state === "Running");
  const status = isRunning ? await ifAnswered(client.etcdStatus(BRIEFLY)) : undefined;
  if (!status) return { state: "down", errors: isRunning ? ["its etcd does not answer"] : [] } as const;
  const { memberId, leader, isLearner, errors } = status;
  const state: EtcdState = isLearner
    ? "learner"
    : leader === 0n
      ? "no-leader"
      : leader === memberId
        ? "leader"
        : "follower";
  return { state, memberId, errors: errors.map((error) => `etcd reports: ${error}`) };
}
