import { V1ALPHA1 } from "../config/document";
import { getOwn, isMapping, setOwn, type Value } from "../core/value";
import { childType, documentType, type Type } from "../config/model";
import type { Path, Source } from "../core/problem";
import { nearestSource, nodeAt, textAt, toData, type Node } from "../config/yaml";

/** The file, or files, that an inventory was read from. Paths start at the inventory. */
export class Origin {
  constructor(readonly root: Node) {}

  /** Where the value at `path` is, or else the nearest one around it. */
  position(path: Path): Source {
    return nodeAt(this.root, path)?.keySource ?? nearestSource(this.root, path);
  }

  /** How the scalar at `path` is written. */
  spelling(path: Path): string | undefined {
    const node = nodeAt(this.root, path);
    return node?.kind === "scalar" ? node.text : undefined;
  }
}

/** A patch that stands inside an inventory file, as data in which text fields keep their spelling: `1.10`, `007`. */
export function inlinePatch(node: Node, document = V1ALPHA1): Value {
  if (node.kind === "list") return node.items.map((item) => inlinePatch(item, document));
  if (node.kind === "scalar") return node.value;
  const data = toData(node);
  if (!isMapping(data)) return data;

  const [content, value] = [node.entries.get("patch"), node.entries.get("value")];
  if (content) return { ...data, patch: inlinePatch(content, textAt(node, "document")?.split("/")[0]) };
  if (getOwn(data, "op") === undefined) return asSpelt(node, documentType(textAt(node, "kind") ?? document));
  const steps = (textAt(node, "path") ?? "").split("/").slice(1);
  const type = steps.reduce<Type | undefined>((type, step) => type && childType(type, step), documentType(document));
  return value ? { ...data, value: asSpelt(value, type) } : data;
}

function asSpelt(node: Node, type: Type | undefined): Value {
  if (node.kind === "list") return node.items.map((item) => asSpelt(item, type && childType(type, 0)));
  if (node.kind === "scalar") {
    return node.value !== null && (type?.kind === "string" || type?.kind === "argument") ? node.text : node.value;
  }
  const mapping: Record<string, Value> = {};
  for (const [key, child] of node.entries) setOwn(mapping, key, asSpelt(child, type && childType(type, key)));
  return mapping;
}
