import { ConfigError } from "../core/problem";
import { type RewriteOptions, rewritePatch } from "../config/translate/rewrite";
import { NEWEST_TALOS, tryParseVersion } from "../core/version";
import { readContent, textOf } from "../clients/files/content";
import { readBytes } from "../clients/files/read";
import { replaceFile } from "../clients/files/replace";
import { sopsFormatOf } from "../clients/files/sops";
import { UsageError } from "./exit";

export interface TranslateFlags extends Omit<RewriteOptions, "after" | "talosVersion"> {
  readonly talosVersion?: string;
  readonly after?: readonly string[];
  readonly out?: string;
  readonly inPlace?: boolean;
  readonly json?: boolean;
}

const readPatch = (name: string) => ({ name, patch: textOf(readContent(name)) });

export function translateFile(file: string, { after = [], out, inPlace, json, ...options }: TranslateFlags): void {
  for (const [flag, version] of [
    ["--talos-version", options.talosVersion],
    ["--os-version", options.osVersion],
  ]) {
    if (version !== undefined && !tryParseVersion(version)) {
      throw new UsageError(`${flag} must be a version such as v1.14, not ${JSON.stringify(version)}`);
    }
  }
  const talosVersion = options.talosVersion ?? options.osVersion ?? `v${NEWEST_TALOS.major}.${NEWEST_TALOS.minor}`;
  if (options.talosVersion === undefined) {
    if (inPlace) throw new UsageError("--in-place needs --talos-version, the contract of your config");
    console.error(`warning: translating for the contract ${talosVersion}. Give --talos-version for another.`);
  }
  if (sopsFormatOf(readBytes(file), file)) {
    const message = "is encrypted with sops, and its translation would be written in clear";
    throw new ConfigError([{ source: { name: file }, message, fix: "decrypt it, translate it, and encrypt it again" }]);
  }
  const input = readPatch(file);
  const { text, warnings, isGuess } = rewritePatch(input, { ...options, talosVersion, after: after.map(readPatch) });
  for (const warning of warnings) console.error(`warning: ${String(warning)}`);
  if (inPlace && isGuess) {
    const message = "is left as it is, since its translation rests on an assumption";
    throw new ConfigError([{ source: { name: file }, message, fix: "give what the warnings ask for" }]);
  }

  const patch = text ?? input.patch;
  if (out !== undefined) replaceFile(out, patch, file);
  else if (inPlace && text !== undefined) replaceFile(file, text, file);
  if (json) console.log(JSON.stringify({ patch, changed: text !== undefined, warnings }, null, 2));
  else if (out === undefined && !inPlace) process.stdout.write(patch);
}
