import { equalValues, getOwn, isList, isMapping, type Mapping, setOwn, type Value } from "../../core/value";
import type { Maybe } from "./values";

/**
 * A three-way merge: makes in `target` the change that leads from `before` to `after`. Whatever else `target` holds
 * stays, and where both differ from `before`, the change wins.
 */
export function carry(before: Maybe, after: Maybe, target: Maybe): Maybe {
  if (equalValues(before, after)) return target;
  if (equalValues(before, target)) return after;
  if (isList(target) && isList(after ?? [])) {
    const items = carryList(isList(before) ? before : [], (after ?? []) as readonly Value[], target);
    return after === undefined && items.length === 0 ? undefined : items;
  }
  if (isMapping(target ?? {}) && isMapping(after ?? {}) && (isMapping(before) || isMapping(after))) {
    const fields = carryFields(isMapping(before) ? before : {}, (after ?? {}) as Mapping, (target ?? {}) as Mapping);
    return Object.keys(fields).length === 0 && (after === undefined || (target === undefined && before))
      ? undefined
      : fields;
  }
  return after;
}

export function carryFields(before: Mapping, after: Mapping, target: Mapping): Mapping {
  const result: Record<string, Value> = {};
  for (const key of new Set([...Object.keys(target), ...Object.keys(after)])) {
    const value = carry(getOwn(before, key), getOwn(after, key), getOwn(target, key));
    if (value !== undefined) setOwn(result, key, value);
  }
  return result;
}

function carryList(before: readonly Value[], after: readonly Value[], target: readonly Value[]): Value[] {
  const [inTarget, inBefore] = [pair(before, target), pair(after, before)];
  const placed = after.flatMap<{ item: Maybe; from?: number }>((item, index) => {
    const old = inBefore[index];
    if (old === undefined) return [{ item }];
    const from = inTarget[old];
    return from === undefined ? [] : [{ item: carry(before[old], item, target[from]), from }];
  });
  // An item that only the target has follows the one that it followed there.
  const paired = new Set(inTarget);
  let position = 0;
  target.forEach((item, index) => {
    if (!paired.has(index)) placed.splice(position++, 0, { item });
    else position = placed.findIndex(({ from }) => from === index) + 1 || position;
  });
  return placed.flatMap(({ item }) => (item === undefined ? [] : [item]));
}

/** For each item, the index of its counterpart in `others`: an equal one, else one that resembles it. */
function pair(items: readonly Value[], others: readonly Value[]): (number | undefined)[] {
  const result = items.map((): number | undefined => undefined);
  const free = new Set(others.keys());
  for (const same of [equalValues, resemble]) {
    items.forEach((item, index) => {
      if (result[index] !== undefined) return;
      for (const candidate of free) {
        if (!same(item, others[candidate])) continue;
        result[index] = candidate;
        free.delete(candidate);
        return;
      }
    });
  }
  return result;
}

/** Two maps are versions of one item if they share a key and disagree on no scalar. */
function resemble(a: Maybe, b: Maybe): boolean {
  if (!isMapping(a) || !isMapping(b)) return false;
  const shared = Object.keys(a).filter((key) => Object.hasOwn(b, key));
  return shared.length > 0 && shared.every((key) => typeof a[key] === "object" || a[key] === b[key]);
}
