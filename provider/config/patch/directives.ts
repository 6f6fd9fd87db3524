import { formatPath, type Path, type ProblemFields } from "../../core/problem";
import { textAt, type ListNode, type MapNode, type Node } from "../yaml/node";
import type { Deletion } from "./step";

const DIRECTIVE = "$patch";

export const directiveOf = (node: Node): string | undefined => textAt(node, DIRECTIVE);

/**
 * Takes the directives out of a document: deletions go to a list, and `replace` becomes a mark on its map or list.
 * As in Talos, a map or list that held only deletions goes too, so there may be no body left.
 */
export function splitDirectives(root: MapNode, document: string, problems: ProblemFields[]) {
  const deletions: Deletion[] = [];
  const path: (string | number)[] = [];
  const refuse = ({ source }: Node, message: string, fix: string) =>
    problems.push({ source, document, path: formatPath(path), message, fix });

  function remove(node: MapNode): undefined {
    const isItem = typeof path.at(-1) === "number";
    const keys: Path = isItem ? path.slice(0, -1) : [...path];
    const [key, value] = [...node.entries].find(([name]) => name !== DIRECTIVE) ?? [];
    if (!keys.every((step) => typeof step === "string")) {
      const fix = "use $patch: replace on the item or on the list inside it, or an RFC 6902 remove";
      refuse(node, "$patch: delete cannot reach inside a list item", fix);
    } else if (!isItem) deletions.push({ path: keys, source: node.source });
    else if (key !== undefined && value) deletions.push({ path: keys, item: { key, value }, source: node.source });
    else refuse(node, "$patch: delete does not say which item", "add a field of the item beside it, such as its name");
    return undefined;
  }

  function child(step: string | number, node: Node): Node | undefined {
    if (node.kind === "scalar") return node;
    path.push(step);
    const stripped = node.kind === "list" ? list(node) : directiveOf(node) === "delete" ? remove(node) : map(node);
    path.pop();
    return stripped;
  }

  function map(node: MapNode): MapNode | undefined {
    const replace = directiveOf(node) === "replace";
    const entries = new Map<string, Node>();
    for (const [key, value] of node.entries) {
      const stripped = replace && key === DIRECTIVE ? undefined : child(key, value);
      if (stripped) entries.set(key, stripped);
    }
    return entries.size > 0 || node.entries.size === 0 || replace ? { ...node, entries, replace } : undefined;
  }

  function list(node: ListNode): ListNode | undefined {
    const items: Node[] = [];
    let replace = false;
    for (const [index, item] of node.items.entries()) {
      if (item.kind === "map" && item.entries.size === 1 && directiveOf(item) === "replace") {
        if (index > 0) refuse(item, "$patch: replace must be the list's first item", "move it to the top of the list");
        replace = true;
      } else {
        const stripped = child(index, item);
        if (stripped) items.push(stripped);
      }
    }
    return items.length > 0 || node.items.length === 0 || replace ? { ...node, items, replace } : undefined;
  }

  const body = map(root);
  return { deletions, body };
}
