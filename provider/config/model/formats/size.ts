const SIZE = /^([\d.,]+)\s*(?:([kmgtpe])(i?))?b?\s*$/i;

/** A size such as `10 GiB` or `1.5gb` in bytes, as Talos reads it: `GB` and `G` are decimal, `GiB` and `Gi` binary. */
export function parseByteCount(text: string): bigint | undefined {
  const [, digits = "", unit, binary] = (text.length < 400 && SIZE.exec(text)) || [];
  const number = digits.replaceAll(",", "");
  if (!/^(\d+\.?\d*|\.\d+)$/.test(number)) return undefined;
  const power = unit ? "kmgtpe".indexOf(unit.toLowerCase()) + 1 : 0;
  // Talos multiplies in floating point, so the last digits of a huge size are rounded there too.
  const bytes = Number(number) * (binary ? 1024 : 1000) ** power;
  return bytes < 2 ** 64 ? BigInt(Math.trunc(bytes)) : undefined;
}

/** A partition size as Talos writes it: `10 GB` where two or three digits say it exactly, else the number. */
export function formatDiskSize(bytes: bigint): string | bigint {
  if (bytes === 0n) return "0 B";
  if (bytes % 1000n !== 0n) return bytes;
  const power = Math.floor((String(bytes).length - 1) / 3);
  const rounded = Math.floor((Number(bytes) / 1000 ** power) * 10 + 0.5) / 10;
  const text = `${rounded.toFixed(rounded < 10 ? 1 : 0)} ${" kMGTPE".charAt(power)}B`;
  return parseByteCount(text) === bytes ? text : bytes;
}
