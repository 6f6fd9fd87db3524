import { diffArrays } from "diff/lib/diff/array.js";
import { masksIn, SECRET, withoutTags } from "../redact/mask";
import { MAX_EDITS } from "./align";
import { gainsMask } from "./turned-secret";

/**
 * The changed lines of a text, each with `+` or `-` in front, between one unchanged line on either side.
 * `@@ line N` starts each group of them.
 */
export function diffLines(before: string, after: string): string[] {
  const [oldLines, newLines] = [before.split("\n"), after.split("\n")];
  const hasMoreSecrets = masksIn(after).length > masksIn(before).length;
  const listing: string[] = [];
  let shown = -1;
  const context = (index: number) => {
    if (index <= shown || index >= newLines.length - (after.endsWith("\n") ? 1 : 0)) return;
    listing.push(`  ${newLines[(shown = index)]}`);
  };
  for (const { start, removed, added } of hunks(oldLines, newLines)) {
    if (listing.length === 0 || start - 1 > shown + 1) listing.push(`@@ line ${start + 1}`);
    context(start - 1);
    const hide = hasMoreSecrets || gainsMask(removed.join("\n"), withoutRotated(added, removed).join("\n"));
    for (const line of hide ? concealed(removed, added) : removed) listing.push(`- ${line}`);
    for (const line of added) listing.push(`+ ${line}`);
    shown = start + added.length - 1;
    context(shown + 1);
  }
  return listing.map(withoutTags);
}

/** The added lines, less those that only give a new value to the secrets of a removed line. */
function withoutRotated(added: string[], removed: string[]): string[] {
  const old = removed.map(withoutTags);
  return added.filter((line) => {
    const twin = old.indexOf(withoutTags(line));
    if (twin >= 0) old.splice(twin, 1);
    return twin < 0;
  });
}

/** Old lines that may hold what is now a secret. Only those that differ in nothing but their secrets stay. */
function concealed(removed: string[], added: string[]): string[] {
  const safe = new Set(added.map(withoutTags));
  const lines = removed.map((line) => (safe.has(withoutTags(line)) ? line : SECRET));
  return lines.filter((line, index) => line !== SECRET || lines[index - 1] !== SECRET);
}

/** `start` is the index of the hunk's first line in the new text. */
function hunks(before: string[], after: string[]): { start: number; removed: string[]; added: string[] }[] {
  const runs = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!runs) return [{ start: 0, removed: before, added: after }];
  const found: ReturnType<typeof hunks> = [];
  let position = 0;
  let open: (typeof found)[number] | undefined;
  for (const run of runs) {
    if (run.added || run.removed) {
      if (!open) found.push((open = { start: position, removed: [], added: [] }));
      if (run.added) open.added = open.added.concat(run.value);
      else open.removed = open.removed.concat(run.value);
    } else open = undefined;
    if (!run.removed) position += run.count;
  }
  return found;
}
