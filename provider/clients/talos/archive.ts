// The gzipped tar in which Talos sends a kubeconfig. It has no padding and no end blocks, which tar libraries refuse.
import { gunzipSync, gzipSync } from "node:zlib";

const BLOCK = 512;
const MAX_BYTES = 16 * 1024 * 1024;

export function readArchive(archive: Buffer, name: string): string | undefined {
  const tar = gunzipSync(archive, { maxOutputLength: MAX_BYTES });
  const field = (start: number, length: number) => tar.toString("latin1", start, start + length).split("\0")[0]!;
  for (let header = 0; header + BLOCK <= tar.length;) {
    const start = header + BLOCK;
    const size = parseInt(field(header + 124, 12), 8);
    if (!(size >= 0 && start + size <= tar.length)) break;
    if (field(header, 100) === name) return tar.toString("utf8", start, start + size);
    header = start + Math.ceil(size / BLOCK) * BLOCK;
  }
  return undefined;
}

export function writeArchive(name: string, text: string): Buffer {
  const content = Buffer.from(text);
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, offset: number, digits: number) =>
    header.write(`${value.toString(8).padStart(digits, "0")}\0`, offset);
  header.write(name);
  octal(0o600, 100, 7);
  octal(content.length, 124, 11);
  header.write("0", 156);
  header.write("ustar\u000000", 257);
  // The checksum counts its own field as spaces.
  header.fill(" ", 148, 156);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  octal(checksum, 148, 6);
  return gzipSync(Buffer.concat([header, content]));
}
