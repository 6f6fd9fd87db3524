// A short name for a cluster's secrets. It is made from the OS CA's certificate, so it is no secret.
import { createHash } from "node:crypto";
import { everyCaOf, lineageOf } from "../config/authorities";
import { parseSecrets } from "./secrets-file";

export const bundleId = (secretsYaml: string) => everyBundleId(secretsYaml)[0]!;

/** Its id, and those that it has had or will have through rotations. */
export function everyBundleId(secretsYaml: string): string[] {
  const cas = everyCaOf(lineageOf(parseSecrets(secretsYaml), "os"));
  return cas.map(({ crt }) => createHash("sha256").update(crt).digest("hex").slice(0, 12));
}

/** From what a view has in place of that certificate, which is the start of the same hash. */
export function bundleIdOfMask(mask: string): string {
  return Buffer.from(/^\[certificate (.*)\]$/.exec(mask)?.[1] ?? "", "base64url").toString("hex");
}
