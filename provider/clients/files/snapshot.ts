// Snapshot files. They are streamed, so memory does not grow with their size.
import { randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ConfigError, messageOf } from "../../core/problem";
import type { Restore } from "../../plan/recovery";
import { SNAPSHOT_FLAWS, type SnapshotFlaw, SnapshotInspector } from "../../plan/snapshot";
import { AGE_ARMOR, AGE_HEADER, type Chunks, decrypterFor, isWrongIdentity } from "./age";
import { readContent, textOf } from "./content";
import { unreadable } from "./read";

const CHUNK_BYTES = 256 * 1024;

const isSystemError = (error: unknown): error is NodeJS.ErrnoException => error instanceof Error && "syscall" in error;

/** Writes a file that only its owner can read, whole or not at all, and through a link if the path is one. */
export async function writePrivately(path: string, chunks: Chunks): Promise<void> {
  const target = await fs.realpath(path).catch(() => path);
  const existing = await fs.stat(target).catch(() => undefined);
  if (existing?.isFile() === false || /[\\/]$/.test(path)) {
    throw new Error(`${path} cannot be written: it is not a regular file`);
  }
  const staged = join(dirname(target), `.${basename(target).slice(0, 40)}.${randomUUID()}.part`);
  try {
    const file = await fs.open(staged, "wx", 0o600);
    try {
      await fs.writeFile(file, chunks);
      await file.sync();
    } finally {
      await file.close();
    }
    await fs.rename(staged, target);
  } catch (cause) {
    await fs.rm(staged, { force: true }).catch(() => undefined);
    if (!isSystemError(cause)) throw cause;
    const reason = cause.code === "ENOENT" ? "its folder does not exist" : cause.message;
    throw new Error(`${path} cannot be written: ${reason}`, { cause });
  }
}

const FIXES: Readonly<Record<SnapshotFlaw, string>> = {
  "not-a-database": "give a file that `talos-fleet etcd snapshot` or talosctl wrote. Unpack a compressed one first",
  cut: "copy it again, or use another snapshot",
  "no-digest": "for a copy that `talosctl cp` made, give restoreFrom: { file, skipHashCheck: true }",
  damaged: "copy it again, or use another snapshot",
  foreign: "use a snapshot of this cluster, or give this one the secrets of the cluster that the snapshot is from",
};

/** The snapshot's bytes, decrypted. After the last of them, it throws a `ConfigError` if they must not be restored. */
export async function* readSnapshot(restore: Restore): Chunks {
  const { file: name, signs, skipHashCheck } = restore;
  const refuse = (message: string, fix: string) => new ConfigError([{ source: { name }, message, fix }]);
  const inspector = new SnapshotInspector(signs);
  let file: fs.FileHandle | undefined;
  try {
    file = await fs.open(name);
    const start = (await file.read(Buffer.alloc(AGE_ARMOR.length), 0, AGE_ARMOR.length, 0)).buffer.toString();
    if (start === AGE_ARMOR)
      throw refuse("is an armored age file", "decrypt it with age, or encrypt it without --armor");
    const decrypt = start.startsWith(AGE_HEADER) ? await decrypterOf(restore) : (chunks: Chunks) => chunks;
    for await (const chunk of decrypt(chunksOf(file))) {
      inspector.update(chunk);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    if (isSystemError(error)) throw unreadable(name, error);
    if (isWrongIdentity(error)) {
      throw refuse(
        "is encrypted to other age keys than the given identity",
        "give the secret key of one of its recipients",
      );
    }
    throw refuse(`is damaged or cut short, and cannot be decrypted: ${messageOf(error)}`, FIXES.damaged);
  } finally {
    await file?.close();
  }
  const flaw = inspector.flaw({ mayLackDigest: skipHashCheck });
  if (flaw) throw refuse(SNAPSHOT_FLAWS[flaw], FIXES[flaw]);
}

/** Reads the whole file, and throws a `ConfigError` if it must not be restored. */
export async function checkSnapshot(restore: Restore): Promise<void> {
  const chunks = readSnapshot(restore)[Symbol.asyncIterator]();
  while (!(await chunks.next()).done);
}

async function* chunksOf(file: fs.FileHandle): Chunks {
  for (;;) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, null);
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}

function decrypterOf({ file, identity, identityFile }: Restore) {
  if (identity !== undefined) return decrypterFor(identity, "restoreFrom.identity");
  if (identityFile !== undefined) return decrypterFor(textOf(readContent(identityFile)), identityFile);
  const fix = "give restoreFrom: { file, identityFile }, or the secret key itself as identity";
  throw new ConfigError([{ source: { name: file }, message: "is encrypted with age", fix }]);
}
