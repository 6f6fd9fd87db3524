// The inputs of a ConfigApply. They are a stored format: add to them, and never rename or reinterpret a key.
import type { Installer } from "./installer";
import type { HealthLevel, Peer } from "./peer";
import type { Workloads } from "./workloads";

export const APPLY_MODES = ["auto", "no-reboot", "reboot", "staged", "try"] as const;
export const REBOOT_POLICIES = ["reboot", "stage", "fail"] as const;
export const DESTROY_POLICIES = ["leave", "reset"] as const;

export type RebootPolicy = (typeof REBOOT_POLICIES)[number];
export type DestroyPolicy = (typeof DESTROY_POLICIES)[number];

export const REBOOT_MODES = ["default", "powercycle"] as const;

/** How a machine is wiped. */
export interface ResetSettings {
  /** With false, the Node is not drained first. Default: true. */
  readonly graceful?: boolean;
  /** With false, the machine powers off. Default: true, unless its platform would hand it its config again. */
  readonly reboot?: boolean;
}

/** The cluster around a machine. */
export interface Membership extends Workloads {
  readonly controlPlanes: readonly Peer[];
  readonly health: HealthLevel;
  /** The control planes are another stack's, so the cluster outlives this one. */
  readonly external?: boolean;
}

export interface MachineInputs extends Peer {
  readonly fingerprint?: string;
  readonly machineId?: string;
  readonly controlPlane: boolean;
  readonly mode: (typeof APPLY_MODES)[number];
  /** Absent: as Talos's own `auto`, which leaves alone a change that merely waits for a boot. */
  readonly onReboot?: RebootPolicy;
  readonly tryNetworkChanges: boolean;
  readonly onDestroy: DestroyPolicy;
  readonly reset?: ResetSettings;
  readonly rebootMode?: (typeof REBOOT_MODES)[number];
  /** The limit of each wait of a delete, in seconds. */
  readonly timeout: number;
  /** In seconds. */
  readonly tryTimeout: number;
  readonly osVersion: string;
  readonly installer: Installer;
  /** The redacted config. */
  readonly view: string;
  readonly digest: string;
  /** An `Access` as JSON. Secret. */
  readonly access: string;
  /** Stored only where the resource's own delete needs it. */
  readonly cluster?: Membership;
  /** The fields of a pending change. `check` sets this and the next two, since the next `check` sees no outputs. */
  readonly awaitingBoot?: readonly string[];
  /** The owner in the machine's mark. State of format 1 has none until the machine's next change. */
  readonly owner?: string;
  /** The owner is a Cluster's Claim, so this resource's delete only forgets the machine. */
  readonly claimed?: boolean;
  /** Nothing is sent to the machine, and the other inputs stay as they were. */
  readonly locked?: boolean;
  /** It has been locked from the start, so the machine was given none of these inputs. `check` sets it. */
  readonly untouched?: boolean;
}
