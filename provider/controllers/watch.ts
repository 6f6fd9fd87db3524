import { setMaxListeners } from "node:events";
import { messageOf } from "../core/problem";
import { Lease, type LeaseOptions } from "../clients/kubernetes/lease";
import { Mirror } from "../clients/kubernetes/mirror";
import { type CertificateSigningRequest, CSRS, type Node, NODES } from "../clients/kubernetes/objects";
import { pause } from "../clients/kubernetes/wait";
import { createControllers, needsCsrs, troubleLog } from "./loops";
import { type Context, type Controller, troubleOf } from "./loops/controller";

export interface WatchOptions {
  /** How often each controller looks again when nothing changes. */
  readonly periodMs: number;
  /** How often an initialised Node's addresses and labels are brought up to date. */
  readonly refreshMs: number;
  readonly lease?: LeaseOptions;
  /** Ends the run. */
  readonly signal: AbortSignal;
}

/** Changes that come within this time are handled in one round. */
const SETTLE_MS = 100;

/** Runs the controllers until the signal aborts. It outlasts any failure, and stands again after losing the Lease. */
export async function runWatching(context: Context, options: WatchOptions): Promise<void> {
  const { signal } = options;
  if (!options.lease) return lead(context, options, signal);
  const lease = new Lease(context.client, options.lease);
  let lastObstacle: string | undefined;
  for (; !signal.aborted; await pause(options.lease.retryPeriodMs, signal)) {
    const obstacle = await lease.acquire(signal).catch(messageOf);
    if (obstacle && obstacle !== lastObstacle && !signal.aborted) context.log("info", `Standing by: ${obstacle}`);
    lastObstacle = obstacle;
    if (obstacle) continue;
    await lease.hold(signal, async (term) => {
      await lead(context, options, term);
      if (!signal.aborted) context.log("warning", messageOf(term.reason));
    });
  }
}

async function lead(context: Context, { periodMs, refreshMs }: WatchOptions, signal: AbortSignal): Promise<void> {
  setMaxListeners(0, signal);
  context.log("info", `Running ${context.settings.controllers.join(", ")}`);
  const nodes = new Mirror<Node>(context.client, NODES);
  const csrs = needsCsrs(context) ? new Mirror<CertificateSigningRequest>(context.client, CSRS) : undefined;
  let changes = 0;

  const follow = (mirror: Pick<Mirror<Node>, "follow">) => {
    const logTroubles = troubleLog(context);
    const changed = () => {
      changes++;
      logTroubles([]);
    };
    return mirror.follow({ changed, failed: (error) => logTroubles([troubleOf(error)]) }, signal);
  };

  // Each has a loop of its own, so that a machine that does not answer holds up no CSR.
  const drive = async (controller: Controller) => {
    const logTroubles = troubleLog(context);
    for (let seen = -1, due = 0; !signal.aborted; await pause(SETTLE_MS, signal)) {
      if (seen === changes && performance.now() < due) continue;
      const current = nodes.items;
      if (!current) continue;
      seen = changes;
      const round = await controller({ nodes: current, csrs: csrs?.items ?? [] }, signal);
      if (!signal.aborted) logTroubles(round.troubles);
      due = round.progressed ? 0 : performance.now() + periodMs;
    }
  };

  const controllers = createControllers(context, { refreshMs, retryMs: periodMs });
  await Promise.all([follow(nodes), csrs && follow(csrs), ...controllers.map(drive)]);
}
