import { printable } from "../config/diff";
import { type ClusterStatus, readStatus } from "../operations/status";
import { EXIT } from "./exit";
import { printJson, printTable, reporting } from "./print";
import type { TalosconfigFlags } from "./talosconfig-flags";
import { namesNoMachine, readTalosconfig } from "./talosconfig-input";

export interface StatusFlags extends TalosconfigFlags {
  readonly json?: boolean;
}

export function runStatus(flags: StatusFlags): Promise<number> {
  return reporting(flags.json, EXIT.usage, async () => {
    const context = await readTalosconfig(flags);
    const { endpoints, nodes = [], fleet = [] } = context;
    if (endpoints.length + nodes.length + fleet.length === 0) throw namesNoMachine(context);
    const status = await readStatus(context, new Date());
    if (flags.json) printJson(status);
    else print(status);
    return status.healthy ? EXIT.fine : EXIT.failed;
  });
}

const yesOrNo = (value: boolean | undefined) => (value === undefined ? "" : value ? "yes" : "no");

function print({ nodes, certificates, problems, notes }: ClusterStatus): void {
  printTable([
    ["NODE", "ADDRESS", "ROLE", "REACHABLE", "TALOS", "KUBERNETES", "ETCD", "PENDING", "UNFINISHED"],
    ...nodes.map((node) => [
      node.name,
      node.address,
      node.role ?? "",
      yesOrNo(node.reachable),
      node.talosVersion ?? "",
      node.kubernetesVersion ?? "",
      node.etcd ?? "",
      yesOrNo(node.pending),
      yesOrNo(node.unfinished),
    ]),
  ]);
  console.log();
  printTable([
    ["CERTIFICATE", "EXPIRES", "DAYS LEFT"],
    ...certificates.map(({ name, expiresAt, daysLeft }) => [name, expiresAt.slice(0, 10), String(daysLeft)]),
  ]);
  const lines = [...notes.map((note) => `note: ${note}`), ...problems.map((problem) => `unwell: ${problem}`)];
  if (lines.length > 0) console.log(`\n${lines.map(printable).join("\n")}`);
}
