import { randomUUID } from "node:crypto";
import { diffRevealed, diffViews, formatChanges, printable } from "../config/diff";
import { viewOf } from "../config/redact";
import { mapText, unhide } from "../inventory/references";
import type { ConfigFlags } from "./config-flags";
import { Inputs, loadPatched, secrecyOf, targetOf } from "./config-input";
import { EXIT, UsageError } from "./exit";
import { printJson, reporting } from "./print";

/** Returns the exit code. As for diff(1), an input that is no config must not pass for a difference. */
export function runDiff(oldFile: string, newFile: string | undefined, flags: ConfigFlags): Promise<number> {
  if (newFile === undefined && !flags.patch) throw new UsageError("give a second config, or --patch");
  return reporting(flags.json, EXIT.usage, async () => {
    const [inputs, target] = [new Inputs(), targetOf(flags)];
    const first = await inputs.file(oldFile);
    const second = newFile === undefined ? first : await inputs.file(newFile);
    const load = (...args: Parameters<typeof loadPatched>) => {
      try {
        return loadPatched(...args);
      } catch (error) {
        throw inputs.scrubbed(error);
      }
    };
    const before = load(first, [], target);
    const after = load(second, await inputs.patches(flags), target);

    const [from, to] = [mapText(before.config, unhide), mapText(after.config, unhide)];
    const options = { secrecy: secrecyOf([from, to], inputs.secrecy), hashKey: randomUUID() };
    const changes = flags.reveal ? diffRevealed(from, to) : diffViews(viewOf(from, options), viewOf(to, options));
    const warnings = after.warnings.map((warning) => (flags.reveal ? warning : options.secrecy.scrubProblem(warning)));
    if (flags.json) printJson({ changes, warnings });
    else {
      for (const warning of warnings) console.error(printable(`warning: ${String(warning)}`));
      if (changes.length > 0) console.log(formatChanges(changes));
    }
    return changes.length > 0 ? EXIT.failed : EXIT.fine;
  });
}
