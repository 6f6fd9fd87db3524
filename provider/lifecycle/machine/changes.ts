import { diffViews, formatChanges } from "../../config/diff";
import { isUnknown } from "../../core/unknown";
import type { Report } from "../lifecycle";

interface Viewed {
  readonly view: string;
  readonly digest: string;
}

export function describeChanges(olds: Viewed | undefined, news: Viewed): Report {
  if (!olds) return { isNew: true, changes: linesOf(undefined, news.view) };
  if (olds.digest === news.digest) return {};
  const changes = linesOf(olds.view, news.view);
  return changes.length > 0 || isUnknown(news.digest) ? { changes } : { notes: ["changes the order of its documents"] };
}

/** The indented lines of a line diff stay with their field. */
function linesOf(before: string | undefined, after: string): string[] {
  return formatChanges(diffViews(before, after))
    .split(/\n(?! )/)
    .filter(Boolean);
}
