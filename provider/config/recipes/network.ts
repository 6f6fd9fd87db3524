import { isList } from "../document";
import { isUnknown, UNKNOWN } from "../unknown";
import { addressShape, prefixShape } from "./addresses";
import type { LinkChoice } from "./options";
import { defined, toList, type RecipeContext, type RecipeFor } from "./recipe";
import { described, either, flag, integer, listOf, object, text } from "./shape";

const linkFields = {
  interface: text,
  deviceSelector: object({
    hardwareAddr: text,
    permanentAddr: text,
    driver: text,
    busPath: text,
    pciID: text,
    physical: flag,
  }),
};

function chosenLink({ interface: name, deviceSelector }: LinkChoice, { report }: RecipeContext) {
  if (name && deviceSelector) report([], 'has both "interface" and "deviceSelector"', "keep one of them");
  else if (!name && !deviceSelector) report([], "names no link", 'add "interface" or "deviceSelector"');
  else if (deviceSelector && Object.keys(deviceSelector).length === 0) report(["deviceSelector"], "is empty");
  return defined({ interface: name, deviceSelector });
}

export const nameservers: RecipeFor<"nameservers"> = {
  shape: described("The DNS servers' addresses.", listOf(addressShape)),
  expand: (nameservers) => ({ settings: { machine: { network: { nameservers } } } }),
};

export const staticNetwork: RecipeFor<"staticNetwork"> = {
  shape: described(
    "Fixed addresses and a default route on one link, without DHCP.",
    object({
      ...linkFields,
      addresses: listOf(prefixShape),
      gateway: either(addressShape, listOf(addressShape)),
      mtu: integer(68, 65535),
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
    "An address that the control planes share.",
    either(addressShape, object({ ip: addressShape, ...linkFields, vlanId: integer(1, 4094) }, "ip")),
  ),
  expand(given, context) {
    if (!context.isControlPlane) return {};
    const options = typeof given === "string" ? { ip: given } : given;
    const vip = { ip: options.ip };
    const place = options.vlanId === undefined ? { vip } : { vlans: [{ vlanId: options.vlanId, vip }] };
    return { link: { ...chosenLink(options, context), ...defined(place) } };
  },
};

export const timeServers: RecipeFor<"timeServers"> = {
  shape: described(
    "NTP servers or PTP devices.",
    either(listOf(text), object({ servers: listOf(text), bootTimeout: text, disabled: flag })),
  ),
  expand: (options) => ({
    settings: { machine: { time: isList(options) ? { servers: options } : defined({ ...options }) } },
  }),
};
