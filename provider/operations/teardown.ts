// The end of a whole Cluster. There is no quorum left to protect, and pods have nowhere to go.
import { canonicalAddress, label, type Peer } from "../plan/peer";
import type { BackupTarget } from "../plan/recovery";
import { isControlPlane, type Sighting } from "../plan/sight";
import { backUpLast } from "./backup";
import { BRIEFLY, isHealthy, survey } from "./etcd";
import { inBatches } from "./in-batches";
import { handOverLeadership } from "./leadership";
import { lookForLeaver } from "./look";
import { ifAnswered, type Operation } from "./operation";
import { warnNotWiped } from "./remove-machine";
import { reset } from "./reset";

/** Wipes the machines that carry this owner's mark, workers first. With `backup`, etcd is saved before that. */
export async function wipeAll(
  operation: Operation,
  machines: readonly Peer[],
  owner: string,
  backup?: BackupTarget,
): Promise<void> {
  const own = await markedAmong(operation, machines, owner);
  const holders = own.filter(({ seen }) => seen.hasEtcdData).map(({ machine }) => machine);
  if (backup && holders.length > 0) await backUpLast(operation, backup, holders);
  const wipe = async ({ machine, seen }: Found) => {
    operation.stopIfCancelled();
    if (isControlPlane(seen)) await leaveIfPossible(operation, machine, own);
    const failure = await reset(operation, { ...machine, identity: seen.identity }, false);
    if (failure) throw new Error(`${label(machine)} was not reset: ${failure}`);
  };
  await inBatches(
    own.filter(({ seen }) => !isControlPlane(seen)),
    wipe,
  );
  // One that forwards for the others goes last.
  const forwards = ({ machine }: Found) => Number(own.some((each) => each.machine.endpoint === machine.node));
  const controlPlanes = own.filter(({ seen }) => isControlPlane(seen)).toReversed();
  for (const found of controlPlanes.sort((a, b) => forwards(a) - forwards(b))) await wipe(found);
}

interface Found {
  readonly machine: Peer;
  readonly seen: Sighting;
}

async function markedAmong(operation: Operation, machines: readonly Peer[], owner: string): Promise<Found[]> {
  const found = await inBatches(machines, async (machine): Promise<Found[]> => {
    if (operation.session.spared.has(canonicalAddress(machine.node))) return [];
    const seen = await lookForLeaver(operation, machine);
    if (seen.state !== "configured") warnNotWiped(operation, machine, seen.state);
    else if (!seen.mark) warnNotWiped(operation, machine, "unmarked");
    else if (seen.mark.owner === owner) return [{ machine, seen }];
    return [];
  });
  return found.flat();
}

/** If the teardown is interrupted, the control planes that are left then still have a working etcd. */
async function leaveIfPossible(operation: Operation, machine: Peer, all: readonly Found[]): Promise<void> {
  const client = operation.connect(machine);
  const members = (await survey(operation, [machine])).every(isHealthy)
    ? await ifAnswered(client.etcdMembers(BRIEFLY))
    : [];
  if (!members || members.length < 2) return;
  const others = all.filter(
    (each) => each.machine !== machine && members.some(({ hostname }) => hostname === each.seen.identity.hostname),
  );
  const [view, ...views] = await survey(operation, [machine, ...others.map((each) => each.machine)]);
  await handOverLeadership(view!, views);
  await ifAnswered(client.etcdLeave());
}
