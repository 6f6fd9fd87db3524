// Go lets the later lines of a [ ], a { } or a quoted string start in any column. The YAML standard, and so our
// parser, wants them indented. Blanks at the start of such lines mean nothing, so adding some changes no value.
import type { CST } from "yaml";
import { yaml } from "./library";

interface Lexeme {
  readonly type: CST.TokenType | null;
  readonly start: number;
  readonly end: number;
  /** How many brackets are open after it. */
  readonly level: number;
  /** A quoted string that stops short of its closing quote, or brackets that the lexer gave up on. */
  readonly broken: boolean;
}

function* lexemes(text: string): Generator<Lexeme> {
  const { CST, Lexer } = yaml();
  let [end, level, isContent] = [0, 0, false];
  for (const source of new Lexer().lex(text)) {
    const type: Lexeme["type"] = isContent ? null : CST.tokenType(source);
    isContent = type === "scalar";
    const start = end;
    if (type !== "scalar" && type !== "doc-mode" && type !== "flow-error-end") end += source.length;
    if (type === "flow-map-start" || type === "flow-seq-start") level++;
    if (type === "flow-map-end" || type === "flow-seq-end") level--;
    const open = type?.endsWith("quoted-scalar") && (source.length < 2 || source.at(-1) !== source[0]);
    yield { type, start, end, level, broken: open === true || type === "flow-error-end" };
  }
}

/** Where the first broken construct starts: its quote, or its outermost bracket. */
function brokenAt(text: string): number | undefined {
  let [outermost, level] = [0, 0];
  for (const lexeme of lexemes(text)) {
    if (level === 0) outermost = lexeme.start;
    if (lexeme.broken) return outermost;
    level = lexeme.level;
  }
  return undefined;
}

/** The length of the construct that `text` starts with. At the top level, any indentation will do. */
function extent(text: string): number | undefined {
  for (const { type, end, level, broken } of lexemes(text)) {
    if (broken) return undefined;
    if (level === 0 && type !== "doc-mode") return end;
  }
  return undefined;
}

/** The text with its first under-indented construct mended, or `undefined` if it has none that can be. */
export function reindent(text: string): string | undefined {
  const start = brokenAt(text);
  const length = start === undefined ? undefined : extent(text.slice(start));
  if (start === undefined || length === undefined) return undefined;
  const column = start - text.lastIndexOf("\n", start);
  const construct = text.slice(start, start + length);
  if (!construct.includes("\n") || column > 400) return undefined;
  return text.slice(0, start) + construct.replaceAll("\n", `\n${" ".repeat(column)}`) + text.slice(start + length);
}
