import type { SecretInput } from "../../config/redact";
import { decodeText, readYaml, type Node } from "../../config/yaml";
import { childNode } from "../../config/yaml/node";
import type { Path } from "../../core/problem";
import { readBytes } from "./read";
import { decrypt, sopsFormatOf, type SopsFormat } from "./sops";

/** What a file holds. A sops file has been decrypted. */
export interface Content {
  readonly path: string;
  readonly bytes: Uint8Array;
  /** Only for a sops file. */
  readonly encrypted?: { readonly format: SopsFormat; readonly bytes: Uint8Array };
}

export function readContent(path: string): Content {
  const bytes = readBytes(path);
  const format = sopsFormatOf(bytes, path);
  return format ? { path, bytes: decrypt(bytes, path, format), encrypted: { format, bytes } } : { path, bytes };
}

export const textOf = ({ path, bytes }: Content) => decodeText(bytes, path);

/**
 * The values that sops had encrypted, each with its path in its document. With `encrypted_regex` those are only some.
 * Where the file is not YAML or JSON, it is all of the text.
 */
export function encryptedValues(content: Content): (SecretInput & { readonly document?: number })[] {
  const { path: name, encrypted } = content;
  if (!encrypted) return [];
  if (encrypted.format !== "yaml" && encrypted.format !== "json") return [{ path: [], value: textOf(content) }];
  const stored = readYaml(decodeText(encrypted.bytes, name), name);
  return readYaml(textOf(content), name).flatMap(({ root }, document) =>
    leavesOf(root, stored[document]?.root, []).map((leaf) => ({ ...leaf, document })),
  );
}

function leavesOf(plain: Node, stored: Node | undefined, path: Path): SecretInput[] {
  if (plain.kind === "scalar") {
    const wasClear = plain.value === null || (stored?.kind === "scalar" && stored.value === plain.value);
    return wasClear ? [] : [{ path, value: plain.text }];
  }
  const children: [string | number, Node][] = [...(plain.kind === "list" ? plain.items.entries() : plain.entries)];
  // sops stores a comment in a list as one more item, so items are paired only if their number is the same.
  const isPaired = plain.kind === "map" || (stored?.kind === "list" && stored.items.length === plain.items.length);
  return children.flatMap(([step, child]) =>
    leavesOf(child, isPaired ? childNode(stored, step) : undefined, [...path, step]),
  );
}

/** The files that one command or call reads, each of them once. */
export class InputFiles {
  private readonly contents = new Map<string, Content>();
  /** What must be masked, of the files that were read with `readDocuments`. */
  readonly secrets: SecretInput[] = [];

  get paths(): string[] {
    return [...this.contents.keys()];
  }

  read(path: string): Content {
    const content = this.contents.get(path) ?? readContent(path);
    this.contents.set(path, content);
    return content;
  }

  /** Reads a patch, a config or an inventory. */
  readDocuments(path: string): Content {
    const content = this.read(path);
    for (const { path: inside, value } of encryptedValues(content)) {
      this.secrets.push({ path: ["patches", 0, ...inside], value });
    }
    return content;
  }
}
