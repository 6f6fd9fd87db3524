import { equalValues, getOwn, isList, isMapping, setOwn, type Mapping, type Value } from "../../core/value";
import { formatUrl, parseUrl } from "../model/formats";
import { any, type ListType, type StructType, type Type } from "../model/types";
import { assemble, isZero, zeroOf } from "../model/zero";
import { formatPath, type Source } from "../../core/problem";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { Version } from "../../core/version";
import { releaseOf } from "../release";
import { build, buildStruct } from "../yaml/build";
import {
  isNullNode,
  isUnknownNode,
  nodeAt,
  toData,
  type ListNode,
  type MapNode,
  type Node,
  type ScalarNode,
} from "../yaml/node";
import type { Run } from "./step";

/** Even an empty one of these replaces the earlier value. */
const OVERWRITTEN: readonly Type["kind"][] = ["cel", "byteSize", "hardwareAddress", "base64"];

const CLEAR = "to remove the value, write $patch: delete under this key";
const REPLACE = "add $patch: replace to the map that holds it, or delete it with $patch: delete in an earlier patch";

/** The index of the item of `items` that `item` merges with, or -1. */
export function matchItem(type: ListType, items: readonly Value[], item: Value): number {
  const { keys = [], item: itemType } = type;
  if (!isMapping(item) || itemType.kind !== "struct") return -1;
  // With one key even its zero value matches. With several, the first that is set decides.
  const key = keys.length === 1 ? keys[0] : keys.find((name) => item[name] !== undefined);
  if (key === undefined || hasUnknown(item[key])) return -1;
  // Talos compares selectors by address, so two that both set `physical` are never equal.
  const wanted = item[key];
  if (isMapping(wanted) && wanted.physical !== undefined) return -1;
  return items.findIndex((other) => isMapping(other) && equalValues(other[key], wanted));
}

/** The Go type of a free-form value. Talos refuses to merge two that differ. */
function freeFormType(value: Value, float?: boolean): string {
  if (typeof value === "number") return float || !Number.isSafeInteger(value) ? "a decimal number" : "an integer";
  if (typeof value === "bigint") return value >= 2n ** 63n ? "an unsigned integer" : "an integer";
  if (typeof value === "object") return value === null ? "null" : isList(value) ? "a list" : "a map";
  return `a ${typeof value}`;
}

/** Talos's strategic merge of a checked patch into one document. */
export class Merger {
  private readonly path: (string | number)[] = [];
  private readonly os: Version;

  constructor(
    private readonly document: string,
    private readonly run: Run,
  ) {
    this.os = run.target.osVersion;
  }

  struct(type: StructType, left: Mapping, right: MapNode): Mapping {
    if (right.replace) return buildStruct(type, right, this.os);
    let changed = false;
    const mergeField = (key: string, field: Type) => {
      const [before, node] = [getOwn(left, key), right.entries.get(key)];
      if (!node && (before === undefined || field.pointer)) return before;
      const after = this.child(key, field, before, node, right.source);
      changed ||= after !== before;
      return after;
    };
    const result = assemble(type, this.os, mergeField);
    for (const key of [...Object.keys(left), ...right.entries.keys()]) {
      if (type.fields.has(key) || Object.hasOwn(result, key)) continue;
      const unmodelled = mergeField(key, any);
      if (unmodelled !== undefined) setOwn(result, key, unmodelled);
    }
    return changed ? result : left;
  }

  private child(step: string | number, type: Type, left: Value | undefined, right: Node | undefined, parent: Source) {
    this.path.push(step);
    const merged = right && !isNullNode(right) ? this.merge(type, left, right) : this.absent(type, left, right, parent);
    this.path.pop();
    return merged;
  }

  /** The patch has `null` here, or nothing. */
  private absent(type: Type, left: Value | undefined, right: Node | undefined, parent: Source): Value | undefined {
    if (left === undefined || left === null) return right ? zeroOf(type, this.os) : left;
    const source = right?.source ?? parent;
    if (type.kind === "cel" || type.kind === "byteSize") {
      if (!right)
        this.warn(source, "the patch leaves this field out, and so Talos erases it", "repeat it in the patch");
      return undefined;
    }
    if (right && type.kind === "any")
      return this.refuse(source, left, "null cannot replace a value of a free-form map", CLEAR);
    if (right && !isZero(type, left)) this.warn(source, "null changes nothing: the earlier value stays", CLEAR);
    if (type.kind !== "struct" || type.pointer || !isMapping(left)) return left;
    return this.struct(type, left, { kind: "map", entries: new Map(), source });
  }

  private merge(type: Type, before: Value | undefined, right: Node): Value {
    // Talos takes a new section as it is, without even joining those of its items that have equal keys.
    const left = before ?? zeroOf(type, this.os) ?? null;
    const replaces = right.kind !== "scalar" && right.replace;
    if (left === null || replaces || isUnknownNode(right)) return build(type, right, this.os);
    if (type.replace) return this.replace(type, left, right);
    if (type.kind === "argument" && releaseOf(this.os).argumentLists) return build(type, right, this.os);
    if (isUnknown(left) && right.kind !== "scalar") return left;
    if (type.kind === "any" && !this.sameType(left, right)) return left;
    if (right.kind === "scalar") return this.scalar(type, left, right);
    if (right.kind === "list") return this.list(type, isList(left) ? left : [], right);
    const mapping = isMapping(left) ? left : {};
    if (type.kind !== "struct") return this.map(type.kind === "map" ? type.item : any, mapping, right);
    return type.keyPair ? this.keyPair(type, mapping, right) : this.struct(type, mapping, right);
  }

  private replace(type: Type, left: Value, right: Node): Value {
    if (right.kind !== "map" || right.entries.size > 0) return build(type, right, this.os);
    if (!isZero(type, left)) this.warn(right.source, "{} changes nothing: the earlier value stays", CLEAR);
    return left;
  }

  private sameType(left: Value, right: Node): boolean {
    const was = freeFormType(left, typeof left === "number" && this.wasFloat(left));
    const is = right.kind === "scalar" ? freeFormType(right.value, right.float) : `a ${right.kind}`;
    if (was === is || isUnknown(left)) return true;
    this.refuse(right.source, left, `Talos cannot merge ${is} into ${was}`, REPLACE);
    return false;
  }

  private wasFloat(value: number): boolean {
    return this.run.merged.some(({ document, body }) => {
      const node = document === this.document && body ? nodeAt(body, this.path) : undefined;
      return node?.kind === "scalar" && node.float && node.value === value;
    });
  }

  private keyPair(type: StructType, left: Mapping, right: MapNode): Mapping {
    const result = buildStruct(type, right, this.os);
    for (const part of type.fields.keys()) {
      if (!left[part] || result[part] || right.entries.has(part)) continue;
      this.path.push(part);
      const what = part === "key" ? "key" : "certificate";
      this.warn(right.source, `the patch leaves the ${what} out, and so Talos erases it`, "give both crt and key");
      this.path.pop();
    }
    return result;
  }

  private map(item: Type, left: Mapping, right: MapNode): Mapping {
    const result: Record<string, Value> = { ...left };
    for (const [key, node] of right.entries) {
      const before = getOwn(left, key);
      const isNew =
        before === undefined || before === null || (item.kind === "argument" && releaseOf(this.os).argumentLists);
      // Unlike a missing field, a null entry is a `false` to Talos, and `false` always wins.
      const takes = isNew || (item.kind === "bool" && isNullNode(node));
      setOwn(
        result,
        key,
        takes ? build(item, node, this.os) : (this.child(key, item, before, node, right.source) ?? null),
      );
    }
    return result;
  }

  private list(type: Type, left: readonly Value[], right: ListNode): readonly Value[] {
    if (right.items.length === 0 && left.length > 0) {
      const fix = "to empty the list, write [{ $patch: replace }]; to remove it, write $patch: delete under this key";
      this.warn(right.source, "[] changes nothing: a patch's items are added to the list", fix);
    }
    const items = [...left];
    for (const node of right.items) {
      const item = type.kind === "list" ? build(type.item, node, this.os) : toData(node);
      if (type.kind !== "list" || !type.keys) {
        items.push(item);
        continue;
      }
      // Rules that replace one another are matched only against the earlier list, not within the patch.
      const index = matchItem(type, type.replaceItems ? left : items, item);
      if (item === null) this.refuse(node.source, null, "an item of this list cannot be null", "remove the item");
      else if (index < 0) items.push(item);
      else
        items[index] = type.replaceItems
          ? item
          : (this.child(index, type.item, items[index], node, right.source) ?? null);
    }
    return items;
  }

  private scalar(type: Type, left: Value, { value, source }: ScalarNode): Value {
    if (isUnknown(left) && value) return value;
    if (type.kind === "url" && typeof left === "string" && typeof value === "string" && left && value) {
      return this.url(left, value, source);
    }
    if (type.kind === "sizeCondition")
      return this.refuse(source, left, "Talos cannot merge one size into another", REPLACE);
    if (
      type.kind === "byteSizeOrPercent" &&
      String(value).endsWith("%") &&
      typeof left === "string" &&
      /[^%]$/.test(left)
    ) {
      this.warn(
        source,
        "a percentage does not replace a size: the earlier size stays",
        "add $patch: delete for it in an earlier patch",
      );
      return left;
    }
    const overwrites = typeof value === "boolean" || OVERWRITTEN.includes(type.kind);
    const empty = type.kind === "any" ? !value : isZero(type, value) || (type.kind === "url" && value === "");
    if (overwrites || !empty) return value;
    if (left !== value)
      this.warn(source, `${value === "" ? '""' : value} changes nothing: the earlier value stays`, CLEAR);
    return left;
  }

  /** Talos merges a URL part by part, so a part that the patch lacks survives. */
  private url(left: string, right: string, source: Source): Value {
    const [old, given] = [parseUrl(left), parseUrl(right)];
    if (!old || !given) return right;
    if (old.user !== undefined && given.user !== undefined) {
      return this.refuse(source, left, "Talos cannot merge two URLs that both have a user name", REPLACE);
    }
    const parts = ["scheme", "opaque", "host", "path", "query", "fragment"] as const;
    const kept = Object.fromEntries(parts.map((part) => [part, given[part] || old[part]]));
    const merged = formatUrl({ ...given, ...kept, user: given.user ?? old.user });
    if (merged !== right)
      this.warn(source, "Talos merges URLs part by part, and keeps a part of the earlier one", REPLACE);
    return merged;
  }

  private refuse(source: Source, left: Value, message: string, fix: string): Value {
    this.run.problems.push({ source, document: this.document, path: formatPath(this.path), message, fix });
    return left;
  }

  private warn(source: Source, message: string, fix: string): void {
    this.run.warnings.push({ source, document: this.document, path: formatPath(this.path), message, fix });
  }
}
