// The `node` and `nodes` headers. Forwarding happens inside the process: nothing is dialled.
import type { Metadata } from "@grpc/grpc-js";
import { formatAddress, parseAddress, TALOS_API_PORT } from "../config/api-address";
import type { CallName } from "../clients/talos/wire";
import type { Machine } from "./machine/machine";
import { Refusal } from "./refusal";

/** Their replies have no field in which to say which node they are from. */
const ONE_NODE_ONLY: readonly CallName[] = [
  "GetResource",
  "ListResources",
  "WatchResources",
  "ImagePull",
  "LifecycleUpgrade",
];

/** A list for `nodes`, one target for `node`, and undefined when the endpoint answers for itself. */
export function targetsOf(call: CallName, headers: Metadata, endpoint: Machine): string[] | string | undefined {
  const { config } = endpoint;
  if (!config) return undefined;
  // Node joins a repeated header with commas.
  const values = (key: string) => headers.get(key).flatMap((value) => String(value).split(/, */));
  const [node, nodes] = [values("node"), values("nodes")];
  if (node.length > 1) throw new Refusal("INVALID_ARGUMENT", "node metadata must be single-valued");
  if (!config.controlPlane) {
    const targets = nodes.length > 0 ? nodes : node;
    if (targets.length <= 1 && targets.every((target) => find(endpoint, target) === endpoint)) return undefined;
    throw new Refusal("PERMISSION_DENIED", "no request forwarding");
  }
  if (nodes.length === 0) return node[0];
  if (!ONE_NODE_ONLY.includes(call)) return nodes;
  throw new Refusal("INVALID_ARGUMENT", `one-2-many proxying is not supported for ${call}`);
}

/** A target is a simulated node's `127.0.0.1:PORT`, its hostname, or an address that it reports. */
function find(endpoint: Machine, target: string): Machine | undefined {
  let address;
  try {
    address = parseAddress(target);
  } catch {
    return undefined;
  }
  const { host, port } = address;
  const machines = [endpoint, ...(endpoint.cluster?.machines ?? []), ...endpoint.world.machines];
  const listening = formatAddress({ host: host === "localhost" ? "127.0.0.1" : host, port });
  const byPort = machines.find(({ listener }) => listener.address === listening);
  if (byPort || port !== TALOS_API_PORT) return byPort;
  if (["127.0.0.1", "::1", "localhost"].includes(host)) return endpoint;
  return machines.find(({ ips, hostname, fqdn }) => [...ips, hostname, fqdn].includes(host));
}

export function forwardingError(cause: string): Refusal {
  return new Refusal("UNAVAILABLE", `connection error: desc = "${cause}"`);
}

/** The machine that `endpoint` reaches at `target`, or the error that its dial would end in. */
export function resolveTarget(endpoint: Machine, target: string): Machine {
  const machine = find(endpoint, target);
  if (machine === endpoint) return machine;
  if (machine) machine.listener.connections++;
  if (!machine || machine.api === "none") {
    throw forwardingError(`transport: Error while dialing: dial tcp ${target}: connect: connection refused`);
  }
  // An endpoint keeps its connection to a node, and a firewall lets an open connection be.
  const { forwarded } = endpoint.boot!;
  if (machine.firewalled && forwarded.get(machine)?.aborted !== false) {
    throw forwardingError(`transport: Error while dialing: dial tcp ${target}: i/o timeout`);
  }
  const trusts = (one: Machine, other: Machine) => one.config?.acceptedCas.includes(other.boot?.signer?.crt ?? "");
  if (machine.api === "maintenance" || !trusts(endpoint, machine)) {
    throw forwardingError(
      "transport: authentication handshake failed: tls: failed to verify certificate: " +
        "x509: certificate signed by unknown authority",
    );
  }
  if (!trusts(machine, endpoint)) {
    throw forwardingError("error reading server preface: remote error: tls: unknown certificate authority");
  }
  forwarded.set(machine, machine.listener.dropped);
  return machine;
}
