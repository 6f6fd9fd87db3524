// What happens to a machine that leaves the program.
import { ConfigError } from "../core/problem";
import type { ResetSettings } from "./machine-inputs";
import { label, type Peer } from "./peer";
import { type PlanStep, stepOf } from "./plan";
import { isControlPlane, type Sight, type Sighting } from "./sight";
import type { Workloads } from "./workloads";

/** The resource options of a node that the engine applies only to deletes, and that a removal must obey as well. */
export interface DeletionOptions {
  readonly protect?: boolean;
  readonly retain?: boolean;
}

/** One of a Cluster's nodes, as the resources that outlive it store it. */
export interface RosterEntry extends Peer, DeletionOptions {
  readonly controlPlane: boolean;
  readonly machineId?: string;
  readonly hostname?: string;
  readonly locked?: boolean;
  readonly reset?: ResetSettings;
}

interface Leaver {
  readonly name: string;
  readonly controlPlane: boolean;
}

export const drainsBeforeReset = ({ drain }: Workloads, reset?: ResetSettings) =>
  drain !== false && reset?.graceful !== false;

/** `seen` is the machine itself, or whatever has its address now. With `wipe` off, only etcd is left. */
export function planRemoval({ name, controlPlane }: Leaver, seen: Sight, wipe: boolean, drains = true): PlanStep[] {
  const isThere = seen.state === "configured";
  const mayBeThere = isThere || seen.state === "silent" || seen.state === "unread";
  const isMember = isThere ? isControlPlane(seen) : controlPlane;
  return [
    ...(wipe && drains ? [stepOf("drain", name, "be drained", !isThere)] : []),
    ...(isMember ? [stepOf("etcd-leave", name, "leave etcd")] : []),
    ...(wipe && mayBeThere ? [stepOf("wipe", name, isThere ? "be wiped" : "be wiped, if it answers", !isThere)] : []),
  ];
}

/**
 * Why a resource must leave this machine as it is, or undefined if the machine is its own to wipe. `owners` are those
 * that the resource has stored. State of format 1 has none, and owns a machine without a mark.
 */
export function whyNotOurs({ mark, canBeMarked }: Sighting, owners: readonly (string | undefined)[]) {
  if (!canBeMarked) return "unmarked";
  if (owners.includes(mark?.owner)) return undefined;
  return mark ? "taken" : "unmarked";
}

export function isProtected(machine: Peer, what: "dropped" | "replaced"): ConfigError {
  return new ConfigError([
    {
      message: `${label(machine)} is protected, and cannot be ${what}`,
      fix: "take the resource option protect off in one `up`, and make this change in the next",
    },
  ]);
}

/** What a plan calls the machine that a node had before its new `machineId`. */
export const oldMachineOf = ({ name }: Peer) => `${name}'s old machine`;
