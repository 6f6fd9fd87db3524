// Whether a machine needs another Talos, and which installer gives it that.
import { checkOsUpgrade } from "../config/compatibility";
import { STOCK_SCHEMATIC } from "../config/generate/settings";
import { ConfigError } from "../core/problem";
import { formatVersion, parseVersion, tryParseVersion } from "../core/version";
import { type GuardedChange, isAllowed, type Objection, refuseUnlessAllowed } from "./allow-changes";
import {
  asksForUpgrade,
  type Installer,
  type InstallerChoice,
  isOlder,
  releaseOfImage,
  schematicOfImage,
} from "./installer";
import type { Mark } from "./mark";
import type { RunningImage } from "./sight";

export interface UpgradeQuestion {
  readonly running: RunningImage;
  /** The installer in the state. Absent for a machine that is new to the resource. */
  readonly stored?: Installer;
  readonly wanted: Installer;
  readonly choice: InstallerChoice;
  /** It was in maintenance mode when this run met it. */
  readonly wasBlank?: boolean;
  /** From the machine's mark. */
  readonly unfinished?: Mark["upgrade"];
  readonly bootId?: string;
  /** The installer image in the machine's active config. */
  readonly configured?: string;
  readonly allowChanges: readonly GuardedChange[];
}

export interface Upgrade {
  readonly image: string;
  /** The release that the machine must run afterwards, if the image tells. */
  readonly version?: string;
}

const PUBLIC_FACTORY = "factory.talos.dev";

/** An image without customisation counts the same, whether a factory built it or not. */
const customSchematic = (id: string | undefined) => (id === STOCK_SCHEMATIC ? undefined : id);

/** Throws for an upgrade that Talos does not support, or that a guard stops. */
export function planUpgrade(question: UpgradeQuestion): Upgrade | undefined {
  const { running, wanted, allowChanges } = question;
  if (!wanted.explicit) return undefined;
  const image = keepsRunningImage(question) ? (sameBuild(question) ?? wanted.image) : wanted.image;
  if (!isDue(question, image)) return undefined;
  const { version } = wanted;
  const jump =
    version && checkOsUpgrade(parseVersion(running.version, "runningVersion"), parseVersion(version, "osVersion"));
  if (jump) throw new ConfigError([jump]);
  refuseUnlessAllowed(objectionsTo(image, question), allowChanges);
  return { image, version };
}

function isDue({ running, stored, wanted, choice, wasBlank, unfinished, bootId }: UpgradeQuestion, image: string) {
  const { version } = wanted;
  const schematic = schematicOfImage(image);
  const isOtherSchematic = customSchematic(schematic) !== customSchematic(running.schematic);
  if (unfinished) {
    if (unfinished.image === image)
      return version === undefined || version !== running.version || unfinished.from === version;
    if (unfinished.armedIn === bootId || (version ?? running.version) !== running.version) return true;
    if (schematic !== undefined && isOtherSchematic) return true;
  }
  if (!stored) {
    // An adopted config's installer image is often stale, so alone it is no reason to touch the machine.
    if (version === undefined || !(wasBlank || choice.osVersion === "patch")) return false;
    const lacksSchematic = version === running.version && customSchematic(schematic) !== undefined && isOtherSchematic;
    return isOlder(running.version, version) || lacksSchematic;
  }
  if (!asksForUpgrade(stored, wanted)) return false;
  if (version === undefined) return stored.image !== wanted.image;
  if (version !== running.version) return true;
  if (schematic !== undefined || !choice.image) return isOtherSchematic;
  // A release that alone has changed may just have caught up with the machine.
  return stored.image !== wanted.image && releaseOfImage(stored.image) === releaseOfImage(wanted.image);
}

/** A program that names no image keeps the machine's schematic, unless it has just dropped one of its own. */
function keepsRunningImage({ stored, choice, allowChanges }: UpgradeQuestion): boolean {
  const dropsSchematic = customSchematic(schematicOfImage(stored?.image ?? "")) !== undefined;
  return !choice.image && !dropsSchematic && !isAllowed("extensions", allowChanges);
}

/** The factory's installer of the wanted release with the running schematic, platform and Secure Boot. */
function sameBuild({ running, wanted, configured = "" }: UpgradeQuestion): string | undefined {
  const isStockFromFactory = schematicOfImage(wanted.image) !== undefined;
  if (!customSchematic(running.schematic) && !running.secureBoot && !isStockFromFactory) return undefined;
  const schematic = running.schematic ?? STOCK_SCHEMATIC;
  const isFromConfigured = customSchematic(schematic) && schematicOfImage(configured) === schematic;
  const factory = isFromConfigured ? configured.split("/").slice(0, -2).join("/") : PUBLIC_FACTORY;
  return `${factory}/${running.platform}-installer${running.secureBoot ? "-secureboot" : ""}/${schematic}:${wanted.version}`;
}

function objectionsTo(image: string, { running, stored, wanted, choice, wasBlank }: UpgradeQuestion): Objection[] {
  const objections: Objection[] = [];
  if (wanted.version !== undefined && isOlder(wanted.version, running.version)) {
    objections.push({
      change: "downgrade",
      message: `the machine runs Talos ${running.version}, and would be downgraded to ${wanted.version}`,
      otherwise: `to keep its release, set osVersion to "${running.version}"`,
    });
  }
  const schematic = schematicOfImage(image);
  const isKnownBuild = schematic !== undefined || /^ghcr\.io\/siderolabs\/installer[:@]/.test(image);
  const secureBoot = image.includes("installer-secureboot/");
  if (isKnownBuild && running.secureBoot !== undefined && running.secureBoot !== secureBoot) {
    const message = running.secureBoot
      ? "the machine uses Secure Boot and the installer is not signed for it, so it would not boot again"
      : "the machine does not use Secure Boot and the installer is for it";
    objections.push({ change: "secureBoot", message });
  }
  const hasExtensions = running.extensions.length > 0 || customSchematic(running.schematic) !== undefined;
  // A program that moves from one schematic to another asks for the new one's extensions.
  const isAsked = choice.image && schematic !== undefined && schematic !== schematicOfImage(stored?.image ?? image);
  if (isKnownBuild && hasExtensions && !isAsked && (!schematic || schematic !== running.schematic)) {
    const what = running.extensions.length > 0 ? `extensions (${running.extensions.join(", ")})` : "schematic";
    objections.push({
      change: "extensions",
      message: `the installer is not built with the ${what} that the machine runs`,
      otherwise: "give the node a schematic or an installer image that has them",
    });
  }
  // A new machine has nothing to lose, but it must boot again.
  return wasBlank ? objections.filter(({ change }) => change === "secureBoot" && running.secureBoot) : objections;
}

/** A minor release alone upgrades nothing, so the config would be checked for a Talos that the machine does not run. */
export function refuseReleaseNotInEffect(running: string, osVersion: string, choice: InstallerChoice): void {
  const [runs, named] = [tryParseVersion(running), tryParseVersion(osVersion)];
  if (choice.osVersion !== "minor" || !runs || !named || runs.minor >= named.minor) return;
  throw new ConfigError([
    {
      path: "osVersion",
      message: `is ${osVersion}, but the machine runs Talos ${running}, and a release without a patch number upgrades nothing`,
      fix: `to upgrade, name a release such as "${formatVersion({ ...named, patch: 0 })}"`,
    },
  ]);
}
