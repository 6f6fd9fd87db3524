import { setMaxListeners } from "node:events";
import { Lease, LeaseLostError, type LeaseOptions } from "../clients/kubernetes/lease";
import { type CertificateSigningRequest, CSRS, type Node, NODES } from "../clients/kubernetes/objects";
import { pause, waitUntil } from "../clients/kubernetes/wait";
import { createControllers, needsCsrs, troubleLog } from "./loops";
import {
  type Context,
  type Controller,
  isInScope,
  type Round,
  type Trouble,
  troubleOf,
  type View,
} from "./loops/controller";
import { requestingNode } from "./decisions/approval";

export interface OnceOptions {
  /** How long to wait, without any progress, for what may yet come: a Node, a machine, the API server or the Lease. */
  readonly timeoutMs: number;
  readonly lease?: LeaseOptions;
  readonly signal?: AbortSignal;
}

const RETRY_MS = 500;
const MOST_LISTED = 20;
/** The largest cluster takes a tenth of these. */
const MOST_STEPS = 1000;
/** How often a run may take the Lease, which an outage of the API server costs it. */
const MOST_TERMS = 5;
const CSR_WAIT_MS = 60_000;
/** Kubernetes deletes an approved CSR after an hour, so an older Node need have none. */
const CSR_LIFETIME_MS = 3_600_000;

/** Does all there is to do, and returns the Nodes in scope as they then are. Rejects, listing what is left undone. */
export async function runOnce(context: Context, options: OnceOptions): Promise<Node[]> {
  const { signal = new AbortController().signal } = options;
  if (!options.lease) return converge(context, options, signal);
  const lease = new Lease(context.client, options.lease);
  // A holder that has crashed is known only after a whole duration.
  const timeoutMs = Math.max(options.timeoutMs, 2 * options.lease.durationMs);
  for (let terms = 1; ; terms++) {
    await waitUntil("Could not become the active controller", { timeoutMs }, () => {
      signal.throwIfAborted();
      return lease.acquire(signal);
    });
    try {
      return await lease.hold(signal, (term) => converge(context, options, term));
    } catch (error) {
      if (!(error instanceof LeaseLostError) || terms === MOST_TERMS) throw error;
      context.log("warning", error.message);
    }
  }
}

async function converge(context: Context, { timeoutMs }: OnceOptions, signal: AbortSignal): Promise<Node[]> {
  setMaxListeners(0, signal);
  const controllers = createControllers(context, { refreshMs: Infinity, retryMs: RETRY_MS });
  let progressedAt = performance.now();
  for (let steps = 0; steps < MOST_STEPS;) {
    const { view, progressed, troubles } = await pass(context, controllers, signal);
    signal.throwIfAborted();
    if (progressed) {
      [steps, progressedAt] = [steps + 1, performance.now()];
      continue;
    }
    const waited = performance.now() - progressedAt;
    const failures = troubles.filter(({ kind }) => kind !== "notice");
    const lateCsrs = awaitedCsrs(context, view);
    const mayImprove =
      failures.length > 0
        ? failures.some(({ kind }) => kind === "transient")
        : lateCsrs.length > 0 && waited < CSR_WAIT_MS;
    if (mayImprove && waited < timeoutMs) {
      await pause(RETRY_MS, signal);
      continue;
    }
    troubleLog(context)([...troubles.filter(({ kind }) => kind === "notice"), ...lateCsrs]);
    if (failures.length > 0) throw undone(failures);
    return view.nodes.filter(({ metadata }) => isInScope(context, metadata.name));
  }
  throw new Error("The work does not end: something in the cluster keeps undoing it");
}

async function pass(context: Context, controllers: Controller[], signal: AbortSignal): Promise<Round & { view: View }> {
  const { client, only = [] } = context;
  let view: View;
  try {
    const nodes = (await client.list<Node>(NODES, { signal })).items;
    const csrs = needsCsrs(context) ? (await client.list<CertificateSigningRequest>(CSRS, { signal })).items : [];
    view = { nodes, csrs };
  } catch (error) {
    return { view: { nodes: [], csrs: [] }, progressed: false, troubles: [troubleOf(error)] };
  }
  const absent = only.filter((name) => !view.nodes.some(({ metadata }) => metadata.name === name));
  const troubles = absent.map((name): Trouble => ({ kind: "transient", message: `Node ${name}: has not registered` }));
  for (const controller of controllers) {
    const round = await controller(view, signal);
    // The view is stale now, and the next controller may depend on what this one wrote.
    if (round.progressed) return { view, progressed: true, troubles };
    troubles.push(...round.troubles);
  }
  return { view, progressed: false, troubles };
}

/** A kubelet asks for its serving certificate only once its Node has addresses, so a run lingers for it. */
function awaitedCsrs(context: Context, { nodes, csrs }: View): Trouble[] {
  if (!context.only || !needsCsrs(context)) return [];
  const approved = csrs.filter(({ status }) => status?.conditions?.some(({ type }) => type === "Approved"));
  return nodes.flatMap(({ metadata: { name, creationTimestamp = "" } }): Trouble[] => {
    if (!isInScope(context, name) || Date.now() - Date.parse(creationTimestamp) > CSR_LIFETIME_MS) return [];
    if (approved.some((csr) => requestingNode(csr) === name && csr.metadata.creationTimestamp! >= creationTimestamp)) {
      return [];
    }
    const message = `Node ${name}: no serving CSR of it is approved. Does its kubelet have rotate-server-certificates?`;
    return [{ kind: "notice", message }];
  });
}

function undone(failures: readonly Trouble[]): Error {
  const messages = failures.map(({ message }) => message).sort();
  if (messages.length === 1) return new Error(messages[0]);
  const more = messages.length > MOST_LISTED ? [`and ${messages.length - MOST_LISTED} more`] : [];
  return new Error(
    [`${messages.length} things are left undone:`, ...messages.slice(0, MOST_LISTED), ...more].join("\n  - "),
  );
}
