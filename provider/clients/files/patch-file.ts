import type { NamedPatch } from "../../config/patch/input";
import { ConfigError } from "../../core/problem";
import { isMapping, type Mapping } from "../../core/value";
import { readContent, type Content } from "./content";

/**
 * A patch from a YAML or JSON file, which is read at once and may be encrypted with sops. Messages name it by its
 * path. A relative path starts at the working directory.
 */
export function patchFile(path: string, options: Omit<NamedPatch, "patch"> = {}): NamedPatch<Uint8Array> {
  return { ...options, name: options.name ?? path, patch: namedFile(path, "patchFile").bytes };
}

/** The file that a program named in a call of the function `caller`. */
export function namedFile(path: unknown, caller: string): Content {
  if (typeof path !== "string" || path === "") throw new ConfigError([{ message: `${caller} needs a file's path` }]);
  return readContent(path);
}

/** A file is named by `{ file: PATH }`, talosctl's `@PATH`, or just a name that ends like one. */
export function fileNamedBy(entry: unknown): { file?: string; settings: Mapping } {
  const named = typeof entry === "string" ? /^@(.+)$|^([^\s:{[#][^\n:]*\.(?:ya?ml|json))$/.exec(entry) : null;
  const { file, ...settings } = isMapping(entry) ? entry : { file: named?.[1] ?? named?.[2] };
  if (file === undefined || typeof file === "string") return { file, settings };
  throw new ConfigError([{ message: '"file" must be a path' }]);
}
