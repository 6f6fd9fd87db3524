#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { withoutPasswords } from "../config/redact/url-secrets";
import { UnreadableFileError } from "../clients/files/read";
import { registerController } from "./controller";
import { registerDiff } from "./diff";
import { registerEtcd } from "./etcd";
import { EXIT, UsageError } from "./exit";
import { registerExplain } from "./explain";
import { registerHardware } from "./hardware";
import { registerImport } from "./import";
import { registerPlan, registerSecrets } from "./pulumi-output";
import { registerRender } from "./render";
import { registerSimulate } from "./simulate";
import { registerStatus } from "./status";
import { registerTranslate } from "./translate";
import { registerValidate } from "./validate";

/** Each adds one command, and loads what that command needs only when it runs. */
const commands: ((program: Command) => void)[] = [
  // One line for each command.
  registerValidate,
  registerDiff,
  registerExplain,
  registerTranslate,
  registerRender,
  registerHardware,
  registerStatus,
  registerEtcd,
  registerImport,
  registerPlan,
  registerSecrets,
  registerSimulate,
  registerController,
];

async function main(): Promise<void> {
  const manifest = readFileSync(require.resolve("../../../package.json"), "utf8");
  const program = new Command("talos-fleet")
    .description("Work with Talos machine configs, running clusters and Pulumi's output, or simulate nodes.")
    .version((JSON.parse(manifest) as { version: string }).version)
    .showHelpAfterError("Add --help for usage.")
    .exitOverride();
  for (const register of commands) register(program);
  await program.parseAsync();
}

function report(error: unknown): number {
  // The argument parser has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.usage;
  console.error(`error: ${withoutPasswords(error instanceof Error ? error.message : String(error))}`);
  return error instanceof UsageError || error instanceof UnreadableFileError ? EXIT.usage : EXIT.failed;
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

main().catch((error: unknown) => {
  process.exitCode = report(error);
});
