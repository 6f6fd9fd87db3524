import { type Command, Option } from "commander";
import type { TranslateFlags } from "./translate-run";

export function registerTranslate(program: Command): void {
  program
    .command("translate")
    .description("Rewrite a patch of v1alpha1 fields into the documents that a contract has in their place.")
    .argument("<patch>", "a strategic merge patch or an RFC 6902 patch")
    .option("--talos-version <version>", "the config contract (default: --os-version, else the newest known)")
    .option("--os-version <version>", "the release on the machines (default: the contract)")
    .addOption(
      new Option("--machine-type <type>", "(default: the type that the patch sets, else controlplane)").choices([
        "controlplane",
        "worker",
      ]),
    )
    .option(
      "--after <patch>",
      "a patch that is applied before this one; repeat it for several",
      (file, all: string[] = []) => [...all, file],
    )
    .option("--kubernetes-version <version>", "your config's, for a component that stays in v1alpha1")
    .option("--install-disk <disk>", "your config's, for a patch that changes the installation")
    .option("--install-image <image>", "your config's, for a patch that changes the installation")
    .option("-o, --out <file>", "write the result to this file")
    .addOption(new Option("-i, --in-place", "write the result over the patch").conflicts("out"))
    .option("--json", "print the result and the warnings as JSON")
    .action(async (file: string, flags: TranslateFlags) => {
      (await import("./translate-run.js")).translateFile(file, flags);
    });
}
