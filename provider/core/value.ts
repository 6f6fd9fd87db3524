import type { Path } from "./problem";

/** Plain data. An integer is a `bigint` only past 2^53, and `null` is rare outside free-form maps. */
export type Value = string | number | bigint | boolean | null | readonly Value[] | Mapping;

/** Any string may be a key, `__proto__` too: reach keys that users choose with `getOwn` and `setOwn`. */
export interface Mapping {
  readonly [key: string]: Value;
}

/** Plain in any realm: a test runner's objects have another `Object.prototype` than ours. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `Array.isArray`, but it narrows a `Value` to a list of values. */
export function isList(value: unknown): value is readonly Value[] {
  return Array.isArray(value);
}

/** `object[key]`, except that an inherited property such as `constructor` is absent. */
export function getOwn<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** `object[key] = value`, except that `__proto__` is a key like any other. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The value at `path`, or `undefined` where the path leads nowhere. */
export function valueAt(root: Value | undefined, path: Path): Value | undefined {
  let value = root;
  for (const step of path) {
    if (isList(value)) value = typeof step === "number" ? value[step] : undefined;
    else value = isMapping(value) ? getOwn(value, String(step)) : undefined;
  }
  return value;
}

/** Equality as data: the order of keys does not count. */
export function equalValues(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object") return Object.is(a, b);
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, index) => equalValues(item, b[index]));
  if (!isMapping(a) || !isMapping(b)) return false;
  const keys = Object.keys(a);
  for (const key of keys) if (!Object.hasOwn(b, key) || !equalValues(a[key], b[key])) return false;
  return keys.length === Object.keys(b).length;
}

/** The object with only these keys, each of them present. */
export function pick<T, Key extends keyof T>(object: T, ...keys: Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.map((key) => [key, object[key]])) as Pick<T, Key>;
}
