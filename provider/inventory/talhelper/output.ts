import { posix } from "node:path";
import type { ProjectFile } from "./project";

export const INVENTORY_FILE = "inventory.yaml";

/** The files that go beside the inventory, by their paths from its folder. */
export class OutputFiles {
  readonly files = new Map<string, string | Uint8Array>();

  /** Returns the file's path. Different content under a name that is taken gets `variant`, or a number, in its name. */
  add(wanted: string, content: string | Uint8Array, variant?: string): string {
    const { dir, name, ext } = posix.parse(wanted);
    for (let attempt = 0; ; attempt++) {
      const suffix = attempt === 0 ? "" : `-${attempt === 1 && variant ? variant : attempt + 1}`;
      const path = posix.join(dir, name + suffix + ext);
      // Some file systems do not tell upper case from lower.
      const taken = [...this.files].find(([other]) => other.toLowerCase() === path.toLowerCase());
      if (taken && Buffer.from(taken[1]).equals(Buffer.from(content))) return taken[0];
      if (taken || path === INVENTORY_FILE) continue;
      this.files.set(path, content);
      return path;
    }
  }

  /** Where the inventory finds a file that holds secrets. A sops file is copied as it is, and any other stays put. */
  secretsIn(file: ProjectFile, folder = "."): string {
    return file.encrypted ? this.add(`${folder}/${baseName(file.path)}`, file.encrypted.bytes) : file.pathFromInventory;
  }
}

export const baseName = (path: string) => path.split(/[/\\]/).at(-1)!;
