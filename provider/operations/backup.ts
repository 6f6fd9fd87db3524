// The snapshot that a Cluster's `backup` asks for, before a step that puts its control plane at risk.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { encrypterFor } from "../clients/files/age";
import { messageOf } from "../core/problem";
import { isSameAddress, label, type Peer } from "../plan/peer";
import { type Backup, type BackupTarget, IF_QUORUM_IS_LOST } from "../plan/recovery";
import { anyHasEtcdData, survey } from "./etcd";
import { NotYet, type Operation } from "./operation";
import { formatBytes, NoSnapshot, saveSnapshot } from "./snapshot";

const PROGRESS_INTERVAL_MS = 10_000;

/**
 * Saves a snapshot, unless this run has saved one or the cluster has no etcd yet. It throws if it cannot.
 * `departing` are control planes that the program has dropped or replaced, and that may still hold the data.
 */
export async function backUpOnce(operation: Operation, backup: Backup, departing: readonly Peer[] = []): Promise<void> {
  const { controlPlanes } = backup;
  const others = departing.filter((peer) => !controlPlanes.some((each) => isSameAddress(each, peer)));
  const key = JSON.stringify(["backup", backup]);
  const attempt = async () => {
    const [views, leaving] = await Promise.all([survey(operation, controlPlanes), survey(operation, others)]);
    const all = [...views, ...leaving.filter(({ answers }) => answers)];
    if (!(await anyHasEtcdData(operation, all))) return false;
    try {
      await save(
        operation,
        backup,
        all.map(({ peer }) => peer),
      );
      return true;
    } catch (error) {
      if (!(error instanceof NoSnapshot) || error.kind === "failed") throw error;
      throw new NotYet(
        error.message,
        `to go on without a snapshot, leave backup out for one run. Otherwise ${IF_QUORUM_IS_LOST}`,
      );
    }
  };
  try {
    await operation.session.once(key, () => operation.until("a control plane to give a snapshot", attempt));
  } catch (error) {
    throw new Error(`etcd could not be backed up, so the run stops before its next step: ${messageOf(error)}`);
  }
}

/** Before a teardown, which must work without quorum too. A copy of one member's database is then all that there is. */
export async function backUpLast(operation: Operation, target: BackupTarget, holders: readonly Peer[]): Promise<void> {
  try {
    await save(operation, target, holders).catch((error: unknown) => {
      if (!(error instanceof NoSnapshot) || error.kind === "failed") throw error;
      operation.warn(`etcd gives no snapshot, so its database is copied: ${error.message}`);
      return save(operation, target, holders, true);
    });
  } catch (error) {
    throw new Error(`etcd could not be backed up, so no machine was wiped: ${messageOf(error)}`);
  }
}

async function save(operation: Operation, target: BackupTarget, peers: readonly Peer[], copiesDatabase = false) {
  const { environment } = operation;
  const encrypt = await encrypterFor(target.recipients, "backup.recipients");
  await mkdir(target.directory, { recursive: true, mode: 0o700 });
  const path = join(target.directory, fileNameOf(target, new Date()));
  let reported = environment.now();
  const onProgress = (bytes: number, from: Peer) => {
    operation.stopIfCancelled();
    if (environment.now() - reported < PROGRESS_INTERVAL_MS) return;
    reported = environment.now();
    operation.say(`${formatBytes(bytes)} of etcd's snapshot have come from ${label(from)}`);
  };
  const sources = peers.map((peer) => ({ peer, client: operation.connect(peer) }));
  const { from, bytes } = await saveSnapshot(sources, { path, encrypt, copiesDatabase, onProgress });
  operation.say(`saved a snapshot of etcd (${formatBytes(bytes)}) from ${label(from)} as ${path}`);
}

/** The names sort by time, and hold nothing that a file system or a shell would trip over. */
function fileNameOf({ clusterName, recipients }: BackupTarget, time: Date): string {
  const name = clusterName.replace(/[^\p{L}\p{N}_-]+/gu, "_").replace(/^-/, "_");
  return `${name}-${time.toISOString().replace(/[-:]/g, "")}.snapshot${recipients.length > 0 ? ".age" : ""}`;
}
