// Starting etcd from a snapshot.
import { readSnapshot } from "../clients/files/snapshot";
import { label, type Peer } from "../plan/peer";
import type { Restore } from "../plan/recovery";
import { describeService, isHealthy, survey } from "./etcd";
import { NotYet, type Operation } from "./operation";

/** The file is checked again on its way, since it may have changed. Talos stores it, and does no more until Bootstrap. */
export async function uploadSnapshot(operation: Operation, to: Peer, restore: Restore): Promise<void> {
  operation.say(`sending ${restore.file} to ${label(to)}`);
  await operation.connect(to).etcdRecover(readSnapshot(restore));
}

/** Talos answers OK to any snapshot, and tells of a bad one only in the state of the service. */
export async function awaitRestored(operation: Operation, on: Peer, { file }: Restore): Promise<void> {
  await operation.until(`etcd to be restored on ${label(on)}`, async () => {
    const view = (await survey(operation, [on]))[0]!;
    if (isHealthy(view)) return;
    if (view.service?.state !== "Failed") throw new NotYet(describeService("etcd", view.service));
    throw new Error(
      `${label(on)} could not restore ${file}: ${view.service.lastMessage}. ` +
        "Fix: mend that or name another snapshot, and run `pulumi up` again",
    );
  });
  operation.say(`restored etcd from ${file} on ${label(on)}`);
}
