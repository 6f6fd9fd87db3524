// The plan of one machine. The preview and `up` both decide here, from what they see.
import { type Config, findDocument } from "../config/document";
import { readView, viewOf } from "../config/redact";
import { ConfigError } from "../core/problem";
import { hasUnknown, isUnknown } from "../core/unknown";
import { valueAt } from "../core/value";
import { NEWEST_TALOS, tryParseVersion } from "../core/version";
import { refuseUnlessAllowed } from "./allow-changes";
import { breakingChanges } from "./breaking-changes";
import { changedLines } from "./changes";
import { type Delivery, planDelivery } from "./delivery";
import { handEditOf } from "./drift";
import * as guards from "./guards";
import { asksForUpgrade, isOlder, schematicOfImage } from "./installer";
import type { MachineInputs } from "./machine-inputs";
import type { MachinePlan, MachineQuestion, MachineStep } from "./machine-question";
import { isInterrupted } from "./mark";
import { isSameAddress, label } from "./peer";
import { asPossible, planOf, type PlanWarning, type PlanWarningKind, stepOf } from "./plan";
import { holds, isControlPlane, type RunningImage, type Sighting } from "./sight";
import { planUpgrade, refuseReleaseNotInEffect } from "./upgrade";

/** Throws a `ConfigError` for a change that must not be made. */
export function planMachine(question: MachineQuestion): MachinePlan {
  const { seen, stored, wanted } = question;
  if (stored?.controlPlane && !wanted.controlPlane) throw guards.cannotBecomeWorker(wanted);
  if (seen.state === "configured") return planSeen(question, seen);
  if (seen.state === "foreign") throw guards.trustsOtherCa(wanted);
  if (!stored) return planNew(question);
  if (seen.state !== "blank") return planFromState(question, stored);
  if (asksForChange(stored, wanted)) throw guards.turnedBlank(wanted);
  const message = `was configured, and is now in maintenance mode. It is sent no secrets: ${guards.IS_IT_NEW}`;
  return planOf({ warnings: [warning("lost", wanted, message)] });
}

/** Whether the program wants something else of the machine than the state has. */
export function asksForChange(stored: MachineInputs, wanted: MachineInputs): boolean {
  return (
    stored.digest !== wanted.digest ||
    !isSameAddress(stored, wanted) ||
    stored.endpoint !== wanted.endpoint ||
    asksForUpgrade(stored.installer, wanted.installer)
  );
}

const warning = (kind: PlanWarningKind, { name }: MachineInputs, message: string): PlanWarning => ({
  kind,
  node: name,
  message,
});

const silence = ({ seen, wanted }: MachineQuestion, consequence: string) =>
  seen.state === "silent" ? [warning("silent", wanted, `did not answer, so ${consequence}`)] : [];

const joinEtcd = ({ name }: MachineInputs) => stepOf("etcd-join", name, "become a member of etcd");

/** A machine that is blank, or that may be. */
function planNew(question: MachineQuestion): MachinePlan {
  const { seen, wanted, drains, choice } = question;
  const { name, installer, fingerprint, controlPlane } = wanted;
  const after = readView(wanted.view);
  guards.refuseSecondEtcd(wanted, after, undefined, seen.state === "blank" && question.clusterHasEtcd);
  guards.refuseNewerKubelet(wanted, undefined, after, question.apiServer);
  const isBlank = seen.state === "blank";
  const failedInstall = isBlank ? seen.failedInstall : undefined;
  const may = (action: MachineStep["action"], verb: string) => stepOf(action, name, verb, true);
  const target = installer.version ? `Talos ${installer.version}` : "its image";
  const upgrades = installer.explicit && (isBlank || choice.osVersion === "patch" || choice.image);
  const steps = [
    stepOf("configure", name, "get its first config", !isBlank),
    ...(isBlank ? [] : [may("apply", "take its config in place of one that it has")]),
    ...(isBlank || !wanted.tryNetworkChanges ? [] : [may("try", "try a network change")]),
    ...(isBlank ? [] : [may("stage", "have its config staged")]),
    ...(upgrades || (!isBlank && drains) ? [may("drain", "be drained")] : []),
    ...(upgrades ? [may("upgrade", `be upgraded to ${target}, unless it runs that`)] : []),
    ...(upgrades || !isBlank ? [may("reboot", isBlank ? "reboot for the upgrade" : "reboot")] : []),
    ...(controlPlane ? [joinEtcd(wanted)] : []),
  ];
  const unverified = `${isBlank ? "is" : "may be"} sent the cluster's secrets in maintenance mode, unverified: no fingerprint is set`;
  return planOf({
    steps,
    warnings: [
      ...silence(question, "its plan is the most that `up` might do"),
      ...(failedInstall ? [warning("other", wanted, `is sent its config again, since ${failedInstall}`)] : []),
      ...(fingerprint || failedInstall ? [] : [warning("unverified", wanted, unverified)]),
    ],
  });
}

/** A machine that was not read is taken to be as the state has it. */
function planFromState(question: MachineQuestion, stored: MachineInputs): MachinePlan {
  const { wanted } = question;
  const samePolicy = stored.mode === wanted.mode && stored.onReboot === wanted.onReboot;
  if (!asksForChange(stored, wanted) && (samePolicy || !stored.awaitingBoot)) {
    return {
      ...planOf({ warnings: silence(question, "it was not compared with the program") }),
      awaitingBoot: stored.awaitingBoot,
    };
  }
  const [before, after] = [readView(stored.view), readView(wanted.view)];
  refuseConfig(question, before, after, true);
  const { installer } = stored;
  const version = installer.explicit ? installer.version : undefined;
  const running = {
    version: version ?? "",
    platform: "metal",
    schematic: schematicOfImage(installer.image),
    extensions: [],
  };
  const isAsked = asksForUpgrade(installer, wanted.installer);
  const upgrade = !isAsked
    ? undefined
    : version && !hasUnknown(wanted.installer)
      ? upgradeOf(question, {
          ...running,
          secureBoot: running.schematic ? installer.image.includes("-secureboot/") : undefined,
        })
      : wanted.installer;
  const outcome = deliver(question, {
    before,
    after,
    masked: true,
    progress: stored.digest !== wanted.digest ? "absent" : stored.awaitingBoot ? "staged" : "held",
    os: tryParseVersion(version) ?? tryParseVersion(stored.osVersion) ?? NEWEST_TALOS,
    runningVersion: version,
    owed: stored.awaitingBoot ?? [],
    upgrade,
  });
  const joins = wanted.controlPlane && !stored.controlPlane ? [joinEtcd(wanted)] : [];
  return {
    ...outcome,
    changes: stored.digest === wanted.digest ? [] : changedLines(stored.view, wanted.view),
    steps: [...outcome.steps, ...joins].map((step) => (question.seen.state === "silent" ? asPossible(step) : step)),
    warnings: [...silence(question, "its plan is made from the state"), ...outcome.warnings],
  };
}

function planSeen(question: MachineQuestion, seen: Sighting): MachinePlan {
  const { stored, wanted, claimant } = question;
  const { mark } = seen;
  guards.refuseTakeOver(wanted, seen, claimant, question.allowChanges);
  guards.refuseOtherRole(wanted, seen);
  const isExpected = [stored?.digest, wanted.digest].some(
    (digest) => digest === seen.activeDigest || digest === seen.persistentDigest,
  );
  if (stored && !isSameAddress(stored, wanted) && !isExpected && !isInterrupted(mark) && !question.hasNewSecrets) {
    throw guards.isAnotherMachine(wanted);
  }
  const edit = stored && handEditOf(seen, stored, question);
  if (edit) return planBesideHandEdit(question, stored, edit);

  const masked = hasUnknown([wanted.digest, question.hashKey]);
  const progress = progressOf(seen, question);
  const isAsStored = seen.activeDigest === stored?.digest;
  const activeView = () => (isAsStored ? stored.view : viewOf(seen.active, question));
  const before = masked ? readView(activeView()) : seen.active;
  const after = seen.activeDigest === wanted.digest ? before : masked ? readView(wanted.view) : question.config();
  refuseConfig(question, before, after, masked, seen);

  const upgrade = hasUnknown(wanted.installer) ? wanted.installer : upgradeOf(question, seen, seen);
  if (!upgrade && (progress !== "held" || stored?.osVersion !== wanted.osVersion)) {
    refuseReleaseNotInEffect(seen.version, wanted.osVersion, question.choice);
  }
  const outcome = deliver(question, {
    before,
    after,
    masked,
    progress,
    os: seen.os,
    runningVersion: seen.version,
    owed: owedBootOf(seen, stored),
    needsReboot: mark?.needsReboot === wanted.digest,
    upgrade,
  });
  const joins =
    wanted.controlPlane && !seen.hasEtcdData && (!stored || !isControlPlane(seen)) ? [joinEtcd(wanted)] : [];
  return {
    ...outcome,
    changes: progress === "absent" ? changedLines(activeView(), wanted.view) : [],
    steps: [...(outcome.steps.length > 0 ? outcome.steps : upkeep(question, seen)), ...joins],
    warnings: [...outcome.warnings, ...(upgrade ? [] : otherRelease(question, seen))],
  };
}

/** What an earlier run has left waiting for a boot. A staged config's fields show in the difference from the active one. */
function owedBootOf(seen: Sighting, stored: MachineInputs | undefined): string[] {
  const { mark, bootId, activeDigest } = seen;
  const fields = mark?.pendingIn === bootId && activeDigest === stored?.digest ? (stored.awaitingBoot ?? []) : [];
  const hasLeftEtcd = mark?.leaving && isControlPlane(seen) && !seen.hasEtcdData;
  return [...fields, ...(hasLeftEtcd ? ["etcd, which it had left"] : [])];
}

function progressOf(seen: Sighting, { stored, wanted }: MachineQuestion): Delivery["progress"] {
  const { activeDigest, persistentDigest, mark, bootId } = seen;
  const isUnreadablyStaged =
    !persistentDigest && (mark ? mark.pendingIn === bootId : stored?.awaitingBoot !== undefined);
  if (activeDigest === wanted.digest) {
    // Where Talos does not tell what the next boot uses, a config that was on its way may be there.
    const mayHoldOther =
      !persistentDigest && (isInterrupted(mark) || (isUnreadablyStaged && stored?.digest !== wanted.digest));
    return holds(seen, wanted.digest) && !mayHoldOther ? "held" : "unsaved";
  }
  return persistentDigest === wanted.digest || (isUnreadablyStaged && stored?.digest === wanted.digest)
    ? "staged"
    : "absent";
}

function planBesideHandEdit({ wanted }: MachineQuestion, stored: MachineInputs, fields: string): MachinePlan {
  const edit = `was edited outside the program (${fields})`;
  if (!asksForChange(stored, wanted)) {
    const message = `${edit}, and is left as it is. \`pulumi up --refresh\` shows the edit and undoes it`;
    return {
      ...planOf({ warnings: [warning("hand-edit", wanted, message)] }),
      leftAlone: message,
      awaitingBoot: stored.awaitingBoot,
    };
  }
  throw new ConfigError([
    {
      message: `${label(wanted)} ${edit}, and the program's change would erase that hand edit`,
      fix: "run `pulumi up --refresh` to see the edit in the preview; to keep it, put it in the program",
    },
  ]);
}

function refuseConfig(question: MachineQuestion, before: Config, after: Config, masked: boolean, seen?: Sighting) {
  const { wanted } = question;
  if (before === after) return;
  if (seen) guards.refuseSecondEtcd(wanted, after, seen, question.clusterHasEtcd);
  else if (!question.stored?.controlPlane) guards.refuseSecondEtcd(wanted, after, undefined, true);
  if (seen) guards.refuseInertKernelArguments(wanted, seen, before, after);
  guards.refuseNewerKubelet(wanted, before, after, question.apiServer);
  const objections = breakingChanges({ before, after, masked, identity: seen?.identity, rotating: question.rotating });
  const named = objections.map((each) => ({ ...each, message: `${label(wanted)}: ${each.message}` }));
  refuseUnlessAllowed(named, question.allowChanges);
}

function upgradeOf(question: MachineQuestion, running: RunningImage, seen?: Sighting) {
  const { stored, wanted, choice, wasBlank, allowChanges } = question;
  const configured = seen && installerImageIn(seen.active);
  const unfinished = seen?.mark?.upgrade;
  const isOurRelease = seen?.mark?.upgradedTo === running.version && stored?.installer.version !== undefined;
  return planUpgrade({
    running,
    stored: stored && (isOurRelease ? { ...stored.installer, version: running.version } : stored.installer),
    wanted: wanted.installer,
    choice,
    wasBlank,
    unfinished,
    bootId: seen?.bootId,
    configured,
    allowChanges,
  });
}

function installerImageIn(config: Config): string | undefined {
  const image =
    valueAt(findDocument(config, "UnattendedInstallConfig"), ["installer", "image"]) ??
    valueAt(config[0], ["machine", "install", "image"]);
  return typeof image === "string" ? image : undefined;
}

function deliver(
  { wanted, drains, skipsDrain, wasBlank }: MachineQuestion,
  delivery: Omit<Delivery, "wanted" | "drains" | "skipsDrain">,
) {
  try {
    // A machine that has only just been installed serves nothing that a reboot could disturb.
    return planDelivery({
      ...delivery,
      wanted: wasBlank ? { ...wanted, onReboot: "reboot" } : wanted,
      drains,
      skipsDrain,
    });
  } catch (error) {
    // An unknown value may turn out to be the old one, and `up` plans again.
    if (!(error instanceof ConfigError && isUnknown(wanted.digest))) throw error;
    return { steps: [], warnings: [warning("other", wanted, `may fail: ${error.message}`)] };
  }
}

/** For a machine that has what the program wants. */
function upkeep({ stored, wanted, claimant }: MachineQuestion, { mark, canBeMarked }: Sighting): MachineStep[] {
  if (isInterrupted(mark)) return [stepOf("resume", wanted.name, "have its interrupted change finished")];
  // State of format 1 has no owner, and updating the package must write to no machine.
  const staysUnmarked = stored && stored.owner === undefined && !mark;
  if (!canBeMarked || staysUnmarked || (mark && mark.owner === claimant.owner)) return [];
  return [stepOf("claim", wanted.name, "be marked as this stack's, and keep the config that it has")];
}

function otherRelease({ stored, wanted }: MachineQuestion, { version }: Sighting): PlanWarning[] {
  const { explicit, version: named } = wanted.installer;
  if (!explicit || named === undefined || named === version) return [];
  const way = isOlder(version, named)
    ? "`pulumi up --refresh` upgrades it"
    : "To keep that release, name it in osVersion";
  const message = `runs Talos ${version}, not the program's ${named}, and is left on it. ${way}`;
  return [warning(stored ? "hand-edit" : "other", wanted, message)];
}
