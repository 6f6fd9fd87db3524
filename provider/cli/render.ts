import type { Command } from "commander";
import type { RenderFlags } from "./render-run";

export function registerRender(program: Command): void {
  program
    .command("render")
    .description("Write each node's config from an inventory, for review in Git.")
    .argument("<inventory>", "an inventory file, or a Kapitan target")
    .requiredOption("--out <dir>", "the folder for NODE.yaml")
    .option("--secrets <file>", "the cluster's secrets.yaml, or a control plane's config")
    .option("--reveal", "write the secrets themselves, in files of mode 0600, not references to them")
    .option("--check", "change nothing, and fail if the folder is out of date")
    .action(async (inventory: string, flags: RenderFlags) => {
      const { runRender } = await import("./render-run.js");
      process.exitCode = runRender(inventory, flags);
    });
}
