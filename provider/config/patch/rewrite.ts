// RFC 6902 and RFC 7386 know nothing of the model: each rewrites a document as plain data, which is then read anew.
import { documentId, findDocument, type Config, type Document } from "../document";
import type { ProblemFields } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { isUnknown } from "../../core/unknown";
import { loadDocument, v1alpha1First } from "../yaml/load";
import type { Node } from "../yaml/node";
import type { MergeStep, OperationsStep, Run } from "./step";

export function reportMissingDocument(config: Config, step: MergeStep | OperationsStep, run: Run): void {
  if (run.incomplete) return;
  const ids = config.map(documentId);
  const suggestion = nearest(step.document, ids) ?? ids.find((id) => id.startsWith(`${step.document}/`));
  const fix = suggestion ? `did you mean "${suggestion}"?` : `name one of ${ids.join(", ")}`;
  run.problems.push({ source: step.source, message: `the config has no document "${step.document}"`, fix });
}

/** The config with `root` in the place of `old`, or at its end. A `root` that is not sound changes nothing. */
export function rewrite(config: Config, old: Document | undefined, root: Node, run: Run): Config {
  const warnings: ProblemFields[] = [];
  const loaded = loadDocument(root, run.target, { problems: run.problems, warnings });
  // Values that were there before bear the root's place, and their warnings have been given.
  for (const warning of warnings) if (warning.source !== root.source) run.warnings.push(warning);
  if (!loaded) return config;
  const twin = findDocument(config, loaded.id);
  if (twin && twin !== old && !isUnknown(loaded.id)) {
    run.problems.push({ source: root.source, document: loaded.id, message: "the config already has this document" });
    return config;
  }
  return v1alpha1First(old ? config.with(config.indexOf(old), loaded.document) : [...config, loaded.document]);
}
