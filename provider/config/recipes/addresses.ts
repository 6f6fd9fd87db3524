import * as ipaddr from "ipaddr.js";
import { textThat } from "./shape";

/** Stricter than `ipaddr.isValid`, which also takes `10.1` and `0x7f000001`. */
export function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
}

export function isPrefix(text: string): boolean {
  return ipaddr.isValidCIDR(text) && isAddress(withoutPrefix(text));
}

/** `192.0.2.10` for `192.0.2.10/24`. */
export function withoutPrefix(text: string): string {
  return text.replace(/\/[^/]*$/, "");
}

/** One spelling for each address. */
export function canonicalAddress(text: string): string {
  return ipaddr.parse(text).toString();
}

/** `192.0.2.0/24` for `192.0.2.10/24`. */
export function networkOf(prefix: string): string {
  const family = prefix.includes(":") ? ipaddr.IPv6 : ipaddr.IPv4;
  return `${family.networkAddressFromCIDR(prefix).toString()}/${prefix.split("/")[1]}`;
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\/[^/\s]\S*$/.test(text) && URL.canParse(text);
}

export const addressShape = textThat(isAddress, "an IP address");
export const prefixShape = textThat(isPrefix, "an address with its prefix, such as 192.0.2.10/24");
export const httpUrlShape = textThat(isHttpUrl, "a URL that starts with https:// or http://");
