import { adviseOnMacCase } from "../components";
import { checkExpression } from "../cel";
import type { DocumentRule, DocumentRules } from "../context";
import type { Field } from "../field";
import { byteLength, checkNotNegative, checkWireguardKey, isAddress, isUnspecified } from "../syntax";

const LINK_NAME = "the link's name, such as eth0";

export const LINK_RULES: DocumentRules = {
  LinkConfig: link(),
  DummyLinkConfig: link(),
  BridgeConfig: link(),
  BondConfig: link(checkBond),
  WireguardConfig: link(checkWireguard),
  VLANConfig: link((vlan) => {
    vlan.get("vlanID").expectBetween(1, 4094);
    vlan.get("parent").require("the link that carries the VLAN");
  }),
  VRFConfig: link((vrf) => {
    const isFree = (table: string) => !["", "unspec", "default", "main", "local"].includes(table);
    vrf.get("table").expect(isFree, "a routing table that a VRF can own", "use a table from 1 to 252");
  }),
  VethConfig: checkVeth,
  EthernetConfig: (ethernet) => ethernet.get("name").require(LINK_NAME),
  DHCPv4Config: checkDhcp,
  DHCPv6Config: checkDhcp,
  Layer2VIPConfig: checkVip,
  HCloudVIPConfig(vip) {
    checkVip(vip);
    vip.get("apiToken").require("a Hetzner Cloud API token");
  },
  LinkAliasConfig(alias, context) {
    const name = alias.get("name").require("the alias to give the link");
    const isPattern = (text: string) => /^(?:[^%]*|[^%]+%d)$/.test(text);
    if (context.release.aliasPatterns) name.expect(isPattern, "a valid alias pattern", "end it with %d, as in net%d");
    checkExpression(alias.get("selector", "match"), "link", context, "required");
    adviseOnMacCase(alias.get("selector", "match"));
  },
};

function link(checkOwnFields?: (document: Field) => void): DocumentRule {
  return (document) => {
    document.get("name").require(LINK_NAME);
    checkAddressing(document);
    checkOwnFields?.(document);
  };
}

function checkAddressing(link: Field): void {
  for (const item of link.get("addresses").items) {
    const address = item.get("address").require("an address with its prefix length, such as 192.0.2.10/24");
    refuseUnspecified(address, "give the link's own address");
  }
  for (const route of link.get("routes").items) {
    refuseUnspecified(route.get("destination"), "for a default route, leave destination out and set gateway");
    refuseUnspecified(route.get("gateway"), "for a route on the link itself, leave gateway out");
    refuseUnspecified(route.get("source"), "leave source out");
  }
}

function refuseUnspecified(address: Field, fix: string): void {
  if (address.text && isUnspecified(address.text)) address.error(`${address.quoted} is the unspecified address`, fix);
}

function checkBond(bond: Field): void {
  bond.get("links").require("the links to bond");
  if (!bond.get("bondMode").require("a mode such as 802.3ad or active-backup").is("802.3ad")) return;
  for (const [key, example] of Object.entries({ miimon: 100, updelay: 200, downdelay: 200 })) {
    const timer = bond.get(key);
    if (timer.absent) timer.warn(`an 802.3ad bond should set ${key}`, `set it in milliseconds, such as ${example}`);
  }
}

function checkWireguard(wireguard: Field): void {
  checkWireguardKey(wireguard.get("privateKey"));
  wireguard.get("listenPort").expectBetween(0, 65535);
  for (const peer of wireguard.get("peers").items) {
    checkWireguardKey(peer.get("publicKey"));
    if (peer.get("presharedKey").filled) checkWireguardKey(peer.get("presharedKey"));
    checkNotNegative(peer.get("persistentKeepaliveInterval"));
  }
}

function checkVeth(veth: Field): void {
  const isValid = (name: string) => byteLength(name) <= 15 && /^(?!\.\.?$)[^\p{C}\p{Z}/:]+$/u.test(name);
  for (const end of [veth, veth.get("peer")]) {
    end.get("name").expect(isValid, "a valid link name", "use 1 to 15 bytes, without spaces, '/' or ':'");
    checkAddressing(end);
  }
  const [name, peer] = [veth.get("name"), veth.get("peer", "name")];
  if (name.text && peer.is(name.text)) peer.error("both ends of the pair have the same name", "rename the peer");
}

function checkDhcp(dhcp: Field): void {
  dhcp.get("name").require(LINK_NAME);
  const [identifier, duid] = [dhcp.get("clientIdentifier"), dhcp.get("duidRaw")];
  if (identifier.is("duid")) duid.require("the DUID's bytes, such as 00:03:00:01:02:00:00:00:00:01");
  if (identifier.isNot("duid") && duid.filled) {
    duid.error("is used only with clientIdentifier duid", "set clientIdentifier: duid, or remove duidRaw");
  }
}

function checkVip(vip: Field): void {
  vip.get("name").expect(isAddress, "an IP address", "name the document after the shared address, as in 192.0.2.5");
  vip.get("link").require("the link that announces the address");
}
