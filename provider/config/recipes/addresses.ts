import { formatAddress, parseAddress, parsePrefix } from "../model/formats";
import { textThat } from "../../core/shape";

/** One spelling for each address, and `undefined` for text that is none. */
export function canonicalAddress(text: string): string | undefined {
  const address = parseAddress(text);
  return address && formatAddress(address);
}

/** `192.0.2.10` for `192.0.2.10/24`. */
export function withoutPrefix(text: string): string {
  return text.replace(/\/[^/]*$/, "");
}

/** `192.0.2.0/24` for `192.0.2.10/24`. Other text stays as it is. */
export function networkOf(text: string): string {
  const prefix = parsePrefix(text);
  if (!prefix) return text;
  const mask = (index: number) => 0xff00 >> Math.min(8, Math.max(0, prefix.bits - 8 * index));
  return `${formatAddress({ bytes: prefix.bytes.map((byte, index) => byte & mask(index)) })}/${prefix.bits}`;
}

export const addressShape = textThat((text) => parseAddress(text) !== undefined, "an IP address");
export const prefixShape = textThat(
  (text) => parsePrefix(text) !== undefined,
  "an address with its prefix, such as 192.0.2.10/24",
);
export const httpUrlShape = textThat(
  (text) => /^https?:\/\/[^/\s]\S*$/.test(text) && URL.canParse(text),
  "a URL that starts with https:// or http://",
);
