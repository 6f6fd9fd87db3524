export { type Change, diffViews } from "./changes";
export { formatChanges, printable } from "./format";
