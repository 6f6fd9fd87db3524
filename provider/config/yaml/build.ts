import type { Document } from "../document";
import { getOwn, isMapping, setOwn, type Mapping, type Value } from "../../core/value";
import { documentType } from "../model/kinds";
import type { StructType, Type } from "../model/types";
import { assemble, isZero, zeroOf } from "../model/zero";
import type { Version } from "../../core/version";
import { releaseOf } from "../release";
import { toData, type MapNode, type Node } from "./node";

/** The value of a checked node, shaped as Talos writes it. */
export function build(type: Type, node: Node, os: Version): Value {
  if (node.kind === "scalar") {
    if (type.kind === "argument" && !node.value) return releaseOf(os).argumentLists ? null : "";
    return node.value ?? zeroOf(type, os) ?? null;
  }
  if (type.kind === "list" && node.kind === "list") return node.items.map((item) => build(type.item, item, os));
  if (type.kind === "struct" && node.kind === "map") return buildStruct(type, node, os);
  if (type.kind !== "map" || node.kind !== "map") return toData(node);
  const mapping: Record<string, Value> = {};
  for (const [key, child] of node.entries) setOwn(mapping, key, build(type.item, child, os));
  return mapping;
}

export function buildStruct(type: StructType, node: MapNode, os: Version): Mapping {
  const result = assemble(type, os, (key, field) => {
    const child = node.entries.get(key);
    return child && build(field, child, os);
  });
  for (const [key, child] of node.entries) if (!type.fields.has(key)) setOwn(result, key, toData(child));
  return result;
}

/** The key of a section that Talos would leave out when it writes the document, though the section holds something. */
export function discardedSection(kind: string, document: Document): string | undefined {
  for (const [key, field] of documentType(kind).fields) {
    const value = field.kind === "struct" && field.needsOneOf ? document[key] : undefined;
    if (field.kind !== "struct" || !isMapping(value)) continue;
    const needed = [...field.fields].filter(([name]) => field.needsOneOf?.includes(name));
    if (needed.every(([name, type]) => isZero(type, getOwn(value, name)))) return key;
  }
  return undefined;
}

export function withoutKey(mapping: Mapping, key: string | undefined): Mapping {
  return key === undefined ? mapping : Object.fromEntries(Object.entries(mapping).filter(([name]) => name !== key));
}
