// The commands that read what `pulumi` has printed.
import type { Command } from "commander";

export function registerPlan(program: Command): void {
  program
    .command("plan")
    .description("Print the plans in the output of `pulumi preview --json` as Markdown, for a pull request.")
    .argument("[file]", "that output; - is standard input", "-")
    .addHelpText("after", "\nExit code: 0 printed, 1 the preview failed or the input is no preview, 2 bad usage.")
    .action(async (file: string) => {
      process.exitCode = await (await import("./pulumi-output-run.js")).runPlan(file);
    });
}

export function registerSecrets(program: Command): void {
  program
    .command("secrets")
    .description("Take a cluster's secrets.yaml out of the output of `pulumi stack export --show-secrets`.")
    .argument("<id>", "the id of the secrets, as the error or the warning gives it")
    .argument("[file]", "that output; - is standard input", "-")
    .requiredOption("--out <file>", "the file to write, which must not exist")
    .action(async (id: string, file: string, { out }: { out: string }) => {
      process.exitCode = await (await import("./pulumi-output-run.js")).runSecrets(id, file, out);
    });
}
