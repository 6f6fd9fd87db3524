// etcd's database on its way out of a node and into one. A snapshot is the database, then its SHA-256.
import { createHash } from "node:crypto";
import { etcdDatabase, isDatabase } from "./bolt";
import type { Machine } from "./machine/machine";

const DIGEST_BYTES = 32;
const SECTOR = 512;
const FIRST_CHUNK_BYTES = 1024;
const ZEROS = Buffer.alloc(256 * 1024);

/** Without a real etcd it holds one key, in which a real API server, too, keeps the CA of its clients. */
function standIn({ config, stored }: Machine): Buffer {
  const { acceptedCas } = (config ?? stored)!.kubernetes;
  return etcdDatabase({ "/registry/configmaps/kube-system/extension-apiserver-authentication": acceptedCas.join("") });
}

/** The stand-in database's size, with the free space that the option `snapshotBytes` adds. */
export function databaseSize(machine: Machine): number {
  return Math.max(standIn(machine).length, Math.ceil(machine.world.options.snapshotBytes / SECTOR) * SECTOR);
}

export async function* databaseOf(machine: Machine): AsyncGenerator<Buffer> {
  const real = await machine.cluster?.kubernetes?.snapshot();
  const database = real?.subarray(0, -DIGEST_BYTES) ?? standIn(machine);
  yield database.subarray(0, FIRST_CHUNK_BYTES);
  for (let at = FIRST_CHUNK_BYTES; at < database.length; at += ZEROS.length)
    yield database.subarray(at, at + ZEROS.length);
  for (let left = databaseSize(machine) - database.length; left > 0; left -= ZEROS.length)
    yield ZEROS.subarray(0, left);
}

export async function* snapshotOf(machine: Machine): AsyncGenerator<Buffer> {
  const { badSnapshot } = machine.faults;
  const hash = createHash("sha256");
  let sent = 0;
  for await (const chunk of databaseOf(machine)) {
    hash.update(chunk);
    yield badSnapshot === "damaged" && sent > 0
      ? Buffer.concat([chunk.subarray(0, -1), Buffer.of(~chunk.at(-1)!)])
      : chunk;
    if (badSnapshot === "cut") return;
    sent += chunk.length;
  }
  yield hash.digest();
}

/** What a node knows of the file that EtcdRecover stored. */
export interface Upload {
  readonly isDatabase: boolean;
  readonly digest: "right" | "wrong" | "absent";
  /** Kept only for a real etcd. */
  readonly content?: Buffer;
}

export async function receive(messages: AsyncIterable<{ bytes: Buffer }>, keep: boolean): Promise<Upload> {
  const hash = createHash("sha256");
  const kept: Buffer[] = [];
  let [head, tail, size] = [Buffer.alloc(0), Buffer.alloc(0), 0];
  for await (const { bytes } of messages) {
    if (keep) kept.push(bytes);
    if (size < SECTOR) head = Buffer.concat([head, bytes]);
    size += bytes.length;
    const unhashed = Buffer.concat([tail, bytes]);
    hash.update(unhashed.subarray(0, -DIGEST_BYTES));
    tail = unhashed.subarray(-DIGEST_BYTES);
  }
  const digest = size % SECTOR !== DIGEST_BYTES ? "absent" : hash.digest().equals(tail) ? "right" : "wrong";
  return { isDatabase: isDatabase(head), digest, content: keep ? Buffer.concat(kept) : undefined };
}

/** Why etcd cannot start from the upload, in Talos's and etcd's words. */
export function recoveryFailure(upload: Upload | undefined, skipHashCheck: boolean): string | undefined {
  if (!upload) return "error verifying snapshot: stat /var/lib/etcd.snapshot: no such file or directory";
  if (!upload.isDatabase) return "error verifying snapshot: invalid database";
  if (skipHashCheck || upload.digest === "right") return undefined;
  const cause =
    upload.digest === "absent" ? "snapshot missing hash but --skip-hash-check=false" : "expected sha256 differs";
  return `error recovering from the snapshot: ${cause}`;
}
