import type { KubernetesClient } from "../clients/kubernetes/client";
import { type CertificateSigningRequest, CSRS, isUninitialized, type Node, NODES } from "../clients/kubernetes/objects";
import { isUndecided, requestingNode } from "./decisions/approval";
import { isEvictedSpot } from "./decisions/lifecycle";
import { podCidrsOf } from "./decisions/pod-cidrs";
import type { ControllerName } from "./names";
import type { ControllerSettings } from "./settings";

/** The Nodes that wait for none of the chosen controllers. It writes nothing, and asks no machine. */
export async function settledNodes(client: KubernetesClient, { controllers }: ControllerSettings): Promise<Node[]> {
  const { items } = await client.list<Node>(NODES);
  const csrs = controllers.includes("node-csr-approval")
    ? await client.list<CertificateSigningRequest>(CSRS)
    : undefined;
  const asking = new Set(csrs?.items.filter(isUndecided).map(requestingNode));
  const waitsFor: Record<ControllerName, (node: Node) => boolean> = {
    "cloud-node": isUninitialized,
    "cloud-node-lifecycle": (node) => isEvictedSpot(node, new Date()),
    "node-ipam": (node) => podCidrsOf(node).length === 0,
    "node-csr-approval": ({ metadata }) => asking.has(metadata.name),
  };
  return items.filter((node) => !controllers.some((name) => waitsFor[name](node)));
}
