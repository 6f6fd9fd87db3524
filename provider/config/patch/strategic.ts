import { documentId, findDocument, type Config } from "../document";
import { isList, valueAt, type Value } from "../../core/value";
import { childType, documentType } from "../model/kinds";
import type { Type } from "../model/types";
import { formatPath, type Path, type Source } from "../../core/problem";
import { isUnknown } from "../../core/unknown";
import type { Version } from "../../core/version";
import { releaseOf } from "../release";
import { build, buildStruct } from "../yaml/build";
import { v1alpha1First } from "../yaml/load";
import { childNode, isUnknownNode, type ListNode, type Node } from "../yaml/node";
import { applyDeletion } from "./delete";
import { matchItem, Merger } from "./merge";
import type { Change, Run, StrategicStep } from "./step";

function patched(config: Config, step: StrategicStep, run: Run): Config {
  const type = documentType(step.kind);
  // Two names that are not known yet may well differ.
  const index = isUnknown(step.document) ? -1 : config.findIndex((document) => documentId(document) === step.document);
  let document = config[index];
  const [deletion] = step.deletions;
  if (!document && deletion && !run.incomplete && !isUnknown(step.document)) {
    const message = "nothing to delete: the config has no such document";
    const findings = releaseOf(run.target.osVersion).deletesMissingDocument ? run.warnings : run.problems;
    findings.push({
      source: deletion.source,
      document: step.document,
      path: formatPath(deletion.path),
      message,
      fix: "check the kind and the name",
    });
  }
  if (!document)
    return step.body ? v1alpha1First([...config, buildStruct(type, step.body, run.target.osVersion)]) : config;
  if (step.deletesDocument) return config.toSpliced(index, 1);
  for (const deletion of step.deletions) document = applyDeletion(document, deletion, step, run);
  if (step.body) document = new Merger(step.document, run).struct(type, document, step.body);
  return config.with(index, document);
}

/** The item of the patch's list that became, or was merged into, `items[index]`. */
function itemNode(type: Type | undefined, node: ListNode, items: readonly Value[], index: number, os: Version) {
  if (type?.kind !== "list" || !type.keys || node.replace) return node.items[index - items.length + node.items.length];
  const matches = node.items.map((item) => matchItem(type, items, build(type.item, item, os)));
  if (matches.includes(index)) return node.items[matches.lastIndexOf(index)];
  // An item without a key was appended, as were those whose keys are new.
  const appended = node.items.filter((_, at) => matches[at] === -1);
  const later = items.filter((item, at) => at >= index && matchItem(type, items, item) === -1).length;
  return matchItem(type, items, items[index] ?? null) === -1 ? appended[appended.length - later] : undefined;
}

function locate(step: StrategicStep, after: Config, path: Path, os: Version): Source | undefined {
  let node: Node | undefined = step.body;
  let type: Type | undefined = documentType(step.kind);
  let value: Value | undefined = findDocument(after, step.document);
  for (const key of path) {
    if (!node || isUnknownNode(node)) break;
    if (node.kind === "list" && isList(value) && typeof key === "number") node = itemNode(type, node, value, key, os);
    else node = childNode(node, key);
    value = valueAt(value, [key]);
    type = type && childType(type, key);
  }
  if (step.deletesDocument) return step.source;
  const touches = (keys: readonly string[], whole: boolean) =>
    (whole || path.length <= keys.length) && keys.every((key, at) => at >= path.length || path[at] === key);
  return node?.source ?? step.deletions.findLast((deletion) => touches(deletion.path, !deletion.item))?.source;
}

export function applyStrategic(before: Config, step: StrategicStep, run: Run): Change {
  const after = patched(before, step, run);
  run.merged.push(step);
  const os = run.target.osVersion;
  return {
    before,
    after,
    source: step.source,
    locate: (id, path) => (id === step.document ? locate(step, after, path, os) : undefined),
  };
}
