// A Cluster's preview: its nodes' reports as one text.
import { printable } from "../../provider/config/diff";
import type { Report } from "../../provider/lifecycle/lifecycle";
import { groupByNodes, listNames } from "./grouping";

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
