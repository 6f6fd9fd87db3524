import { RE2JS } from "re2js";

/** Undefined is Go's missing value, such as a tag that the machine lacks. */
export type Value = string | number | boolean | undefined | Value[] | Struct | { readonly [key: string]: Value };

/** Unlike a map, a Go struct has fixed fields. `field` throws for any other name. */
export class Struct {
  constructor(readonly field: (name: string) => Value) {}
}

export interface TemplateFunction {
  /** A letter for each parameter: `s` text, `n` number, `b` boolean, `l` list, `a` any. A final `*` takes any more. */
  readonly parameters: string;
  readonly call: (...values: never[]) => Value;
}

export type Functions = Readonly<Record<string, TemplateFunction>>;

export const takes = (parameters: string, call: TemplateFunction["call"]): TemplateFunction => ({ parameters, call });

/** Those of Go's own that are of use on a machine's metadata, then the upstream controller manager's. */
export const FUNCTIONS: Functions = {
  not: takes("a", (value: Value) => !isTrue(value)),
  eq: takes("aa*", (first: Value, ...others: Value[]) => others.some((other) => equal(first, other))),
  ne: takes("aa", (a: Value, b: Value) => !equal(a, b)),
  lt: takes("aa", (a: Value, b: Value) => less(a, b)),
  le: takes("aa", (a: Value, b: Value) => !less(b, a)),
  gt: takes("aa", (a: Value, b: Value) => less(b, a)),
  ge: takes("aa", (a: Value, b: Value) => !less(a, b)),
  len: takes("a", length),
  index: takes("aa*", (start: Value, ...steps: Value[]) => steps.reduce(itemOf, start)),
  slice: takes("sn*", slice),
  print: takes("*", print),
  printf: takes("s*", printf),

  default: takes("a*", (fallback: Value, given: Value) => (isTrue(given) ? given : fallback)),
  empty: takes("a", (value: Value) => !isTrue(value)),
  coalesce: takes("*", (...values: Value[]) => values.find(isTrue)),
  ternary: takes("aab", (yes: Value, no: Value, condition: boolean) => (condition ? yes : no)),
  upper: takes("s", (text: string) => text.toUpperCase()),
  lower: takes("s", (text: string) => text.toLowerCase()),
  trim: takes("s", (text: string) => text.trim()),
  trimPrefix: takes("ss", (start: string, text: string) => text.slice(text.startsWith(start) ? start.length : 0)),
  trimSuffix: takes("ss", (end: string, text: string) =>
    end && text.endsWith(end) ? text.slice(0, -end.length) : text,
  ),
  replace: takes("sss", (old: string, next: string, text: string) => text.replaceAll(old, () => next)),
  contains: takes("ss", (part: string, text: string) => text.includes(part)),
  hasPrefix: takes("ss", (start: string, text: string) => text.startsWith(start)),
  hasSuffix: takes("ss", (end: string, text: string) => text.endsWith(end)),
  regexFind: takes("ss", (pattern: string, text: string) => findGroup(pattern, text, 0)),
  regexFindString: takes("ssn", findGroup),
  regexReplaceAll: takes("sss", replaceMatches),
  b64enc: takes("s", (text: string) => Buffer.from(text).toString("base64")),
  b64dec: takes("s", decodeBase64),
  getValue: takes("ss", (pairs: string, key: string) => {
    const pair = pairs.split(";").find((each) => each.split("=")[0] === key);
    return pair?.split("=")[1] ?? "";
  }),
};

export function isTrue(value: Value): boolean {
  return typeof value === "object" ? Object.keys(value).length > 0 : Boolean(value);
}

export function fieldOf(value: Value, key: string): Value {
  if (value instanceof Struct) return value.field(key);
  if (typeof value !== "object" || Array.isArray(value)) throw new Error(`${describe(value)} has no field ${key}`);
  return Object.hasOwn(value, key) ? value[key] : undefined;
}

function itemOf(collection: Value, step: Value): Value {
  if (typeof step === "string") return fieldOf(collection, step) ?? "";
  if (Array.isArray(collection) && typeof step === "number" && step in collection) return collection[step];
  throw new Error(`${describe(collection)} has no item ${describe(step)}`);
}

/** A list's items by index, or a map's by key in sorted order. */
export function entriesOf(value: Value): [string | number, Value][] {
  if (value === undefined) return [];
  if (Array.isArray(value)) return [...value.entries()];
  if (typeof value !== "object" || value instanceof Struct) throw new Error(`${describe(value)} is no list or map`);
  return Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** As Go prints it. */
export function format(value: Value): string {
  if (typeof value !== "object") return value === undefined ? "<no value>" : String(value);
  if (Array.isArray(value)) return `[${value.map(format).join(" ")}]`;
  const pairs = entriesOf(value).map(([key, item]) => `${key}:${format(item)}`);
  return `map[${pairs.join(" ")}]`;
}

export function describe(value: Value): string {
  if (value === undefined) return "a missing value";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Struct) return "a struct";
  return typeof value === "object" ? "a map" : JSON.stringify(value);
}

function equal(a: Value, b: Value): boolean {
  if (a === undefined || b === undefined || (typeof a === typeof b && typeof a !== "object")) return a === b;
  throw new Error(`cannot compare ${describe(a)} with ${describe(b)}`);
}

function less(a: Value, b: Value): boolean {
  if (typeof a === "string" && typeof b === "string") return a < b;
  if (typeof a === "number" && typeof b === "number") return a < b;
  throw new Error(`cannot order ${describe(a)} and ${describe(b)}`);
}

function length(value: Value): number {
  if (typeof value === "string") return Buffer.byteLength(value);
  if (typeof value === "object") return Object.keys(value).length;
  throw new Error(`${describe(value)} has no length`);
}

function slice(text: string, start: number, end: Value = length(text)): string {
  const fits = typeof end === "number" && start >= 0 && start <= end && end <= length(text);
  if (!fits) throw new Error(`cannot slice ${describe(text)} from ${start} to ${describe(end)}`);
  return Buffer.from(text).subarray(start, end).toString();
}

/** Go puts a space between two operands when neither is text. */
function print(...values: Value[]): string {
  const spaced = (index: number) => index > 0 && [values[index - 1], values[index]].every((v) => typeof v !== "string");
  return values.map((value, index) => (spaced(index) ? " " : "") + format(value)).join("");
}

function printf(pattern: string, ...values: Value[]): string {
  const kinds: Record<string, string> = { s: "string", q: "string", d: "number", t: "boolean" };
  const verb = /%([-0]?)(\d{0,3})(?:\.(\d+))?(.?)/g;
  const result = pattern.replace(verb, (whole, flag: string, width: string, precision = "", letter: string) => {
    if (letter === "%") return "%";
    if (values.length === 0) throw new Error(`printf has no value for ${whole}`);
    const value = values.shift();
    const fits = (letter === "v" || kinds[letter] === typeof value) && (!precision || typeof value === "string");
    if (!fits) throw new Error(`printf cannot write ${describe(value)} as ${whole}`);
    const cut = format(value).slice(0, precision ? Number(precision) : undefined);
    const text = letter === "q" ? JSON.stringify(cut) : cut;
    return flag === "-" ? text.padEnd(Number(width)) : text.padStart(Number(width), flag || " ");
  });
  if (values.length > 0) throw new Error(`printf has no verb for ${describe(values[0])}`);
  return result;
}

function findGroup(pattern: string, text: string, group: number): string {
  const matcher = RE2JS.compile(pattern).matcher(text);
  return (matcher.find() && group <= matcher.groupCount() && matcher.group(group)) || "";
}

/** With Go's rules: `$1`, `${1}` and `${name}` stand for groups, and an empty match just after another is skipped. */
function replaceMatches(pattern: string, text: string, replacement: string): string {
  const expression = RE2JS.compile(pattern);
  const matcher = expression.matcher(text);
  const expand = (_: string, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (name === undefined) return "$";
    const group = /^\d+$/.test(name) ? Number(name) : expression.namedGroups()[name];
    return (group !== undefined && group <= matcher.groupCount() && matcher.group(group)) || "";
  };
  let result = "";
  let copied: number | undefined;
  while (matcher.find()) {
    if (matcher.end() === copied) continue;
    result += text.slice(copied, matcher.start()) + replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, expand);
    copied = matcher.end();
  }
  return result + text.slice(copied);
}

function decodeBase64(text: string): string {
  const bytes = Buffer.from(text, "base64");
  if (bytes.toString("base64") !== text.replace(/[\r\n]/g, "")) throw new Error(`${describe(text)} is not base64`);
  return bytes.toString();
}
