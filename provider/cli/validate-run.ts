import { printable } from "../config/diff";
import { type Config, findDocument, V1ALPHA1 } from "../config/document";
import { valueAt } from "../core/value";
import type { Patch } from "../config/patch";
import { ConfigError, type Problem } from "../core/problem";
import { type Mode, validate } from "../config/validate";
import { formatVersion, isNewerThanKnown, NEWEST_TALOS, tryParseVersion, type Version } from "../core/version";
import { UnreadableFileError } from "../clients/files/read";
import type { ConfigFlags } from "./config-flags";
import { type InputFile, Inputs, loadPatched, secrecyOf, targetOf } from "./config-input";
import { EXIT } from "./exit";
import { printJson, reporting } from "./print";

export interface ValidateFlags extends ConfigFlags {
  readonly mode: Mode;
  readonly strict?: boolean;
}

interface Report {
  readonly file: string;
  readonly exitCode: number;
  readonly osVersion?: string;
  readonly errors: readonly Problem[];
  readonly warnings: readonly Problem[];
}

/** Returns the exit code. One bad file does not stop the others from being checked. */
export function runValidate(files: readonly string[], flags: ValidateFlags): Promise<number> {
  return reporting(flags.json, EXIT.failed, async () => {
    const inputs = new Inputs();
    const patches = await inputs.patches(flags);
    const reports: Report[] = [];
    for (const file of files) {
      try {
        reports.push(check(await inputs.file(file), patches, flags, inputs));
      } catch (cause) {
        const error = inputs.scrubbed(cause);
        if (!(error instanceof ConfigError)) throw error;
        const exitCode = error instanceof UnreadableFileError ? EXIT.usage : EXIT.failed;
        reports.push({ file: file === "-" ? "stdin" : file, exitCode, errors: error.problems, warnings: [] });
      }
    }
    if (flags.json) printJson(summary(reports));
    else for (const report of reports) print(report, flags.mode);
    return Math.max(...reports.map(({ exitCode }) => exitCode));
  });
}

function check(file: InputFile, patches: readonly Patch[], flags: ValidateFlags, inputs: Inputs): Report {
  let loaded = loadPatched(file, patches, targetOf(flags));
  if (loaded.hasReferences) {
    const message = "has references in place of its secrets, so no machine takes it";
    const fix = "validate what talos-fleet render --secrets FILE --reveal writes";
    throw new ConfigError([{ source: { name: file.name }, message, fix }]);
  }
  const installed = flags.osVersion ? undefined : installerVersion(loaded.config);
  if (installed) loaded = loadPatched(file, patches, { osVersion: installed });
  const osVersion = flags.osVersion ?? installed ?? NEWEST_TALOS;
  const { locate, isWritten } = loaded;
  const { errors, warnings } = validate(loaded.config, { ...flags, osVersion, locate, isWritten });
  const secrecy = flags.reveal ? undefined : secrecyOf([loaded.original, loaded.config], inputs.secrecy);
  const shown = (problems: Problem[]) => problems.map((problem) => secrecy?.scrubProblem(problem) ?? problem);
  return {
    file: file.name,
    exitCode: errors.length > 0 ? EXIT.failed : EXIT.fine,
    osVersion: formatVersion(osVersion),
    errors: shown(errors),
    warnings: shown([...loaded.warnings, ...warnings]),
  };
}

/** The release that the config installs, if its image is one of Sidero's or the Image Factory's and we know it. */
function installerVersion(config: Config): Version | undefined {
  const image =
    valueAt(findDocument(config, "UnattendedInstallConfig"), ["installer", "image"]) ??
    valueAt(findDocument(config, V1ALPHA1), ["machine", "install", "image"]);
  const tag = typeof image === "string" && /(?:siderolabs\/installer|\/[\da-f]{64}):(v1\.[^@]+)/.exec(image)?.[1];
  const version = tryParseVersion(tag);
  return version && !isNewerThanKnown(version) ? version : undefined;
}

function summary(reports: readonly Report[]) {
  const all = (kind: "errors" | "warnings") =>
    reports.flatMap((report) => report[kind].map((problem) => ({ file: report.file, ...problem })));
  return {
    valid: reports.every(({ errors }) => errors.length === 0),
    errors: all("errors"),
    warnings: all("warnings"),
    files: reports.map(({ file, osVersion, errors }) => ({ file, osVersion, valid: errors.length === 0 })),
  };
}

function print({ file, osVersion, errors, warnings }: Report, mode: Mode): void {
  for (const problem of errors) console.error(printable(`error: ${String(problem)}`));
  for (const problem of warnings) console.error(printable(`warning: ${String(problem)}`));
  const verdict = errors.length > 0 ? "is not valid" : "is valid";
  console.log(printable(`${file} ${verdict}${osVersion ? ` for Talos ${osVersion} in ${mode} mode` : ""}`));
}
