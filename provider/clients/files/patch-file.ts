import type { NamedPatch } from "../../config/patch/input";
import { ConfigError } from "../../core/problem";
import { readBytes } from "./read";

/**
 * A patch from a YAML or JSON file, which is read at once. Messages name it by its path. A relative path starts at
 * the working directory, which for a Pulumi program is its project.
 */
export function patchFile(path: string, options: Omit<NamedPatch, "patch"> = {}): NamedPatch<Uint8Array> {
  if (typeof path !== "string" || path === "") throw new ConfigError([{ message: "patchFile needs a file's path" }]);
  return { ...options, name: options.name ?? path, patch: readBytes(path) };
}
