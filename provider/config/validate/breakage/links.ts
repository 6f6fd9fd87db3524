import { createHash } from "node:crypto";
import { hasUnknown } from "../../../core/unknown";
import type { Prefix } from "../../model/formats";
import type { Context } from "../context";
import type { Field } from "../field";
import { rangeOf } from "./ranges";

/** `physical` is one that the config expects to find. It makes all the others. */
export type LinkKind = "physical" | "bond" | "bridge" | "vlan" | "vrf" | "dummy" | "veth" | "wireguard";

const DOCUMENTS: Readonly<Record<string, LinkKind>> = {
  LinkConfig: "physical",
  BondConfig: "bond",
  BridgeConfig: "bridge",
  VLANConfig: "vlan",
  VRFConfig: "vrf",
  DummyLinkConfig: "dummy",
  VethConfig: "veth",
  WireguardConfig: "wireguard",
};

export interface Placed {
  readonly field: Field;
  readonly range: Prefix;
}

/** All that the config says of one link, in the v1alpha1 list and in documents. */
export interface Link {
  /** Undefined for a link that a selector picks, for a VLAN on such a link, and while the name is unknown. */
  readonly name: string | undefined;
  /** Where the config first names or selects it. */
  readonly field: Field;
  readonly selector?: Field;
  kind: LinkKind;
  /** False if only a virtual IP names it. */
  isConfigured: boolean;
  dhcp4: boolean;
  dhcp6: boolean;
  /** DHCP gives it an address, and no route. */
  ignoresDhcpRoutes: boolean;
  readonly addresses: Placed[];
  readonly routes: { readonly destination: Field; readonly gateway: Field }[];
  readonly vips: (Placed & { readonly isLayer2: boolean })[];
  /** The names of the links that it is built on. */
  readonly lower: Field[];
  /** Of a v1alpha1 bond, the selectors that pick its members. */
  readonly memberSelectors: Field[];
}

export interface Links {
  readonly links: readonly Link[];
  /** The first link or DHCP document. One is enough to turn the default DHCP off on every link. */
  readonly endsDefaultDhcp: Field | undefined;
  /** False while any part of the network's config is unknown. */
  readonly isKnown: boolean;
}

/** Whether the link may lead to other machines without help from a tunnel. */
export const isUplink = ({ kind, name }: Link) => name !== "lo" && !["dummy", "veth", "wireguard"].includes(kind);

/** Talos shortens a long parent's name, since Linux allows 15 characters. */
function vlanName(parent: string, id: number): string {
  const short = () => parent.slice(0, 4) + createHash("sha256").update(parent).digest("hex").slice(0, 6);
  return `${parent.length <= 10 ? parent : short()}.${id}`;
}

const placed = (field: Field): Placed[] => {
  const range = rangeOf(field.text);
  return range ? [{ field, range }] : [];
};

class Collector {
  readonly links: Link[] = [];

  link(name: string | undefined, field: Field, selector?: Field): Link {
    const known = name ? this.links.find((link) => link.name === name) : undefined;
    if (known) return known;
    const link: Link = {
      name: name || undefined,
      field,
      selector,
      kind: "physical",
      isConfigured: true,
      dhcp4: false,
      dhcp6: false,
      ignoresDhcpRoutes: false,
      addresses: [],
      routes: [],
      vips: [],
      lower: [],
      memberSelectors: [],
    };
    this.links.push(link);
    return link;
  }

  addDevice(device: Field): void {
    const [name, selector] = [device.get("interface"), device.get("deviceSelector")];
    const link = selector.present ? this.link(undefined, selector, selector) : this.link(name.text, name);
    link.kind = (["bond", "bridge", "wireguard"] as const).find((kind) => device.get(kind).present) ?? link.kind;
    if (!device.get("dummy").empty) link.kind = "dummy";
    link.lower.push(...device.get("bond", "interfaces").items, ...device.get("bridge", "interfaces").items);
    link.memberSelectors.push(...device.get("bond", "deviceSelectors").items);
    this.addClassicSettings(link, device);
    for (const vlan of device.get("vlans").items) {
      const id = vlan.get("vlanId");
      const tagged = this.link(link.name && vlanName(link.name, id.number), id);
      tagged.kind = "vlan";
      this.addClassicSettings(tagged, vlan);
    }
  }

  addDocument(document: Field, kind: LinkKind): void {
    const link = this.link(document.get("name").text, document.get("name"));
    if (kind !== "physical") link.kind = kind;
    link.lower.push(...document.get("links").items, ...(kind === "vlan" ? [document.get("parent")] : []));
    link.addresses.push(...document.get("addresses").items.flatMap((item) => placed(item.get("address"))));
    for (const route of document.get("routes").items) {
      link.routes.push({ destination: route.get("destination"), gateway: route.get("gateway") });
    }
    if (document.get("peer").present) this.addDocument(document.get("peer"), kind);
  }

  private addClassicSettings(link: Link, settings: Field): void {
    link.addresses.push(...[settings.get("cidr"), ...settings.get("addresses").items].flatMap(placed));
    for (const route of settings.get("routes").items) {
      link.routes.push({ destination: route.get("network"), gateway: route.get("gateway") });
    }
    if (settings.get("dhcp").filled) {
      link.dhcp4 ||= settings.get("dhcpOptions", "ipv4").value !== false;
      link.dhcp6 ||= settings.get("dhcpOptions", "ipv6").filled;
    }
    const vip = settings.get("vip");
    const isLayer2 = vip.get("hcloud").absent && vip.get("equinixMetal").absent;
    link.vips.push(...placed(vip.get("ip")).map((address) => ({ ...address, isLayer2 })));
  }
}

export function linksOf(context: Context): Links {
  const collector = new Collector();
  const devices = context.v1alpha1.get("machine", "network", "interfaces");
  for (const device of devices.items) if (device.get("ignore").empty) collector.addDevice(device);

  const documents: Field[] = [];
  for (const [kind, linkKind] of Object.entries(DOCUMENTS)) {
    for (const document of context.all(kind)) collector.addDocument(document, linkKind);
    documents.push(...context.all(kind));
  }
  for (const document of [...context.all("DHCPv4Config"), ...context.all("DHCPv6Config")]) {
    const link = collector.link(document.get("name").text, document.get("name"));
    link[document.get("kind").is("DHCPv4Config") ? "dhcp4" : "dhcp6"] = true;
    link.ignoresDhcpRoutes ||= document.get("ignoreRoutes").filled;
    documents.push(document);
  }

  const vips = [...context.all("Layer2VIPConfig"), ...context.all("HCloudVIPConfig")];
  for (const vip of vips) {
    const link = collector.link(vip.get("link").text, vip.get("link"));
    if (link.field.document === vip.document) link.isConfigured = false;
    const isLayer2 = vip.get("kind").is("Layer2VIPConfig");
    link.vips.push(...placed(vip.get("name")).map((address) => ({ ...address, isLayer2 })));
  }

  const all = [devices, ...documents, ...vips, ...context.all("LinkAliasConfig")];
  const isKnown = context.isComplete && !all.some(({ value }) => hasUnknown(value));
  return { links: collector.links, endsDefaultDhcp: documents[0], isKnown };
}
