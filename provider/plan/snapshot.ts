// Judges an etcd snapshot as its bytes pass by. A snapshot is a bbolt database, and then the SHA-256 of that.
import { createHash } from "node:crypto";

/** What shows a snapshot to be one cluster's. None of it is secret. */
export interface ClusterSigns {
  /** The certificates of the Kubernetes CA and of the aggregator's CA, in PEM. */
  readonly authorities: readonly string[];
  /** The part of the bootstrap token before its dot. */
  readonly tokenId: string;
}

export type SnapshotFlaw = "not-a-database" | "cut" | "no-digest" | "damaged" | "foreign";

export const SNAPSHOT_FLAWS: Readonly<Record<SnapshotFlaw, string>> = {
  "not-a-database": "is not an etcd snapshot",
  cut: "is cut short",
  "no-digest": "does not end with a digest, so it is cut short or is a plain copy of etcd's database",
  damaged: "is damaged: its digest does not match its content",
  foreign: "is another cluster's snapshot: it holds neither this cluster's Kubernetes CAs nor its bootstrap token",
};

const DIGEST_BYTES = 32;
/** A database is a whole number of these. */
const SECTOR = 512;
/** Where bbolt's two meta pages, the first of the file, keep their fields. */
const META = { magic: 16, pageSize: 24, pageCount: 56, end: 80 };
const MAGIC = 0xed0cdaed;
const LARGEST_PAGE = 64 * 1024;

/** Every API server publishes the CAs of its clients in this ConfigMap. etcd stores a value right after its key. */
const AUTHENTICATION_KEY = "/registry/configmaps/kube-system/extension-apiserver-authentication";
const LONGEST_VALUE = 32 * 1024;
/** Kubernetes encrypts this Secret, but not its key in etcd. */
const TOKEN_KEY = "/registry/secrets/kube-system/bootstrap-token-";

export class SnapshotInspector {
  size = 0;
  private readonly hash = createHash("sha256");
  private head = Buffer.alloc(0);
  /** The latest bytes. The last 32 of them are not hashed yet, since they may be the digest. */
  private tail = Buffer.alloc(0);
  private isOurs: boolean;

  /** Without `signs`, any cluster's snapshot will do. */
  constructor(private readonly signs?: ClusterSigns) {
    this.isOurs = !signs;
  }

  update(chunk: Uint8Array): void {
    if (this.head.length < LARGEST_PAGE + META.end) this.head = Buffer.concat([this.head, chunk]);
    const window = Buffer.concat([this.tail, chunk]);
    this.hash.update(window.subarray(Math.max(this.tail.length - DIGEST_BYTES, 0), -DIGEST_BYTES));
    this.isOurs ||= hasSign(window, this.signs!);
    this.tail = window.subarray(this.isOurs ? -DIGEST_BYTES : -LONGEST_VALUE);
    this.size += chunk.length;
  }

  /** The SHA-256 of all bytes so far, which makes a snapshot of a plain copy of the database. */
  digest(): Buffer {
    return this.hash.copy().update(this.tail.subarray(-DIGEST_BYTES)).digest();
  }

  /** Call it after the last byte. With `mayLackDigest`, a plain copy of the database passes too. */
  flaw({ mayLackDigest = false } = {}): SnapshotFlaw | undefined {
    const { head, size } = this;
    if (head.length < META.magic + 4 || head.readUInt32LE(META.magic) !== MAGIC) return "not-a-database";
    const rest = size % SECTOR;
    if (rest === DIGEST_BYTES && size > SECTOR) {
      const isIntact = this.hash.copy().digest().equals(this.tail.subarray(-DIGEST_BYTES));
      if (!isIntact) return size < declaredSize(head) ? "cut" : "damaged";
    } else if (rest !== 0 || size < declaredSize(head)) return "cut";
    else if (!mayLackDigest) return "no-digest";
    return this.isOurs ? undefined : "foreign";
  }
}

/** How many bytes the database says that it uses. */
function declaredSize(head: Buffer): number {
  const pageSize = head.length < META.end ? Infinity : head.readUInt32LE(META.pageSize);
  if (head.length < pageSize + META.end) return Infinity;
  return pageSize * Math.max(...[0, pageSize].map((page) => Number(head.readBigUInt64LE(page + META.pageCount))));
}

function hasSign(bytes: Buffer, { authorities, tokenId }: ClusterSigns): boolean {
  for (let at = bytes.indexOf(AUTHENTICATION_KEY); at >= 0; at = bytes.indexOf(AUTHENTICATION_KEY, at + 1)) {
    const value = bytes.toString("latin1", at, at + LONGEST_VALUE).replace(/\s/g, "");
    if (authorities.some((pem) => value.includes(bodyOf(pem)))) return true;
  }
  return tokenId !== "" && bytes.includes(TOKEN_KEY + tokenId);
}

/** The first certificate's base64, on one line. */
const bodyOf = (pem: string) => (/-----BEGIN CERTIFICATE-----([^-]+)/.exec(pem)?.[1] ?? pem).replace(/\s/g, "");
