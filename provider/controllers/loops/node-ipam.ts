import { FIELD_MANAGER } from "../../clients/kubernetes/client";
import { messageOf } from "../../core/problem";
import { updateNode } from "../../clients/kubernetes/nodes";
import { isUninitialized, type Node } from "../../clients/kubernetes/objects";
import { contains, formatRange, nodeIps, parseRanges, type Range, rangeAround } from "../decisions/ip";
import { cidrPatch, type CidrRequest, type CidrStep, planPodCidrs, podCidrsOf } from "../decisions/pod-cidrs";
import { cloudPool, clusterPools, type Pool, poolsOf, publicNetworks } from "../decisions/pools";
import { MachineUnavailableError } from "../talos";
import {
  type Context,
  type Controller,
  forEach,
  isInScope,
  newRound,
  nodeSubject,
  type Round,
  serviceRanges,
  troubleOf,
} from "./controller";

/** Gives each Node its pod CIDRs. */
export function nodeIpam(context: Context): Controller {
  const allocator = new Allocator(context);
  return (view, signal) => allocator.round(view.nodes, signal);
}

class Allocator {
  #subnets?: { pods: Range[]; services: Range[] };
  /** By a Node's UID. */
  readonly #networks = new Map<string | undefined, Range[]>();
  readonly #announced = new Map<string | undefined, string>();

  constructor(private readonly context: Context) {}

  async round(nodes: readonly Node[], signal: AbortSignal): Promise<Round> {
    const { settings } = this.context;
    const round = newRound();
    const present = new Set(nodes.map(({ metadata }) => metadata.uid));
    for (const memory of [this.#networks, this.#announced]) {
      for (const uid of memory.keys()) if (!present.has(uid)) memory.delete(uid);
    }
    const needy = nodes.filter(
      (node) =>
        isInScope(this.context, node.metadata.name) &&
        podCidrsOf(node).length === 0 &&
        !node.metadata.deletionTimestamp,
    );
    // The cloud allocator goes by the addresses that initialisation sets.
    const ready = needy.filter((node) => !(settings.cloudAllocator && isUninitialized(node)));
    for (const node of needy.filter((each) => !ready.includes(each))) {
      const kind = this.context.only ? "transient" : "notice";
      round.troubles.push({ kind, message: `${nodeSubject(node)}: gets its pod CIDRs once initialised` });
    }
    if (ready.length === 0) return round;

    const subnets = await this.#talosSubnets(signal);
    const pools = clusterPools(settings.podRanges ?? subnets.pods, settings);
    const reserved = [...subnets.services, ...(await serviceRanges(this.context, signal))];
    const requests =
      settings.cloudAllocator && pools.some(({ range }) => range.family === 6)
        ? await this.#cloudRequests(nodes, ready, pools, round, signal)
        : ready.map((node) => ({ node, pools }));
    const steps = planPodCidrs(nodes, requests, reserved);
    await forEach(
      round,
      steps,
      ({ node }) => nodeSubject(node),
      (step) => this.#take(step, round, signal),
    );
    return round;
  }

  async #take(step: CidrStep, round: Round, signal: AbortSignal): Promise<void> {
    const { node } = step;
    try {
      const after = await updateNode(this.context.client, node, (current) => cidrPatch(step, current), signal);
      round.progressed ||= step.action !== "exhausted";
      if (step.action === "assign" && after?.spec?.podCIDR === step.cidrs[0]) {
        this.context.log("info", `${nodeSubject(node)}: has the pod CIDRs ${step.cidrs.join(", ")}`);
      }
    } catch (error) {
      await this.#announce(node, "CIDRAssignmentFailed", messageOf(error), signal);
      throw error;
    }
    if (step.action !== "exhausted") return;
    const message = `the pod range ${formatRange(step.pool.range)} is exhausted: it has no free /${step.pool.maskSize}`;
    await this.#announce(node, "CIDRNotAvailable", message, signal);
    throw new Error(message);
  }

  /** Talos need not answer when the pod ranges are given. */
  async #talosSubnets(signal: AbortSignal) {
    const { talos, settings } = this.context;
    try {
      const config = this.#subnets ? undefined : await talos?.subnets(signal);
      if (config) this.#subnets = { pods: parseRanges(config.podCidrs), services: parseRanges(config.serviceCidrs) };
    } catch (error) {
      if (!settings.podRanges) throw error;
    }
    return this.#subnets ?? { pods: [], services: [] };
  }

  async #cloudRequests(
    nodes: readonly Node[],
    needy: readonly Node[],
    pools: readonly Pool[],
    round: Round,
    signal: AbortSignal,
  ): Promise<CidrRequest[]> {
    const networksOf = ({ metadata }: Node) => this.#networks.get(metadata.uid);
    await forEach(round, needy, nodeSubject, (node) => this.#learnNetworks(node, signal));
    // Only a Node with a block in the same /64 can have opened a pool that these Nodes share. One that does not
    // answer costs nothing but that sharing: its block is taken all the same.
    const vicinity = needy.flatMap((node) => networksOf(node) ?? []).map(({ first }) => rangeAround(6, first, 64));
    const neighbours = nodes.filter((node) =>
      parseRanges(podCidrsOf(node)).some((block) => vicinity.some((range) => contains(range, block))),
    );
    await forEach(newRound(), neighbours, nodeSubject, (node) => this.#learnNetworks(node, signal));

    const known = [...pools, ...[...neighbours, ...needy].flatMap((node) => poolsOf(networksOf(node) ?? []))];
    return needy.flatMap((node) => {
      const networks = networksOf(node);
      if (!networks) return [];
      try {
        const own = cloudPool(networks, known);
        return { node, pools: pools.map((pool) => (pool.range.family === 6 && own) || pool) };
      } catch (error) {
        this.#networks.delete(node.metadata.uid);
        round.troubles.push(troubleOf(error, nodeSubject(node)));
        return [];
      }
    });
  }

  async #learnNetworks(node: Node, signal: AbortSignal): Promise<void> {
    if (this.#networks.has(node.metadata.uid)) return;
    const ips = nodeIps(node);
    if (ips.length === 0) throw new MachineUnavailableError("it has no address at which to ask Talos");
    this.#networks.set(node.metadata.uid, publicNetworks(node, await this.context.talos!.links(ips, signal)));
  }

  /** Puts the failure where `kubectl describe node` shows it, once. The log has it whether or not this works. */
  async #announce({ metadata: { name, uid } }: Node, reason: string, message: string, signal: AbortSignal) {
    if (this.#announced.get(uid) === reason) return;
    this.#announced.set(uid, reason);
    const now = new Date().toISOString();
    const body = {
      metadata: { generateName: `${name}-` },
      involvedObject: { apiVersion: "v1", kind: "Node", name, uid },
      source: { component: FIELD_MANAGER },
      ...{ type: "Warning", reason, message, count: 1, firstTimestamp: now, lastTimestamp: now },
    };
    await this.context.client.request("POST", "/api/v1/namespaces/default/events", { body, signal }).catch(() => null);
  }
}
