import { adviseOnMacCase, CONTROL_PLANES_ONLY } from "../components";
import type { Context } from "../context";
import { excludeEachOther, type Field } from "../field";
import { checkSubnetFilters, checkWireguardKey, hasPort, isCidr, isIp, isPrefix } from "../syntax";
import { checkBond } from "./bond";

const CIDR_FIX = "write an address and a prefix length, as in 192.0.2.0/24";
const IP_FIX = "write an address without a prefix length, as in 192.0.2.1";

export function checkNetwork(network: Field, context: Context): void {
  const devices = network.get("interfaces").sections();
  const members = checkMembers(devices);
  for (const device of devices) {
    if (context.isWorker) refuseVips(device);
    if (device.get("ignore").empty) checkDevice(device, members);
  }

  const kubeSpan = network.get("kubespan");
  if (!kubeSpan.get("enabled").filled) return;
  if (kubeSpan.get("mtu").filled) kubeSpan.get("mtu").expectBetween(1280, Infinity);
  checkSubnetFilters(kubeSpan.get("filters", "endpoints").items);
  for (const prefix of kubeSpan.get("filters", "excludeAdvertisedNetworks").items) {
    prefix.expect(isPrefix, "a subnet", CIDR_FIX);
  }
}

/** Returns where each link is named as part of a bond or a bridge. */
function checkMembers(devices: Field[]): Map<string, Field> {
  const members = new Map<string, Field>();
  const owners = new Map<string, Field>();
  for (const device of devices) {
    const [name, bond, bridge] = [device.get("interface"), device.get("bond"), device.get("bridge")];
    excludeEachOther(bond, bridge, "present");
    excludeEachOther(bond.get("interfaces"), bond.get("deviceSelectors"));
    for (const member of (bridge.absent ? bond : bridge).get("interfaces").items) {
      if (member.text === undefined) continue;
      const owner = owners.get(member.text);
      if (owner?.text !== undefined && name.isNot(owner.text)) {
        const message = `${member.quoted} is part of both ${owner.quoted} and ${name.quoted}`;
        member.error(message, "list it in one bond or bridge only", members.get(member.text)!);
      }
      members.set(member.text, member);
      owners.set(member.text, name);
    }
  }
  return members;
}

function refuseVips(device: Field): void {
  // For an ignored device, nothing else looks at the VLANs.
  const vlans = device.get("ignore").filled ? device.get("vlans").sections() : device.get("vlans").items;
  for (const vip of [device, ...vlans].map((link) => link.get("vip"))) {
    if (vip.present) vip.error("a shared (virtual) IP is allowed only on control plane machines", CONTROL_PLANES_ONLY);
  }
}

function checkDevice(device: Field, members: Map<string, Field>): void {
  const [name, selector] = [device.get("interface"), device.get("deviceSelector")];
  if (name.empty && selector.absent) {
    device.error("the entry does not say which link it is for", "set interface or deviceSelector");
  } else if (name.filled && selector.present) {
    name.error("interface and deviceSelector cannot both be set", "keep one of them", selector);
  }
  if (selector.present && selector.entries.every((entry) => (entry.key === "physical" ? entry.absent : entry.empty))) {
    selector.error("is empty", "select by hardwareAddr, permanentAddr, busPath, pciID, driver or physical");
  }
  for (const each of [selector, ...device.get("bond", "deviceSelectors").items]) {
    for (const key of ["hardwareAddr", "permanentAddr"]) adviseOnMacCase(each.get(key));
  }

  const membership = name.text === undefined ? undefined : members.get(name.text);
  if (membership) refuseAddressing(device, membership);
  if (device.get("cidr").filled) device.get("cidr").warn("is deprecated", "list the address under addresses");
  [device, ...device.get("vlans").sections()].forEach(checkAddresses);
  if (device.get("vip").present) device.get("vip", "ip").expect(isIp, "an IP address", IP_FIX);
  device.get("routes").sections().forEach(checkRoute);
  if (device.get("bond").present) checkBond(device.get("bond"));
  if (device.get("wireguard").present) checkWireguard(device.get("wireguard"));
}

function refuseAddressing(device: Field, membership: Field): void {
  for (const key of ["dhcp", "cidr", "addresses", "vip"]) {
    const method = device.get(key);
    if (key === "vip" ? method.present : method.filled) {
      const message = `${membership.quoted} is part of a bond or bridge, so it cannot have ${key}`;
      method.error(message, `set ${key} on the bond or bridge instead`, membership);
    }
  }
}

function checkAddresses(link: Field): void {
  const [cidr, addresses] = [link.get("cidr"), link.get("addresses")];
  excludeEachOther(cidr, addresses);
  for (const address of [...(cidr.filled ? [cidr] : []), ...addresses.items]) {
    address.expect((text) => isCidr(text) || isIp(text), "an IP address", "write it as in 192.0.2.10/24");
  }
}

function checkRoute(route: Field): void {
  const [network, gateway] = [route.get("network"), route.get("gateway")];
  if (network.empty && gateway.empty) route.error("the route leads nowhere", "set network, gateway or both");
  if (network.filled) network.expect(isCidr, "a subnet", `${CIDR_FIX}; the default route is 0.0.0.0/0`);
  for (const address of [gateway, route.get("source")]) {
    if (address.filled) address.expect(isIp, "an IP address", IP_FIX);
  }
}

function checkWireguard(wireguard: Field): void {
  checkWireguardKey(wireguard.get("privateKey"));
  for (const peer of wireguard.get("peers").sections()) {
    checkWireguardKey(peer.get("publicKey"));
    const endpoint = peer.get("endpoint");
    if (endpoint.filled)
      endpoint.expect(hasPort, "a host and port", "write it as 192.0.2.1:51820 or [2001:db8::1]:51820");
    for (const subnet of peer.get("allowedIPs").items) subnet.expect(isCidr, "a subnet", CIDR_FIX);
  }
}
