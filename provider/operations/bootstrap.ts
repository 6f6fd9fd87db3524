import { isRefusal } from "../clients/talos";
import { label, type Peer } from "../plan/peer";
import type { Restore } from "../plan/recovery";
import { anyHasEtcdData, describeService, isRunning, survey } from "./etcd";
import { NotYet, type Operation } from "./operation";
import { awaitRestored, uploadSnapshot } from "./restore";

export interface EtcdStart {
  /** etcd starts on the first that is not locked. */
  readonly controlPlanes: readonly (Peer & { readonly locked?: boolean })[];
  readonly departing?: readonly Peer[];
  readonly hasInit?: boolean;
  /** Default: etcd starts empty. */
  readonly restore?: Restore;
  /** Called just before etcd is started. It throws if the plan lacks that. */
  readonly beforeStart: () => void;
}

/**
 * Starts etcd unless a control plane has one, and returns whether it did. Talos looks only at the one node's own
 * disk, so it would start a second etcd beside a running one.
 */
export async function startEtcd(
  operation: Operation,
  { controlPlanes, departing = [], hasInit, restore, beforeStart }: EtcdStart,
) {
  const unlocked: Peer[] = controlPlanes.filter(({ locked }) => !locked);
  const first = unlocked[0]!;
  let asked = false;
  await operation.until("the bootstrap of etcd", async () => {
    const [views, leaving] = await Promise.all([survey(operation, controlPlanes), survey(operation, departing)]);
    if (await anyHasEtcdData(operation, [...views, ...leaving.filter(({ answers }) => answers)])) return;
    if (unlocked.length === 0) throw new Error("etcd cannot be started, since every control plane is locked");
    const silent = views.find(({ peer, answers }) => !answers && unlocked.includes(peer));
    if (silent) throw new NotYet(`${label(silent.peer)} is still in maintenance mode`);
    if (hasInit) throw new NotYet("the control plane of type init has not started it");
    beforeStart();
    operation.stopIfCancelled();
    if (restore) await uploadSnapshot(operation, first, restore);
    asked = true;
    try {
      await operation.connect(first).bootstrap({ recoverEtcd: !!restore, skipHashCheck: restore?.skipHashCheck });
    } catch (error) {
      if (!isRefusal(error, "ALREADY_EXISTS")) throw error;
    }
  });
  if (!asked) return false;
  if (restore) await awaitRestored(operation, first, restore);
  // Talos answers before etcd exists, and forgets the request if the machine reboots by then.
  await operation.until(`etcd to start on ${label(first)}`, async () => {
    const [view] = await survey(operation, [first]);
    if (!isRunning(view!) || !(await view!.client.etcdHasData()))
      throw new NotYet(describeService("etcd", view!.service));
  });
  return true;
}
