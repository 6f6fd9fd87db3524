// `${values.NAME}` in an inventory file stands for a value that is kept elsewhere.
import { toData, type Node, type ScalarNode } from "../config/yaml";
import { resolvePlain } from "../config/yaml/resolve";
import type { SecretInput } from "../config/redact";
import { ConfigError, formatPath, type Path, type ProblemFields, type Source } from "../core/problem";
import { described, either, flag, integer, listOf, mapOf, object, text } from "../core/shape";

/** Where an inventory's `values` section says that a value is kept. */
export interface ValueSource {
  readonly env?: string;
  readonly file?: string;
  readonly key?: string | readonly string[];
  readonly document?: number;
  readonly secret?: boolean;
  readonly keepLineBreak?: boolean;
}

export const valuesShape = described(
  "Where each value that the inventory writes as ${values.NAME} is kept.",
  mapOf(
    object({
      env: described("An environment variable.", text),
      file: described("A file, which may be encrypted with sops. It is relative to the inventory.", text),
      keepLineBreak: described("For a whole file of one line: keeps the line break at its end. Default: false.", flag),
      key: described(
        "The value's place in a YAML, JSON or .env file. Default: all of its text.",
        either(text, listOf(text)),
      ),
      document: described("Which of a YAML file's documents has the key, counted from 0.", integer(0, 9999)),
      secret: described("Masks the value. Default: true for env and for what sops encrypted.", flag),
    }),
  ),
);

export interface KeptValue {
  readonly node: Node;
  readonly isSecret: boolean;
}

/** A secret in an inventory. `path` is that of the value that holds it, or of the mapping whose key does. */
export interface PlacedSecret extends SecretInput {
  readonly isInKey?: boolean;
}

/** Throws a `ConfigError` if there is no such value. */
export type ValueLookup = (name: string) => KeptValue;

const REFERENCE = /\$(\$?)\{values\.([^}\s]*)\}/g;

export const referenceToValue = (name: string) => `\${values.${name}}`;

/** The text as an inventory file has to spell it, so that nothing in it is taken for a reference. */
export const escapeReferences = (literal: string) => literal.replace(/\$\{values\.[^}\s]*\}/g, "$$$&");

/** Text from a place without types, such as the environment. `8080` and `true` also fit a number or a switch. */
export function untypedScalar(content: string, source: Source): ScalarNode {
  const { value } = resolvePlain(content);
  return {
    kind: "scalar",
    text: content,
    value: value !== null && String(value) === content ? value : content,
    source,
  };
}

/** Inside other text, masking finds no secret that is shorter than this, so all of that text becomes the secret. */
const SHORTEST_PART = 3;

/** Replaces each reference, once. A value is never read as YAML, so no character in it can change the structure. */
export function fillValues(root: Node, lookUp: ValueLookup): { root: Node; secrets: PlacedSecret[] } {
  const problems: ProblemFields[] = [];
  const secrets: PlacedSecret[] = [];

  function find(name: string, source: Source, path: Path): KeptValue | undefined {
    try {
      return lookUp(name);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      for (const problem of error.problems) {
        const located = problem.source ? problem : { ...problem, source, path: formatPath(path) };
        if (!problems.some((known) => known.message === problem.message)) problems.push(located);
      }
      return undefined;
    }
  }

  function fillText(template: string, source: Source, path: Path, isInKey?: boolean): string {
    const parts: string[] = [];
    const filled = template.replace(REFERENCE, (whole, escaped: string, name: string) => {
      if (escaped) return whole.slice(1);
      const value = find(name, source, path);
      if (value?.node.kind === "scalar") {
        if (value.isSecret) parts.push(value.node.text);
        return value.node.text;
      }
      const message = `the value "${name}" is a ${value?.node.kind}, so it cannot be a part of a text or a key`;
      if (value) problems.push({ source, path: formatPath(path), message });
      return whole;
    });
    for (const part of parts) secrets.push({ path, value: part.length < SHORTEST_PART ? filled : part, isInKey });
    return filled;
  }

  function fill(node: Node, path: Path): Node {
    if (node.kind === "list") return { ...node, items: node.items.map((item, index) => fill(item, [...path, index])) };
    if (node.kind === "map") {
      const entries = new Map<string, Node>();
      for (const [written, child] of node.entries) {
        const source = child.keySource ?? child.source;
        const key = fillText(written, source, path, true);
        if (entries.has(key)) problems.push({ source, message: "duplicate key, once its value is filled in" });
        entries.set(key, fill(child, [...path, key]));
      }
      return { ...node, entries };
    }
    if (typeof node.value !== "string" || !node.text.includes("${values.")) return node;
    const name = /^\$\{values\.([^}\s]*)\}$/.exec(node.text)?.[1];
    if (name === undefined) {
      const filled = fillText(node.text, node.source, path);
      return { ...node, text: filled, value: filled };
    }
    const value = find(name, node.source, path);
    if (value?.isSecret) secrets.push({ path, value: spelt(value.node) });
    return value ? { ...value.node, source: node.source, keySource: node.keySource } : node;
  }

  const filled = fill(root, []);
  if (problems.length > 0) throw new ConfigError(problems);
  return { root: filled, secrets };
}

const spelt = (node: Node) => (node.kind === "scalar" ? node.text : toData(node));
