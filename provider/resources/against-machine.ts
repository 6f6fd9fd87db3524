// The part of a ConfigApply's check that no offline tool can make.
import { readView } from "../config/redact";
import { parseAddress } from "../config/api-address";
import { ConfigError } from "../core/problem";
import { hasUnknown, isUnknown } from "../core/unknown";
import { equalValues } from "../core/value";
import { parseVersion } from "../core/version";
import { readConfig } from "../operations/look";
import { readHardware } from "../operations/machine-facts";
import { NETWORK_WITH_DEPENDENTS, valuesOf } from "../plan/graft";
import { checkHardware } from "../plan/hardware";
import type { MachineInputs } from "../plan/machine-inputs";
import { label } from "../plan/peer";
import type { PlanWarning } from "../plan/plan";
import type { Sight } from "../plan/sight";
import type { CheckContext } from "./lifecycle";
import { type Reach, surveyingOf } from "./reach";

/** Throws if the config names a disk or a link that the machine lacks, or takes away the address that we dial. */
export async function checkAgainstMachine(
  context: CheckContext<Reach>,
  wanted: MachineInputs,
  text: string,
  seen: Sight,
): Promise<PlanWarning[]> {
  if ((seen.state !== "blank" && seen.state !== "configured") || hasUnknown([wanted.osVersion, wanted.fingerprint]))
    return [];
  const config = isUnknown(text) ? readView(wanted.view) : readConfig(undefined, text, wanted.osVersion);
  const active = seen.state === "configured" ? seen.active : undefined;
  if (active && equalValues(valuesOf(active, NETWORK_WITH_DEPENDENTS), valuesOf(config, NETWORK_WITH_DEPENDENTS)))
    return [];
  const machine = await readHardware(surveyingOf(context), wanted, seen);
  if (!machine) return [];
  const osVersion = parseVersion(wanted.osVersion, "osVersion");
  const { errors, warnings } = checkHardware({
    config,
    osVersion,
    machine,
    active,
    host: parseAddress(wanted.node).host,
  });
  if (errors.length > 0)
    throw new ConfigError(errors.map((problem) => ({ ...problem, source: { name: label(wanted) } })));
  return warnings.map((problem) => ({ kind: "other", node: wanted.name, message: `has ${String(problem)}` }));
}
