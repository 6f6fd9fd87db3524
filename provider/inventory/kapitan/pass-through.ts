import { isList, isMapping, type Value } from "../../core/value";
import { formatPath } from "../../core/problem";
import { emitYaml, nodeAt, toData, type Node } from "../../config/yaml";
import { checkNodeName } from "../check";
import type { Findings } from "../findings";
import { inlinePatch } from "../origin";
import { conceal, concealOperation, concealText, mapText, type Sought } from "../references";
import { toTree, toValue } from "../tree";

/** The files that the generator copies from the inventory: `patches.NAME`, `secrets` and `talosconfig`. */
export function passedThrough(root: Node, findings: Findings): Map<string, (sought?: Sought) => string> {
  const files = new Map<string, (sought?: Sought) => string>();
  const patches = nodeAt(root, ["patches"]);
  for (const [name, node] of patches?.kind === "map" ? patches.entries : []) {
    checkNodeName(name, ["patches", name], findings);
    const patch = withLists(inlinePatch(node));
    files.set(name, (sought) => emitYaml(sought ? concealPatch(patch, sought) : patch));
  }

  const isSecret = {
    secrets: (key: unknown) => key !== "crt",
    talosconfig: (key: unknown) => key === "key" || key === "password",
  };
  for (const name of ["secrets", "talosconfig"] as const) {
    const node = nodeAt(root, [name]);
    const data = node && toData(node);
    if (!data || Object.keys(data).length === 0) continue;
    if (files.has(name))
      findings.warn(["patches", name], `is not written, since "${name}" has the same file`, "rename it");
    const concealed = mapText(data, (text, path) =>
      isSecret[name](path.at(-1)) ? concealText(text, formatPath(path) || name) : text,
    );
    files.set(name, (sought) => emitYaml(sought ? concealed : data));
  }
  return files;
}

/** Keyed maps become lists, and all else stays as it is, directives and nulls included. */
function withLists(patch: Value): Value {
  return isMapping(patch) && patch.kind === undefined ? toValue(toTree(patch, [], "verbatim")) : patch;
}

function concealPatch(patch: Value, sought: Sought): Value {
  if (isList(patch)) return patch.map((item) => concealPatch(item, sought));
  if (!isMapping(patch)) return typeof patch === "string" ? concealText(patch, "patch") : patch;
  return patch.op === undefined ? conceal([patch], sought)[0]! : concealOperation(patch, sought);
}
