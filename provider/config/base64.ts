import { isUnknown } from "../core/unknown";

/** Base64 of the text's UTF-8 bytes. What is unknown stays as it is. */
export function toBase64(text: string): string {
  return isUnknown(text) ? text : Buffer.from(text).toString("base64");
}

/** The UTF-8 text behind base64. What is unknown stays as it is. */
export function fromBase64(encoded: string): string {
  return isUnknown(encoded) ? encoded : Buffer.from(encoded, "base64").toString();
}
