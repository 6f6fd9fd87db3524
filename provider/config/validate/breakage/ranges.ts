import { memoize } from "../../../core/memoize";
import { parseAddress, parsePrefix, type Prefix } from "../../model/formats";

/** A prefix, or an address as the prefix that holds it alone. Undefined for other text, and for an unknown. */
export function rangeOf(text: string | undefined): Prefix | undefined {
  return text ? parseRange(text) : undefined;
}

const parseRange = memoize((text): Prefix | undefined => {
  if (text.includes("/")) return parsePrefix(text);
  const address = parseAddress(text);
  return address && { bytes: address.bytes, bits: address.bytes.length * 8 };
});

export const isIPv6 = (range: Prefix) => range.bytes.length === 16;

/** The address of `192.0.2.1/24`, without its subnet. */
export const hostOf = ({ bytes }: Prefix): Prefix => ({ bytes, bits: bytes.length * 8 });

/** Whether all of `inner` lies in `outer`. */
export function holds(outer: Prefix, inner: Prefix): boolean {
  if (outer.bytes.length !== inner.bytes.length || outer.bits > inner.bits) return false;
  return outer.bytes.every((byte, index) => {
    const freeBits = Math.min(8, Math.max(0, (index + 1) * 8 - outer.bits));
    return byte >> freeBits === inner.bytes[index]! >> freeBits;
  });
}

export const isSameHost = (a: Prefix, b: Prefix) => holds(hostOf(a), hostOf(b));

export const isLinkLocal = (range: Prefix) => isIPv6(range) && range.bytes[0] === 0xfe && range.bytes[1]! >> 6 === 2;
