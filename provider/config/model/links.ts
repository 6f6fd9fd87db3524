import * as t from "./types";
import { address, always, flag, hardwareAddress, list, named, oneOf, pointer, prefix, section } from "./types";
import { since, string, strings, struct, uint16, uint32, uint8 } from "./types";

const numberedTables = Array.from({ length: 252 }, (_, index) => String(index + 1));
export const routingTable = oneOf("unspec", ...numberedTables, "default", "main", "local");

const link = {
  up: flag,
  mtu: uint32,
  addresses: list(struct({ address: always(prefix), routePriority: pointer(uint32) })),
  routes: list(
    struct({
      destination: prefix,
      gateway: address,
      source: address,
      metric: uint32,
      mtu: uint32,
      table: routingTable,
    }),
  ),
  multicast: flag,
};

const count = pointer(uint32);
const choice = (...values: string[]) => pointer(oneOf(...values));

export const linkKinds = {
  BondConfig: named("1.12", {
    hardwareAddr: hardwareAddress,
    links: strings,
    bondMode: choice(
      "balance-rr",
      "active-backup",
      "balance-xor",
      "broadcast",
      "802.3ad",
      "balance-tlb",
      "balance-alb",
    ),
    miimon: count,
    updelay: count,
    downdelay: count,
    useCarrier: flag,
    xmitHashPolicy: choice("layer2", "layer3+4", "layer2+3", "encap2+3", "encap3+4"),
    arpInterval: count,
    arpIpTargets: list(address),
    nsIp6Targets: list(address),
    arpValidate: choice("none", "active", "backup", "all", "filter", "filter-active", "filter-backup"),
    arpAllTargets: choice("any", "all"),
    lacpRate: choice("slow", "fast"),
    failOverMac: {
      ...choice("none", "active", "follow"),
      aliases: { "": "none", 0: "none", 1: "active", 2: "follow" },
    },
    adSelect: choice("stable", "bandwidth", "count"),
    adActorSysPrio: pointer(uint16),
    adUserPortKey: pointer(uint16),
    adLACPActive: choice("off", "on"),
    primaryReselect: choice("always", "better", "failure"),
    resendIGMP: count,
    minLinks: count,
    lpInterval: count,
    packetsPerSlave: count,
    numPeerNotif: pointer(uint8),
    tlbLogicalLb: pointer(uint8),
    allSlavesActive: pointer(uint8),
    peerNotifDelay: count,
    missedMax: pointer(uint8),
    ...link,
  }),
  BridgeConfig: named("1.12", {
    hardwareAddr: hardwareAddress,
    links: strings,
    stp: struct({ enabled: flag }),
    vlan: struct({ filtering: flag }),
    ...link,
  }),
  DummyLinkConfig: named("1.12", { hardwareAddr: hardwareAddress, ...link }),
  EthernetConfig: named("1.10", {
    features: t.map(t.bool),
    rings: section({
      rx: count,
      tx: count,
      "rx-mini": count,
      "rx-jumbo": count,
      "rx-buf-len": count,
      "cqe-size": count,
      "tx-push": flag,
      "rx-push": flag,
      "tx-push-buf-len": count,
      "tcp-data-split": flag,
    }),
    channels: section({ rx: count, tx: count, other: count, combined: count }),
    wakeOnLan: since(
      "1.12",
      list(t.oneOfNoZero("phy", "unicast", "multicast", "broadcast", "magic", "magicsecure", "filter")),
    ),
  }),
  LinkAliasConfig: named("1.12", { selector: struct({ match: t.cel }) }),
  LinkConfig: named("1.12", link),
  VLANConfig: named("1.12", {
    vlanID: uint16,
    vlanMode: pointer(t.oneOfNoZero("802.1q", "802.1ad")),
    parent: string,
    ...link,
  }),
  VRFConfig: named("1.13", { hardwareAddr: hardwareAddress, links: strings, table: always(routingTable), ...link }),
  VethConfig: named("1.14", { peer: always(struct({ name: always(string), ...link })), ...link }),
  WireguardConfig: named("1.12", {
    privateKey: t.secret(string),
    listenPort: t.int,
    firewallMark: t.int,
    peers: list(
      struct({
        publicKey: string,
        presharedKey: t.secret(string),
        endpoint: t.addressPort,
        persistentKeepaliveInterval: t.duration,
        allowedIPs: list(prefix),
      }),
    ),
    ...link,
  }),
};
