import { randomUUID } from "node:crypto";
import ipaddr from "ipaddr.js";
import type { AddressStatus, PlatformMetadata, SystemInformation } from "../../clients/talos/resources";
import { ConfigError } from "../../core/problem";
import type { Hardware, NodeAddress } from "../options";

export interface Facts {
  readonly platform: PlatformMetadata;
  readonly system: SystemInformation;
  readonly addresses: readonly AddressStatus[];
}

export function blankFacts(addresses: readonly NodeAddress[]): Facts {
  const uuid = randomUUID();
  const location = { region: "", zone: "", internalDns: "", externalDns: "" };
  const instance = { instanceType: "", instanceId: "", providerId: "", spot: false };
  const product = { manufacturer: "talos-fleet", productName: "Simulated machine", version: "1", skuNumber: "" };
  return {
    platform: { platform: "metal", hostname: "", tags: {}, ...location, ...instance },
    system: { uuid, serialNumber: uuid.slice(0, 8), wakeUpType: "Power Switch", ...product },
    addresses: addresses.map(toStatus),
  };
}

export function withHardware(facts: Facts, { platform, system, addresses }: Hardware): Facts {
  return {
    platform: { ...facts.platform, ...platform },
    system: { ...facts.system, ...system },
    addresses: addresses?.map(toStatus) ?? facts.addresses,
  };
}

function toStatus(given: NodeAddress, index: number): AddressStatus {
  const status = typeof given === "string" ? { address: given } : given;
  if (!ipaddr.isValidCIDR(status.address)) {
    const message = `${JSON.stringify(status.address)} is not an address with a prefix length`;
    throw new ConfigError([{ path: `addresses[${index}]`, message, fix: 'give one such as "192.0.2.10/24"' }]);
  }
  const [ip] = ipaddr.parseCIDR(status.address);
  const scope = ip.range() === "linkLocal" ? "link" : "global";
  return { linkName: "eth0", family: ip.kind() === "ipv4" ? "inet4" : "inet6", scope, flags: ["permanent"], ...status };
}
