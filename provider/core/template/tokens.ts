export type Token =
  | { kind: "text"; text: string }
  | { kind: "literal"; text: string; value: string | number }
  /** `.Zone`, `$`, `$name.Field` or `.` */
  | { kind: "reference"; text: string }
  /** The `.Field` of `(…).Field` */
  | { kind: "fields"; text: string }
  | { kind: "word"; text: string }
  /** `{{`, `}}`, `(`, `)`, `|`, `:=` or `=` */
  | { kind: "mark"; text: string };

const OPEN = /\{\{(?:(-)\s)?/g;
const COMMENT = /\/\*[^]*?\*\//y;
const CLOSE = /\s+-\}\}\s*|\s*\}\}/y;
const IN_ACTION =
  /\s*(?:(?<fields>(?<=\))(?:\.\w+)+)|(?<quoted>"(?:[^"\\\n]|\\.)*")|(?<raw>`[^`]*`)|(?<number>[-+]?(?:0|[1-9]\d*)(?![\w.]))|(?<reference>\$\w*(?:\.\w+)*|(?<!\))(?:(?:\.[A-Za-z_]\w*)+|\.))|(?<word>[A-Za-z_]\w*)|(?<mark>[()|=,]|:=))/y;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Splits a Go template into its text and the tokens of its actions. Comments are dropped. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let position = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = position;
    const match = pattern.exec(source);
    if (match) position = pattern.lastIndex;
    return match;
  };
  for (;;) {
    const start = position;
    const open = take(OPEN);
    const text = source.slice(start, open?.index);
    tokens.push({ kind: "text", text: open?.[1] ? text.trimEnd() : text });
    if (!open) return tokens;
    if (take(COMMENT)) {
      if (take(CLOSE)) continue;
      throw new Error("a comment must end its action");
    }
    tokens.push({ kind: "mark", text: "{{" });
    while (!take(CLOSE)) {
      const groups = take(IN_ACTION)?.groups;
      const rest = source.slice(position).trim();
      if (!groups) throw new Error(rest ? `cannot read ${JSON.stringify(rest)}` : 'an action has no closing "}}"');
      tokens.push(toToken(groups));
    }
    tokens.push({ kind: "mark", text: "}}" });
  }
}

function toToken({ fields, quoted, raw, number, reference, word, mark }: Record<string, string | undefined>): Token {
  if (fields) return { kind: "fields", text: fields };
  if (quoted) return { kind: "literal", text: quoted, value: unquote(quoted) };
  if (raw) return { kind: "literal", text: raw, value: raw.slice(1, -1) };
  if (number) return { kind: "literal", text: number, value: Number(number) };
  if (reference) return { kind: "reference", text: reference };
  return word ? { kind: "word", text: word } : { kind: "mark", text: mark! };
}

function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/g, (whole, escape: string) => {
    if (escape.length > 1) return String.fromCharCode(parseInt(escape.slice(1), 16));
    const character = '\\"'.includes(escape) ? escape : ESCAPES[escape];
    if (character) return character;
    throw new Error(`${whole} is no escape in a quoted string: double the backslash, or quote with backticks`);
  });
}
