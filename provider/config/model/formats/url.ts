// Talos keeps a URL as Go's net/url splits it. The WHATWG parser refuses relative URLs and rewrites the others.
import { parseAddress } from "./ip";

/** The parts of a URL, each as Go writes it back. An absent part is empty. */
export interface Url {
  readonly scheme: string;
  /** What follows the scheme when no slash does, as in `host:6443`, where `host` is taken for the scheme. */
  readonly opaque: string;
  readonly user?: string;
  /** With its port, and with brackets around an IPv6 address. */
  readonly host: string;
  readonly path: string;
  readonly query: string;
  readonly fragment: string;
  /** `scheme:/path`, not `scheme:///path`. */
  readonly omitHost: boolean;
  /** It ends in `?`. */
  readonly forceQuery: boolean;
}

const BAD_ESCAPE = /%(?![\da-f]{2})/i;

function cut(text: string, separator: string, at = text.indexOf(separator)): [string, string | undefined] {
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

/** Escapes the text anew, byte by byte. */
function escape(text: string, plain: RegExp): string {
  const bytes = Buffer.from(text).toString("latin1");
  return bytes.replace(/%([\da-f]{2})|[^]/gi, (match, hex?: string) => {
    const code = hex ? parseInt(hex, 16) : match.charCodeAt(0);
    const character = String.fromCharCode(code);
    return plain.test(character) ? character : `%${code.toString(16).toUpperCase().padStart(2, "0")}`;
  });
}

function isHost(host: string): boolean {
  if (BAD_ESCAPE.test(host) || /[ #/?@\\^`{|}]|%(?!25)[0-7]/.test(host)) return false;
  if (!host.includes("[")) return !host.includes(":") || /:\d*$/.test(host);
  const literal = /^\[([^[]*)\](?::\d*)?$/.exec(host)?.[1];
  return literal !== undefined && parseAddress(literal.replace("%25", "%"))?.bytes.length === 16;
}

function parseAuthority(authority: string): Pick<Url, "user" | "host"> | undefined {
  const [first, second] = cut(authority, "@", authority.lastIndexOf("@"));
  const host = second ?? first;
  if (!isHost(host)) return undefined;
  const escapedHost = escape(host, /[\w!"$&'()*+,.:;<=>[\]~-]/);
  if (second === undefined) return { host: escapedHost };
  if (BAD_ESCAPE.test(first) || /[^\w!$%&'()*+,.:;=@~-]/.test(first)) return undefined;
  const parts = cut(first, ":").filter((part) => part !== undefined);
  return { user: parts.map((part) => escape(part, /[\w$&+,.;=~-]/)).join(":"), host: escapedHost };
}

/** Go's `url.Parse`. */
export function parseUrl(text: string): Url | undefined {
  const [address, fragment = ""] = cut(text, "#");
  // eslint-disable-next-line no-control-regex
  if (/^:|[\0-\x1f\x7f]/.test(address) || BAD_ESCAPE.test(fragment)) return undefined;
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(address)?.[0].toLowerCase() ?? "";
  const [rest, query] = cut(address.slice(scheme ? scheme.length + 1 : 0), "?");
  const url = {
    ...{ scheme, opaque: "", host: "", path: "", omitHost: false, query: query ?? "", forceQuery: query === "" },
    fragment: /^[\w!$%&'()*+,./:;=?@[\]~-]*$/.test(fragment) ? fragment : escape(fragment, /[\w!$&()*+,./:;=?@~-]/),
  };
  if (!rest.startsWith("/")) {
    if (scheme) return { ...url, opaque: rest };
    if (/^[^/]*:/.test(rest)) return undefined;
  }
  const authority = scheme || !rest.startsWith("///") ? /^\/\/([^/]*)/.exec(rest)?.[1] : undefined;
  const server = authority === undefined ? { omitHost: scheme !== "" } : parseAuthority(authority);
  const path = authority === undefined ? rest : rest.slice(authority.length + 2);
  if (!server || BAD_ESCAPE.test(path)) return undefined;
  return {
    ...url,
    ...server,
    path: /^[\w!$%&'()*+,./:;=@[\]~-]*$/.test(path) ? path : escape(path, /[\w$&+,./:;=@~-]/),
  };
}

export function formatUrl({ scheme, opaque, user, host, path, query, fragment, omitHost, forceQuery }: Url): string {
  let text = scheme && `${scheme}:`;
  if (opaque) text += opaque;
  else {
    const hasServer = host !== "" || user !== undefined;
    if (hasServer || (scheme && path && !omitHost)) text += `//${user === undefined ? "" : `${user}@`}${host}`;
    text += host && path && !path.startsWith("/") ? `/${path}` : path;
  }
  return text + (forceQuery || query ? `?${query}` : "") + (fragment && `#${fragment}`);
}

/** Go's `Hostname` and `Port` of a URL. */
export function splitHost({ host }: Url): { hostname: string; port: string } {
  const port = /:(\d*)$/.exec(host);
  return { hostname: host.slice(0, port?.index).replace(/^\[(.*)\]$/, "$1"), port: port?.[1] ?? "" };
}
