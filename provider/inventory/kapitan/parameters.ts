import { ConfigError, type ProblemFields } from "../../core/problem";
import { nodeAt, type MapNode, type Node } from "../../config/yaml";

/** Kapitan's merge of a class's parameters with later ones: maps merge, lists append, and `~key` replaces. */
export function mergeParameters(earlier: Node | undefined, later: Node): Node {
  if (earlier?.kind === "list" && later.kind === "list") return { ...later, items: [...earlier.items, ...later.items] };
  if (later.kind !== "map") return later;
  const entries = new Map(earlier?.kind === "map" ? earlier.entries : []);
  for (const [key, child] of later.entries) {
    if (key.startsWith("~")) entries.set(key.slice(1), mergeParameters(undefined, child));
    else entries.set(key, mergeParameters(entries.get(key), child));
  }
  return { ...later, entries };
}

const INNERMOST = /(?<!\\)\$\{([^${}]+)\}/;
const MOST_STEPS = 1_000_000;
const LONGEST_TEXT = 32 * 1024 * 1024;

/** `node` with each `${a:b}` in it replaced by that parameter. `\${` stands for `${`. */
export function interpolate(node: Node, parameters: MapNode): Node {
  const problems: ProblemFields[] = [];
  const pending: string[] = [];
  let steps = 0;

  function lookUp(name: string, user: Node): Node | undefined {
    if (pending.includes(name)) {
      problems.push({ source: user.source, message: `\${${name}} refers to itself` });
      return undefined;
    }
    pending.push(name);
    const found = follow(name.split(":")) ?? follow(name.split("."));
    const result = found && resolve(found);
    pending.pop();
    if (!found)
      problems.push({
        source: user.source,
        message: `there is no parameter \${${name}}`,
        fix: "define it, or write \\${",
      });
    return result;
  }

  /** A parameter on the way may itself stand for a map. */
  function follow(path: readonly string[]): Node | undefined {
    return path.reduce<Node | undefined>(
      (at, key) => at && nodeAt(at.kind === "scalar" ? resolve(at) : at, [key]),
      parameters,
    );
  }

  function resolve(node: Node): Node {
    if (++steps > MOST_STEPS)
      throw new ConfigError([{ source: node.source, message: "the parameters expand without bound" }]);
    if (node.kind === "list") return { ...node, items: node.items.map(resolve) };
    if (node.kind === "map") {
      return { ...node, entries: new Map([...node.entries].map(([key, child]) => [key, resolve(child)])) };
    }
    if (typeof node.value !== "string" || !node.value.includes("${")) return node;
    let text = node.value;
    for (let match = INNERMOST.exec(text); match; match = INNERMOST.exec(text)) {
      const value = lookUp(match[1]!, node);
      if (!value || match[0] === text) return value ?? node;
      if (value.kind !== "scalar" || text.length + value.text.length > LONGEST_TEXT) {
        problems.push({ source: node.source, message: `${match[0]} cannot be a part of a text` });
        return node;
      }
      text =
        text.slice(0, match.index) + value.text.replaceAll("${", "\\${") + text.slice(match.index + match[0].length);
    }
    text = text.replaceAll("\\${", "${");
    return { ...node, value: text, text };
  }

  const result = resolve(node);
  if (problems.length > 0) throw new ConfigError(problems);
  return result;
}
