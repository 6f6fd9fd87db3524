// The lifecycle of Talosconfig and Kubeconfig. Each stores a certificate, around which the program writes the file.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { EncodedKeyPair } from "../../config/secrets";
import { hasUnknown, UNKNOWN } from "../../core/unknown";
import { decodeKeyPair, issueCertificate, issueKubernetesAdmin, type KeyPair, validityOf } from "../../pki";
import type { Lifecycle } from "../lifecycle";

export interface ClientCertificateInputs {
  /** Talos roles. A kubeconfig has none. */
  readonly roles?: readonly string[];
  /** In seconds. */
  readonly lifetime: number;
  /** In seconds. */
  readonly renewBefore: number;
  /** The rest of the file, such as its endpoints. A change here needs no new certificate. */
  readonly context: object;
  /** The certificate and key as JSON. The program passes an empty secret, and `check` fills it in. */
  readonly certificate: string;
  /** A hash of the CA's certificate. */
  readonly issuer?: string;
  readonly expiresAt?: string;
}

export interface ClientCertificateRun {
  readonly ca: EncodedKeyPair;
}

type Issue = (
  ca: KeyPair,
  validity: { notBefore: Date; notAfter: Date },
  roles?: readonly string[],
) => Promise<KeyPair>;

/** A server whose clock is a little behind ours must not refuse a new certificate. */
const BACKDATE_MS = 5 * 60_000;

/**
 * `check` issues the certificate, so a preview of a renewal knows it. An unknown kubeconfig would make Pulumi plan
 * to replace all that runs on the cluster.
 */
function clientCertificate(
  issue: Issue,
): Lifecycle<ClientCertificateInputs, ClientCertificateInputs, ClientCertificateRun> {
  return {
    async check(olds, news, { ca }) {
      if (hasUnknown([ca, news.roles, news.lifetime, news.renewBefore])) {
        return { inputs: { ...news, certificate: UNKNOWN, expiresAt: UNKNOWN } };
      }
      const issuer = createHash("sha256").update(ca.crt).digest("hex");
      const reason = olds && reasonToRenew(olds, { ...news, issuer });
      if (olds && !reason)
        return { inputs: { ...news, issuer, certificate: olds.certificate, expiresAt: olds.expiresAt } };

      const now = Date.now();
      const validity = { notBefore: new Date(now - BACKDATE_MS), notAfter: new Date(now + news.lifetime * 1000) };
      const pair = await issue(decodeKeyPair(ca), validity, news.roles);
      const expiresAt = validityOf(pair.crt).notAfter.toISOString();
      return {
        inputs: { ...news, issuer, certificate: JSON.stringify(pair), expiresAt },
        report: reason ? { notes: [`gets a new certificate: ${reason}`] } : undefined,
      };
    },
    apply: (_olds, news) => news,
  };
}

function reasonToRenew(olds: ClientCertificateInputs, news: ClientCertificateInputs): string | undefined {
  if (olds.issuer !== news.issuer) return "the CA changed";
  if (!isDeepStrictEqual(olds.roles, news.roles)) return "the roles changed";
  if (olds.lifetime !== news.lifetime) return "the lifetime changed";
  const left = Date.parse(olds.expiresAt ?? "") - Date.now();
  if (left > news.renewBefore * 1000) return undefined;
  return `the current one ${left > 0 ? "expires" : "expired"} at ${olds.expiresAt}`;
}

export const talosconfig = clientCertificate((ca, validity, roles) =>
  issueCertificate(ca, { ...validity, usage: "client", organizations: roles }),
);

export const kubeconfig = clientCertificate(issueKubernetesAdmin);
