import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Version } from "../core/version";
import { createCa, type KeyPair } from "../pki";
import { Cluster } from "./cluster";
import type { Interceptor } from "./intercept";
import type { Machine } from "./machine/machine";
import type { Delays, SimulatorOptions } from "./options";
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
  readonly clusters = new Set<Cluster>();
  readonly interceptors = new Set<Interceptor>();
  readonly stopped = lifetime();
  /** How many etcd clusters have been started. */
  etcdCount = 0;
  cniInstalled = false;
  private readonly work = new Set<Promise<void>>();
  private readonly clusterByCa = new Map<string, Cluster>();
  private throwawayCa?: Promise<KeyPair>;

  constructor(
    readonly osVersion: Version,
    readonly delays: Delays,
    readonly options: Required<Pick<SimulatorOptions, "kubernetes" | "schematics" | "downloads" | "snapshotBytes">>,
  ) {}

  maintenanceCa(): Promise<KeyPair> {
    return (this.throwawayCa ??= createCa({ organizations: ["talos"] }));
  }

  /** A cluster is known by every Kubernetes CA and OS CA that it has had, so it stays itself through a rotation. */
  clusterOf({ kubernetes, ca }: Settings): Cluster {
    const cas = [...kubernetes.acceptedCas, ca.crt];
    const cluster = cas.map((each) => this.clusterByCa.get(each)).find(Boolean) ?? new Cluster(this);
    this.clusters.add(cluster);
    for (const each of cas) if (!this.clusterByCa.has(each)) this.clusterByCa.set(each, cluster);
    return cluster;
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
