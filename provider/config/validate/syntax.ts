import { memoize } from "../../core/memoize";
import { parseAddress, parseBase64, parseByteCount, parseDuration, parsePrefix } from "../model/formats";
import { parseUrl, splitHost, type Url } from "../model/formats";
import type { Field } from "./field";

export const byteLength = (text: string) => Buffer.byteLength(text);

// Talos uses both of Go's address packages. The newer takes IPv6 zones, and the older a prefix length such as /024.
export const isAddress = (text: string) => parseAddress(text) !== undefined;
export const isPrefix = (text: string) => parsePrefix(text) !== undefined;
export const isIp = (text: string) => !text.includes("%") && isAddress(text);
export const isCidr = (text: string) => isPrefix(text.replace(/\/0+(?=\d)/, "/"));

/** Of an address or a prefix, as the decoder writes them. */
export const isUnspecified = (text: string) => /^(0\.0\.0\.0|::)(\/|$)/.test(text);

export interface Subnet {
  readonly width: 32 | 128;
  readonly bits: bigint;
  readonly length: number;
}

function parseSubnet(text: string): Subnet | undefined {
  const prefix = parsePrefix(text);
  if (!prefix) return undefined;
  const bits = prefix.bytes.reduce((all, byte) => (all << 8n) + BigInt(byte), 0n);
  return { width: prefix.bytes.length === 4 ? 32 : 128, bits, length: prefix.bits };
}

/** The subnet in a field, after reporting one that is missing or has host bits set. */
export function subnetOf(field: Field): Subnet | undefined {
  const subnet = parseSubnet(field.text ?? "");
  const isMasked = subnet && subnet.bits % (1n << BigInt(subnet.width - subnet.length)) === 0n;
  field.expect(() => isMasked, "a subnet", "write the subnet's first address and its length, as in 192.0.2.0/24");
  return isMasked ? subnet : undefined;
}

export function overlap(a: Subnet, b: Subnet): boolean {
  const hostBits = BigInt(a.width - Math.min(a.length, b.length));
  return a.width === b.width && a.bits >> hostBits === b.bits >> hostBits;
}

/** Each is a subnet or an address, and excludes it when it starts with `!`. */
export function checkSubnetFilters(filters: readonly Field[]): void {
  const isFilter = (text: string) => [isPrefix, isAddress].some((test) => test(text.replace(/^!/, "")));
  for (const filter of filters) {
    filter.expect(isFilter, "a subnet or an address", 'write it as in 192.0.2.0/24, or "!192.0.2.1/32" to exclude it');
  }
}

/** The host of `host:port`, boxed since it may be empty. Go does not look at the port. */
export function splitHostPort(text: string): { host: string } | undefined {
  const match = /^(?:\[([^[\]]*)\]|([^[\]:]*)):[^[\]:]*$/.exec(text);
  return match ? { host: match[1] ?? match[2] ?? "" } : undefined;
}

export function hasPort(text: string): boolean {
  const host = splitHostPort(text)?.host;
  return host !== undefined && (!host.includes(":") || isAddress(host));
}

/** A URL as an HTTP request may name it: absolute, and with no fragment. */
export function parseRequestUri(text: string): Url | undefined {
  const url = parseUrl(text.replaceAll("#", "%23"));
  return url?.scheme || /^\/(\?|$)/.test(text) ? url : undefined;
}

interface UrlRule {
  readonly example: string;
  readonly schemes: readonly string[];
  /** `authority` is content with a port alone. */
  readonly host?: "name" | "authority";
  readonly port?: true;
  /** No path. */
  readonly bare?: true;
}

/** Neither URL check quotes the value, which may hold a token or a password. */
export function checkUrl(field: Field, rule: UrlRule): void {
  checkParsedUrl(field, rule.example, (url) => {
    const { hostname, port } = splitHost(url);
    if (!rule.schemes.includes(url.scheme)) return `must start with ${rule.schemes.join(":// or ")}://`;
    if (rule.host && (rule.host === "name" ? hostname : url.host) === "") return "has no host";
    if (rule.bare && url.path !== "" && url.path !== "/") return "must not have a path";
    return rule.port && port === "" ? "has no port" : undefined;
  });
}

/** A URL of any scheme that names a host. */
export function checkEndpoint(field: Field, example: string): void {
  checkParsedUrl(field, example, (url) => {
    const { hostname, port } = splitHost(url);
    if (url.host.split(":").length > 3 && !/\[.*\]/.test(url.host)) return "needs brackets around its IPv6 address";
    if (hostname === "") return "has no host, or no scheme before it";
    return port !== "" && (Number(port) < 1 || Number(port) > 65535) ? "has a port outside 1 to 65535" : undefined;
  });
}

const cachedUrl = memoize(parseUrl);

function checkParsedUrl(field: Field, example: string, faultOf: (url: Url) => string | undefined): void {
  if (field.text === undefined) return;
  const url = cachedUrl(field.text);
  const fault = url ? faultOf(url) : "is malformed";
  if (fault) field.error(field.empty ? "is required" : `the URL ${fault}`, `give a URL such as ${example}`);
}

/** Never quotes the value. */
export function checkKey32(key: Field, fix: string): void {
  if (key.text === undefined || parseBase64(key.text)?.length === 32) return;
  key.error(key.empty ? "is required" : "is not 32 bytes in base64", fix);
}

export function checkWireguardKey(key: Field): void {
  checkKey32(key, "give a key as `wg genkey` or `wg pubkey` prints it");
}

export const isSize = (text: string) => parseByteCount(text) !== undefined;

/** NaN for a size that is missing, unknown or a percentage. */
export function bytes(size: Field): number {
  return Number(parseByteCount(size.text ?? "") ?? NaN);
}

/** 0 for a missing duration, and NaN for an unknown one. */
export function nanoseconds(duration: Field): number {
  if (duration.empty) return 0;
  return duration.text === undefined ? NaN : Number(parseDuration(duration.text) ?? NaN);
}

export function checkNotNegative(duration: Field): void {
  if (nanoseconds(duration) < 0) duration.error(`${duration.quoted} is negative`, "use a positive duration");
}

export function checkMinimumDuration(duration: Field, seconds: number): void {
  const length = nanoseconds(duration);
  if (length !== 0 && length < seconds * 1e9)
    duration.error(`${duration.quoted} is too short`, `use ${seconds}s or more`);
}
