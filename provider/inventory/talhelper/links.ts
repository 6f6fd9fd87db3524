// From Talos 1.12, talhelper turns `networkInterfaces` into link documents by rules of its own. They name aliases
// otherwise than our translation does, and leave some fields out.
import { typeAt } from "../../config/model";
import { canonicalAddress } from "../../config/recipes/addresses";
import { defined } from "../../config/recipes/recipe";
import type { ProblemFields } from "../../core/problem";
import type { Mapping, Value } from "../../core/value";
import { made, type MadeDocument } from "./documents";
import type { Entry } from "./talconfig";

interface Link {
  readonly name: string;
  readonly entry: Entry;
}

const SELECTORS = {
  hardwareAddr: "mac(link.hardware_addr)",
  permanentAddr: "mac(link.permanent_addr)",
  busPath: "link.bus_path",
  driver: "link.driver",
  pciID: "link.pciid",
};

/** A bond's fields in v1alpha1, and after the colon in BondConfig where that differs. */
const BOND_FIELDS =
  `mode:bondMode xmitHashPolicy lacpRate arpValidate arpAllTargets primaryReselect failOverMac adSelect
  miimon updelay downdelay arpInterval resendIgmp:resendIGMP minLinks lpInterval packetsPerSlave numPeerNotif
  tlbDynamicLb:tlbLogicalLb allSlavesActive adActorSysPrio adUserPortKey peerNotifyDelay:peerNotifDelay
  arpIPTarget:arpIpTargets`
    .split(/\s+/)
    .map((pair) => pair.split(":") as [string, string?]);

const LEFT_OUT =
  "cidr ignore dummy bridgePort bond.primary bond.adActorSystem vip.equinixMetal vip.hcloud dhcpOptions.duidv6"
    .split(" ")
    .map((path) => path.split("."));

const ifSet = (entry: Entry) => (entry.isSet ? entry.value : undefined);
const listed = (items: readonly Value[]) => (items.length > 0 ? items : undefined);

export function linkDocuments(interfaces: Entry, warnings: ProblemFields[]): MadeDocument[] {
  const links = named(interfaces.items);
  const having = (key: string) => links.filter(({ entry }) => entry.get(key).isSet);
  const leftOut = (entry: Entry) =>
    warnings.push(entry.problem("talhelper leaves this out of a config for Talos 1.12 or later"));
  for (const part of links.flatMap(({ entry }) => [entry, ...entry.get("vlans").items])) {
    LEFT_OUT.map((path) => part.get(...path))
      .filter(({ isSet }) => isSet)
      .forEach(leftOut);
  }
  return [
    ...having("deviceSelector").flatMap(({ name, entry }) => alias(name, entry.get("deviceSelector"))),
    ...links.flatMap(({ name, entry }) =>
      entry.get("bond", "deviceSelectors").items.flatMap((selector, index) => alias(`${name}-m${index}`, selector)),
    ),
    ...having("bond").map((link) => bond(link, leftOut)),
    ...links.flatMap(dhcp),
    ...links.flatMap(vip),
    ...links
      .filter(({ entry }) => !kindPrefix(entry) && Object.keys(addressing(entry)).length > 0)
      .map(({ name, entry }) => made(entry, "LinkConfig", { name, ...addressing(entry) })),
    ...links.flatMap((link) => link.entry.get("vlans").items.flatMap((entry) => vlan(link.name, entry))),
    ...having("wireguard").map((link) => wireguard(link, leftOut)),
    ...having("bridge").map(bridge),
  ];
}

function kindPrefix(entry: Entry): string | undefined {
  return entry.get("bond").isSet
    ? "bond"
    : entry.get("bridge").isSet
      ? "br"
      : entry.get("wireguard").isSet
        ? "wg"
        : undefined;
}

/** A link without a name gets the first free one of its kind. */
function named(entries: readonly Entry[]): Link[] {
  const taken = new Set(entries.map((entry) => entry.get("interface").revealed));
  return entries.map((entry) => {
    if (entry.get("interface").isSet) return { name: entry.get("interface").text, entry };
    const prefix = kindPrefix(entry) ?? "ethSel";
    let number = 0;
    while (taken.has(`${prefix}${number}`)) number++;
    taken.add(`${prefix}${number}`);
    return { name: `${prefix}${number}`, entry };
  });
}

function alias(name: string, selector: Entry): MadeDocument[] {
  const physical = selector.get("physical");
  const conditions = [
    ...Object.entries(SELECTORS).flatMap(([key, field]) =>
      selector.get(key).isSet ? [`glob("${selector.get(key).text}", ${field})`] : [],
    ),
    ...(physical.value === undefined ? [] : [`link.type ${physical.isOn ? "==" : "!="} 1`]),
  ];
  return conditions.length > 0
    ? [made(selector, "LinkAliasConfig", { name, selector: { match: conditions.join(" && ") } })]
    : [];
}

function addressing(entry: Entry): Mapping {
  const addresses = entry.get("addresses").items.map(({ text, revealed }) => ({
    address: revealed.includes("/") ? text : `${text}/${revealed.includes(":") ? 128 : 32}`,
  }));
  const routes = entry.get("routes").items.map((route) => {
    const network = route.get("network");
    const isDefault =
      network.revealed.endsWith("/0") &&
      ["0.0.0.0", "::"].includes(canonicalAddress(network.revealed.slice(0, -2)) ?? "");
    const others = ["gateway", "source", "metric", "mtu"].map((key) => [key, ifSet(route.get(key))] as const);
    return defined({ destination: isDefault ? undefined : ifSet(network), ...Object.fromEntries(others) });
  });
  return defined({ mtu: ifSet(entry.get("mtu")), addresses: listed(addresses), routes: listed(routes) });
}

function bond({ name, entry }: Link, leftOut: (entry: Entry) => void): MadeDocument {
  const given = entry.get("bond");
  const members = given.get("deviceSelectors").items.map((_, index) => `${name}-m${index}`);
  const fields = BOND_FIELDS.map(([from, to = from]) => {
    const [option, type] = [given.get(from), typeAt("BondConfig", [to])];
    const isWord =
      type?.kind !== "enum" || [...type.values, ...Object.keys(type.aliases ?? {})].includes(option.revealed);
    if (option.isSet && !isWord) leftOut(option);
    return [to, isWord ? ifSet(option) : undefined] as const;
  });
  return made(entry, "BondConfig", {
    name,
    links: listed([...given.get("interfaces").items.map(({ text }) => text), ...members]),
    ...Object.fromEntries(fields),
    useCarrier: given.get("useCarrier").value,
    ...addressing(entry),
  });
}

function dhcp({ name, entry }: Link): MadeDocument[] {
  if (!entry.get("dhcp").isOn) return [];
  const [ipv4, ipv6] = [entry.get("dhcpOptions", "ipv4"), entry.get("dhcpOptions", "ipv6")];
  const fields = { name, routeMetric: ifSet(entry.get("dhcpOptions", "routeMetric")) };
  return [
    ...(ipv4.value === undefined || ipv4.isOn ? [made(entry, "DHCPv4Config", fields)] : []),
    ...(ipv6.isOn ? [made(entry, "DHCPv6Config", fields)] : []),
  ];
}

function vip({ name, entry }: Link): MadeDocument[] {
  const address = entry.get("vip", "ip");
  return address.isSet ? [made(address, "Layer2VIPConfig", { name: address.text, link: name })] : [];
}

function vlan(parent: string, entry: Entry): MadeDocument[] {
  const vlanID = ifSet(entry.get("vlanId")) as number | string | undefined;
  if (vlanID === undefined) return [];
  const link = { name: `${parent}.${vlanID}`, entry };
  return [
    made(entry, "VLANConfig", { name: link.name, vlanID, parent, ...addressing(entry) }),
    ...dhcp(link),
    ...vip(link),
  ];
}

function wireguard({ name, entry }: Link, leftOut: (entry: Entry) => void): MadeDocument {
  const given = entry.get("wireguard");
  const fieldsOf = (section: Entry, ...keys: string[]) =>
    Object.fromEntries(keys.map((key) => [key, ifSet(section.get(key))]));
  const peers = given.get("peers").items.map((peer) => {
    const endpoint = peer.get("endpoint");
    const hasAddress = canonicalAddress(endpoint.revealed.replace(/^\[|\]?:\d+$/g, "")) !== undefined;
    const prefixes = peer.get("allowedIPs").items.filter((item) => item.revealed.includes("/") || void leftOut(item));
    if (endpoint.isSet && !hasAddress) leftOut(endpoint);
    return defined({
      ...fieldsOf(peer, "publicKey", "persistentKeepaliveInterval"),
      endpoint: hasAddress ? endpoint.text : undefined,
      allowedIPs: listed(prefixes.map(({ text }) => text)),
    });
  });
  const own = fieldsOf(given, "privateKey", "listenPort", "firewallMark");
  return made(entry, "WireguardConfig", { name, ...own, peers: listed(peers), ...addressing(entry) });
}

function bridge({ name, entry }: Link): MadeDocument {
  const enabled = entry.get("bridge", "stp", "enabled").value;
  return made(entry, "BridgeConfig", {
    name,
    links: ifSet(entry.get("bridge", "interfaces")),
    stp: enabled === undefined ? undefined : { enabled },
    vlan: entry.get("bridge", "vlan", "vlanFiltering").isOn ? { filtering: true } : undefined,
    ...addressing(entry),
  });
}
