// A pod CIDR can be written only once, and Kubernetes does not check it against other Nodes. So a block is first
// claimed, in an annotation, and assigned only when a later view of all Nodes shows that claim and no rival to it.
// Of two rival claims, the view that shows the later shows the earlier too. That holds for any number of writers,
// stale views and writes that land late, and needs no memory between runs.
import type { NodePatch } from "../../clients/kubernetes/nodes";
import type { Node } from "../../clients/kubernetes/objects";
import { contains, formatRange, overlap, parseRanges, type Range, rangeAround } from "./ip";
import type { Pool } from "./pools";

export const CLAIM_ANNOTATION = "pulumi-talos-fleet/pod-cidr-claim";

export interface CidrRequest {
  readonly node: Node;
  /** One for each block that it gets, in order. */
  readonly pools: readonly Pool[];
}

export type CidrStep =
  | { readonly node: Node; readonly action: "claim" | "assign"; readonly cidrs: string[] }
  | { readonly node: Node; readonly action: "release" }
  | { readonly node: Node; readonly action: "exhausted"; readonly pool: Pool };

export function podCidrsOf({ spec }: Node): string[] {
  return spec?.podCIDRs ?? (spec?.podCIDR ? [spec.podCIDR] : []);
}

/** The next step of each request. `nodes` must be all Nodes as they were at one moment, the requests' among them. */
export function planPodCidrs(
  nodes: readonly Node[],
  requests: readonly CidrRequest[],
  reserved: readonly Range[],
): CidrStep[] {
  const held = new Map(nodes.map((node) => [node, blocksOf(node)]));
  const taken = [...reserved, ...[...held.values()].flat()].sort((a, b) => Number(a.first - b.first));

  return requests.map(({ node, pools }): CidrStep => {
    const claim = held.get(node)!;
    const suits = (block: Range, { range, maskSize }: Pool) => block.prefix === maskSize && contains(range, block);
    const isSound =
      claim.length === pools.length &&
      claim.every((block, index) => suits(block, pools[index]!)) &&
      claim.every((block) => taken.every((other) => other === block || !overlap(block, other)));
    if (isSound) return { node, action: "assign", cidrs: claim.map(formatRange) };

    const blocks: Range[] = [];
    for (const pool of pools) {
      const block = firstFree(pool, taken);
      if (!block) return claim.length > 0 ? { node, action: "release" } : { node, action: "exhausted", pool };
      blocks.push(block);
    }
    for (const block of blocks) taken.splice(taken.findLastIndex(({ first }) => first <= block.first) + 1, 0, block);
    return { node, action: "claim", cidrs: blocks.map(formatRange) };
  });
}

/** The write for a step, to the Node as it is now. There is none if its claim is no longer the one that was judged. */
export function cidrPatch(step: CidrStep, current: Node): NodePatch | undefined {
  if (podCidrsOf(current).length > 0 || claimOf(current) !== claimOf(step.node)) return undefined;
  const claiming = (value: string | null) => ({ metadata: { annotations: { [CLAIM_ANNOTATION]: value } } });
  switch (step.action) {
    case "claim":
      // The version tells this claim from an earlier one of the same blocks, which may have had rivals since.
      return claiming(`${step.cidrs.join(",")}@${current.metadata.resourceVersion}`);
    case "assign":
      return { ...claiming(null), spec: { podCIDR: step.cidrs[0], podCIDRs: step.cidrs } };
    default:
      return claimOf(current) === undefined ? undefined : claiming(null);
  }
}

function claimOf(node: Node): string | undefined {
  return node.metadata.annotations?.[CLAIM_ANNOTATION];
}

function blocksOf(node: Node): Range[] {
  const assigned = podCidrsOf(node);
  return parseRanges(assigned.length > 0 ? assigned : (claimOf(node)?.split("@")[0]!.split(",", 2) ?? []));
}

/** `taken` is in the order of first addresses. */
function firstFree({ range, maskSize }: Pool, taken: readonly Range[]): Range | undefined {
  const blockAt = (address: bigint) => rangeAround(range.family, address, maskSize);
  let block = blockAt(range.first);
  for (const other of taken) if (overlap(block, other)) block = blockAt(blockAt(other.last).last + 1n);
  return block.last <= range.last ? block : undefined;
}
