import { equalValues, isList, isMapping, type Mapping } from "../../core/value";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { contractOf } from "../generate/contract";
import { addressShape, prefixShape } from "./addresses";
import type { LinkChoice, VipOptions } from "./options";
import { defined, toList, type RecipeContext, type RecipeFor } from "./recipe";
import { described, either, flag, integer, listOf, object, text } from "../../core/shape";

const linkFields = {
  interface: described("The link's name. Default: the link that deviceSelector picks.", text),
  deviceSelector: described(
    "Picks the link by its hardware. Default: the link that interface names.",
    object({
      hardwareAddr: described("The link's MAC address. Default: any.", text),
      permanentAddr: described("The MAC address that its hardware came with. Default: any.", text),
      driver: described("The kernel driver, such as virtio_net. Default: any.", text),
      busPath: described("Its place on the machine's buses. Default: any.", text),
      pciID: described("The vendor's and the product's PCI id. Default: any.", text),
      physical: described("Whether it is a physical link. Default: any.", flag),
    }),
  ),
};

function chosenLink({ interface: name, deviceSelector }: LinkChoice, { report }: RecipeContext) {
  if (name && deviceSelector) report([], 'has both "interface" and "deviceSelector"', "keep one of them");
  else if (!name && !deviceSelector) report([], "names no link", 'add "interface" or "deviceSelector"');
  else if (deviceSelector && Object.keys(deviceSelector).length === 0) report(["deviceSelector"], "is empty");
  return defined({ interface: name, deviceSelector });
}

export const nameservers: RecipeFor<"nameservers"> = {
  shape: described(
    "The DNS servers' addresses. Default: those of DHCP or the platform, or Talos's own.",
    listOf(addressShape),
  ),
  expand: (nameservers) => ({ settings: { machine: { network: { nameservers } } } }),
};

export const staticNetwork: RecipeFor<"staticNetwork"> = {
  shape: described(
    "Fixed addresses and a default route on one link, without DHCP. Default: DHCP.",
    object({
      ...linkFields,
      addresses: described(
        "Addresses with their prefix, such as 192.0.2.10/24. Default: in an inventory, the node's ip.",
        listOf(prefixShape),
      ),
      gateway: described(
        "The default route's gateway, or one for each address family. Default: no default route.",
        either(addressShape, listOf(addressShape)),
      ),
      mtu: described("The link's MTU. Default: the link's own.", integer(68, 65535)),
    }),
  ),
  expand(options, context) {
    const { addresses, mtu } = options;
    const routes = toList(options.gateway).map((gateway) => ({ network: everywhere(gateway), gateway }));
    const networks = routes.map(({ network }) => network).filter((network) => !isUnknown(network));
    if (new Set(networks).size < networks.length) context.report(["gateway"], "has two gateways of one address family");
    const link = { dhcp: false, addresses, mtu, routes: routes.length > 0 ? routes : undefined };
    return { link: { ...chosenLink(options, context), ...defined(link) } };
  },
};

function everywhere(gateway: string): string {
  if (isUnknown(gateway)) return UNKNOWN;
  return gateway.includes(":") ? "::/0" : "0.0.0.0/0";
}

export const vip: RecipeFor<"vip"> = {
  shape: described(
    "An address that the control planes share. Default: none.",
    either(
      addressShape,
      object(
        {
          ip: described("The shared address, without a prefix.", addressShape),
          ...linkFields,
          vlanId: described(
            "Puts the address on this VLAN of the link. Default: on the link itself.",
            integer(1, 4094),
          ),
        },
        "ip",
      ),
    ),
  ),
  expand(given, context) {
    if (!context.isControlPlane) return {};
    const { ip, vlanId, ...named }: VipOptions = typeof given === "string" ? { ip: given } : given;
    const listed = context.links() ?? [];
    if (!isList(listed) || !listed.every(isMapping)) return { patches: [UNKNOWN] };
    const choice = named.interface || named.deviceSelector ? chosenLink(named, context) : onlyLink(listed, context);
    const place = vlanId === undefined ? { vip: { ip } } : { vlans: [{ vlanId, vip: { ip } }] };
    const isChosen = (link: Mapping) => Object.entries(choice).every(([key, value]) => equalValues(link[key], value));
    if (listed.some(isChosen)) return { link: { ...choice, ...defined(place) } };

    // A link that the config does not list runs DHCP, and listing it must not end that.
    if (!contractOf(context.talosVersion).networkDocuments || !named.interface || vlanId !== undefined) {
      return { link: { ...choice, ...defined(place), dhcp: true } };
    }
    return { patches: [{ apiVersion: "v1alpha1", kind: "Layer2VIPConfig", name: ip, link: named.interface }] };
  },
};

function onlyLink(links: readonly Mapping[], { report }: RecipeContext): Mapping {
  const [link, another] = links;
  if (link && !another) return defined({ interface: link.interface, deviceSelector: link.deviceSelector });
  report(
    [],
    `names no link, and the machine has ${links.length} interfaces, not one`,
    'add "interface" or "deviceSelector"',
  );
  return {};
}

export const timeServers: RecipeFor<"timeServers"> = {
  shape: described(
    "NTP servers or PTP devices. Default: those of DHCP or the platform, or Talos's own.",
    either(
      listOf(text),
      object({
        servers: described("NTP servers, or PTP devices such as /dev/ptp0. Default: Talos's own.", listOf(text)),
        bootTimeout: described("How long a boot waits for the time, such as 2m. Default: without end.", text),
        disabled: described("Turns time synchronisation off. Default: false.", flag),
      }),
    ),
  ),
  expand: (options) => ({
    settings: { machine: { time: isList(options) ? { servers: options } : defined({ ...options }) } },
  }),
};
