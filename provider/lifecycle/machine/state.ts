// What a ConfigApply stores. This is a stored format: add to it, and never rename or reinterpret a key.
import type { ApplyMode } from "../../clients/talos";
import type { Access, HealthLevel, Peer } from "../access";

export type RebootPolicy = "reboot" | "stage" | "fail";
export type DestroyPolicy = "leave" | "reset";

/** The Talos that a machine should run. */
export interface Installer {
  readonly image: string;
  /** Absent when neither the image's tag nor `osVersion` tells it. */
  readonly version?: string;
  /** Whether the program chose it. One that only follows from the contract never upgrades a machine. */
  readonly explicit: boolean;
}

/** The cluster around a machine. */
export interface Membership {
  readonly controlPlanes: readonly Peer[];
  readonly health: HealthLevel;
  /** The control planes are another stack's, so the cluster outlives this one. */
  readonly external?: boolean;
}

export interface MachineInputs extends Peer {
  readonly fingerprint?: string;
  readonly machineId?: string;
  readonly controlPlane: boolean;
  readonly mode: ApplyMode;
  /** Absent: as Talos's own `auto`, which leaves alone a change that merely waits for a boot. */
  readonly onReboot?: RebootPolicy;
  readonly tryNetworkChanges: boolean;
  readonly onDestroy: DestroyPolicy;
  /** In seconds. */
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
  /** Stored only where a delete needs it. */
  readonly cluster?: Membership;
  /** The fields of a staged config that need a boot. `check` sets it, since the next `check` sees no outputs. */
  readonly awaitingBoot?: readonly string[];
}

/** How a machine is told from another one at the same address. */
export interface Identity {
  /** Talos makes it at the first boot after an install or a reset. */
  readonly nodeId: string;
  readonly systemUuid?: string;
  /** Its name in etcd. */
  readonly hostname?: string;
  /** Its name in Kubernetes. */
  readonly nodename?: string;
}

export interface Observed {
  /** Secret, since a hostname may be. */
  readonly identity: Identity;
  readonly runningVersion: string;
  /** Whether the config is staged, and not yet active. */
  readonly pending: boolean;
  /** The boot in which the config was staged. */
  readonly stagedInBoot?: string;
  /** It had a config before we sent one, perhaps from its platform's user data. */
  readonly foundConfigured?: boolean;
  /** A refresh found a blank machine or another one at the address. */
  readonly lost?: boolean;
  /** The last change failed on the way, so the machine may hold either config, and was not seen healthy. */
  readonly unfinished?: boolean;
}

export type MachineState = MachineInputs & Observed;

export interface MachineRun {
  readonly text: string;
  readonly roll?: Roll;
}

/** What a Cluster adds to each of its machines for one run. */
export interface Roll extends Membership {
  /** Control planes that the program has dropped. They count towards quorum until their delete. */
  readonly departing: readonly Peer[];
  /** How long the machine must stay healthy after a change, in seconds. */
  readonly settle: number;
}

export const accessOf = (inputs: Pick<MachineInputs, "access">) => JSON.parse(inputs.access) as Access;

export function inputsOf(state: MachineState): MachineInputs {
  const { identity, runningVersion, pending, stagedInBoot, foundConfigured, lost, unfinished, ...inputs } = state;
  return inputs;
}

export function observedOf({
  identity,
  runningVersion,
  pending,
  stagedInBoot,
  foundConfigured,
}: MachineState): Observed {
  return { identity, runningVersion, pending, stagedInBoot, foundConfigured };
}

/** Whether the program says that a new machine has taken the old one's place. */
export function isReplaced(olds: { machineId?: string }, news: { machineId?: string }): boolean {
  return news.machineId !== undefined && news.machineId !== olds.machineId;
}
