import { findDocument, type Config } from "../document";
import { nodeFromObject } from "../yaml/from-object";
import { isNullNode, isUnknownNode, nodeAt, type Node } from "../yaml/node";
import { reportMissingDocument, rewrite } from "./rewrite";
import type { Change, MergeStep, Run } from "./step";

function merge(left: Node | undefined, right: Node): Node {
  if (right.kind !== "map") return right;
  if (left && isUnknownNode(left)) return left;
  const entries = new Map(left?.kind === "map" ? left.entries : []);
  for (const [key, node] of right.entries) {
    if (isNullNode(node)) entries.delete(key);
    else entries.set(key, merge(entries.get(key), node));
  }
  return { ...right, entries };
}

/** Maps merge, `null` removes, and all else replaces. */
export function applyMergePatch(before: Config, step: MergeStep, run: Run): Change {
  const { source, body } = step;
  const document = findDocument(before, step.document);
  let after = before;
  if (!document && !body.entries.has("kind")) reportMissingDocument(before, step, run);
  else {
    const own = { ...source };
    const merged = merge(document && nodeFromObject(document, own, []), body);
    after = rewrite(before, document, { ...merged, source: own }, run);
  }
  return {
    before,
    after,
    source,
    locate: (id, path) => (id === step.document ? nodeAt(body, path)?.source : undefined),
  };
}
