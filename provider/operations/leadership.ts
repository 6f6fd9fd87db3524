import { BRIEFLY, type EtcdView, isHealthy } from "./etcd";
import { ifAnswered } from "./operation";

/**
 * Spares etcd an election when a member leaves. Talos hands the lead to the other member with the lowest id, dead or
 * alive, so that is asked for only if `others` show that member to be a healthy voter.
 */
export async function handOverLeadership({ client, id }: EtcdView, others: readonly EtcdView[]): Promise<void> {
  const members = (await ifAnswered(client.etcdMembers(BRIEFLY))) ?? [];
  const [heir] = members.filter((member) => member.id !== id).sort((a, b) => (a.id < b.id ? -1 : 1));
  if (!heir || heir.isLearner || !others.some((view) => view.id === heir.id && isHealthy(view))) return;
  await ifAnswered(client.etcdForfeitLeadership(BRIEFLY));
}
