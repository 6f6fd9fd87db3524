// A program that keeps crashing can look well at each look, so it is watched over several.
import type { TalosClient } from "../clients/talos";
import type { Environment } from "./environment";

/** Talos restarts a service after 5 seconds, and a kubelet that cannot start ends within a few more. */
const STEADY_MS = 30_000;

/** An exit longer ago than this is history. It allows for some difference between the clocks. */
const RECENT_MS = 5 * 60_000;

/** The memory of one wait. */
export class Steadiness {
  private readonly runs = new Map<string, { run: string; since: number }>();

  constructor(private readonly clock: Pick<Environment, "now">) {}

  /** Whether `subject` has been in the same run for long enough. */
  isSteady(subject: string, run: string): boolean {
    if (this.runs.get(subject)?.run !== run) this.runs.set(subject, { run, since: this.clock.now() });
    return this.clock.now() - this.runs.get(subject)!.since >= STEADY_MS;
  }

  /** Why the kubelet may be in a crash loop, until it has outlasted its latest exit. */
  async kubeletProblem(client: TalosClient): Promise<string | undefined> {
    const history = await client.serviceHistory("kubelet");
    const exit = history?.events.findLast(({ message }) => message.includes("going to restart"));
    if (!exit || Date.now() - exit.time > RECENT_MS || this.isSteady(client.node, String(exit.time))) return undefined;
    return `service kubelet has not stayed up for ${STEADY_MS / 1000}s since it exited: ${exit.message}`;
  }
}
