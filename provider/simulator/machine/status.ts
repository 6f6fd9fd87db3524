// What a machine says of itself.
import type { MachineStatus } from "../../clients/talos/resources";
import type { Service } from "../../clients/talos/types";
import { tagOf } from "../image";
import type { KubeletReport } from "../kubernetes";
import { STATIC_PODS } from "../settings";
import type { Machine } from "./machine";

type State = Omit<Service, "id">;

const HEALTHY: State = { state: "Running", healthy: true, lastMessage: "Health check successful" };
const PREPARING: State = { state: "Preparing", lastMessage: "Running pre state" };
const FINISHED: State = { state: "Finished", lastMessage: "Service finished successfully" };
const STOPPING_STAGES = ["rebooting", "resetting", "upgrading", "shutting-down"];
const failing = (lastMessage: string): State => ({ state: "Running", healthy: false, lastMessage });

export function servicesOf(machine: Machine): Service[] {
  const { workloads, config, faults } = machine;
  const states: Record<string, State> = { apid: HEALTHY, containerd: HEALTHY, machined: HEALTHY, udevd: HEALTHY };
  if (workloads && config) {
    states.cri = workloads.stopped ? FINISHED : HEALTHY;
    const hasKubelet = workloads.images.has("kubelet") || !config.kubernetes.unrenderable.includes("kubelet");
    if (hasKubelet)
      states.kubelet = workloads.stopped ? FINISHED : workloads.isCurrent("kubelet") ? HEALTHY : PREPARING;
    if (machine.release.runsSandboxd) Object.assign(states, { sandboxd: states.cri, syslogd: HEALTHY });
    if (config.controlPlane) Object.assign(states, { etcd: etcdState(machine), trustd: states.cri });
  }
  return Object.keys(states)
    .sort()
    .map((id) => {
      const fault = states[id]!.state === "Running" ? faults.unhealthy?.[id] : undefined;
      return { id, ...(fault === undefined ? states[id]! : failing(fault)) };
    });
}

function etcdState({ boot, etcdData, workloads }: Machine): State {
  if (boot?.etcd === "stopped") return FINISHED;
  if (boot?.etcdFailure) return { state: "Failed", lastMessage: `Failed to run pre stage: ${boot.etcdFailure}` };
  if (boot?.etcd === "waiting" || !etcdData) return PREPARING;
  if (!etcdData.etcd.members.includes(etcdData)) {
    const lastMessage = 'Error running Containerd(etcd), going to restart forever: task "etcd" failed: exit code 1';
    return { state: "Waiting", healthy: false, lastMessage };
  }
  if (etcdData.learner) return failing("etcdserver: rpc not supported for learner");
  return workloads?.etcdHealthy ? HEALTHY : failing("context deadline exceeded");
}

export function statusOf(machine: Machine): MachineStatus {
  const { boot, config, workloads, cluster } = machine;
  // Talos checks no condition on its way down, and so calls itself ready.
  if (boot && STOPPING_STAGES.includes(boot.stage)) return { stage: boot.stage, ready: true, unmetConditions: [] };
  const unmetConditions: MachineStatus["unmetConditions"] = [];
  const unmet = (name: string, reason: string) => unmetConditions.push({ name, reason });
  if (machine.faults.timeNotSynced) unmet("time", "time is not synced");
  const sick = servicesOf(machine).filter((service) => !service.healthy);
  if (sick.length > 0) unmet("services", sick.map(({ id }) => `${id} not healthy`).join(", "));
  if (config) {
    const pods = config.controlPlane ? STATIC_PODS.filter((name) => config.kubernetes.images[name]) : [];
    const waiting = pods.filter((name) => !workloads?.isReady(name));
    if (waiting.length > 0)
      unmet("staticPods", waiting.map((name) => `kube-system/${name}-${machine.nodename} not ready`).join(", "));
    const nodeReady = workloads?.isReady("kubelet") && cluster?.hasApi && cluster.hasCni && trustsApi(machine);
    if (config.kubernetes.registers && !nodeReady) unmet("nodeReady", `node "${machine.nodename}" is not ready`);
  }
  return { stage: boot?.stage ?? "unknown", ready: unmetConditions.length === 0, unmetConditions };
}

/** Whether the kubelet accepts the certificate of some API server. A cluster without one is no obstacle. */
function trustsApi({ config, cluster }: Machine): boolean {
  const cas = [...(cluster?.controlPlanes ?? [])].flatMap((each) => each.config?.kubernetes.ca.crt ?? []);
  return cas.length === 0 || cas.some((ca) => config?.kubernetes.acceptedCas.includes(ca));
}

/** Undefined while the kubelet does not run or cannot reach the API. */
export function kubeletReport(machine: Machine): KubeletReport | undefined {
  const { config, workloads, cluster } = machine;
  const image = workloads?.images.get("kubelet");
  if (!config?.kubernetes.registers || !image || machine.offline) return undefined;
  if (machine.faults.crashLoop === "kubelet" || !trustsApi(machine)) return undefined;
  return {
    name: machine.nodename,
    kubeletVersion: tagOf(image).replace(/-(fat|slim)$/, ""),
    // The kubelet takes the first address of each family.
    addresses: [false, true].flatMap((six) => machine.ips.find((ip) => ip.includes(":") === six) ?? []),
    systemUUID: machine.facts.system.uuid,
    bootId: machine.boot?.id,
    ready: machine.faults.unhealthy?.kubelet === undefined && !machine.faults.nodeStatus && cluster?.hasCni,
    controlPlane: config.controlPlane,
    labels: config.kubernetes.labels,
    externalCloudProvider: config.kubernetes.externalCloudProvider,
  };
}
