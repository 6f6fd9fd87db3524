import { createHash } from "node:crypto";
import { isUnknown, UNKNOWN } from "../../core/unknown";

/**
 * A secret text to search for, without its white space, so that indenting or rewrapping does not hide it.
 * A long one can be kept as its start, its length and its digest.
 */
export type Needle = string | readonly [start: string, length: number, digest: string];

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Shorter text is too common to be looked for inside other text. */
export const SHORTEST_NEEDLE = 3;

/** Shorter text counts only as a whole word: masking `pass` in `bypass` would give it away. */
const SHORTEST_FRAGMENT = 8;

const LONGEST_STORED = 16;

export const squeeze = (text: string) => text.replace(/\s+/g, "");

export const digest = (text: string) => createHash("sha256").update(text).digest("base64url").slice(0, 16);

export function storable(needle: Needle): Needle {
  if (typeof needle !== "string" || needle.length <= LONGEST_STORED || needsOwnWord(needle)) return needle;
  return [needle.slice(0, SHORTEST_FRAGMENT), needle.length, digest(needle)];
}

/** Where the needles lie in `text`, in order, joined with each other and with the spans that are `known` already. */
export function findNeedles(
  text: string,
  needles: ReadonlySet<Needle>,
  { known = [], found }: { known?: readonly Span[]; found?: (needle: Needle) => void } = {},
): Span[] {
  const dense = squeeze(text);
  if (dense.length < SHORTEST_NEEDLE) return [];
  if (needles.has(dense)) {
    found?.(dense);
    return [{ start: 0, end: text.length }];
  }
  const spans = [...known];
  let offsets: Uint32Array | undefined;
  for (const needle of needles) {
    const length = typeof needle === "string" ? needle.length : needle[1];
    if (length > dense.length) continue;
    const start = typeof needle === "string" ? needle : needle[0];
    for (let at = dense.indexOf(start); at >= 0 && at + length <= dense.length; at = dense.indexOf(start, at + 1)) {
      if (typeof needle !== "string" && digest(dense.slice(at, at + length)) !== needle[2]) continue;
      offsets ??= offsetsOf(text, dense.length);
      const whole = length === dense.length;
      const span = whole ? { start: 0, end: text.length } : { start: offsets[at]!, end: offsets[at + length - 1]! + 1 };
      if (needsOwnWord(needle) && !standsAlone(text, span)) continue;
      if (liesInUnknown(text, span)) continue;
      spans.push(span);
      found?.(needle);
    }
  }
  return joined(spans);
}

export function replaceSpans(text: string, spans: readonly Span[], replace: (secret: string) => string): string {
  let result = "";
  let done = 0;
  for (const { start, end } of spans) {
    result += text.slice(done, start) + replace(text.slice(start, end));
    done = end;
  }
  return result + text.slice(done);
}

/** 10.0.0.1 is not a part of 10.0.0.10. */
const needsOwnWord = (needle: Needle) =>
  typeof needle === "string" && (needle.length < SHORTEST_FRAGMENT || /^\d+(\.\d+)+$/.test(needle));

function standsAlone(text: string, { start, end }: Span): boolean {
  const joins = (index: number) => index > 0 && /^[a-z\d]{2}$/i.test(text.slice(index - 1, index + 1));
  return !joins(start) && !joins(end);
}

/** The marker for unknown values looks like data, and a short secret may happen to be a part of it. */
function liesInUnknown(text: string, { start, end }: Span): boolean {
  return (
    end - start <= UNKNOWN.length && isUnknown(text.slice(Math.max(0, end - UNKNOWN.length), start + UNKNOWN.length))
  );
}

/** Where each character that is not white space lies in `text`. */
function offsetsOf(text: string, count: number): Uint32Array {
  const offsets = new Uint32Array(count);
  let next = 0;
  for (const { 0: word, index } of text.matchAll(/\S+/g)) {
    for (let offset = 0; offset < word.length; offset++) offsets[next++] = index + offset;
  }
  return offsets;
}

/** In order, with those that touch made one. */
export function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= last.end) result[result.length - 1] = { ...last, end: Math.max(last.end, span.end) };
    else result.push(span);
  }
  return result;
}
