import type { EncodedKeyPair } from "../config/secrets";

/**
 * All that it takes to reach a cluster's machines and to keep quiet about their secrets. Refresh and delete may
 * run years later from state alone, so this holds the CA, and no certificate that could expire.
 */
export interface Access {
  /** The OS CA. */
  readonly ca: EncodedKeyPair;
  /** Keys the digests and the masks. */
  readonly hashKey: string;
  /** A stored `Secrecy`. */
  readonly secrecy: string;
  /** Secrets that are in no config, such as a machine's address. */
  readonly hidden: readonly string[];
}

/** A machine, by the name that messages use for it. */
export interface Peer {
  readonly name: string;
  readonly node: string;
  readonly endpoint?: string;
}

export const HEALTH_LEVELS = ["talos", "etcd", "kubernetes-api", "nodes-ready"] as const;

/** Each level includes the ones before it. `talos` and `etcd` never contact Kubernetes. */
export type HealthLevel = (typeof HEALTH_LEVELS)[number];

export function usesKubernetes(level: HealthLevel | undefined): boolean {
  return level === "kubernetes-api" || level === "nodes-ready";
}

export const label = ({ name, node }: Peer) => (name === node ? node : `${name} (${node})`);

/** What a step that concerns a whole cluster needs for one run. */
export interface ClusterRun {
  readonly access: Access;
  /** The limit of each wait, in seconds. */
  readonly timeout: number;
}
