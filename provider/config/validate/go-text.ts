import { isIP } from "node:net";

export interface Url {
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
}

export function parseUrl(text: string): Url | undefined {
  const match = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:[^/?#]*@)?([^/?#\s]*))?([^?#]*)/i.exec(text);
  if (!match) return undefined;
  const [, scheme = "", host = "", path = ""] = match;
  if (/:[^\]:]*[^\d\]:][^\]:]*$/.test(host)) return undefined;
  return { scheme: scheme.toLowerCase(), host, path: scheme && !path.startsWith("/") ? "" : path };
}

export function parseAddress(text: string): { width: 32 | 128; bits: bigint } | undefined {
  const family = isIP(text);
  if (family === 4) return { width: 32, bits: text.split(".").reduce((all, part) => (all << 8n) + BigInt(part), 0n) };
  if (family === 0) return undefined;
  const [head = [], tail = []] = new URL(`http://[${text.split("%")[0]}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return { width: 128, bits: groups.reduce((all, part) => (all << 16n) + BigInt(`0x${part}`), 0n) };
}

export function parseDuration(text: string): number {
  const units: Record<string, number> = { ns: 1, µs: 1e3, us: 1e3, ms: 1e6, s: 1e9, m: 6e10, h: 36e11 };
  const parts = [...text.matchAll(/([\d.]+)([^\d.]+)/g)];
  const total = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (units[unit] ?? NaN), 0);
  return text.startsWith("-") ? -total : total;
}

export function parseSize(text: string): number | undefined {
  const match = /^([\d.,]+)\s*(?:([kmgtpe])(i)?)?b?\s*$/i.exec(text);
  if (!match) return undefined;
  const [, count = "", unit, binary] = match;
  return Number(count.replaceAll(",", "")) * (binary ? 1024 : 1000) ** " kmgtpe".indexOf(unit?.toLowerCase() ?? " ");
}

export function decodeBase64(text: string): Buffer | undefined {
  const packed = text.replace(/[\r\n]/g, "");
  return packed.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(packed) ? Buffer.from(packed, "base64") : undefined;
}
