// What the plan of one machine is made from, and what it consists of.
import type { Config } from "../config/document";
import type { Secrecy } from "../config/redact";
import type { Version } from "../core/version";
import type { GuardedChange } from "./allow-changes";
import type { InstallerChoice } from "./installer";
import type { MachineInputs } from "./machine-inputs";
import type { Claimant } from "./mark";
import type { Plan, PlanStep } from "./plan";
import type { Rotating } from "./rotation-guard";
import type { Sight } from "./sight";
import type { Upgrade } from "./upgrade";

export interface MachineQuestion {
  readonly seen: Sight;
  /** The state of this very machine. Absent for a new resource, and after a new `machineId`. */
  readonly stored?: MachineInputs;
  readonly wanted: MachineInputs;
  /** The wanted config with its secrets. Not called while a part of it is unknown. */
  readonly config: () => Config;
  readonly choice: InstallerChoice;
  readonly claimant: Claimant;
  readonly allowChanges: readonly GuardedChange[];
  /** Whether we drain the Node before a reboot. */
  readonly drains: boolean;
  /** The program wants no drain, not even Talos's own. */
  readonly skipsDrain?: boolean;
  /** The oldest API server that the kubelet will meet, if any is known. */
  readonly apiServer?: Version;
  /** Whether another control plane is known to hold etcd's data. */
  readonly clusterHasEtcd: boolean;
  /** The machine was in maintenance mode when this run met it. */
  readonly wasBlank?: boolean;
  /** The secrets are not those of `stored`, so its digest cannot be compared. */
  readonly hasNewSecrets?: boolean;
  /** Absent while no CA of the secrets has ever been rotated. */
  readonly rotating?: Rotating;
  readonly hashKey: string;
  readonly secrecy: Secrecy;
}

export interface MachineStep extends PlanStep {
  /** What to send. `wanted` is the program's config, and any other lies between that and the machine's. */
  readonly config?: Config | "wanted";
  readonly upgrade?: Upgrade;
  /** Talos takes this step by itself, as a part of another. */
  readonly byTalos?: true;
  /** Of an upgrade: the older call serves, with which Talos drains, installs and reboots by itself. */
  readonly inOneCall?: boolean;
}

export interface MachinePlan extends Plan {
  readonly steps: readonly MachineStep[];
  /** Present while a change waits for a boot, with the fields that do. */
  readonly awaitingBoot?: readonly string[];
  /** Why nothing may be done to the machine, as the rest of a sentence about it. */
  readonly leftAlone?: string;
}
