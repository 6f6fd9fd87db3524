import { isMapping, type Mapping, type Value, valueAt } from "../../core/value";
import type { Path } from "../../core/problem";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { Section, SectionSettings } from "./section";
import { isBare, type Maybe } from "./values";

/** Like `valueAt`, but what lies under an unknown value is unknown. */
function read(root: Mapping, path: Path): Maybe {
  let value: Maybe = root;
  for (const key of path) {
    if (!isMapping(value)) return isUnknown(value) ? UNKNOWN : undefined;
    value = value[key];
  }
  return value ?? undefined;
}

/** The settings that the v1alpha1 document has at these paths. */
export function readSettings(v1alpha1: Mapping, fields: Section["uses"]): Mapping {
  const settings: Record<string, Value> = {};
  for (const key in fields) {
    const value = read(v1alpha1, fields[key]!);
    if (value !== undefined && value !== "") settings[key] = value;
  }
  return settings;
}

/** A section's settings, with those that it only uses. */
export function settingsIn(v1alpha1: Mapping, { fields, uses }: Section): Mapping {
  const own = readSettings(v1alpha1, fields);
  return uses ? { ...own, ...readSettings(v1alpha1, uses) } : own;
}

export function withSettings(v1alpha1: Mapping, fields: Section["fields"], settings: SectionSettings): Mapping {
  let result = v1alpha1;
  for (const key in settings) result = withValue(result, fields[key]!, settings[key]);
  return result;
}

/** A copy with `value` at `path`, a path of keys. */
export function withValue(root: Mapping, [key = "", ...deeper]: Path, value: Maybe): Mapping {
  if (value === undefined) return root;
  if (deeper.length === 0) return { ...root, [key]: value };
  const child = root[key];
  return isUnknown(child) ? root : { ...root, [key]: withValue(isMapping(child) ? child : {}, deeper, value) };
}

/** A copy without the value at `path`, and without the maps under `machine` and `cluster` that this leaves empty. */
export function withoutValue(root: Mapping, path: Path, depth = 0): Mapping {
  if (depth === 0 && valueAt(root, path) === undefined) return root;
  const key = path[depth] ?? "";
  const { [key]: child, ...others } = root;
  if (depth === path.length - 1 || !isMapping(child)) return others;
  const rest = withoutValue(child, path, depth + 1);
  return depth > 0 && isBare(rest) ? others : { ...root, [key]: rest };
}
