import { V1ALPHA1 } from "../document";
import { passesUnknown } from "../model/availability";
import { KINDS } from "../model/kinds";
import type { Source } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { isUnknown } from "../../core/unknown";
import { unknownKind } from "../yaml/advice";
import { checkDocument, identify } from "../yaml/check";
import { childNode, describeNode, isUnknownNode, textAt, type ListNode, type Node } from "../yaml/node";
import { directiveOf, splitDirectives } from "./directives";
import type { PatchFormat } from "./input";
import type { ReadOperation, Run, Step, StrategicStep } from "./step";

export interface PatchSettings {
  readonly source: Source;
  readonly format?: PatchFormat;
  readonly document?: string;
}

const OPS: readonly ReadOperation["op"][] = ["add", "remove", "replace", "move", "copy", "test"];

/** The steps that the documents of one patch stand for. */
export function toSteps(documents: readonly Node[], settings: PatchSettings, run: Run): Step[] {
  const roots = documents.filter((root) => root.kind !== "map" || root.entries.size > 0);
  const [first, second] = roots;
  if (!first) return [];
  if (isUnknownNode(first) && !second) return [{ format: "unknown", source: first.source }];
  const format = settings.format ?? (first.kind === "list" ? "json6902" : "strategic");

  if (format === "merge") return roots.flatMap((root) => mergeStep(root, settings, run));
  if (format === "strategic") {
    if (settings.document !== undefined) {
      const fix = 'give the patch a kind and a name, or set format to "merge"';
      run.problems.push({ source: settings.source, message: "only a json6902 or merge patch takes a document", fix });
    }
    return deletionsFirst(roots.flatMap((root) => strategicStep(root, roots.length > 1, run)));
  }
  if (second) {
    const message = "only the first document of an RFC 6902 patch counts";
    run.warnings.push({ source: second.source, message, fix: "remove the ---, or make the rest a patch of its own" });
  }
  if (first.kind === "list") return operationsStep(first, settings, run);
  run.problems.push({
    source: first.source,
    message: `expected a list of operations, but found ${describeNode(first)}`,
  });
  return [];
}

function strategicStep(root: Node, hasOthers: boolean, run: Run): Step[] {
  const { source } = root;
  if (isUnknownNode(root) || isUnknown(textAt(root, "kind"))) return [{ format: "unknown", source }];
  if (hasOthers && root.kind === "map" && root.entries.size === 1 && root.entries.has("version")) return [];
  const identity = identify(root, run);
  if (!identity || root.kind !== "map") return [];
  const { kind, id: document } = identity;

  if (directiveOf(root) !== "delete") {
    const { deletions, body } = splitDirectives(root, document, run.problems);
    const checked = body && checkDocument(body, identity, run.target, run);
    return body && !checked ? [] : [{ format: "strategic", document, kind, source, deletions, body: checked }];
  }
  if (kind === V1ALPHA1) {
    const fix = "put $patch: delete under the field to delete, or give the document's apiVersion and kind";
    run.problems.push({ source, message: "the v1alpha1 document cannot be deleted", fix });
    return [];
  }
  if (!KINDS.has(kind) && !passesUnknown(run.target)) {
    const { message, fix } = unknownKind(kind);
    run.warnings.push({ source, document, message: `${message}, so there is nothing to delete`, fix });
  }
  const isNamed = KINDS.get(kind)?.fields.has("name");
  if (isNamed === (document === kind)) {
    const message = `nothing to delete: a ${kind} has ${isNamed ? "a" : "no"} name`;
    run.warnings.push({ source, document, message, fix: isNamed ? "give the name" : "remove the name" });
  }
  // Talos matches on the API version too, and has no other.
  if (textAt(root, "apiVersion") !== "v1alpha1" && !passesUnknown(run.target)) return [];
  return [{ format: "strategic", document, kind, source, deletesDocument: true, deletions: [] }];
}

/** Talos runs every v1alpha1 deletion of a patch before its one v1alpha1 merge, whichever document holds them. */
function deletionsFirst(steps: Step[]): Step[] {
  const own = steps.filter((step): step is StrategicStep => step.format === "strategic" && step.kind === V1ALPHA1);
  const merges = own.filter(({ body }) => body && [...body.entries.keys()].some((key) => key !== "version"));
  const [merge] = merges;
  if (own.length < 2 || !merge || merges.length > 1) return steps;
  const joined = { ...merge, deletions: own.flatMap((step) => step.deletions) };
  return [joined, ...steps.filter((step) => step.format !== "strategic" || step.kind !== V1ALPHA1)];
}

function mergeStep(root: Node, settings: PatchSettings, run: Run): Step[] {
  const { source } = root;
  const [kind, name] = [textAt(root, "kind"), textAt(root, "name")];
  if (isUnknownNode(root) || isUnknown(kind)) return [{ format: "unknown", source }];
  if (root.kind !== "map") {
    run.problems.push({
      source,
      message: `expected an RFC 7386 patch, which is a map, but found ${describeNode(root)}`,
    });
    return [];
  }
  const document = settings.document ?? (kind && name ? `${kind}/${name}` : kind) ?? V1ALPHA1;
  return [{ format: "merge", document, source, body: root }];
}

function operationsStep(root: ListNode, settings: PatchSettings, run: Run): Step[] {
  const known = run.problems.length;
  const read = root.items.map((item) => readOperation(item, run));
  const operations = read.filter((operation) => operation !== undefined);
  const step: Step = { format: "json6902", document: settings.document ?? V1ALPHA1, source: root.source, operations };
  if (operations.length === read.length && known === run.problems.length) return operations.length > 0 ? [step] : [];
  return [{ format: "unknown", source: root.source }, step];
}

/** `undefined` for an operation that is unsound, or not yet known. */
function readOperation(node: Node, { problems }: Run): ReadOperation | undefined {
  const { source } = node;
  const refuse = (message: string, fix: string, key = "") => {
    problems.push({ source: childNode(node, key)?.source ?? source, message, fix });
    return undefined;
  };
  const [name, path, from] = ["op", "path", "from"].map((key) => textAt(node, key));
  if (isUnknownNode(node) || [name, path, from].some(isUnknown)) return undefined;
  if (name === undefined) {
    const isDocument = ["kind", "machine", "cluster"].some((key) => childNode(node, key));
    const fix = isDocument ? 'part documents with ---, not with "- "' : `give each item an op: ${OPS.join(", ")}`;
    return refuse("a patch that is a list holds RFC 6902 operations, and this item has no op", fix);
  }
  const op = OPS.find((known) => known === name);
  if (!op) {
    const suggestion = name === "delete" ? "remove" : nearest(name, OPS);
    return refuse(
      `unknown op "${name}"`,
      suggestion ? `did you mean "${suggestion}"?` : `use one of ${OPS.join(", ")}`,
      "op",
    );
  }
  const fix = "give a JSON pointer, such as /machine/install/disk";
  if (path === undefined) return refuse(`the ${op} operation has no path`, fix);
  if (from === undefined && (op === "move" || op === "copy")) return refuse(`the ${op} operation has no from`, fix);
  return { op, path, from, value: childNode(node, "value"), source };
}
