// HTTPS_PROXY and NO_PROXY, read as talosctl reads them, and the tunnel through such a proxy.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import querystring from "node:querystring";
import tls from "node:tls";
import ipaddr from "ipaddr.js";
import type * as Socks from "socks";
import { type Address, formatAddress, isLoopback } from "../../config/api-address";
import { onFirstUse } from "../../core/on-first-use";
import { ConfigError } from "../../core/problem";

export interface Proxy extends Address {
  readonly protocol: string;
  readonly username: string;
  readonly password: string;
}

const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "https:": 443, "socks5:": 1080, "socks5h:": 1080 };
const socks = onFirstUse<typeof Socks>("socks");

/** The proxy through which to reach `address`, if any. Loopback never has one. */
export function proxyFor(address: Address, env: NodeJS.ProcessEnv): Proxy | undefined {
  const variable = env.HTTPS_PROXY ? "HTTPS_PROXY" : "https_proxy";
  const text = env[variable]?.trim();
  const exceptions = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",");
  if (!text || isLoopback(address.host) || exceptions.some((each) => covers(each.trim(), address))) return undefined;

  const full = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  const defaultPort = url && DEFAULT_PORTS[url.protocol];
  if (!url?.hostname || !defaultPort) {
    // The URL may hold a password, so it is not quoted.
    const fix = "give an http, https or socks5 URL, such as http://proxy.example.com:3128";
    throw new ConfigError([{ path: variable, message: "is not a proxy's URL", fix }]);
  }
  return {
    protocol: url.protocol,
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port) || defaultPort,
    username: querystring.unescape(url.username),
    password: querystring.unescape(url.password),
  };
}

/** An entry of NO_PROXY is `*`, a subnet, or an address or a domain with an optional port. */
function covers(entry: string, { host, port }: Address): boolean {
  if (entry === "*") return true;
  const ip = net.isIP(host) ? ipaddr.process(host) : undefined;
  if (ipaddr.isValidCIDR(entry)) {
    const subnet = ipaddr.parseCIDR(entry);
    return ip?.kind() === subnet[0].kind() && ip.match(subnet);
  }
  const [, name = entry, onlyPort] = net.isIPv6(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (!name || (onlyPort && Number(onlyPort) !== port)) return false;
  if (ip) return ipaddr.isValid(name) && ipaddr.process(name).toString() === ip.toString();
  // `.example.com` and `*.example.com` cover only the names below the domain.
  return /^\*?\./.test(name) ? host.endsWith(name.replace("*", "")) : `.${host}`.endsWith(`.${name}`);
}

/** Asks the proxy that `socket` is connected to for a connection to `target`. */
export async function tunnel(socket: net.Socket, proxy: Proxy, target: Address): Promise<net.Socket> {
  const { protocol, host, port, username, password } = proxy;
  if (protocol.startsWith("socks")) {
    const options = { proxy: { host, port, type: 5, userId: username, password }, command: "connect" } as const;
    return (await socks().SocksClient.createConnection({ ...options, destination: target, existing_socket: socket }))
      .socket;
  }
  const servername = net.isIP(host) ? undefined : host;
  const connection = protocol === "https:" ? tls.connect({ socket, host, servername }) : socket;
  const path = formatAddress(target);
  const login = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  const headers = { host: path, ...(username && { "proxy-authorization": login }) };
  const request = http.request({ method: "CONNECT", path, headers, createConnection: () => connection }).end();
  const [{ statusCode }] = (await once(request, "connect")) as [http.IncomingMessage];
  if (statusCode === 200) return connection;
  throw new Error(`it answered ${statusCode} ${http.STATUS_CODES[statusCode ?? 0] ?? ""}`.trim());
}
