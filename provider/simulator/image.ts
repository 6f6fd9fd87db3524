import { tryParseVersion, type Version } from "../core/version";
import type { Machine } from "./machine/machine";
import type { Extension } from "./options";

/** The build of Talos that a node runs. */
export interface OsImage {
  readonly version: Version;
  readonly schematic?: string;
  readonly extensions: readonly Extension[];
  /** What the installer added to the kernel's command line. */
  readonly kernelArgs?: readonly string[];
}

export function tagOf(image: string): string {
  return /:([\w.-]+)$/.exec(image.replace(/@.*/, ""))?.[1] ?? "latest";
}

/** What an installer image installs, going by its name. One whose tag is no version leaves the release as it is. */
export function installedBy(image: string, { os, world }: Machine): OsImage {
  const version = tryParseVersion(tagOf(image)) ?? os.version;
  const schematic = /\/([\da-f]{64})[:@]/.exec(image)?.[1];
  const extensions =
    schematic && schematic === os.schematic ? os.extensions : world.options.schematics[schematic ?? ""];
  return { version: { ...version, patch: version.patch ?? 0 }, schematic, extensions: extensions ?? [] };
}
