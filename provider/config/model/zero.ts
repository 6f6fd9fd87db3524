import { getOwn, isList, isMapping, setOwn, type Mapping, type Value } from "../../core/value";
import { atLeast, type Version } from "../../core/version";
import type { StructType, Type } from "./types";

/** What Talos writes for an unset field. `undefined` where it has no word for that. */
export function zeroOf(type: Type, os: Version): Value | undefined {
  if (type.pointer) return null;
  switch (type.kind) {
    case "struct":
      return assemble(type, os, () => undefined);
    case "list":
      return [];
    case "map":
      return {};
    case "any":
    case "argument":
      return null;
    default:
      return scalarZero(type);
  }
}

function scalarZero(type: Type): Value | undefined {
  switch (type.kind) {
    case "bool":
      return false;
    case "int":
    case "fileMode":
      return 0;
    case "enum":
      return type.zero;
    case "duration":
      return "0s";
    case "diskSize":
      return "0 B";
    default:
      return "";
  }
}

/** Whether Talos takes the value for an unset field. */
export function isZero(type: Type, value: Value | undefined): boolean {
  if (value === undefined || value === null) return true;
  if (type.pointer || type.kind === "any") return false;
  if (isList(value)) return value.length === 0;
  if (!isMapping(value)) return value === scalarZero(type);
  for (const key in value) {
    const field = type.kind === "struct" ? type.fields.get(key) : undefined;
    if (!field || !isZero(field, getOwn(value, key))) return false;
  }
  return true;
}

/** Builds a struct as Talos writes it: empty fields are left out, except those that it always writes. */
export function assemble(
  type: StructType,
  os: Version,
  valueOf: (key: string, field: Type) => Value | undefined,
): Record<string, Value> {
  const result: Record<string, Value> = {};
  for (const [key, field] of type.fields) {
    let value = valueOf(key, field);
    if (isZero(field, value)) {
      const written = field.always && !(field.optionalSince && atLeast(os, field.optionalSince));
      value = written ? zeroOf(field, os) : undefined;
    }
    if (value !== undefined) result[key] = value;
  }
  return result;
}

/** A struct with one field changed. Fields that the model lacks stay. */
export function withField(type: StructType, os: Version, from: Mapping, key: string, value?: Value): Mapping {
  const valueOf = (name: string) => (name === key ? value : getOwn(from, name));
  const result = assemble(type, os, valueOf);
  for (const name of Object.keys(from)) {
    const kept = type.fields.has(name) ? undefined : valueOf(name);
    if (kept !== undefined) setOwn(result, name, kept);
  }
  return result;
}
