import { buffer } from "node:stream/consumers";
import { type Config, type Target, V1ALPHA1 } from "../config/document";
import { checkTarget } from "../config/model";
import { applyPatches, type Patch, type Patched } from "../config/patch";
import { ConfigError } from "../core/problem";
import { Secrecy } from "../config/redact";
import type { Locate } from "../config/validate";
import { NEWEST_TALOS } from "../core/version";
import { decodeText, type LoadedConfig, readConfig } from "../config/yaml";
import { hideReferences } from "../inventory/references";
import { InputFiles } from "../clients/files/content";
import { UnreadableFileError } from "../clients/files/read";
import type { ConfigFlags } from "./config-flags";
import { UsageError } from "./exit";
import { HEADER } from "./render-folder";

export interface InputFile {
  readonly name: string;
  readonly bytes: Uint8Array;
}

export interface PatchedFile extends Patched {
  /** Before the patches. */
  readonly original: Config;
  /** The patch that set a value, or else its line in the file. */
  readonly locate: Locate;
  readonly locateOriginal: Locate;
  /** Only without patches, since a patched config is written anew. */
  readonly isWritten?: LoadedConfig["isWritten"];
  /** `render` wrote it without `--reveal`. Its references are read as unknown values, which `unhide` turns back. */
  readonly hasReferences: boolean;
}

/** An inventory was given in place of a config. */
export class InventoryGivenError extends ConfigError {
  constructor(name: string) {
    const fix = "talos-fleet render checks an inventory, and writes its nodes' configs";
    super([{ source: { name }, message: "is an inventory, not a machine config", fix }]);
  }
}

/** Reads the files that a command names. `-` is standard input, and `@` may stand in front as for talosctl. */
export class Inputs {
  private hasReadStdin = false;
  private readonly files = new InputFiles();

  /** Knows what sops had encrypted in the files that have been read. */
  get secrecy(): Secrecy {
    return Secrecy.of(this.files.secrets);
  }

  /** The error without what sops had encrypted. */
  scrubbed(error: unknown): unknown {
    const mayQuote = error instanceof ConfigError && !(error instanceof UnreadableFileError);
    return mayQuote && this.files.secrets.length > 0 ? this.secrecy.scrubError(error) : error;
  }

  async file(argument: string): Promise<InputFile> {
    const path = argument.replace(/^@/, "");
    if (path !== "-") return { name: path, bytes: this.files.readDocuments(path).bytes };
    if (this.hasReadStdin) throw new UsageError("only one input can be - (standard input)");
    this.hasReadStdin = true;
    return { name: "stdin", bytes: await buffer(process.stdin) };
  }

  async patches({ patch: given = [] }: ConfigFlags): Promise<Patch[]> {
    const patches: Patch[] = [];
    for (const [index, argument] of given.entries()) {
      const inline = /^\s*[[{]|:\s/.test(argument) && !argument.startsWith("@");
      const file = inline ? undefined : await this.file(argument);
      patches.push(file ? { name: file.name, patch: file.bytes } : { name: `--patch ${index + 1}`, patch: argument });
    }
    return patches;
  }
}

export function targetOf({ osVersion = NEWEST_TALOS, allowUnknownVersion }: ConfigFlags): Target {
  const target = { osVersion, allowUnknown: allowUnknownVersion };
  try {
    checkTarget(target);
  } catch (cause) {
    if (!(cause instanceof ConfigError)) throw cause;
    const hint = osVersion.major > 0 ? ". Update the package, or add --allow-unknown-version" : "";
    throw new UsageError(`--os-version: ${cause.problems[0]?.message}${hint}`, { cause });
  }
  return target;
}

export function loadPatched({ name, bytes }: InputFile, patches: readonly Patch[], target: Target): PatchedFile {
  const given = decodeText(bytes, name);
  const text = HEADER.test(given) ? hideReferences(given) : given;
  const loaded = readMachineConfig(text, target, name);
  const patched = applyPatches(loaded.config, patches, target);
  return {
    ...patched,
    original: loaded.config,
    locate: (document, path) => patched.history.locate(document, path) ?? loaded.locate(document, path),
    locateOriginal: loaded.locate,
    isWritten: patches.length === 0 ? loaded.isWritten : undefined,
    hasReferences: text !== given,
  };
}

function readMachineConfig(text: string, target: Target, name: string): LoadedConfig {
  try {
    return readConfig(text, target, name);
  } catch (error) {
    const strays = error instanceof ConfigError ? error.problems.filter(({ document }) => document === V1ALPHA1) : [];
    throw strays.some(({ path }) => path === "nodes" || path === "parameters") ? new InventoryGivenError(name) : error;
  }
}

/** Masks what Talos redacts in any of these configs, wherever it is repeated, beside what `known` masks. */
export function secrecyOf(configs: readonly Config[], known = Secrecy.of()): Secrecy {
  return configs.reduce((secrecy, config) => secrecy.including(config), known);
}
