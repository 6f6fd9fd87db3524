import { createHash, createPublicKey, type KeyObject, webcrypto, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { fromBase64, toBase64 } from "../config/base64";
import type { EncodedKeyPair } from "../config/secrets";
import { formatKey, generateKey, type KeyType, keyTypeOf, parseKey, signingKey } from "./keys";
import { loadX509 } from "./x509";

/** A certificate and its private key, in PEM. The key has Talos's label: `tlsKey` gives the form that Node takes. */
export interface KeyPair {
  readonly crt: string;
  readonly key: string;
}

export interface CertificateOptions {
  readonly commonName?: string;
  /** Talos reads roles from these, and Kubernetes groups. */
  readonly organizations?: readonly string[];
  /** DNS names and IP addresses. */
  readonly sans?: readonly string[];
  /** Default: now. */
  readonly notBefore?: Date;
  /** Default: ten years on for a CA, one year on for any other. */
  readonly notAfter?: Date;
  /** Default: Ed25519 for a CA, the CA's type for any other. */
  readonly keyType?: KeyType;
}

export type CertificateUsage = "client" | "server" | "both";

const YEAR_MS = 365 * 24 * 3600 * 1000;

/** A self-signed certificate authority. */
export async function createCa(options: CertificateOptions = {}): Promise<KeyPair> {
  return certify(await generateKey(options.keyType ?? "ed25519"), options, "both");
}

/** A new key, and a certificate for it that `ca` signs. */
export async function issueCertificate(
  ca: KeyPair,
  options: CertificateOptions & { readonly usage: CertificateUsage },
): Promise<KeyPair> {
  const key = await generateKey(options.keyType ?? keyTypeOf(parseKey(ca.key)));
  return certify(key, options, options.usage, ca);
}

/** Base64 of the SHA-256 of the certificate's public key: what a node in maintenance mode prints on its console. */
export function spkiFingerprint(certificate: string | Uint8Array): string {
  const spki = new X509Certificate(certificate).publicKey.export({ type: "spki", format: "der" });
  return createHash("sha256").update(spki).digest("base64");
}

export function validityOf(certificate: string): { notBefore: Date; notAfter: Date } {
  const { validFrom, validTo } = new X509Certificate(certificate);
  return { notBefore: new Date(validFrom), notAfter: new Date(validTo) };
}

/** From the base64 of a bundle, a config or a talosconfig to PEM. */
export function decodeKeyPair({ crt, key }: EncodedKeyPair): KeyPair {
  return { crt: fromBase64(crt), key: fromBase64(key) };
}

export function encodeKeyPair({ crt, key }: KeyPair): EncodedKeyPair {
  return { crt: toBase64(crt), key: toBase64(key) };
}

/** Without an `issuer`, the certificate is a CA that signs itself. */
async function certify(key: KeyObject, options: CertificateOptions, usage: CertificateUsage, issuer?: KeyPair) {
  const x509 = await loadX509();
  // eslint-disable-next-line no-restricted-syntax -- A new key is random, so the result is not repeatable anyway.
  const { organizations = [], commonName, sans = [], notBefore = new Date() } = options;
  const subject = new x509.Name([
    ...organizations.map((name) => ({ O: [{ utf8String: name }] })),
    ...(commonName ? [{ CN: [{ utf8String: commonName }] }] : []),
  ]);
  const publicKey = createPublicKey(key).export({ type: "spki", format: "der" });
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  const purposes = { client: [clientAuth], server: [serverAuth], both: [serverAuth, clientAuth] }[usage];
  const extensions: InstanceType<typeof x509.Extension>[] = [
    new x509.KeyUsagesExtension(issuer ? digitalSignature : digitalSignature | keyCertSign, true),
    new x509.ExtendedKeyUsageExtension(purposes),
    new x509.BasicConstraintsExtension(!issuer, undefined, true),
  ];
  const ca = issuer && new x509.X509Certificate(issuer.crt);
  const caKeyId = ca?.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  if (caKeyId) extensions.push(new x509.AuthorityKeyIdentifierExtension(caKeyId));
  if (!ca) extensions.push(await x509.SubjectKeyIdentifierExtension.create(publicKey, false, webcrypto));
  if (sans.length > 0) {
    const names = sans.map((value) => ({ type: isIP(value) ? ("ip" as const) : ("dns" as const), value }));
    extensions.push(new x509.SubjectAlternativeNameExtension(names));
  }
  const certificate = await x509.X509CertificateGenerator.create(
    {
      subject,
      issuer: ca?.subjectName ?? subject,
      notBefore,
      notAfter: options.notAfter ?? new Date(notBefore.getTime() + (ca ? 1 : 10) * YEAR_MS),
      publicKey,
      signingKey: await signingKey(issuer ? parseKey(issuer.key) : key),
      extensions,
    },
    webcrypto,
  );
  return { crt: `${certificate.toString("pem")}\n`, key: formatKey(key) };
}
