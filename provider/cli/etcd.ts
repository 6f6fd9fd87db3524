import type { Command } from "commander";
import type { SnapshotFlags } from "./etcd-run";
import { withTalosconfig } from "./talosconfig-flags";

export function registerEtcd(program: Command): void {
  const snapshot = program
    .command("etcd")
    .description("Back up a cluster's etcd.")
    .command("snapshot")
    .description("Save a snapshot of etcd from a healthy control plane.");
  withTalosconfig(snapshot)
    .requiredOption("-o, --out <file>", "the file to write; one that exists is replaced once the snapshot is whole")
    .option(
      "-r, --recipient <key>",
      "encrypt to this age public key; repeat it for several",
      (key, earlier: string[] = []) => [...earlier, key],
    )
    .option("-n, --node <node>", "the control plane to ask, by name or address (default: the first that can serve)")
    .option("--copy-database", "copy a control plane's database file, which works without quorum")
    .action(async (flags: SnapshotFlags) => {
      process.exitCode = await (await import("./etcd-run.js")).runSnapshot(flags);
    });
}
