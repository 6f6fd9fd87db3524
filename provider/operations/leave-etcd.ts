// The etcd side of a machine's removal.
import { label, type Peer } from "../plan/peer";
import {
  anyHasEtcdData,
  belongsTo,
  BRIEFLY,
  describeUnhealthy,
  hasEtcdData,
  isHealthy,
  isRunning,
  listMembers,
  removeMember,
  survey,
  unaccounted,
} from "./etcd";
import { handOverLeadership } from "./leadership";
import { ifAnswered, NotYet, type Operation } from "./operation";
import { awaitQuorumWithout } from "./quorum";
import type { KnownMachine } from "./reset";

export interface Leaving {
  readonly operation: Operation;
  readonly machine: KnownMachine;
  /** The other control planes. */
  readonly peers: readonly Peer[];
  /** Called just before a member is taken out. It throws if the plan lacks that. */
  readonly beforeLeaving: () => void;
}

/** `sick`: it has data, but its etcd cannot leave by itself. */
export type Standing = "no-member" | "member" | "last-member" | "sick";

export function standingOf({ operation, machine }: Leaving): Promise<Standing> {
  return operation.until(`the etcd members of ${label(machine)}`, async () => {
    const [view] = await survey(operation, [machine]);
    if (!isHealthy(view!)) return (await hasEtcdData(operation, view!)) ? "sick" : "no-member";
    return (await listMembers([view!])).members.length === 1 ? "last-member" : "member";
  });
}

export function awaitSafeToLeave({ operation, machine, peers }: Leaving): Promise<void> {
  return awaitQuorumWithout(operation, machine, "for-good", { peers, declared: peers.length });
}

export function leaveEtcd({ operation, machine, peers }: Leaving, timeoutMs?: number): Promise<void> {
  const attempt = async () => {
    const [view, ...others] = await survey(operation, [machine, ...peers]);
    if (view?.answers && !isRunning(view)) return;
    await handOverLeadership(view!, others);
    await operation.connect(machine).etcdLeave();
  };
  return operation.until(`${label(machine)} to leave etcd`, attempt, timeoutMs);
}

/** Takes out the member of a live machine whose etcd is not healthy. The others need quorum without it for that. */
export function removeSickMember(
  { operation, machine, peers, beforeLeaving }: Leaving,
  timeoutMs?: number,
): Promise<void> {
  const attempt = async () => {
    const [self, ...others] = await survey(operation, [machine, ...peers]);
    if (isHealthy(self!)) throw new Error(`the etcd of ${label(machine)} has come back. Run the command again`);
    const listed = others.some(isRunning)
      ? await listMembers(others)
      : {
          members: await ifAnswered(self!.client.etcdMembers({ ...BRIEFLY, queryLocal: false })),
          client: self!.client,
        };
    if (!listed.members) throw new NotYet(`etcd has no quorum: ${describeUnhealthy([self!, ...others])}`);
    const member = unaccounted(listed.members, others).find((each) =>
      self!.id === undefined ? belongsTo(each, { ...machine, ...machine.identity }, peers) : each.id === self!.id,
    );
    if (!member) return;
    beforeLeaving();
    await removeMember(listed.client, member);
  };
  return operation.until(
    `${label(machine)} to be able to leave etcd without the loss of etcd's quorum`,
    attempt,
    timeoutMs,
  );
}

/** Takes out the member of a machine that is gone, through a peer. */
export function removeDeadMember(
  { operation, machine, peers, beforeLeaving }: Leaving,
  timeoutMs?: number,
): Promise<void> {
  const { hostname } = machine.identity;
  const attempt = async () => {
    const views = await survey(operation, peers);
    if (!(await anyHasEtcdData(operation, views))) return;
    // A successor under the same name removes the old member itself, and its own must not be taken for that.
    const names = await Promise.all(views.filter(({ answers }) => answers).map(({ client }) => client.hostname()));
    if (names.some((name) => name?.hostname === hostname)) return;
    const { members, client } = await listMembers(views);
    const member = unaccounted(members, views).find((each) => belongsTo(each, { node: machine.node, hostname }, peers));
    if (!member) return;
    beforeLeaving();
    await removeMember(client, member);
  };
  return operation.until(`the etcd member of ${label(machine)} to be removed`, attempt, timeoutMs);
}
