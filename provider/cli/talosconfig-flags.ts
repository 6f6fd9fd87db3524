import { type Command, Option } from "commander";

export interface TalosconfigFlags {
  readonly talosconfig: string;
  readonly context?: string;
}

export function withTalosconfig(command: Command): Command {
  const file = new Option("--talosconfig <file>", "the cluster's talosconfig, or - for standard input");
  return command
    .addOption(file.env("TALOSCONFIG").makeOptionMandatory())
    .option("--context <name>", "the context to use (default: the file's current one)");
}
