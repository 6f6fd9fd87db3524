import { ConfigError } from "../../core/problem";
import { LIMITS, TOO_LARGE } from "./limits";

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? "utf-16be" : "utf-8";
}

/** A file's text: UTF-8, or UTF-16 as PowerShell writes it, with or without a byte-order mark. */
export function decodeText(bytes: Uint8Array, sourceName?: string): string {
  const source = sourceName === undefined ? undefined : { name: sourceName };
  if (bytes.length > LIMITS.size * 3) throw new ConfigError([{ source, message: `the file ${TOO_LARGE}` }]);
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    const line = new TextDecoder(encoding).decode(bytes).split("\ufffd", 1).join("").split("\n").length;
    const message = `the file is not valid ${encoding.toUpperCase()} text`;
    throw new ConfigError([{ source: source && { ...source, line }, message, fix: "save it as UTF-8" }], { cause });
  }
}
