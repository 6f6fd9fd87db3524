import { withoutPrefix } from "../../config/recipes/addresses";
import type { Node } from "../../clients/kubernetes/objects";
import { type LinkAddress, publicPrefixes } from "./addresses";
import { BITS, contains, familyOf, formatIp, formatRange, isPublic, nodeIps, parseRange, type Range } from "./ip";

/** A range that is dealt out in blocks of one size. */
export interface Pool {
  readonly range: Range;
  readonly maskSize: number;
}

export interface MaskSizes {
  /** The prefix length of each Node's block, in a single-stack cluster. Default: that of the block's IP family. */
  nodeCidrMaskSize?: number;
  /** The prefix length of each Node's IPv4 block. Default: 24. */
  nodeCidrMaskSizeIpv4?: number;
  /** The prefix length of each Node's IPv6 block. Default: 80. */
  nodeCidrMaskSizeIpv6?: number;
}

const DEFAULT_MASK = { 4: 24, 6: 80 };
/** Upstream's limit, kept so that a cluster can move between its allocator and ours. */
const MOST_IPV6_BITS = 16;

/** The cluster's own pools. Throws when they cannot work. */
export function clusterPools(ranges: readonly Range[], sizes: MaskSizes): Pool[] {
  const families = new Set(ranges.map(({ family }) => family));
  if (ranges.length === 0 || families.size < ranges.length) {
    throw new Error(
      `the pod ranges must be one, or one of each IP family, not [${ranges.map(formatRange).join(", ")}]`,
    );
  }
  const byFamily = { 4: sizes.nodeCidrMaskSizeIpv4, 6: sizes.nodeCidrMaskSizeIpv6 };
  if (sizes.nodeCidrMaskSize !== undefined && (ranges.length > 1 || (byFamily[4] ?? byFamily[6]) !== undefined)) {
    throw new Error("the general node CIDR mask size is for a single stack, and excludes those for IPv4 and IPv6");
  }
  for (const family of [4, 6] as const) {
    if (byFamily[family] === undefined || families.has(family)) continue;
    throw new Error(`there is a node CIDR mask size for IPv${family}, but no IPv${family} pod range`);
  }
  return ranges.map((range) => {
    const { family, prefix } = range;
    const maskSize = sizes.nodeCidrMaskSize ?? byFamily[family] ?? DEFAULT_MASK[family];
    const longest = Math.min(BITS[family], family === 6 ? prefix + MOST_IPV6_BITS : Infinity);
    if (maskSize >= prefix && maskSize <= longest) return { range, maskSize };
    throw new Error(
      `the node CIDR mask size for ${formatRange(range)} must be ${prefix} to ${longest}, not ${maskSize}`,
    );
  });
}

/** The machine's public IPv6 networks: those of the Node's own public IPv6 addresses, if it lists any. */
export function publicNetworks(node: Node, links: readonly LinkAddress[]): Range[] {
  const own = nodeIps(node).filter((ip) => familyOf(ip) === 6 && isPublic(ip));
  return publicPrefixes(links)
    .filter((prefix) => familyOf(prefix) === 6 && (own.length === 0 || own.includes(withoutPrefix(prefix))))
    .flatMap((prefix) => parseRange(Number(prefix.split("/")[1]) < 64 ? `${withoutPrefix(prefix)}/64` : prefix) ?? []);
}

/** The pools that these networks make. One that is too small for pods makes none. */
export function poolsOf(networks: readonly Range[]): Pool[] {
  // Up to each prefix length, the bits that number the blocks.
  const steps = [
    [99, 16],
    [105, 8],
    [111, 4],
    [118, 2],
    [119, 1],
    [123, 0],
  ] as const;
  return networks.flatMap((range) => {
    const step = steps.find(([longest]) => range.prefix <= longest);
    return step ? [{ range, maskSize: range.prefix + step[1] }] : [];
  });
}

/**
 * The cloud allocator's IPv6 pool for a machine with these networks: a known public pool around one of them, else
 * the first of its own. Undefined leaves it to the cluster's pool.
 */
export function cloudPool(networks: readonly Range[], known: readonly Pool[]): Pool | undefined {
  const serves = ({ range }: Pool) =>
    isPublic(formatIp(range.family, range.first)) && networks.some((network) => contains(range, network));
  const pool = known.find(serves) ?? poolsOf(networks)[0];
  const small = networks.find(({ prefix }) => prefix < 128);
  if (pool || !small) return pool;
  throw new Error(`its public network ${formatRange(small)} is too small for pods: /123 is the least`);
}
