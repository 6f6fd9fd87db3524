import { readArchive } from "./archive";
import { type CallOptions, Connection } from "./connection";
import type { Credentials } from "./credentials";
import { isRefusal, type Target, withoutConfig } from "./error";
import { NodeEtcd } from "./etcd";
import { decodeEvent, type MachineEvent } from "./events";
import { maintenanceTrust, mutualTrust } from "./trust";
import type * as types from "./types";
import { APPLY_MODES, fromWireMode, toMilliseconds, toTime } from "./wire";

/** Pulling and installing an image take minutes. */
const IMAGE_TIMEOUT_MS = 15 * 60_000;
const SYSTEM_IMAGES = { driver: "CRI", namespace: "NS_SYSTEM" } as const;
const KUBERNETES_IMAGES = { driver: "CRI", namespace: "NS_CRI" } as const;

/**
 * The Talos API of one node. It dials on first use, and again after a failure, so one client outlives a reboot.
 * It never repeats a call. A failed call throws `TalosError`; a bad address or credential throws `ConfigError` at once.
 * The classes that it extends hold the calls for etcd and the getters of resources.
 */
export class TalosClient extends NodeEtcd {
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

  /** An admin's kubeconfig, with a new certificate at each call. */
  async kubeconfig(options?: CallOptions): Promise<string> {
    const chunks = await this.all("Kubeconfig", {}, options);
    const text = readArchive(Buffer.concat(chunks.map((chunk) => chunk.bytes)), "kubeconfig");
    return text ?? this.incomplete("Kubeconfig", "a kubeconfig");
  }

  async services(options?: CallOptions): Promise<types.Service[]> {
    const { services } = await this.one("ServiceList", {}, options);
    return services.map(({ id, state, health, events }) => {
      const healthy = !health || health.unknown ? undefined : health.healthy;
      const failing = healthy === false && state === "Running" && health?.lastMessage;
      return { id, state, healthy, lastMessage: withoutConfig(failing || (events?.events.at(-1)?.msg ?? "")) };
    });
  }

  /**
   * A service's latest events, oldest first, and when its health last changed. A service that keeps crashing can be
   * healthy at each look, but then these differ from one look to the next. Undefined for a service that is not listed.
   */
  async serviceHistory(id: string, options?: CallOptions): Promise<types.ServiceHistory | undefined> {
    const service = (await this.one("ServiceList", {}, options)).services.find((each) => each.id === id);
    if (!service) return undefined;
    const { state, health, events } = service;
    return {
      state,
      healthy: !health || health.unknown ? undefined : health.healthy,
      lastChange: health?.lastChange ? toMilliseconds(health.lastChange) : undefined,
      events: (events?.events ?? []).map(({ state, msg, ts }) => ({
        state,
        message: withoutConfig(msg),
        time: ts ? toMilliseconds(ts) : 0,
      })),
    };
  }

  /** The containers of Kubernetes's pods, from the runtime. It knows static pods that `staticPods` leaves out. */
  async containers(options?: CallOptions): Promise<types.Container[]> {
    const { containers } = await this.one("Containers", { namespace: "k8s.io", driver: "CRI" }, options);
    // The other entries are the pods' sandboxes.
    return containers
      .filter(({ status }) => status.startsWith("CONTAINER_"))
      .map(({ id, podId, name, image, status }) => ({
        id,
        pod: podId,
        name,
        image,
        running: status === "CONTAINER_RUNNING",
      }));
  }

  /** The upgrade that every release has: pulls, replies with an actor id, then drains, installs and reboots. */
  async upgrade(image: string, options: types.UpgradeOptions = {}): Promise<string> {
    const { preserve = true, stage = false, force = false, powercycle, signal, timeoutMs = IMAGE_TIMEOUT_MS } = options;
    const request = { image, preserve, stage, force, rebootMode: powercycle ? "POWERCYCLE" : "DEFAULT" } as const;
    return (await this.one("Upgrade", request, { signal, timeoutMs })).actorId;
  }

  /** From Talos 1.13. Returns the name to give to `installImage`. Ask `mayRetryPull` about a failure. */
  async pullImage(image: string, { signal, timeoutMs = IMAGE_TIMEOUT_MS }: CallOptions = {}): Promise<string> {
    const replies = await this.all("ImagePull", { containerd: SYSTEM_IMAGES, imageRef: image }, { signal, timeoutMs });
    return replies.findLast((reply) => reply.name)?.name ?? this.incomplete("ImagePull", "the image's name");
  }

  /**
   * Pulls an image ahead of need: a pod's into the namespace `cri`, the kubelet's into `system`. Returns false before
   * Talos 1.5, which cannot. Ask `mayRetryPull` about a failure.
   */
  async prePullImage(image: string, options: CallOptions & { namespace?: "cri" | "system" } = {}): Promise<boolean> {
    const limits = { signal: options.signal, timeoutMs: options.timeoutMs ?? IMAGE_TIMEOUT_MS };
    const containerd = options.namespace === "system" ? SYSTEM_IMAGES : KUBERNETES_IMAGES;
    return (
      (await isImplemented(this.all("ImagePull", { containerd, imageRef: image }, limits))) ||
      isImplemented(this.one("LegacyImagePull", { namespace: containerd.namespace, reference: image }, limits))
    );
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
    const text = await this.readText("/proc/sys/kernel/random/boot_id", options);
    return text.trim() || this.incomplete("Read", "a boot id");
  }

  /** The command line that the running kernel was started with. It may hold secrets, and needs the role `os:admin`. */
  async kernelCommandLine(options?: CallOptions): Promise<string> {
    return (await this.readText("/proc/cmdline", options)).trim();
  }

  /** This boot's events, until the loop is left, the deadline passes or the node goes down. */
  async *events(options: types.EventsOptions = {}): AsyncGenerator<MachineEvent> {
    const { tail = 0, actorId, after = "" } = options;
    const request = after ? { tailId: after } : { tailEvents: tail === "all" ? -1 : tail };
    let began = false;
    // Talos gives a `locked` event no actor id, so its own filter would drop it.
    for await (const reply of this.connection.call("Events", request, options)) {
      const event = decodeEvent(reply);
      if (!event) continue;
      const locked = event.type === "sequence" && event.locked;
      if (actorId && event.actorId === actorId) began = true;
      else if (actorId && (began || !locked)) continue;
      yield event.type === "sequence" && event.error ? { ...event, error: withoutConfig(event.error) } : event;
    }
  }

  /** The id of the newest event, to give to `events` as `after`. */
  async lastEventId(options?: CallOptions): Promise<string> {
    for await (const { id } of this.connection.call("Events", { tailEvents: 1 }, options)) if (id) return id;
    return this.incomplete("Events", "an event");
  }

  /** Every release answers this, in maintenance mode too. `blockDisks` says more. */
  async disks(options?: CallOptions): Promise<types.Disk[]> {
    return (await this.one("Disks", {}, options)).disks.map((disk) => ({ ...disk, size: Number(disk.size) }));
  }

  /** From Talos 1.4, and not in a container. */
  async writeMeta(key: number, value: string, options?: CallOptions): Promise<void> {
    await this.one("MetaWrite", { key, value: Buffer.from(value) }, options);
  }

  /** A key that is absent is `NOT_FOUND`. */
  async deleteMeta(key: number, options?: CallOptions): Promise<void> {
    await this.one("MetaDelete", { key }, options);
  }
}

async function isImplemented(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (isRefusal(error, "UNIMPLEMENTED")) return false;
    throw error;
  }
}
