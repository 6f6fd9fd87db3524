import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ConfigError, type ProblemFields } from "../core/problem";

/** What it takes to bring a folder up to date. Paths are relative to it, with `/` between their parts. */
export interface FolderChanges {
  /** Files that are missing or differ, with their new content. */
  readonly write: Map<string, Buffer>;
  /** Those of `write` where something lies that this command did not write. */
  readonly foreign: string[];
  /** Files that this command wrote earlier, and that the inventory no longer has. */
  readonly remove: string[];
}

/**
 * Each file says in its first line that it is ours, so the folder needs no index. The line names the file, which keeps
 * a user's copy from being taken for ours, and the cluster, which lets several clusters share a folder.
 */
const header = (path: string, cluster: string) =>
  `# Written by talos-fleet render: ${JSON.stringify(path)} of cluster ${JSON.stringify(cluster)}. Do not edit.\n`;
export const HEADER = /^\uFEFF?# Written by talos-fleet render: (".*") of cluster (".*")\. Do not edit\.\r?\n/;

const PRIVATE = 0o600;

/** The output folder of `talos-fleet render`. Nothing in it changes before `commit`. */
export class RenderFolder {
  private readonly write = new Map<string, Buffer>();
  private readonly foreign: string[] = [];
  /** By their lower-case form, since some file systems tell no other apart. */
  private readonly wanted = new Map<string, string>();
  private readonly problems: ProblemFields[] = [];
  /** The cluster's name, and any earlier one that its files still carry. */
  private readonly clusterNames: Set<string>;
  private readonly inputs: Set<string>;

  constructor(
    private readonly root: string,
    private readonly options: { cluster: string; revealed: boolean; inputs: readonly string[] },
  ) {
    if (fs.statSync(root, { throwIfNoEntry: false })?.isDirectory() === false) {
      throw new ConfigError([{ source: { name: root }, message: "this is not a folder" }]);
    }
    this.clusterNames = new Set([JSON.stringify(options.cluster)]);
    this.inputs = new Set(options.inputs.map((input) => identity(fs.statSync(input))));
  }

  add(path: string, text: string): void {
    const obstacle = this.obstacleTo(path);
    if (obstacle) return void this.problems.push({ source: { name: `${this.root}/${path}` }, message: obstacle });
    this.wanted.set(path.toLowerCase(), path);

    const content = header(path, this.options.cluster) + text;
    const stats = this.stat(path);
    const old = stats?.isFile() ? fs.readFileSync(join(this.root, path), "utf8") : "";
    const owner = ownerOf(path, old);
    if (owner) this.clusterNames.add(owner);
    else if (stats) this.foreign.push(path);
    const exposed = this.options.revealed && process.platform !== "win32" && ((stats?.mode ?? 0) & 0o777) !== PRIVATE;
    // Git may check a file out with CRLF.
    if (exposed || old.replaceAll("\r\n", "\n") !== content) this.write.set(path, Buffer.from(content));
  }

  /** Throws if any file cannot be written. */
  changes(): FolderChanges {
    if (this.problems.length > 0) throw new ConfigError(this.problems);
    const remove = this.candidates().filter((path) => {
      if (this.isWanted(path)) return false;
      const owner = ownerOf(path, firstLines(join(this.root, path)));
      return owner !== undefined && this.clusterNames.has(owner);
    });
    return { write: this.write, foreign: this.foreign, remove };
  }

  /** Makes the changes, and returns where each foreign file went. All is on disk before the first file is replaced. */
  commit({ write, foreign, remove }: FolderChanges): Map<string, string> {
    const { revealed } = this.options;
    const setAside = new Map<string, string>();
    if (write.size === 0 && remove.length === 0) return setAside;
    const makeFolder = (path: string) => fs.mkdirSync(path, { recursive: true, mode: revealed ? 0o700 : 0o777 });
    makeFolder(this.root);
    const staging = fs.mkdtempSync(join(this.root, ".talos-fleet-"));
    try {
      const staged = [...write].map(([path, content], index) => {
        const file = join(staging, String(index));
        fs.writeFileSync(file, content, { mode: revealed ? PRIVATE : 0o666, flag: "wx" });
        return { file, target: join(this.root, path) };
      });
      for (const folder of new Set(staged.map(({ target }) => dirname(target)))) {
        makeFolder(folder);
        fs.accessSync(folder, fs.constants.W_OK);
      }
      for (const path of foreign) setAside.set(path, this.setAside(path));
      for (const path of remove) fs.rmSync(join(this.root, path));
      // A rename replaces a link and never follows it, and the file has had its mode from the start.
      for (const { file, target } of staged) fs.renameSync(file, target);
    } finally {
      fs.rmSync(staging, { recursive: true, force: true });
    }
    return setAside;
  }

  private obstacleTo(path: string): string | undefined {
    const parts = path.split("/");
    const isPlain = (part: string) => /^[^.\\:\p{Cc}][^\\:\p{Cc}]*$/u.test(part) && Buffer.byteLength(part) <= 240;
    if (parts.length > 2 || !parts.every(isPlain)) return "this cannot be a file's name";
    const twin = this.wanted.get(path.toLowerCase());
    if (twin) return twin === path ? "two outputs have this name" : `only case tells this name from ${twin}`;
    if (parts.length === 2 && this.stat(dirname(path))?.isDirectory() === false) {
      return `${dirname(path)} is a link or a file, not a folder`;
    }
    const stats = this.stat(path);
    if (stats?.isDirectory()) return "a folder is in the way";
    return stats && this.inputs.has(identity(stats)) ? "this is one of the command's inputs" : undefined;
  }

  /** Where case does not count, a file that differs from a wanted one only by case is that file. */
  private isWanted(path: string): boolean {
    const twin = this.wanted.get(path.toLowerCase());
    return twin === path || (twin !== undefined && identity(this.stat(twin)) === identity(this.stat(path)));
  }

  /** The regular files that could be ours: `NAME.yaml` and `NAMESPACE/NAME-secret.yaml`. */
  private candidates(): string[] {
    const filesIn = (entries: fs.Dirent[], ending: string) =>
      entries.filter((entry) => entry.isFile() && entry.name.endsWith(ending)).map((entry) => entry.name);
    const entries = listFolder(this.root);
    const nested = entries
      .filter((entry) => entry.isDirectory())
      .flatMap(({ name }) =>
        filesIn(listFolder(join(this.root, name)), "-secret.yaml").map((file) => `${name}/${file}`),
      );
    return [...filesIn(entries, ".yaml"), ...nested];
  }

  private setAside(path: string): string {
    let backup = `${path}.orig`;
    for (let count = 2; this.stat(backup); count++) backup = `${path}.orig${count}`;
    fs.renameSync(join(this.root, path), join(this.root, backup));
    return backup;
  }

  private stat(path: string): fs.Stats | undefined {
    return fs.lstatSync(resolve(this.root, path), { throwIfNoEntry: false });
  }
}

const identity = (stats: fs.Stats | undefined) => `${stats?.dev}:${stats?.ino}`;

/** The quoted name of the cluster that the file was written for, if it was written under this name. */
function ownerOf(path: string, content: string): string | undefined {
  const [, name, cluster] = HEADER.exec(content) ?? [];
  return name === JSON.stringify(path) ? cluster : undefined;
}

/** What this user cannot read, this user did not write. */
function unlessUnreadable<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) return fallback;
    throw error;
  }
}

function listFolder(path: string): fs.Dirent[] {
  return unlessUnreadable(() => fs.readdirSync(path, { withFileTypes: true }), []);
}

function firstLines(path: string): string {
  return unlessUnreadable(() => {
    const file = fs.openSync(path, "r");
    try {
      const start = Buffer.alloc(2048);
      return start.toString("utf8", 0, fs.readSync(file, start));
    } finally {
      fs.closeSync(file);
    }
  }, "");
}
