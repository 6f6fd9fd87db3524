// A Cluster's preview: its nodes' reports as one text, in which what many nodes share is said once.
import { printable } from "../../provider/config/diff";
import type { Report } from "../../provider/lifecycle/lifecycle";

export interface NodeReport extends Report {
  readonly name: string;
  readonly controlPlane: boolean;
}

export function summarise(reports: readonly NodeReport[]): { lines: string[]; warnings: string[] } {
  const changes = groupByNodes(
    reports.map(({ name, changes = [], notes = [] }) => [name, [...changes, ...notes.map(printable)]]),
  );
  const lines = changes.flatMap(({ names, items }) => [
    `${printable(listNames(names))}:`,
    ...items.map((item) => item.replace(/^/gm, "  ")),
  ]);
  const total = (title: string, which: readonly NodeReport[]) =>
    which.length > 0 ? [printable(`${title}: ${listNames(which.map(({ name }) => name))}`)] : [];
  lines.push(
    ...total(
      "Upgrades",
      reports.filter(({ upgrades }) => upgrades),
    ),
    ...total(
      "Reboots",
      reports.filter(({ reboots }) => reboots),
    ),
  );
  const warnings = groupByNodes(reports.map(({ name, warnings = [] }) => [name, warnings])).flatMap(
    ({ names, items }) => items.map((item) => `${listNames(names)}: ${item}`),
  );
  return { lines, warnings: [...warnings, ...outage(reports)] };
}

function outage(reports: readonly NodeReport[]): string[] {
  const controlPlanes = reports.filter(({ controlPlane }) => controlPlane);
  const rebooting = controlPlanes.filter(({ reboots }) => reboots).map(({ name }) => name);
  if (controlPlanes.length >= 3 || rebooting.length === 0) return [];
  const count = controlPlanes.length === 1 ? "one control plane" : "two control planes";
  return [
    `outage: with ${count}, etcd has no quorum and the Kubernetes API is down during the reboot of ${rebooting.join(" and ")}`,
  ];
}

interface Group {
  readonly names: readonly string[];
  readonly items: readonly string[];
}

/** Gathers the items that the same nodes have. The widest group comes first. */
function groupByNodes(nodes: readonly (readonly [name: string, items: readonly string[]])[]): Group[] {
  const owners = new Map<string, Set<string>>();
  for (const [name, items] of nodes) {
    for (const item of items) owners.set(item, (owners.get(item) ?? new Set<string>()).add(name));
  }
  const groups = new Map<string, { names: string[]; items: string[] }>();
  for (const [item, [...names]] of owners) {
    const key = JSON.stringify(names);
    if (!groups.has(key)) groups.set(key, { names, items: [] });
    groups.get(key)!.items.push(item);
  }
  return [...groups.values()].sort((a, b) => b.names.length - a.names.length);
}

/** `cp-1`, or `3 nodes (cp-1, cp-2, cp-3)`. */
function listNames(names: readonly string[]): string {
  return names.length === 1 ? names[0]! : `${names.length} nodes (${names.join(", ")})`;
}
