// Go's netip is stricter than ipaddr.js, which takes `010.1` and `0x7f.1`, and its verdict is the one that counts.

export interface Address {
  /** 4 or 16 of them. */
  readonly bytes: readonly number[];
  readonly zone?: string;
}

export interface Prefix extends Address {
  readonly bits: number;
}

const OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const IPV4 = new RegExp(`^${OCTET}\\.${OCTET}\\.${OCTET}\\.${OCTET}$`);

const parseIPv4 = (text: string) => IPV4.exec(text)?.slice(1).map(Number);

function parseGroups(text: string, last: boolean): number[] | undefined {
  const bytes: number[] = [];
  const groups = text === "" ? [] : text.split(":");
  for (const [index, group] of groups.entries()) {
    const tail = last && index === groups.length - 1 ? parseIPv4(group) : undefined;
    if (tail) bytes.push(...tail);
    else if (/^[\da-f]{1,4}$/i.test(group)) bytes.push(parseInt(group, 16) >> 8, parseInt(group, 16) & 255);
    else return undefined;
  }
  return bytes;
}

function parseIPv6(text: string): number[] | undefined {
  const [head = "", tail, extra] = text.split("::");
  const front = parseGroups(head, tail === undefined);
  if (tail === undefined) return front?.length === 16 ? front : undefined;
  const back = parseGroups(tail, true);
  if (!front || !back || extra !== undefined || front.length + back.length >= 16) return undefined;
  return [...front, ...new Array<number>(16 - front.length - back.length).fill(0), ...back];
}

/** Go's `netip.ParseAddr`. */
export function parseAddress(text: string): Address | undefined {
  const four = parseIPv4(text);
  if (four) return { bytes: four };
  const percent = text.indexOf("%");
  const zone = percent < 0 ? undefined : text.slice(percent + 1);
  const bytes = parseIPv6(percent < 0 ? text : text.slice(0, percent));
  return bytes && zone !== "" ? { bytes, zone } : undefined;
}

/** Go's `netip.ParsePrefix`. The host bits stay. */
export function parsePrefix(text: string): Prefix | undefined {
  const [, host = "", bits] = /^([^%/]*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = parseAddress(host);
  return address && Number(bits) <= address.bytes.length * 8 ? { bytes: address.bytes, bits: Number(bits) } : undefined;
}

/** Go's `netip.ParseAddrPort`: `192.0.2.1:80` or `[2001:db8::1]:80`. */
export function parseAddressPort(text: string): (Address & { readonly port: number }) | undefined {
  const [, six, four, port] = /^(?:\[(.*:.*)\]|([\d.]+)):(\d+)$/.exec(text.length < 400 ? text : "") ?? [];
  const address = parseAddress(six ?? four ?? "");
  return address && Number(port) <= 65535 ? { ...address, port: Number(port) } : undefined;
}

/** The short form of RFC 5952, as Go prints it. */
export function formatAddress({ bytes, zone }: Address): string {
  if (bytes.length === 4) return bytes.join(".");
  const groups = Array.from({ length: 8 }, (_, index) =>
    Buffer.from(bytes)
      .readUInt16BE(index * 2)
      .toString(16),
  );
  const full = groups.join(":");
  const runs = full.match(/(?:^|:)0(?::0)+(?::|$)/g) ?? [];
  const zeros = (run: string) => run.replaceAll(":", "").length;
  const longest = runs.reduce((best, run) => (zeros(run) > zeros(best) ? run : best), "");
  const short = longest ? full.replace(new RegExp(`(?:^|:)0(?::0){${zeros(longest) - 1}}(?::|$)`), "::") : full;
  const text = full.startsWith("0:0:0:0:0:ffff:") ? `::ffff:${bytes.slice(12).join(".")}` : short;
  return zone ? `${text}%${zone}` : text;
}
