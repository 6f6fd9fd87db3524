import { diffViews, formatChanges } from "../config/diff";
import { V1ALPHA1 } from "../config/document";

/** One entry for each field in which two views differ. The indented lines of a line diff stay with their field. */
export function changedLines(before: string | undefined, after: string): string[] {
  return formatChanges(diffViews(before, after))
    .split(/\n(?! )/)
    .filter(Boolean);
}

const MOST_NAMED = 5;

/** The first few fields in which two views differ, without their values. */
export function changedFields(before: string, after: string): string {
  const fields = diffViews(before, after).map(({ document, path }) =>
    document === V1ALPHA1 ? path : `${document} ${path}`.trimEnd(),
  );
  const rest = fields.length > MOST_NAMED ? [`${fields.length - MOST_NAMED} more`] : [];
  return [...fields.slice(0, MOST_NAMED), ...rest].join(", ");
}
