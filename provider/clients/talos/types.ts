// What the client's calls take and return.
import type { CallOptions } from "./connection";
import type { DiskSpec, LinkSpec, VolumeSpec } from "./hardware";
import type { StorageDisksReplyDisk } from "./messages";
import type { ApplyMode } from "./wire";

export interface NodeVersion {
  /** Such as `v1.12.6`. */
  readonly tag: string;
  readonly arch: string;
  /** Such as `metal` or `aws`. */
  readonly platform: string;
  /** `metal`, `cloud` or `container`. */
  readonly mode: string;
}

export type { ApplyMode };

export interface ApplyOptions extends CallOptions {
  /** Default: `auto`. Talos 1.14 refuses `reboot`; maintenance mode up to 1.12 refuses `no-reboot` and `staged`. */
  readonly mode?: ApplyMode;
  /** Changes no config, but does cancel the pending revert of a `try`. Default: false. */
  readonly dryRun?: boolean;
  /** When a `try` is reverted. Default: Talos's 60 seconds. */
  readonly tryTimeoutMs?: number;
}

/** Talos's `mode_details` are left out: they hold config diffs. */
export interface Applied {
  /** The mode that the node used. Maintenance mode up to 1.12 always says `reboot`. */
  readonly mode: ApplyMode;
  readonly warnings: string[];
}

export interface UpgradeOptions extends CallOptions {
  /** Keeps the EPHEMERAL partition, as Talos always does from 1.8. Default: true. */
  readonly preserve?: boolean;
  /** Installs during the next boot. Default: false. */
  readonly stage?: boolean;
  /** Skips the checks of etcd. Default: false. */
  readonly force?: boolean;
  /** Reboots through the firmware instead of kexec. Default: false. */
  readonly powercycle?: boolean;
}

export interface Installed {
  /** 0 on success. */
  readonly exitCode: number;
  /** The installer's output. */
  readonly messages: string[];
}

/** Nothing has a default, since Talos's own is to wipe the whole disk and power off. */
export interface ResetOptions extends CallOptions {
  /** Drains the node and leaves etcd first. */
  readonly graceful: boolean;
  /** Reboots afterwards, instead of powering off. */
  readonly reboot: boolean;
  /** Partition labels (`STATE` and `EPHEMERAL` lead back to maintenance mode), or the disk with Talos on it. */
  readonly wipe: readonly [string, ...string[]] | "system-disk";
}

export interface EventsOptions extends CallOptions {
  /** How many past events to send first. Default: none. */
  readonly tail?: number | "all";
  /** Sends the past events that follow the one with this id, in place of `tail`. */
  readonly after?: string;
  /**
   * Only the events of this upgrade, reboot or reset, and until its first, any that says `locked`. Such an event names
   * no actor, so give `after` to leave out those of earlier requests.
   */
  readonly actorId?: string;
}

export interface Service {
  readonly id: string;
  /** Such as `Running`, `Preparing`, `Waiting` or `Failed`. */
  readonly state: string;
  /** Undefined for a service without a health check, or before its first check. */
  readonly healthy?: boolean;
  /** The failing health check's message, else the service's last event. */
  readonly lastMessage: string;
}

export interface EtcdMember {
  readonly id: bigint;
  /** Empty until the member has started. */
  readonly hostname: string;
  readonly peerUrls: string[];
  readonly clientUrls: string[];
  readonly isLearner: boolean;
}

export interface EtcdStatus {
  readonly memberId: bigint;
  /** 0 while there is no leader. */
  readonly leader: bigint;
  readonly isLearner: boolean;
  readonly errors: string[];
}

export type Disk = Omit<StorageDisksReplyDisk, "size"> & { size: number };

/** `id` is the kernel's name, such as `sda`. */
export type BlockDisk = DiskSpec & { id: string };

/** `id` is a label such as `EPHEMERAL`, or a user volume's, such as `u-data`. */
export type Volume = VolumeSpec & { id: string };

/** Only a `physical` link gets an alias, or is matched by a device selector that asks for one. */
export type Link = LinkSpec & { name: string; physical: boolean };

export type ResourceChange<Spec> =
  | { type: "created" | "updated"; id: string; spec: Spec }
  | { type: "destroyed"; id: string }
  /** All that existed when the watch began has been sent. */
  | { type: "bootstrapped" };

export interface BootstrapOptions extends CallOptions {
  /** Starts etcd from the snapshot that `etcdRecover` uploaded. Default: false. */
  readonly recoverEtcd?: boolean;
  /** For a copy of etcd's database, which has no digest. Default: false. */
  readonly skipHashCheck?: boolean;
}

/** Times are in milliseconds since 1970, by the node's clock. */
export interface ServiceHistory extends Pick<Service, "state" | "healthy"> {
  readonly lastChange?: number;
  readonly events: { state: string; message: string; time: number }[];
}

export interface Container {
  /** It changes when the container restarts. */
  readonly id: string;
  /** `kube-system/kube-apiserver-<node name>` */
  readonly pod: string;
  readonly name: string;
  /** A name or a digest, as the runtime has it. */
  readonly image: string;
  readonly running: boolean;
}

export interface StaticPod {
  /** `kube-system/kube-apiserver-<node name>` */
  readonly id: string;
  readonly ready: boolean;
  /** What the kubelet runs now, which lags behind the config. */
  readonly containers: { name: string; image: string }[];
}
