import type { Command } from "commander";
import type { ImportFlags } from "./import-run";

export function registerImport(program: Command): void {
  program
    .command("import")
    .description("Write an inventory from another tool's files.")
    .command("talhelper")
    .description("Write an inventory that renders the same configs as talhelper does.")
    .argument("<talconfig>", "talhelper's talconfig.yaml")
    .requiredOption("--out <dir>", "the folder for inventory.yaml and its patches")
    .option(
      "-e, --env-file <file>",
      "a file of variables; repeat it for several (default: talenv.yaml and talenv.sops.yaml beside talconfig)",
      (files, all: string[] = []) => [...all, ...files.split(",")],
    )
    .option(
      "-s, --secret-file <file>",
      "the cluster's secrets (default: talsecret.sops.yaml or talsecret.yaml beside talconfig)",
    )
    .action(async (talconfig: string, flags: ImportFlags) => {
      (await import("./import-run.js")).runImport(talconfig, flags);
    });
}
