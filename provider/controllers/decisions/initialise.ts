import { isDeepStrictEqual } from "node:util";
import type { PlatformMetadata } from "../../clients/talos";
import type { NodePatch } from "../../clients/kubernetes/nodes";
import {
  isUninitialized,
  type Node,
  type NodeAddress,
  type Taint,
  UNINITIALIZED_TAINT,
} from "../../clients/kubernetes/objects";
import type { CloudConfig } from "../cloud-config";
import { nodeAddresses, onePerFamily } from "./addresses";
import { providedIps } from "./ip";
import type { MachineFacts } from "./machine";
import { transform } from "./transform";

export const PLATFORM_LABEL = "node.cloudprovider.kubernetes.io/platform";
export const LIFECYCLE_LABEL = "node.cloudprovider.kubernetes.io/lifecycle";
const CLUSTER_NAME_LABEL = "node.cloudprovider.kubernetes.io/clustername";

/** What a Node should say of its machine. */
export interface NodeProfile {
  readonly providerID: string;
  readonly addresses: NodeAddress[];
  /** A refresh leaves these alone, since volumes are placed by them. */
  readonly topology: Record<string, string>;
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
  readonly taints: Taint[];
}

/** Where to ask Talos about the Node, in order. */
export function machineIps(node: Node, config: CloudConfig): string[] {
  return onePerFamily(providedIps(node), config.global?.preferIPv6 ?? false);
}

/** Throws when a transformation fails on this machine. */
export function profileOf(node: Node, machine: MachineFacts, config: CloudConfig): NodeProfile {
  const nodeName = node.metadata.name;
  const given = { ...machine.metadata, providerId: providerIdOf(machine) };
  given.hostname ||= nodeName;
  const { metadata, ...extra } = transform(config.transformations ?? [], given, machine.system);
  return {
    providerID: metadata.providerId,
    addresses: nodeAddresses({
      ...metadata,
      nodeName,
      nodeIps: machineIps(node, config),
      links: machine.links,
      preferIPv6: config.global?.preferIPv6 ?? false,
      publicIPDiscovery: extra.publicIPDiscovery,
    }),
    topology: topologyLabels(metadata),
    labels: {
      ...withoutEmpty({
        [PLATFORM_LABEL]: metadata.platform,
        [LIFECYCLE_LABEL]: metadata.spot ? "spot" : "",
        [CLUSTER_NAME_LABEL]: config.global?.clusterName ?? "",
      }),
      ...Object.fromEntries(extra.labels),
    },
    annotations: Object.fromEntries(extra.annotations),
    taints: [...extra.taints.values()],
  };
}

/** The first write. */
export function addressPatch(node: Node, { addresses }: NodeProfile): NodePatch | undefined {
  return isDeepStrictEqual(node.status?.addresses, addresses) ? undefined : { status: { addresses } };
}

/** The last write. It lifts the taint together with all else, so no pod is scheduled onto a half-described Node. */
export function identityPatch(node: Node, profile: NodeProfile): NodePatch | undefined {
  const { labels, annotations } = profile;
  if (!isUninitialized(node)) {
    const isCurrent = includes(node.metadata.labels, labels) && includes(node.metadata.annotations, annotations);
    return isCurrent ? undefined : { metadata: { labels, annotations } };
  }
  const isReplaced = (old: Taint) => profile.taints.some(({ key, effect }) => key === old.key && effect === old.effect);
  const kept = node.spec!.taints!.filter((taint) => taint.key !== UNINITIALIZED_TAINT && !isReplaced(taint));
  return {
    metadata: { labels: { ...profile.topology, ...labels }, annotations },
    spec: { providerID: node.spec?.providerID || profile.providerID, taints: [...kept, ...profile.taints] },
  };
}

function providerIdOf({ ip, metadata: { platform, providerId } }: MachineFacts): string {
  if (!providerId) return `talos://${platform}/${ip}`;
  // Azure's own components compare the resource group in lower case.
  const group = /(?<=\/resourceGroups\/).+(?=\/providers\/)/;
  return platform === "azure" ? providerId.replace(group, (name) => name.toLowerCase()) : providerId;
}

function topologyLabels({ region, zone, instanceType }: PlatformMetadata): Record<string, string> {
  return withoutEmpty({
    "topology.kubernetes.io/region": region,
    "topology.kubernetes.io/zone": zone,
    "node.kubernetes.io/instance-type": instanceType,
    "failure-domain.beta.kubernetes.io/region": region,
    "failure-domain.beta.kubernetes.io/zone": zone,
    "beta.kubernetes.io/instance-type": instanceType,
  });
}

function withoutEmpty(labels: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([, value]) => value !== ""));
}

function includes(all: Record<string, string> | undefined, some: Record<string, string>): boolean {
  return Object.entries(some).every(([key, value]) => all?.[key] === value);
}
