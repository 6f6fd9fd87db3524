// What an installer image's name says.
import { formatVersion, tryParseVersion, type Version } from "../core/version";

/** The Talos that a machine should run. It is part of the stored format. */
export interface Installer {
  readonly image: string;
  /** Absent when neither the image's tag nor `osVersion` tells it. */
  readonly version?: string;
  /** Whether the program chose it. One that only follows from the contract never upgrades a machine. */
  readonly explicit: boolean;
}

/** How the program came by its installer. */
export interface InstallerChoice {
  /** The program names an image or a schematic. Otherwise the image is Talos's stock one. */
  readonly image: boolean;
  /** How precisely `osVersion` names the release, if the program has one. */
  readonly osVersion?: "minor" | "patch";
}

/** The release that an installer's tag or a node's version names. A builder's own suffix is left out. */
export function releaseOf(tag: string): string | undefined {
  return /^v1\.\d+\.\d+(-(alpha|beta|rc)\.\d+)?(?=$|[-+])/.exec(tag)?.[0];
}

export function releaseOfImage(image: string): string | undefined {
  return releaseOf(/:([^:/@]+)(@|$)/.exec(image)?.[1] ?? "");
}

export function schematicOfImage(image: string): string | undefined {
  return /\/([\da-f]{64})[:@]/.exec(image)?.[1];
}

export function isOlder(a: string, b: string): boolean {
  // "~" sorts a release after its own alphas, betas and release candidates.
  const key = (version: Version) => formatVersion({ ...version, prerelease: version.prerelease ?? "~" });
  const [left, right] = [tryParseVersion(a), tryParseVersion(b)];
  if (!left || !right) return false;
  const padded = (version: Version) => key(version).replace(/\d+/g, (digits) => digits.padStart(6, "0"));
  return padded(left) < padded(right);
}

/** Whether the program asks for another Talos than it did, or than a refresh found. */
export function asksForUpgrade(olds: Installer, news: Installer): boolean {
  return news.explicit && (!olds.explicit || olds.image !== news.image || olds.version !== news.version);
}
