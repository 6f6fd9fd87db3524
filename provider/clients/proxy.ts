// HTTPS_PROXY and NO_PROXY, read as Go programs such as kubectl and talosctl read them.
import net from "node:net";
import ipaddr from "ipaddr.js";
import { type Address, isLoopback } from "../config/api-address";
import { ConfigError } from "../core/problem";

type Environment = Readonly<Record<string, string | undefined>>;

/** The proxy through which a TLS connection to this address goes, if any. Loopback addresses never have one. */
export function proxyFor({ host, port }: Address, environment: Environment = process.env): URL | undefined {
  const variable = environment.HTTPS_PROXY ? "HTTPS_PROXY" : "https_proxy";
  const proxy = environment[variable]?.trim();
  if (!proxy || isLoopback(host)) return undefined;
  const exceptions = (environment.NO_PROXY || environment.no_proxy || "").toLowerCase().split(",");
  if (exceptions.some((exception) => covers(exception.trim(), { host, port }))) return undefined;

  const url = URL.parse(proxy.includes("://") ? proxy : `http://${proxy}`);
  if (url?.hostname && /^(https?|socks5h?):$/.test(url.protocol)) return url;
  // The value may hold a password, so it is not quoted.
  throw new ConfigError([
    {
      path: variable,
      message: "is not a proxy's URL",
      fix: "give an http, https or socks5 URL, such as http://proxy.example.com:3128",
    },
  ]);
}

/** Where an `https://` URL is dialled. */
export function addressOf({ hostname, port }: URL): Address {
  return { host: hostname.replace(/^\[(.*)\]$/, "$1"), port: Number(port || 443) };
}

/** An entry of NO_PROXY is `*`, a CIDR range, or an IP address or a domain with an optional port. */
function covers(exception: string, { host, port }: Address): boolean {
  if (exception === "*") return true;
  const ip = net.isIP(host) ? ipaddr.process(host) : undefined;
  if (ipaddr.isValidCIDR(exception)) {
    const range = ipaddr.parseCIDR(exception);
    return ip?.kind() === range[0].kind() && ip.match(range);
  }
  const [, name = exception, onlyPort] = net.isIP(exception) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(exception) ?? []);
  if (!name || (onlyPort && Number(onlyPort) !== port)) return false;
  if (net.isIP(name)) return ipaddr.process(name).toString() === ip?.toString();
  const domain = name.replace(/^\*\./, ".");
  return !ip && (domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`));
}
