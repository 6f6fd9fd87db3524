// When a plan needs a backup of etcd, and when it restores one.
import type { Config } from "../config/document";
import { hasUnknown } from "../core/unknown";
import { valueAt } from "../core/value";
import { breakingChanges } from "./breaking-changes";
import type { Peer } from "./peer";
import { hasStep, type PlanStep, stepOf } from "./plan";
import type { Sight } from "./sight";
import type { ClusterSigns } from "./snapshot";

/** A control plane that may hold etcd's data. */
export interface EtcdPeer extends Peer {
  /** The program has dropped or replaced it. */
  readonly departed?: boolean;
}

/** Where a Cluster's snapshots go. A Claim stores it. */
export interface BackupTarget {
  readonly directory: string;
  /** age's public keys. With none, the file is not encrypted. */
  readonly recipients: readonly string[];
  /** Each file's name starts with it. */
  readonly clusterName: string;
}

export interface Backup extends BackupTarget {
  /** The Cluster's name in a plan. */
  readonly name: string;
  readonly controlPlanes: readonly Peer[];
}

export interface SnapshotFile {
  readonly file: string;
  /** The text of an age identity file. */
  readonly identity?: string;
  readonly identityFile?: string;
  /** The file may be a plain copy of etcd's database. */
  readonly skipHashCheck?: boolean;
}

export interface Restore extends SnapshotFile {
  /** Absent while the cluster's secrets are unknown. */
  readonly signs?: ClusterSigns;
}

export const holdsEtcdData = (seen: Sight) => seen.state === "configured" && seen.hasEtcdData;

/** The machine itself has shown that. One that is silent or was not asked may have data. */
export const lacksEtcdData = (seen: Sight) =>
  seen.state === "blank" || (seen.state === "configured" && !seen.hasEtcdData);

/** Whether an etcd may exist. A control plane that the program has dropped, and that is silent, counts as dead. */
export function mayHaveEtcd(controlPlanes: readonly Sight[], departing: readonly Sight[]): boolean {
  return (
    !controlPlanes.every(lacksEtcdData) || departing.some((seen) => holdsEtcdData(seen) || seen.state === "unread")
  );
}

/**
 * Those of a control plane's steps that upgrade, remove or rotate something. A blank machine's upgrade risks nothing.
 * With `configIsRisky`, sending the config counts too.
 */
export function stepsNeedingBackup(steps: readonly PlanStep[], configIsRisky = false): PlanStep[] {
  const isBlank = steps.some(({ action, possible }) => action === "configure" && !possible);
  return steps.filter(
    (step) =>
      hasStep([step], "upgrade-kubernetes", "rotate-ca", "etcd-leave", "wipe", "forget") ||
      (step.action === "upgrade" && !isBlank) ||
      (configIsRisky && hasStep([step], "try", "apply", "stage", "reboot")),
  );
}

/** Whether a control plane's new view upgrades etcd, or replaces a CA or a key that encrypts Secrets. */
export function isRiskyChange(before: Config, after: Config): boolean {
  const [old, next] = [before, after].map((config) => valueAt(config[0], ["cluster", "etcd", "image"]));
  return (
    (old !== next && !hasUnknown(next)) ||
    breakingChanges({ before, after, masked: true }).some(
      ({ change }) => change === "certificateAuthorities" || change === "encryptionKeys",
    )
  );
}

export function backupStep({ name, directory, recipients }: Backup, possible = false): PlanStep {
  const what = recipients.length > 0 ? "an encrypted snapshot" : "a snapshot";
  return stepOf("etcd-backup", name, `first save ${what} of etcd in ${directory}`, possible);
}

export function restoreStep(name: string, { file }: SnapshotFile, possible = false): PlanStep {
  const condition = possible ? ", if no control plane has etcd data" : ", since no control plane has etcd data";
  return stepOf("etcd-restore", name, `have its etcd restored from ${file}${condition}`, possible);
}

export const IF_ALL_ARE_LOST =
  "to bring the cluster back from a snapshot, set restoreFrom. To start an empty etcd, run `pulumi up --replace` " +
  "with the Bootstrap's URN";

export const IF_QUORUM_IS_LOST =
  "bring the other members back if you can. If they are lost for good: " +
  "(1) save a survivor's data with `talos-fleet etcd snapshot --copy-database --talosconfig FILE --out SNAPSHOT`; " +
  "(2) wipe each survivor's etcd with `talosctl reset -n ADDRESS --graceful=false --reboot --system-labels-to-wipe " +
  "EPHEMERAL`, and add ETCD to that list where it is a partition; " +
  "(3) replace or drop the lost control planes in the program, set restoreFrom to the snapshot, and run `pulumi up`";
