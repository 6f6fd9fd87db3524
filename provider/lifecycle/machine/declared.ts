// The machines that the program declares in this run. Deletes come last, so by then all of them are here.
import { formatAddress, parseAddress } from "../../clients/talos";
import { isUnknown } from "../../core/unknown";
import type { Peer } from "../access";
import type { Identity } from "./state";

export interface DeclaredMachine extends Peer {
  readonly controlPlane: boolean;
  readonly identity: Identity;
}

const addresses = new Set<string>();
const machines = new Map<string, DeclaredMachine & { cluster: string }>();

export const canonicalAddress = (node: string) => formatAddress(parseAddress(node));

export function declareAddress(node: string): void {
  if (!isUnknown(node)) addresses.add(canonicalAddress(node));
}

/** A cluster is known by its hash key. */
export function declareMachine(
  cluster: string,
  { name, node, endpoint, controlPlane, identity }: DeclaredMachine,
): void {
  machines.set(identity.nodeId, { cluster, name, node, endpoint, controlPlane, identity });
}

export const isDeclaredAddress = (node: string) => addresses.has(canonicalAddress(node));

export const isDeclaredMachine = ({ nodeId }: Identity) => machines.has(nodeId);

/** Empty when the whole cluster is being destroyed. */
export function declaredMachines(cluster: string): DeclaredMachine[] {
  return [...machines.values()].filter((machine) => machine.cluster === cluster);
}
