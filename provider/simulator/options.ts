import type { DiskSpec, LinkSpec } from "../clients/talos/hardware";
import type { AddressStatus, PlatformMetadata, SystemInformation } from "../clients/talos/resources";
import type { CallName } from "../clients/talos/wire";

/** How long things take, in milliseconds. */
export interface Delays {
  /** From a request to reboot, upgrade or reset until the node's API goes down. Default: 100. */
  readonly shutdown: number;
  /** From power-on until the API answers. Default: 100. */
  readonly boot: number;
  /** One run of the installer. Default: 30. */
  readonly install: number;
  /** The start of a service or a static pod. Default: 20. */
  readonly service: number;
  /** Until a control plane joins etcd as a learner, and again until it votes. Default: 30. */
  readonly join: number;
  /** From the reply to Bootstrap until etcd has data. A reboot meanwhile loses the bootstrap. Default: 10. */
  readonly bootstrap: number;
  /** From a first config until the node has its Identity, or after an install from then until its reboot. Default: 10. */
  readonly identity: number;
  /** How long the API is closed after a first config. Default: 0. */
  readonly reopen: number;
  /** How long a connection that never ends its handshake adds to that. Talos: 120 seconds. Default: 2000. */
  readonly idleSocket: number;
  /** How long a call waits for an etcd that is not there. Talos waits until the caller's deadline. Default: 50. */
  readonly etcdWait: number;
  /** How long the legacy Upgrade keeps trying to pull an image that does not exist. Default: 0. */
  readonly pullRetries: number;
  /** How long the API still answers, with an error, at the end of a shutdown. Default: 5. */
  readonly machinedGone: number;
}

export const DEFAULT_DELAYS: Delays = {
  shutdown: 100,
  boot: 100,
  install: 30,
  service: 20,
  join: 30,
  bootstrap: 10,
  identity: 10,
  reopen: 0,
  idleSocket: 2000,
  etcdWait: 50,
  pullRetries: 0,
  machinedGone: 5,
};

/** A device path, or with more detail. The default size is 100 GiB. */
export type NodeDisk = string | (Pick<DiskSpec, "devPath"> & Partial<DiskSpec>);

/** The name of an Ethernet link that is up, or with more detail. */
export type NodeLink =
  | string
  | ({
      /** The link's name, such as `eth0`. */
      name: string;
    } & Partial<LinkSpec>);

export interface Extension {
  /** The name that the machine reports. */
  readonly name: string;
  /** The version that the machine reports. */
  readonly version: string;
}

/** An address with its prefix length, on the link `eth0`, or with more detail. */
export type NodeAddress = string | (Pick<AddressStatus, "address"> & Partial<AddressStatus>);

/** What a node knows of its surroundings. */
export interface Hardware {
  /** What the platform says of the machine. Default: platform `metal`, and no more. */
  readonly platform?: Partial<PlatformMetadata>;
  /** What its firmware says of it. Default: a random UUID. */
  readonly system?: Partial<SystemInformation>;
  /** What the node reports; it listens on 127.0.0.1 whatever they are. Default: one of its own in 127.1.0.0/16. */
  readonly addresses?: readonly NodeAddress[];
  /** Talos adds `/dev/loop0`. Default: `/dev/sda`, `/dev/vda` and `/dev/nvme0n1`. */
  readonly disks?: readonly NodeDisk[];
  /** Talos adds `lo`. Default: `eth0`. */
  readonly links?: readonly NodeLink[];
  /** Whether it booted with Secure Boot. Default: false. */
  readonly secureBoot?: boolean;
  /** Only GRUB takes `extraKernelArgs`. Default: `sd-boot` with `secureBoot`, else `grub`. */
  readonly bootloader?: "grub" | "sd-boot";
}

export interface MachineOptions extends Hardware {
  /** The Talos release, such as `v1.12.6`. Default: the simulator's. */
  readonly osVersion?: string;
  /** The id of the Image Factory schematic that the running image was built from. Default: none. */
  readonly schematic?: string;
  /**
   * The first install takes its release and schematic from the config's installer image, as after a boot from an ISO.
   * Default: false, so the node keeps `osVersion` until it is upgraded, as after a boot from a disk image.
   */
  readonly bootedFromIso?: boolean;
  /** The system extensions of the running image. Default: those that the simulator's `schematics` give it. */
  readonly extensions?: readonly Extension[];
  /** The disk that Talos is already on, as after a boot from a disk image. Default: none without a `config`. */
  readonly systemDisk?: string;
  /** The values on its META partition, by key, or false for a machine that has none. Default: no values. */
  readonly meta?: Readonly<Record<number, string>> | false;
  /** A machine config that is already on the disk. Default: none, so the node is in maintenance mode. */
  readonly config?: string;
  /** Starts etcd on this control plane. It needs `config`. Default: false. */
  readonly bootstrapped?: boolean;
}

export interface NodeOptions extends MachineOptions {
  /** A port of 127.0.0.1. Default: a free one. */
  readonly port?: number;
}

export interface SimulatorOptions {
  /** How many blank nodes to start, or each node's options. Default: 1. */
  readonly nodes?: number | readonly NodeOptions[];
  /** The Talos release of each node that names none. Default: the newest that this package knows. */
  readonly osVersion?: string;
  /** How long things take. Default: those of `Delays`. */
  readonly delays?: Partial<Delays>;
  /** Bootstrap also starts a real `etcd` and `kube-apiserver` from PATH. Default: false. */
  readonly kubernetes?: boolean;
  /** The extensions that an image has, by the id of its schematic. Default: none. */
  readonly schematics?: Readonly<Record<string, readonly Extension[]>>;
  /**
   * The YAML at the URL of each extra manifest. Nothing is downloaded: any other URL holds no object. Default: none.
   */
  readonly downloads?: Readonly<Record<string, string>>;
  /** Free space fills etcd's database up to this size, without using memory. Default: 0. */
  readonly snapshotBytes?: number;
}

export interface Cut {
  readonly call: CallName;
  /** Whether the connection breaks before the call takes effect, or after that and before the reply. */
  readonly when: "before" | "after";
  /** Default: 1. */
  readonly times?: number;
}

/** Each lasts until it is set to undefined or the node is healed. */
export interface Faults {
  /** The node runs on, but its network is gone: connections are `reset`, or `hang` without an answer. */
  readonly unreachable?: "reset" | "hang";
  /** Each call waits this long before it takes effect. */
  readonly slowMs?: number;
  /** Each boot takes this much longer. */
  readonly slowBootMs?: number;
  /** The node stays off after its next shutdown. */
  readonly neverReturns?: boolean;
  readonly cut?: Cut;
  /** No image can be pulled. */
  readonly failPull?: boolean;
  /** This many pulls of a single try fail as when a registry answers 503. */
  readonly flakyPulls?: number;
  /** The installer fails on a blank disk. */
  readonly failFirstInstall?: boolean;
  /** These URLs of extra manifests cannot be downloaded, so the node lists no Manifest for them. */
  readonly failDownload?: readonly string[];
  /** A snapshot's stream ends early without an error, or has changed bytes. */
  readonly badSnapshot?: "cut" | "damaged";
  /** This service, such as `kubelet`, keeps exiting. It is running and healthy at each look; its history tells. */
  readonly crashLoop?: string;
  /** Its services are healthy, but its Node is `not-ready`, or `stale`: it keeps the status that it last reported. */
  readonly nodeStatus?: "not-ready" | "stale";
  /** The node lists no StaticPodStatus, although its static pods run. */
  readonly noStaticPodStatus?: boolean;
  /** New connections time out while this is true of the active config's text. Open ones stay, an endpoint's too. */
  readonly firewalledBy?: (config: string) => boolean;
  /** The installer of an upgrade ends with exit code 1. */
  readonly failInstaller?: boolean;
  /** Services or static pods that fail their health check, each with its message. */
  readonly unhealthy?: Readonly<Record<string, string>>;
  /** The node's network is gone while this is true of the text of its active config. */
  readonly cutOffBy?: (config: string) => boolean;
  /** How far the node's clock is ahead of the real one; negative for behind. */
  readonly clockSkewMs?: number;
  /** The node has not synchronised its time, so it refuses Bootstrap. */
  readonly timeNotSynced?: boolean;
}
