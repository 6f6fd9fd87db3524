import { updateNode } from "../../clients/kubernetes/nodes";
import { isUninitialized, type Node, PROVIDED_IP_ANNOTATION, readyCondition } from "../../clients/kubernetes/objects";
import { inParallel } from "../../clients/kubernetes/wait";
import { addressPatch, identityPatch, machineIps, profileOf } from "../decisions/initialise";
import { providedIps } from "../decisions/ip";
import { retransformPatch } from "../decisions/retransform";
import { MachineUnavailableError } from "../talos";
import { type Context, type Controller, isInScope, newRound, nodeSubject, type Trouble, troubleOf } from "./controller";

/** Few enough that a new Node never waits long behind the refresh of others. */
const BATCH = 64;

export interface NodeTiming {
  /** How often an initialised Node's addresses and labels are brought up to date. */
  readonly refreshMs: number;
  /** How long a Node that could not be initialised is left alone. */
  readonly retryMs: number;
}

/** Initialises Nodes from Talos's platform metadata, and keeps their addresses and labels current. */
export function cloudNode(context: Context, timing: NodeTiming): Controller {
  /** The last visit to each Node, in its present state. */
  let visits = new Map<string, { next: number; trouble?: Trouble }>();
  const keyOf = (node: Node) => [node.metadata.uid, isUninitialized(node), ...providedIps(node)].join();

  return async (view, signal) => {
    const nodes = view.nodes.filter((node) => isInScope(context, node.metadata.name) && isOurs(node, context));
    const present = new Set(nodes.map(keyOf));
    visits = new Map([...visits].filter(([key]) => present.has(key)));
    const nextOf = (node: Node) => visits.get(keyOf(node))?.next ?? 0;
    const due = nodes
      .filter((node) => nextOf(node) <= performance.now())
      .sort((a, b) => Number(isUninitialized(b)) - Number(isUninitialized(a)) || nextOf(a) - nextOf(b));
    const batch = due.slice(0, BATCH);

    const round = newRound();
    round.progressed = due.slice(BATCH).some((node) => !visits.has(keyOf(node)));
    await inParallel(batch, async (node) => {
      try {
        const after = await visit(context, node, signal);
        if (after) visits.set(keyOf(after), { next: performance.now() + timing.refreshMs });
        if (after !== node) round.progressed = true;
      } catch (error) {
        const trouble = troubleOf(error, nodeSubject(node));
        // An initialised Node works without a refresh, so a machine that is down fails no run, unless it owes a change.
        const isMinor = !isUninitialized(node) && !context.earlierConfig && error instanceof MachineUnavailableError;
        const next = performance.now() + (isMinor ? timing.refreshMs : timing.retryMs);
        visits.set(keyOf(node), { next, trouble: isMinor ? { ...trouble, kind: "notice" } : trouble });
      }
    });
    round.troubles.push(...nodes.flatMap((node) => visits.get(keyOf(node))?.trouble ?? []));
    return round;
  };
}

/** A Node that never had the taint or the annotation does not use a cloud provider. */
function isOurs(node: Node, { earlierConfig }: Context): boolean {
  const isWorthAsking = earlierConfig !== undefined || readyCondition(node)?.status !== "Unknown";
  return isUninitialized(node) || (providedIps(node).length > 0 && isWorthAsking);
}

async function visit({ client, settings, talos, earlierConfig, log }: Context, node: Node, signal: AbortSignal) {
  const ips = machineIps(node, settings.config);
  if (ips.length === 0) {
    throw new Error(`its annotation ${PROVIDED_IP_ANNOTATION} names no IP address at which to ask Talos`);
  }
  const machine = await talos!.machine(ips, signal);
  const profile = profileOf(node, machine, settings.config);
  const before = earlierConfig && !isUninitialized(node) && profileOf(node, machine, earlierConfig);
  const changed = await updateNode(
    client,
    node,
    (it) => (before ? retransformPatch(it, before, profile) : undefined),
    signal,
  );
  const addressed = changed && (await updateNode(client, changed, (it) => addressPatch(it, profile), signal));
  const after = addressed && (await updateNode(client, addressed, (it) => identityPatch(it, profile), signal));
  if (after && after !== node) {
    log(
      "info",
      `${nodeSubject(node)}: ${isUninitialized(node) ? `initialised as ${after.spec?.providerID}` : "updated"}`,
    );
  }
  return after;
}
