import type { Document } from "../document";
import { getOwn, isList, isMapping, type Mapping, type Value } from "../../core/value";
import { childType, documentType } from "../model/kinds";
import { any, type Type } from "../model/types";
import { withField, zeroOf } from "../model/zero";
import { passesUnknown } from "../model/availability";
import { formatPath } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { hasUnknown, isUnknown, UNKNOWN } from "../../core/unknown";
import { unknownField, type Advice } from "../yaml/advice";
import { withoutKey } from "../yaml/build";
import type { Deletion, Run, StrategicStep } from "./step";

/** Talos compares an item's field by what Go prints for it, which for other types is never the value. */
const COMPARABLE: readonly Type["kind"][] = [
  "string",
  "enum",
  "address",
  "prefix",
  "addressPort",
  "url",
  "duration",
  "fileMode",
];
const OPTIONAL = "remove the directive, or give this patch only to the nodes that have it";
const OTHER_WAYS = "replace the list with a first item of $patch: replace, or use an RFC 6902 remove";

/** The document without what `deletion` names. Where Talos would refuse, that goes to `run` and nothing changes. */
export function applyDeletion(document: Document, deletion: Deletion, step: StrategicStep, run: Run): Document {
  const { path, item, source } = deletion;
  const os = run.target.osVersion;
  const root = documentType(step.kind);

  function refuse(value: Value, advice: Advice): Value {
    run.problems.push({ source, document: step.document, path: formatPath(path), ...advice });
    return value;
  }
  const missing = (value: Value, message: string, fix = OPTIONAL) =>
    run.incomplete ? value : refuse(value, { message: `nothing to delete: ${message}`, fix });

  function fromList(type: Type, list: Value, { key, value }: NonNullable<Deletion["item"]>): Value {
    if (type.kind !== "list" || type.item.kind !== "struct" || type.item.keyPair) {
      return refuse(list, { message: "$patch: delete finds items only in a list of typed maps", fix: OTHER_WAYS });
    }
    const field = type.item.fields.get(key);
    if (!field) return refuse(list, unknownField(key, type.item, [...path, 0], root, os));
    if (!COMPARABLE.includes(field.kind) || value.kind !== "scalar") {
      const fix = `put a string field of the item first, or ${OTHER_WAYS}`;
      return refuse(list, { message: `$patch: delete cannot find an item by ${key}, which is not a string`, fix });
    }
    if (isUnknown(value.text)) return UNKNOWN;
    const items = isList(list) ? list : [];
    const printed = (held = zeroOf(field, os)) => (typeof held === "number" ? `0o${held.toString(8)}` : held);
    const values = items.map((held) => (isMapping(held) ? printed(getOwn(held, key)) : held));
    const index = values.indexOf(value.text);
    if (index >= 0) return items.toSpliced(index, 1);
    if (hasUnknown(values)) return UNKNOWN;
    return missing(list, `no item has this ${key}`);
  }

  function fromMapping(type: Type, mapping: Mapping, depth: number, key: string): Value {
    const last = depth === path.length - 1 && !item;
    const child = getOwn(mapping, key);
    const field = childType(type, key) ?? (passesUnknown(run.target) ? any : undefined);
    if (type.kind === "struct") {
      if (!field) return refuse(mapping, unknownField(key, type, path.slice(0, depth), root, os));
      if (type.keyPair) {
        const fix = "give the section again, with only the part to keep";
        return refuse(mapping, { message: "a certificate and its key cannot be deleted apart", fix });
      }
      const value = last ? undefined : descend(field, child ?? zeroOf(field, os) ?? null, depth + 1);
      return withField(type, os, mapping, key, value);
    }
    if (child === undefined || !field) {
      const suggestion = nearest(key, Object.keys(mapping));
      if (Object.keys(mapping).some(isUnknown) || isUnknown(key)) return mapping;
      return missing(mapping, `there is no key "${key}"`, suggestion && `did you mean "${suggestion}"?`);
    }
    return last ? withoutKey(mapping, key) : { ...mapping, [key]: descend(field, child, depth + 1) };
  }

  function descend(type: Type, value: Value, depth: number): Value {
    const key = path[depth];
    if (isUnknown(value)) return value;
    if (key === undefined) return item ? fromList(type, value, item) : value;
    if (isMapping(value)) return fromMapping(type, value, depth, key);
    return missing(value, `${formatPath(path.slice(0, depth))} ${value === null ? "is not set" : "is not a map"}`);
  }

  return descend(root, document, 0) as Document;
}
