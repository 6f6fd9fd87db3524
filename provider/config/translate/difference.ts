import { type Config, type Document, documentId, findDocument, type Target } from "../document";
import { equalValues, getOwn, isList, isMapping, type Mapping, type Value, valueAt } from "../../core/value";
import { applyPatches } from "../patch";
import { ConfigError, type Path } from "../../core/problem";
import { byId, identity } from "./lower";
import type { Maybe } from "./values";

const DELETE = { $patch: "delete" };
const REPLACE = { $patch: "replace" };

/** The documents of a strategic merge patch that turns one config into another. */
export function patchBetween(before: Config, after: Config, target: Target): Document[] {
  const old = byId(before);
  const staying = inPlace([...old.keys()], after.map(documentId));
  const deletions = before.filter((document) => !staying.has(documentId(document)));
  const changes = after.flatMap((document) => {
    const previous = staying.has(documentId(document)) ? old.get(documentId(document)) : undefined;
    if (!previous) return [document];
    return equalValues(previous, document) ? [] : [documentPatch(previous, document, target)];
  });
  const isV1Alpha1 = (document: Document) => document.kind === undefined;
  return [
    ...changes.filter(isV1Alpha1),
    ...deletions.map((document) => ({ ...identity(document), ...DELETE })),
    ...changes.filter((document) => !isV1Alpha1(document)),
  ];
}

/** A patch adds documents at the end, so those that can stay are the first ones, as long as they keep their order. */
function inPlace(before: readonly string[], after: readonly string[]): Set<string> {
  const end = after.findIndex((id, at) => before.indexOf(id) <= (at === 0 ? -1 : before.indexOf(after[at - 1]!)));
  return new Set(end < 0 ? after : after.slice(0, end));
}

/**
 * Fields merge by rules of their own: some append, some replace, some are erased when a patch leaves them out. So each
 * way to write a change is tried, the smallest first, and `$patch: replace`, which talosctl lacks, last.
 */
function documentPatch(before: Document, after: Document, target: Target): Document {
  const works = (path: Path, part: Value) => {
    const patch = {
      ...identity(after),
      ...(path.reduceRight<Value>((value, key) => ({ [key]: value }), part) as Mapping),
    };
    try {
      const result = findDocument(applyPatches([before], [patch], target).config, documentId(after));
      return equalValues(valueAt(result, path), valueAt(after, path));
    } catch (error) {
      if (error instanceof ConfigError) return false;
      throw error;
    }
  };

  const change = (from: Maybe, to: Value, path: Path): Value => {
    const ways: Value[] = [];
    if (isMapping(from) && isMapping(to)) {
      const partial = changedFields(from, to, (key, value) => change(getOwn(from, key), value, [...path, key]));
      ways.push(partial, { ...to, ...partial }, to, { ...REPLACE, ...to });
    } else if (isList(from) && isList(to)) {
      ways.push(to.slice(from.length), to, [REPLACE, ...to]);
    }
    return ways.find((way) => works(path, way)) ?? to;
  };

  return { ...identity(after), ...(change(before, after, []) as Mapping) };
}

function changedFields(from: Mapping, to: Mapping, change: (key: string, value: Value) => Value): Mapping {
  const changed = Object.entries(to).filter(([key, value]) => !equalValues(getOwn(from, key), value));
  return Object.fromEntries<Value>([
    ...changed.map(([key, value]) => [key, change(key, value)] as const),
    ...Object.keys(from).flatMap((key) => (Object.hasOwn(to, key) ? [] : [[key, DELETE] as const])),
  ]);
}
