import { isMapping, type Value } from "../../../core/value";
import { dotted, first, type Lowering, type Section } from "../section";
import { compact, isSet, isTrue, listOf, mapList, mapOf, mapsOf, type Maybe, opposite, pick, textOf } from "../values";

export const hostname: Section = {
  name: "the hostname",
  since: 12,
  fields: { hostname: dotted("machine.network.hostname"), stable: dotted("machine.features.stableHostname") },
  kinds: ["HostnameConfig"],
  clashes: ["HostnameConfig"],
  lift(machine) {
    const document = first(machine, "HostnameConfig");
    if (!document) return undefined;
    // A classic config has both, so that taking the hostname away leaves the stable one.
    const stable = document.auto === "stable" || (document.auto === "off" && isSet(document.hostname));
    return { hostname: document.hostname, stable: stable || undefined };
  },
  lower({ hostname, stable }, out) {
    if (isSet(hostname)) out.emit("HostnameConfig", { auto: isSet(stable) ? "off" : undefined, hostname });
    else if (isTrue(stable)) out.emit("HostnameConfig", { auto: "stable" });
    else if (stable === false) out.keep(["stable"], "HostnameConfig cannot name a machine after its address");
  },
};

const RESOLVER_FIELDS = {
  nameservers: dotted("machine.network.nameservers"),
  searchDomains: dotted("machine.network.searchDomains"),
  disableSearchDomain: dotted("machine.network.disableSearchDomain"),
};

function resolver(since: number, fields: Section["fields"]): Section {
  return {
    name: "the DNS settings",
    since,
    fields,
    kinds: ["ResolverConfig"],
    clashes: ["ResolverConfig"],
    sharesDocuments: true,
    lift(machine) {
      const document = first(machine, "ResolverConfig");
      if (!document) return undefined;
      const search = mapOf(document.searchDomains);
      return {
        nameservers: mapList(document.nameservers, (server) => mapOf(server).address ?? ""),
        searchDomains: search.domains,
        disableSearchDomain: search.disableDefault,
        hostDNS: fields.hostDNS && document.hostDNS,
      };
    },
    lower({ nameservers, searchDomains, disableSearchDomain, hostDNS }, out) {
      out.emitIfSet("ResolverConfig", {
        nameservers: mapList(nameservers, (address) => ({ address })),
        searchDomains: compact({ domains: searchDomains, disableDefault: disableSearchDomain }),
        hostDNS: consistentHostDns(hostDNS, out),
      });
    },
  };
}

const HOST_DNS = { hostDNS: dotted("machine.features.hostDNS") };

/** Up to 1.12 a resolver that is off may have its features on, as generated. Later releases refuse that. */
function consistentHostDns(hostDNS: Maybe, out: Lowering): Maybe {
  if (!isMapping(hostDNS) || hostDNS.enabled) return hostDNS;
  const { forwardKubeDNSToHost, resolveMemberNames, ...others } = hostDNS;
  if (resolveMemberNames === true) {
    out.warn(["hostDNS", "resolveMemberNames"], "is left out, since it has no effect", "set enabled: true");
  }
  const off = (feature: Maybe) => (feature === true ? undefined : feature);
  return {
    ...others,
    ...compact({ forwardKubeDNSToHost: off(forwardKubeDNSToHost), resolveMemberNames: off(resolveMemberNames) }),
  };
}

export const nameservers: Section = { ...resolver(12, RESOLVER_FIELDS), until: 14 };

export const hostDns: Section = {
  name: "machine.features.hostDNS",
  since: 13,
  until: 14,
  fields: HOST_DNS,
  kinds: [],
  lower({ hostDNS }, out) {
    out.rest = { hostDNS: consistentHostDns(hostDNS, out) };
  },
};

export const nameserversAndHostDns = resolver(14, { ...RESOLVER_FIELDS, ...HOST_DNS });

export const staticHosts: Section = {
  name: "machine.network.extraHostEntries",
  since: 12,
  fields: { entries: dotted("machine.network.extraHostEntries") },
  kinds: ["StaticHostConfig"],
  lift: (machine) => ({
    entries: machine
      .documents("StaticHostConfig")
      .map(({ name, hostnames }) => compact({ ip: name, aliases: hostnames })),
  }),
  lower({ entries }, out) {
    const hosts = new Map<string, Value[]>();
    for (const { ip, aliases } of mapsOf(entries)) {
      hosts.set(textOf(ip), [...(hosts.get(textOf(ip)) ?? []), ...listOf(aliases)]);
    }
    for (const [name, hostnames] of hosts) out.emit("StaticHostConfig", { name, hostnames });
  },
};

export const time: Section = {
  name: "machine.time",
  since: 12,
  fields: { time: dotted("machine.time") },
  kinds: ["TimeSyncConfig"],
  clashes: ["TimeSyncConfig"],
  lift(machine) {
    const document = first(machine, "TimeSyncConfig");
    if (!document) return undefined;
    const servers = mapOf(document.ntp).servers ?? mapOf(document.ptp).devices;
    return { time: compact({ disabled: opposite(document.enabled), servers, bootTimeout: document.bootTimeout }) };
  },
  lower({ time }, out) {
    const { disabled, servers, bootTimeout, ...others } = mapOf(time);
    out.keepIfSet(["time"], others);
    const devices = listOf(servers).filter((server) => textOf(server).startsWith("/dev/"));
    const ptp = devices.length > 0 && devices.length === listOf(servers).length;
    if (devices.length > 0 && !ptp)
      out.keep(["time", "servers"], "TimeSyncConfig cannot mix NTP servers and PTP devices");
    const source = ptp ? { ptp: { devices } } : { ntp: compact({ servers }) };
    out.emitIfSet("TimeSyncConfig", { enabled: opposite(disabled), bootTimeout, ...source });
  },
};

const KUBESPAN_KEYS = [
  "enabled",
  "advertiseKubernetesNetworks",
  "allowDownPeerBypass",
  "harvestExtraEndpoints",
  "mtu",
  "filters",
];

export const kubeSpan: Section = {
  name: "machine.network.kubespan",
  since: 13,
  fields: { kubespan: dotted("machine.network.kubespan") },
  kinds: ["KubeSpanConfig"],
  clashes: ["KubeSpanConfig"],
  lift(machine) {
    const document = first(machine, "KubeSpanConfig");
    return document && { kubespan: pick(document, KUBESPAN_KEYS) };
  },
  lower: ({ kubespan }, out) => out.emitIfSet("KubeSpanConfig", mapOf(kubespan)),
};
