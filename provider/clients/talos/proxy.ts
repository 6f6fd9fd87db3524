// The tunnel to a machine through the proxy of HTTPS_PROXY.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import querystring from "node:querystring";
import tls from "node:tls";
import type * as Socks from "socks";
import { type Address, formatAddress } from "../../config/api-address";
import { onFirstUse } from "../../core/on-first-use";
import { addressOf, proxyFor as proxyUrlFor } from "../proxy";

export interface Proxy extends Address {
  readonly protocol: string;
  readonly username: string;
  readonly password: string;
}

const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "https:": 443, "socks5:": 1080, "socks5h:": 1080 };
const socks = onFirstUse<typeof Socks>("socks");

/** The proxy through which to reach `address`, if any. */
export function proxyFor(address: Address, env: NodeJS.ProcessEnv): Proxy | undefined {
  const url = proxyUrlFor(address, env);
  return (
    url && {
      protocol: url.protocol,
      host: addressOf(url).host,
      port: Number(url.port) || DEFAULT_PORTS[url.protocol]!,
      username: querystring.unescape(url.username),
      password: querystring.unescape(url.password),
    }
  );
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
