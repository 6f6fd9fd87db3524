/**
 * Stands for a value that a preview does not know yet, of whatever type. It is the engine's own marker, and
 * being a string it survives in text that is built from it, such as `${address}/24`.
 */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** Whether this value, or a part of this text, is unknown. */
export function isUnknown(value: unknown): boolean {
  return typeof value === "string" && value.includes(UNKNOWN);
}

/** Whether anything at any depth is unknown. */
export function hasUnknown(value: unknown): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return isUnknown(value);
  return Object.entries(value).some(([key, child]) => isUnknown(key) || hasUnknown(child));
}
