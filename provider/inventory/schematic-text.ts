import { isList, isMapping, type Mapping, type Value } from "../core/value";
import { resolvePlain } from "../config/yaml/resolve";
import { resolveSwitch } from "../core/switch";

/*
 * A schematic's id is the hash of what Go's YAML library writes for it, so every byte counts here. Our config writer
 * will not do: it sorts keys, and quotes more than Go does.
 */

const STEP = 4;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const STRUCTURE = /^[-?:](?: |$)|^[ ,[\]{}#&*!|>'"%@`]|^(?:---|\.\.\.)|: | #|[ :]$/;
const UNESCAPED = /^[\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]*$/;

/** Completes "… is not", for text that fails `isSchematicText`. */
export const SCHEMATIC_TEXT =
  "text that a schematic's id can be worked out for: without tabs, control characters or emoji, " +
  "and if it has several lines, without blanks at its start or at a line's end";

/** Whether the form that Go gives this text is one of those written here. The others differ between its releases. */
export function isSchematicText(text: string): boolean {
  return UNESCAPED.test(text) && (!text.includes("\n") || !/^\s| $|\n\n$| \n/.test(text));
}

/** A file's text as it is on any system, with one line break at most at its end. */
export function withUnixLines(text: string): string {
  return text
    .replace(/^\ufeff/, "")
    .replaceAll("\r\n", "\n")
    .replace(/^\n+|(?<=\n)\n+$/g, "");
}

/** Free-form data, whose keys Go sorts at every depth. */
export class GoMap {
  constructor(readonly data: Mapping) {}
}

/** Go's order of a map's keys: digits compare as numbers, so `a2` comes before `a10`. */
function compareKeys(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const [x, y] = [a[at], b[at]];
  if (x === undefined || y === undefined) return a.length - b.length;
  const [xIsLetter, yIsLetter] = [/\p{L}/u.test(x), /\p{L}/u.test(y)];
  const sharedDigits = /\d*$/.exec(a.slice(0, at))![0];
  // Within a number a letter comes first, since it ends the number. Elsewhere it comes last.
  if (xIsLetter !== yIsLetter) return xIsLetter === (sharedDigits !== "") ? -1 : 1;
  const [m, n] = [a, b].map((key) => /^\d*/.exec(key.slice(at))![0]) as [string, string];
  const lead = (x === "0" || y === "0") && /[1-9]/.test(sharedDigits) ? "1" : "";
  return Number(lead + m) - Number(lead + n) || m.length - n.length || (x < y ? -1 : 1);
}

function scalar(text: string, indent: number): string {
  if (text.includes("\n")) {
    const lines = text.replace(/\n$/, "").split("\n");
    return `|${text.endsWith("\n") ? "" : "-"}\n${lines.map((line) => line && " ".repeat(indent) + line).join("\n")}`;
  }
  const { value, timestamp } = resolvePlain(text);
  const looksTyped = value !== text || timestamp || resolveSwitch(text) !== undefined || BASE_60.test(text);
  if (looksTyped || text === "<<") return JSON.stringify(text);
  return STRUCTURE.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

function write(value: Value, indent: number, sortsKeys: boolean): string {
  if (value instanceof GoMap) return write(value.data, indent, true);
  if (typeof value === "string") return scalar(value, indent);
  const margin = `\n${" ".repeat(indent)}`;
  if (isList(value)) return value.map((item) => `- ${write(item, indent + 2, sortsKeys)}`).join(margin) || "[]";
  if (!isMapping(value)) return String(value);
  const deeper = indent + STEP - (indent % STEP);
  const keys = sortsKeys ? Object.keys(value).sort(compareKeys) : Object.keys(value);
  const lines = keys.map((key) => {
    const child = value[key]!;
    const isNested = typeof child === "object" && child !== null && Object.keys(child).length > 0;
    return `${scalar(key, indent)}:${isNested ? `\n${" ".repeat(deeper)}` : " "}${write(child, deeper, sortsKeys)}`;
  });
  return lines.join(margin) || "{}";
}

/** Keys come in the order given, except in a `GoMap`. Every text passes `isSchematicText`. */
export function schematicText(schematic: Value): string {
  return `${write(schematic, 0, false)}\n`;
}
