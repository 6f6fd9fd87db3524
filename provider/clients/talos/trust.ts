// Whom a connection may talk to.
import { X509Certificate } from "node:crypto";
import net from "node:net";
import * as tls from "node:tls";
import { ConfigError } from "../../core/problem";
import { spkiFingerprint } from "../../pki/certificates";
import { type Credentials, toSecureContext } from "./credentials";
import type { Failure } from "./error";

export interface Trust {
  readonly context: tls.SecureContext;
  /** Whether we show a certificate. */
  readonly mutual: boolean;
  /** Judges the peer after the handshake. */
  check(socket: tls.TLSSocket, host: string): Failure | undefined;
  /** Judges our own certificate before a call. */
  checkSelf?(): Failure | undefined;
}

export const MAINTENANCE_NAME = "maintenance-service.talos.dev";

const NO_CERTIFICATE: Failure = { kind: "unreachable", reason: "what listens there shows no certificate" };

export function parseFingerprint(text: unknown, option = "fingerprint"): string {
  const trimmed = typeof text === "string" ? text.trim() : "";
  if (/^[A-Za-z\d+/]{43}=$/.test(trimmed)) return trimmed;
  const fix = "copy the 44 characters of base64 that the node prints on its console in maintenance mode";
  throw new ConfigError([{ path: option, message: "is not a certificate fingerprint", fix }]);
}

export function isMaintenanceCertificate(certificate: X509Certificate): boolean {
  // Up to Talos 1.4 the throwaway certificate has no name at all. A configured node's always has one.
  const name = /^CN=(.*)$/m.exec(certificate.subject ?? "")?.[1];
  return name === undefined || name === MAINTENANCE_NAME;
}

export function isIssuedBy(certificate: X509Certificate, cas: string | readonly string[]): boolean {
  const blocks = [cas]
    .flat()
    .flatMap((pem) => pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []);
  return blocks.some((pem) => certificate.verify(new X509Certificate(pem).publicKey));
}

let anonymous: tls.SecureContext | undefined;

/** Shows no certificate, and leaves the verdict to `check`. */
export function anonymousTrust(check: (certificate: X509Certificate) => Failure | undefined): Trust {
  return {
    context: (anonymous ??= tls.createSecureContext({ ca: [] })),
    mutual: false,
    check(socket) {
      const certificate = socket.getPeerX509Certificate();
      return certificate ? check(certificate) : NO_CERTIFICATE;
    },
  };
}

export function maintenanceTrust(fingerprint?: string): Trust {
  const pinned = fingerprint === undefined ? undefined : parseFingerprint(fingerprint);
  return anonymousTrust((certificate) => {
    if (!isMaintenanceCertificate(certificate)) {
      return { kind: "configured", reason: "the node is not in maintenance mode: it already has a config" };
    }
    const actual = spkiFingerprint(certificate.raw);
    if (pinned === undefined || pinned === actual) return undefined;
    const reason = `its fingerprint is ${actual}, not the pinned ${pinned}; a node gets a new one at each boot`;
    return { kind: "fingerprint-mismatch", reason };
  });
}

/** A secure context takes milliseconds to make, and a run dials every machine with the same credentials. */
const trusts = new WeakMap<Credentials, Trust>();

export function mutualTrust(credentials: Credentials): Trust {
  const trust = trusts.get(credentials) ?? newMutualTrust(credentials);
  trusts.set(credentials, trust);
  return trust;
}

function newMutualTrust(credentials: Credentials): Trust {
  const context = toSecureContext(credentials);
  const own = new X509Certificate(credentials.crt);
  return {
    context,
    mutual: true,
    check(socket, host) {
      const certificate = socket.getPeerX509Certificate();
      if (!certificate) return NO_CERTIFICATE;
      if (!socket.authorized) return explainUnauthorized(certificate, credentials, String(socket.authorizationError));
      if (namesHost(certificate, host)) return undefined;
      const names = certificate.subjectAltName?.replace(/DNS:|IP Address:/g, "") ?? "nothing";
      return { kind: "name-mismatch", reason: `the certificate is for ${names}; add ${host} to machine.certSANs` };
    },
    checkSelf() {
      const lapse = describeLapse(own);
      return lapse ? { kind: "rejected", code: "UNAUTHENTICATED", reason: `our certificate ${lapse}` } : undefined;
    },
  };
}

function namesHost(certificate: X509Certificate, host: string): boolean {
  if (net.isIP(host)) return certificate.checkIP(host.replace(/%.*/, "")) !== undefined;
  return certificate.checkHost(host.replace(/\.$/, ""), { subject: "never", partialWildcards: false }) !== undefined;
}

function explainUnauthorized(certificate: X509Certificate, { ca }: Credentials, error: string): Failure {
  if (!isIssuedBy(certificate, ca)) {
    return isMaintenanceCertificate(certificate)
      ? { kind: "maintenance", reason: "it is in maintenance mode, without a config" }
      : { kind: "other-ca", reason: "its certificate is from another CA, so it belongs to another cluster" };
  }
  const lapse = describeLapse(certificate);
  if (lapse) return { kind: "clock-skew", reason: `its certificate ${lapse}; compare its clock with ours` };
  return { kind: "other-ca", reason: `its certificate does not verify against the CA (${error})` };
}

/** How a certificate is out of date at the time `now`, if it is. */
export function describeLapse(certificate: X509Certificate, now = Date.now()): string | undefined {
  const [from, to] = [new Date(certificate.validFrom), new Date(certificate.validTo)];
  if (now > to.getTime()) return `expired at ${to.toISOString()}`;
  return now < from.getTime() ? `is not valid before ${from.toISOString()}` : undefined;
}
