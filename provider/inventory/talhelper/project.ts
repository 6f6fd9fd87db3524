import type { Path } from "../../core/problem";

/** One of talhelper's files. A sops file has been decrypted. */
export interface ProjectFile {
  /** What messages call it. */
  readonly path: string;
  readonly text: string;
  /** The file has a byte-order mark, which `text` leaves out. */
  readonly hasMark: boolean;
  /** The path that leads to it from the folder of the new inventory. */
  readonly pathFromInventory: string;
  /** Only for a sops file. */
  readonly encrypted?: {
    /** The file as it is stored. */
    readonly bytes: Uint8Array;
    /** What was encrypted. Without `document`, that is all of the text. */
    readonly values: readonly { readonly document?: number; readonly path: Path; readonly value: unknown }[];
  };
}

/** All that `talhelper genconfig` reads. */
export interface Project {
  readonly talconfig: ProjectFile;
  /** The talenv files, in order. A later one wins. */
  readonly envFiles: readonly ProjectFile[];
  readonly talsecret?: ProjectFile;
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** A file that talconfig.yaml names. Throws a `ConfigError` if it cannot be read. */
  read(path: string): ProjectFile;
}
