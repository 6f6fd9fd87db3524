import { setOwn, type Value } from "../../core/value";
import type { Path, Source } from "../../core/problem";
import { isUnknown } from "../../core/unknown";

export type Scalar = string | number | bigint | boolean | null;

interface Placed {
  /** Where the value stands. For a map or list under a key, that is the key's place. */
  readonly source: Source;
  /** Where its key stands, if that differs. */
  readonly keySource?: Source;
}

export interface ScalarNode extends Placed {
  readonly kind: "scalar";
  /** What Go makes of it where any type will do: 420 for `0644`. */
  readonly value: Scalar;
  /** What Go makes of it in a string field: `0644` as written. */
  readonly text: string;
  /** Go holds it as a float, even if it is whole, like `1.0`. */
  readonly float?: boolean;
  /** How it was written, where Talos releases disagree on what that means: `2024-01-02`, `! 1` or `<<`. */
  readonly form?: "date" | "bare-tag" | "merge-token";
}

export interface ListNode extends Placed {
  readonly kind: "list";
  readonly items: readonly Node[];
  /** It had `$patch: replace`. */
  readonly replace?: boolean;
}

export interface MapNode extends Placed {
  readonly kind: "map";
  readonly entries: ReadonlyMap<string, Node>;
  /** The keys that YAML reads as null or as a date, as they were written without quotes. */
  readonly oddKeys?: ReadonlyMap<string, ScalarNode>;
  /** It had `$patch: replace`. */
  readonly replace?: boolean;
}

/** A value that remembers where it was written, with aliases and `<<` expanded. Text and objects both become these. */
export type Node = ScalarNode | ListNode | MapNode;

export const isNullNode = (node: Node): boolean => node.kind === "scalar" && node.value === null;
export const isUnknownNode = (node: Node): boolean => node.kind === "scalar" && isUnknown(node.value);

export function toData(node: Node): Value {
  if (node.kind === "scalar") return node.value;
  if (node.kind === "list") return node.items.map(toData);
  const mapping: Record<string, Value> = {};
  for (const [key, child] of node.entries) setOwn(mapping, key, toData(child));
  return mapping;
}

export function childNode(node: Node | undefined, step: string | number): Node | undefined {
  if (node?.kind === "map") return node.entries.get(String(step));
  return node?.kind === "list" && typeof step === "number" ? node.items[step] : undefined;
}

export function nodeAt(root: Node, path: Path): Node | undefined {
  return path.reduce(childNode, root);
}

/** The place of the value at `path`, or of the closest thing above it that was written. */
export function nearestSource(root: Node, path: Path): Source {
  let node = root;
  for (const step of path) {
    const child = childNode(node, step);
    if (!child) break;
    node = child;
  }
  return node.source;
}

/** The text of the scalar under `key`, unless it is absent or null. */
export function textAt(node: Node, key: string): string | undefined {
  const child = childNode(node, key);
  return child?.kind === "scalar" && child.value !== null ? child.text : undefined;
}

/** What sort of value it is, for a message that must not show it. */
export function describeNode(node: Node): string {
  if (node.kind !== "scalar") return `a ${node.kind}`;
  if (node.value === null) return "null";
  if (typeof node.value === "string") return "a string";
  return typeof node.value === "boolean" ? "a boolean" : "a number";
}

/** JavaScript strings can hold half a character. UTF-8, and so a config, cannot. */
export const LONE_SURROGATE = /\p{Surrogate}/u;
