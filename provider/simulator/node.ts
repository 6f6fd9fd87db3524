import type { MachineStatus } from "../clients/talos/resources";
import type { CallName } from "../clients/talos/wire";
import { ConfigError } from "../core/problem";
import { parseVersion, type Version } from "../core/version";
import { spkiFingerprint } from "../pki";
import { takeEffect } from "./calls/apply";
import { isUp } from "./etcd";
import type { Listener } from "./listener";
import { check, decode } from "./load";
import { installDiskOf } from "./machine/disks";
import { blankFacts, withHardware } from "./machine/hardware";
import { installUnattended } from "./machine/install";
import { Machine } from "./machine/machine";
import { reboot } from "./machine/sequences";
import { statusOf } from "./machine/status";
import type { Faults, Hardware, MachineOptions, NodeAddress } from "./options";
import type { RecordedEvent } from "./record";
import type { World } from "./world";

/** A node runs a whole release, so `v1.12` stands for `v1.12.0`. */
export function parseRelease(text: unknown): Version {
  const version = parseVersion(text, "osVersion");
  if (version.major === 1) return { ...version, patch: version.patch ?? 0 };
  throw new ConfigError([{ path: "osVersion", message: `${String(text)} is not a release of Talos 1` }]);
}

/** A machine that is off. Bad options throw before anything has changed. */
export function buildMachine(
  world: World,
  listener: Listener,
  options: MachineOptions,
  addresses: readonly NodeAddress[],
) {
  const version = options.osVersion === undefined ? world.osVersion : parseRelease(options.osVersion);
  const facts = withHardware(blankFacts(addresses), options);
  const { schematic, extensions = world.options.schematics[schematic ?? ""] ?? [], systemDisk, meta = {} } = options;
  const machine = new Machine(world, listener, facts, { version, schematic, extensions }, !!options.bootedFromIso);
  if (systemDisk !== undefined && !facts.disks.some(({ devPath }) => devPath === systemDisk)) {
    throw new ConfigError([
      { path: "systemDisk", message: `${JSON.stringify(systemDisk)} is none of the node's disks` },
    ]);
  }
  machine.systemDisk = systemDisk;
  machine.hasMeta = meta !== false;
  for (const [key, value] of Object.entries<string>(meta || {})) machine.meta.set(Number(key), value);
  if (options.config !== undefined) {
    const settings = (machine.stored = decode(machine, options.config));
    check(machine, settings);
    machine.systemDisk ??= (
      (settings.install && installDiskOf(machine, settings.install)) ??
      machine.firstDisk
    ).devPath;
    machine.os = { ...machine.os, kernelArgs: machine.extraKernelArgs };
  }
  if (options.bootstrapped && !machine.stored?.controlPlane) {
    throw new ConfigError([{ path: "bootstrapped", message: "needs a control plane's config" }]);
  }
  return machine;
}

/** Puts the machine behind its port, and starts it. */
export function startMachine(machine: Machine, { bootstrapped }: MachineOptions, bootMs?: number): void {
  machine.listener.machine = machine;
  machine.world.machines.add(machine);
  if (bootstrapped) machine.world.clusterOf(machine.stored!).bootstrap(machine);
  machine.powerOn(bootMs);
}

/** One address of a simulator, and the machine that is behind it now. */
export class SimulatedNode {
  readonly #listener: Listener;

  /** @internal */
  constructor(listener: Listener) {
    this.#listener = listener;
  }

  get #machine(): Machine {
    return this.#listener.machine;
  }

  /** `127.0.0.1:PORT` */
  get address(): string {
    return this.#listener.address;
  }

  /** What a client finds at the address. A worker without a control plane is `down`. */
  get state(): "down" | "maintenance" | "configured" {
    return ({ none: "down", maintenance: "maintenance", mutual: "configured" } as const)[this.#machine.api];
  }

  get status(): MachineStatus {
    return statusOf(this.#machine);
  }

  get hostname(): string {
    return this.#machine.hostname;
  }

  get uuid(): string {
    return this.#machine.facts.system.uuid;
  }

  /** The addresses that the node reports, without prefix lengths. */
  get ips(): string[] {
    return this.#machine.ips;
  }

  get osVersion(): string {
    return this.#machine.tag;
  }

  get schematic(): string | undefined {
    return this.#machine.os.schematic;
  }

  /** The disk that Talos is installed on. */
  get systemDisk(): string | undefined {
    return this.#machine.systemDisk;
  }

  /** The labels of its partitions that hold state or data, such as `STATE`, `EPHEMERAL` and `ETCD`. */
  get partitions(): string[] {
    return [...this.#machine.partitions.keys()];
  }

  /** What the installer added to the running kernel's command line. */
  get kernelArgs(): readonly string[] {
    return this.#machine.os.kernelArgs ?? [];
  }

  /** The `extraArgs` that etcd was started with in this boot. */
  get etcdArgs(): Readonly<Record<string, unknown>> | undefined {
    return this.#machine.boot?.etcdArgs;
  }

  /** The values on its META partition, by key. */
  get meta(): Record<number, string> {
    return Object.fromEntries(this.#machine.meta);
  }

  /** What the console shows in maintenance mode. */
  get fingerprint(): string | undefined {
    const { boot, config } = this.#machine;
    return boot?.maintenanceCertificate && !config ? spkiFingerprint(boot.maintenanceCertificate.crt) : undefined;
  }

  /** The text of the config in effect. */
  get config(): string | undefined {
    return this.#machine.boot?.active?.text;
  }

  /** The text of the config on the disk, which the next boot uses. */
  get storedConfig(): string | undefined {
    return this.#machine.stored?.text;
  }

  /** The version that the kubelet and each static pod last started with. */
  get components(): Record<string, string> {
    return Object.fromEntries(this.#machine.versions);
  }

  /** The members of the etcd whose data the node holds. */
  get etcdMembers(): { hostname: string; learner: boolean; up: boolean; leader: boolean }[] {
    return (this.#machine.etcdData?.etcd.members ?? []).map((member) => {
      const { hostname, learner, etcd } = member;
      return { hostname, learner, up: isUp(member), leader: etcd.leader === member };
    });
  }

  /** This node's part of the record. */
  get events(): RecordedEvent[] {
    return this.#machine.world.recorder.find({ node: this.address });
  }

  /** Every call that reached this address, in order. */
  get calls(): readonly CallName[] {
    return this.#listener.calls;
  }

  /** How often this address was dialled, by a client or by an endpoint. */
  get connections(): number {
    return this.#listener.connections;
  }

  /** Adds faults to those that the node has. */
  inject(faults: Faults): void {
    const machine = this.#machine;
    const before = machine.faults;
    machine.faults = { ...before, ...faults };
    if (before.unreachable !== machine.faults.unreachable) this.#listener.dropConnections();
    machine.changed();
  }

  /** Ends all faults, and powers the node on if it is off. */
  heal(): void {
    this.inject(Object.fromEntries(Object.keys(this.#machine.faults).map((fault) => [fault, undefined])));
    this.powerOn();
  }

  /** Pulls the plug. */
  powerOff(): void {
    if (this.#machine.boot) this.#machine.record({ type: "power-off" });
    this.#machine.powerOff();
  }

  powerOn(): void {
    this.#machine.powerOn();
  }

  /** An orderly reboot, as by `talosctl reboot`. */
  reboot(): void {
    reboot(this.#running(), "request");
  }

  /** Destroys the machine, and starts another at the same address: blank, unless `options` say otherwise. */
  replace(options: MachineOptions = {}): void {
    const old = this.#machine;
    const machine = buildMachine(old.world, this.#listener, options, old.facts.addresses);
    old.record({ type: "replace" });
    Object.assign(old, { stored: undefined, etcdData: undefined });
    old.powerOff();
    old.world.machines.delete(old);
    this.#listener.dropConnections();
    startMachine(machine, options);
  }

  /** Changes the config as someone else might: at once, for good, and without a reboot. */
  editConfig(edit: string | ((text: string) => string)): void {
    const machine = this.#running();
    const settings = decode(machine, typeof edit === "string" ? edit : edit(this.config ?? ""));
    check(machine, settings);
    machine.record({ type: "edit" });
    takeEffect(machine, settings, "NO_REBOOT");
  }

  /** Changes the running release at once, as if someone else had upgraded the node. */
  setOsVersion(osVersion: string, schematic = this.schematic): void {
    this.#machine.os = { ...this.#machine.os, version: parseRelease(osVersion), schematic };
    this.#machine.record({ type: "edit" });
  }

  /** Changes the given fields of what the node reports. */
  setHardware(hardware: Hardware): void {
    this.#machine.facts = withHardware(this.#machine.facts, hardware);
    installUnattended(this.#machine);
    this.#machine.changed();
  }

  /** Writes a key of META as someone else might, or deletes it. */
  setMeta(key: number, value: string | undefined): void {
    if (value === undefined) this.#machine.meta.delete(key);
    else this.#machine.meta.set(key, value);
    this.#machine.changed();
  }

  #running(): Machine {
    const machine = this.#machine;
    if (!machine.boot?.listening) throw new Error(`the simulated node ${this.address} is not running`);
    return machine;
  }
}
