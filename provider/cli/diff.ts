import type { Command } from "commander";
import { type ConfigFlags, withConfigFlags } from "./config-flags";

export function registerDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("List the fields in which two machine configs differ, or those that patches change.")
    .argument("<old>", "a machine config; - is standard input")
    .argument("[new]", "another, to which the patches are applied (default: the old one)");
  withConfigFlags(command)
    .addHelpText("after", "\nExit code: 0 the same, 1 different, 2 bad usage or an input that cannot be read.")
    .action(async (before: string, after: string | undefined, flags: ConfigFlags) => {
      const { runDiff } = await import("./diff-run.js");
      process.exitCode = await runDiff(before, after, flags);
    });
}
