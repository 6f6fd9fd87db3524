// The documents that talhelper makes from a node's fields, in its order.
import type { Contract } from "../../config/generate/contract";
import { defined } from "../../config/recipes/recipe";
import type { Mapping, Value } from "../../core/value";
import type { Entry, Scope, TalconfigNode } from "./talconfig";

export interface MadeDocument {
  readonly data: Mapping;
  /** What it is made from. */
  readonly entry: Entry;
  /** Default: that of `entry`. */
  readonly scope?: Scope;
}

export const made = (
  entry: Entry,
  kind: string,
  fields: Readonly<Record<string, Value | undefined>>,
): MadeDocument => ({
  entry,
  data: { apiVersion: "v1alpha1", kind, ...defined(fields) },
});

export function documentsOf(node: TalconfigNode, contract: Contract): MadeDocument[] {
  const each = (list: Entry, kind: string) => list.items.map((item) => made(item, kind, item.value as Mapping));
  const firewall = node.get("ingressFirewall");
  const ingress = firewall.get("defaultAction").text || "accept";
  return [
    ...(contract.networkDocuments ? resolver(node) : []),
    ...(firewall.isSet ? [made(firewall, "NetworkDefaultActionConfig", { ingress })] : []),
    ...each(firewall.get("rules"), "NetworkRuleConfig"),
    ...each(node.get("extensionServices"), "ExtensionServiceConfig"),
    ...each(node.get("volumes"), "VolumeConfig"),
    ...each(node.get("userVolumes"), "UserVolumeConfig"),
  ];
}

function resolver(node: TalconfigNode): MadeDocument[] {
  const [servers, disabled] = [node.get("nameservers"), node.get("disableSearchDomain")];
  if (!servers.isSet && !disabled.isOn) return [];
  const nameservers = servers.isSet ? servers.items.map(({ text }) => ({ address: text })) : undefined;
  const fields = { nameservers, searchDomains: { disableDefault: disabled.isOn } };
  return [made(servers.isSet ? servers : disabled, "ResolverConfig", fields)];
}
