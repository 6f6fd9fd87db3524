// The etcd side of a machine's removal.
import { label } from "../access";
import { belongsTo, isHealthy, isRunning, listMembers, removeMember, survey, unaccounted } from "../cluster/etcd";
import { awaitSafeToLeave } from "../cluster/quorum";
import { declaredMachines } from "./declared";
import { type Removal, waitOf } from "./removal";

/** Whether a live machine still has to leave. A dead machine's member is removed here, through a peer. */
export async function prepareToLeave(removal: Removal): Promise<"member" | "last" | "none"> {
  const { operation, machine, alive, peers, teardown } = removal;
  if (!alive) return removeDeadMember(removal).then(() => "none");
  const count = await operation.until(
    `the etcd members of ${label(machine)}`,
    async () => {
      const views = await survey(operation, [machine]);
      return views.some(isHealthy) ? (await listMembers(views)).members.length : 0;
    },
    waitOf(removal),
  );
  // Its etcd cannot leave by itself, but its member may still be listed.
  if (count === 0) return removeDeadMember(removal).then(() => "none");
  if (count === 1) return "last";
  if (!teardown) await awaitSafeToLeave(operation, machine, peers);
  return "member";
}

export function leaveEtcd(removal: Removal): Promise<void> {
  const { operation, machine } = removal;
  return operation.until(
    `${label(machine)} to leave etcd`,
    async () => {
      const [view] = await survey(operation, [machine]);
      if (view?.answers && !isRunning(view)) return;
      await operation.connect(machine).etcdForfeitLeadership();
      await operation.connect(machine).etcdLeave();
    },
    waitOf(removal),
  );
}

function removeDeadMember(removal: Removal): Promise<void> {
  const { operation, machine, peers } = removal;
  const { hostname } = machine.identity;
  // A declared machine that is silent just now must not be taken for this one.
  if (declaredMachines(operation.hashKey).some(({ identity }) => identity.hostname === hostname))
    return Promise.resolve();
  return operation.until(
    `the etcd member of ${label(machine)} to be removed`,
    async () => {
      const views = await survey(operation, peers);
      if (!views.some(isRunning) && (removal.teardown || views.every(({ answers }) => answers))) return;
      // A successor under the same name removes the old member itself, and its own must not be taken for that.
      const names = await Promise.all(views.filter(({ answers }) => answers).map(({ client }) => client.hostname()));
      if (names.some((name) => name?.hostname === hostname)) return;
      const { members, client } = await listMembers(views);
      const member = unaccounted(members, views).find((each) =>
        belongsTo(each, { node: machine.node, hostname }, peers),
      );
      if (member) await removeMember(client, member);
    },
    waitOf(removal),
  );
}
