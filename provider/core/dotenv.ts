import { ConfigError } from "./problem";

export interface Assignment {
  readonly name: string;
  readonly text: string;
  readonly line: number;
  /** The text as it stands in the file, without its quotes. */
  readonly written: string;
  /** A part of it is lost: a `$NAME` that the file does not define, or a backslash that escapes nothing. */
  readonly isLossy: boolean;
}

const BLANK = /(?:\s|#.*|^---$)*/my;
const ASSIGNMENT =
  /(?:export[ \t]+)?([\p{L}\p{N}_.]+)[ \t]*[=:][ \t]*(?:"((?:[^"]|(?<=\\)")*)"|'((?:[^']|(?<=\\)')*)'|(?!["'])(.*))/uy;

/**
 * Reads `NAME=text` and `NAME: text` lines as the Go library godotenv does, which is how talhelper reads its talenv
 * files. Outside single quotes, `$NAME` in capitals stands for an earlier value of the same file.
 */
export function readDotenv(content: string, sourceName: string): Assignment[] {
  const text = content.replaceAll("\r\n", "\n");
  const assignments: Assignment[] = [];
  let isLossy: boolean;
  const expand = (value: string) =>
    value.replace(/(\\)?\$\(?\{?([A-Z0-9_]+)?\}?/g, (whole, escaped?: string, name?: string) => {
      if (escaped || !name) return escaped ? whole.slice(1) : whole;
      const earlier = assignments.findLast((each) => each.name === name);
      isLossy ||= !earlier;
      return earlier?.text ?? "";
    });
  for (let position = 0; ; position = ASSIGNMENT.lastIndex) {
    BLANK.lastIndex = position;
    const start = position + BLANK.exec(text)![0].length;
    if (start === text.length) return assignments;
    const line = text.slice(0, start).split("\n").length;
    ASSIGNMENT.lastIndex = start;
    const [, name, double, single, bare = ""] = ASSIGNMENT.exec(text) ?? [];
    if (name === undefined) {
      const fix = "write each value on one line as NAME: text, or in quotes";
      throw new ConfigError([{ source: { name: sourceName, line }, message: "is not a name with a value", fix }]);
    }
    const unescaped = double?.replace(/\\([^$])/g, (_, letter: string) => ({ n: "\n", r: "\r" })[letter] ?? letter);
    isLossy = /\\[^nr"\\$]/.test(double?.replaceAll("\\\\", "") ?? "");
    const value = single ?? expand(unescaped ?? bare.replace(/(.*)\s#.*/, "$1").trim());
    assignments.push({ name, line, text: value, written: single ?? double ?? bare.trim(), isLossy });
  }
}
