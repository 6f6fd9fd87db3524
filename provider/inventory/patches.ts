import { isList, isMapping, valueAt, type Value } from "../core/value";
import type { MachineType } from "../config/options";
import { ParsedPatch, type NamedPatch, type Patch } from "../config/patch";
import type { Path, ProblemFields } from "../core/problem";
import { isRecipe } from "../config/recipes";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { isPlainObject, nodeFromObject, type Node } from "../config/yaml";
import { checkOption } from "./check";
import type { Findings } from "./findings";
import { find, itemsOf, leaf, merge, originOf, toTree, toValue, update, type Tree } from "./tree";

const ADMISSION = ["cluster", "apiServer", "admissionControl"];
const INSTALL = ["machine", "install"];

/** `at` is where the inventory has the list. */
export function namePatches(list: unknown, at: Path, findings: Findings): NamedPatch[] {
  const patches = isUnknown(list) ? [UNKNOWN] : Array.isArray(list) ? (list as Patch[]) : [];
  return patches.map((patch, index) => namePatch(patch, [...at, index], findings));
}

/** The patch under a name that tells its layer. One that stands in an inventory file is located there too. */
export function namePatch(patch: Patch, at: Path, findings: Findings): NamedPatch {
  const isNamed = isMapping(patch) && Object.hasOwn(patch, "patch");
  const named = isNamed ? (patch as unknown as NamedPatch) : { patch };
  const name = named.name ? `${named.name} (${findings.layerOf(at)})` : findings.sourceOf(at).name;
  if (!findings.origin || (!isPlainObject(named.patch) && !Array.isArray(named.patch)) || isRecipe(named.patch))
    return { ...named, name };

  const start = isNamed ? [...at, "patch"] : at;
  const root = located(named.patch, (path) => [...start, ...path], findings);
  const areDocuments =
    root.kind === "list" && !root.items.some((item) => item.kind === "map" && item.entries.has("op"));
  return { ...named, name, patch: new ParsedPatch(areDocuments ? root.items : [root]) };
}

/** `origin` tells where the inventory has each part of `value`. */
function located(value: unknown, origin: (path: Path) => Path, findings: Findings): Node {
  const problems: ProblemFields[] = [];
  const node = nodeFromObject(value, (path) => findings.sourceOf(origin(path)), problems);
  for (const { path, message, fix } of problems) findings.error(origin([]), path ? `${path} ${message}` : message, fix);
  return node;
}

/** Most settings are the same for many nodes. */
const mergePatches = new WeakMap<Tree, Node>();

/** The settings as an RFC 7386 patch, in which what has been removed is `null`. */
function toMergePatch(tree: Tree, findings: Findings): Node {
  let node = mergePatches.get(tree);
  if (node) return node;
  if (tree.kind === "section" && !tree.isArguments) {
    const entries = new Map<string, Node>();
    for (const [key, child] of tree.fields) entries.set(key, toMergePatch(child, findings));
    node = { kind: "map", entries, source: findings.sourceOf(tree.at) };
  } else {
    node = located(toValue(tree), (path) => originOf(tree, path), findings);
  }
  mergePatches.set(tree, node);
  return node;
}

/** What a node's merged settings do to the generated config. */
export function settingsPatches(given: Tree, at: Path, findings: Findings): NamedPatch[] {
  const selector = find(given, [...INSTALL, "diskSelector"]);
  const needsNoDisk = selector && !find(given, [...INSTALL, "disk"]);
  const settings = needsNoDisk
    ? merge(given, toTree({ machine: { install: { disk: null } } }, selector.at, "derived"))
    : given;

  const name = findings.sourceOf(at).name;
  const admission = find(settings, ADMISSION);
  const rest = admission?.kind === "keyed" ? update(settings, ADMISSION, () => undefined) : settings;
  const patches: NamedPatch[] = [];
  if (rest.kind === "section" && rest.fields.size > 0) {
    patches.push({ name, format: "merge", patch: new ParsedPatch([toMergePatch(rest, findings)], true) });
  }
  if (admission?.kind === "keyed") {
    const patch = { cluster: { apiServer: { admissionControl: admissionPlugins(admission) } } };
    patches.push({
      name,
      patch: new ParsedPatch([located(patch, (path) => originOf(settings, path), findings)], true),
    });
  }
  return patches;
}

/**
 * Admission plugins merge into the generated PodSecurity under Talos's rules, which keeps kube-system exempt. Naming it
 * again would stop the API server.
 */
function admissionPlugins(plugins: Tree & { kind: "keyed" }): Value[] {
  const withoutGenerated = (list: Tree) => {
    const names = toValue(list);
    return isList(names) && names.some((name) => name !== "kube-system")
      ? leaf(
          names.filter((name) => name !== "kube-system"),
          list.at,
        )
      : undefined;
  };
  const kept = itemsOf(plugins).map((plugin) =>
    valueAt(toValue(plugin), ["name"]) === "PodSecurity"
      ? toValue(update(plugin, ["configuration", "exemptions", "namespaces"], withoutGenerated))
      : toValue(plugin),
  );
  const isRemoved = plugins.items.some(({ key, tree }) => key === "PodSecurity" && toValue(tree) === null);
  return isRemoved ? [...kept, { name: "PodSecurity", $patch: "delete" }] : kept;
}

const RANKS: Readonly<Record<string, number>> = { base: 0, controlplane: 1, worker: 1, classes: 2, nodes: 3 };

/** What only the merged layers show. */
export function checkSettings(settings: Tree, node: { name: string; type: MachineType }, findings: Findings): void {
  const type = find(settings, ["machine", "type"]);
  if (type && toValue(type) !== node.type) {
    findings.error(type.at, `differs from the node's type, ${node.type}`, 'keep only each node\'s "type"', node.name);
  }

  const endpoint = find(settings, ["cluster", "controlPlane", "endpoint"]);
  if (endpoint) checkOption("clusterEndpoint", toValue(endpoint), endpoint.at, findings);

  const [disk, selector] = ["disk", "diskSelector"].map((key) => find(settings, [...INSTALL, key]));
  const rank = (tree: Tree) => RANKS[String(tree.at[0])] ?? 0;
  if (disk && selector && rank(disk) > rank(selector)) {
    const message = `has no effect: Talos prefers the diskSelector from ${findings.layerOf(selector.at)}`;
    findings.warn(disk.at, message, "use the installDisk recipe, or add diskSelector: { $patch: delete }");
  }
}
