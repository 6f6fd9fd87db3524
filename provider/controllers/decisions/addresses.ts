import type { AddressStatus } from "../../clients/talos";
import { withoutPrefix } from "../../config/recipes/addresses";
import type { NodeAddress } from "../../clients/kubernetes/objects";
import { familyOf, isPublic } from "./ip";

export type LinkAddress = Pick<AddressStatus, "address" | "linkName" | "flags">;

export interface AddressSources {
  readonly nodeName: string;
  readonly nodeIps: readonly string[];
  readonly hostname: string;
  readonly platform: string;
  readonly links: readonly LinkAddress[];
  readonly preferIPv6: boolean;
  readonly publicIPDiscovery: boolean;
}

/** Their metadata names no public address, so Talos makes no `external` link. */
const PLATFORMS_WITHOUT_EXTERNAL_LINK = ["metal", "nocloud", "openstack", "oracle"];
const VIRTUAL_LINK = /^(kubespan|siderolink|lo|cilium_host|dummy.*)$/;

/** The first address of each family. */
export function onePerFamily(addresses: readonly string[], preferIPv6: boolean): string[] {
  return (preferIPv6 ? [6, 4] : [4, 6]).flatMap((family) => addresses.find((ip) => familyOf(ip) === family) ?? []);
}

/** A machine's public addresses with their prefixes, in upstream's order: permanent IPv6 ones first, last to first. */
export function publicPrefixes(links: readonly LinkAddress[]): string[] {
  const found: string[] = [];
  for (const { address, linkName, flags } of links) {
    if (VIRTUAL_LINK.test(linkName) || !isPublic(withoutPrefix(address))) continue;
    if (familyOf(address) === 6 && flags.includes("permanent")) found.unshift(address);
    else found.push(address);
  }
  return found;
}

export function nodeAddresses(sources: AddressSources): NodeAddress[] {
  const { nodeName, nodeIps, hostname, links, preferIPv6 } = sources;
  const discovers = PLATFORMS_WITHOUT_EXTERNAL_LINK.includes(sources.platform);
  const candidates = [
    ...(discovers ? [] : links.filter(({ linkName }) => linkName === "external").map(({ address }) => address)),
    ...(discovers || sources.publicIPDiscovery ? publicPrefixes(links) : []),
  ];
  const external = candidates.map(withoutPrefix).filter((ip) => !nodeIps.includes(ip));
  return [
    ...nodeIps.map((address) => ({ type: "InternalIP", address })),
    ...onePerFamily(external, preferIPv6).map((address) => ({ type: "ExternalIP", address })),
    { type: "Hostname", address: nodeName },
    ...(hostname.indexOf(".") > 0 ? [{ type: "InternalDNS", address: hostname }] : []),
  ];
}
