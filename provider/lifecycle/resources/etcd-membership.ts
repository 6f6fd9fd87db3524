// Runs before a Cluster's roll, when its control planes change. Pulumi deletes last, but etcd lets no member join
// beside a dead one, so the members of dead machines that the program has dropped or replaced go here.
import { isDeepStrictEqual } from "node:util";
import { hasUnknown } from "../../config/unknown";
import { type ClusterRun, label, type Peer } from "../access";
import { belongsTo, isRunning, listMembers, removeMember, survey, unaccounted } from "../cluster/etcd";
import type { Lifecycle } from "../lifecycle";
import { declareAddress } from "../machine/declared";
import { look, whereabouts } from "../machine/find";
import { type DestroyPolicy, isReplaced } from "../machine/state";
import { Operation } from "../operation";

export interface ControlPlane extends Peer {
  readonly hostname?: string;
  readonly machineId?: string;
}

export interface EtcdMembershipInputs {
  readonly controlPlanes: readonly ControlPlane[];
  /** The machines that the last change dropped or replaced. The program passes an empty secret for `check` to fill. */
  readonly departing: readonly ControlPlane[];
  /** The order of the roll. New control planes lead, so that quorum can spare the others. */
  readonly order?: readonly string[];
}

export interface EtcdMembershipRun extends ClusterRun {
  readonly onDestroy: DestroyPolicy;
  /** Of every node. A machine that moves from one node to another must not be reset on the way. */
  readonly addresses: readonly string[];
}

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
        'To take it out, keep it for one more `up` with onDestroy: "reset", or run `talosctl etcd leave` on it',
    );
    return { inputs: { ...news, departing, order }, report: { warnings } };
  },

  async apply(olds, news, { access, timeout, onDestroy }) {
    const { joining, departing } = compare(olds ?? news, news);
    if (departing.length > 0 && (joining.length > 0 || onDestroy === "reset")) {
      await Operation.run(access, timeout, (operation) =>
        removeDead(operation, news.controlPlanes, joining, departing),
      );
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

async function removeDead(
  operation: Operation,
  declared: readonly Peer[],
  joining: readonly Peer[],
  departing: readonly ControlPlane[],
) {
  // A "new" control plane may be an old one under another name, and only it can tell.
  await Promise.all(joining.map((peer) => operation.until(`${label(peer)} to answer`, () => look(operation, peer))));
  const states = await Promise.all(departing.map((peer) => whereabouts(operation, peer)));
  const alive = departing.filter((_, index) => states[index] === "alive");
  const dead = departing.filter((peer) => !alive.includes(peer));
  if (dead.length === 0) return;
  const kept = declared.filter((peer) => !joining.includes(peer));

  await operation.until(`the etcd members of ${dead.map(label).join(", ")} to be removed`, async () => {
    const views = await survey(operation, [...declared, ...alive]);
    const keptViews = views.filter(({ peer }) => kept.includes(peer));
    if (!views.some(isRunning) && keptViews.every(({ answers }) => answers)) return;
    const { members, client } = await listMembers(views);
    const strays = unaccounted(members, views);
    // With all others accounted for, what is left is the dead machines', whatever its names are.
    const byElimination = strays.length <= dead.length && keptViews.every(({ id }) => id !== undefined);
    for (const member of strays) {
      if (!byElimination && !dead.some((machine) => belongsTo(member, machine, kept))) continue;
      await removeMember(client, member);
      operation.say(`removed ${member.hostname}, whose machine is gone, from etcd`);
    }
  });
}
