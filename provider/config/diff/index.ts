export { type Change, diffViews } from "./changes";
export { formatChanges, formatValue, listing, printable } from "./format";
