import { formatValue, listing, printable } from "../config/diff";
import { V1ALPHA1 } from "../config/document";
import { equalValues, type Value } from "../core/value";
import { formatPath, formatSource, type Source } from "../core/problem";
import { shownValue } from "../config/redact";
import { mapText, unhide } from "../inventory/references";
import { secrecyOf } from "./config-input";
import { EXIT } from "./exit";
import { type Field, parseField } from "./explain-path";
import { loadSubject, type Subject, type ExplainFlags } from "./explain-subject";
import { printJson, reporting } from "./print";

interface Step {
  readonly source: Source;
  readonly action: "set" | "overrode" | "changed" | "removed" | "kept";
  readonly before?: Value;
  readonly after?: Value;
}

/** Returns the exit code. */
export function runExplain(file: string, path: string, flags: ExplainFlags): Promise<number> {
  return reporting(flags.json, EXIT.failed, async () => {
    const subject = await loadSubject(file, flags);
    const configs = [subject.config, ...subject.history.changes.map(({ before }) => before)];
    const asked = parseField(path, configs);
    const landing = subject.landingOf?.(asked);
    const field = landing ? parseField(landing, configs) : asked;
    const secrecy = flags.reveal ? undefined : secrecyOf(configs, subject.secrecy);
    const show = (value: Value | undefined) =>
      value === undefined ? undefined : shownValue(mapText(value, unhide), field.kind, field.path, secrecy);
    const steps = stepsOf(subject, field).map((step) => ({
      ...step,
      before: show(step.before),
      after: show(step.after),
    }));
    const value = steps.at(-1)?.after;
    const replacements = value === undefined ? (subject.replacementsOf?.(field) ?? []) : [];
    const see = replacements.length > 0 ? replacements : undefined;
    if (flags.json) printJson({ document: field.document, path: formatPath(field.path), value, steps, see });
    else console.log(linesOf(field, steps, see).map(printable).join("\n"));
    return steps.length > 0 ? EXIT.fine : EXIT.failed;
  });
}

/** Oldest first. */
function stepsOf(subject: Subject, field: Field): Step[] {
  const { original, writes } = subject.history.explain(field.document, field.path);
  const sources = new Set(writes.map(({ source }) => formatSource(source)));
  const overridden = (subject.earlierWrites?.(field) ?? []).filter(({ source }) => !sources.has(formatSource(source)));
  const all = [
    ...(original === undefined ? [] : [{ source: subject.origin(field), after: original }]),
    ...overridden,
    ...writes,
  ];
  return all.map(({ source, after }, index) => {
    const before = all[index - 1]?.after;
    return { source, action: actionOf(before, after), before, after };
  });
}

function actionOf(before: Value | undefined, after: Value | undefined): Step["action"] {
  if (equalValues(before, after)) return "kept";
  if (before === undefined) return "set";
  if (after === undefined) return "removed";
  return typeof after === "object" ? "changed" : "overrode";
}

function linesOf({ document, path }: Field, steps: readonly Step[], see?: readonly string[]): string[] {
  if (see) {
    const sources = steps.map(({ source }) => `  named by ${formatSource(source)}`);
    return [`on this contract, documents take the place of ${formatPath(path)}: see ${see.join(", ")}`, ...sources];
  }
  const label = (at: string) => (document === V1ALPHA1 && at ? at : `${document} ${at}`.trimEnd());
  const [at, value] = [formatPath(path), steps.at(-1)?.after];
  const head = value === undefined ? [`${label(at)} is not set`] : listing("=", value, at, label);
  return [...head, ...steps.map((step, index) => `  ${index + 1}. ${formatSource(step.source)}: ${describe(step)}`)];
}

function describe({ action, before = null, after = null }: Step): string {
  const [from, to] = [formatValue(before), formatValue(after)];
  if (action === "overrode") return `overrode ${from} with ${to}`;
  if (action === "removed") return `removed ${from}`;
  return action === "kept" ? "named it, and changed nothing" : `${action} it to ${to}`;
}
