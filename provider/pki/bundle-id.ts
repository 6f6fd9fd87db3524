import { createHash } from "node:crypto";
import { fromBase64 } from "../config/base64";
import { parseSecrets } from "./secrets-file";

/** A short name for the secrets that have this OS CA certificate, given as base64 of PEM. It is no secret. */
export function authorityId(certificate: string): string {
  return createHash("sha256").update(fromBase64(certificate).trim()).digest("hex").slice(0, 12);
}

export const bundleId = (secretsYaml: string) => authorityId(parseSecrets(secretsYaml).certs.os.crt);
