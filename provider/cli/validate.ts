import { type Command, Option } from "commander";
import { withConfigFlags } from "./config-flags";
import type { ValidateFlags } from "./validate-run";

export function registerValidate(program: Command): void {
  const command = program
    .command("validate")
    .description("Check machine configs as Talos would, and for what is known to break a node.")
    .argument("[file...]", "machine configs; - is standard input")
    .option("-c, --config <file>", "a machine config, as talosctl takes it")
    .addOption(
      new Option("-m, --mode <mode>", "the kind of platform")
        .choices(["metal", "cloud", "container", "metal-agent"])
        .default("metal"),
    )
    .option("--strict", "make Talos's warnings errors");
  withConfigFlags(command, "that of the config's installer image, or else the newest known")
    .addHelpText("after", "\nExit code: 0 valid, 1 invalid, 2 bad usage or a file that cannot be read.")
    .action(async (named: string[], { config, ...flags }: ValidateFlags & { config?: string }) => {
      const files = config === undefined ? named : [config, ...named];
      if (files.length === 0) command.error("error: missing required argument 'file'");
      const { runValidate } = await import("./validate-run.js");
      process.exitCode = await runValidate(files, flags);
    });
}
