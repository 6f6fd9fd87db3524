import { isIP, isIPv6 } from "node:net";
import ipaddr from "ipaddr.js";
import { ConfigError } from "../core/problem";

export const TALOS_API_PORT = 50000;

/** `host` is a lower-case DNS name or an IP address in its canonical form, without brackets. */
export interface Address {
  readonly host: string;
  readonly port: number;
}

const DNS_NAME = /^(?=.{1,254}$)(?:\w(?:[\w-]{0,61}\w)?(?:\.|$))+$/;
const FORMS = 'give "host" or "host:port", such as "192.0.2.10", "node.example.com:50000" or "[2001:db8::1]:50000"';

/** Reads `host`, `host:port`, an IPv6 address, or `[IPv6]:port`. `option` names the setting in the error. */
export function parseAddress(text: unknown, option = "node"): Address {
  const refuse = (message: string, fix = FORMS) => new ConfigError([{ path: option, message, fix }]);
  if (text === undefined || text === null || text === "") throw refuse("is empty");
  if (typeof text !== "string") throw refuse(`is ${Array.isArray(text) ? "a list" : "not text"}, not an address`);
  // A URL may hold a password, so it is not quoted.
  if (text.includes("://") || text.includes("@")) throw refuse("is a URL, not an address");
  const quoted = JSON.stringify(text);
  if (/\s/.test(text)) throw refuse(`${quoted} holds white space`, "trim the value, and give one address");
  if (/\/\d+$/.test(text)) throw refuse(`${quoted} has a prefix length`, `leave out "/${text.split("/").at(-1)}"`);

  const [host, port = String(TALOS_API_PORT)] = split(text);
  const canonical = canonicalHost(host);
  if (!canonical) throw refuse(`${quoted} is not an IP address or a DNS name`);
  if (!/^\d{1,5}$/.test(port) || Number(port) < 1 || Number(port) > 65535) {
    throw refuse(`${quoted} has no valid port`, `give a port from 1 to 65535, or none for ${TALOS_API_PORT}`);
  }
  return { host: canonical, port: Number(port) };
}

/** `parseAddress`, for a caller with a message of its own. */
export function tryParseAddress(text: string): Address | undefined {
  try {
    return parseAddress(text);
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

function split(text: string): [host: string, port?: string] {
  if (isIPv6(text)) return [text];
  const bracketed = /^\[(.*)\](?::(.*))?$/.exec(text);
  if (bracketed && isIPv6(bracketed[1]!)) return [bracketed[1]!, bracketed[2]];
  const parts = text.split(":");
  return parts.length === 2 ? [parts[0]!, parts[1]] : [text];
}

function canonicalHost(host: string): string | undefined {
  if (isIP(host)) return ipaddr.isValid(host) ? ipaddr.process(host).toString() : undefined;
  // A resolver would read "10.1" or "010.0.0.1" as some other machine's address.
  const endsInNumber = /(^|\.)(\d+|0x[\da-f]*)\.?$/i.test(host);
  return DNS_NAME.test(host) && !endsInNumber ? host.toLowerCase() : undefined;
}

/** Always `host:port`, so two spellings of one address give the same text. */
export function formatAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function isLoopback(host: string): boolean {
  return isIP(host) ? ipaddr.process(host).range() === "loopback" : /(^|\.)localhost\.?$/.test(host);
}
