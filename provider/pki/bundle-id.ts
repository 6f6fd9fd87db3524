// A short name for a cluster's secrets. It is made from the OS CA's certificate, so it is no secret.
import { createHash } from "node:crypto";
import { parseSecrets } from "./secrets-file";

export function bundleId(secretsYaml: string): string {
  return createHash("sha256").update(parseSecrets(secretsYaml).certs.os.crt).digest("hex").slice(0, 12);
}

/** From what a view has in place of that certificate, which is the start of the same hash. */
export function bundleIdOfMask(mask: string): string {
  return Buffer.from(/^\[certificate (.*)\]$/.exec(mask)?.[1] ?? "", "base64url").toString("hex");
}
