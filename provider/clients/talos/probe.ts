import type { X509Certificate } from "node:crypto";
import { spkiFingerprint } from "../../pki/certificates";
import { type CallOptions, Connection } from "./connection";
import { TalosError } from "./error";
import { anonymousTrust, isIssuedBy, isMaintenanceCertificate } from "./trust";

export type Probe =
  | { readonly state: "down"; readonly error: TalosError }
  | { readonly state: "maintenance"; readonly fingerprint: string }
  /** `ours`: whether one of the given CAs signed the node's certificate. */
  | { readonly state: "configured"; readonly ours: boolean };

export interface ProbeOptions extends CallOptions {
  /** The cluster's OS CA certificates, as PEM. */
  readonly ca?: string | readonly string[];
}

/**
 * What listens at an address. Only a TLS handshake takes place, without a client certificate. Anything can claim to
 * be in maintenance mode: only a pinned fingerprint proves which machine it is. The default deadline is 5 seconds.
 */
export async function probe(node: string, { ca = [], timeoutMs = 5000, signal }: ProbeOptions = {}): Promise<Probe> {
  let seen: X509Certificate | undefined;
  const trust = anonymousTrust((certificate) => {
    seen = certificate;
    return { kind: "closed", reason: "the probe ends with the handshake" };
  });
  const connection = Connection.open({ node }, trust, { timeoutMs, signal });
  const error: unknown = await connection
    .call("Version", {})
    .next()
    .catch((failure: unknown) => failure)
    .finally(() => connection.close());

  if (seen) {
    const ours = isIssuedBy(seen, ca);
    const maintenance = !ours && isMaintenanceCertificate(seen);
    return maintenance
      ? { state: "maintenance", fingerprint: spkiFingerprint(seen.raw) }
      : { state: "configured", ours };
  }
  if (!(error instanceof TalosError) || error.kind === "closed") throw error;
  // Under TLS 1.2 a configured node ends the handshake itself, for want of our certificate.
  return error.kind === "rejected" ? { state: "configured", ours: false } : { state: "down", error };
}
