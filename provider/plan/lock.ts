// A locked node is sent nothing. It is still read, so that its plan can say what it owes.
import { ConfigError } from "../core/problem";
import type { Version } from "../core/version";
import { changedFields } from "./changes";
import type { MachineInputs } from "./machine-inputs";
import { isReplaced, label, type Peer } from "./peer";
import { type Plan, planOf } from "./plan";
import type { RosterEntry } from "./removal";

export function isLocked(machine: Peer, what: string): ConfigError {
  return new ConfigError([
    {
      message: `${label(machine)} is locked, and cannot be ${what}`,
      fix: "take `locked` off the node and run `pulumi up`, and then make this change",
    },
  ]);
}

/** Throws if the program drops a node that was locked, or gives a locked node another machine. */
export function refuseLosingLocked(olds: readonly RosterEntry[], news: readonly RosterEntry[]): void {
  for (const old of olds) {
    const next = news.find(({ name }) => name === old.name);
    if (!next && old.locked) throw isLocked(old, "dropped");
    if (next?.locked && isReplaced(old, next)) throw isLocked(old, "replaced");
  }
}

/** No kubelet, controller manager or scheduler may be of a later minor release than any API server. */
export function refuseLeavingBehind(locked: Peer, runs: Version | undefined, wanted: Version | undefined): void {
  if (!runs || !wanted || wanted.minor <= runs.minor) return;
  throw new ConfigError([
    {
      message:
        `${label(locked)} is locked with the API server 1.${runs.minor}, so the other nodes cannot move to ` +
        `Kubernetes 1.${wanted.minor}: no kubelet may be newer than an API server`,
      fix: "unlock it, or upgrade Kubernetes later",
    },
  ]);
}

/** What the state keeps of a locked node: all that its machine was last given, so that it catches up when unlocked. */
export function whileLocked<Stored extends MachineInputs>(stored: Stored, { onDestroy, timeout }: MachineInputs) {
  return { ...stored, onDestroy, timeout, locked: true };
}

/** No step, and a warning for each step of the plan that the machine would have if it were not locked. */
export function planLocked(
  stored: MachineInputs | undefined,
  wanted: MachineInputs,
  unlocked: Plan | ConfigError,
): Plan {
  const fields = stored && stored.digest !== wanted.digest && changedFields(stored.view, wanted.view);
  const messages = [...(fields ? [`is locked, and owes a change to ${fields}`] : []), ...owedSteps(unlocked)];
  const said = messages.length > 0 ? messages : ["is locked, and owes nothing"];
  return planOf({ warnings: said.map((message) => ({ kind: "locked", node: wanted.name, message })) });
}

function owedSteps(unlocked: Plan | ConfigError): string[] {
  return unlocked instanceof ConfigError
    ? unlocked.problems.map(({ message }) => `is locked. Once unlocked, its change is refused: ${message}`)
    : unlocked.steps.map(({ description }) => `is locked. Once unlocked, it ${description}`);
}
