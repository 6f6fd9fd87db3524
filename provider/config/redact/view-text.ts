import type { Config } from "../document";
import { isMapping, type Value } from "../../core/value";

/** JSON has no big integers, infinities or NaN, so these are strings with a mark in front. */
const MARK = "\u0000";

function encode(value: unknown): unknown {
  if (typeof value === "bigint") return `${MARK}n${value}`;
  if (typeof value === "number" && !Number.isFinite(value)) return `${MARK}f${value}`;
  return typeof value === "string" && value.startsWith(MARK) ? `${MARK}s${value}` : value;
}

function decode(value: unknown): unknown {
  if (typeof value !== "string" || !value.startsWith(MARK)) return value;
  const rest = value.slice(2);
  return value[1] === "n" ? BigInt(rest) : value[1] === "f" ? Number(rest) : rest;
}

export function writeView(masked: Config): string {
  return JSON.stringify(masked, (_key, value) => encode(value));
}

/** The config that a view shows, with a string in place of each secret. Equal secrets have equal strings. */
export function readView(view: string): Config {
  return JSON.parse(view, view.includes("\\u0000") ? (_key, value) => decode(value) : undefined) as Config;
}

/** Text that is the same for values that are equal as data. */
export function canonicalText(value: Value): string {
  return JSON.stringify(value, (_key, item) => (isMapping(item) ? sortedByKey(Object.entries(item)) : encode(item)));
}

export function sortedByKey(entries: [string, Value][]): Record<string, Value> {
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
