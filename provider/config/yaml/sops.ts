import { ConfigError } from "../../core/problem";
import { nodeAt, type Node } from "./node";

/** Whether the document carries the metadata that sops adds to a file that it encrypts. */
export function isEncrypted(document: Node): boolean {
  return ["mac", "lastmodified"].every((key) => nodeAt(document, ["sops", key]));
}

/** Only files are decrypted. Without this check, text that a program read itself gives an error for every field. */
export function unencrypted(documents: readonly Node[]): readonly Node[] {
  const encrypted = documents.find(isEncrypted);
  if (!encrypted) return documents;
  const fix = "read the file with secretFile(path) or patchFile(path), which decrypt it";
  throw new ConfigError([{ source: { name: encrypted.source.name }, message: "is encrypted with sops", fix }]);
}
