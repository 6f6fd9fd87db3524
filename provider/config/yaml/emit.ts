// The `yaml` package's writer takes longer than all the rest of a render, and does not know what Go must see quoted.
import { documentKind, type Config } from "../document";
import { isList, isMapping, type Mapping, type Value } from "../../core/value";
import { memoize } from "../../core/memoize";
import { childType, documentType } from "../model/kinds";
import type { Type } from "../model/types";
import { resolvePlain } from "./resolve";
import { resolveSwitch } from "../../core/switch";

const STEP = 4;
/** Past 1,024 characters a key needs the explicit `? ` form. */
const LONGEST_KEY = 250;

const ESCAPED = /[^\x20-\x7e\xa1-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/gu;
const NOT_IN_BLOCK = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/u;
const ONE_WORD = /^[A-Za-z/][\w./+=-]*$/;
const STRUCTURE = /^[-?:](?: |$)|^[ ,[\]{}#&*!|>'"%@`]|^(?:---|\.\.\.)|: | #|[ :]$|^(?:<<|=)$/;
/** Numbers and dates to other readers, though not to Go: YAML 1.1's base 60, and whatever is too large for it. */
const NUMBER_ELSEWHERE =
  /^[-+]?(?:\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?|0[xob][\da-f_]+|[\d_]*(?:\.[\d_]*)?(?:e[-+]?\d+)?)$|^\d{4}-\d\d?-\d\d?(?:[t ]|$)/i;

function isPlain(text: string): boolean {
  if (text.length <= 5 && (resolveSwitch(text) !== undefined || resolvePlain(text).value !== text)) return false;
  if (ONE_WORD.test(text)) return true;
  return (
    text.search(ESCAPED) < 0 &&
    !STRUCTURE.test(text) &&
    !NUMBER_ELSEWHERE.test(text) &&
    resolvePlain(text).value === text
  );
}

function inline(text: string): string {
  if (isPlain(text)) return text;
  return JSON.stringify(text).replace(
    ESCAPED,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

const inlineKey = memoize(inline);

/** Readers disagree on blocks that start with a tab, or whose first or last lines hold only blanks. */
function fitsBlock(text: string): boolean {
  if (!text.includes("\n") || NOT_IN_BLOCK.test(text) || /^\n*(?:\t| *$| +[\t\n])/.test(text)) return false;
  return !/\n[ \t]/.test(text.slice(text.trimEnd().length));
}

/** `step` is how far the text's lines stand to the right of the key or dash that it belongs to. */
function block(text: string, indent: number, step: number): string {
  const margin = " ".repeat(indent);
  const chomping = text.endsWith("\n\n") ? "+" : text.endsWith("\n") ? "" : "-";
  const lines = (chomping === "-" ? text : text.slice(0, -1)).split("\n");
  return `|${/^[ \n]/.test(text) ? step : ""}${chomping}\n${lines.map((line) => line && margin + line).join("\n")}`;
}

function number(value: number): string {
  if (Number.isSafeInteger(value)) return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? ".nan" : value > 0 ? ".inf" : "-.inf";
  return Number.isInteger(value) ? value.toExponential() : String(value);
}

/** A struct's keys in Talos's order, and all others sorted, so that equal data gives equal text. */
function orderedKeys(mapping: Mapping, type: Type | undefined): string[] {
  const keys = Object.keys(mapping);
  if (type?.kind !== "struct") return keys.sort();
  const ordered: string[] = [];
  for (const key of type.fields.keys()) if (mapping[key] !== undefined) ordered.push(key);
  return ordered.length === keys.length ? ordered : [...ordered, ...keys.filter((key) => !type.fields.has(key)).sort()];
}

function hasContent(value: Value): value is Mapping | readonly Value[] {
  return isList(value) ? value.length > 0 : isMapping(value) && Object.keys(value).length > 0;
}

/** The nodes of a fleet share most of their documents and sections, which never change. */
const sections = new WeakMap<Mapping, { type: Type; indent: number; text: string }>();

/** A value whose first line continues the current one, and whose other lines start at column `indent`. */
function write(value: Value, type: Type | undefined, indent: number, step: number): string {
  if (typeof value === "string") return step > 0 && fitsBlock(value) ? block(value, indent, step) : inline(value);
  if (typeof value === "number") return type?.kind === "fileMode" ? `0o${value.toString(8)}` : number(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (isList(value)) {
    const item = type && childType(type, 0);
    return value.map((child) => `- ${write(child, item, indent + 2, 2)}`).join(`\n${" ".repeat(indent)}`) || "[]";
  }
  if (type?.kind !== "struct" || indent > STEP * 2) return writeMapping(value, type, indent);
  const known = sections.get(value);
  if (known?.type === type && known.indent === indent) return known.text;
  const text = writeMapping(value, type, indent);
  sections.set(value, { type, indent, text });
  return text;
}

function writeMapping(value: Mapping, type: Type | undefined, indent: number): string {
  const margin = `\n${" ".repeat(indent)}`;
  const deeper = indent + STEP - (indent % STEP);
  let text = "";
  for (const key of orderedKeys(value, type)) {
    const child = value[key];
    if (child === undefined) continue;
    const name = inlineKey(key);
    text += (text && margin) + (name.length > LONGEST_KEY ? `? ${name}${margin}:` : `${name}:`);
    text += hasContent(child) ? `\n${" ".repeat(deeper)}` : " ";
    text += write(child, type && childType(type, key), deeper, deeper - indent);
  }
  return text || "{}";
}

/** One YAML document that Go reads back as `value`. Keys are sorted, unless `type` gives their order. */
export function emitYaml(value: Value, type?: Type): string {
  return `${write(value, type, 0, 0)}\n`;
}

/** The text of a machine config, laid out as talosctl lays it out. */
export function emitConfig(config: Config): string {
  return config.map((document) => emitYaml(document, documentType(documentKind(document)))).join("---\n");
}
