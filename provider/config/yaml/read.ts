import type { ParsedNode, Scalar, YAMLMap } from "yaml";
import type { Value } from "../../core/value";
import { parseBase64 } from "../model/formats";
import { ConfigError, formatPath, type Path, type ProblemFields, type Source } from "../../core/problem";
import { yaml } from "./library";
import { Budget } from "./limits";
import { isNullNode, LONE_SURROGATE, nearestSource, toData, type MapNode, type Node, type ScalarNode } from "./node";
import { resolvePlain, type Resolved } from "./resolve";
import { parseSyntax, type Syntax } from "./syntax";

export interface YamlDocument {
  /** Every value with its place and its source text. */
  readonly root: Node;
  /** The same as plain data, with scalars read as Go reads them where any type will do. */
  readonly data: Value;
  /** The place of the value at `path`, or of the closest thing above it. */
  locate(path: Path): Source;
}

/** Reads YAML or JSON. Empty documents are skipped. */
export function readYaml(text: string, sourceName: string): YamlDocument[] {
  const problems: ProblemFields[] = [];
  const roots = readNodes(text, sourceName, problems);
  if (problems.length > 0) throw new ConfigError(problems);
  return roots.map((root) => ({ root, data: toData(root), locate: (path) => nearestSource(root, path) }));
}

/** The documents of a text. Faults that leave the rest readable go to `problems`, and the others are thrown. */
export function readNodes(text: string, sourceName: string, problems: ProblemFields[]): Node[] {
  const syntax = parseSyntax(text, sourceName);
  const reader = new Reader(syntax, problems);
  return syntax.documents.map(({ contents }) => reader.read(contents)).filter((root) => !isNullNode(root));
}

const TAG = "tag:yaml.org,2002:";
const TAGGED: Readonly<Record<string, (resolved: Resolved) => boolean>> = {
  [`${TAG}null`]: ({ value }) => value === null,
  [`${TAG}bool`]: ({ value }) => typeof value === "boolean",
  [`${TAG}int`]: ({ value, float }) => !float && (typeof value === "number" || typeof value === "bigint"),
  [`${TAG}float`]: ({ value }) => typeof value === "number",
  [`${TAG}timestamp`]: ({ timestamp }) => timestamp === true,
};

class Reader {
  private readonly budget = new Budget();
  /** Go lets an alias reach back into earlier documents, so there is one table for the whole text. */
  private readonly anchors = new Map<string, Node>();
  private readonly path: (string | number)[] = [];

  constructor(
    private readonly syntax: Syntax,
    private readonly problems: ProblemFields[],
  ) {}

  read(parsed: ParsedNode | null, keySource?: Source): Node {
    const { isAlias, isScalar, isSeq } = yaml();
    const own = this.syntax.sourceAt(parsed?.range[0] ?? 0);
    const source = keySource && !(isScalar(parsed) && parsed.source) ? keySource : own;
    this.spend(source, this.path.length, isScalar(parsed) ? parsed.source.length : 0);
    if (parsed === null) return { kind: "scalar", value: null, text: "", source };
    if (isAlias(parsed)) return this.expand(parsed.source, own, source);
    if (parsed.anchor) this.anchors.delete(parsed.anchor);

    let node: Node;
    if (isScalar(parsed)) node = { kind: "scalar", source, keySource, ...this.scalar(parsed, source) };
    else if (isSeq(parsed))
      node = { kind: "list", source, items: parsed.items.map((item, at) => this.child(at, item)) };
    else node = { kind: "map", source, ...this.entries(parsed) };
    if (parsed.anchor) this.anchors.set(parsed.anchor, node);
    return node;
  }

  private child(step: string | number, parsed: ParsedNode | null, keySource?: Source): Node {
    this.path.push(step);
    const node = this.read(parsed, keySource);
    this.path.pop();
    return node;
  }

  private scalar(parsed: Scalar.Parsed, source: Source): Pick<ScalarNode, "value" | "text" | "float" | "form"> {
    const { tag, type } = parsed;
    const text = this.textOf(parsed);
    if (LONE_SURROGATE.test(text)) this.report(source, "an escape gives half of a surrogate pair");
    if (tag === `${TAG}binary`) {
      const bytes = parseBase64(text);
      const decoded = bytes?.toString() ?? "";
      if (!bytes?.equals(Buffer.from(decoded)))
        this.report(source, "a !!binary value must be the base64 of UTF-8 text");
      return { value: decoded, text: decoded };
    }
    const fits = tag?.startsWith(TAG) ? TAGGED[tag] : undefined;
    if (!fits && (type !== "PLAIN" || (tag && tag !== "!"))) return { value: text, text };
    const resolved = resolvePlain(text);
    if (fits?.(resolved) === false) this.report(source, `the value does not fit its tag !!${tag?.slice(TAG.length)}`);
    const form = tag === "!" ? "bare-tag" : resolved.timestamp ? "date" : text === "<<" ? "merge-token" : undefined;
    return { value: resolved.value, text, float: resolved.float || tag === `${TAG}float`, ...(form && { form }) };
  }

  /** Where a block runs to the end of a text that has no final line break, the parser adds one, and Go does not. */
  private textOf({ source, type, range }: Scalar.Parsed): string {
    const { text } = this.syntax;
    if (range[1] < text.length || !type?.startsWith("BLOCK") || !source.endsWith("\n")) return source;
    return text.slice(text.lastIndexOf("\n") + 1).trim() === "" ? source : source.slice(0, -1);
  }

  private entries(parsed: YAMLMap.Parsed): Pick<MapNode, "entries" | "oddKeys"> {
    const [entries, oddKeys] = [new Map<string, Node>(), new Map<string, ScalarNode>()];
    const inherited: Node[] = [];
    for (const pair of parsed.items) {
      const key = this.read(pair.key);
      if (key.kind !== "scalar") {
        this.report(key.source, `a key is a ${key.kind}`, "fill in any {{ template }} first, or quote it");
      } else if (key.text === "<<" && yaml().isScalar(pair.key) && pair.key.type === "PLAIN") {
        const value = this.read(pair.value, key.source);
        for (const base of value.kind === "list" ? value.items : [value]) inherited.push(base);
      } else {
        const first = entries.get(key.text);
        const line = (first?.keySource ?? first?.source)?.line;
        if (first)
          this.report(
            key.source,
            `duplicate key: it is already set on line ${line}`,
            "keep one, or join the two",
            key.text,
          );
        if (key.value === null || key.form === "date") oddKeys.set(key.text, key);
        entries.set(key.text, this.child(key.text, pair.value, key.source));
      }
    }
    for (const base of inherited) {
      if (base.kind !== "map") this.report(base.source, "<< takes a map, or a list of maps");
      else for (const [key, node] of base.entries) if (!entries.has(key)) entries.set(key, node);
    }
    return oddKeys.size > 0 ? { entries, oddKeys } : { entries };
  }

  private expand(anchor: string, alias: Source, source: Source): Node {
    const node = this.anchors.get(anchor);
    if (!node) {
      this.report(
        alias,
        "an alias refers to no finished anchor above it",
        "define the anchor first, or quote a value that starts with *",
      );
      return { kind: "scalar", value: null, text: "", source };
    }
    // The copy shares its children, but whoever reads it walks them all again.
    const count = (part: Node, depth: number): void => {
      this.spend(alias, depth, part.kind === "scalar" ? part.text.length : 0);
      if (part.kind === "list") for (const item of part.items) count(item, depth + 1);
      if (part.kind !== "map") return;
      for (const [key, child] of part.entries) {
        this.spend(alias, depth, key.length);
        count(child, depth + 1);
      }
    };
    count(node, this.path.length);
    return { ...node, source, keySource: undefined };
  }

  private spend(source: Source, depth: number, characters: number): void {
    const limit = this.budget.spend(depth, characters);
    const aliases = this.anchors.size > 0 ? ", with its aliases expanded," : "";
    if (limit) throw new ConfigError([{ source, message: `the text${aliases} ${limit}` }]);
  }

  private report(source: Source, message: string, fix?: string, key?: string): void {
    const path = formatPath(key === undefined ? this.path : [...this.path, key]);
    this.problems.push({ source, path: path || undefined, message, fix });
  }
}
