import { readArchive } from "./archive";
import { type CallOptions, Connection } from "./connection";
import type { Credentials } from "./credentials";
import { isRefusal, type Target, withoutConfig } from "./error";
import { decodeEvent, type MachineEvent } from "./events";
import { metaKeyId, type ResourceName, RESOURCES, type Specs } from "./resources";
import { maintenanceTrust, mutualTrust } from "./trust";
import type * as types from "./types";
import { APPLY_MODES, type CallName, fromWireMode, type Messages, type Reply, type Request, toTime } from "./wire";

type Item<Name extends CallName> = Reply<Name> extends Messages<infer Each> ? Each : never;

/** Pulling and installing an image take minutes. */
const IMAGE_TIMEOUT_MS = 15 * 60_000;
const SYSTEM_IMAGES = { driver: "CRI", namespace: "NS_SYSTEM" } as const;

/**
 * The Talos API of one node. It dials on first use, and again after a failure, so one client outlives a reboot.
 * It never repeats a call. A failed call throws `TalosError`; a bad address or credential throws `ConfigError` at once.
 * A getter of one resource returns undefined when the node does not have it (yet).
 */
export class TalosClient {
  private constructor(private readonly connection: Connection) {}

  /** Mutual TLS, directly or through an endpoint. `defaults` hold for each call. */
  static connect(target: Target, credentials: Credentials, defaults: CallOptions = {}): TalosClient {
    return new TalosClient(Connection.open(target, mutualTrust(credentials), defaults));
  }

  /**
   * A node in maintenance mode, unverified unless `fingerprint` pins it. There is no endpoint: a node in maintenance
   * mode forwards nothing, and would take for itself a config that was meant for another.
   */
  static maintenance(target: { node: string; fingerprint?: string }, defaults: CallOptions = {}): TalosClient {
    return new TalosClient(Connection.open({ node: target.node }, maintenanceTrust(target.fingerprint), defaults));
  }

  get node(): string {
    return this.connection.target.node;
  }

  /** A client for another node behind the same endpoint. It shares this one's connection, which only this one closes. */
  forNode(node: string): TalosClient {
    return new TalosClient(this.connection.forNode(node));
  }

  /** Ends the calls in flight and the connection. */
  close(): void {
    this.connection.close();
  }

  /** In maintenance mode up to Talos 1.12 this is `UNIMPLEMENTED`. */
  async version(options?: CallOptions): Promise<types.NodeVersion> {
    const { version, platform } = await this.one("Version", {}, options);
    const [tag, arch] = [version?.tag ?? "", version?.arch ?? ""];
    return { tag, arch, platform: platform?.name ?? "", mode: platform?.mode ?? "" };
  }

  async applyConfiguration(text: string, options: types.ApplyOptions = {}): Promise<types.Applied> {
    const { mode = "auto", dryRun = false, tryTimeoutMs } = options;
    // An unknown name would be sent as 0, which is REBOOT.
    if (!Object.hasOwn(APPLY_MODES, mode)) throw new TypeError(`there is no apply mode ${mode}`);
    const tryModeTimeout = tryTimeoutMs === undefined ? null : toTime(tryTimeoutMs);
    const request = { data: Buffer.from(text), mode: APPLY_MODES[mode], dryRun, tryModeTimeout };
    const reply = await this.one("ApplyConfiguration", request, options);
    return { mode: fromWireMode(reply.mode), warnings: reply.warnings.map(withoutConfig) };
  }

  /** The config in effect, as it was applied. */
  activeConfig(options?: CallOptions): Promise<string | undefined> {
    return this.get("MachineConfig", "v1alpha1", options);
  }

  /** The config for the next boot. Undefined before Talos 1.10, and from a boot until the next persisting apply. */
  persistentConfig(options?: CallOptions): Promise<string | undefined> {
    return this.get("MachineConfig", "persistent", options);
  }

  async bootstrap(options?: CallOptions): Promise<void> {
    await this.one("Bootstrap", { recoverEtcd: false }, options);
  }

  /** An admin's kubeconfig, with a new certificate at each call. */
  async kubeconfig(options?: CallOptions): Promise<string> {
    const chunks = await this.all("Kubeconfig", {}, options);
    const text = readArchive(Buffer.concat(chunks.map((chunk) => chunk.bytes)), "kubeconfig");
    return text ?? this.incomplete("Kubeconfig", "a kubeconfig");
  }

  /** `queryLocal` asks this node's own etcd, instead of any control plane's. Default: true. */
  async etcdMembers(options: CallOptions & { queryLocal?: boolean } = {}): Promise<types.EtcdMember[]> {
    const { members } = await this.one("EtcdMemberList", { queryLocal: options.queryLocal ?? true }, options);
    return members.map((member) => ({ ...member, id: BigInt(member.id) }));
  }

  async etcdStatus(options?: CallOptions): Promise<types.EtcdStatus> {
    const status =
      (await this.one("EtcdStatus", {}, options)).memberStatus ?? this.incomplete("EtcdStatus", "a status");
    return { ...status, memberId: BigInt(status.memberId), leader: BigInt(status.leader) };
  }

  /** This node's member id, known while its etcd is healthy. */
  async etcdMemberId(options?: CallOptions): Promise<bigint | undefined> {
    const member = await this.get("EtcdMember", "local", options);
    return member && BigInt(`0x${member.memberId}`);
  }

  /**
   * Whether etcd's data directory holds anything, which is what Bootstrap checks. It needs no running etcd. Early in
   * a boot the directory is not mounted, so trust a `false` only once the `etcd` service is past `Waiting`.
   */
  async etcdHasData(options?: CallOptions): Promise<boolean> {
    try {
      return (await this.all("List", { root: "/var/lib/etcd" }, options)).some((file) => file.relativeName !== ".");
    } catch (error) {
      if (isRefusal(error, "UNKNOWN", "NOT_FOUND") && error.reason.includes("no such file")) return false;
      throw error;
    }
  }

  /** Removes this node's member, stops its etcd and deletes its data. */
  async etcdLeave(options?: CallOptions): Promise<void> {
    await this.one("EtcdLeaveCluster", {}, options);
  }

  async etcdRemoveMember(id: bigint, options?: CallOptions): Promise<void> {
    await this.one("EtcdRemoveMemberByID", { memberId: String(id) }, options);
  }

  /** The new leader's hostname, or undefined when this node did not lead. */
  async etcdForfeitLeadership(options?: CallOptions): Promise<string | undefined> {
    return (await this.one("EtcdForfeitLeadership", {}, options)).member || undefined;
  }

  async services(options?: CallOptions): Promise<types.Service[]> {
    const { services } = await this.one("ServiceList", {}, options);
    return services.map(({ id, state, health, events }) => {
      const healthy = !health || health.unknown ? undefined : health.healthy;
      const failing = healthy === false && state === "Running" && health?.lastMessage;
      return { id, state, healthy, lastMessage: withoutConfig(failing || (events?.events.at(-1)?.msg ?? "")) };
    });
  }

  /** The upgrade that every release has: pulls, replies with an actor id, then drains, installs and reboots. */
  async upgrade(image: string, options: types.UpgradeOptions = {}): Promise<string> {
    const { preserve = true, stage = false, force = false, powercycle, signal, timeoutMs = IMAGE_TIMEOUT_MS } = options;
    const request = { image, preserve, stage, force, rebootMode: powercycle ? "POWERCYCLE" : "DEFAULT" } as const;
    return (await this.one("Upgrade", request, { signal, timeoutMs })).actorId;
  }

  /** From Talos 1.13. Returns the name to give to `installImage`. */
  async pullImage(image: string, { signal, timeoutMs = IMAGE_TIMEOUT_MS }: CallOptions = {}): Promise<string> {
    const replies = await this.all("ImagePull", { containerd: SYSTEM_IMAGES, imageRef: image }, { signal, timeoutMs });
    return replies.findLast((reply) => reply.name)?.name ?? this.incomplete("ImagePull", "the image's name");
  }

  /** LifecycleService/Upgrade, from Talos 1.13. It does not pull, drain, check etcd or reboot. */
  async installImage(name: string, options: CallOptions = {}): Promise<types.Installed> {
    const { signal, timeoutMs = IMAGE_TIMEOUT_MS } = options;
    const request = { containerd: SYSTEM_IMAGES, source: { imageName: name } };
    const progress = (await this.all("LifecycleUpgrade", request, { signal, timeoutMs })).map((each) => each.progress);
    const exitCode = progress.findLast((each) => each?.exitCode !== undefined)?.exitCode;
    const messages = progress.flatMap((each) => (each?.message ? withoutConfig(each.message) : []));
    return { exitCode: exitCode ?? this.incomplete("LifecycleUpgrade", "the installer's exit code"), messages };
  }

  /** Returns an actor id at once. A later failure shows only in `events`. */
  async reboot(options: CallOptions & { powercycle?: boolean } = {}): Promise<string> {
    return (await this.one("Reboot", { mode: options.powercycle ? "POWERCYCLE" : "DEFAULT" }, options)).actorId;
  }

  /** Returns an actor id at once. A later failure shows only in `events`. User disks are never wiped. */
  async reset(options: types.ResetOptions): Promise<string> {
    const { graceful, reboot, wipe } = options;
    if (wipe.length === 0) throw new TypeError("a reset that names no partition would wipe the whole system disk");
    const systemPartitionsToWipe = wipe === "system-disk" ? [] : wipe.map((label) => ({ label, wipe: true }));
    const request = { graceful, reboot, systemPartitionsToWipe, userDisksToWipe: [], mode: "SYSTEM_DISK" as const };
    return (await this.one("Reset", request, options)).actorId;
  }

  /** Changes with each boot. It needs the role `os:admin`. */
  async bootId(options?: CallOptions): Promise<string> {
    const chunks = await this.all("Read", { path: "/proc/sys/kernel/random/boot_id" }, options);
    const text = Buffer.concat(chunks.map((chunk) => chunk.bytes)).toString();
    return text.trim() || this.incomplete("Read", "a boot id");
  }

  /** This boot's events, until the loop is left, the deadline passes or the node goes down. */
  async *events(options: types.EventsOptions = {}): AsyncGenerator<MachineEvent> {
    const { tail = 0, actorId = "" } = options;
    const request = { tailEvents: tail === "all" ? -1 : tail, tailId: "", tailSeconds: 0, withActorId: actorId };
    for await (const reply of this.connection.call("Events", request, options)) {
      const event = decodeEvent(reply);
      if (event)
        yield event.type === "sequence" && event.error ? { ...event, error: withoutConfig(event.error) } : event;
    }
  }

  async disks(options?: CallOptions): Promise<types.Disk[]> {
    return (await this.one("Disks", {}, options)).disks.map((disk) => ({ ...disk, size: Number(disk.size) }));
  }

  machineStatus(options?: CallOptions): Promise<Specs["MachineStatus"] | undefined> {
    return this.get("MachineStatus", "machine", options);
  }

  /** The name of the node's Kubernetes Node. */
  async nodename(options?: CallOptions): Promise<string | undefined> {
    return (await this.get("Nodename", "nodename", options))?.nodename;
  }

  hostname(options?: CallOptions): Promise<Specs["HostnameStatus"] | undefined> {
    return this.get("HostnameStatus", "hostname", options);
  }

  /** The node's current addresses, with prefix lengths. */
  async nodeAddresses(options?: CallOptions): Promise<string[]> {
    return (await this.get("NodeAddress", "current", options))?.addresses ?? [];
  }

  async addressStatuses(options?: CallOptions): Promise<Specs["AddressStatus"][]> {
    return (await this.list("AddressStatus", options)).map(({ spec }) => spec);
  }

  platformMetadata(options?: CallOptions): Promise<Specs["PlatformMetadata"] | undefined> {
    return this.get("PlatformMetadata", "platformmetadata", options);
  }

  /** From the firmware, so a reset does not change it. Some boards share one UUID, and a container has none. */
  systemInformation(options?: CallOptions): Promise<Specs["SystemInformation"] | undefined> {
    return this.get("SystemInformation", "systeminformation", options);
  }

  /** A random id on the STATE partition: it survives reboots and upgrades, and a reset makes a new one. */
  async nodeId(options?: CallOptions): Promise<string | undefined> {
    return (await this.get("Identity", "local", options))?.nodeId;
  }

  /** Only on a control plane. */
  controllerManagerConfig(options?: CallOptions): Promise<Specs["ControllerManagerConfig"] | undefined> {
    return this.get("ControllerManagerConfig", "kube-controller-manager", options);
  }

  async extensions(options?: CallOptions): Promise<{ name: string; version: string }[]> {
    return (await this.list("ExtensionStatus", options)).flatMap(({ spec }) => spec.metadata ?? []);
  }

  /** Undefined when the running image is not from an Image Factory. */
  async schematicId(options?: CallOptions): Promise<string | undefined> {
    return (await this.extensions(options)).find(({ name }) => name === "schematic")?.version;
  }

  /** A control plane's bootstrap manifests, in the order to apply them. They hold secrets. */
  async manifests(options?: CallOptions): Promise<Record<string, unknown>[]> {
    return (await this.list("Manifest", options)).flatMap(({ spec }) => spec);
  }

  async staticPods(options?: CallOptions): Promise<types.StaticPod[]> {
    return (await this.list("StaticPodStatus", options)).map(({ id, spec }) => ({
      id,
      ready: spec.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false,
      containers: spec.containerStatuses?.map(({ name, image }) => ({ name, image })) ?? [],
    }));
  }

  /** The image that the kubelet is meant to run. The `kubelet` service restarts after it changes. */
  async kubeletImage(options?: CallOptions): Promise<string | undefined> {
    return (await this.get("KubeletSpec", "kubelet", options))?.image;
  }

  /** A value on the META partition, which survives a reboot and a reset. Anyone can read it in maintenance mode. */
  async meta(key: number, options?: CallOptions): Promise<string | undefined> {
    return (await this.get("MetaKey", metaKeyId(key), options))?.value;
  }

  /** From Talos 1.4, and not in a container. */
  async writeMeta(key: number, value: string, options?: CallOptions): Promise<void> {
    await this.one("MetaWrite", { key, value: Buffer.from(value) }, options);
  }

  /** A key that is absent is `NOT_FOUND`. */
  async deleteMeta(key: number, options?: CallOptions): Promise<void> {
    await this.one("MetaDelete", { key }, options);
  }

  private async get<Name extends ResourceName>(name: Name, id: string, options?: CallOptions) {
    const { namespace, type } = RESOURCES[name];
    try {
      const [reply] = await this.all("GetResource", { namespace, type, id }, options);
      return RESOURCES[name].decode((reply ?? this.incomplete("GetResource", "a resource")).resource.spec.protoSpec);
    } catch (error) {
      if (isRefusal(error, "NOT_FOUND")) return undefined;
      throw error;
    }
  }

  private async list<Name extends ResourceName>(name: Name, options?: CallOptions) {
    const { namespace, type } = RESOURCES[name];
    const replies = await this.all("ListResources", { namespace, type }, options);
    return replies.map(({ resource }) => ({
      id: resource.metadata.id,
      spec: RESOURCES[name].decode(resource.spec.protoSpec),
    }));
  }

  private async one<Name extends CallName>(name: Name, request: Request<Name>, options?: CallOptions) {
    const [reply] = (await this.all(name, request, options)) as Messages<Item<Name>>[];
    return reply?.messages[0] ?? this.incomplete(name, "a message");
  }

  private async all<Name extends CallName>(name: Name, request: Request<Name>, options?: CallOptions) {
    const replies: Reply<Name>[] = [];
    for await (const reply of this.connection.call(name, request, options)) replies.push(reply);
    return replies;
  }

  private incomplete(call: CallName, missing: string): never {
    throw this.connection.error(call, { kind: "refused", code: "INTERNAL", reason: `the reply lacks ${missing}` });
  }
}
