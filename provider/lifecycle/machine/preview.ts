// What a preview says of one machine, from its old and new inputs alone.
import { ConfigError } from "../../core/problem";
import { forecastReboot } from "../../config/reboot";
import { readView } from "../../config/redact";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { NEWEST_TALOS, tryParseVersion } from "../../core/version";
import type { Checked, Report } from "../lifecycle";
import { describeChanges } from "./changes";
import { asksForUpgrade, isOlder, isOtherBuild, schematicOfImage } from "./installer";
import { changesNetwork, type Plan, planChange, refuseUpgradeByPolicy } from "./plan";
import { accessOf, isReplaced, type MachineInputs } from "./state";

export function previewMachine(olds: MachineInputs | undefined, news: MachineInputs): Checked<MachineInputs> {
  const changes = describeChanges(olds, news);
  if (!olds) return { report: changes };
  if (isReplaced(olds, news)) return { report: merge(changes, describeReplacement(olds, news)) };
  if (olds.controlPlane && news.controlPlane === false) {
    const message = "a control plane cannot become a worker in place: its etcd member would be left behind";
    throw new ConfigError([{ message, fix: "remove the node, then add it again as a worker" }]);
  }
  const upgrade = describeUpgrade(olds, news);
  const { report, awaitingBoot } = describeApply(olds, news);
  return {
    inputs: { ...news, awaitingBoot: upgrade.upgrades ? undefined : awaitingBoot },
    report: merge(changes, describeMove(olds, news), report, upgrade, describeNewSecrets(olds, news)),
  };
}

function merge(...reports: Report[]): Report {
  return reports.reduce((all, report) => ({
    ...all,
    ...report,
    notes: [...(all.notes ?? []), ...(report.notes ?? [])],
    warnings: [...(all.warnings ?? []), ...(report.warnings ?? [])],
  }));
}

function describeReplacement(olds: MachineInputs, news: MachineInputs): Report {
  const why = isUnknown(news.machineId) ? "may be a new machine: its machineId is unknown" : "is a new machine";
  const resets = olds.cluster && olds.onDestroy === "reset" && news.onDestroy === "reset";
  return {
    notes: [`${why}, and gets the whole config${resets ? "; the old machine is reset if it still answers" : ""}`],
  };
}

function describeMove(olds: MachineInputs, news: MachineInputs): Report {
  return olds.node === news.node && olds.endpoint === news.endpoint ? {} : { notes: ["is reached at a new address"] };
}

function describeNewSecrets(olds: MachineInputs, news: MachineInputs): Report {
  if (olds.access === news.access) return {};
  if (!isUnknown(news.access) && accessOf(olds).ca.crt === accessOf(news).ca.crt) return {};
  const warning =
    "is given other secrets than it was configured with, so `up` will fail unless the machine already trusts them. " +
    "If the ClusterSecrets was renamed, give it an alias";
  return { warnings: [warning] };
}

function describeApply(olds: MachineInputs, news: MachineInputs): { report: Report; awaitingBoot?: readonly string[] } {
  const samePolicy = olds.mode === news.mode && olds.onReboot === news.onReboot;
  if (olds.digest === news.digest && (samePolicy || !olds.awaitingBoot)) {
    return { report: {}, awaitingBoot: olds.awaitingBoot };
  }
  const [before, after] = [readView(olds.view), readView(news.view)];
  const running = tryParseVersion(olds.installer.explicit ? olds.installer.version : undefined);
  const forecast = forecastReboot(before, after, running ?? tryParseVersion(olds.osVersion) ?? NEWEST_TALOS);
  const reboot = [...new Set([...(olds.awaitingBoot ?? []), ...forecast.reboot])];
  let plan: Plan;
  try {
    plan = planChange(news, { ...forecast, reboot }, changesNetwork(before, after));
  } catch (error) {
    // An unknown value may turn out to be the old one. `up` checks again.
    if (error instanceof ConfigError && isUnknown(news.digest))
      return { report: { warnings: [`may fail: ${error.message}`] } };
    throw error;
  }
  const waiting = forecast.waitsForBoot.map((field) => `has a change that waits for a boot: ${field}`);
  const report = { notes: [...waiting, ...describePlan(plan, news)], reboots: plan.action === "reboot" };
  return { report, awaitingBoot: plan.action === "stage" ? plan.fields : undefined };
}

function describePlan({ action, fields }: Plan, { tryTimeout }: MachineInputs): string[] {
  const cause = fields.length > 0 ? ` for ${fields.join(", ")}` : "";
  if (action === "reboot") return [`will reboot${cause}`];
  if (action === "stage") return [`will have the config staged${cause}: it is pending until the next boot`];
  return action === "try" ? [`will try the change, and roll it back after ${tryTimeout}s if it is cut off`] : [];
}

function describeUpgrade({ installer: from }: MachineInputs, news: MachineInputs): Report {
  const to = news.installer;
  if (hasUnknown(to)) return to.explicit ? { notes: ["may be upgraded: its installer image is unknown"] } : {};
  if (!asksForUpgrade(from, to)) return {};
  const upgrade = { reboots: true, upgrades: true };
  const target = to.version ? `Talos ${to.version}` : "the new image";
  if (!from.explicit)
    return { ...upgrade, notes: [`will be upgraded or downgraded to ${target}, unless it runs that already`] };

  // After a refresh, `from.version` is the release that the machine runs.
  const sameRelease = to.version !== undefined && from.version === to.version;
  const schematics = [from, to].map(({ image }) => schematicOfImage(image));
  const otherSchematic = !schematics.includes(undefined) && schematics[0] !== schematics[1];
  if (sameRelease && !isOtherBuild(from, to) && !otherSchematic) return { notes: [`already runs ${target}`] };
  refuseUpgradeByPolicy(news);
  if (sameRelease || !from.version || !to.version) {
    return { ...upgrade, notes: [`will be upgraded to ${sameRelease ? "the new image" : target}, and reboot`] };
  }
  const jump = `from Talos ${from.version} to ${to.version}, and reboot`;
  return isOlder(to.version, from.version)
    ? { ...upgrade, warnings: [`will be downgraded ${jump}`] }
    : { ...upgrade, notes: [`will be upgraded ${jump}`] };
}
