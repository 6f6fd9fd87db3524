// Values that a text gives to a name that says "secret", in the syntaxes of env files, flags, URLs, YAML, JSON and TOML.
import type { Span } from "../needles";
import { endsInSecretWord, isCredential, saysSecret } from "./names";

const ASSIGNMENT = /(?<![\w.-])([\w.-]{3,100})(\\?["'])?([ \t]*=|[ \t]*:)([ \t]*)/g;

/** A flag and its value as two words: on a command line, in a JSON list, or as two items of a YAML list. */
const FLAG = /(?<![\w.-])(--?[A-Za-z][\w.-]{2,100})(?:["']?[ \t]*\r?\n[ \t]*- +|["'],\s*|[ \t]+)(?=[^\s-])/g;

/** A line of two words, as in the files of Redis and keepalived. */
const TWO_WORDS = /^[ \t]*([\w.-]{3,100})[ \t]+(?=[^\s=:]\S*[ \t]*\r?$)/gm;

const ELEMENT = /<([\w.-]{3,100})>([^<]+)<\/\1>/dg;

const KUBERNETES = /\b(apiVersion|tolerations|matchExpressions|\w{1,20}KeyRef)\b/;

/** What may stand before a name whose value runs to the end of the line. */
const LINE_START = /^[ \t#+]*(- +)*(export +|ENV +|Environment=)?([\w.:-]*\/)*:?$/;

const QUOTED = /"""([^]*?)"""|'''([^]*?)'''|"((?:[^"\\]|\\[^])*)"|'((?:[^']|'')*)'|\\"(.*?)\\"/dy;
const REST_OF_YAML_LINE = /(?:[!&]\S* +)*(\S*(?:[ \t]+[^\s#]\S*)*)/dy;
/** Another argument ends it. */
const REST_OF_LINE = /(\S*(?:[ \t]+(?!--?\w|[\w.-]+=|#|\\$)\S+)*)/dmy;
const QUERY_VALUE = /([^\s&#"'\\]*)/dy;
const FLOW_VALUE = /([^\r\n,}\]]*)/dy;
const WORD = /([^\s"']*)/dy;
const UP_TO = { '"': /((?:[^"\\\r\n]|\\[^"\r\n])*)/dy, "'": /([^'\r\n]*)/dy };
const FLOW_LIST = /\[([^[\]{}]*)\]/dy;

/** In a message, `machine.token: is missing` gives no value, so there only `=` and JSON count. */
export function assignmentSpans(text: string, isMessage: boolean): Span[] {
  const spans: Span[] = [];
  const add = (name: string, found: readonly Span[], inKubernetes = false) => {
    for (const span of found) if (isCredential(name, text.slice(span.start, span.end), inKubernetes)) spans.push(span);
  };
  const inKubernetes = KUBERNETES.test(text);
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [, name = "", closingQuote, sign = ""] = match;
    const isColon = sign.endsWith(":");
    if (match.index < (spans.at(-1)?.end ?? 0)) continue;
    if (!saysSecret(name) || (isMessage && (isColon ? !closingQuote : sign !== "="))) continue;
    add(name, assigned(text, match), (inKubernetes && isColon) || text[match.index - 1] === "/");
  }
  if (isMessage) return spans;
  for (const pattern of [FLAG, TWO_WORDS]) {
    for (const { 0: head, 1: name = "", index } of text.matchAll(pattern)) {
      if (!endsInSecretWord(name) || (pattern === TWO_WORDS && inKubernetes)) continue;
      add(name, spanAt(text, index + head.length, QUOTED, WORD));
    }
  }
  for (const match of text.matchAll(ELEMENT)) add(match[1]!, [toSpan(match.indices![2]!)]);
  return spans;
}

const toSpan = ([start, end]: readonly [number, number]): Span => ({ start, end });

/** The group of the first pattern that matches at this offset. */
function spanAt(text: string, at: number, ...patterns: RegExp[]): Span[] {
  for (const pattern of patterns) {
    pattern.lastIndex = at;
    const group = pattern.exec(text)?.indices?.slice(1).find(Boolean);
    if (group) return [toSpan(group)];
  }
  return [];
}

/** Where the value of an `ASSIGNMENT` lies. What stands before the name tells the syntax, and so the value's end. */
function assigned(text: string, { 0: head, 2: closingQuote, 3: sign, 4: gap, index }: RegExpExecArray): Span[] {
  const at = index + head.length;
  const before = /.*$/.exec(text.slice(Math.max(0, index - 200), index))![0];
  const lead = closingQuote ? before.replace(/\\?["']$/, "") : before;
  const [isColon, startsLine, next] = [sign!.endsWith(":"), LINE_START.test(lead), text[at] ?? "\n"];
  const openQuote = closingQuote ? undefined : (/["']$/.exec(before)?.[0] as '"' | "'" | undefined);

  if (isColon && startsLine && /^([|>][-+\d]*)?[ \t]*(#.*)?$/.test(/.*/.exec(text.slice(at, at + 200))![0])) {
    return below(text, at, /^[ \t-]*/.exec(lead)![0].length);
  }
  // An image's tag, a comparison, and the padding of base64.
  if (isColon ? !gap && !closingQuote : next === "=" || (gap && sign === "=" && !startsLine)) return [];
  if (openQuote) return spanAt(text, at, ...(next === openQuote ? [] : [QUOTED, UP_TO[openQuote]]));
  if (next === "{" && (isColon || gap)) return [];
  if (next === "[" && (isColon || gap)) return itemsOf(text, spanAt(text, at, FLOW_LIST));
  if (!isColon && /[?&]$|&amp;$/.test(before)) return spanAt(text, at, QUERY_VALUE);
  if (startsLine) return spanAt(text, at, QUOTED, isColon ? REST_OF_YAML_LINE : REST_OF_LINE);
  if (!isColon) return spanAt(text, at, QUOTED, WORD);
  return spanAt(text, at, QUOTED, ...(closingQuote || /[{,]\s*$/.test(lead) ? [FLOW_VALUE] : []));
}

function itemsOf(text: string, lists: readonly Span[]): Span[] {
  return lists.flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(/[^\s,"'](?:[^\n,"']*[^\s,"'])?/g)].map(({ 0: item, index }) => ({
      start: start + index,
      end: start + index + item.length,
    })),
  );
}

/** A YAML value that starts on the next line: a block of text, or a list of scalars. A map has names of its own. */
function below(text: string, at: number, indent: number): Span[] {
  const isBlock = /[|>]/.test(text[at] ?? "");
  const lines = new RegExp(`.*(?:\\r?\\n(?:[ \\t]*(?=\\r?\\n)|(?: {${indent + 1}}| {${indent}}- ).*))*`, "y");
  lines.lastIndex = at;
  const body = lines.exec(text)![0];
  const values = [...body.matchAll(/(?<=\n)[ \t]*(?:- +)?(\S(?:.*\S)?)/dg)];
  if (values.length === 0 || (!isBlock && values.some(([line]) => /:(\s|$)|^\s*[{[#]/.test(line)))) return [];
  const spans = values.map(({ indices }) => ({ start: at + indices![1]![0], end: at + indices![1]![1] }));
  return isBlock ? [{ start: spans[0]!.start, end: spans.at(-1)!.end }] : spans;
}
