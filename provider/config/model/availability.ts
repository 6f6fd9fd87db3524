import type { Target } from "../document";
import { ConfigError } from "../../core/problem";
import { atLeast, formatVersion, isNewerThanKnown, NEWEST_TALOS, type Version } from "../../core/version";
import type { Traits } from "./types";

/** Whether `os` has a field or kind. An `os` with no patch number has all that its line got, backports aside. */
export function isAvailable({ since, backport }: Traits, os: Version): boolean {
  if (!since || atLeast(os, since.minor + 1)) return true;
  if (os.minor === since.minor) return (os.patch ?? Infinity) >= (since.patch ?? 0);
  return os.minor === backport?.minor && (os.patch ?? -1) >= (backport.patch ?? 0);
}

/** Whether kinds and fields that the model lacks are let through. Only an OS newer than the model can have any. */
export function passesUnknown({ osVersion, allowUnknown }: Target): boolean {
  return allowUnknown === true && isNewerThanKnown(osVersion);
}

/** Refuses an OS that the model does not describe, unless the user opted in. */
export function checkTarget(target: Target): void {
  const { osVersion } = target;
  const version = formatVersion(osVersion);
  if (osVersion.major < 1) {
    throw new ConfigError([
      { path: "osVersion", message: `Talos ${version} is older than v1.0, the oldest supported` },
    ]);
  }
  if (isNewerThanKnown(osVersion) && !passesUnknown(target)) {
    throw new ConfigError([
      {
        path: "osVersion",
        message: `Talos ${version} is newer than ${formatVersion(NEWEST_TALOS)}, the newest release that this package knows`,
        fix: "update the package, or set allowUnknownVersion: true to pass unknown kinds and fields through unchecked",
      },
    ]);
  }
}
