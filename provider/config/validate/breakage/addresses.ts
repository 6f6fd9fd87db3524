import { hasUnknown } from "../../../core/unknown";
import type { Field } from "../field";
import type { Effective } from "./effective";
import { isOnlySource } from "./network";
import { holds, hostOf, rangeOf } from "./ranges";

/** Documents that may give the node an address which no link of the config has. */
const OTHER_SOURCES = ["ExtensionServiceConfig", "SideroLinkConfig", "KubeSpanConfig"];

/** Talos never counts an address in the pod or service subnets as the node's own. */
export function checkAddresses(config: Effective): void {
  const { context, network, node, programs, subnets } = config;
  for (const link of network.links) {
    if (link.field.unknown || link.name === "lo" || link.kind === "dummy" || link.kind === "veth") continue;
    for (const { field, range } of [...link.addresses, ...link.vips]) {
      const subnet = subnets.find((each) => holds(each.range, hostOf(range)));
      if (!subnet) continue;
      field.advise(
        `${field.text} is in the ${subnet.use} subnet ${subnet.text}, so Talos does not count it among the node's addresses`,
        `choose ${subnet.use}Subnets outside the nodes' network`,
        subnet.field,
      );
    }
  }

  if (programs.kubelet?.argument("node-ip").absent) {
    checkFilter(node.get("nodeIP", "validSubnets"), "the kubelet", config);
  }
  for (const key of context.isControlPlane ? ["advertisedSubnets", "listenSubnets", "subnet"] : []) {
    checkFilter(context.v1alpha1.get("cluster", "etcd", key), "etcd", config);
  }
}

/** Talos starts with no address, adds those that an entry holds, and takes away those that a `!` entry holds. */
function checkFilter(filter: Field, user: string, config: Effective): void {
  const { subnets } = config;
  if (!filter.filled || hasUnknown(filter.value)) return;
  const entries = (filter.text ? [filter] : filter.items).flatMap(({ text = "" }) => {
    const range = rangeOf(text.replace(/^!/, ""));
    return range ? [{ range, excludes: text.startsWith("!") }] : [];
  });
  if (entries.length < Math.max(1, filter.items.length)) return;

  const picked = entries.filter(
    ({ range, excludes }, index) =>
      !excludes && !entries.slice(index).some((later) => later.excludes && holds(later.range, range)),
  );
  const never = `so ${user} gets no address and never starts`;
  if (picked.length === 0) {
    return filter.error(
      `${filter.key} only excludes, ${never}`,
      "list the nodes' subnet, or 0.0.0.0/0, before the ! entries",
    );
  }
  const holders = picked.map(({ range }) => subnets.find((subnet) => holds(subnet.range, range)));
  const [holder] = holders;
  if (holder && !holders.includes(undefined)) {
    const message = `${filter.key} lies wholly in the ${holder.use} subnet ${holder.text}, ${never}`;
    return filter.error(message, `list the nodes' subnet, and keep ${holder.use}Subnets outside it`, holder.field);
  }

  const { links, isKnown, endsDefaultDhcp } = config.network;
  const addresses = links.flatMap((link) => link.addresses.map(({ range }) => hostOf(range)));
  const isStatic =
    isKnown && endsDefaultDhcp && !links.some((link) => link.dhcp4 || link.dhcp6) && isOnlySource(config);
  if (!isStatic || addresses.length === 0 || !OTHER_SOURCES.every((kind) => config.context.lacks(kind))) return;
  // A router may announce IPv6 addresses that the config does not name.
  if (picked.some(({ range }) => range.bytes.length > 4 || addresses.some((address) => holds(range, address)))) return;
  filter.advise(`${filter.key} holds none of the node's static addresses, ${never}`, "list the subnet of one of them");
}
