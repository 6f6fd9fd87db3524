import { randomBytes, randomInt } from "node:crypto";
import { toBase64 } from "../config/base64";
import { contractOf } from "../config/generate/contract";
import { encryptionSecretField, type Rotatable, type SecretsBundle } from "../config/secrets";
import { parseVersion } from "../core/version";
import { type CertificateOptions, createCa, encodeKeyPair } from "./certificates";
import { formatKey, generateKey } from "./keys";

/** Makes a new cluster's secrets, as `talosctl gen secrets --talos-version` does. */
export async function generateSecrets(options: {
  /** The contract that the bundle is made for. It decides some key types. */
  readonly talosVersion: string;
}): Promise<SecretsBundle> {
  const version = parseVersion(options?.talosVersion, "talosVersion");
  const contract = contractOf(version);
  const [serviceAccountKey, etcd, k8s, k8saggregator, os] = await Promise.all([
    generateKey(contract.rsaServiceAccountKey ? "rsa" : "ec"),
    authority({ keyType: "ec", organizations: ["etcd"] }),
    generateCa("k8s"),
    authority({ keyType: "ec" }),
    generateCa("os"),
  ]);
  const id = contract.standardBase64ClusterId ? randomKey() : `${randomBytes(32).toString("base64url")}=`;
  return {
    cluster: { id, secret: randomKey() },
    secrets: { bootstraptoken: randomToken(), [encryptionSecretField(version)]: randomKey() },
    trustdinfo: { token: randomToken() },
    certs: { etcd, k8s, k8saggregator, k8sserviceaccount: { key: toBase64(formatKey(serviceAccountKey)) }, os },
  };
}

const authority = async (options: CertificateOptions) => encodeKeyPair(await createCa(options));

export const generateCa = (which: Rotatable) =>
  authority(
    which === "os"
      ? { keyType: "ed25519", organizations: ["talos"] }
      : { keyType: "ec", organizations: ["kubernetes"] },
  );

const randomKey = () => randomBytes(32).toString("base64");

/** In the form of a kubeadm bootstrap token. */
function randomToken(): string {
  const word = (length: number) => Array.from({ length }, () => randomInt(36).toString(36)).join("");
  return `${word(6)}.${word(16)}`;
}
