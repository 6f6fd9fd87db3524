import type { Command } from "commander";
import type { StatusFlags } from "./status-run";
import { withTalosconfig } from "./talosconfig-flags";

export function registerStatus(program: Command): void {
  withTalosconfig(program.command("status"))
    .description("Show each node of a cluster, and when its certificates expire. Exits with 1 if anything is unwell.")
    .option("--json", "print one JSON object")
    .action(async (flags: StatusFlags) => {
      process.exitCode = await (await import("./status-run.js")).runStatus(flags);
    });
}
