import { createTwoFilesPatch } from "diff";
import { fromWireMode, toMilliseconds, type WireApplyMode } from "../../clients/talos/wire";
import { ConfigError, type Problem } from "../../core/problem";
import { forecastReboot } from "../../config/reboot";
import { check, decode } from "../load";
import { installDiskOf } from "../machine/disks";
import { installUnattended, leaveMaintenance } from "../machine/install";
import type { Machine } from "../machine/machine";
import { reboot } from "../machine/sequences";
import { Refusal } from "../refusal";
import { PROMOTABLE_VOLUMES, type Settings } from "../settings";
import { ADMIN, type Handlers, only } from "./handler";

const TRY_TIMEOUT_MS = 60_000;

const DETAILS: Record<Exclude<WireApplyMode, "AUTO">, string> = {
  REBOOT: "Applied configuration with a reboot",
  NO_REBOOT: "Applied configuration without a reboot",
  TRY: "Applied configuration without a reboot",
  STAGED: "Staged configuration to be applied after the next reboot",
};

type Mode = keyof typeof DETAILS;

export const applyCalls: Handlers<"ApplyConfiguration"> = {
  ApplyConfiguration: {
    roles: ADMIN,
    inMaintenance: true,
    writes: true,
    run({ data, mode, dryRun, tryModeTimeout }, { machine }) {
      const boot = machine.boot!;
      const insecure = !machine.config;
      const oldMaintenance = insecure && !machine.release.oneApiServer;
      refuseMode(machine, mode, oldMaintenance);
      // As in Talos, even a dry run or an invalid config confirms a config that is being tried.
      if (mode !== "TRY") clearTimeout(boot.revertTimer);

      const { settings, warnings } = load(machine, data.toString(), oldMaintenance);
      const { used, why } = oldMaintenance ? { used: "REBOOT" as const, why: "" } : chooseMode(machine, mode, settings);
      const changed = settings.text !== boot.active?.text;
      machine.record({ type: "apply", mode: fromWireMode(mode), used: fromWireMode(used), insecure, changed, dryRun });
      if (dryRun) {
        const summary = oldMaintenance
          ? "Node is running in maintenance mode and does not have a config yet."
          : `${DETAILS[used]} (skipped in dry-run).\nConfig diff:\n\n${diff(machine, settings)}`;
        return only({ mode: used, warnings: [], modeDetails: `Dry run summary:\n${summary}` });
      }

      const timeoutMs = tryModeTimeout ? toMilliseconds(tryModeTimeout) : TRY_TIMEOUT_MS;
      takeEffect(machine, settings, oldMaintenance ? "NO_REBOOT" : used, timeoutMs);
      const revert = `\nThe config is applied in 'try' mode and will be automatically reverted back in ${timeoutMs / 1000}s`;
      const modeDetails = oldMaintenance ? "" : DETAILS[used] + (used === "TRY" ? revert : why);
      return only({ mode: used, warnings, modeDetails });
    },
  },
};

function refuseMode(machine: Machine, mode: WireApplyMode, oldMaintenance: boolean): void {
  if (typeof mode !== "string")
    throw new Refusal("INVALID_ARGUMENT", "incorrect mode specified for the apply config call");
  if (oldMaintenance && (mode === "NO_REBOOT" || mode === "STAGED")) {
    const message = `apply configuration --mode='${fromWireMode(mode)}' is not supported in maintenance mode`;
    throw new Refusal("UNIMPLEMENTED", message);
  }
  if (mode === "REBOOT" && machine.config && !machine.release.hasRebootMode) {
    throw new Refusal("UNIMPLEMENTED", "the REBOOT mode is not supported, please use AUTO or NO_REBOOT modes instead");
  }
  if (machine.release.locksApply && machine.boot?.sequence?.byApply) {
    throw new Refusal("FAILED_PRECONDITION", "another apply configuration is already in progress");
  }
}

function load(machine: Machine, text: string, oldMaintenance: boolean) {
  const settings = refusing(
    () => decode(machine, text),
    ({ problems: [first] }) => {
      const message = decodingError(first!, text);
      return oldMaintenance
        ? new Refusal("UNKNOWN", `failed to parse config: ${message}`)
        : new Refusal("INVALID_ARGUMENT", message);
    },
  );
  if (machine.config && !settings.type) {
    const message =
      "the applied machine configuration doesn't contain v1alpha1 config, did you mean to patch the machine config instead?";
    throw new Refusal("INVALID_ARGUMENT", message);
  }
  const warnings = refusing(
    () => check(machine, settings),
    ({ problems }) => {
      const head = `${oldMaintenance ? "configuration validation failed: " : ""}${problems.length} error`;
      const items = problems.map((problem) => `\t* ${String(problem)}\n`).join("");
      return new Refusal("INVALID_ARGUMENT", `${head}${problems.length > 1 ? "s" : ""} occurred:\n${items}\n`);
    },
  );
  checkAgainstDisks(machine, settings);
  return { settings, warnings };
}

/** Talos quotes the YAML at fault, and so does this, so that tests can see whether a client passes it on. */
function decodingError({ message, document = "v1alpha1", path = "", source }: Problem, text: string): string {
  const line = source?.line;
  if (!line && message.includes("empty")) return "config not found";
  const name =
    document === "v1alpha1" ? "/v1alpha1/" : `v1alpha1/${document.includes("/") ? document : `${document}/`}`;
  const head = `error decoding document ${name} (line ${line ?? 1}):`;
  const excerpt = text.split("\n")[(line ?? 0) - 1]?.trim() ?? "";
  if (!/^unknown (field|kind)|came with Talos/.test(message)) return `${head} ${path} ${message}\n${excerpt}`;
  if (path === "kind") return `${head} "${document.split("/")[0]}" "v1alpha1": not registered`;
  const parents = path
    .replace(/\[\d+\]/g, "")
    .split(".")
    .slice(0, -1);
  const lines = [...parents.map((key) => `${key}:`), excerpt].map((each, depth) => "    ".repeat(depth) + each);
  return `${head} unknown keys found during decoding:\n${lines.join("\n")}\n`;
}

function checkAgainstDisks(machine: Machine, { install, partitionedVolumes }: Settings): void {
  if (!machine.installed && install?.match && !install.unattended && !installDiskOf(machine, install)) {
    throw new Refusal("INVALID_ARGUMENT", `no disks matched the expression: ${install.match}`);
  }
  if (!machine.workloads || !machine.release.hasPromotableVolumes) return;
  for (const label of PROMOTABLE_VOLUMES) {
    const [current, requested] = [machine.partitions.has(label), partitionedVolumes.includes(label)].map((own) =>
      own ? "partition" : "directory",
    );
    if (current === requested) continue;
    const change = `(current: ${current}, requested: ${requested})`;
    throw new Refusal(
      "INVALID_ARGUMENT",
      `the backing of the "${label}" system volume cannot be changed after creation ${change}`,
    );
  }
}

function refusing<Result>(work: () => Result, refusal: (error: ConfigError) => Refusal): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof ConfigError ? refusal(error) : error;
  }
}

function chooseMode(machine: Machine, mode: WireApplyMode, settings: Settings): { used: Mode; why: string } {
  const { config } = machine;
  if (mode === "STAGED" || (mode === "REBOOT" && config)) return { used: mode, why: "" };
  if (!config || forecastReboot(config.config, settings.config, machine.os.version).reboot.length === 0) {
    return { used: mode === "TRY" ? mode : "NO_REBOOT", why: "" };
  }
  const why = `this config change can't be applied in immediate mode\ndiff:\n${diff(machine, settings)}`;
  if (mode !== "AUTO") throw new Refusal("INVALID_ARGUMENT", why);
  return { used: "REBOOT", why: `: ${why}` };
}

function diff(machine: Machine, { text }: Settings): string {
  const before = machine.boot?.active?.text ?? "";
  return before === text ? "No changes." : createTwoFilesPatch("a", "b", before, text).replace(/^=+\n/, "");
}

export function takeEffect(machine: Machine, settings: Settings, mode: Mode, tryTimeoutMs = TRY_TIMEOUT_MS): void {
  const boot = machine.boot!;
  const [before, wasConfigured] = [boot.active, machine.config !== undefined];
  if (mode !== "TRY") machine.stored = boot.persistent = settings;
  if (mode === "REBOOT") reboot(machine, "apply");
  if (mode === "REBOOT" || mode === "STAGED") return;

  boot.active = settings;
  if (mode === "TRY" && wasConfigured) {
    clearTimeout(boot.revertTimer);
    boot.revertTimer = setTimeout(() => {
      boot.active = before;
      machine.record({ type: "revert" });
      machine.changed();
    }, tryTimeoutMs);
  }
  if (!wasConfigured && machine.config) return leaveMaintenance(machine);
  installUnattended(machine);
  machine.changed();
}
