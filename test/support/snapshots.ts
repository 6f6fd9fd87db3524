import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { mustRun, scratch } from "./run";

/** A key from the real `age-keygen`. */
export async function ageKey() {
  const file = path.join(scratch(), "key.txt");
  await mustRun("age-keygen", ["-o", file]);
  const text = fs.readFileSync(file, "utf8");
  return { file, recipient: /age1\w+/.exec(text)[0], identity: /^AGE-SECRET-KEY-.*/m.exec(text)[0] };
}

/** What etcd sends for this database. */
export const withDigest = (database) => Buffer.concat([database, createHash("sha256").update(database).digest()]);
