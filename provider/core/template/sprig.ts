import { createHash } from "node:crypto";
import { RE2JS } from "re2js";
import { format, FUNCTIONS, takes, type Functions, type Value } from "./functions";
import type { Dialect } from "./index";

const { getValue, regexFindString, ...shared } = FUNCTIONS;

const split = (separator: string, text: string) => (separator === "" ? [...text] : text.split(separator));
const indent = (width: number, text: string) => " ".repeat(width) + text.replaceAll("\n", `\n${" ".repeat(width)}`);
const present = (values: Value[]) => values.filter((value) => value !== undefined).map(format);
const whole = (value: Value) => (/^[-+]?\d+$/.test(format(value)) ? Number(value) : 0);

/** The functions of the Sprig library that work on text and lists. None of them reads a clock or makes random values. */
const functions: Functions = {
  ...shared,
  quote: takes("*", (...values: Value[]) =>
    present(values)
      .map((text) => JSON.stringify(text))
      .join(" "),
  ),
  squote: takes("*", (...values: Value[]) =>
    present(values)
      .map((text) => `'${text}'`)
      .join(" "),
  ),
  cat: takes("*", (...values: Value[]) => present(values).join(" ")),
  toString: takes("a", format),
  indent: takes("ns", indent),
  nindent: takes("ns", (width: number, text: string) => `\n${indent(width, text)}`),
  trunc: takes("ns", (count: number, text: string) => (count < 0 ? text.slice(count) : text.slice(0, count))),
  substr: takes("nns", (start: number, end: number, text: string) =>
    text.slice(Math.max(start, 0), end < 0 ? undefined : end),
  ),
  nospace: takes("s", (text: string) => text.replace(/\s/g, "")),
  sha256sum: takes("s", (text: string) => createHash("sha256").update(text).digest("hex")),
  regexMatch: takes("ss", (pattern: string, text: string) => RE2JS.compile(pattern).matcher(text).find()),
  splitList: takes("ss", split),
  split: takes("ss", (separator: string, text: string) =>
    Object.fromEntries(split(separator, text).map((part, index) => [`_${index}`, part])),
  ),
  join: takes("sa", (separator: string, list: Value) => present(Array.isArray(list) ? list : [list]).join(separator)),
  list: takes("*", (...values: Value[]) => values),
  first: takes("l", (list: Value[]) => list[0]),
  last: takes("l", (list: Value[]) => list.at(-1)),
  rest: takes("l", (list: Value[]) => list.slice(1)),
  initial: takes("l", (list: Value[]) => list.slice(0, -1)),
  has: takes("al", (item: Value, list: Value[]) => list.includes(item)),
  hasKey: takes("as", (map: Value, key: string) => typeof map === "object" && Object.hasOwn(map, key)),
  atoi: takes("s", whole),
  add: takes("*", (...values: Value[]) => values.map(whole).reduce((sum, value) => sum + value, 0)),
  sub: takes("aa", (a: Value, b: Value) => whole(a) - whole(b)),
};

export const SPRIG: Dialect = {
  functions: {
    ...functions,
    ...Object.fromEntries(
      ["first", "last", "rest", "initial", "has", "regexMatch", "regexFind", "regexReplaceAll"].map((name) => [
        `must${name[0]!.toUpperCase()}${name.slice(1)}`,
        functions[name]!,
      ]),
    ),
  },
  hasRange: true,
};
