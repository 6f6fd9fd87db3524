import type { CertificateSigningRequest, Node } from "../../clients/kubernetes/objects";
import { canonicalIp, formatIp, nodeIps, type Range } from "./ip";
import type { ServingRequest } from "./serving-request";

/** A request is denied when it can never be right, and waits when a change to the Nodes could make it so. */
export type Verdict = { action: "approve" } | { action: "deny" | "wait"; reason: string };

const NODE_USER = "system:node:";
const REQUIRED_USAGES = ["digital signature", "server auth"];
const OWN_LOOPBACK = ["127.0.0.1", "::1"];
/** The API server lets no kubelet put this label on its own Node. */
const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

/** The name of the Node whose kubelet asks for this serving certificate, if that is what it is. */
export function requestingNode({ spec }: CertificateSigningRequest): string | undefined {
  const isOurs = spec.signerName === "kubernetes.io/kubelet-serving" && spec.username?.startsWith(NODE_USER);
  return isOurs ? spec.username!.slice(NODE_USER.length) : undefined;
}

export function isUndecided({ status }: CertificateSigningRequest): boolean {
  return !status?.certificate && !status?.conditions?.length;
}

/**
 * Who has which name and address. A kubelet writes its own Node's addresses, so listing one proves nothing when
 * another Node lists it too: then it is nobody's. Only a Node's name, which a kubelet cannot choose, settles a tie.
 */
export class Directory {
  readonly #nodes = new Map<string, Node>();
  readonly #listedBy = new Map<string, Set<string>>();
  readonly #apiAddresses: string[];
  readonly #apiHost: string;

  /** `apiServer` is the URL at which the controller reaches the API. */
  constructor(nodes: readonly Node[], serviceRanges: readonly Range[], apiServer: string) {
    this.#apiHost = keyOf(new URL(apiServer).hostname.replace(/^\[|\]$/g, ""));
    this.#apiAddresses = serviceRanges.map(({ family, first }) => formatIp(family, first + 1n));
    for (const node of nodes) {
      this.#nodes.set(node.metadata.name, node);
      for (const key of [...nodeIps(node), ...(node.status?.addresses ?? []).map(({ address }) => keyOf(address))]) {
        this.#listedBy.set(key, (this.#listedBy.get(key) ?? new Set<string>()).add(node.metadata.name));
      }
    }
  }

  /** Why these are not all the Node's own, if they are not. */
  objection(name: string, { dnsNames, ips }: ServingRequest): string | undefined {
    const node = this.#nodes.get(name);
    if (!node) return `there is no Node ${name}`;
    const objections = [
      ...dnsNames.map((dnsName) => this.#toName(node, keyOf(dnsName))),
      ...ips.map((ip) => this.#toAddress(node, ip)),
      this.#toEndpoint(node, [...dnsNames, ...ips].map(keyOf)),
    ];
    return objections.find(Boolean);
  }

  #toName(node: Node, dnsName: string): string | undefined {
    const { name } = node.metadata;
    if (dnsName === name) return undefined;
    if (!this.#listedBy.get(dnsName)?.has(name)) return `${dnsName} is not a name of Node ${name}`;
    // A resolver's search path makes `worker-2.example.com` a name of the Node worker-2, and the other way round.
    const host = hostOf(dnsName);
    const isNamesake = (other: string) => other === dnsName || (host !== hostOf(name) && hostOf(other) === host);
    const namesake = [...this.#nodes.keys()].find(isNamesake);
    return namesake ? `${dnsName} is a name of Node ${namesake}` : this.#rival(name, dnsName);
  }

  #toAddress(node: Node, ip: string): string | undefined {
    const { name } = node.metadata;
    const own = nodeIps(node);
    if (!own.includes(ip)) return `${ip} is not an address of Node ${name}`;
    if (this.#apiAddresses.includes(ip)) return `${ip} is the address of the kubernetes Service`;
    // Nodes that run on loopback, as simulated ones do, each have that address for themselves.
    return OWN_LOOPBACK.includes(ip) && own[0] === ip ? undefined : this.#rival(name, ip);
  }

  /** The cluster's CA signs the certificate, so with this name in it a worker could pose as the API server. */
  #toEndpoint({ metadata: { name, labels } }: Node, asked: readonly string[]): string | undefined {
    const host = this.#apiHost;
    if (!asked.includes(host) || OWN_LOOPBACK.includes(host) || labels?.[CONTROL_PLANE] !== undefined) return undefined;
    return `${host} is the API server's endpoint, and Node ${name} is no control plane`;
  }

  #rival(name: string, key: string): string | undefined {
    const rival = this.#nodes.has(key) && key !== name ? key : [...this.#listedBy.get(key)!].find((n) => n !== name);
    return rival && `${key} is claimed by Node ${rival} too`;
  }
}

/** Judges a kubelet's request for a serving certificate. `request` is undefined when it could not be read. */
export function judge(csr: CertificateSigningRequest, request: ServingRequest | undefined, nodes: Directory): Verdict {
  if (!request) return { action: "deny", reason: "it is not one well-formed certificate request" };
  const fault = faultOf(csr.spec, request);
  if (fault) return { action: "deny", reason: fault };
  const objection = nodes.objection(requestingNode(csr)!, request);
  return objection ? { action: "wait", reason: objection } : { action: "approve" };
}

function faultOf(spec: CertificateSigningRequest["spec"], request: ServingRequest): string | undefined {
  const { username, groups = [], usages = [] } = spec;
  const isOnly = (values: string[], value: string | undefined) => values.length === 1 && values[0] === value;
  if (!groups.includes("system:nodes")) return `${username} is not in the group system:nodes`;
  if (!isOnly(request.commonNames, username)) return `its common name is not that of its requester, ${username}`;
  if (!isOnly(request.organizations, "system:nodes")) return "its organization is not system:nodes alone";
  if (request.asksForCa) return "it asks for a CA certificate";
  if (request.otherNames > 0) return "it has an alternative name that is no DNS name or IP address";
  if (request.dnsNames.length + request.ips.length === 0) return "it has no DNS name or IP address";
  const asked = new Set(usages.filter((usage) => usage !== "key encipherment"));
  if (asked.size !== REQUIRED_USAGES.length || !REQUIRED_USAGES.every((usage) => asked.has(usage))) {
    return "its usages are not digital signature and server auth, with or without key encipherment";
  }
  const barred = request.dnsNames.find((name) => !/^[\w-]+(\.[\w-]+)*\.?$/.test(name) || isServiceName(keyOf(name)));
  return barred === undefined ? undefined : `${JSON.stringify(barred)} cannot be a node's name`;
}

function isServiceName(name: string): boolean {
  return hostOf(name) === "kubernetes" || name.split(".")[2] === "svc";
}

const hostOf = (name: string) => name.split(".")[0];
const keyOf = (address: string) => canonicalIp(address) ?? address.toLowerCase().replace(/\.$/, "");
