import type * as Encoding from "@exodus/bytes/encoding-lite.js";
import { onFirstUse } from "../../core/on-first-use";
import { ConfigError } from "../../core/problem";
import { LIMITS, TOO_LARGE } from "./limits";

const encoding = onFirstUse<typeof Encoding>("@exodus/bytes/encoding-lite.js");

/** The text of a file that may be of any kind. What is no text becomes replacement characters. */
export function decodeLeniently(bytes: Uint8Array): string {
  return new TextDecoder(encoding().getBOMEncoding(bytes) ?? "utf-8").decode(bytes);
}

/** A file's text: UTF-8, unless a byte-order mark says UTF-16, as PowerShell writes it. */
export function decodeText(bytes: Uint8Array, sourceName?: string): string {
  const source = sourceName === undefined ? undefined : { name: sourceName };
  if (bytes.length > LIMITS.size * 3) throw new ConfigError([{ source, message: `the file ${TOO_LARGE}` }]);
  const decoder = new TextDecoder(encoding().getBOMEncoding(bytes) ?? "utf-8", { fatal: true });
  try {
    return decoder.decode(bytes);
  } catch (cause) {
    const message = `the file is not valid ${decoder.encoding.toUpperCase()} text`;
    throw new ConfigError([{ source, message, fix: "save it as UTF-8" }], { cause });
  }
}
