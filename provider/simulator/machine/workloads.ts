import { randomBytes } from "node:crypto";
import { isUp } from "../etcd";
import { tagOf } from "../image";
import { STATIC_PODS } from "../settings";
import { sleep } from "../world";
import type { Boot } from "./boot";
import type { Machine } from "./machine";

/** Starts etcd, the kubelet and the static pods of one boot, and restarts those whose image or CAs change. */
export class Workloads {
  /** The image that each Kubernetes component runs. */
  readonly images = new Map<string, string>();
  /** Another for each start of a component. */
  readonly containerIds = new Map<string, string>();
  stopped = false;
  private readonly pending = new Set<string>();
  /** The image and the CAs that each component was started with. */
  private readonly specs = new Map<string, string>();
  private lastObstacle?: string;

  constructor(
    private readonly machine: Machine,
    private readonly boot: Boot,
  ) {}

  /** Whether this control plane's etcd answers a read that needs quorum. */
  get etcdHealthy(): boolean {
    const member = this.machine.etcdData;
    return member !== undefined && isUp(member) && !member.learner && member.etcd.hasQuorum;
  }

  isReady(component: string): boolean {
    if (!this.images.has(component) || this.pending.has(component)) return false;
    if (this.machine.faults.unhealthy?.[component] !== undefined) return false;
    if (this.machine.faults.crashLoop === component) return false;
    return component === "kubelet" || this.etcdHealthy;
  }

  /** Whether the component runs as the config says, or stays as it is because Talos cannot carry the config out. */
  isCurrent(component: string): boolean {
    const unrenderable = this.machine.config?.kubernetes.unrenderable.includes(component);
    return unrenderable === true || this.specs.get(component) === this.wantedSpec(component);
  }

  stop(): void {
    this.stopped = true;
    this.images.clear();
    this.boot.etcd = "stopped";
  }

  reconcile(): void {
    const { config } = this.machine;
    if (this.stopped || !config) return;
    this.follow("kubelet");
    if (config.controlPlane) {
      this.reconcileEtcd();
      if (this.etcdHealthy && this.images.has("kubelet")) STATIC_PODS.forEach((name) => this.follow(name));
    }
    // Talos's boot sequence waits for etcd, so a control plane is "booting" until the cluster is bootstrapped.
    const booted = this.isReady("kubelet") && (!config.controlPlane || this.etcdHealthy);
    if (this.boot.stage === "booting" && booted) this.boot.stage = "running";
  }

  private wantedSpec(component: string): string | undefined {
    const { images, acceptedCas } = this.machine.config?.kubernetes ?? {};
    return images?.[component] && [images[component], acceptedCas].join();
  }

  private follow(component: string): void {
    const { machine } = this;
    if (this.isCurrent(component)) return;
    this.after(component, machine.world.delays.service, () => {
      const [image, spec] = [machine.config?.kubernetes.images[component], this.wantedSpec(component)];
      if (spec) this.specs.set(component, spec);
      else this.specs.delete(component);
      if (image === undefined) return void this.images.delete(component);
      this.images.set(component, image);
      this.containerIds.set(component, randomBytes(6).toString("hex"));
      const [from, to] = [machine.versions.get(component), tagOf(image)];
      if (from !== to) machine.record({ type: "component", component, from, to });
      machine.versions.set(component, to);
    });
  }

  private reconcileEtcd(): void {
    const { machine, boot } = this;
    const { etcdData: member, cluster, config } = machine;
    const { service, join } = machine.world.delays;
    if (boot.etcd === "stopped" || boot.bootstrapping || boot.etcdFailure) return;
    if (!member) {
      if (config?.type === "init") this.after("etcd", service, () => machine.etcdData ?? cluster?.bootstrap(machine));
      else if (this.etcdToJoin()) this.after("etcd", join, () => this.join());
    } else if (boot.etcd === "waiting") {
      this.after("etcd", service, () => {
        member.hostname = machine.hostname;
        boot.etcdArgs = machine.config?.etcdArgs;
        if (boot.etcd === "waiting") boot.etcd = "running";
      });
    } else if (member.learner && isUp(member) && member.etcd.hasQuorum) {
      this.after("etcd", join, () => {
        if (!isUp(member) || !member.etcd.hasQuorum) return;
        member.learner = false;
        machine.record({ type: "etcd-join", etcd: member.etcd.number });
      });
    }
  }

  private etcdToJoin() {
    const { machine } = this;
    const etcd = machine.etcdData || this.boot.bootstrapping ? undefined : machine.cluster?.etcdFor(machine);
    const reason = etcd?.obstacleFor(machine);
    // Waiting behind another learner is part of every start of three control planes.
    if (etcd && reason && reason !== this.lastObstacle && !reason.includes("learner")) {
      machine.record({ type: "etcd-join-blocked", etcd: etcd.number, reason });
    }
    this.lastObstacle = reason;
    return reason ? undefined : etcd;
  }

  private join(): void {
    const { machine } = this;
    const etcd = this.etcdToJoin();
    if (!etcd) return;
    for (const namesake of etcd.members.filter(({ hostname }) => hostname === machine.hostname)) {
      etcd.remove(namesake);
      machine.record({ type: "etcd-remove", etcd: etcd.number, member: namesake.hostname });
    }
    machine.etcdData = etcd.add(machine, true);
    machine.record({ type: "etcd-learner", etcd: etcd.number });
  }

  /** One step at a time for each of the workloads. */
  private after(workload: string, delayMs: number, step: () => void): void {
    if (this.pending.has(workload)) return;
    this.pending.add(workload);
    this.machine.world.spawn(this.machine, async () => {
      await sleep(delayMs, this.boot.ended.signal);
      this.pending.delete(workload);
      if (this.stopped) return;
      step();
      this.machine.changed();
    });
  }
}
