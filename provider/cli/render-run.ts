import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { renderFleet } from "../inventory/fleet";
import { parseSecrets } from "../pki/secrets-file";
import { readContent } from "../clients/files/content";
import { readInventoryFile } from "../clients/files/inventory";
import { EXIT, UsageError } from "./exit";
import { RenderFolder, type FolderChanges } from "./render-folder";

export interface RenderFlags {
  readonly out: string;
  readonly secrets?: string;
  readonly reveal?: boolean;
  readonly check?: boolean;
}

/** Returns the exit code. */
export function runRender(
  inventory: string,
  { out, secrets: secretsFile, reveal = false, check }: RenderFlags,
): number {
  if (out === "") throw new UsageError("--out needs a folder");
  // Left alone, V8 lets the heap grow to four times what is in use, which is the plan of every node.
  setFlagsFromString("--heap-growing-percent=50");
  const { fleet, inputs: read, isKapitan, secrecy } = readInventoryFile(inventory);
  if (reveal && secretsFile === undefined && !isKapitan) {
    throw new UsageError("--reveal needs --secrets FILE: an inventory holds no cluster secrets, and none are made up");
  }
  const secrets = secretsFile === undefined ? undefined : parseSecrets(readContent(secretsFile).bytes, secretsFile);
  const inputs = secretsFile === undefined ? read : [...read, secretsFile];

  const cluster = secrecy?.scrub(fleet.clusterName) ?? fleet.clusterName;
  const folder = new RenderFolder(out, { cluster, revealed: reveal, inputs });
  let files = 0;
  const write = (path: string, text: string) => {
    files++;
    folder.add(path, text);
  };
  try {
    for (const warning of renderFleet(fleet, { secrets, reveal, secrecy, write })) {
      console.error(`warning: ${String(secrecy?.scrubProblem(warning) ?? warning)}`);
    }
  } catch (error) {
    throw secrecy?.scrubError(error) ?? error;
  }

  const changes = folder.changes();
  if (check) return reportStale(out, changes, files);
  for (const [path, backup] of folder.commit(changes)) {
    console.error(`warning: ${join(out, path)} was not written by this command, and is now ${join(out, backup)}`);
  }
  for (const path of changes.remove) console.log(`removed ${join(out, path)}`);
  console.log(
    `${out}: ${changes.write.size} written, ${files - changes.write.size} unchanged, ${changes.remove.length} removed`,
  );
  return EXIT.fine;
}

function reportStale(out: string, { write, remove }: FolderChanges, files: number): number {
  if (write.size === 0 && remove.length === 0) {
    console.log(`${out}: all ${files} up to date`);
    return EXIT.fine;
  }
  for (const path of write.keys()) console.error(`stale: ${join(out, path)} is missing or differs from the inventory`);
  for (const path of remove) console.error(`stale: ${join(out, path)} is no longer in the inventory`);
  console.error("error: the folder is out of date. Run the same command without --check.");
  return EXIT.failed;
}
