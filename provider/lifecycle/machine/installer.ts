// Which Talos a machine should run, and whether that takes an upgrade.
import { formatVersion, tryParseVersion, type Version } from "../../core/version";
import type { Installer } from "./state";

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

export interface Running {
  readonly version: string;
  readonly schematic?: string;
}

/** Without `olds` the machine is new to us, and no preview has named its release: it only ever moves forward. */
export function needsUpgrade(olds: Installer | undefined, news: Installer, running: Running): boolean {
  if (!olds) return news.explicit && news.version !== undefined && isOlder(running.version, news.version);
  if (!asksForUpgrade(olds, news)) return false;
  if (news.version === undefined) return olds.image !== news.image;
  if (news.version !== running.version) return true;
  const schematic = schematicOfImage(news.image);
  if (schematic && running.schematic) return schematic !== running.schematic;
  return isOtherBuild(olds, news);
}

/** Whether the image changed in more than its release, which alone may just have caught up with the machine. */
export function isOtherBuild(olds: Installer, news: Installer): boolean {
  return olds.image !== news.image && releaseOfImage(olds.image) === releaseOfImage(news.image);
}
