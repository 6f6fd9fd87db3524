import ipaddr from "ipaddr.js";
import { formatAddress, parseAddress, parsePrefix } from "../../config/model/formats";
import { type Node, PROVIDED_IP_ANNOTATION } from "../../clients/kubernetes/objects";

export type Family = 4 | 6;

/** A network, as the numbers of its first and last address. */
export interface Range {
  readonly family: Family;
  readonly prefix: number;
  readonly first: bigint;
  readonly last: bigint;
}

export const BITS = { 4: 32, 6: 128 } as const;

/** One spelling for each address, an IPv4 address that is mapped to IPv6 included. Undefined for other text. */
export function canonicalIp(text: string): string | undefined {
  const address = parseAddress(text);
  return address && formatAddress({ bytes: address.bytes }).replace(/^::ffff:(?=\d+\.)/, "");
}

export const familyOf = (address: string): Family => (address.includes(":") ? 6 : 4);

/** The network around `192.0.2.7/24`. Undefined for text that is no CIDR. */
export function parseRange(text: string): Range | undefined {
  const prefix = parsePrefix(text);
  return prefix && rangeAround(familyOf(text), BigInt(`0x${Buffer.from(prefix.bytes).toString("hex")}`), prefix.bits);
}

export function parseRanges(texts: readonly string[]): Range[] {
  return texts.flatMap((text) => parseRange(text) ?? []);
}

export function rangeAround(family: Family, address: bigint, prefix: number): Range {
  const hosts = (1n << BigInt(BITS[family] - prefix)) - 1n;
  return { family, prefix, first: address & ~hosts, last: address | hosts };
}

export function formatIp(family: Family, address: bigint): string {
  const bytes = Buffer.from(address.toString(16).padStart(BITS[family] / 4, "0"), "hex");
  return formatAddress({ bytes: [...bytes] });
}

export const formatRange = ({ family, first, prefix }: Range): string => `${formatIp(family, first)}/${prefix}`;

export const overlap = (a: Range, b: Range): boolean => a.family === b.family && a.first <= b.last && b.first <= a.last;

export const contains = (outer: Range, inner: Range): boolean => overlap(outer, inner) && outer.prefix <= inner.prefix;

/** Global unicast, outside RFC 1918 and fc00::/7. As in Go, documentation and carrier-grade NAT ranges count. */
export function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  const local = ["loopback", "linkLocal", "multicast", "broadcast", "unspecified", "private", "uniqueLocal"];
  return !local.includes(parsed.range());
}

/** The addresses in the kubelet's `--node-ip`. */
export function providedIps({ metadata }: Node): string[] {
  const texts = metadata.annotations?.[PROVIDED_IP_ANNOTATION]?.split(",") ?? [];
  return texts.flatMap((text) => canonicalIp(text.trim()) ?? []);
}

/** Every IP address that the Node lists, the provided ones first. */
export function nodeIps(node: Node): string[] {
  const listed = (node.status?.addresses ?? []).filter(({ type }) => type === "InternalIP" || type === "ExternalIP");
  return [...new Set([...providedIps(node), ...listed.flatMap(({ address }) => canonicalIp(address) ?? [])])];
}
