import { ConfigError } from "../core/problem";
import { validate } from "../config/validate";
import { loadConfig } from "../config/yaml";
import type { Machine } from "./machine/machine";
import { readSettings, type Settings } from "./settings";

/** Decodes a config as the machine's release does. Throws `ConfigError`. */
export function decode(machine: Machine, text: string): Settings {
  const osVersion = machine.os.version;
  const config = loadConfig(text, { osVersion, allowUnknown: true });
  return readSettings(text, config, osVersion);
}

/** Talos's own verdict, without this package's stricter rules. Returns the warnings, or throws `ConfigError`. */
export function check(machine: Machine, { config }: Settings): string[] {
  // Only a metal machine needs install instructions, and up to 1.12 maintenance mode wants them in any case.
  const installed = machine.installed && (machine.config !== undefined || machine.release.oneApiServer);
  const mode = machine.facts.platform.platform === "metal" && !installed ? "metal" : "cloud";
  const { errors, warnings } = validate(config, {
    osVersion: machine.os.version,
    mode,
    knownBreakage: false,
    onNode: true,
  });
  if (errors.length > 0) throw new ConfigError(errors);
  return warnings.map(String);
}
