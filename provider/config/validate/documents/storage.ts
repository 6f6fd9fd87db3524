import { checkExpression } from "../cel";
import type { Context, DocumentRules } from "../context";
import type { Field } from "../field";
import { checkSizeOrder } from "./volumes";

export const STORAGE_RULES: DocumentRules = {
  LVMVolumeGroupConfig: (group, context) => checkPool(group, 63, context),
  RAIDArrayConfig: (array, context) => checkPool(array, 32, context),
  LVMLogicalVolumeConfig(volume) {
    checkName(volume, 63);
    checkRaidOption(volume, "mirrors", ["raid1", "raid10"], 1);
    checkRaidOption(volume, "stripes", ["raid0", "raid10"], 2);
    const provisioning = volume.get("provisioning");
    provisioning.get("volumeGroup").require("the name of an LVMVolumeGroupConfig");
    const max = provisioning.get("maxSize").require("a size such as 50GiB, or a percentage");
    if (max.text?.startsWith("-")) max.error("cannot be negative", "give a size such as 50GiB, or a percentage");
    checkSizeOrder(provisioning.get("minSize"), max);
  },
};

function checkName(document: Field, maxLength: number): void {
  const isValid = (name: string) => /^[\w-]+$/.test(name) && name.length <= maxLength;
  const fix = `use 1 to ${maxLength} ASCII letters, digits, hyphens and underscores`;
  document.get("name").expect(isValid, "a valid name", fix);
}

function checkPool(pool: Field, maxNameLength: number, context: Context): void {
  checkName(pool, maxNameLength);
  checkExpression(pool.get("provisioning", "volumeSelector", "match"), "volume", context, "required");
}

function checkRaidOption(volume: Field, key: string, types: string[], minimum: number): void {
  const [option, type] = [volume.get(key), volume.get("type")];
  if (!option.present) return;
  if (type.isNot(...types))
    option.error(`${key} is only for ${types.join(" and ")}`, "remove it, or change type", type);
  else option.expectBetween(minimum, Infinity);
}
