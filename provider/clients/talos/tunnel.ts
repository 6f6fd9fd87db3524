// A connection through an HTTP, HTTPS or SOCKS5 proxy.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import querystring from "node:querystring";
import tls from "node:tls";
import type * as Socks from "socks";
import { type Address, formatAddress } from "../../config/api-address";
import { onFirstUse } from "../../core/on-first-use";
import { addressOf } from "../proxy";

const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "https:": 443, "socks5:": 1080, "socks5h:": 1080 };
const socks = onFirstUse<typeof Socks>("socks");

/** Where a proxy is dialled. */
export function proxyAddress(proxy: URL): Address {
  return { host: addressOf(proxy).host, port: Number(proxy.port) || DEFAULT_PORTS[proxy.protocol]! };
}

/** Asks the proxy that `socket` is connected to for a connection to `target`. */
export async function tunnel(socket: net.Socket, proxy: URL, target: Address): Promise<net.Socket> {
  const { protocol } = proxy;
  const { host, port } = proxyAddress(proxy);
  const [username, password] = [querystring.unescape(proxy.username), querystring.unescape(proxy.password)];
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
