import { type KeyObject, X509Certificate } from "node:crypto";
import { parseBase64 } from "../config/model/formats";
import type { ProblemFields } from "../core/problem";
import {
  BUNDLE_FIELDS,
  type EncodedKeyPair,
  fieldOf,
  OTHER_CAS,
  ROTATABLE,
  type SecretsBundle,
} from "../config/secrets";
import { keyTypeOf, parseKey } from "./keys";

const AUTHORITIES = ["etcd", "k8s", "k8saggregator", "os"] as const;

/** Talos's marker, also in base64, and ours. */
const REDACTED = /^(\*{6}|KioqKioq|\[secret\])$/;

/** What is wrong with the keys and tokens of a bundle that has all its fields. No value is quoted. */
export function contentProblems(bundle: SecretsBundle): ProblemFields[] {
  const { certs, secrets } = bundle;
  const redacted = BUNDLE_FIELDS.find(({ path }) => REDACTED.test(fieldOf(bundle, path) as string));
  if (redacted) {
    return [{ path: redacted.path.join("."), message: "has been redacted", fix: "use a copy that has its secrets" }];
  }
  const problems = AUTHORITIES.flatMap((name) => keyPairProblems(certs[name], `certs.${name}`));
  for (const which of ROTATABLE) {
    for (const list of OTHER_CAS) {
      const pairs = bundle.rotation?.[which]?.[list] ?? [];
      problems.push(...pairs.flatMap((pair, index) => keyPairProblems(pair, `rotation.${which}.${list}[${index}]`)));
    }
  }
  if (!tryKey(certs.k8sserviceaccount.key)) problems.push({ path: "certs.k8sserviceaccount.key", message: NO_KEY });
  if (!/^[^.]+\.[^.]+$/.test(secrets.bootstraptoken)) {
    problems.push({ path: "secrets.bootstraptoken", message: "must be an id and a secret, joined by one dot" });
  }
  return problems;
}

/** Whether `crt` is a certificate and `key` its private key. */
export function keyPairProblems(pair: EncodedKeyPair, path: string): ProblemFields[] {
  const [certificate, key] = [tryCertificate(pair.crt), tryKey(pair.key)];
  const problems: ProblemFields[] = [];
  if (!certificate) problems.push({ path: `${path}.crt`, message: pair.crt ? NO_CERTIFICATE : "is missing" });
  if (!key) problems.push({ path: `${path}.key`, message: pair.key ? NO_KEY : "is missing" });
  if (certificate && key && !certificate.checkPrivateKey(key)) {
    const fix = "take the certificate and the key from the same source";
    problems.push({ path: `${path}.key`, message: `does not match the certificate in ${path}.crt`, fix });
  }
  return problems;
}

export const NO_CERTIFICATE = "is not base64 of a PEM certificate";
const NO_KEY = "is not base64 of an unencrypted Ed25519, ECDSA or RSA private key in PEM";

export function tryCertificate(encoded: string): X509Certificate | undefined {
  try {
    return new X509Certificate(pemOf(encoded));
  } catch {
    return undefined;
  }
}

function tryKey(encoded: string): KeyObject | undefined {
  try {
    const key = parseKey(pemOf(encoded));
    return keyTypeOf(key) && key;
  } catch {
    return undefined;
  }
}

const pemOf = (encoded: string) => parseBase64(encoded)?.toString() ?? "";
