// The lifecycle of Talosconfig and Kubeconfig. Each stores a certificate, around which the program writes the file.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { EncodedKeyPair } from "../config/secrets";
import { described, duration, listOf, oneOf, textThat, withDefault, withDefaultNote } from "../core/shape";
import { hasUnknown, UNKNOWN } from "../core/unknown";
import { decodeKeyPair, issueCertificate, issueKubernetesAdmin, type KeyPair, validityOf } from "../pki";
import { planOf, stepOf } from "../plan/plan";
import { address, type Arguments, httpsUrl, secretsField, someOf, someText } from "./arguments";
import type { Lifecycle } from "./lifecycle";

export const TALOS_ROLES = [
  "os:admin",
  "os:operator",
  "os:reader",
  "os:etcd:backup",
  "os:image:verifier",
  "os:meta:writer",
  "os:impersonator",
] as const;

const time = textThat(
  (text) => /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(text) && !isNaN(Date.parse(text)),
  "a time in RFC 3339, such as 2027-01-31T12:00:00Z",
);

const CERTIFICATE_FIELDS = {
  secrets: secretsField,
  clusterName: described("The name of the file's context.", someText),
  lifetime: described("How long the certificate is valid. A change issues a new one.", withDefault("365d", duration())),
  notBefore: described(
    "When the certificate becomes valid, in RFC 3339. The lifetime counts from then, or from the issue if that is later.",
    withDefaultNote("five minutes before it is issued", time),
  ),
  renewBefore: described(
    "An up this close to the expiry, or after it, issues a new certificate.",
    withDefaultNote("a third of the lifetime", duration(0)),
  ),
};

export const TALOSCONFIG_ARGUMENTS: Arguments = {
  fields: {
    ...CERTIFICATE_FIELDS,
    endpoints: described("What talosctl dials. A change keeps the certificate.", withDefault([], listOf(address))),
    nodes: described(
      "The default targets of talosctl. A change keeps the certificate.",
      withDefault([], listOf(address)),
    ),
    roles: described(
      "What the certificate allows. A change issues a new one.",
      withDefault(["os:admin"], someOf(oneOf(...TALOS_ROLES))),
    ),
  },
  required: ["secrets", "clusterName"],
};

export const KUBECONFIG_ARGUMENTS: Arguments = {
  fields: {
    ...CERTIFICATE_FIELDS,
    clusterEndpoint: described("The Kubernetes API's URL. A change keeps the certificate.", httpsUrl),
  },
  required: ["secrets", "clusterName", "clusterEndpoint"],
};

export interface ClientCertificateInputs {
  /** Talos roles. A kubeconfig has none. */
  readonly roles?: readonly string[];
  /** In seconds. */
  readonly lifetime: number;
  /** In seconds. */
  readonly renewBefore: number;
  /** In RFC 3339. */
  readonly notBefore?: string;
  /** The rest of the file, such as its endpoints. A change here needs no new certificate. */
  readonly context: object;
  /** The certificate and key as JSON. The program passes an empty secret, and `check` fills it in. */
  readonly certificate: string;
  /** In a preview, where `certificate` is unknown, one like that which the update will issue. Secret. */
  readonly __specimen?: string;
  /** A hash of the CA's certificate. */
  readonly issuer?: string;
  readonly expiresAt?: string;
}

export interface ClientCertificateRun {
  readonly name: string;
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
    async check(olds, { __specimen, ...news }, { transient: { name, ca }, isPreview }) {
      const unknown = { ...news, certificate: UNKNOWN, expiresAt: UNKNOWN };
      if (hasUnknown([ca, news.roles, news.lifetime, news.renewBefore, news.notBefore])) {
        return { inputs: { ...unknown, issuer: UNKNOWN }, plan: planOf(), isForecast: olds !== undefined };
      }
      const issuer = createHash("sha256").update(ca.crt).digest("hex");
      const reason = olds && reasonToRenew(olds, { ...news, issuer });
      if (olds && !reason) {
        return {
          inputs: {
            ...news,
            context: contextOf(olds, news),
            issuer,
            certificate: olds.certificate,
            expiresAt: olds.expiresAt,
          },
          plan: planOf(),
        };
      }

      const now = Date.now();
      const notBefore = new Date(news.notBefore ?? now - BACKDATE_MS);
      const validity = { notBefore, notAfter: new Date(Math.max(now, notBefore.getTime()) + news.lifetime * 1000) };
      const pair = await issue(decodeKeyPair(ca), validity, news.roles);
      const [certificate, expiresAt] = [JSON.stringify(pair), validityOf(pair.crt).notAfter.toISOString()];
      return {
        // A saved plan would hold the update to this very certificate.
        inputs: isPreview
          ? { ...unknown, issuer, __specimen: certificate }
          : { ...news, issuer, certificate, expiresAt },
        plan: planOf({ steps: reason ? [stepOf("renew-certificate", name, `get a new certificate: ${reason}`)] : [] }),
      };
    },
    apply: (_olds, news) => news,
  };
}

/** A stored talosconfig without a list of nodes gains one only with another change, since its users see each. */
function contextOf(olds: ClientCertificateInputs, news: ClientCertificateInputs): object {
  const { fleet: _, ...rest } = news.context as { fleet?: unknown };
  return isDeepStrictEqual(olds.context, rest) ? rest : news.context;
}

function reasonToRenew(olds: ClientCertificateInputs, news: ClientCertificateInputs): string | undefined {
  if (olds.issuer !== news.issuer) return "the CA changed";
  if (!isDeepStrictEqual(olds.roles, news.roles)) return "the roles changed";
  if (olds.lifetime !== news.lifetime) return "the lifetime changed";
  if (olds.notBefore !== news.notBefore) return "notBefore changed";
  const left = Date.parse(olds.expiresAt ?? "") - Date.now();
  if (left > news.renewBefore * 1000) return undefined;
  return `the current one ${left > 0 ? "expires" : "expired"} at ${olds.expiresAt}`;
}

export const talosconfig = clientCertificate((ca, validity, roles) =>
  issueCertificate(ca, { ...validity, usage: "client", organizations: roles }),
);

export const kubeconfig = clientCertificate(issueKubernetesAdmin);
