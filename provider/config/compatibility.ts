import type { ProblemFields } from "../core/problem";
import { formatVersion, type Version } from "../core/version";

/** Minor releases of Kubernetes 1.x, both ends included. */
export interface KubernetesRange {
  readonly oldest: number;
  readonly newest: number;
}

interface Release {
  readonly kubernetes: KubernetesRange;
  /** The minor releases of Talos, both ends included, that this one may be installed over. */
  readonly installsOver: { readonly oldest: number; readonly newest: number };
}

const release = (oldest: number, newest: number, oldestHost: number, newestHost: number): Release => ({
  kubernetes: { oldest, newest },
  installsOver: { oldest: oldestHost, newest: newestHost },
});

/** By minor release. Talos 1.0 and 1.1 state no limits. */
const RELEASES: Readonly<Record<number, Release>> = {
  2: release(23, 25, 0, 2),
  3: release(24, 26, 0, 4),
  4: release(25, 27, 0, 5),
  5: release(26, 28, 2, 6),
  6: release(24, 29, 3, 7),
  7: release(25, 30, 4, 8),
  8: release(26, 31, 5, 9),
  9: release(27, 32, 8, 10),
  10: release(28, 33, 8, 11),
  11: release(29, 34, 9, 12),
  12: release(30, 35, 10, 13),
  13: release(31, 36, 11, 14),
  14: release(32, 37, 12, 15),
};

const supportOf = (os: Version): Release | undefined => (os.major === 1 ? RELEASES[os.minor] : undefined);

/** The Kubernetes releases that an OS runs. Undefined for 1.0, 1.1 and any release newer than we know. */
export function kubernetesRange(os: Version): KubernetesRange | undefined {
  return supportOf(os)?.kubernetes;
}

/** Why this OS does not run this Kubernetes, or undefined if it does. */
export function checkKubernetesVersion(kubernetes: Version, os: Version): ProblemFields | undefined {
  const range = kubernetesRange(os);
  if (!range) return undefined;
  const tooOld = kubernetes.major < 1 || (kubernetes.major === 1 && kubernetes.minor < range.oldest);
  const tooNew = kubernetes.major > 1 || (kubernetes.major === 1 && kubernetes.minor > range.newest);
  if (!tooOld && !tooNew) return undefined;
  const supported = `1.${range.oldest} to 1.${range.newest}`;
  const which = `Kubernetes ${formatVersion(kubernetes).slice(1)} is too ${tooOld ? "old" : "new"}`;
  return {
    message: `${which} for Talos ${formatVersion(os)}, which supports Kubernetes ${supported}`,
    fix: `choose a kubernetesVersion from ${supported}, or set osVersion to a release that supports this one`,
  };
}

/** Why Talos refuses to go from one release to another, up or down, or undefined if it does not. */
export function checkOsUpgrade(from: Version, to: Version): ProblemFields | undefined {
  if (from.major === to.major && from.minor === to.minor) return undefined;
  const isUpgrade = to.major > from.major || (to.major === from.major && to.minor > from.minor);
  // Where Talos states no limits, only a step of one minor release is taken to be safe.
  const { oldest, newest } = supportOf(to)?.installsOver ?? { oldest: to.minor - 1, newest: to.minor + 1 };
  if (from.major === to.major && from.minor >= oldest && from.minor <= newest) return undefined;
  const jump = `${isUpgrade ? "upgrade" : "downgrade"} from ${formatVersion(from)} to ${formatVersion(to)}`;
  const next = from.minor + (isUpgrade ? 1 : -1);
  const hasStep = from.major === to.major && next !== to.minor;
  return {
    message: `Talos cannot ${jump}: that release installs only over v${to.major}.${oldest} to v${to.major}.${newest}`,
    fix: hasStep ? `go one minor release at a time, to v${from.major}.${next} first` : "keep the machine's release",
  };
}

/** Why Kubernetes cannot go from one version to another, or undefined if it can. Patch releases move freely. */
export function checkKubernetesUpgrade(from: Version, to: Version): ProblemFields | undefined {
  const step = to.minor - from.minor;
  if (from.major === to.major && (step === 0 || step === 1)) return undefined;
  const jump = `from ${formatVersion(from).slice(1)} to ${formatVersion(to).slice(1)}`;
  if (to.major < from.major || (to.major === from.major && step < 0)) {
    return {
      message: `Kubernetes cannot be downgraded ${jump}: an older API server may not read what a newer one stored`,
      fix: `keep kubernetesVersion at ${from.major}.${from.minor} or later`,
    };
  }
  return {
    message: `Kubernetes cannot be upgraded ${jump}: it moves one minor release at a time`,
    fix: `upgrade to ${from.major}.${from.minor + 1} first`,
  };
}

const IMAGE_TAG = /^v?(\d+)(?:\.(\d+)(?:\.(\d+)(?:-([\da-zA-Z.-]+))?(?:\+[\da-zA-Z.-]+)?)?)?$/;

/** The Kubernetes version that Talos reads from a component's image: the tag, which starts with `v`. */
export function kubernetesVersionOfImage(image: string): Version | undefined {
  const start = image.lastIndexOf(":v");
  const match = start < 0 ? null : IMAGE_TAG.exec(image.slice(start + 2).replace(/@.*/s, ""));
  if (!match) return undefined;
  const [, major, minor = 0, patch, prerelease] = match;
  return { major: Number(major), minor: Number(minor), patch: patch ? Number(patch) : undefined, prerelease };
}
