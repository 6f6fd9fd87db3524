import { isAvailable } from "../../model";
import { requireHostDns } from "../components";
import type { Context, DocumentRules } from "../context";
import { excludeEachOther, type Field } from "../field";
import { byteLength, checkNotNegative, checkSubnetFilters, checkUrl, isAddress, isIp, isPrefix } from "../syntax";

/** Linux's own three rules, and KubeSpan's. */
const RESERVED_PRIORITIES = [0, 32500, 32766, 32767];

/** The releases that take a HostnameConfig with `auto: "off"` and no hostname. */
const AUTO_OFF_ALONE = { since: { major: 1, minor: 13, patch: 3 }, backport: { major: 1, minor: 12, patch: 9 } };

export const NETWORK_RULES: DocumentRules = {
  HostnameConfig: checkHostname,
  ResolverConfig: checkResolver,
  TimeSyncConfig: checkTimeSync,
  NetworkRuleConfig: checkFirewallRule,
  RoutingRuleConfig: checkRoutingRule,
  StaticHostConfig(host) {
    host.get("name").expect(isAddress, "an IP address", "name the document after the host's address");
    host.get("hostnames").require("at least one name for this address");
  },
  BlackholeRouteConfig(route) {
    route.get("name").expect(isPrefix, "a subnet", "name the document after the subnet, as in 192.0.2.0/24");
  },
  KubeSpanConfig(kubeSpan) {
    if (kubeSpan.get("mtu").present) kubeSpan.get("mtu").expectBetween(1280, Infinity);
    checkSubnetFilters(kubeSpan.get("filters", "endpoints").items);
  },
  TCPProbeConfig(probe) {
    checkProbe(probe);
    probe.get("endpoint").require("the HOST:PORT to connect to");
  },
  HTTPProbeConfig(probe) {
    checkProbe(probe);
    checkUrl(probe.get("url"), { example: "https://example.com/health", schemes: ["http", "https"], host: "name" });
  },
};

function checkHostname(document: Field, context: Context): void {
  const [auto, hostname] = [document.get("auto"), document.get("hostname")];
  if (hostname.empty && (auto.absent || (auto.is("off") && !isAvailable(AUTO_OFF_ALONE, context.os)))) {
    document.error("either auto or hostname must be set", "set auto: stable, or a hostname");
  }
  if (hostname.filled && auto.isNot("", "off")) {
    const fix = 'set auto: "off" beside hostname, since the generated config has auto: stable';
    hostname.error("auto and hostname cannot both be set", fix, auto);
  } else auto.expectOneOf(["", "stable", "off"]);

  const isValid = (name: string) => byteLength(name) <= 253 && /^[^.]/.test(name) && byteLength(firstLabel(name)) <= 63;
  const fix = "use at most 253 characters, with 1 to 63 before the first dot";
  if (hostname.filled) hostname.expect(isValid, "a valid hostname", fix);
}

const firstLabel = (name: string) => name.split(".", 1)[0] ?? "";

export const usesEncryptedDns = (nameserver: Field) => nameserver.get("protocol").is("DoT", "DoH");

function checkResolver(resolver: Field, context: Context): void {
  if (!context.release.hostDnsInResolver) return;
  requireHostDns(resolver.get("hostDNS"), "forwardKubeDNSToHost");
  requireHostDns(resolver.get("hostDNS"), "resolveMemberNames");

  const nameservers = resolver.get("nameservers");
  for (const nameserver of nameservers.items) {
    nameserver.get("address").require("the name server's IP address");
    const serverName = nameserver.get("tlsServerName");
    if (usesEncryptedDns(nameserver)) serverName.require("the name in the server's certificate");
    else if (nameserver.get("protocol").is("", "Do53") && serverName.filled) {
      serverName.error("plain DNS has no TLS server name", "set protocol to DoT or DoH, or remove tlsServerName");
    }
  }
  if (nameservers.filled && nameservers.items.every(usesEncryptedDns)) {
    nameservers.warn(
      "with only encrypted DNS, a wrong clock can stall the boot: TLS needs the time, and NTP needs DNS",
      "add a plain name server, or give the NTP servers by IP address",
    );
  }
}

function checkTimeSync(timeSync: Field): void {
  const ntp = timeSync.get("ntp");
  checkNotNegative(timeSync.get("bootTimeout"));
  excludeEachOther(ntp, timeSync.get("ptp"), "present");
  for (const server of ntp.get("useNTS").filled ? ntp.get("servers").items : []) {
    server.expect((text) => !isIp(text), "a hostname, which NTS needs", "name the server, or set useNTS: false");
  }
}

function checkFirewallRule(rule: Field): void {
  rule.get("name").require("a name for this rule");
  for (const source of rule.get("ingress").items) source.get("subnet").require("the subnet to let in");

  const ports = rule.get("portSelector", "ports").require("the ports or ranges to open, such as [80, 8000-8080]");
  const ranges = ports.items.flatMap((field) => {
    const [low = NaN, high = low] = field.text?.split("-").map(Number) ?? [];
    if (low > high) field.error(`the range ${field.quoted} runs backwards`, `write it as ${high}-${low}`);
    return low <= high ? [{ field, low, high }] : [];
  });
  let widest: (typeof ranges)[number] | undefined;
  for (const range of ranges.sort((a, b) => a.low - b.low)) {
    if (widest && range.low <= widest.high) {
      range.field.error(`${range.field.quoted} overlaps ${widest.field.quoted}`, "list each port once");
    }
    if (!widest || range.high > widest.high) widest = range;
  }
}

function checkRoutingRule(rule: Field): void {
  const isFree = (text: string) => /^\d+$/.test(text) && +text < 2 ** 32 && !RESERVED_PRIORITIES.includes(+text);
  const fix = "name the document after the rule's priority, from 1 to 32765; KubeSpan keeps 32500";
  rule.get("name").expect(isFree, "a free rule priority", fix);
  if (rule.get("table").is("", "unspec") && rule.get("action").is("", "unspec", "unicast")) {
    rule.get("table").error("the rule does nothing", "set table, or an action such as blackhole");
  }
  if (rule.get("fwMask").filled) rule.get("fwMark").require("the mark that fwMask applies to");
}

function checkProbe(probe: Field): void {
  probe.get("name").require("a name for this probe");
  checkNotNegative(probe.get("interval"));
  checkNotNegative(probe.get("timeout"));
  probe.get("failureThreshold").expectBetween(0, Infinity);
}
