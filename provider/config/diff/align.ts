import { diffArrays } from "diff/lib/diff/array.js";
import { equalValues, getOwn, isMapping, type Value } from "../../core/value";

/** An old item's index, a new item's, or both for an item that was changed or moved. */
export type Match =
  | { readonly before: number; readonly after?: undefined }
  | { readonly before?: undefined; readonly after: number }
  | { readonly before: number; readonly after: number; readonly moved?: boolean };

/** Keys that say which item of a list an item is. */
const IDENTITIES = [
  "name",
  "interface",
  "deviceSelector",
  "vlanId",
  "path",
  "mountPath",
  "destination",
  "device",
  "ip",
];

/** Past this many edits, the search for the longest common run costs more than a short listing is worth. */
export const MAX_EDITS = 2000;

/**
 * How a list became another. Items that stayed are left out. `fingerprint` is equal for equal items.
 * First come the items that kept their order, then equal ones that moved, then those that resemble each other.
 */
export function alignLists(before: readonly Value[], after: readonly Value[], fingerprint: (item: Value) => string) {
  const [oldPrints, newPrints] = [before.map(fingerprint), after.map(fingerprint)];
  const { removed, added } = editsBetween(oldPrints, newPrints);
  const byPrint = new Map<string, Edit[]>();
  for (const edit of removed)
    byPrint.set(oldPrints[edit.index]!, [...(byPrint.get(oldPrints[edit.index]!) ?? []), edit]);
  const matches: Match[] = [];
  const pair = (from: Edit | undefined, to: Edit) => {
    if (!from) return;
    removed.delete(from);
    added.delete(to);
    matches.push({ before: from.index, after: to.index, moved: from.gap !== to.gap });
  };
  for (const to of added) pair(byPrint.get(newPrints[to.index]!)?.shift(), to);
  if (removed.size * added.size <= MAX_EDITS * 100) {
    for (const alike of [sameIdentity, sameRole]) {
      for (const to of added) {
        const candidates = [...removed].filter((from) => alike === sameIdentity || from.gap === to.gap);
        pair(
          candidates.find((from) => alike(before[from.index]!, after[to.index]!)),
          to,
        );
      }
    }
  }
  markCrossings(matches);
  for (const { index } of removed) matches.push({ before: index });
  for (const { index } of added) matches.push({ after: index });
  return matches.sort((a, b) => (a.after ?? a.before - 0.5) - (b.after ?? b.before - 0.5));
}

/** `gap` counts the unchanged items in front: edits with the same gap are at the same place. */
interface Edit {
  readonly index: number;
  readonly gap: number;
}

function editsBetween(before: string[], after: string[]): { removed: Set<Edit>; added: Set<Edit> } {
  const runs = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { removed: true, added: false, count: before.length },
    { removed: false, added: true, count: after.length },
  ];
  const [removed, added] = [new Set<Edit>(), new Set<Edit>()];
  let gap = 0;
  for (const run of runs) {
    const edits = run.removed ? removed : run.added ? added : undefined;
    if (!edits) gap += run.count;
    else for (let left = run.count; left > 0; left--) edits.add({ index: gap + edits.size, gap });
  }
  return { removed, added };
}

/** Two changed items that swapped places within one gap have moved too. */
function markCrossings(pairs: Match[]): void {
  pairs.sort((a, b) => a.after! - b.after!);
  let furthest = -1;
  pairs.forEach((pair, index) => {
    if ("moved" in pair && pair.moved) return;
    if (pair.before! < furthest) pairs[index] = { before: pair.before!, after: pair.after!, moved: true };
    else furthest = pair.before!;
  });
}

function sameIdentity(a: Value, b: Value): boolean {
  if (!isMapping(a) || !isMapping(b)) return false;
  const key = IDENTITIES.find((name) => Object.hasOwn(a, name));
  return key !== undefined && equalValues(a[key], getOwn(b, key));
}

/** Whether `b` reads better as a changed `a` than as a new item. */
function sameRole(a: Value, b: Value): boolean {
  if (!isMapping(a) || !isMapping(b)) return isMapping(a) === isMapping(b);
  const keys = Object.keys(a);
  const equal = keys.filter((key) => equalValues(a[key], getOwn(b, key))).length;
  return keys.length <= 1 || equal * 2 >= keys.length || !IDENTITIES.some((name) => Object.hasOwn(a, name));
}
