import { isList, isMapping, type Mapping, type Value } from "../../core/value";
import { isUnknown, UNKNOWN } from "../../core/unknown";

export type Maybe = Value | undefined;
export type Fields = Readonly<Record<string, Maybe>>;

/** The shape of the documents hangs on a value that a preview does not know yet. */
export class NotKnownYet extends Error {}

/** For a value that decides something. One that is only copied may stay unknown. */
export function known<T extends Maybe>(value: T): T {
  if (isUnknown(value)) throw new NotKnownYet();
  return value;
}

export const mapOf = (value: Maybe): Mapping => (isMapping(known(value)) ? (value as Mapping) : {});

export const listOf = (value: Maybe): readonly Value[] => (isList(known(value)) ? (value as readonly Value[]) : []);

export const mapsOf = (value: Maybe): Mapping[] => listOf(value).map(mapOf);

export const textOf = (value: Maybe): string => (typeof value === "string" ? value : "");

export const isTrue = (value: Maybe): boolean => known(value) === true;

/** `disabled` as `enabled`, and back. */
export const opposite = (value: Maybe): Maybe => (typeof value === "boolean" ? !value : value);

/** Maps a list that may be absent or unknown. */
export function mapList(value: Maybe, convert: (item: Value) => Value): Maybe {
  if (!isList(value)) return isUnknown(value) ? UNKNOWN : undefined;
  return value.map(convert);
}

/** Whether Talos sees a setting here. `false` and `0` count. */
export function isSet(value: Maybe): value is Value {
  if (isList(value)) return value.length > 0;
  if (isMapping(value)) return Object.keys(value).length > 0;
  return value !== undefined && value !== null && value !== "";
}

/** The fields that are set. */
export function compact(fields: Fields): Mapping {
  const result: Record<string, Value> = {};
  for (const key in fields) {
    const value = fields[key];
    if (isSet(value)) result[key] = value;
  }
  return result;
}

/** The named fields that are set. */
export function pick(source: Mapping, keys: readonly string[]): Mapping {
  return compact(Object.fromEntries(keys.map((key) => [key, source[key]])));
}

/** A map with nothing in it but the nulls that Talos writes for unset fields. */
export const isBare = (value: Maybe): boolean =>
  isMapping(value) && Object.values(value).every((item) => item === null);
