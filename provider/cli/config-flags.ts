import { type Command, InvalidArgumentError } from "commander";
import { tryParseVersion, type Version } from "../core/version";

/** What `validate`, `diff` and `explain` have in common. */
export interface ConfigFlags {
  readonly patch?: readonly string[];
  readonly osVersion?: Version;
  readonly allowUnknownVersion?: boolean;
  readonly json?: boolean;
  readonly reveal?: boolean;
}

/** `osDefault` says what stands in for `--os-version`. */
export function withConfigFlags(command: Command, osDefault = "the newest known"): Command {
  const collect = (patch: string, earlier: string[] = []) => [...earlier, patch];
  return command
    .option("-p, --patch <patch>", "a patch file, or a patch itself; may be repeated", collect)
    .option("--os-version <version>", `the Talos release that reads the config (default: ${osDefault})`, version)
    .option("--allow-unknown-version", "accept a newer release, and pass its kinds and fields through")
    .option("--json", "print JSON")
    .option("--reveal", "show secrets");
}

function version(text: string): Version {
  const parsed = tryParseVersion(text);
  if (!parsed) throw new InvalidArgumentError("Give a version such as v1.12 or v1.12.6.");
  return parsed;
}
