import { tryParseVersion, type Version } from "../core/version";

/** The build of Talos that a node runs. */
export interface OsImage {
  readonly version: Version;
  readonly schematic?: string;
}

export function tagOf(image: string): string {
  return /:([\w.-]+)$/.exec(image.replace(/@.*/, ""))?.[1] ?? "latest";
}

/** What an installer image installs, going by its name. One whose tag is no version leaves the release as it is. */
export function installedBy(image: string, current: OsImage): OsImage {
  const version = tryParseVersion(tagOf(image)) ?? current.version;
  return { version: { ...version, patch: version.patch ?? 0 }, schematic: /\/([\da-f]{64})[:@]/.exec(image)?.[1] };
}
