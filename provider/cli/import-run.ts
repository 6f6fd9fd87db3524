import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputFiles } from "../clients/files/content";
import { readInventoryFile } from "../clients/files/inventory";
import { UnreadableFileError } from "../clients/files/read";
import { readTalhelperProject, type TalhelperFiles } from "../clients/files/talhelper";
import { printable } from "../config/diff";
import { Secrecy } from "../config/redact";
import { ConfigError } from "../core/problem";
import { importTalhelper, INVENTORY_FILE, type Imported } from "../inventory/talhelper";
import { UsageError } from "./exit";

export interface ImportFlags extends TalhelperFiles {
  readonly out: string;
}

/** Writes all files or none, and never replaces a file that has other content. */
export function runImport(talconfig: string, { out, ...given }: ImportFlags): void {
  if (out === "") throw new UsageError("--out needs a folder");
  const read = new InputFiles();
  try {
    const project = readTalhelperProject(talconfig, out, given, read);
    const imported = importTalhelper(project);
    const fresh = newFiles(imported, out);
    const inventory = join(out, INVENTORY_FILE);
    writeChecked(fresh, () => imported.verify(readInventoryFile(inventory).fleet));

    for (const warning of imported.warnings) console.error(printable(`warning: ${String(warning)}`));
    const nodes = imported.nodeCount === 1 ? "1 node" : `${imported.nodeCount} nodes`;
    console.log(`${inventory}: ${nodes}, with the configs that talhelper makes`);
    const secrets = project.talsecret?.path;
    console.log(
      `Give the Cluster its secrets from ${secrets ?? "a control plane's config, since there is no talsecret.yaml"}.`,
    );
  } catch (error) {
    const mayQuote = error instanceof ConfigError && !(error instanceof UnreadableFileError);
    throw mayQuote ? Secrecy.of(read.secrets).scrubError(error) : error;
  }
}

function newFiles({ files }: Imported, out: string): [string, string | Uint8Array][] {
  if (fs.existsSync(out) && !fs.statSync(out).isDirectory()) throw new UsageError(`--out: ${out} is not a folder`);
  const all = [...files].map(([path, content]): [string, string | Uint8Array] => [join(out, path), content]);
  const taken = all.filter(([path]) => fs.existsSync(path));
  const differing = taken.filter(
    ([path, content]) => !fs.statSync(path).isFile() || !fs.readFileSync(path).equals(Buffer.from(content)),
  );
  if (differing.length > 0) {
    const fix = "remove it, or choose another folder with --out";
    throw new ConfigError(
      differing.map(([name]) => ({ source: { name }, message: "exists already, with other content", fix })),
    );
  }
  return all.filter((file) => !taken.includes(file));
}

/** If writing or `check` fails, the new files and folders are removed again. */
function writeChecked(files: readonly [string, string | Uint8Array][], check: () => void): void {
  const created: string[] = [];
  try {
    for (const [path, content] of files) {
      const folder = fs.mkdirSync(dirname(resolve(path)), { recursive: true });
      if (folder !== undefined) created.push(folder);
      fs.writeFileSync(path, content, { flag: "wx" });
      created.push(path);
    }
    check();
  } catch (error) {
    for (const path of created) fs.rmSync(path, { recursive: true, force: true });
    throw error;
  }
}
