import * as t from "./types";
import { always, flag, list, secret, section, since, string, strings, uint32 } from "./types";

const selectorFields = {
  busPath: string,
  hardwareAddr: string,
  permanentAddr: since("1.9", string),
  pciID: string,
  driver: string,
  physical: since("1.7", flag),
};

const routes = list(
  section({
    network: always(string),
    gateway: always(string),
    source: string,
    metric: uint32,
    mtu: since("1.3", uint32),
  }),
);

const bond = section({
  interfaces: always(strings),
  deviceSelectors: since("1.4", list(t.struct(selectorFields))),
  arpIPTarget: strings,
  mode: always(string),
  xmitHashPolicy: string,
  lacpRate: string,
  adActorSystem: string,
  arpValidate: string,
  arpAllTargets: string,
  primary: string,
  primaryReselect: string,
  failOverMac: string,
  adSelect: string,
  miimon: uint32,
  updelay: uint32,
  downdelay: uint32,
  arpInterval: uint32,
  resendIgmp: uint32,
  minLinks: uint32,
  lpInterval: uint32,
  packetsPerSlave: uint32,
  numPeerNotif: t.uint8,
  tlbDynamicLb: t.uint8,
  allSlavesActive: t.uint8,
  useCarrier: flag,
  adActorSysPrio: t.uint16,
  adUserPortKey: t.uint16,
  peerNotifyDelay: uint32,
});

const bridge = section({
  interfaces: always(strings),
  stp: section({ enabled: flag }),
  vlan: since("1.8", section({ vlanFiltering: flag })),
});

const cloudToken = section({ apiToken: always(secret(string)) });
const vip = section({ ip: string, equinixMetal: cloudToken, hcloud: cloudToken });
const dhcpOptions = section({ routeMetric: always(uint32), ipv4: flag, ipv6: flag, duidv6: string });

const vlan = section({
  addresses: strings,
  cidr: string,
  routes: always(routes),
  dhcp: flag,
  vlanId: always(t.uint16),
  mtu: uint32,
  vip,
  dhcpOptions: since("1.2", dhcpOptions),
});

const wireguard = section({
  privateKey: secret(string),
  listenPort: t.int,
  firewallMark: t.int,
  peers: list(
    section({ publicKey: string, endpoint: string, persistentKeepaliveInterval: t.duration, allowedIPs: strings }),
  ),
});

const device = section({
  interface: string,
  deviceSelector: since("1.1", section(selectorFields)),
  addresses: strings,
  cidr: string,
  routes,
  bond,
  bridge: since("1.2", bridge),
  bridgePort: since("1.9", section({ master: string })),
  vlans: t.keyedList(["vlanId"], vlan),
  mtu: t.int,
  dhcp: flag,
  ignore: flag,
  dummy: flag,
  dhcpOptions,
  wireguard,
  vip,
});

const kubespan = section({
  enabled: flag,
  advertiseKubernetesNetworks: since("1.2", flag),
  allowDownPeerBypass: flag,
  harvestExtraEndpoints: since("1.6", flag),
  mtu: since("1.3", t.pointer(uint32)),
  filters: since("1.3", section({ endpoints: strings, excludeAdvertisedNetworks: since("1.12.4", strings) })),
});

export const machineNetwork = section({
  hostname: string,
  interfaces: t.keyedList(["interface", "deviceSelector"], device),
  nameservers: strings,
  searchDomains: since("1.9", strings),
  extraHostEntries: list(section({ ip: always(string), aliases: always(strings) })),
  kubespan,
  disableSearchDomain: since("1.1", flag),
});
