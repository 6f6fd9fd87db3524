import type { Mapping, Value } from "../../../core/value";
import type { Path } from "../../../core/problem";
import { isUnknown } from "../../../core/unknown";
import type { Lowering } from "../section";
import { compact, type Fields, isSet, isTrue, known, mapList, mapOf, mapsOf, type Maybe, textOf } from "../values";

interface LinkDocument {
  readonly kind: string;
  readonly name: string;
  readonly fields: Fields;
}

/** Emits a link's document with what interfaces and VLANs have in common, and its DHCP and VIP documents. */
export function addressing({ kind, name, fields }: LinkDocument, link: Mapping, path: Path, out: Lowering): void {
  const { mtu, addresses, cidr, routes, dhcp, dhcpOptions, vip, ...others } = link;
  out.keepIfSet(path, others);
  if (isSet(addresses) && isSet(cidr)) out.keep([...path, "cidr"], "a link has addresses or a cidr, not both");
  out.emit(kind, {
    name,
    ...fields,
    mtu,
    addresses: mapList(isSet(cidr) ? [cidr] : addresses, (address) => ({ address: withPrefix(textOf(address)) })),
    routes: mapsOf(routes).map((item, index) => route(item, [...path, "routes", index], out)),
  });
  if (isTrue(dhcp)) dhcpClients(name, mapOf(dhcpOptions), [...path, "dhcpOptions"], out);
  else if (dhcpOptions) out.warn([...path, "dhcpOptions"], "is left out, since it has no effect", "set dhcp: true");
  if (vip) virtualIp(name, mapOf(vip), [...path, "vip"], out);
}

export function hasWayOut(link: Mapping): boolean {
  return isTrue(link.dhcp) || mapsOf(link.routes).some((item) => isSet(item.gateway) && isDefaultRoute(item.network));
}

function isDefaultRoute(network: Maybe): boolean {
  return !isSet(network) || network === "0.0.0.0/0" || network === "::/0";
}

function withPrefix(address: string): string {
  if (address.includes("/") || isUnknown(address)) return address;
  return `${address}/${address.includes(":") ? 128 : 32}`;
}

function route({ network, gateway, source, metric, mtu, ...others }: Mapping, path: Path, out: Lowering): Value {
  out.keepIfSet(path, others);
  if (network === "::/0" && !isSet(gateway)) {
    out.keep(path, "in a document, a default route without a gateway is always for IPv4");
  }
  return compact({ destination: isDefaultRoute(network) ? undefined : network, gateway, source, metric, mtu });
}

function dhcpClients(name: string, options: Mapping, path: Path, out: Lowering): void {
  const { routeMetric, ipv4, ipv6, duidv6, ...others } = options;
  out.keepIfSet(path, others);
  // The documents' default is `mac`. A server may take that for another client, and lease it another address.
  const client = { name, routeMetric: routeMetric || undefined, clientIdentifier: "none" };
  if (known(ipv4) !== false) out.emit("DHCPv4Config", client);
  if (isTrue(ipv6))
    out.emit("DHCPv6Config", duidv6 ? { ...client, clientIdentifier: "duid", duidRaw: duidv6 } : client);
  else if (duidv6) out.warn([...path, "duidv6"], "is left out, since it has no effect", "set ipv6: true");
}

function virtualIp(link: string, { ip, hcloud, ...others }: Mapping, path: Path, out: Lowering): void {
  if (others.equinixMetal) out.keep([...path, "equinixMetal"], "no document has this setting");
  out.keepIfSet(path, others);
  if (hcloud) out.emit("HCloudVIPConfig", { name: ip, link, apiToken: mapOf(hcloud).apiToken });
  else out.emit("Layer2VIPConfig", { name: ip, link });
}
