// A cluster's state, from a talosconfig alone. Nothing here changes a machine.
import { parseAddress, TalosClient, TalosError } from "../clients/talos";
import { fromBase64 } from "../config/base64";
import { loadConfig } from "../config/yaml";
import { valueAt } from "../core/value";
import { parseVersion } from "../core/version";
import type { TalosContext } from "../pki";
import { type Expiry, expiryOf } from "../pki/expiry";
import { secretsIn } from "../pki/secrets-from-config";
import { isSameAddress, label, type Peer } from "../plan/peer";
import { inBatches } from "./in-batches";
import { type KnownNode, nodesKnownTo } from "./known-nodes";
import { type EtcdState, type NodeReport, reportOf } from "./node-status";

/** A field is absent where the node did not answer, or the talosconfig's role may not read it. */
export interface NodeStatus {
  readonly name: string;
  readonly address: string;
  readonly role?: NodeReport["role"];
  readonly reachable: boolean;
  readonly talosVersion?: string;
  /** The kubelet's. */
  readonly kubernetesVersion?: string;
  readonly etcd?: EtcdState;
  /** A change waits for the next boot. */
  readonly pending?: boolean;
  /** A change was begun, and the machine has not been seen healthy since. */
  readonly unfinished?: boolean;
  readonly problems: readonly string[];
}

export interface ClusterStatus {
  readonly healthy: boolean;
  readonly nodes: readonly NodeStatus[];
  readonly certificates: readonly Expiry[];
  /** All that is unwell, the nodes' own problems among it. */
  readonly problems: readonly string[];
  /** What could not be looked at. */
  readonly notes: readonly string[];
}

interface Candidate extends Peer {
  readonly role?: NodeReport["role"];
  readonly hostname?: string;
  /** Absent for a node that the talosconfig names. */
  readonly known?: KnownNode;
}

interface Asked {
  readonly candidate: Candidate;
  readonly client: TalosClient;
  readonly report?: NodeReport;
  readonly failure?: string;
}

const PATIENCE = { timeoutMs: 10_000 };

export async function readStatus(context: TalosContext, now: Date): Promise<ClusterStatus> {
  const clients: TalosClient[] = [];
  const ask = async (candidate: Candidate, endpoint = candidate.endpoint): Promise<Asked> => {
    const client = TalosClient.connect({ node: candidate.node, endpoint }, context, PATIENCE);
    clients.push(client);
    try {
      return { candidate: { ...candidate, endpoint }, client, report: await reportOf(client) };
    } catch (error) {
      if (!(error instanceof TalosError)) throw error;
      return { candidate, client, failure: error.reason };
    }
  };
  try {
    const first = await inBatches(candidatesOf(context), (candidate) => ask(candidate));
    const controlPlanes = first.filter(({ report }) => report?.role === "controlplane");
    const guide = controlPlanes.find(({ report }) => report!.etcd?.state === "leader") ?? controlPlanes[0];
    const gateway = guide && (guide.candidate.endpoint ?? guide.candidate.node);
    // Often only the control planes can be dialled from outside.
    const named = await inBatches(first, async (asked) => {
      const again =
        !asked.report && gateway && gateway !== asked.candidate.endpoint && (await ask(asked.candidate, gateway));
      return again && again.report ? again : asked;
    });
    const { nodes: known = [], unlisted } = guide ? await nodesKnownTo(guide.client) : {};
    const others = await inBatches(strangersAmong(known, named), (candidate) => ask(candidate, gateway));
    const all = distinct([...named, ...withoutDoubles(others, named, context.fleet !== undefined)]);
    const reason = guide ? unlisted : "no control plane answers";
    const notes =
      reason && !context.fleet
        ? [`dead nodes may be missing, since the talosconfig lists none and Kubernetes could not be asked: ${reason}`]
        : [];
    return summarise(all, certificatesOf(context, guide?.report, now), notes);
  } finally {
    for (const client of clients) client.close();
  }
}

function candidatesOf({ fleet = [], endpoints, nodes = [] }: TalosContext): Candidate[] {
  const all: Candidate[] = [
    ...fleet.map(({ type, ...node }): Candidate => ({ ...node, role: type === "worker" ? "worker" : "controlplane" })),
    ...[...endpoints, ...nodes].map((node) => ({ name: node, node })),
  ];
  // Behind endpoints of their own, two listed nodes may have one address.
  return all.filter(
    (each, index) => index < fleet.length || all.findIndex((other) => isSameAddress(each, other)) === index,
  );
}

/** Kubernetes has a host's name in lower case, and mostly without its domain. */
const shortName = (name: string) => name.toLowerCase().split(".")[0]!;

function isSameNode({ candidate, report }: Pick<Asked, "candidate" | "report">, node: KnownNode): boolean {
  if (node.memberId !== undefined && report?.etcd?.memberId !== undefined)
    return node.memberId === report.etcd.memberId;
  const names = report ? [report.hostname, report.nodename] : [candidate.hostname];
  return (
    names.some((name) => name && shortName(name) === shortName(node.name)) ||
    node.addresses.includes(parseAddress(candidate.node).host)
  );
}

/** The nodes that the cluster knows of and that are not among those asked, each once. */
function strangersAmong(known: readonly KnownNode[], asked: readonly Asked[]): Candidate[] {
  const strangers: Candidate[] = [];
  for (const node of known) {
    const [address = node.name] = node.addresses;
    const seen = [...asked, ...strangers.map((candidate) => ({ candidate }))];
    if (seen.some((each) => isSameNode(each, node))) continue;
    strangers.push({ name: node.name || address, node: address, role: node.role, hostname: node.name, known: node });
  }
  return strangers;
}

/** A dead node cannot tell its names, so the cluster may know it by a name and an address that the talosconfig lacks. */
function withoutDoubles(strangers: readonly Asked[], named: readonly Asked[], isListed: boolean): Asked[] {
  const nameless = named
    .filter(({ report, candidate }) => !report && !candidate.hostname)
    .map(({ candidate }) => candidate);
  return strangers.filter(({ report, candidate }) => {
    if (report) return true;
    // Discovery still has a machine that was dropped and wiped a moment ago.
    if (isListed && candidate.known?.source === "discovery") return false;
    const index = nameless.findIndex(({ role = "controlplane" }) => role === candidate.role);
    if (index >= 0) nameless.splice(index, 1);
    return index < 0;
  });
}

/** A shared address or a load balancer leads to a machine that has an address of its own too. */
function distinct(all: readonly Asked[]): Asked[] {
  return all.filter(
    ({ report }, index) =>
      !report?.nodeId || all.findIndex((other) => other.report?.nodeId === report.nodeId) === index,
  );
}

function certificatesOf(context: TalosContext, controlPlane: NodeReport | undefined, now: Date): Expiry[] {
  const own = [expiryOf("talosconfig", context.crt, now), expiryOf("Talos CA", context.ca, now)];
  if (!controlPlane?.config) return own;
  const osVersion = parseVersion(controlPlane.talosVersion, "the node's version");
  const secrets = secretsIn(loadConfig(controlPlane.config, { osVersion, allowUnknown: true }, "the node's config"));
  const names = { k8s: "Kubernetes CA", k8saggregator: "Kubernetes aggregator CA", etcd: "etcd CA" };
  const others = Object.entries(names).flatMap(([key, name]) => {
    const crt = valueAt(secrets, ["certs", key, "crt"]);
    return typeof crt === "string" ? expiryOf(name, fromBase64(crt), now) : [];
  });
  return [...own, ...others];
}

function summarise(all: readonly Asked[], certificates: readonly Expiry[], notes: readonly string[]): ClusterStatus {
  const nodes = all.map(statusOf);
  const leaders = nodes.filter(({ etcd }) => etcd === "leader").map(({ name }) => name);
  const problems = [
    ...nodes.flatMap(({ name, address, problems }) =>
      problems.map((each) => `${label({ name, node: address })}: ${each}`),
    ),
    ...(leaders.length > 1
      ? [`${leaders.join(" and ")} each lead an etcd, so the control planes may not share one`]
      : []),
    ...certificates
      .filter(({ due }) => due)
      .map(
        ({ name, daysLeft, expiresAt }) =>
          `the certificate "${name}" ${daysLeft < 0 ? "expired" : "expires"} at ${expiresAt}`,
      ),
  ];
  return { healthy: problems.length === 0, nodes, certificates, problems, notes };
}

function statusOf({ candidate, report, failure }: Asked): NodeStatus {
  const { name, node: address, role, known } = candidate;
  if (!report) {
    const origin = known ? ` (${known.source} lists it, and the talosconfig does not)` : "";
    return { name, address, role, reachable: false, problems: [`${failure}${origin}`] };
  }
  const { talosVersion, kubernetesVersion, pending, unfinished } = report;
  return {
    name: name === address ? (report.hostname ?? name) : name,
    address,
    role: report.role,
    reachable: true,
    talosVersion,
    kubernetesVersion,
    etcd: report.etcd?.state,
    pending,
    unfinished,
    problems: report.problems,
  };
}
