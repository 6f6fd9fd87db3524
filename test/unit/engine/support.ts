import { applyPatches } from "../../../provider/config/patch";
import { ConfigError } from "../../../provider/core/problem";
import { parseVersion } from "../../../provider/core/version";
import { loadConfig } from "../../../provider/config/yaml";

export const on = (version, allowUnknown) => ({ osVersion: parseVersion(version, "osVersion"), allowUnknown });

/** Applies patches to a config that is YAML text. */
export const patch = (config, patches, target = on("1.14")) =>
  applyPatches(loadConfig(config, target), patches, target);

/** The problems that `action` throws. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
  throw new Error("nothing was refused");
}

/** A document other than v1alpha1, as an object patch. */
export const doc = (kind, fields = {}) => ({ apiVersion: "v1alpha1", kind, ...fields });
