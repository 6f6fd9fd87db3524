import { setTimeout } from "node:timers/promises";
import { isTransient } from "./error";

export interface WaitOptions {
  /** How long to keep trying. */
  timeoutMs: number;
  /** Hears what is in the way, after each try. It may throw to end the wait. */
  onWait?: (obstacle: string) => void;
}

/** Sleeps, and returns early when `signal` aborts. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => undefined);
}

/**
 * Repeats `attempt` until it returns no obstacle. Transient API failures are obstacles too.
 * At the deadline it throws `failure`, followed by the last obstacle.
 */
export async function waitUntil(
  failure: string,
  { timeoutMs, onWait }: WaitOptions,
  attempt: () => Promise<string | undefined>,
): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  for (let delay = 50; ; delay = Math.min(delay * 2, 2000)) {
    const obstacle = await attempt().catch((error: unknown) => {
      if (isTransient(error)) return error.message;
      throw error;
    });
    if (obstacle === undefined) return;
    const left = deadline - performance.now();
    if (left <= 0) throw new Error(`${failure} within ${Math.round(timeoutMs / 100) / 10}s: ${obstacle}`);
    onWait?.(obstacle);
    await pause(Math.min(delay, left));
  }
}

/** The result of `operation`, which must be safe to repeat, once it gets past transient API failures. */
export async function retry<T>(failure: string, options: WaitOptions, operation: () => Promise<T>): Promise<T> {
  let result!: T;
  await waitUntil(failure, options, async () => void (result = await operation()));
  return result;
}

/** Runs `work` on every item, a few at a time. After a failure it starts no more, and throws when the rest ended. */
export async function inParallel<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const queue = [...items].reverse();
  const worker = async () => {
    try {
      while (queue.length > 0) await work(queue.pop()!);
    } finally {
      queue.length = 0;
    }
  };
  const results = await Promise.allSettled(Array.from({ length: 16 }, worker));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}
