import { gzipSync } from "node:zlib";
import { Header } from "tar";

/** A gzipped tar of one file as Talos sends it: without padding and end blocks. */
export function writeArchive(path: string, text: string): Buffer {
  const content = Buffer.from(text);
  const header = new Header({ path, mode: 0o600, size: content.length, type: "File" });
  header.encode();
  return gzipSync(Buffer.concat([header.block!, content]));
}
