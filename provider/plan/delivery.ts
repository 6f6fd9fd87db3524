// The steps that take a configured machine to its config and its release, with at most one reboot.
import type { Config } from "../config/document";
import { forecastReboot, type RebootForecast } from "../config/reboot";
import { validate } from "../config/validate";
import { emitConfig, loadConfig } from "../config/yaml";
import { ConfigError } from "../core/problem";
import { isUnknown } from "../core/unknown";
import { isList, valueAt } from "../core/value";
import { tryParseVersion, type Version } from "../core/version";
import { changes, graft, INSTALL, NETWORK, NETWORK_WITH_DEPENDENTS, partNamed } from "./graft";
import { isOlder } from "./installer";
import type { MachineInputs } from "./machine-inputs";
import type { MachinePlan, MachineStep } from "./machine-question";
import { type PlanAction, type PlanWarning, stepOf } from "./plan";
import { hasLifecycleService, hasOneCallUpgrade } from "./releases";
import type { Upgrade } from "./upgrade";

export interface Delivery {
  readonly wanted: MachineInputs;
  readonly before: Config;
  readonly after: Config;
  /** Both are views, so they serve for a forecast alone. */
  readonly masked: boolean;
  /** `held`: active and stored. `unsaved`: active alone, as during a trial. `staged`: stored alone. */
  readonly progress: "absent" | "staged" | "unsaved" | "held";
  readonly os: Version;
  readonly runningVersion?: string;
  /** Fields of an earlier change that still wait for a boot. */
  readonly owed: readonly string[];
  /** Talos has refused this config without a reboot. */
  readonly needsReboot?: boolean;
  readonly upgrade?: Upgrade;
  readonly drains: boolean;
  readonly skipsDrain?: boolean;
}

type Outcome = Pick<MachinePlan, "steps" | "warnings" | "awaitingBoot">;

/** Throws when the change needs a reboot that the policy forbids. */
export function planDelivery(delivery: Delivery): Outcome {
  const found = forecastReboot(delivery.before, delivery.after, delivery.os);
  const outcome = deliver(delivery, found);
  if (found.waitsForInstall.length === 0) return outcome;
  const message =
    `has a change that only the installer reads: ${found.waitsForInstall.join(", ")}. An upgrade brings in kernel ` +
    "arguments, and nothing but a reset moves an installed system";
  return { ...outcome, warnings: [...outcome.warnings, pending(delivery.wanted, message)] };
}

function deliver(delivery: Delivery, found: Forecast): Outcome {
  const { wanted, before, after, progress, owed, upgrade } = delivery;
  const forecast = {
    reboot: found.reboot.length === 0 && delivery.needsReboot ? ["this config"] : found.reboot,
    waitsForBoot: [...new Set([...owed, ...found.waitsForBoot])],
  };
  if (upgrade) return { steps: withUpgrade(delivery, upgrade, forecast), warnings: [] };

  const fields = [...forecast.reboot, ...forecast.waitsForBoot];
  const isActive = progress === "held" || progress === "unsaved";
  const way = isActive && (fields.length === 0 || wanted.mode !== "auto") ? "apply" : chooseWay(wanted, forecast);
  const cause = fields.length > 0 ? ` for ${fields.join(", ")}` : "";
  if (way === "reboot") {
    const reboot = step(delivery, "reboot", `reboot${cause}`, progress === "held" ? undefined : "wanted");
    return { steps: [...networkTrial(delivery, after), ...drain(delivery), reboot], warnings: [] };
  }
  if (way === "stage" && !isActive) {
    const steps = progress === "staged" ? [] : [step(delivery, "stage", `have its config staged${cause}`, "wanted")];
    const untried = changes(before, after, NETWORK) ? ". Its network changes cannot be tried first" : "";
    return {
      steps,
      warnings: [pending(wanted, `has a staged config, which is pending until its next boot${untried}`)],
      awaitingBoot: fields,
    };
  }
  const steps = progress === "held" ? [] : [applyNow(delivery)];
  if (fields.length === 0) return { steps, warnings: [] };
  const message = `has a change that waits for a boot: ${fields.join(", ")}. It is pending until its next boot`;
  return { steps, warnings: [pending(wanted, message)], awaitingBoot: fields };
}

function chooseWay({ mode, onReboot }: MachineInputs, forecast: Forecast): "apply" | "stage" | "reboot" {
  if (mode === "staged") return "stage";
  if (mode === "reboot") return "reboot";
  const fields = mode === "auto" && onReboot ? [...forecast.reboot, ...forecast.waitsForBoot] : forecast.reboot;
  if (fields.length === 0) return "apply";
  if (mode !== "auto") throw refusal(fields, `mode is "${mode}"`, 'set mode to "auto" or "staged"');
  if (onReboot === "fail") throw refusal(fields, 'onReboot is "fail"', 'set onReboot to "reboot" or "stage"');
  return onReboot ?? "reboot";
}

type Forecast = Pick<RebootForecast, "reboot" | "waitsForBoot">;

function refusal(fields: readonly string[], because: string, fix: string): ConfigError {
  return new ConfigError([{ message: `the change to ${fields.join(", ")} needs a reboot, but ${because}`, fix }]);
}

const pending = ({ name }: MachineInputs, message: string): PlanWarning => ({ kind: "pending", node: name, message });

function step({ wanted }: Delivery, action: PlanAction, verb: string, config?: MachineStep["config"]): MachineStep {
  return { ...stepOf(action, wanted.name, verb), config };
}

const triesNetwork = ({ wanted }: Delivery) => wanted.mode === "try" || wanted.tryNetworkChanges;

function trial(delivery: Delivery, what: string, config: Config | "wanted"): MachineStep {
  const verb = `try ${what}, and roll it back after ${delivery.wanted.tryTimeout}s if it is cut off`;
  return step(delivery, "try", verb, config);
}

function applyNow(delivery: Delivery): MachineStep {
  const { wanted, before, after, progress } = delivery;
  const isTried = wanted.mode === "try" || (wanted.tryNetworkChanges && changes(before, after, NETWORK));
  return isTried && progress !== "unsaved"
    ? trial(delivery, "the change", "wanted")
    : step(delivery, "apply", "take its config without a reboot", "wanted");
}

/** A config that needs a reboot cannot be tried, so its network settings are tried alone, on the active config. */
function networkTrial(delivery: Delivery, target: Config): MachineStep[] {
  const { before } = delivery;
  if (!triesNetwork(delivery) || !changes(before, target, NETWORK)) return [];
  return [trial(delivery, "its network change first", graft(before, target, NETWORK_WITH_DEPENDENTS))];
}

function drain(delivery: Delivery): MachineStep[] {
  return delivery.drains ? [step(delivery, "drain", "be drained")] : [];
}

/** What needs a boot is staged before the upgrade, so that one reboot serves both. */
function withUpgrade(delivery: Delivery, upgrade: Upgrade, forecast: Forecast): MachineStep[] {
  const { wanted, before, after, progress } = delivery;
  if (wanted.onReboot === "fail")
    throw refusal(["the Talos release"], 'onReboot is "fail"', 'set onReboot to "reboot"');
  const upgrading = upgradeSteps(delivery, upgrade);
  const draining =
    delivery.drains || !upgradesInOneCall(delivery)
      ? drain(delivery)
      : [{ ...step(delivery, "drain", "be drained by Talos"), byTalos: true as const }];
  if (progress === "held") return [...draining, ...upgrading];

  const fields = [...forecast.reboot, ...forecast.waitsForBoot];
  const isReadable = runsOn(after, delivery);
  if (isReadable && fields.length === 0) return [applyNow(delivery), ...draining, ...upgrading];

  const booted = isReadable ? after : bootPart(delivery, upgrade);
  const trials = networkTrial(delivery, booted);
  const active = trials.length > 0 ? graft(before, booted, NETWORK_WITH_DEPENDENTS) : before;
  const forInstaller = graft(active, booted, INSTALL);
  const settings = (config: Config) => graft(config, [], { fields: [["machine", "install", "image"]] });
  const informs = changes(settings(active), settings(forInstaller), INSTALL) && runsOn(forInstaller, delivery);
  const staged = isReadable ? "wanted" : booted;
  return [
    ...trials,
    ...(informs ? [step(delivery, "apply", "take the installer's settings", forInstaller)] : []),
    ...draining,
    ...(booted === before ? [] : [step(delivery, "stage", "have its config staged for the upgrade's reboot", staged)]),
    ...upgrading,
    ...(isReadable ? [] : [applyNow({ ...delivery, before: booted, progress: "absent" })]),
  ];
}

/**
 * LifecycleService neither drains nor passes the config's kernel arguments to the installer. So the older call serves
 * where we cannot drain, and where the machine would lose those arguments.
 */
function upgradesInOneCall({ os, after, drains, skipsDrain }: Delivery): boolean {
  if (!hasLifecycleService(os)) return true;
  const kernelArgs = valueAt(after[0], ["machine", "install", "extraKernelArgs"]);
  const hasKernelArgs = isList(kernelArgs) ? kernelArgs.length > 0 : isUnknown(kernelArgs);
  return hasOneCallUpgrade(os) && (hasKernelArgs || !(drains || skipsDrain));
}

function upgradeSteps(delivery: Delivery, upgrade: Upgrade): MachineStep[] {
  const [from, to] = [delivery.runningVersion, upgrade.version];
  const direction = from && to && isOlder(to, from) ? "downgraded" : "upgraded";
  const target = !to || to === from ? "to the new image" : from ? `from Talos ${from} to ${to}` : `to Talos ${to}`;
  return [
    { ...step(delivery, "upgrade", `be ${direction} ${target}`), upgrade, inOneCall: upgradesInOneCall(delivery) },
    step(delivery, "reboot", "reboot for the upgrade"),
  ];
}

/** Of a config that only the new release can read, the part that needs a boot, on the active config. */
function bootPart(delivery: Delivery, upgrade: Upgrade): Config {
  const { before, after } = delivery;
  const next = tryParseVersion(upgrade.version) ?? delivery.os;
  const needed = (from: Config) => {
    const { reboot, waitsForBoot } = forecastReboot(from, after, next);
    return [...reboot, ...waitsForBoot];
  };
  const fields = needed(before);
  if (fields.length === 0) return before;
  const first = graft(before, after, partNamed(fields));
  // A forecast that names a reboot leaves out what merely waits for one.
  const booted = graft(first, after, partNamed(needed(first)));
  if (needed(booted).length === 0 && runsOn(booted, delivery)) return booted;
  throw new ConfigError([
    {
      message: `the change to ${fields.join(", ")} needs a reboot of its own, since the running Talos cannot read it`,
      fix: "upgrade Talos in one `up`, and make this change in the next",
    },
  ]);
}

/** Whether the running release takes this config. A view cannot be checked, and is taken to be fine. */
function runsOn(config: Config, { os, masked }: Delivery): boolean {
  if (masked) return true;
  try {
    const loaded = loadConfig(emitConfig(config), { osVersion: os });
    return validate(loaded, { osVersion: os, mode: "cloud", knownBreakage: false, onNode: true }).errors.length === 0;
  } catch (error) {
    if (error instanceof ConfigError) return false;
    throw error;
  }
}
