import type { Prefix } from "../../config/model/formats";
import type { Link } from "../../config/validate/breakage/links";
import { isIPv6, isSameHost, rangeOf } from "../../config/validate/breakage/ranges";
import type { Hardware } from "./facts";
import type { Wiring } from "./wiring";

const OURS = "the address at which this program reaches the machine";
const FIX = "keep that address in the config, at least until the program dials another one";

const settingsOf = (name: string, wiring: Wiring) =>
  wiring.network.links.filter((link) => link.isConfigured && wiring.targetsOf(link).includes(name));

const masterOf = (name: string, wiring: Wiring) =>
  wiring.network.links.find((link) => ["bond", "bridge"].includes(link.kind) && wiring.lowerOf(link).includes(name));

const names = ({ addresses, vips }: Link, host: Prefix) =>
  [...addresses, ...vips].some(({ range }) => isSameHost(range, host));

/** Whether DHCP runs on a link because the config asks for it, or because it leaves a physical link alone. */
function dhcpOn(name: string, wiring: Wiring): "asked" | "default" | undefined {
  const settings = settingsOf(name, wiring);
  if (settings.some((link) => link.dhcp4)) return "asked";
  const devices = wiring.context.v1alpha1.get("machine", "network", "interfaces").items;
  const isIgnored = devices.some((it) => it.get("ignore").filled && wiring.resolve(it.get("interface").text) === name);
  const isLeftAlone = settings.length === 0 && !isIgnored && !masterOf(name, wiring) && !wiring.network.endsDefaultDhcp;
  return isLeftAlone && wiring.present.some((link) => link.name === name && link.physical) ? "default" : undefined;
}

/** Reports a change from `before` to `after` that takes the address `host` from the machine. */
export function checkDialledAddress(host: string, before: Wiring, after: Wiring, machine: Hardware): void {
  const ours = rangeOf(host);
  // Behind a name, NAT or a tunnel, we cannot tell which of the machine's addresses we reach.
  const held =
    ours && machine.addresses?.find(({ address }) => isSameHost(rangeOf(address) ?? { bytes: [], bits: 0 }, ours));
  if (!ours || !held || !before.isKnown || !after.isKnown) return;
  if (after.network.links.some((link) => names(link, ours))) return;

  const { linkName } = held;
  const master = masterOf(linkName, after);
  const [settings] = [...(master ? [master] : []), ...settingsOf(linkName, after)];
  const field = settings?.field ?? after.network.endsDefaultDhcp ?? after.context.v1alpha1.get("machine", "network");
  // A VLAN on a selected link has no name here, so it may be this one.
  const mayLease = master?.dhcp4 || after.network.links.some((link) => link.dhcp4 && !link.name && !link.selector);

  if (before.network.links.some((link) => names(link, ours))) {
    const mayReturn = mayLease || machine.isCloud || dhcpOn(linkName, after) !== undefined;
    const message = `the new config no longer gives ${linkName} ${OURS}`;
    return mayReturn ? field.advise(`${message}, though DHCP or the platform may`, FIX) : field.error(message, FIX);
  }

  const leased = dhcpOn(linkName, before);
  if (isIPv6(ours) || !leased || dhcpOn(linkName, after) || (machine.isCloud && leased === "default")) return;
  if (master?.dhcp4) {
    return field.advise(`DHCP moves from ${linkName} to ${master.name}, which may not be given ${OURS}`, FIX);
  }
  // Under the default, a kernel argument or META may be what gave the address, and they go on giving it.
  const isReplaced = settings?.addresses.some(({ range }) => !isIPv6(range));
  const isCertain = !machine.isCloud && !mayLease && (leased === "asked" || isReplaced);
  field[isCertain ? "error" : "advise"](`the new config ends DHCP on ${linkName}, which has ${OURS}`, FIX);
}
