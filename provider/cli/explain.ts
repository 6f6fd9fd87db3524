import type { Command } from "commander";
import { withConfigFlags } from "./config-flags";
import type { ExplainFlags } from "./explain-subject";

const EXAMPLES = `
Examples:
  talos-fleet explain controlplane.yaml machine.install.disk --patch all.yaml --patch cp-1.yaml
  talos-fleet explain inventory.yaml 'SysctlConfig params["vm.swappiness"]' --node cp-1

Exit code: 0 explained, 1 nothing sets the path or the input is invalid, 2 bad usage or a file that cannot be read.`;

export function registerExplain(program: Command): void {
  const command = program
    .command("explain")
    .description("Say which layer or patch set a field, and what that overrode.")
    .argument("<file>", "a machine config (- is standard input), or with --node an inventory")
    .argument("<path>", "the field, as diff prints it")
    .option("-n, --node <name>", "the inventory's node")
    .option("--secrets <file>", "the cluster's secrets.yaml, for an inventory");
  withConfigFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (file: string, path: string, flags: ExplainFlags) => {
      const { runExplain } = await import("./explain-run.js");
      process.exitCode = await runExplain(file, path, flags);
    });
}
