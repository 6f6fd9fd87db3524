// The gzipped tar in which Talos sends a kubeconfig. It has no padding and no end blocks, for which `tar` only warns.
import type * as Tar from "tar";
import { onFirstUse } from "../../core/on-first-use";

const tar = onFirstUse<typeof Tar>("tar");

/** Undefined unless the archive holds the whole file. */
export function readArchive(archive: Buffer, name: string): string | undefined {
  const chunks: Buffer[] = [];
  let size: number | undefined;
  const onReadEntry = (entry: Tar.ReadEntry) => {
    size = entry.size;
    entry.on("data", (chunk) => chunks.push(chunk));
  };
  new (tar().Parser)({ filter: (path) => path === name, onReadEntry }).on("error", () => {}).end(archive);
  const content = Buffer.concat(chunks);
  return content.length === size ? content.toString() : undefined;
}
