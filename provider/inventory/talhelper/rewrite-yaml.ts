// talhelper strips a file's comments by reading it with Go's YAML library and writing it again. Where that file is a
// manifest or a machine file, the new layout is a part of the config, so every byte of it counts here.
import type { Pair, ParsedNode, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { yaml } from "../../config/yaml/library";
import { ConfigError } from "../../core/problem";

type Item = ParsedNode | null;
type Place = "block" | "key" | "flow";

const STEP = "  ";
/** What Go escapes, which includes every character of four bytes. */
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const STRUCTURE = /^[-?:](?: |$)|^[#,[\]{}&*!|>'"%@`]|^(?:---|\.\.\.)|:(?: |$)| #|^ | $/;
const ESCAPES: Readonly<Record<string, string>> = {
  "\0": "0",
  "\x07": "a",
  "\b": "b",
  "\t": "t",
  "\n": "n",
  "\v": "v",
  "\f": "f",
  "\r": "r",
  "\x1b": "e",
  '"': '"',
  "\\": "\\",
  "\x85": "N",
  "\u2028": "L",
  "\u2029": "P",
};

/** The text as Go writes it after reading it, without its comments. */
export function rewriteYaml(text: string, sourceName: string): string {
  const documents = yaml().parseAllDocuments(text.replace(/\r\n?/g, "\n"), { schema: "failsafe", uniqueKeys: false });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error || documents.length === 0) {
    const source = { name: sourceName, line: error?.linePos?.[0].line };
    const message = "is not YAML, so talhelper cannot fill in its variables";
    throw new ConfigError([{ source, message, fix: "set skipEnvsubst: true where talconfig.yaml names it" }]);
  }
  return documents.map(({ contents }) => ended(block(contents, "", true))).join("---\n");
}

/** Go loses the first line of such a text each time that it writes it, and talhelper does that several times. */
export const losesFirstLine = (text: string) =>
  text.startsWith("\n") && !UNPRINTABLE.test(text) && !/ (\n|$)/.test(text);

/** Only a block of text ends its own last line. */
const ended = (text: string) => (text.endsWith("\n") ? text : `${text}\n`);

const isCollection = (node: Item): node is YAMLMap.Parsed | YAMLSeq.Parsed => yaml().isCollection(node);
const isBlock = (node: Item): node is YAMLMap.Parsed | YAMLSeq.Parsed =>
  isCollection(node) && !node.flow && node.items.length > 0;

function propertiesOf(node: Item): string {
  if (!node || yaml().isAlias(node)) return "";
  return [node.anchor && `&${node.anchor}`, node.tag?.replace("tag:yaml.org,2002:", "!!")].filter(Boolean).join(" ");
}

/** A value whose first line continues the current one, and whose other lines start with `margin`. */
function block(node: Item, margin: string, isRoot = false): string {
  if (!isBlock(node)) return inline(node, isRoot ? STEP : margin, "block");
  const deeper = margin + STEP;
  const lines = yaml().isSeq(node)
    ? node.items.map((item) => joined("-", block(item, deeper)))
    : node.items.map(({ key, value }) => {
        const head = `${inline(key, deeper, "key")}:`;
        const isBare = isBlock(value) && !propertiesOf(value);
        return isBare ? `${head}\n${deeper}${block(value, deeper)}` : joined(head, block(value, deeper));
      });
  return [propertiesOf(node), ...lines].filter(Boolean).map(ended).join(margin);
}

const joined = (head: string, rest: string) => (head && rest ? `${head} ${rest}` : head || rest);

function inline(node: Item, margin: string, place: Place): string {
  if (!node) return place === "block" ? "" : "''";
  if (yaml().isAlias(node)) return `*${node.source}`;
  if (!isCollection(node)) return joined(propertiesOf(node), scalar(node, margin, place));
  const part = (item: Item | Pair<Item, Item>): string =>
    yaml().isPair(item)
      ? `${inline(item.key, margin, "flow")}: ${inline(item.value, margin, "flow")}`
      : inline(item, margin + STEP, "flow");
  const items = node.items.map(part).join(", ");
  return joined(propertiesOf(node), yaml().isSeq(node) ? `[${items}]` : `{${items}}`);
}

function scalar({ type, source: text }: Scalar.Parsed, margin: string, place: Place): string {
  const hasLines = text.includes("\n");
  if (type === "PLAIN" && text === "<<") return "!!merge <<";
  if (type === "QUOTE_DOUBLE" || UNPRINTABLE.test(text) || text.includes(" \n") || (hasLines && place === "key")) {
    return doubleQuoted(text);
  }
  if (type?.startsWith("BLOCK") || (type === "PLAIN" && hasLines)) {
    const fits = place === "block" && text !== "" && !text.endsWith(" ");
    return fits ? textBlock(text, margin, type === "BLOCK_FOLDED") : doubleQuoted(text);
  }
  if (text.includes("\t") || text.includes("\n ")) return doubleQuoted(text);
  const needsQuotes =
    STRUCTURE.test(text) || (place === "flow" && /[,?[\]{}:]/.test(text)) || (!text && place !== "block");
  if (type === "PLAIN" && !needsQuotes) return text;
  return `'${text.replaceAll("'", "''").replace(/\n+/g, (breaks, at: number, all: string) => `\n${breaks}${at + breaks.length < all.length ? margin : ""}`)}'`;
}

function doubleQuoted(text: string): string {
  const escaped = [...text].map((character) => {
    if (ESCAPES[character]) return `\\${ESCAPES[character]}`;
    if (!UNPRINTABLE.test(character)) return character;
    const code = character.codePointAt(0)!;
    const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
    return `\\${letter}${code.toString(16).toUpperCase().padStart(width, "0")}`;
  });
  return `"${escaped.join("")}"`;
}

function textBlock(text: string, margin: string, isFolded: boolean): string {
  const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
  const head = `${isFolded ? ">" : "|"}${/^[ \n]/.test(text) ? STEP.length : ""}${chomping}`;
  // Go decides by the text's first line whether it doubles line breaks, and it loses a break at the very start.
  const body = isFolded && /^\n*[^ \t\n]/.test(text) ? text.replace(/^[^ \t\n].*\n/gm, "$&\n") : text;
  return `${head}\n${body.replace(/^\n/, "").replace(/^(?=.)/gm, margin)}`;
}
