// One HTTP exchange. Node's fetch knows no proxy, and refuses a URL with a login.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { unescape } from "node:querystring";
import { text as readText } from "node:stream/consumers";
import { addressOf, proxyFor } from "../proxy";

export interface Answer {
  readonly status: number;
  readonly text: string;
}

/** A POST if there is a body, which is YAML. A login in the URL is Basic, or Bearer if it has no user name. */
export async function exchange(address: string, body: string | undefined, timeoutMs: number): Promise<Answer> {
  const url = new URL(address);
  const [user, password] = [url.username, url.password].map((part) => unescape(part)) as [string, string];
  url.username = url.password = "";
  const basic = Buffer.from(`${user}:${password}`).toString("base64");
  const headers = {
    ...((user || password) && { authorization: user ? `Basic ${basic}` : `Bearer ${password}` }),
    ...(body !== undefined && { "content-type": "application/yaml" }),
  };
  const options = { method: body === undefined ? "GET" : "POST", headers, signal: AbortSignal.timeout(timeoutMs) };
  const request =
    url.protocol === "http:"
      ? http.request(url, { ...options, agent: false })
      : https.request(url, { ...options, agent: await agentFor(url, timeoutMs) });
  const [response] = (await once(request.end(body), "response")) as [http.IncomingMessage];
  return { status: response.statusCode!, text: await readText(response) };
}

async function agentFor(url: URL, timeout: number): Promise<http.Agent | false> {
  const proxy = proxyFor(addressOf(url));
  if (!proxy) return false;
  if (proxy.protocol.startsWith("socks"))
    return new (await import("socks-proxy-agent")).SocksProxyAgent(proxy, { timeout });
  return new (await import("hpagent")).HttpsProxyAgent({ proxy, timeout });
}
