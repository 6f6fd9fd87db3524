import { documentId, documentKind, type Config, type Document, type Target } from "../document";
import { isMapping, type Value } from "../../core/value";
import { checkTarget } from "../model/availability";
import { documentType } from "../model/kinds";
import type { StructType } from "../model/types";
import { ConfigError, formatPath, Problem, type Path } from "../../core/problem";
import { nameClashes } from "../validate";
import { discardedSection, withoutKey } from "../yaml/build";
import { History } from "./history";
import type { Patch } from "./input";
import { readPatches } from "./read";
import { applyOperations } from "./rfc6902";
import { applyMergePatch } from "./rfc7386";
import { startRun, type Change, type Run, type Step } from "./step";
import { applyStrategic } from "./strategic";

export interface Patched {
  readonly config: Config;
  readonly warnings: Problem[];
  readonly history: History;
  /** A whole patch is not yet known, so the config may lack what that patch will bring. */
  readonly incomplete: boolean;
}

/** Applies patches in order. Throws a `ConfigError` with all that is wrong in any of them. */
export function applyPatches(config: Config, patches: readonly Patch[], target: Target): Patched {
  checkTarget(target);
  const run = startRun(target);
  const changes: Change[] = [];
  for (const step of readPatches(patches, run)) changes.push(applyStep(changes.at(-1)?.after ?? config, step, run));
  return finishRun(config, changes, run);
}

/** What is wrong with the step goes to `run`, and its sound parts are applied. */
export function applyStep(config: Config, step: Step, run: Run): Change {
  try {
    if (step.format === "strategic") return applyStrategic(config, step, run);
    if (step.format === "json6902") return applyOperations(config, step, run);
    if (step.format === "merge") return applyMergePatch(config, step, run);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    run.problems.push(...error.problems);
  }
  run.incomplete = true;
  return { before: config, after: config, source: step.source, locate: () => undefined };
}

/** The outcome of `changes` to the config `original`, or the run's problems as a `ConfigError`. */
export function finishRun(original: Config, changes: readonly Change[], run: Run): Patched {
  const last = changes.at(-1)?.after ?? original;
  const untouched = new Set(original);
  const draft = new History(last, changes);
  const config = last.map((document) => (untouched.has(document) ? document : settle(document, draft, run)));
  const history = new History(config, changes);
  if (!run.incomplete && config.some((document) => document.name !== undefined && !untouched.has(document))) {
    run.problems.push(...nameClashes(config, run.target.osVersion, (id, path) => history.locate(id, path)));
  }
  if (run.problems.length > 0) throw new ConfigError(run.problems);
  const warnings = run.warnings.map((warning) => new Problem(warning));
  return { config, warnings, history, incomplete: run.incomplete };
}

/** Enums that are unset, and that Talos would write as a word that it cannot read. */
function unwritable(
  type: StructType,
  value: Value | undefined,
  path: Path,
): { path: Path; values: readonly string[] }[] {
  const found = [];
  for (const [key, field] of isMapping(value) ? type.fields : []) {
    if (!field.always || field.pointer || !isMapping(value)) continue;
    if (field.kind === "struct") found.push(...unwritable(field, value[key], [...path, key]));
    if (field.kind === "enum" && value[key] === undefined) found.push({ path: [...path, key], values: field.values });
  }
  return found;
}

/** What Talos does to a document only when it writes it. Until the last patch, a later one may complete it. */
function settle(document: Document, history: History, run: Run): Document {
  const [kind, id] = [documentKind(document), documentId(document)];
  for (const { path, values } of run.incomplete || run.problems.length > 0
    ? []
    : unwritable(documentType(kind), document, [])) {
    const source = history.locate(id, path.slice(0, -1)) ?? history.locate(id, []);
    run.problems.push({
      source,
      document: id,
      path: formatPath(path),
      message: "is required",
      fix: `give one of ${values.join(", ")}`,
    });
  }
  const key = discardedSection(kind, document);
  if (key !== undefined) {
    const message = "Talos discards this section, since it has no provider and no keys";
    run.warnings.push({ source: history.locate(id, [key]), document: id, path: key, message, fix: "add both" });
  }
  return withoutKey(document, key);
}
