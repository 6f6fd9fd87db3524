import type { Command } from "commander";
import type { HardwareFlags } from "./hardware-run";

export function registerHardware(program: Command): void {
  const add = (name: "disks" | "links", description: string, hidden: string) =>
    program
      .command(name)
      .description(description)
      .argument("<node>", "the machine's address, as host or host:port")
      .option("--talosconfig <file>", "for a machine that has a config; one in maintenance mode needs none")
      .option("--endpoint <address>", "a control plane through which to reach a configured machine")
      .option("--fingerprint <base64>", "the certificate fingerprint on the console of a machine in maintenance mode")
      .option("--all", `also list ${hidden}`)
      .option("--json", "print every field, as JSON")
      .action(async (node: string, flags: HardwareFlags) => {
        const { runDisks, runLinks } = await import("./hardware-run.js");
        process.exitCode = await (name === "disks" ? runDisks : runLinks)(node, flags);
      });
  add("disks", "List a machine's disks.", "loop and device-mapper devices").option(
    "--selector <expression>",
    "list the disks that this CEL expression matches, such as \"disk.transport == 'nvme'\"",
  );
  add("links", "List a machine's network links.", "links that are not hardware");
}
