import { equalValues, isList, isMapping, setOwn, type Value } from "../core/value";
import type { Path } from "../core/problem";
import { kernelArgumentList } from "../config/recipes/kernel-arguments";
import type { KernelArguments } from "../config/recipes/options";
import { isUnknown } from "../core/unknown";
import { isPlainObject } from "../config/yaml";
import { LIMITS } from "../config/yaml/limits";
import { KERNEL_ARGUMENTS, KEYED_LISTS, placeOf } from "./keyed";

/** Settings in which every value remembers where the inventory has it. Never changed, so nodes share what they can. */
export type Tree = Leaf | Section | KeyedList;

/** A scalar or a list, which a later layer replaces whole. */
interface Leaf {
  readonly kind: "leaf";
  readonly at: Path;
  readonly value: Value;
  /** It is the key of a keyed map, put into the item's key field. */
  readonly isKey?: true;
  /** It removes what was there. Its value is `null`. */
  readonly isRemoval?: true;
}

interface Section {
  readonly kind: "section";
  readonly at: Path;
  readonly fields: ReadonlyMap<string, Tree>;
  /** It is a map of kernel arguments, and stands for their list. */
  readonly isArguments?: boolean;
}

interface KeyedList {
  readonly kind: "keyed";
  readonly at: Path;
  readonly items: readonly Item[];
  /** It was written as a list, which replaces the earlier one. */
  readonly replaces: boolean;
}

interface Item {
  readonly key: Value | undefined;
  readonly tree: Tree;
}

export const leaf = (value: Value, at: Path): Tree => ({ kind: "leaf", at, value });

/** `{ $patch: delete }`, which removes what earlier layers, or the generated config, have in its place. */
function isRemoval(value: Value): boolean {
  return value === null || (isMapping(value) && value.$patch === "delete");
}

/**
 * - `layer`: what the user wrote in a layer.
 * - `derived`: what a recipe or a shorthand stands for. All of it is located there, and its keyed lists merge by key.
 * - `verbatim`: a patch that is only passed on. Nothing in it is a removal.
 */
type Reading = "layer" | "derived" | "verbatim";

/** `at` is where the inventory has `value`. */
export function toTree(value: Value, at: Path, reading: Reading = "layer", place = ""): Tree {
  const derived = reading === "derived";
  const below = (step: string | number, path = at) => (derived ? at : [...path, step]);
  const removes = (part: Value) => reading !== "verbatim" && isRemoval(part);
  const keyField = isMapping(value) && "$patch" in value ? undefined : KEYED_LISTS.get(place);
  const section = (mapping: Value, path: Path): Tree => {
    if (removes(mapping)) return { kind: "leaf", at: path, value: null, isRemoval: true };
    // What is not data, or contains itself, is refused when it is read as a patch.
    if (!isMapping(mapping) || !isPlainObject(mapping) || path.length > LIMITS.depth) return leaf(mapping, path);
    const fields = new Map<string, Tree>();
    for (const [key, child] of Object.entries(mapping)) {
      if (child !== undefined) fields.set(key, toTree(child, below(key, path), reading, placeOf(place, key)));
    }
    return { kind: "section", at: path, fields, isArguments: place === KERNEL_ARGUMENTS && !("$patch" in mapping) };
  };

  if (keyField && isList(value)) {
    const items = value.map((item, index) => ({
      key: isMapping(item) ? item[keyField] : undefined,
      tree: section(item, below(index)),
    }));
    return { kind: "keyed", at, items, replaces: !derived };
  }
  if (keyField && isMapping(value)) {
    const items = Object.entries(value).map(([name, item]) => {
      const key = keyField === "vlanId" && /^\d+$/.test(name) ? Number(name) : name;
      return { key, tree: withKey(section(item, below(name)), keyField, key) };
    });
    return { kind: "keyed", at, items, replaces: false };
  }
  return section(value, at);
}

/** The key is only a default, and comes first, as Talos writes it. */
function withKey(item: Tree, field: string, key: Value): Tree {
  if (item.kind !== "section") return item;
  return {
    ...item,
    fields: new Map<string, Tree>([[field, { kind: "leaf", at: item.at, value: key, isKey: true }], ...item.fields]),
  };
}

/** Maps merge, lists replace, and keyed maps merge by key. */
export function merge(earlier: Tree | undefined, later: Tree): Tree {
  if (!earlier || later.kind === "leaf" || (later.kind === "keyed" && later.replaces)) return later;
  if (earlier.kind === "section" && later.kind === "section") {
    const fields = new Map(earlier.fields);
    for (const [key, child] of later.fields) {
      if (!("isKey" in child && fields.has(key))) fields.set(key, merge(fields.get(key), child));
    }
    return { ...later, fields };
  }
  if (earlier.kind === "keyed" && later.kind === "keyed") {
    const items = [...earlier.items];
    for (const item of later.items) {
      const index = earlier.items.findIndex((other) => isSameItem(other, item));
      const old = items[index];
      if (old) items[index] = { key: old.key ?? item.key, tree: merge(old.tree, item.tree) };
      else items.push(item);
    }
    return { ...later, items };
  }
  // What is merged into an unknown value is unknown too.
  return earlier.kind === "leaf" && isUnknown(earlier.value) ? earlier : later;
}

function isSameItem(a: Item, b: Item): boolean {
  if (a.key !== undefined && a.key === b.key) return !isUnknown(a.key);
  const [first, second] = [a, b].map(({ tree }) => find(tree, ["deviceSelector"]));
  return first !== undefined && second !== undefined && equalValues(toValue(first), toValue(second));
}

const isRemoved = (tree: Tree) => tree.kind === "leaf" && tree.isRemoval === true;

export function itemsOf(tree: Tree | undefined): Tree[] {
  return tree?.kind === "keyed" ? tree.items.map((item) => item.tree).filter((item) => !isRemoved(item)) : [];
}

/** The tree at `path`, unless it has been removed. */
export function find(root: Tree | undefined, path: readonly string[]): Tree | undefined {
  let tree = root;
  for (const key of path) tree = tree?.kind === "section" ? tree.fields.get(key) : undefined;
  return tree && isRemoved(tree) ? undefined : tree;
}

export function valueIn(root: Tree | undefined, path: readonly string[]): Value | undefined {
  const tree = find(root, path);
  return tree && toValue(tree);
}

/** Changes what is at `path`, where `*` stands for every item of a keyed list. `undefined` takes it out. */
export function update(tree: Tree, [step, ...rest]: readonly string[], change: (tree: Tree) => Tree | undefined): Tree {
  const next = (child: Tree) => (rest.length > 0 ? update(child, rest, change) : change(child));
  if (tree.kind === "keyed" && step === "*") {
    const items = tree.items.map(({ key, tree }) => ({ key, tree: isRemoved(tree) ? tree : next(tree) }));
    return { ...tree, items: items.filter((item): item is Item => item.tree !== undefined) };
  }
  const child = tree.kind === "section" && step !== undefined ? tree.fields.get(step) : undefined;
  if (tree.kind !== "section" || step === undefined || !child) return tree;
  const changed = next(child);
  if (changed === child) return tree;
  const fields = new Map(tree.fields);
  if (changed) fields.set(step, changed);
  else fields.delete(step);
  return { ...tree, fields };
}

const values = new WeakMap<Tree, Value>();

/** Plain data, with what has been removed left out. */
export function toValue(tree: Tree): Value {
  if (tree.kind === "leaf") return tree.value;
  let value = values.get(tree);
  if (value === undefined) values.set(tree, (value = build(tree)));
  return value;
}

function build(tree: Section | KeyedList): Value {
  if (tree.kind === "keyed") return itemsOf(tree).map(toValue);
  const result: Record<string, Value> = {};
  for (const [key, child] of tree.fields) {
    // For a link that is picked by its hardware, the map's key is only a label.
    const isLabel = "isKey" in child && find(tree, ["deviceSelector"]) !== undefined;
    if (!isLabel && !isRemoved(child)) setOwn(result, key, toValue(child));
  }
  return tree.isArguments ? kernelArgumentList(result as KernelArguments) : result;
}

/** Where the inventory has the value that `toValue` puts at `path`, or else the nearest value around it. */
export function originOf(tree: Tree, path: Path): Path {
  const [step, ...rest] = path;
  if (step === undefined) return tree.at;
  if (tree.kind === "leaf") return [...tree.at, ...path];
  const children = tree.kind === "keyed" ? itemsOf(tree) : [...tree.fields.values()].filter((item) => !isRemoved(item));
  const child = typeof step === "number" ? children[step] : tree.kind === "section" && tree.fields.get(step);
  return child ? originOf(child, rest) : tree.at;
}
