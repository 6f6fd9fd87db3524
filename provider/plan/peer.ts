import { formatAddress, parseAddress } from "../config/api-address";
import { isUnknown } from "../core/unknown";

/** A machine, by the name that messages use for it. */
export interface Peer {
  readonly name: string;
  readonly node: string;
  readonly endpoint?: string;
  /** Where it is dialled in maintenance mode, if not at `node`. */
  readonly firstContact?: string;
}

/** No endpoint can forward to a machine in maintenance mode, so it is dialled directly. */
export const blankAddressOf = ({ node, firstContact }: Peer) => firstContact ?? node;

export const peerOf = ({ name, node, endpoint, firstContact }: Peer): Peer => ({ name, node, endpoint, firstContact });

export const label = ({ name, node }: Peer) => (name === node ? node : `${name} (${node})`);

/** One spelling for each address: `192.0.2.10` and `192.0.2.10:50000` are the same. */
export const canonicalAddress = (node: string) => (isUnknown(node) ? node : formatAddress(parseAddress(node)));

export const isSameAddress = (a: { node: string }, b: { node: string }) =>
  !isUnknown(a.node) && canonicalAddress(a.node) === canonicalAddress(b.node);

/** Whether the program says that a new machine has taken the old one's place. */
export function isReplaced(before: { machineId?: string }, after: { machineId?: string }): boolean {
  return after.machineId !== undefined && after.machineId !== before.machineId;
}

export const HEALTH_LEVELS = ["talos", "etcd", "kubernetes-api", "nodes-ready"] as const;

/** Each level includes the ones before it. `talos` and `etcd` never contact Kubernetes. */
export type HealthLevel = (typeof HEALTH_LEVELS)[number];

export function usesKubernetes(level: HealthLevel | undefined): boolean {
  return level === "kubernetes-api" || level === "nodes-ready";
}
