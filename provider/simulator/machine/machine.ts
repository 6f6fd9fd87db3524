import { createHash, randomBytes } from "node:crypto";
import { MAINTENANCE_NAME } from "../../clients/talos/trust";
import { formatVersion } from "../../core/version";
import { issueCertificate, spkiFingerprint } from "../../pki";
import type { Cluster } from "../cluster";
import type { Member } from "../etcd";
import type { OsImage } from "../image";
import type { Listener } from "../listener";
import type { Faults } from "../options";
import type { Happening } from "../record";
import { type Release, releaseOf } from "../release";
import type { Settings } from "../settings";
import type { Upload } from "../snapshot";
import { sleep, type World } from "../world";
import { Boot } from "./boot";
import { provision } from "./disks";
import { bootsWithUki, type Facts } from "./hardware";
import { kubeletReport, servicesOf, statusOf } from "./status";
import { Workloads } from "./workloads";

export type Api = "none" | "maintenance" | "mutual";

export const DAY_MS = 24 * 3600_000;

/** The key of META that names the boot entry to fall back to, from an upgrade until the next boot has succeeded. */
export const UPGRADE_KEY = 0x06;

const newNodeId = () => randomBytes(32).toString("hex").slice(0, 44);

/** One simulated machine: its hardware, its disk, and its current boot. Call `changed` after changing any. */
export class Machine {
  faults: Faults = {};
  /** Undefined while the machine is off. */
  boot?: Boot;

  /** The disk that Talos is on. */
  systemDisk?: string;
  /** Those after META, by label. */
  readonly partitions = new Map<string, { encrypted: boolean }>();
  /** What the next boot runs, after an upgrade. */
  nextOs?: OsImage;
  /** On the STATE partition. */
  stored?: Settings;
  nodeId = newNodeId();
  /** The META partition, which only a wipe of the whole disk clears. */
  readonly meta = new Map<number, string>();
  hasMeta = true;
  /** What EtcdRecover stored. */
  upload?: Upload;
  /** On the EPHEMERAL partition. It outlasts the member's removal. */
  etcdData?: Member;
  /** The tag that each Kubernetes component last ran with. */
  readonly versions = new Map<string, string>();
  /** Whether Talos cordoned the Node. */
  cordoned = false;

  cluster?: Cluster;
  private lastApi: Api = "none";
  private lastStatus = "";

  constructor(
    readonly world: World,
    readonly listener: Listener,
    public facts: Facts,
    public os: OsImage,
    readonly bootedFromIso: boolean,
  ) {}

  /** The active config, once it has a v1alpha1 document. */
  get config(): Settings | undefined {
    return this.boot?.active?.type ? this.boot.active : undefined;
  }

  get workloads(): Workloads | undefined {
    return this.boot?.workloads;
  }

  get tag(): string {
    return formatVersion(this.os.version);
  }

  get release(): Release {
    return releaseOf(this.os.version);
  }

  get installed(): boolean {
    return this.systemDisk !== undefined;
  }

  /** Where Talos is taken to be when no config says so. */
  get firstDisk() {
    const { disks } = this.facts;
    return disks.find(({ devPath }) => devPath === "/dev/sda") ?? disks.find((disk) => !disk.readonly) ?? disks[0]!;
  }

  /** What an installer that is given the config's kernel arguments adds to the command line. */
  get extraKernelArgs(): string[] {
    return bootsWithUki(this.facts) ? [] : ((this.config ?? this.stored)?.extraKernelArgs ?? []);
  }

  get now(): number {
    return Date.now() + (this.faults.clockSkewMs ?? 0);
  }

  get fqdn(): string {
    const named = (this.boot?.active ?? this.stored)?.hostname || this.facts.platform.hostname;
    if (named) return named;
    const hash = createHash("sha256").update(this.nodeId).digest("hex");
    return `talos-${hash.slice(0, 3)}-${hash.slice(3, 6)}`;
  }

  get hostname(): string {
    return this.fqdn.split(".")[0]!;
  }

  get nodename(): string {
    return (this.config?.kubernetes.registersWithFqdn ? this.fqdn : this.hostname).toLowerCase();
  }

  get ips(): string[] {
    return this.facts.addresses.filter(({ scope }) => scope === "global").map(({ address }) => address.split("/")[0]!);
  }

  /** Whether a fault has taken the network away. */
  get offline(): boolean {
    const { unreachable, cutOffBy } = this.faults;
    const text = this.boot?.active?.text;
    return unreachable !== undefined || (text !== undefined && cutOffBy !== undefined && cutOffBy(text));
  }

  /** Whether new connections time out. */
  get firewalled(): boolean {
    const text = this.boot?.active?.text;
    return text !== undefined && this.faults.firewalledBy?.(text) === true;
  }

  get api(): Api {
    if (!this.boot?.listening || this.boot.reopening || this.offline) return "none";
    if (!this.config) return "maintenance";
    return this.boot.signer ? "mutual" : "none";
  }

  record(happening: Happening): void {
    this.world.recorder.add({ node: this.listener.address, hostname: this.hostname }, happening);
  }

  /** Takes a step later in this boot. */
  after(delayMs: number, step: () => void): void {
    const { signal } = this.boot!.ended;
    this.world.spawn(this, async () => {
      await sleep(delayMs, signal);
      step();
      this.changed();
    });
  }

  /** The STATE partition is wiped. */
  forgetState(): void {
    Object.assign(this, { stored: undefined, nodeId: newNodeId(), cordoned: false });
  }

  /** `delayMs` is how long the kernel takes. */
  powerOn(delayMs = this.world.delays.boot + (this.faults.slowBootMs ?? 0)): void {
    if (this.boot || this.world.stopped.signal.aborted) return;
    const boot = (this.boot = new Boot());
    // A config cannot outlast the power until there is a disk to keep it on.
    if (!this.installed) this.stored = undefined;
    this.os = this.nextOs ?? this.os;
    this.nextOs = undefined;
    this.lastStatus = "";
    this.world.spawn(this, async () => {
      await sleep(delayMs, boot.ended.signal);
      const certificate = this.stored?.type ? undefined : await this.issueThrowaway();
      boot.ended.signal.throwIfAborted();
      Object.assign(boot, { active: this.stored, maintenanceCertificate: certificate, listening: true });
      this.record({ type: "boot", osVersion: this.tag });
      this.meta.delete(UPGRADE_KEY);
      boot.identified = !certificate;
      if (!certificate) return this.startServices();
      boot.stage = "maintenance";
      this.record({ type: "maintenance", fingerprint: spkiFingerprint(certificate.crt) });
      this.changed();
    });
  }

  powerOff(): void {
    this.boot?.end();
    this.boot = undefined;
    this.changed();
  }

  startServices(): void {
    const boot = this.boot!;
    Object.assign(boot, { stage: "booting", listening: true, workloads: new Workloads(this, boot) });
    this.systemDisk ??= this.firstDisk.devPath;
    provision(this);
    this.changed();
  }

  /** Brings all that follows from this machine's state up to date, on other machines too. */
  changed(): void {
    const settings = this.config ?? this.stored;
    const [before, after] = [this.cluster, settings?.type ? this.world.clusterOf(settings) : undefined];
    if (before && before !== after) {
      before.kubernetes?.report(this, undefined);
      before.machines.delete(this);
      this.cluster = undefined;
      before.refresh(this);
      before.controlPlanes.delete(this);
    }
    this.cluster = after;
    after?.machines.add(this);
    if (settings?.controlPlane) after?.controlPlanes.add(this);
    if (after) after.refresh(this);
    else this.refresh();
    if (!settings?.controlPlane) after?.controlPlanes.delete(this);
  }

  /** Follows the state of the cluster. It changes nothing that another machine depends on, except after a delay. */
  refresh(): void {
    const { boot } = this;
    if (boot) {
      this.renewCertificate(boot);
      boot.workloads?.reconcile();
      for (const service of servicesOf(this)) boot.services.note(service, this.now);
      boot.feed.emit("change");
      const status = statusOf(this);
      if (boot.listening && JSON.stringify(status) !== this.lastStatus) {
        this.lastStatus = JSON.stringify(status);
        boot.publish({ type: "status", ...status });
      }
    }
    if (this.faults.nodeStatus !== "stale") this.cluster?.kubernetes?.report(this, kubeletReport(this));
    if (this.api !== this.lastApi) this.listener.dropConnections();
    this.lastApi = this.api;
  }

  private renewCertificate(boot: Boot): void {
    const cas = this.config?.acceptedCas.join();
    const signer = boot.signedFor === cas && !this.config?.controlPlane ? undefined : this.findSigner();
    if (signer) Object.assign(boot, { signer, signedFor: cas });
  }

  /** A worker has no CA key. It needs a control plane's trustd once in each boot, and again when its CAs change. */
  private findSigner() {
    const { config, cluster } = this;
    if (!config || config.controlPlane) return config?.ca;
    if (this.offline) return undefined;
    const trustd = [...(cluster?.controlPlanes ?? [])].find(({ config: theirs, workloads, offline }) => {
      const trusted = theirs?.token === config.token && config.acceptedCas.includes(theirs.ca.crt);
      return trusted && workloads?.stopped === false && !offline;
    });
    return trustd?.config?.ca;
  }

  private async issueThrowaway() {
    return issueCertificate(await this.world.maintenanceCa(), {
      usage: "server",
      commonName: this.release.namesMaintenanceCertificate ? MAINTENANCE_NAME : undefined,
      sans: ["127.0.0.1", "::1", ...this.ips, this.hostname],
      notBefore: new Date(this.now),
      notAfter: new Date(this.now + DAY_MS),
    });
  }
}
