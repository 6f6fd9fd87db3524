import { isLoopback } from "../config/api-address";
import { drain } from "../clients/kubernetes/drain";
import { syncManifests } from "../clients/kubernetes/manifests";
import { findNode, uncordon } from "../clients/kubernetes/nodes";
import { pause } from "../clients/kubernetes/wait";
import type { Cluster } from "./cluster";
import { tagOf } from "./image";
import type { KubeletReport, SimulatedKubernetes } from "./kubernetes";
import type { Machine } from "./machine/machine";
import { bootstrapManifests } from "./manifests";
import type { KubernetesSettings } from "./settings";
import type { World } from "./world";

/** A restart of the real server takes seconds, so it rides out a loss of quorum that is shorter than this. */
const OUTAGE_MS = 1500;
/** Talos, too, goes on when pods will not leave. */
const DRAIN = { timeoutMs: 5000 };
const WRITE = { timeoutMs: 60_000, inventory: false };
const DAEMON_SETS = "/apis/apps/v1/namespaces/kube-system/daemonsets";

interface DaemonSet {
  metadata: { name?: string };
  spec?: { template: { spec: { containers: { image: string }[] } } };
}

/** Keeps a real API server in step with a simulated cluster. */
export class RealKubernetes {
  running?: SimulatedKubernetes;
  private watching?: AbortController;
  private suspended = false;
  /** The accepted CAs that the server has, the issuing one first. */
  private cas = "";
  private outage?: NodeJS.Timeout;
  private turn: Promise<unknown> = Promise.resolve();
  private readonly reports = new Map<Machine, KubeletReport>();

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
  ) {}

  /** `snapshot` is an etcd database to start from. */
  start(machine: Machine, snapshot?: Buffer): void {
    const settings = (machine.config ?? machine.stored)!.kubernetes;
    const manifests = bootstrapManifests(machine).flatMap(([, objects]) => objects);
    this.inTurn(machine, async () => {
      if (this.running) return;
      const { startKubernetes } = await import("./kubernetes/index.js");
      const { ca, acceptedCas, serviceAccountKey, serviceSubnets } = settings;
      const port = portOf(settings);
      this.cas = acceptedCas.join();
      const running = await startKubernetes({ ca, acceptedCas, serviceAccountKey, serviceSubnets, port, snapshot });
      this.running = running;
      this.suspended = false;
      this.watching = new AbortController();
      void this.watchProxy(running, machine, this.watching.signal);
      for (const [owner, report] of this.reports) this.send(owner, report);
      // Talos never updates these, so a later change of the config reaches only its Manifest resources.
      if (!snapshot) await syncManifests(running.api.client, manifests, WRITE);
      machine.record({ type: "kubernetes", url: running.api.url, atEndpoint: port !== undefined });
    });
  }

  /** The cluster's data is gone. */
  discard(cause: Machine): void {
    this.inTurn(cause, () => this.shutDown());
  }

  async stop(): Promise<void> {
    await this.turn;
    await this.shutDown();
  }

  followQuorum(cause: Machine): void {
    const { etcds } = this.cluster;
    if (etcds.length > 0 && !etcds.some((etcd) => etcd.hasQuorum)) {
      this.outage ??= setTimeout(() => this.suspend(cause, true), OUTAGE_MS).unref();
    } else if (this.outage) {
      clearTimeout(this.outage);
      this.outage = undefined;
      this.suspend(cause, false);
    }
  }

  /** One server stands for all, so it takes the CAs of the first control plane that runs. */
  followCas(cause: Machine): void {
    const wanted = () => [...this.cluster.controlPlanes].find((each) => each.workloads)?.config?.kubernetes;
    if (!this.cas || (wanted()?.acceptedCas.join() ?? this.cas) === this.cas) return;
    this.inTurn(cause, async () => {
      const settings = wanted();
      if (!this.running || !settings || settings.acceptedCas.join() === this.cas) return;
      this.cas = settings.acceptedCas.join();
      await this.running.api.suspend();
      await this.running.api.setCas(settings);
      if (!this.suspended) await this.running.api.resume();
    });
  }

  /** A real snapshot, with its digest. */
  async snapshot(): Promise<Buffer | undefined> {
    await this.turn;
    return this.running?.api.snapshot();
  }

  /** What the machine's kubelet says of its Node, or undefined while it does not run. */
  report(machine: Machine, report: KubeletReport | undefined): void {
    const last = this.reports.get(machine);
    if (JSON.stringify(last) === JSON.stringify(report)) return;
    const kubelets = this.running?.kubelets;
    if (kubelets && last && last.name !== report?.name) this.world.spawn(machine, () => kubelets.silence(last.name));
    if (!report) return void this.reports.delete(machine);
    this.reports.set(machine, report);
    this.send(machine, report);
  }

  async drain(machine: Machine): Promise<void> {
    if (!this.running || this.suspended) return;
    const { client } = this.running.api;
    const drainAsTalos = async () => {
      machine.cordoned ||= !(await findNode(client, machine.nodename))?.cordonedBy;
      await drain(client, machine.nodename, DRAIN);
    };
    await drainAsTalos().catch(() => undefined);
  }

  private send(machine: Machine, report: KubeletReport): void {
    const { running } = this;
    if (!running) return;
    this.world.spawn(machine, async () => {
      await running.kubelets.report(report);
      // Talos lifts only a cordon of its own, once it runs again.
      if (!machine.cordoned || machine.boot?.sequence) return;
      machine.cordoned = false;
      await uncordon(running.api.client, report.name);
    });
  }

  private suspend(cause: Machine, suspended: boolean): void {
    this.inTurn(cause, async () => {
      if (this.suspended === suspended) return;
      this.suspended = suspended;
      await (suspended ? this.running?.api.suspend() : this.running?.api.resume());
    });
  }

  private async shutDown(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    this.watching?.abort();
    await running?.stop();
  }

  /** kube-proxy changes through Kubernetes and not through a node, but belongs in the record of an upgrade. */
  private async watchProxy({ api }: SimulatedKubernetes, machine: Machine, signal: AbortSignal): Promise<void> {
    let from: string | undefined;
    const note = ({ metadata, spec }: DaemonSet) => {
      const image = metadata.name === "kube-proxy" && spec?.template.spec.containers[0]?.image;
      if (!image || tagOf(image) === from) return;
      machine.record({ type: "component", component: "kube-proxy", from, to: tagOf(image) });
      from = tagOf(image);
    };
    const follow = async () => {
      const { items, version } = await api.client.list<DaemonSet>(DAEMON_SETS, { signal });
      items.forEach(note);
      await api.client.watch<DaemonSet>(DAEMON_SETS, version, ({ object }) => note(object), signal);
    };
    // A watch fails while the server is suspended, and the next round catches up.
    for (; !signal.aborted; await pause(250, signal)) await follow().catch(() => undefined);
  }

  private inTurn(machine: Machine, step: () => Promise<void>): void {
    this.world.spawn(machine, () => {
      const done = this.turn.then(step);
      this.turn = done.catch(() => undefined);
      return done;
    });
  }
}

/** Undefined, which means any port, when the cluster endpoint is not on this host. */
function portOf({ endpoint }: KubernetesSettings): number | undefined {
  const { hostname, port } = new URL(endpoint);
  return isLoopback(hostname) && port ? Number(port) : undefined;
}
