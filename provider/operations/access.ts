import type { EncodedKeyPair } from "../config/secrets";

/**
 * All that it takes to reach a cluster's machines and to keep quiet about their secrets. Refresh and delete may
 * run years later from state alone, so this holds the CA, and no certificate that could expire.
 */
export interface Access {
  /** The OS CA. */
  readonly ca: EncodedKeyPair;
  /** In a rotation, the other OS CAs that a machine may be on. One without a key is only trusted. */
  readonly otherCas?: readonly (Pick<EncodedKeyPair, "crt"> & Partial<EncodedKeyPair>)[];
  /** Keys the digests and the masks. */
  readonly hashKey: string;
  /** A stored `Secrecy`. */
  readonly secrecy: string;
  /** Secrets that are in no config, such as a machine's address. */
  readonly hidden: readonly string[];
  /** Where the Kubernetes API is reached. Absent: where the control planes' own kubeconfig says. */
  readonly kubernetesEndpoint?: string;
}

/** From the JSON that a resource stores. */
export const accessOf = (inputs: { readonly access: string }) => JSON.parse(inputs.access) as Access;
