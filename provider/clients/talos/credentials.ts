import * as tls from "node:tls";
import { ConfigError } from "../../core/problem";
import { issueCertificate, type KeyPair } from "../../pki/certificates";
import { tlsKey } from "../../pki/keys";

/** All in PEM. A talosconfig's context has this shape. */
export interface Credentials {
  /** The CAs that may have signed the node's certificate. */
  readonly ca: string | readonly string[];
  readonly crt: string;
  readonly key: string;
}

export interface IssueOptions {
  /** Default: `os:admin`. */
  readonly roles?: readonly string[];
  /** Default: six hours, which outlasts one operation. */
  readonly lifetimeMs?: number;
}

const LIFETIME_MS = 6 * 3600_000;
/** A node whose clock is behind ours would refuse a certificate that starts now. */
const BACKDATE_MS = 15 * 60_000;

/** A short-lived client certificate from the cluster's OS CA, which is given in PEM. */
export async function issueCredentials(
  osCa: KeyPair,
  options: IssueOptions = {},
): Promise<Credentials & { ca: string }> {
  const { roles = ["os:admin"], lifetimeMs = LIFETIME_MS } = options;
  const [notBefore, notAfter] = [new Date(Date.now() - BACKDATE_MS), new Date(Date.now() + lifetimeMs)];
  const client = await issueCertificate(osCa, { usage: "client", organizations: roles, notBefore, notAfter });
  return { ca: osCa.crt, ...client };
}

export function toSecureContext({ ca, crt, key }: Credentials): tls.SecureContext {
  const cas = [ca].flat();
  // Without a CA, Node would trust the public ones.
  if (cas.length === 0 || !cas.every((pem) => String(pem).includes("BEGIN CERTIFICATE"))) {
    throw new ConfigError([{ message: "the CA for the Talos API is not a certificate in PEM" }]);
  }
  if (!crt || !key) throw new ConfigError([{ message: "the Talos API needs a client certificate and its key" }]);
  try {
    return tls.createSecureContext({ ca: cas, cert: crt, key: tlsKey(key) });
  } catch (cause) {
    const message = "the client certificate and key for the Talos API are not a matching pair in PEM";
    throw new ConfigError([{ message }], { cause });
  }
}
