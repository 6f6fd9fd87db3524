import { isDeepStrictEqual } from "node:util";
import { createPatch } from "diff";
import { applyPatches } from "../../../provider/config/patch";
import { ConfigError } from "../../../provider/core/problem";
import { validate } from "../../../provider/config/validate";
import { emitConfig, loadConfig } from "../../../provider/config/yaml";
import { asData, TALOSCTL, talosctlConfig, talosctlPatch, talosctlRefusal } from "../../support/talosctl";

const configs = new Map();

function ourPatch(base, patches) {
  if (!configs.has(base)) configs.set(base, loadConfig(base, TALOSCTL));
  try {
    const { config } = applyPatches(configs.get(base), patches, TALOSCTL);
    return { config, text: emitConfig(config) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { refusal: error.message };
  }
}

/**
 * Runs one case through talosctl and through us. The outcome is `accepted` or `refused` where we agree. Else it is
 * `lenient` (only we accept), `strict` (only talosctl accepts) or `different` (both patch, to different configs).
 */
export async function compare({ contract, machineType, patches, mode = "metal", strict = false }) {
  const base = await talosctlConfig(contract, machineType);
  const theirs = await talosctlPatch(base, patches);
  const ours = ourPatch(base, patches);
  if (theirs.refusal !== undefined) {
    return ours.refusal ? { outcome: "refused" } : { outcome: "lenient", stage: "patch", detail: theirs.refusal };
  }
  const refusal = await talosctlRefusal(theirs.text, { mode, strict });
  if (ours.refusal) {
    // talosctl writes some configs that it cannot read back. We refuse those at once.
    const unreadable = refusal !== undefined && (await talosctlPatch(theirs.text, ["debug: null"])).refusal;
    return unreadable ? { outcome: "refused" } : { outcome: "strict", stage: "patch", detail: ours.refusal };
  }
  if (ours.text !== theirs.text && !isDeepStrictEqual(asData(ours.text), asData(theirs.text))) {
    return {
      outcome: "different",
      stage: "patch",
      detail: createPatch("", theirs.text, ours.text, "", "", { context: 1 }),
    };
  }
  const { errors } = validate(ours.config, { ...TALOSCTL, mode, strict, knownBreakage: false });
  if (refusal !== undefined) {
    return errors.length > 0 ? { outcome: "refused" } : { outcome: "lenient", stage: "validate", detail: refusal };
  }
  return errors.length > 0
    ? { outcome: "strict", stage: "validate", detail: errors.join("\n") }
    : { outcome: "accepted" };
}
