// Clearing the members of dead machines out of etcd, before a roll.
import { label, type Peer } from "../plan/peer";
import { belongsTo, type EtcdView, isHealthy, isRunning, listMembers, removeMember, survey, unaccounted } from "./etcd";
import { glance, look, lookForLeaver } from "./look";
import { NotYet, type Operation } from "./operation";

type Departing = Peer & { readonly hostname?: string };

export interface Clearing {
  /** Those of the program. */
  readonly controlPlanes: readonly Peer[];
  /** Those of them that are new to the program. */
  readonly joining: readonly Peer[];
  /** The machines whose members go if they are dead. */
  readonly candidates: readonly Departing[];
  /** Those of them that leave the program in this run. */
  readonly recent: readonly Departing[];
  /** Machines that have left the program, and whose members must stay for now. */
  readonly others: readonly Peer[];
}

export async function removeDeadMembers(
  operation: Operation,
  { controlPlanes, joining, candidates, recent, others }: Clearing,
) {
  // A "new" control plane may be an old one under another name, and only it can tell.
  await Promise.all(joining.map((peer) => operation.until(`${label(peer)} to answer`, () => look(operation, peer))));
  const sights = await Promise.all(candidates.map((peer) => lookForLeaver(operation, peer)));
  const answering = await survey(
    operation,
    candidates.filter((_, index) => sights[index]!.state === "configured"),
  );
  const alive = answering.filter(isHealthy).map(({ peer }) => peer);
  const dead = candidates.filter((peer) => !alive.includes(peer));
  if (dead.length === 0) return;
  const kept = [...controlPlanes.filter((peer) => !joining.includes(peer)), ...others];
  const justDied = dead.filter((peer) => recent.includes(peer)).length;

  const attempt = async () => {
    const views = await survey(operation, [...controlPlanes, ...others, ...alive]);
    const keptViews = views.filter(({ peer }) => kept.includes(peer));
    // Before the bootstrap there is no member to remove, and some control planes may still be blank.
    const unanswered = keptViews.filter(({ peer, answers }) => !answers && !others.includes(peer));
    const isBlank = async ({ peer }: EtcdView) => (await glance(operation, peer)).state === "blank";
    if (!views.some(isRunning) && (await Promise.all(unanswered.map(isBlank))).every(Boolean)) return;
    for (const view of views.filter(({ peer }) => joining.includes(peer))) await refuseDoubt(operation, view);
    const { members, client } = await listMembers(views);
    // A member without a name is a machine that is joining just now.
    const strays = unaccounted(members, views).filter(({ hostname }) => hostname !== "");
    const named = strays.filter((member) => dead.some((machine) => belongsTo(member, machine, kept)));
    // With all others accounted for, what is left is the dead machines', whatever its names are.
    const isUnnamed = dead.some(({ hostname }) => hostname === undefined);
    const byElimination = isUnnamed && strays.length <= justDied && keptViews.every(({ id }) => id !== undefined);
    for (const member of byElimination ? strays : named) {
      await removeMember(client, member);
      operation.say(`removed ${member.hostname}, whose machine is gone, from etcd`);
    }
  };
  await operation.session.inTurn(operation.hashKey, () => {
    operation.stopIfCancelled();
    return operation.until(`the etcd members of ${dead.map(label).join(", ")} to be removed`, attempt);
  });
}

/** A machine with etcd data has a member, which must not be taken for a dead one's while it cannot say which. */
async function refuseDoubt(operation: Operation, { peer, id }: EtcdView): Promise<void> {
  if (id !== undefined) return;
  const seen = await look(operation, peer);
  if (seen.state === "configured" && seen.hasEtcdData)
    throw new NotYet(`${label(peer)} has etcd data, but its etcd does not run`);
}
