// Many resources' plans as one, in which what many nodes share is said once.
import type { Plan, PlanAction } from "./plan";
import { FEWEST_FOR_A_SPARE } from "./quorum";

/** A resource's plan. `node` is the name that its changes go under. */
export interface NodePlanned {
  readonly node: string;
  readonly plan: Plan;
}

export interface Group {
  readonly nodes: readonly string[];
  readonly items: readonly string[];
}

export interface Summary {
  readonly changes: readonly Group[];
  readonly steps: readonly Group[];
  readonly warnings: readonly Group[];
  /** The nodes of each kind of step that a reader must not miss. */
  readonly totals: readonly { readonly title: string; readonly nodes: readonly string[] }[];
}

const TOTALS: readonly (readonly [PlanAction, string])[] = [
  ["upgrade", "Upgrades"],
  ["drain", "Drains"],
  ["reboot", "Reboots"],
  ["etcd-restore", "etcd restores"],
  ["etcd-join", "etcd joins"],
  ["etcd-leave", "etcd leaves"],
  ["wipe", "WIPES"],
];

export function summarise(plans: readonly NodePlanned[]): Summary {
  const steps = plans.flatMap(({ plan }) => plan.steps);
  const nodesOf = (action: PlanAction, possible: true | undefined) => [
    ...new Set(steps.filter((step) => step.action === action && step.possible === possible).map(({ node }) => node)),
  ];
  const totals = TOTALS.flatMap(([action, title]) => {
    const certain = nodesOf(action, undefined);
    const possible = nodesOf(action, true).filter((node) => !certain.includes(node));
    return [
      { title: `${title}, if needed`, nodes: possible },
      { title, nodes: certain },
    ];
  });
  return {
    changes: groupByNodes(plans.flatMap(({ node, plan }) => plan.changes.map((change) => [node, change] as const))),
    steps: groupByNodes(steps.map(({ node, description }) => [node, description])),
    warnings: groupByNodes(
      plans.flatMap(({ plan }) => plan.warnings.map(({ node, message }) => [node, message] as const)),
    ),
    totals: totals.filter(({ nodes }) => nodes.length > 0),
  };
}

/** The changes and the steps under their nodes, and then the totals. */
export function summaryLines({ changes, steps, totals }: Summary): string[] {
  const groups = groupByNodes(
    [...changes, ...steps].flatMap(({ nodes, items }) =>
      nodes.flatMap((node) => items.map((item) => [node, item] as const)),
    ),
  );
  return [
    ...groups.flatMap(({ nodes, items }) => [
      `${listNodes(nodes)}:`,
      ...items.map((item) => item.replace(/^/gm, "  ")),
    ]),
    ...totals.map(({ title, nodes }) => `${title}: ${listNodes(nodes)}`),
  ];
}

/** The warning for a cluster that cannot spare a control plane, if one is to reboot. */
export function outageOf(plans: readonly NodePlanned[], controlPlanes: readonly string[]): string | undefined {
  const rebooting = controlPlanes.filter((name) =>
    plans.some(
      ({ plan }) =>
        plan.steps.some((step) => step.action === "reboot" && step.node === name) &&
        !plan.steps.some(({ action }) => action === "configure"),
    ),
  );
  if (controlPlanes.length >= FEWEST_FOR_A_SPARE || rebooting.length === 0) return undefined;
  const count = controlPlanes.length === 1 ? "one control plane" : "two control planes";
  return `outage: with ${count}, etcd has no quorum and the Kubernetes API is down during the reboot of ${rebooting.join(" and ")}`;
}

/** Gathers the items that the same nodes have. The widest group comes first. */
function groupByNodes(pairs: readonly (readonly [node: string, item: string])[]): Group[] {
  const owners = new Map<string, Set<string>>();
  for (const [node, item] of pairs) owners.set(item, (owners.get(item) ?? new Set<string>()).add(node));
  const groups = new Map<string, { nodes: string[]; items: string[] }>();
  for (const [item, [...nodes]] of owners) {
    const key = JSON.stringify(nodes.toSorted());
    if (!groups.has(key)) groups.set(key, { nodes, items: [] });
    groups.get(key)!.items.push(item);
  }
  return [...groups.values()].sort((a, b) => b.nodes.length - a.nodes.length);
}

/** `cp-1`, or `3 nodes (cp-1, cp-2, cp-3)`. */
export function listNodes(nodes: readonly string[]): string {
  return nodes.length === 1 ? nodes[0]! : `${nodes.length} nodes (${nodes.join(", ")})`;
}
