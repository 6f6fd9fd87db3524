import { isUnknown, UNKNOWN } from "./unknown";

/** Base64 of the text's UTF-8 bytes. What is unknown stays unknown. */
export function toBase64(text: string): string {
  return isUnknown(text) ? UNKNOWN : Buffer.from(text).toString("base64");
}

/** The UTF-8 text behind base64. What is unknown stays unknown. */
export function fromBase64(encoded: string): string {
  return isUnknown(encoded) ? UNKNOWN : Buffer.from(encoded, "base64").toString();
}
