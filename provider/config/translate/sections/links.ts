import { createHash } from "node:crypto";
import type { Mapping, Value } from "../../../core/value";
import type { Path } from "../../../core/problem";
import { isUnknown } from "../../../core/unknown";
import { dotted, first, type Lowering, type ConfigLookup, type Section } from "../section";
import { excludeEachOther, linkMatch } from "../selectors";
import { compact, type Fields, isSet, isTrue, known, listOf, mapOf, mapsOf, type Maybe, textOf } from "../values";
import { addressing, hasWayOut } from "./addressing";

const ENDS_DEFAULT_DHCP = [
  "LinkConfig",
  "BondConfig",
  "BridgeConfig",
  "WireguardConfig",
  "DummyLinkConfig",
  "VLANConfig",
  "DHCPv4Config",
  "DHCPv6Config",
];

/** No `lift`: a classic patch sees the interfaces of classic patches, and adds to links that documents describe. */
export const links: Section = {
  name: "machine.network.interfaces",
  since: 12,
  fields: { interfaces: dotted("machine.network.interfaces") },
  kinds: ["LinkAliasConfig", ...ENDS_DEFAULT_DHCP, "Layer2VIPConfig", "HCloudVIPConfig"],
  decisiveKinds: ENDS_DEFAULT_DHCP,
  lower({ interfaces }, out, machine) {
    const all = mapsOf(interfaces);
    const used = all.filter((device) => !isTrue(device.ignore));
    const named = all.flatMap((device, index) => {
      const path = ["interfaces", index];
      return used.includes(device) ? [{ device, path, name: linkName(device, path, out, machine) }] : [];
    });
    for (const link of named) lowerLink(link, named, out, machine);
    guardAliases(out, machine);
    if (!machine.listsEveryLink) out.rest = { interfaces: all.filter((device) => !used.includes(device)) };
    if (all.length > 0) guardDefaultDhcp(used, out, machine);
  },
};

interface Link {
  readonly device: Mapping;
  readonly path: Path;
  readonly name: string;
}

/** v1alpha1 runs DHCP on each physical link that it does not mention. One link document ends that on all of them. */
function guardDefaultDhcp(devices: readonly Mapping[], out: Lowering, machine: ConfigLookup): void {
  const path = ["interfaces"];
  const ends = "a link document ends the default DHCP on every link";
  const fix = "list each link that needs DHCP, with dhcp: true";
  const hardware = devices.filter((device) => !device.wireguard && !device.dummy && device.interface !== "lo");
  const wayOut = hardware.some((device) => [device, ...mapsOf(device.vlans)].some(hasWayOut));
  if (!wayOut && machine.isFinal && documentsGiveWayOut(machine)) return;
  if (hardware.length === 0 || (!wayOut && !machine.listsEveryLink)) {
    out.keep(path, `${ends}, and no link here has DHCP or a gateway`, fix);
  } else if (machine.followsGenerator) {
    if (!wayOut) out.warn(path, `${ends}, so links that are not listed here get no address`, fix);
  } else if (!machine.hasOwnDocuments) {
    out.kept ??= { path, message: `${ends}, also on those not listed here`, quiet: machine.listsEveryLink };
  }
}

/** v1alpha1 applies every entry that selects a link. A link takes only one alias, and loses what the others have. */
function guardAliases(out: Lowering, machine: ConfigLookup): void {
  const ofKind = (kind: string) => out.documents.filter((document) => document.kind === kind);
  const ours = ofKind("LinkAliasConfig");
  const all = [...ours, ...machine.documents("LinkAliasConfig")];
  const matchOf = ({ selector }: Mapping) => textOf(mapOf(selector).match);
  // A bond needs each of its links only once.
  const shareBond = (a: Mapping, b: Mapping) =>
    ofKind("BondConfig").some(({ links }) => [a, b].every(({ name = "" }) => listOf(links).includes(name)));
  const mayClash = (a: Mapping, b: Mapping) =>
    matchOf(a) !== matchOf(b) && !shareBond(a, b) && !excludeEachOther(known(matchOf(a)), known(matchOf(b)));
  if (ours.some((alias) => all.some((other) => mayClash(alias, other)))) {
    out.keep(["interfaces"], "two selectors may match one link, and a link can have only one alias");
  }
}

/** Then document patches have ended the default DHCP already, and have put something in its place. */
function documentsGiveWayOut(machine: ConfigLookup): boolean {
  const routes = ["LinkConfig", "BondConfig", "BridgeConfig", "VLANConfig"]
    .flatMap((kind) => machine.documents(kind))
    .flatMap((link) => mapsOf(link.routes));
  const dhcp = first(machine, "DHCPv4Config") ?? first(machine, "DHCPv6Config");
  return dhcp !== undefined || routes.some(({ destination, gateway }) => isSet(gateway) && !isSet(destination));
}

function lowerLink(link: Link, all: readonly Link[], out: Lowering, machine: ConfigLookup): void {
  const { device, path, name } = link;
  const {
    interface: _name,
    deviceSelector,
    ignore,
    bond,
    bridge,
    bridgePort,
    wireguard,
    dummy,
    vlans,
    ...common
  } = device;
  const kinds: [string, Fields][] = [];
  if (bond) kinds.push(["BondConfig", bondFields(mapOf(bond), [...path, "bond"], out, machine)]);
  if (bridge) kinds.push(["BridgeConfig", bridgeFields(link, all, out)]);
  if (wireguard) kinds.push(["WireguardConfig", mapOf(wireguard)]);
  if (isTrue(dummy)) kinds.push(["DummyLinkConfig", {}]);

  if (kinds.length > 1) out.keep(path, "no document describes a link of two kinds");
  if (kinds.length > 0 && deviceSelector) out.keep(path, "only a physical link can be selected by its hardware");
  if (all.find((other) => other.name === name) !== link) out.keep(path, "a link can have only one document");
  const master = mapOf(bridgePort).master;
  if (isSet(master) && !all.some((other) => other.device.bridge && known(other.name) === known(master))) {
    out.keep([...path, "bridgePort"], "only a bridge's own document can name its ports");
  }

  const [kind, fields] = kinds[0] ?? ["LinkConfig", {}];
  addressing({ kind, name, fields }, common, path, out);
  mapsOf(vlans).forEach(({ vlanId, ...vlan }, index) => {
    const fields = { vlanID: vlanId, parent: name };
    addressing({ kind: "VLANConfig", name: vlanName(name, vlanId), fields }, vlan, [...path, "vlans", index], out);
  });
}

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** The name that Talos gives a v1alpha1 VLAN. A link's name holds 15 bytes, so a long parent is shortened. */
function vlanName(parent: string, id: Maybe): string {
  const fits = parent.length <= 10 || isUnknown(parent);
  return `${fits ? parent : parent.slice(0, 4) + sha256(parent).slice(0, 6)}.${typeof id === "number" ? id : textOf(id)}`;
}

const SEVERAL = "this selector may match several links, and a LinkAliasConfig that does so names none of them";
const NARROW = "select by a whole permanentAddr or busPath";

function linkName(device: Mapping, path: Path, out: Lowering, machine: ConfigLookup): string {
  if (!device.deviceSelector) return textOf(device.interface);
  const [selector, at] = [mapOf(device.deviceSelector), [...path, "deviceSelector"]];
  if (isSet(device.interface)) out.keep(at, "a link has a name or a selector, not both");
  if (!namesOneLink(selector)) out.keep(at, SEVERAL, NARROW);
  if (isSet(device.vlans)) out.keep([...path, "vlans"], "a VLAN would be named after its link's alias, not the link");
  return alias(selector, at, out, machine);
}

function namesOneLink({ hardwareAddr, permanentAddr, busPath }: Mapping): boolean {
  return [hardwareAddr, permanentAddr, busPath].some((value) => isSet(value) && !textOf(value).includes("*"));
}

/** The name comes from the selector, so that patches which are translated apart agree on it. */
function alias(selector: Mapping, path: Path, out: Lowering, machine: ConfigLookup): string {
  const { physical, driver, pciID, busPath, hardwareAddr, permanentAddr, ...others } = selector;
  out.keepIfSet(path, others);
  const match = linkMatch(selector);
  if (known(physical) === false || (match === "true" && !physical)) out.keep(path, "only physical links get an alias");
  const existing = machine.documents("LinkAliasConfig").find((document) => mapOf(document.selector).match === match);
  const taken = textOf(existing?.name);
  const name = taken && !taken.includes("%") ? taken : `net-${sha256(match).slice(0, 6)}`;
  out.emit("LinkAliasConfig", { name, selector: { match } });
  return name;
}

const BOND_RENAMES = new Map([
  ["arpIPTarget", "arpIpTargets"],
  ["resendIgmp", "resendIGMP"],
  ["tlbDynamicLb", "tlbLogicalLb"],
  ["peerNotifyDelay", "peerNotifDelay"],
]);

function bondFields(bond: Mapping, path: Path, out: Lowering, machine: ConfigLookup): Fields {
  const { interfaces, deviceSelectors, mode, primary, adActorSystem, ...options } = bond;
  out.keepIfSet(path, { primary, adActorSystem });
  const selected = mapsOf(deviceSelectors).map((selector, index) => {
    const at = [...path, "deviceSelectors", index];
    if (isSet(interfaces)) out.keep(at, "a bond has names or selectors, not both");
    if (!namesOneLink(selector)) out.keep(at, SEVERAL, NARROW);
    // A bond gives its own address to its members, after which only their permanent ones tell them apart.
    const { hardwareAddr, ...others } = selector;
    return alias(
      selector.permanentAddr ? selector : compact({ ...others, permanentAddr: hardwareAddr }),
      at,
      out,
      machine,
    );
  });
  return {
    links: selected.length > 0 ? selected : interfaces,
    bondMode: mode || "balance-rr",
    ...Object.fromEntries(Object.entries(options).map(([key, value]) => [BOND_RENAMES.get(key) ?? key, value])),
  };
}

function bridgeFields({ device, path, name }: Link, all: readonly Link[], out: Lowering): Fields {
  const { interfaces, stp, vlan, ...others } = mapOf(device.bridge);
  out.keepIfSet([...path, "bridge"], others);
  const ports = all.filter((port) => mapOf(port.device.bridgePort).master === name).map((port) => port.name);
  return {
    links: [...new Set<Value>([...listOf(interfaces), ...ports])],
    // v1alpha1 has it on by default, and the document off.
    stp: { enabled: mapOf(stp).enabled ?? true },
    vlan: compact({ filtering: mapOf(vlan).vlanFiltering }),
  };
}
