import { createPrivateKey, generateKeyPair, type KeyObject, webcrypto } from "node:crypto";
import { promisify } from "node:util";

/** Ed25519, ECDSA on P-256, or RSA with 4096 bits. */
export type KeyType = "ed25519" | "ec" | "rsa";

const generate = promisify(generateKeyPair);

const CURVES: Record<string, string> = { prime256v1: "P-256", secp384r1: "P-384", secp521r1: "P-521" };

export async function generateKey(type: KeyType): Promise<KeyObject> {
  if (type === "ed25519") return (await generate("ed25519")).privateKey;
  if (type === "ec") return (await generate("ec", { namedCurve: "P-256" })).privateKey;
  return (await generate("rsa", { modulusLength: 4096 })).privateKey;
}

/** PEM as Talos writes it: each key type has a label of its own. */
export function formatKey(key: KeyObject): string {
  const type = ({ ec: "sec1", rsa: "pkcs1" } as const)[key.asymmetricKeyType as string] ?? "pkcs8";
  const pem = key.export({ type, format: "pem" }).toString();
  return key.asymmetricKeyType === "ed25519" ? pem.replaceAll(" PRIVATE KEY", " ED25519 PRIVATE KEY") : pem;
}

/** The same key under a label that OpenSSL reads, and so Node's TLS. Talos's Ed25519 label is its own invention. */
export function tlsKey(pem: string): string {
  return pem.replaceAll(" ED25519 PRIVATE KEY-----", " PRIVATE KEY-----");
}

/** Reads PEM with any label. Throws when it holds no private key. */
export function parseKey(pem: string): KeyObject {
  // Without a passphrase, OpenSSL would ask the terminal for that of an encrypted key.
  return createPrivateKey({ key: tlsKey(pem), passphrase: "" });
}

export function keyTypeOf(key: KeyObject): KeyType {
  const type = key.asymmetricKeyType;
  if (type === "ed25519" || type === "ec" || type === "rsa") return type;
  throw new Error(`Talos uses Ed25519, ECDSA and RSA keys, not ${type}`);
}

/** The key as WebCrypto signs with it. */
export function signingKey(key: KeyObject): Promise<webcrypto.CryptoKey> {
  const algorithm = {
    ed25519: { name: "Ed25519" },
    ec: { name: "ECDSA", namedCurve: CURVES[key.asymmetricKeyDetails?.namedCurve ?? ""] },
    rsa: { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" },
  }[keyTypeOf(key)];
  return webcrypto.subtle.importKey("pkcs8", key.export({ type: "pkcs8", format: "der" }), algorithm, false, ["sign"]);
}
