// Runs before a Cluster's roll, when its control planes change. Pulumi deletes last, but etcd lets no member join
// beside a dead one, so the members of dead machines that the program has dropped or replaced go here.
import { isDeepStrictEqual } from "node:util";
import { hasUnknown } from "../../core/unknown";
import { type ClusterRun, label, type Peer } from "../access";
import {
  belongsTo,
  type EtcdView,
  isHealthy,
  isRunning,
  listMembers,
  removeMember,
  survey,
  unaccounted,
} from "../cluster/etcd";
import type { Lifecycle } from "../lifecycle";
import { declareAddress } from "../machine/declared";
import { look, whereabouts } from "../machine/find";
import { type DestroyPolicy, isReplaced } from "../machine/state";
import { NotYet, Operation } from "../operation";

export interface ControlPlane extends Peer {
  readonly hostname?: string;
  readonly machineId?: string;
}

export interface EtcdMembershipInputs {
  readonly controlPlanes: readonly ControlPlane[];
  /** The machines that were dropped or replaced, latest first. The program passes an empty secret for `check` to fill. */
  readonly departing: readonly ControlPlane[];
  /** The order of the roll. New control planes lead, so that quorum can spare the others. */
  readonly order?: readonly string[];
}

export interface EtcdMembershipRun extends ClusterRun {
  readonly onDestroy: DestroyPolicy;
  /** Of every node. A machine that moves from one node to another must not be reset on the way. */
  readonly addresses: readonly string[];
}

const REMEMBERED = 6;

export const etcdMembership: Lifecycle<EtcdMembershipInputs, EtcdMembershipInputs, EtcdMembershipRun> = {
  check(olds, news, { addresses, onDestroy }) {
    addresses.forEach(declareAddress);
    if (!olds) return { inputs: { ...news, order: news.controlPlanes.map(({ name }) => name) } };
    if (isDeepStrictEqual(olds.controlPlanes, news.controlPlanes)) return { inputs: olds };
    const { joining, departing } = compare(olds, news);
    const names = new Set(news.controlPlanes.map(({ name }) => name));
    const order = [...new Set([...joining.map(({ name }) => name), ...(olds.order ?? [])])].filter((name) =>
      names.has(name),
    );
    const renamed = ({ node }: Peer) => news.controlPlanes.some((each) => each.node === node);
    const left =
      onDestroy === "reset" || hasUnknown(addresses)
        ? []
        : departing.filter((each) => !names.has(each.name) && !renamed(each));
    const warnings = left.map(
      ({ name }) =>
        `leaves the control plane ${name} in etcd, where it counts towards quorum even once its machine is gone. ` +
        'To take it out, keep it for one more `up` with onDestroy: "reset", or run `talosctl etcd remove-member`',
    );
    // One that was left in etcd may die later, and is then in the way of the next to join.
    const earlier =
      onDestroy === "reset" ? [] : olds.departing.filter((each) => !names.has(each.name) && !renamed(each));
    return {
      inputs: { ...news, departing: [...departing, ...earlier.slice(0, REMEMBERED)], order },
      report: { warnings },
    };
  },

  async apply(olds, news, { access, timeout, onDestroy }) {
    const { joining, departing } = compare(olds ?? news, news);
    if (joining.length > 0 ? news.departing.length > 0 : departing.length > 0 && onDestroy === "reset") {
      await Operation.run(access, timeout, (operation) => removeDead(operation, news, joining, departing.length));
    }
    return news;
  },
};

function compare(olds: EtcdMembershipInputs, news: EtcdMembershipInputs) {
  const stays = (old: ControlPlane, next: ControlPlane) => old.name === next.name && !isReplaced(old, next);
  return {
    joining: news.controlPlanes.filter((next) => !olds.controlPlanes.some((old) => stays(old, next))),
    departing: olds.controlPlanes.filter((old) => !news.controlPlanes.some((next) => stays(old, next))),
  };
}

/** The first `recent` of the departing machines leave in this run. */
async function removeDead(
  operation: Operation,
  { controlPlanes, departing }: EtcdMembershipInputs,
  joining: readonly Peer[],
  recent: number,
) {
  // A "new" control plane may be an old one under another name, and only it can tell.
  await Promise.all(joining.map((peer) => operation.until(`${label(peer)} to answer`, () => look(operation, peer))));
  const states = await Promise.all(departing.map((peer) => whereabouts(operation, peer)));
  const answering = await survey(
    operation,
    departing.filter((_, index) => states[index] === "alive"),
  );
  const alive = answering.filter(isHealthy).map(({ peer }) => peer);
  const dead = departing.filter((peer) => !alive.includes(peer));
  if (dead.length === 0) return;
  const kept = controlPlanes.filter((peer) => !joining.includes(peer));
  const justDied = dead.filter((peer) => departing.indexOf(peer) < recent).length;

  await operation.until(`the etcd members of ${dead.map(label).join(", ")} to be removed`, async () => {
    const views = await survey(operation, [...controlPlanes, ...alive]);
    const keptViews = views.filter(({ peer }) => kept.includes(peer));
    if (!views.some(isRunning) && keptViews.every(({ answers }) => answers)) return;
    for (const view of views.filter(({ peer }) => joining.includes(peer))) await refuseDoubt(operation, view);
    const { members, client } = await listMembers(views);
    // A member without a name is a machine that is joining just now.
    const strays = unaccounted(members, views).filter(({ hostname }) => hostname !== "");
    // With all others accounted for, what is left is the dead machines', whatever its names are.
    const byElimination = strays.length <= justDied && keptViews.every(({ id }) => id !== undefined);
    for (const member of strays) {
      if (!byElimination && !dead.some((machine) => belongsTo(member, machine, kept))) continue;
      await removeMember(client, member);
      operation.say(`removed ${member.hostname}, whose machine is gone, from etcd`);
    }
  });
}

/** A machine with etcd data has a member, which must not be taken for a dead one's while it cannot say which. */
async function refuseDoubt(operation: Operation, { peer, client, id }: EtcdView): Promise<void> {
  if (id !== undefined || (await look(operation, peer)) === "blank" || !(await client.etcdHasData())) return;
  throw new NotYet(`${label(peer)} has etcd data, but its etcd does not run`);
}
