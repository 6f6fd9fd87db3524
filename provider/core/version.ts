import { ConfigError } from "./problem";

/** A Talos or Kubernetes version. `patch` is absent when the user named only a minor release. */
export interface Version {
  readonly major: number;
  readonly minor: number;
  readonly patch?: number;
  readonly prerelease?: string;
}

/** The newest Talos release whose documents the model describes. */
export const NEWEST_TALOS: Version = { major: 1, minor: 14 };

const VERSION = /^v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4})(?:-([\w.-]+))?(?:\+[\w.-]+)?)?$/;

export function tryParseVersion(text: unknown): Version | undefined {
  const match = typeof text === "string" ? VERSION.exec(text) : null;
  if (!match) return undefined;
  const [, major, minor, patch, prerelease] = match;
  return { major: Number(major), minor: Number(minor), patch: patch ? Number(patch) : undefined, prerelease };
}

/** `option` names the setting in the error. */
export function parseVersion(text: unknown, option: string): Version {
  const version = tryParseVersion(text);
  if (version) return version;
  const message = text === undefined ? "is required" : `${JSON.stringify(text)} is not a version`;
  throw new ConfigError([{ path: option, message, fix: 'give a string such as "v1.12" or "v1.12.6"' }]);
}

/** Whether `version` is release 1.`minor` or a later one. */
export function atLeast(version: Version, minor: number): boolean {
  return version.major > 1 || (version.major === 1 && version.minor >= minor);
}

/** Whether `version` is a Talos release after the newest that the model describes. */
export const isNewerThanKnown = (version: Version): boolean => atLeast(version, NEWEST_TALOS.minor + 1);

/** `v1.12` or `v1.12.6`, as precise as the version is. */
export function formatVersion({ major, minor, patch, prerelease }: Version): string {
  return `v${major}.${minor}${patch === undefined ? "" : `.${patch}`}${prerelease ? `-${prerelease}` : ""}`;
}
