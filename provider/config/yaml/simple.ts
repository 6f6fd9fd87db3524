// The `yaml` package takes as long over a node's own patch as all the rest of a render, and most patches need little
// of YAML. A test holds this reader to the package's results.
import type { Source } from "../../core/problem";
import { LIMITS } from "./limits";
import type { Node } from "./node";
import { resolvePlain } from "./resolve";

const MAX_DEPTH = 32;
const MAX_KEY_LENGTH = 250;

const NOT_ASCII = /[^\n\x20-\x7e]/;
const QUOTED = /"[^"\\\n]*"|'[^'\n]*'/y;
/** An unquoted key, or an unquoted value in brackets. */
const WORD = /(?:[\w./$+~]|-+\w)(?:[\w./$+~=@-]|:(?=[\w/]))*/y;
/** An unquoted value that ends its line. */
const PHRASE = /(?:[\w./$+~]|-+\w)(?:[^\s:]|:(?=\S)| +(?=[^\s#:]))*/y;
const COLON = /:(?: +|$)/my;
const COLON_AFTER_QUOTE = /: */y;
const DASH = /- +/y;
const SPACES = / */y;
const COMMA = /, */y;
const LINE_END = / *(?:(?<=^| )#.*)?$/my;
const SEPARATOR = /---(?= *$)/my;

/** Thrown at the first thing that is not simple. */
const GIVE_UP = new Error("not simple YAML");

/**
 * The documents of a text that has only maps, lists, comments and values of one line without escapes. `undefined` for
 * any other text, and for every text with a fault.
 */
export function readSimple(text: string, name: string): Node[] | undefined {
  // A text of this length breaks no limit.
  if (text.length > LIMITS.values || NOT_ASCII.test(text)) return undefined;
  try {
    return new SimpleReader(text, name).documents();
  } catch (error) {
    if (error !== GIVE_UP) throw error;
    return undefined;
  }
}

class SimpleReader {
  private offset = 0;
  private line = 1;
  private lineStart = 0;
  /** Of the current line. -1 between documents and at the end. */
  private indent = 0;

  constructor(
    private readonly text: string,
    private readonly name: string,
  ) {}

  documents(): Node[] {
    const roots: Node[] = [];
    this.skipBlankLines();
    while (this.offset < this.text.length) {
      if (this.indent < 0) {
        this.take(SEPARATOR);
        this.endLine();
        continue;
      }
      const root = this.block(0);
      if (root.kind === "scalar" || this.indent >= 0) throw GIVE_UP;
      roots.push(root);
    }
    return roots;
  }

  private block(depth: number, keySource?: Source): Node {
    if (depth > MAX_DEPTH) throw GIVE_UP;
    if (this.sees(DASH)) return this.list(depth, keySource ?? this.here());
    const start = this.offset;
    const isMap = this.key(COLON) !== undefined;
    this.offset = start;
    return isMap ? this.map(depth, keySource ?? this.here()) : this.restOfLine(depth, keySource);
  }

  private list(depth: number, source: Source): Node {
    const indent = this.offset - this.lineStart;
    const items: Node[] = [];
    do {
      this.take(DASH);
      items.push(this.block(depth + 1));
    } while (this.indent === indent && this.sees(DASH));
    if (this.indent > indent) throw GIVE_UP;
    return { kind: "list", source, items };
  }

  private map(depth: number, source: Source): Node {
    const indent = this.offset - this.lineStart;
    const entries = new Map<string, Node>();
    do {
      const keySource = this.here();
      const key = this.key(COLON);
      if (key === undefined || entries.has(key)) throw GIVE_UP;
      entries.set(key, this.sees(LINE_END) ? this.below(indent, depth, keySource) : this.restOfLine(depth, keySource));
    } while (this.indent === indent);
    if (this.indent > indent) throw GIVE_UP;
    return { kind: "map", source, entries };
  }

  /** The value of a key that ends its line. */
  private below(indent: number, depth: number, keySource: Source): Node {
    this.endLine();
    if (this.indent < indent || (this.indent === indent && !this.sees(DASH))) {
      return { kind: "scalar", source: keySource, keySource, value: null, text: "", float: false };
    }
    const node = this.block(depth + 1, keySource);
    // The package has its own ideas of the comments above such a scalar.
    if (node.kind === "scalar") throw GIVE_UP;
    return node;
  }

  private restOfLine(depth: number, keySource?: Source): Node {
    const node = this.inline(PHRASE, depth, keySource);
    this.endLine();
    return node;
  }

  private inline(unquoted: RegExp, depth: number, keySource?: Source): Node {
    if (depth > MAX_DEPTH) throw GIVE_UP;
    const source = this.here();
    if (this.text[this.offset] === "[") {
      const items: Node[] = [];
      this.until("]", () => items.push(this.inline(WORD, depth + 1)));
      return { kind: "list", source: keySource ?? source, items };
    }
    if (this.text[this.offset] === "{") {
      const entries = new Map<string, Node>();
      this.until("}", () => {
        const place = this.here();
        const key = this.key(COLON_AFTER_QUOTE);
        if (key === undefined || entries.has(key)) throw GIVE_UP;
        entries.set(key, this.inline(WORD, depth + 1, place));
      });
      return { kind: "map", source: keySource ?? source, entries };
    }
    const quoted = this.take(QUOTED)?.slice(1, -1);
    if (quoted !== undefined) {
      return { kind: "scalar", source: (quoted === "" && keySource) || source, keySource, value: quoted, text: quoted };
    }
    const text = this.take(unquoted);
    if (text === undefined) throw GIVE_UP;
    const { value, float = false } = resolvePlain(text);
    return { kind: "scalar", source, keySource, value, text, float };
  }

  /** Reads the items from an opening bracket to its closing one. */
  private until(bracket: string, readItem: () => void): void {
    this.offset++;
    this.take(SPACES);
    while (this.text[this.offset] !== bracket) {
      readItem();
      this.take(SPACES);
      if (this.take(COMMA) === undefined && this.text[this.offset] !== bracket) throw GIVE_UP;
    }
    this.offset++;
  }

  private key(afterQuote: RegExp): string | undefined {
    const quoted = this.take(QUOTED)?.slice(1, -1);
    const key = quoted ?? this.take(WORD);
    if (key === undefined || key.length > MAX_KEY_LENGTH) return undefined;
    return this.take(quoted === undefined ? COLON : afterQuote) === undefined ? undefined : key;
  }

  private endLine(): void {
    if (!this.sees(LINE_END)) throw GIVE_UP;
    this.skipBlankLines();
  }

  private skipBlankLines(): void {
    while (this.take(LINE_END) !== undefined && this.offset < this.text.length) {
      this.lineStart = ++this.offset;
      this.line++;
    }
    this.take(SPACES);
    const indent = this.offset - this.lineStart;
    this.indent = this.offset === this.text.length || (indent === 0 && this.sees(SEPARATOR)) ? -1 : indent;
  }

  private here(): Source {
    return { name: this.name, line: this.line, column: this.offset - this.lineStart + 1 };
  }

  private sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    return pattern.test(this.text);
  }

  private take(pattern: RegExp): string | undefined {
    return this.sees(pattern) ? this.text.slice(this.offset, (this.offset = pattern.lastIndex)) : undefined;
  }
}
