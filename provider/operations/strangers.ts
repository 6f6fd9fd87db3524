// Machines of a cluster that its Cluster does not run: those of pools, of other stacks and of lone ConfigApplys.
import { KubernetesError, listNodes } from "../clients/kubernetes";
import { type GuardedChange, isAllowed, refuseUnlessAllowed } from "../plan/allow-changes";
import { type HealthLevel, type Peer, usesKubernetes } from "../plan/peer";
import { HOW_TO_ROTATE_BY_STAGES, type Lineages, stagesDue } from "../plan/rotation";
import type { Sight } from "../plan/sight";
import { BRIEFLY } from "./etcd";
import { kubernetesOf } from "./kubernetes";
import { ifAnswered, NotYet, type Operation } from "./operation";

export interface StrangersQuestion {
  readonly lineages: Lineages;
  readonly health: HealthLevel;
  readonly allowChanges: readonly GuardedChange[];
  /** The control planes are another stack's, which has asked this already. */
  readonly external?: boolean;
}

interface Found {
  readonly machine: Peer & { readonly hostname?: string; readonly isLeaving?: boolean };
  readonly seen: Sight;
}

const MOST_NAMED = 5;

const shortName = (name: string) => name.split(".")[0]!.toLowerCase();

/** Throws if one run is to take several stages of a rotation, which would leave such machines behind. */
export async function refuseStrangers(operation: Operation, question: StrangersQuestion, found: readonly Found[]) {
  const { lineages, allowChanges, external } = question;
  const isInOneRun = found.some(({ seen }) => {
    const due = seen.state === "configured" ? stagesDue(seen.active, lineages) : undefined;
    return due?.swap.some((which) => due.accept.includes(which) || due.drop.includes(which));
  });
  if (!isInOneRun || external || isAllowed("certificateAuthorities", allowChanges)) return;
  const own = found.flatMap(({ machine, seen }) => [
    machine.hostname,
    ...(seen.state === "configured" ? [seen.identity.hostname, seen.identity.nodename] : []),
  ]);
  const known = new Set(own.filter((name) => name !== undefined).map(shortName));
  const controlPlanes = found.filter(({ seen }) => seen.state === "configured" && seen.hasEtcdData);
  const peers = controlPlanes.map(({ machine }) => machine);
  const names = [...new Set((await liveMachines(operation, peers, question.health)).map(shortName))];
  const strangers = names.filter((name) => !known.has(name));
  if (strangers.length === 0) return;
  const rest = strangers.length > MOST_NAMED ? [`${strangers.length - MOST_NAMED} more`] : [];
  const list = [...strangers.slice(0, MOST_NAMED), ...rest].join(", ");
  const message = `the cluster has machines that this Cluster does not run (${list}), and several stages of a rotation in one run would cut them off`;
  refuseUnlessAllowed(
    [{ change: "certificateAuthorities", message, otherwise: HOW_TO_ROTATE_BY_STAGES }],
    allowChanges,
  );
}

/** Those that Talos's discovery lists, and the Nodes that are ready. */
async function liveMachines(operation: Operation, controlPlanes: readonly Peer[], health: HealthLevel) {
  const [first] = controlPlanes;
  if (!first) return [];
  const members = (await ifAnswered(operation.connect(first).members(BRIEFLY))) ?? [];
  const hostnames = members.map(({ hostname }) => hostname);
  if (!usesKubernetes(health)) return hostnames;
  try {
    const nodes = await listNodes(await kubernetesOf(operation, controlPlanes));
    return [...hostnames, ...nodes.filter(({ ready }) => ready).map(({ name }) => name)];
  } catch (error) {
    if (error instanceof KubernetesError || error instanceof NotYet) return hostnames;
    throw error;
  }
}
