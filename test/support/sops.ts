import fs from "node:fs";
import path from "node:path";
import { mustRun } from "./run";

/** A new age key. `env` lets sops decrypt with it. */
export async function ageKey() {
  const { stdout } = await mustRun("age-keygen", []);
  const recipient = /age1\w+/.exec(stdout)![0];
  const env = { SOPS_AGE_KEY: /AGE-SECRET-KEY-\w+/.exec(stdout)![0] };

  /** Encrypts a file where it lies. `flags` are sops's. */
  async function encrypt(file, ...flags) {
    await mustRun("sops", ["encrypt", "--in-place", "--age", recipient, ...flags, file], { cwd: path.dirname(file) });
    return fs.readFileSync(file, "utf8");
  }
  return { env, encrypt };
}
