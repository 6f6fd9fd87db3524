// The entry `pulumi-talos-fleet/config`: the config engine alone, with no Pulumi and no network.
import type { Target } from "../provider/config/document";
import { checkTarget } from "../provider/config/model";
import type { RenderOptions } from "../provider/config/options";
import { applyPatches } from "../provider/config/patch";
import type { Patch } from "../provider/config/patch/input";
import { ConfigError, type Problem } from "../provider/core/problem";
import { render } from "../provider/config/render";
import { type Mode, validate, type Verdict } from "../provider/config/validate";
import { NEWEST_TALOS, parseVersion } from "../provider/core/version";
import { decodeText, emitConfig, type LoadedConfig, readConfig } from "../provider/config/yaml";

export type { Cni, GenerateOptions, MachineType, RenderOptions } from "../provider/config/options";
export type * from "../provider/config/model/documents";
export type { ConfigPatch, NamedPatch, Operation, Patch, PatchFormat } from "../provider/config/patch/input";
export { ConfigError, Problem, type Source } from "../provider/core/problem";
export { recipes, type RecipeOptions, type RecipePatch } from "../provider/config/recipes";
export type { SecretsBundle } from "../provider/config/secrets";
export type { Mode, Verdict } from "../provider/config/validate";
export { generateSecrets } from "../provider/pki/generate-secrets";
export { formatSecrets, parseSecrets } from "../provider/pki/secrets-file";
export { patchFile } from "../provider/clients/files/patch-file";

export interface RenderedConfig {
  /** The machine config as YAML. It holds the cluster's secrets. */
  readonly text: string;
  readonly warnings: Problem[];
}

export interface PatchOptions {
  /** The release that will read the config. Default: the newest that this package knows. */
  readonly osVersion?: string;
  /** Accepts a newer `osVersion`. Unknown kinds and fields pass through. Default: false. */
  readonly allowUnknownVersion?: boolean;
}

export interface ValidateOptions extends PatchOptions {
  /** The kind of platform that the machine runs on. Default: `metal`. */
  readonly mode?: Mode;
  /** Makes Talos's warnings errors. Default: false. */
  readonly strict?: boolean;
}

/** Generates one machine's config, patches it and validates it. Throws a `ConfigError` with all that is wrong. */
export function renderConfig(options: RenderOptions): RenderedConfig {
  const { text, warnings } = render(options);
  return { text, warnings };
}

/** Applies patches in order, as `talosctl machineconfig patch` does. The result is not validated. */
export function patchConfig(text: string | Uint8Array, patches: readonly Patch[], options: PatchOptions = {}): string {
  const target = targetOf(options);
  if (!Array.isArray(patches)) throw new ConfigError([{ path: "patches", message: "must be a list of patches" }]);
  return emitConfig(applyPatches(read(text, target).config, patches, target).config);
}

/** All that is wrong with a config, even one that is not YAML. Only bad options throw. */
export function validateConfig(text: string | Uint8Array, options: ValidateOptions = {}): Verdict {
  const target = targetOf(options);
  let loaded: LoadedConfig;
  try {
    loaded = read(text, target);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { errors: [...error.problems], warnings: [] };
  }
  const { mode, strict } = options;
  const { config, locate, isWritten } = loaded;
  return validate(config, { osVersion: target.osVersion, mode, strict, locate, isWritten });
}

function targetOf({ osVersion, allowUnknownVersion }: PatchOptions): Target {
  const target = {
    osVersion: osVersion === undefined ? NEWEST_TALOS : parseVersion(osVersion, "osVersion"),
    allowUnknown: allowUnknownVersion,
  };
  checkTarget(target);
  return target;
}

function read(text: string | Uint8Array, target: Target): LoadedConfig {
  if (typeof text === "string") return readConfig(text, target);
  if (text instanceof Uint8Array) return readConfig(decodeText(text, "config"), target);
  throw new ConfigError([{ message: "the config must be YAML text, or a file's bytes" }]);
}
