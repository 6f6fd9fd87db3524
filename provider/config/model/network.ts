import { routingTable } from "./links";
import * as t from "./types";
import { address, always, duration, flag, list, named, oneOf, pointer, prefix, replaced, section } from "./types";
import { since, single, string, strings, struct, uint32 } from "./types";

const dhcpIdentity = { clientIdentifier: pointer(oneOf("none", "mac", "duid")), duidRaw: t.hardwareAddress };
const probe = { interval: duration, failureThreshold: t.int };

const bgpNeighbor = struct({
  address,
  link: string,
  peerASN: uint32,
  localASN: uint32,
  passive: t.bool,
  holdTime: duration,
  bfd: section({ transmitInterval: duration, receiveInterval: duration, detectMultiplier: t.uint8 }),
});

export const networkKinds = {
  BGPInstanceConfig: named("1.14", {
    vrf: string,
    localASN: always(uint32),
    routerID: address,
    routeSource: address,
    advertise: replaced(strings),
    multipath: flag,
    maxPaths: t.uint8,
    installRoutes: flag,
    importRoutes: replaced(list(struct({ bgpInstance: always(string), prefixes: always(list(prefix)) }))),
    neighbors: replaced(list(bgpNeighbor)),
  }),
  BlackholeRouteConfig: named("1.13", { metric: uint32 }),
  DHCPv4Config: named("1.12", {
    routeMetric: uint32,
    ignoreHostname: flag,
    ignoreRoutes: since("1.14", flag),
    ...dhcpIdentity,
  }),
  DHCPv6Config: named("1.12", { routeMetric: uint32, ignoreHostname: flag, ...dhcpIdentity }),
  HCloudVIPConfig: named("1.12", { link: always(string), apiToken: always(t.secret(string)) }),
  HTTPProbeConfig: named("1.14", { ...probe, url: always(t.url), timeout: duration }),
  HostnameConfig: single("1.12", { auto: pointer(oneOf("off", "talos-addr", "stable")), hostname: string }),
  KubeSpanConfig: single("1.13", {
    enabled: flag,
    advertiseKubernetesNetworks: flag,
    allowDownPeerBypass: flag,
    harvestExtraEndpoints: flag,
    mtu: pointer(uint32),
    filters: section({ endpoints: strings, excludeAdvertisedNetworks: list(prefix) }),
  }),
  KubeSpanEndpointsConfig: single("1.8", { extraAnnouncedEndpoints: always(list(t.addressPort)) }),
  Layer2VIPConfig: named("1.12", { link: always(string) }),
  NetworkDefaultActionConfig: single("1.6", { ingress: always(oneOf("accept", "block")) }),
  NetworkRuleConfig: named("1.6", {
    portSelector: always(
      struct({
        ports: always(replaced(list({ kind: "portRange" }))),
        protocol: always(t.oneOfNoZero("tcp", "udp", "icmp", "icmpv6")),
      }),
    ),
    ingress: always(replaced(list(struct({ subnet: always(prefix), except: prefix })))),
  }),
  ResolverConfig: single("1.12", {
    nameservers: list(
      struct({
        address: always(address),
        protocol: since("1.14", oneOf("Do53", "DoT", "DoH")),
        tlsServerName: since("1.14", string),
      }),
    ),
    searchDomains: struct({ domains: strings, disableDefault: flag }),
    hostDNS: since("1.14", struct({ enabled: flag, forwardKubeDNSToHost: flag, resolveMemberNames: flag })),
  }),
  RoutingRuleConfig: named("1.13", {
    src: prefix,
    dst: prefix,
    table: always(routingTable),
    action: oneOf("unspec", "unicast", "blackhole", "unreachable", "prohibit"),
    iifName: string,
    oifName: string,
    fwMark: uint32,
    fwMask: uint32,
  }),
  StaticHostConfig: named("1.12", { hostnames: always(strings) }),
  TCPProbeConfig: named("1.13", { ...probe, endpoint: always(string), timeout: duration }),
  TimeSyncConfig: single("1.12", {
    enabled: flag,
    bootTimeout: duration,
    ntp: section({ servers: strings, useNTS: since("1.14", flag) }),
    ptp: section({ devices: strings }),
  }),
};
