// Taking a snapshot of etcd from one of the control planes.
import type { Chunks } from "../clients/files/age";
import { writePrivately } from "../clients/files/snapshot";
import { ETCD_DATABASE, type TalosClient, TalosError } from "../clients/talos";
import { label, type Peer } from "../plan/peer";
import { SNAPSHOT_FLAWS, SnapshotInspector } from "../plan/snapshot";
import { BRIEFLY } from "./etcd";

export interface Source {
  readonly peer: Peer;
  readonly client: TalosClient;
}

export interface SnapshotRequest {
  readonly path: string;
  readonly encrypt: (chunks: Chunks) => Chunks;
  /** Copies the database's file, which takes no quorum. The copy is given a digest, as a snapshot has. */
  readonly copiesDatabase?: boolean;
  /** Called after each chunk. If it throws, nothing is saved. */
  readonly onProgress?: (bytes: number, from: Peer) => void;
}

export interface SavedSnapshot {
  readonly from: Peer;
  /** Before encryption. */
  readonly bytes: number;
}

/** No control plane gave a snapshot. The message says of each why not. */
export class NoSnapshot extends Error {
  constructor(
    message: string,
    /** `no-leader`: a control plane has an etcd, which has lost its quorum. `failed`: a transfer went wrong. */
    readonly kind: "no-etcd" | "no-leader" | "failed",
  ) {
    super(message);
  }
}

class BadStream extends Error {}

const NO_LEADER = "its etcd has no leader";

/** Tries each control plane that can serve, in order, until one has given a whole snapshot. */
export async function saveSnapshot(sources: readonly Source[], request: SnapshotRequest): Promise<SavedSnapshot> {
  const obstacles = await Promise.all(sources.map(({ client }) => obstacleOf(client, request)));
  let kind: NoSnapshot["kind"] = obstacles.includes(NO_LEADER) ? "no-leader" : "no-etcd";
  for (const [index, source] of sources.entries()) {
    if (obstacles[index]) continue;
    try {
      const inspector = new SnapshotInspector();
      await writePrivately(request.path, request.encrypt(download(source, inspector, request)));
      return { from: source.peer, bytes: inspector.size };
    } catch (error) {
      if (!(error instanceof TalosError || error instanceof BadStream)) throw error;
      obstacles[index] = error instanceof TalosError ? error.reason : error.message;
      kind = "failed";
    }
  }
  throw new NoSnapshot(sources.map(({ peer }, index) => `${label(peer)}: ${obstacles[index]}`).join("; "), kind);
}

/** The role `os:etcd:backup` may ask for etcd's status, but not for the services. */
async function obstacleOf(client: TalosClient, { copiesDatabase }: SnapshotRequest): Promise<string | undefined> {
  try {
    if (copiesDatabase) return (await client.etcdHasData(BRIEFLY)) ? undefined : "it has no etcd data";
    const { isLearner, leader, memberId, errors } = await client.etcdStatus(BRIEFLY);
    // Each member lists the alarms of all. A corrupt one's snapshot would have a good digest.
    if (errors.some((error) => error.includes(`memberID:${memberId} alarm:CORRUPT`))) return "its etcd is corrupt";
    return isLearner ? "its etcd is still a learner" : leader === 0n ? NO_LEADER : undefined;
  } catch (error) {
    if (!(error instanceof TalosError)) throw error;
    return error.kind === "timeout" && !copiesDatabase ? "its etcd does not answer" : error.reason;
  }
}

async function* download({ peer, client }: Source, inspector: SnapshotInspector, request: SnapshotRequest): Chunks {
  const { copiesDatabase, onProgress } = request;
  for await (const chunk of copiesDatabase ? client.readFile(ETCD_DATABASE) : client.etcdSnapshot()) {
    inspector.update(chunk);
    onProgress?.(inspector.size, peer);
    yield chunk;
  }
  const flaw = inspector.flaw({ mayLackDigest: copiesDatabase });
  if (flaw) throw new BadStream(`what it sent ${SNAPSHOT_FLAWS[flaw === "no-digest" ? "cut" : flaw]}`);
  if (copiesDatabase) yield inspector.digest();
}

export const formatBytes = (bytes: number) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
