import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readYaml } from "../../config/yaml";
import { LIMITS } from "../../config/yaml/limits";
import { isEncrypted } from "../../config/yaml/sops";
import { decodeLeniently } from "../../config/yaml/text";
import { ConfigError, type ProblemFields } from "../../core/problem";

/** sops's names for the kinds of file that it writes. */
export type SopsFormat = "yaml" | "json" | "dotenv" | "ini" | "binary";

/** The format of a file that sops has encrypted. `undefined` for any other file. */
export function sopsFormatOf(bytes: Uint8Array, path: string): SopsFormat | undefined {
  const text = decodeLeniently(bytes);
  if (!text.includes("ENC[AES256_GCM,")) return undefined;
  if (/^sops_mac=ENC\[/m.test(text)) return "dotenv";
  if (/^\[sops\]\s*$/m.test(text)) return "ini";
  if (!/^sops:|"sops"\s*:/m.test(text)) return undefined;
  const root = readYaml(text, path).at(0)?.root;
  if (root?.kind !== "map" || !isEncrypted(root)) return undefined;
  if (!text.trimStart().startsWith("{")) return "yaml";
  // sops wraps a file of any other kind in JSON, as the one key "data".
  return root.entries.size === 2 && root.entries.has("data") && !path.endsWith(".json") ? "binary" : "json";
}

const CHANGED = {
  message: "has been changed since sops encrypted it",
  fix: "restore it, and edit it only with `sops edit`",
};

/** By sops's exit code. */
const FAILURES: Readonly<Record<number, ProblemFields>> = {
  25: CHANGED,
  51: CHANGED,
  128: {
    message: "is encrypted with sops, and none of your keys can decrypt it",
    fix: "give sops the key, for example in SOPS_AGE_KEY_FILE; `sops decrypt` on the file says which keys it tried",
  },
};

/** Runs the sops program, which knows every key service and checks that the file is unchanged. */
export function decrypt(bytes: Uint8Array, path: string, format: SopsFormat): Uint8Array {
  // sops reads only UTF-8 with plain line ends, so it gets a copy in that form. The copy is still encrypted.
  const folder = mkdtempSync(join(tmpdir(), "talos-fleet-sops-"));
  const copy = join(folder, "file");
  writeFileSync(copy, decodeLeniently(bytes).replaceAll("\r\n", "\n"));
  const args = ["--decrypt", "--input-type", format, "--output-type", format, copy];
  const { error, status, stdout, stderr } = spawnSync("sops", args, { maxBuffer: LIMITS.size * 3 });
  rmSync(folder, { recursive: true });
  if (!error && status === 0) return stdout;
  const refuse = (problem: ProblemFields) => new ConfigError([{ ...problem, source: { name: path } }]);
  if (error && "code" in error && error.code === "ENOENT") {
    throw refuse({ message: "is encrypted with sops, and there is no sops program in PATH", fix: "install sops" });
  }
  const reason = error?.message ?? stderr.toString().trim().split("\n")[0];
  throw refuse(FAILURES[status ?? 0] ?? { message: `sops cannot decrypt it: ${reason}` });
}
