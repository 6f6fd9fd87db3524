// Takes control planes out of etcd whose machines something else, such as Cluster API, is about to delete.
import type { EtcdMember } from "../clients/talos";
import { isSameAddress, label, type Peer } from "../plan/peer";
import { quorumObstacle } from "../plan/quorum";
import {
  describeUnhealthy,
  type EtcdView,
  hasEtcdData,
  isHealthy,
  listMembers,
  removeMember,
  survey,
  unaccounted,
} from "./etcd";
import { handOverLeadership } from "./leadership";
import { NotYet, type Operation } from "./operation";

export interface RecordedMember extends Peer {
  /** In decimal. */
  readonly memberId: string;
}

/** Returns once each of `wanted` is a healthy voter, and no other recorded machine is a member. */
export function alignMembers(
  operation: Operation,
  wanted: readonly Peer[],
  recorded: readonly RecordedMember[],
): Promise<RecordedMember[]> {
  const dropped = recorded.filter((old) => !wanted.some((peer) => isSameAddress(peer, old)));
  const isNew = ({ peer }: EtcdView) => !recorded.some((old) => isSameAddress(peer, old));

  return operation.until("etcd's members to be the control planes", async () => {
    const [staying, going] = await Promise.all([survey(operation, wanted), survey(operation, dropped)]);
    const views = [...staying, ...going];
    const { members, client } = await listMembers(views);
    // A new address may be that of an old machine, whose member then stays.
    const leaving = going.flatMap((view, index) => {
      const memberId = view.id ?? BigInt(dropped[index]!.memberId);
      const member = unaccounted(members, staying).find(({ id }) => id === memberId);
      return member ? [{ view, member }] : [];
    });

    // etcd lets no member join beside a dead one.
    const dead = leaving.find(({ view }) => !isHealthy(view));
    if (dead) {
      for (const view of staying.filter(isNew)) {
        if (view.id === undefined && (await hasEtcdData(operation, view))) {
          throw new NotYet(`${label(view.peer)} has etcd data, and cannot say which member it is`);
        }
      }
      requireQuorumWithout(dead.member, members, views);
      await removeMember(client, dead.member);
      operation.say(`removed ${dead.member.hostname}, whose machine is down, from etcd`);
      throw new NotYet("a member has just been removed");
    }

    const isVoter = (view: EtcdView) =>
      isHealthy(view) && members.some(({ id, isLearner }) => id === view.id && !isLearner);
    const late = staying.filter((view) => !isVoter(view));
    if (late.length > 0) throw new NotYet(describeUnhealthy(late) || `${label(late[0]!.peer)} is not a voting member`);

    const [next] = leaving;
    if (next) {
      requireQuorumWithout(next.member, members, views);
      operation.stopIfCancelled();
      await handOverLeadership(next.view, views);
      await next.view.client.etcdLeave();
      operation.say(`${next.member.hostname} has left etcd`);
      throw new NotYet("a member has just left");
    }

    for (const { hostname, id } of unaccounted(members, staying)) {
      operation.warn(
        `etcd's member ${hostname} is none of the control planes. If its machine is gone, run \`talosctl etcd remove-member ${id.toString(16)}\``,
      );
    }
    return staying.map(({ peer, id }) => ({ ...peer, memberId: String(id) }));
  });
}

/** Throws `NotYet` unless etcd keeps its quorum without this member. */
function requireQuorumWithout(member: EtcdMember, members: readonly EtcdMember[], views: readonly EtcdView[]): void {
  if (member.isLearner) return;
  const voters = members.filter(({ isLearner }) => !isLearner);
  const healthy = voters.filter(
    ({ id }) => id !== member.id && views.some((view) => view.id === id && isHealthy(view)),
  );
  const obstacle = quorumObstacle("for-good", {
    voters: voters.length,
    healthyOthers: healthy.length,
    declared: voters.length,
  });
  if (obstacle) throw new NotYet(`${member.hostname} cannot leave: ${obstacle}`);
}
