import type { Prefix } from "../../model/formats";
import type { Field } from "../field";
import { type Effective, mayHaveKernelArgument } from "./effective";
import { isUplink, type Link } from "./links";
import { holds, isIPv6, isLinkLocal, isSameHost, rangeOf } from "./ranges";

/** Names that people give to links that a config makes. */
const MADE_LINK = /\.\d+$|^(bond|br|vlan|wg)\d+$/;

const hasDhcp = (link: Link, range: Prefix) => (isIPv6(range) ? link.dhcp6 : link.dhcp4);
const hasSubnetOf = (link: Link, range: Prefix) => link.addresses.some((address) => holds(address.range, range));
const hasFamilyOf = (link: Link, range: Prefix) => link.addresses.some((it) => isIPv6(it.range) === isIPv6(range));
const isDefault = (destination: Field) => destination.empty || rangeOf(destination.text)?.bits === 0;

/** Whether the config is known to be the only source of the node's addresses and routes. */
export const isOnlySource = ({ context }: Effective) =>
  context.mode === "metal" && !mayHaveKernelArgument(context, "ip=");

/** A node that is left without an address or a way out, and routes and virtual IPs on the wrong link. */
export function checkNetwork(config: Effective): void {
  const { links, isKnown } = config.network;
  for (const link of links) {
    for (const { destination, gateway } of link.routes) {
      const [to, via] = [rangeOf(destination.text), rangeOf(gateway.text)];
      if (!via || via.bytes.every((byte) => byte === 0)) continue;
      if (to && isIPv6(to) !== isIPv6(via)) {
        const message = `the gateway ${gateway.text} is not of the IP family of ${destination.text}, which gets no route`;
        gateway.advise(message, "give each IP family a route with a gateway of its own", destination);
      } else if (isKnown) {
        checkGateway(gateway, via, link, config);
      }
    }
    if (isKnown) checkVips(link, config);
  }
  if (isKnown) checkUplink(config);
}

/** The link, and those that may be the same one under a selector or an alias. */
function lookalikes(link: Link, { context, network }: Effective): Link[] {
  const aliases = context.all("LinkAliasConfig").map((alias) => (alias.get("name").text ?? "").replace("%d", ""));
  const isIndirect = ({ name }: Link) => name === undefined || aliases.some((alias) => name.startsWith(alias));
  return network.links.filter(
    (other) => other === link || (other.kind === link.kind && (isIndirect(link) || isIndirect(other))),
  );
}

function checkGateway(gateway: Field, via: Prefix, link: Link, config: Effective): void {
  const hasLinkRoute = ({ routes }: Link) =>
    routes.some((route) => {
      const range = route.gateway.is("", "0.0.0.0", "::") ? rangeOf(route.destination.text) : undefined;
      return range !== undefined && holds(range, via);
    });
  const reaches = (each: Link) => hasDhcp(each, via) || hasSubnetOf(each, via) || hasLinkRoute(each);
  if (isLinkLocal(via) || lookalikes(link, config).some(reaches)) return;

  const isStatic = hasFamilyOf(link, via);
  if (!isStatic && !isOnlySource(config)) return;
  // A router may announce an IPv6 subnet that the config does not name.
  gateway[isStatic && !isIPv6(via) && isOnlySource(config) ? "error" : "advise"](
    `the gateway ${gateway.text} is in no subnet of its link, so the kernel refuses the route`,
    `give the link's address its prefix length, or add a route to ${gateway.text}/${via.bits} with no gateway`,
  );
}

function checkVips(link: Link, config: Effective): void {
  const { links, endsDefaultDhcp } = config.network;
  const isMember = links.some(({ kind, lower }) => kind !== "vlan" && lower.some(({ text }) => text === link.name));
  for (const { field, range, isLayer2 } of link.vips) {
    const place = link.isConfigured ? field : link.field;
    const home = links.find((other) => hasSubnetOf(other, range));
    const move = home?.name && home !== link ? `put it on ${home.name}` : undefined;
    if (links.some(({ addresses }) => addresses.some((address) => isSameHost(address.range, range)))) {
      field.advise("the virtual IP is also a static address of this node, so it cannot move", "use a free address");
    } else if (link.kind === "physical" && MADE_LINK.test(link.name ?? "") && !link.isConfigured) {
      place.advise(`the config makes no link ${link.name}, so the virtual IP never comes up`, move ?? "add the link");
    } else if (isLayer2 && !lookalikes(link, config).some((each) => hasDhcp(each, range) || hasSubnetOf(each, range))) {
      const isBare = isOnlySource(config) && (endsDefaultDhcp !== undefined || isMember);
      if (!hasFamilyOf(link, range) && !home && !isBare) continue;
      const message = `the virtual IP ${field.text} is in no subnet of its link, so it is announced on the wrong network`;
      place.advise(message, move ?? "put it on the link that has an address in its subnet");
    }
  }
}

function checkUplink(config: Effective): void {
  const { links, endsDefaultDhcp } = config.network;
  if (!endsDefaultDhcp || !isOnlySource(config) || !config.context.lacks("BGPInstanceConfig")) return;
  const uplinks = links.filter(isUplink);
  const addressed = uplinks.find((link) => link.dhcp4 || link.dhcp6 || link.addresses.length > 0);
  const isRouted = (link: Link) =>
    (link.dhcp4 && !link.ignoresDhcpRoutes) || link.dhcp6 || link.routes.some((route) => isDefault(route.destination));
  if (!addressed) {
    endsDefaultDhcp.advise(
      "one link document turns the default DHCP off on every link, and no link to the network has an address",
      "add a DHCPv4Config document for that link, or give it an address and a route",
    );
  } else if (!uplinks.some(isRouted)) {
    addressed.field.advise(
      "one link document turns the default DHCP off on every link, and no link has a default route",
      "add a route with a gateway, or a DHCPv4Config document",
    );
  }
}
