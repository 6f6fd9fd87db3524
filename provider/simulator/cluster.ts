import { Etcd, isUp } from "./etcd";
import type { Machine } from "./machine/machine";
import { RealKubernetes } from "./real-kubernetes";
import type { Upload } from "./snapshot";
import type { World } from "./world";

/** The machines whose configs have the same secrets. */
export class Cluster {
  readonly machines = new Set<Machine>();
  readonly controlPlanes = new Set<Machine>();
  /** More than one after a second bootstrap. */
  etcds: Etcd[] = [];
  readonly kubernetes?: RealKubernetes;

  constructor(private readonly world: World) {
    if (world.options.kubernetes) this.kubernetes = new RealKubernetes(world, this);
  }

  /** Whether the Kubernetes API would answer. */
  get hasApi(): boolean {
    return [...this.controlPlanes].some((machine) => machine.workloads?.isReady("kube-apiserver"));
  }

  get hasCni(): boolean {
    return this.world.cniInstalled || [...this.controlPlanes].some((machine) => machine.config?.kubernetes.cni);
  }

  /** The etcd that a control plane reaches: its own, else one that runs. */
  etcdFor(machine: Machine): Etcd | undefined {
    if (machine.offline) return undefined;
    const own = machine.etcdData?.etcd;
    const running = this.etcds.filter((etcd) => etcd.members.some(isUp));
    return running.find((etcd) => etcd === own) ?? running.find((etcd) => etcd.hasQuorum) ?? running[0];
  }

  /** Starts a new etcd on `machine`, at once or after `delayMs`. The record has it from the request on. */
  bootstrap(machine: Machine, delayMs = 0, from?: Upload): void {
    const etcd = new Etcd(++this.world.etcdCount);
    const second = this.etcds.length > 0 || [...this.controlPlanes].some(({ boot }) => boot?.bootstrapping);
    machine.record({ type: "bootstrap", etcd: etcd.number, second, ...(from && { recovered: true }) });
    const start = () => {
      this.etcds.push(etcd);
      machine.etcdData = etcd.add(machine, false);
      machine.upload = undefined;
      this.kubernetes?.start(machine, from?.content);
    };
    if (delayMs === 0) return start();
    const boot = machine.boot!;
    boot.bootstrapping = true;
    machine.after(delayMs, () => {
      boot.bootstrapping = false;
      start();
    });
  }

  /** Brings all that follows from the state of `cause` up to date. Nothing follows from a worker's but its own. */
  refresh(cause: Machine): void {
    if (!this.controlPlanes.has(cause)) return cause.refresh();
    for (const etcd of this.etcds.filter((each) => !each.exists)) this.end(etcd, cause);
    for (const etcd of this.etcds) etcd.refresh(cause);
    // Control planes go first and twice, since each one's readiness depends on the API servers of all.
    for (const machine of [...this.controlPlanes, ...this.machines]) machine.refresh();
    this.kubernetes?.followQuorum(cause);
    this.kubernetes?.followCas(cause);
  }

  end(etcd: Etcd, cause: Machine): void {
    this.etcds = this.etcds.filter((each) => each !== etcd);
    cause.record({ type: "etcd-end", etcd: etcd.number });
    if (this.etcds.length === 0) this.kubernetes?.discard(cause);
  }
}
