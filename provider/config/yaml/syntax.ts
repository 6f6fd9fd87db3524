import type { CST, Document, ErrorCode, LineCounter, YAMLError } from "yaml";
import { ConfigError, type ProblemFields, type Source } from "../../core/problem";
import { JS_COMMENT, NO_BREAK_SPACE, type Advice } from "./advice";
import { yaml } from "./library";
import { LIMITS, TOO_DEEP, TOO_LARGE, TOO_MANY } from "./limits";
import { reindent } from "./reindent";

/** The documents of a text, with every scalar still a string. */
export interface Syntax {
  readonly text: string;
  readonly documents: readonly Document.Parsed[];
  readonly sourceAt: (offset: number) => Source;
}

const TABS: Advice = { message: "a tab is used for indentation, which YAML forbids", fix: "indent with spaces" };
const ALIGN = "align the line with its siblings";
const NESTED_KEY: Advice = {
  message: "the indentation is wrong, or a value holds a colon and a space",
  fix: `${ALIGN}, or quote the value`,
};

/** Our own words, since some of the library's quote the text, which may be secret. */
const ADVICE: Partial<Record<ErrorCode, Advice>> = {
  TAB_AS_INDENT: TABS,
  BAD_INDENT: { message: "the indentation is wrong, or a bracket is not closed", fix: ALIGN },
  BLOCK_AS_IMPLICIT_KEY: NESTED_KEY,
  MULTILINE_IMPLICIT_KEY: { message: "a key lacks its colon, or the indentation is wrong", fix: ALIGN },
  BAD_DQ_ESCAPE: { message: "a backslash starts no valid escape", fix: "double it, or use single quotes" },
  BAD_SCALAR_START: { message: "an unquoted value starts with a reserved character", fix: "quote the value" },
  MISSING_CHAR: { message: "a closing quote or bracket, a colon, a comma or a space is missing" },
  BLOCK_IN_FLOW: { message: "a comma is missing, or indented YAML stands inside brackets" },
  KEY_OVER_1024_CHARS: { message: "a key is longer than 1,024 characters" },
  BAD_ALIAS: { message: "an alias or anchor has no name", fix: "quote a value that starts with * or &" },
};
/** What pasting leaves on a line. It explains an error there better than the parser can. */
const PASTED: readonly (readonly [RegExp, Advice])[] = [
  [/^ *```/, { message: "the line is a Markdown fence", fix: "remove it" }],
  [JS_COMMENT.pattern, JS_COMMENT.advice],
  [NO_BREAK_SPACE.pattern, { message: "the line has a no-break space", fix: NO_BREAK_SPACE.fix }],
];
const UNEXPECTED: Advice = { message: "this text is not expected here", fix: "check the indentation and the quoting" };

/** Each repair parses the text again, so their number is bounded, and so is the number of characters parsed. */
const MAX_REPAIRS = 100;
const REPAIR_WORK = 2_000_000;

const FORBIDDEN = /[^\t\n\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

function describeError(
  error: YAMLError,
  text: string,
  lines: LineCounter,
  sourceAt: Syntax["sourceAt"],
): ProblemFields {
  const [start, end] = error.pos;
  // The library points at the value that a stray key seems to continue. The line to mend is the key's own.
  const toKey = error.code === "BLOCK_AS_IMPLICIT_KEY" ? /^[^\n:]*\n\s*/.exec(text.slice(start)) : null;
  const offset = start + (toKey?.[0].length ?? 0);
  const from = lines.lineStarts[lines.linePos(offset).line - 1] ?? 0;
  const tab = /^ *\t/m.exec(text.slice(from, Math.max(end, offset) + 1));
  const [line = ""] = text.slice(from).split("\n", 1);
  const pasted = PASTED.find(([pattern]) => pattern.test(line))?.[1];
  const { message, fix } = tab ? TABS : (pasted ?? ADVICE[error.code] ?? UNEXPECTED);
  return {
    source: sourceAt(tab ? from + tab.index + tab[0].length - 1 : offset),
    message: `invalid YAML: ${message}`,
    fix,
  };
}

/** Feeds the parser lexeme by lexeme, so that a text past a limit is refused before it is built. */
function* tokens(
  text: string,
  lines: LineCounter,
  refuse: (offset: number, limit: string) => never,
): Generator<CST.Token> {
  const { Lexer, Parser } = yaml();
  const parser = new Parser(lines.addNewLine);
  let lexemes = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.depth + 3) refuse(parser.offset, TOO_DEEP);
    if (++lexemes > LIMITS.values * 4) refuse(parser.offset, TOO_MANY);
  }
  yield* parser.end();
}

/** Parses YAML or JSON. Throws at the first syntax error of each document, since the later ones follow from it. */
export function parseSyntax(original: string, name: string): Syntax {
  if (original.length > LIMITS.size) throw new ConfigError([{ source: { name }, message: `the text ${TOO_LARGE}` }]);
  const text = original.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const forbidden = FORBIDDEN.exec(text);
  if (forbidden) {
    const before = text.slice(0, forbidden.index).split("\n");
    const code = forbidden[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    const source = { name, line: before.length, column: (before.at(-1)?.length ?? 0) + 1 };
    const fix =
      code === "0000"
        ? "if the file is UTF-16, save it as UTF-8, or with a byte-order mark"
        : `remove it, or write "\\u${code}" in double quotes`;
    throw new ConfigError([{ source, message: `invalid YAML: the control character U+${code} is not allowed`, fix }]);
  }

  const first = compose(text, name);
  let attempt = first;
  for (let left = Math.min(MAX_REPAIRS, REPAIR_WORK / text.length); attempt.problems.length > 0 && left > 0; left--) {
    const mended = reindent(attempt.text);
    if (mended === undefined || mended.length > LIMITS.size) break;
    attempt = compose(mended, name);
  }
  // An unclosed quote that "mending" ran on to some later quote is best shown where it was first seen.
  if (attempt.problems.length > 0) throw new ConfigError(first.problems);
  return attempt;
}

function compose(text: string, name: string): Syntax & { problems: ProblemFields[] } {
  const { Composer, LineCounter } = yaml();
  const lines = new LineCounter();
  const sourceAt = (offset: number): Source => {
    const { line, col } = lines.linePos(offset);
    return { name, line, column: col };
  };
  const refuse = (offset: number, limit: string) => {
    throw new ConfigError([{ source: sourceAt(offset), message: `the text ${limit}` }]);
  };
  const composer = new Composer({ schema: "failsafe", resolveKnownTags: false, uniqueKeys: false, merge: false });
  const documents = [...composer.compose(tokens(text, lines, refuse), true, text.length)];
  // Go needs no space before a comment that follows a quote or a bracket.
  const counts = ({ code, pos }: YAMLError) => code !== "MISSING_CHAR" || text[pos[0]] !== "#";
  const errors = documents.flatMap((document) => document.errors.find(counts) ?? []);
  return { text, documents, sourceAt, problems: errors.map((error) => describeError(error, text, lines, sourceAt)) };
}
