import { randomUUID } from "node:crypto";
import os from "node:os";
import type { KubernetesClient } from "./client";
import { hasStatus } from "./error";
import { messageOf } from "../../core/problem";
import type { KubernetesObject } from "./objects";
import { pause } from "./wait";

export interface LeaseOptions {
  readonly name: string;
  readonly namespace: string;
  /** How long others wait for a holder that has stopped renewing. */
  readonly durationMs: number;
  /** How long the holder goes on without a renewal. Less than the duration, so it stops before another starts. */
  readonly renewDeadlineMs: number;
  readonly retryPeriodMs: number;
}

export class LeaseLostError extends Error {}

interface LeaseObject extends KubernetesObject {
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; acquireTime?: string; leaseTransitions?: number };
}

/** Leader election that client-go's candidates take part in too. It compares no two machines' clocks. */
export class Lease {
  readonly identity = `${os.hostname()}_${randomUUID()}`;
  readonly #collection: string;
  readonly #path: string;
  #observed = { version: "", at: 0 };
  #renewedAt = 0;

  constructor(
    private readonly client: KubernetesClient,
    private readonly options: LeaseOptions,
  ) {
    this.#collection = `/apis/coordination.k8s.io/v1/namespaces/${encodeURIComponent(options.namespace)}/leases`;
    this.#path = `${this.#collection}/${encodeURIComponent(options.name)}`;
  }

  /** Takes or renews the Lease. Returns why it could not, if another has it. */
  async acquire(signal: AbortSignal): Promise<string | undefined> {
    const { name, namespace, durationMs, renewDeadlineMs } = this.options;
    const request = { signal, timeoutMs: renewDeadlineMs };
    const startedAt = performance.now();
    const lease = await this.client.find<LeaseObject>(this.#path, request);
    const holder = lease?.spec?.holderIdentity;
    const isOurs = holder === this.identity;
    if (lease && holder && !isOurs && !this.#hasLapsed(lease)) return `${holder} holds the Lease ${namespace}/${name}`;

    const now = new Date().toISOString().replace("Z", "000Z");
    const spec = {
      holderIdentity: this.identity,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
      acquireTime: isOurs ? lease?.spec?.acquireTime : now,
      renewTime: now,
      leaseTransitions: lease ? (lease.spec?.leaseTransitions ?? 0) + (isOurs ? 0 : 1) : 0,
    };
    const body = { metadata: lease?.metadata ?? { name }, spec };
    try {
      await this.client.request(lease ? "PUT" : "POST", lease ? this.#path : this.#collection, { ...request, body });
    } catch (error) {
      if (hasStatus(error, 409)) return `another candidate took the Lease ${namespace}/${name} first`;
      throw error;
    }
    this.#renewedAt = startedAt;
    return undefined;
  }

  /**
   * Runs `work` while renewing the Lease that was just acquired, then releases it. The signal that `work` gets aborts
   * when the Lease is lost, with the reason.
   */
  async hold<T>(outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const term = new AbortController();
    const end = () => term.abort(outer.reason);
    outer.addEventListener("abort", end);
    if (outer.aborted) end();
    const renewing = this.#renew(term);
    try {
      return await work(term.signal);
    } finally {
      outer.removeEventListener("abort", end);
      term.abort();
      await renewing;
      // A cancelled renewal may still land and conflict. Should both tries fail, the next candidate only waits longer.
      await this.#release()
        .catch(() => this.#release())
        .catch(() => undefined);
    }
  }

  async #renew(term: AbortController): Promise<void> {
    const { signal } = term;
    let failure = "its renewal was late";
    const lose = (reason: string) => term.abort(new LeaseLostError(`The Lease was lost: ${reason}`));
    while (!signal.aborted) {
      const left = this.#renewedAt + this.options.renewDeadlineMs - performance.now();
      const timer = setTimeout(() => lose(failure), Math.max(0, left));
      await pause(this.options.retryPeriodMs, signal);
      const rival = await this.acquire(signal).catch((error: unknown) => void (failure = messageOf(error)));
      clearTimeout(timer);
      if (rival) lose(rival);
    }
  }

  async #release(): Promise<void> {
    const request = { timeoutMs: this.options.retryPeriodMs };
    const lease = await this.client.find<LeaseObject>(this.#path, request);
    if (lease?.spec?.holderIdentity !== this.identity) return;
    const body = { ...lease, spec: { ...lease.spec, holderIdentity: "" } };
    await this.client.request("PUT", this.#path, { ...request, body });
  }

  #hasLapsed({ metadata, spec }: LeaseObject): boolean {
    const [version, at] = [metadata.resourceVersion!, performance.now()];
    if (version !== this.#observed.version) this.#observed = { version, at };
    return at - this.#observed.at >= (spec?.leaseDurationSeconds ?? 0) * 1000;
  }
}
