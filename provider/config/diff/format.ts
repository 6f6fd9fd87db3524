import { V1ALPHA1 } from "../document";
import { isList, isMapping, type Value } from "../../core/value";
import { formatPath } from "../../core/problem";
import { SECRET } from "../redact/mask";
import { UNKNOWN } from "../../core/unknown";
import type { Change } from "./changes";

/** A list or a map goes on one line up to this width. */
const INLINE_WIDTH = 120;

/** Of text that is added or removed whole. A line diff is never cut short. */
const MAX_TEXT_LINES = 200;

/** A view holds a file mode as text, since nobody reads one in decimal. */
const FILE_MODE = /^0o[0-7]+$/;

/** One line for each change, such as `~ machine.sysctls["vm.swappiness"]: "10" => "1"`, safe for a terminal. */
export function formatChanges(changes: readonly Change[]): string {
  return changes.flatMap(linesOf).map(printable).join("\n");
}

/** Spells out what a terminal or Pulumi would act on, and names what is unknown. */
export function printable(line: string): string {
  return line
    .replaceAll(UNKNOWN, "[unknown]")
    .replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\u2028\u2029]|(?<=<)\{(?=%)|(?<=%)\}(?=>)/gu, (character) =>
      character === "\r" ? "\\r" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}

/** A value on one line. Text of several lines is given only by its size. */
export function formatValue(value: Value): string {
  if (isList(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (isMapping(value)) {
    const name = (key: string) => (/^[\w$-]+$/.test(key) ? key : formatValue(key));
    const entries = Object.entries(value).map(([key, item]) => `${name(key)}: ${formatValue(item)}`);
    return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
  }
  if (typeof value !== "string") return String(value);
  if (isMultiline(value)) return `[${textLines(value).length} lines]`;
  return value === SECRET || value === UNKNOWN || FILE_MODE.test(value) ? value : JSON.stringify(value);
}

function linesOf({ action, document, path, before = null, after = null, lines, secret }: Change): string[] {
  const label = (subpath: string) => (document === V1ALPHA1 && subpath ? subpath : `${document} ${subpath}`.trimEnd());
  if (action === "add") return listing("+", after, path, label);
  if (action === "remove") return listing("-", before, path, label);
  const head = `~ ${label(path)}:`;
  if (action === "move") return [`${head} moved from position ${formatValue(before)} to ${formatValue(after)}`];
  const note = secret ? ` (${secret === "changed" ? "secret changed" : secret})` : "";
  if (lines) return [head + note, ...lines.map((line) => `    ${line}`)];
  return [`${head} ${formatValue(before)} => ${formatValue(after)}${note}`];
}

/** A whole value, on as few lines as it can be read on. */
export function listing(sign: string, value: Value, path: string, label: (path: string) => string): string[] {
  const head = `${sign} ${label(path)}:`;
  if (typeof value === "string" && isMultiline(value)) {
    const lines = textLines(value);
    const rest = lines.length > MAX_TEXT_LINES ? [`    … and ${lines.length - MAX_TEXT_LINES} more lines`] : [];
    return [head, ...lines.slice(0, MAX_TEXT_LINES).map((line) => `    ${sign} ${line}`), ...rest];
  }
  if (typeof value !== "object" || value === null || fitsOneLine(value)) {
    return [`${head} ${formatValue(value)}`];
  }
  return Object.entries(value).flatMap(([key, item]) => {
    const step = formatPath([isList(value) ? Number(key) : key]);
    return listing(sign, item, path && !step.startsWith("[") ? `${path}.${step}` : path + step, label);
  });
}

function fitsOneLine(value: Value): boolean {
  const hasText = (item: Value): boolean =>
    typeof item === "object" && item !== null
      ? Object.values(item).some(hasText)
      : typeof item === "string" && isMultiline(item);
  return !hasText(value) && printable(formatValue(value)).length <= INLINE_WIDTH;
}

const isMultiline = (text: string) => text.slice(0, -1).includes("\n");

const textLines = (text: string) => text.replace(/\n$/, "").split("\n");
