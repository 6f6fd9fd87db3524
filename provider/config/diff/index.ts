export { type Change, diffRevealed, diffViews } from "./changes";
export { formatChanges, formatValue, listing, printable } from "./format";
