import { contractOf } from "./generate/contract";
import { UNKNOWN } from "./unknown";
import type { Version } from "./version";

/** A certificate and its private key, each as base64 of PEM. */
export interface EncodedKeyPair {
  readonly crt: string;
  readonly key: string;
}

/** A cluster's certificate authorities, tokens and keys, in the shape of `secrets.yaml`. */
export interface SecretsBundle {
  readonly cluster: { readonly id: string; readonly secret: string };
  readonly secrets: {
    readonly bootstraptoken: string;
    /** Made for contracts up to v1.2. */
    readonly aescbcencryptionsecret?: string;
    /** Made for contracts from v1.3. */
    readonly secretboxencryptionsecret?: string;
  };
  readonly trustdinfo: { readonly token: string };
  readonly certs: {
    readonly etcd: EncodedKeyPair;
    readonly k8s: EncodedKeyPair;
    readonly k8saggregator: EncodedKeyPair;
    readonly k8sserviceaccount: { readonly key: string };
    readonly os: EncodedKeyPair;
  };
}

/** The bundle that a first preview renders with: the fields that this contract's bundle will have, all unknown. */
export function unknownSecrets(talosVersion: Version): SecretsBundle {
  const pair = { crt: UNKNOWN, key: UNKNOWN };
  return {
    cluster: { id: UNKNOWN, secret: UNKNOWN },
    secrets: { bootstraptoken: UNKNOWN, [encryptionSecretField(talosVersion)]: UNKNOWN },
    trustdinfo: { token: UNKNOWN },
    certs: { etcd: pair, k8s: pair, k8saggregator: pair, k8sserviceaccount: { key: UNKNOWN }, os: pair },
  };
}

/** The field of a new bundle that holds the key with which Kubernetes encrypts its Secrets. */
export function encryptionSecretField(talosVersion: Version) {
  return contractOf(talosVersion).secretbox ? "secretboxencryptionsecret" : "aescbcencryptionsecret";
}
