import { isDeepStrictEqual } from "node:util";
import type { ApplyMode } from "../clients/talos/types";
import type { CallName } from "../clients/talos/wire";
import { pause } from "../clients/kubernetes/wait";

export type RebootCause = "request" | "apply" | "install" | "upgrade" | "reset" | "failure";

/** What can happen. None of it holds a config or a secret. `etcd` numbers the etcd clusters of a simulator from 1. */
export type Happening =
  | { type: "maintenance"; fingerprint: string }
  | { type: "boot"; osVersion: string }
  | { type: "apply"; mode: ApplyMode; used: ApplyMode; insecure: boolean; changed: boolean; dryRun: boolean }
  | { type: "revert" }
  | { type: "edit" }
  | { type: "reboot"; cause: RebootCause }
  | { type: "power-off" }
  | { type: "replace" }
  | { type: "drain" }
  | { type: "upgrade"; image: string; from: string; to: string; call: "legacy" | "lifecycle" }
  | { type: "reset"; graceful: boolean; reboot: boolean; wipe: string[] }
  | { type: "pull"; image: string; namespace: "system" | "cri" }
  | { type: "snapshot" }
  | { type: "failed"; sequence: string; reason: string }
  | { type: "refused"; call: CallName; code: string }
  | { type: "cut"; call: CallName; when: "before" | "after" }
  /** `second`: the cluster already had an etcd, and now has two. */
  | { type: "bootstrap"; etcd: number; second: boolean; recovered?: true }
  | { type: "etcd-learner" | "etcd-join" | "etcd-leave" | "etcd-leader"; etcd: number }
  | { type: "etcd-join-blocked"; etcd: number; reason: string }
  | { type: "etcd-remove"; etcd: number; member: string }
  | { type: "quorum-lost" | "quorum-regained"; etcd: number; members: number; up: number }
  /** The data of the last member is gone. */
  | { type: "etcd-end"; etcd: number }
  /** `from` is absent for a component's first start. */
  | { type: "component"; component: string; from?: string; to: string }
  | { type: "kubernetes"; url: string; atEndpoint: boolean }
  /** The simulator itself could not do something, such as start `kube-apiserver`. */
  | { type: "error"; message: string };

export type RecordedEvent = Happening & {
  /** The place in the record, from 0. */
  index: number;
  time: string;
  /** The node's address. What happens to a whole cluster is put down to the node that caused it. */
  node: string;
  hostname: string;
};

/** A test, or fields that the event must have. */
export type EventFilter = ((event: RecordedEvent) => boolean) | Partial<RecordedEvent>;

export interface WaitOptions {
  /** The index of the first event that counts. Default: 0, so past events do. */
  readonly since?: number;
  /** Default: 60 seconds. */
  readonly timeoutMs?: number;
}

function matches(event: RecordedEvent, filter: EventFilter): boolean {
  if (typeof filter === "function") return filter(event);
  return Object.entries(filter).every(([key, value]) => isDeepStrictEqual(event[key as keyof RecordedEvent], value));
}

export class Recorder {
  readonly events: RecordedEvent[] = [];
  private readonly listeners = new Set<(event: RecordedEvent) => void>();

  add(source: { node: string; hostname: string }, happening: Happening): void {
    const event = { index: this.events.length, time: new Date().toISOString(), ...source, ...happening };
    this.events.push(event);
    // A listener may act on a node, so it runs once the change that is under way is complete.
    for (const listener of this.listeners) queueMicrotask(() => this.listeners.has(listener) && listener(event));
  }

  on(filter: EventFilter, hook: (event: RecordedEvent) => void): () => void {
    const listener = (event: RecordedEvent) => void (matches(event, filter) && hook(event));
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  find(filter: EventFilter): RecordedEvent[] {
    return this.events.filter((event) => matches(event, filter));
  }

  async waitFor(filter: EventFilter, stopped: AbortSignal, options: WaitOptions = {}): Promise<RecordedEvent> {
    const { since = 0, timeoutMs = 60_000 } = options;
    const past = this.find(filter).find((event) => event.index >= since);
    if (past) return past;
    const found = new AbortController();
    const off = this.on(filter, (event) => event.index >= since && found.abort(event));
    await pause(timeoutMs, AbortSignal.any([stopped, found.signal]));
    off();
    if (found.signal.aborted) return found.signal.reason as RecordedEvent;
    const wanted = typeof filter === "function" ? String(filter) : JSON.stringify(filter);
    const end = stopped.aborted ? "before the simulator stopped" : `within ${timeoutMs} ms`;
    throw new Error(`no event matched ${wanted} ${end}`);
  }
}
