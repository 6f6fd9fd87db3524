import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Version } from "../core/version";
import { createCa, type KeyPair } from "../pki";
import { Cluster } from "./cluster";
import type { Machine } from "./machine/machine";
import type { Delays } from "./options";
import { Recorder } from "./record";
import type { Settings } from "./settings";

/** An AbortController that any number of calls and timers may listen to. */
export function lifetime(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/** Rejects when `signal` aborts, which ends the sequence that slept. */
export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return setTimeout(milliseconds, undefined, { signal });
}

/** All that the nodes of one simulator share. */
export class World {
  readonly recorder = new Recorder();
  readonly machines = new Set<Machine>();
  readonly clusters = new Map<string, Cluster>();
  readonly stopped = lifetime();
  /** How many etcd clusters have been started. */
  etcdCount = 0;
  cniInstalled = false;
  private readonly work = new Set<Promise<void>>();
  private throwawayCa?: Promise<KeyPair>;

  constructor(
    readonly osVersion: Version,
    readonly delays: Delays,
    readonly kubernetes: boolean,
  ) {}

  maintenanceCa(): Promise<KeyPair> {
    return (this.throwawayCa ??= createCa({ organizations: ["talos"] }));
  }

  /** Nodes belong together when they have one Kubernetes CA, which outlasts a change of the OS CA. */
  clusterOf({ kubernetes, ca }: Settings): Cluster {
    const key = kubernetes.ca.crt || ca.crt;
    if (!this.clusters.has(key)) this.clusters.set(key, new Cluster(this));
    return this.clusters.get(key)!;
  }

  /** Runs work of `machine` in the background. A failure goes into the record, unless the work was called off. */
  spawn(machine: Machine, work: () => Promise<unknown>): void {
    if (this.stopped.signal.aborted) return;
    const running: Promise<void> = work()
      .catch((error: Error) => {
        if (error.name === "AbortError" || this.stopped.signal.aborted) return;
        machine.record({ type: "error", message: error.message });
      })
      .then(() => void this.work.delete(running));
    this.work.add(running);
  }

  async settled(): Promise<void> {
    do await Promise.all(this.work);
    while (this.work.size > 0);
  }
}
