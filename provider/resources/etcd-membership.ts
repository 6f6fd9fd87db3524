// Runs before a Cluster's roll, when its control planes change. etcd lets no member join beside a dead one, so the
// members of dead machines that the program has dropped or replaced go here.
import { isDeepStrictEqual } from "node:util";
import { hasUnknown } from "../core/unknown";
import { removeDeadMembers } from "../operations/dead-members";
import { type GuardedChange, refuseUnlessAllowed } from "../plan/allow-changes";
import type { DestroyPolicy } from "../plan/machine-inputs";
import { isReplaced, isSameAddress, type Peer } from "../plan/peer";
import { planOf, type PlanWarning, stepOf } from "../plan/plan";
import { quorumOf } from "../plan/quorum";
import type { EtcdPeer } from "../plan/recovery";
import { type DeletionOptions, isProtected, oldMachineOf } from "../plan/removal";
import type { Sight } from "../plan/sight";
import type { CheckContext, Lifecycle } from "./lifecycle";
import { discreetly, operate, sightsOf } from "./reach";
import { checkRestore, type RestoreRun, willRestore } from "./restore";

export interface ControlPlane extends EtcdPeer, DeletionOptions {
  readonly hostname?: string;
  readonly machineId?: string;
  /** Of a departing one: the program forgot it, and left it in etcd. */
  readonly left?: boolean;
}

export interface EtcdMembershipInputs {
  readonly controlPlanes: readonly ControlPlane[];
  /** The machines that were dropped or replaced, latest first. The program passes an empty secret for `check` to fill. */
  readonly departing: readonly ControlPlane[];
  /** The order of the roll. New control planes lead, so that quorum can spare the others. */
  readonly order?: readonly string[];
}

export interface EtcdMembershipRun extends RestoreRun, DeletionOptions {
  readonly onDestroy: DestroyPolicy;
  readonly allowChanges: readonly GuardedChange[];
  /** The addresses of the stack's other Clusters and ConfigApplys. */
  readonly elsewhere: readonly string[];
}

const REMEMBERED = 6;

export const etcdMembership: Lifecycle<EtcdMembershipInputs, EtcdMembershipInputs, EtcdMembershipRun> = {
  check: (olds, news, context) =>
    discreetly(context.transient.access, async () => {
      const checked = await check(olds, news, context);
      // This is the last check before a machine is touched. A first preview may be that of a cluster to adopt.
      const joining = olds ? compare(olds, news).joining : context.isPreview ? [] : news.controlPlanes;
      const newcomers = joining.map(({ name }) => name);
      if (await willRestore(context, { ...checked.inputs, newcomers })) await checkRestore(context);
      return checked;
    }),

  async apply(olds, news, context) {
    const planned = context.plan.steps.map(({ node }) => node);
    const candidates = news.departing.filter((machine) => planned.includes(nameInPlan(machine, news)));
    if (!olds || candidates.length === 0) return news;
    const { joining, departing } = compare(olds, news);
    const recent = candidates.filter((machine) => departing.some((each) => isSameAddress(each, machine)));
    const others = news.departing.filter((machine) => !candidates.includes(machine));
    await operate(olds, context, (operation) =>
      removeDeadMembers(operation, { controlPlanes: news.controlPlanes, joining, candidates, recent, others }),
    );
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

const isKept = ({ name }: Peer, news: EtcdMembershipInputs) => news.controlPlanes.some((each) => each.name === name);

const nameInPlan = (machine: Peer, news: EtcdMembershipInputs) =>
  isKept(machine, news) ? oldMachineOf(machine) : machine.name;

const isMember = (seen: Sight) => seen.state === "configured" && seen.hasEtcdData;

async function check(
  olds: EtcdMembershipInputs | undefined,
  news: EtcdMembershipInputs,
  context: CheckContext<EtcdMembershipRun>,
) {
  const run = context.transient;
  if (!olds) return { inputs: { ...news, order: news.controlPlanes.map(({ name }) => name) }, plan: planOf() };
  if (isDeepStrictEqual(olds.controlPlanes, news.controlPlanes)) return { inputs: olds, plan: planOf() };
  const { joining, departing: changed } = compare(olds, news);
  const order = [...new Set([...joining.map(({ name }) => name), ...(olds.order ?? [])])].filter((name) =>
    isKept({ name, node: "" }, news),
  );

  const isRetained = (machine: ControlPlane) => Boolean(machine.retain || run.retain);
  const isDeclared = (machine: Peer) =>
    [...news.controlPlanes, ...run.elsewhere.map((node) => ({ node }))].some((each) => isSameAddress(each, machine));
  const isForgotten = (machine: ControlPlane) =>
    !isDeclared(machine) && (isRetained(machine) || (run.onDestroy !== "reset" && !isKept(machine, news)));
  // One that was left in etcd may die later, and is then in the way of the next to join.
  const earlier = olds.departing.filter(
    (machine) => (machine.left || run.onDestroy !== "reset") && !isKept(machine, news) && !isDeclared(machine),
  );
  // A restored etcd has none of the old members.
  const restores = await willRestore(context, {
    controlPlanes: news.controlPlanes,
    departing: [...changed, ...earlier.slice(0, REMEMBERED)],
    newcomers: joining.map(({ name }) => name),
  });
  const forgotten = restores ? [] : changed.filter(isForgotten);
  const departing = [
    ...changed.map((machine) => ({
      ...machine,
      retain: isRetained(machine) || undefined,
      left: forgotten.includes(machine) || undefined,
    })),
    ...earlier.slice(0, REMEMBERED),
  ].map((machine) => ({ ...machine, departed: true }));
  const sights = await sightsOf(context, departing);

  changed.forEach((machine, index) => {
    const isNamedAnew = isDeclared(machine) && isMember(sights[index]!);
    if ((isKept(machine, news) ? run.protect : machine.protect || run.protect) && !isNamedAnew) {
      throw isProtected(machine, isKept(machine, news) ? "replaced" : "dropped");
    }
  });
  if (forgotten.length > 0 && !hasUnknown(news.controlPlanes.map(({ node }) => node))) {
    const stillIn = earlier.filter(
      (machine, index) => sights[changed.length + index]?.state !== "blank" && machine.left,
    );
    await refuseLosingQuorum(forgotten, stillIn.length, news, joining, context);
  }

  const clears = (machine: ControlPlane) =>
    !machine.retain && (joining.length > 0 || (!machine.left && run.onDestroy === "reset"));
  const steps = departing.flatMap((machine, index) =>
    clears(machine) && !isMember(sights[index]!)
      ? [stepOf("etcd-leave", nameInPlan(machine, news), "be taken out of etcd before the roll, if it is dead", true)]
      : [],
  );
  const warnings = forgotten.map((machine): PlanWarning => ({
    kind: "other",
    node: nameInPlan(machine, news),
    message:
      "is left in etcd, where it counts towards quorum even once its machine is gone. To take it out, " +
      'drop it with onDestroy: "reset", or run `talosctl etcd remove-member`',
  }));
  const isForecast = hasUnknown(news.controlPlanes);
  return { inputs: { ...news, departing, order }, plan: planOf({ steps, warnings }), isForecast };
}

/** Pulumi deletes a forgotten control plane's VM and tells us nothing, so the rest must have quorum by themselves. */
async function refuseLosingQuorum(
  forgotten: readonly Peer[],
  leftEarlier: number,
  { controlPlanes }: EtcdMembershipInputs,
  joining: readonly Peer[],
  context: CheckContext<EtcdMembershipRun>,
) {
  const sights = await sightsOf(context, controlPlanes);
  const isCutOff = sights.every(({ state }) => state === "silent");
  const voting = controlPlanes.filter((peer, index) => {
    const seen = sights[index]!;
    return isCutOff || joining.includes(peer) || seen.state === "unread" || isMember(seen);
  }).length;
  const needed = quorumOf(controlPlanes.length + forgotten.length + leftEarlier);
  if (voting >= needed) return;
  const message =
    `${forgotten.map(({ name }) => name).join(", ")} would be forgotten but stay in etcd. Once the machines are gone, ` +
    `${voting} of its members would be left, and quorum takes ${needed}`;
  const otherwise = 'set onDestroy: "reset", which takes a dropped control plane out of etcd';
  refuseUnlessAllowed([{ change: "etcdMembers", message, otherwise }], context.transient.allowChanges);
}
