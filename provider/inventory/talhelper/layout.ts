// Decides which layer says each setting and each patch, so that what nodes share is said once.
import { applyPatches } from "../../config/patch";
import { toData } from "../../config/yaml";
import { ConfigError } from "../../core/problem";
import { isList, isMapping, type Mapping, type Value } from "../../core/value";
import { firstDifference } from "./compare";
import type { ImportedPatch } from "./included";
import type { ImportedNode } from "./node";
import type { Scope } from "./talconfig";

interface Leaf {
  readonly path: readonly string[];
  readonly value: Value;
  readonly scope: Scope;
}

export interface PlannedLayer {
  readonly nodes: readonly ImportedNode[];
  readonly settings: Leaf[];
  readonly patches: ImportedPatch[];
}

/** One thing that several nodes may have, and each node's own copy of it. */
interface Shared<T> {
  readonly item: T;
  readonly copies: Map<ImportedNode, T>;
}

const INTERFACES = ["machine", "network", "interfaces"];
const keyOf = (value: unknown) =>
  JSON.stringify(value, (_, part: unknown) => (typeof part === "bigint" ? `${part}n` : part));
const layerOf = (nodes: readonly ImportedNode[]): PlannedLayer => ({ nodes, settings: [], patches: [] });

export class Layout {
  readonly base: PlannedLayer;
  readonly controlplane: PlannedLayer;
  readonly worker: PlannedLayer;
  readonly final: PlannedLayer;
  readonly classes: PlannedLayer[] = [];
  readonly own: Map<ImportedNode, PlannedLayer>;

  constructor(private readonly nodes: readonly ImportedNode[]) {
    this.base = layerOf(nodes);
    this.final = layerOf(nodes);
    this.controlplane = layerOf(nodes.filter((node) => node.isControlPlane));
    this.worker = layerOf(nodes.filter((node) => !node.isControlPlane));
    this.own = new Map(nodes.map((node) => [node, { ...layerOf([node]), patches: [...node.patches] }]));
    this.placeSettings();
    this.placePatches();
    for (const layer of this.classes.filter(isTooSmall)) {
      for (const node of layer.nodes) this.own.get(node)!.settings.push(...layer.settings);
    }
    this.classes = this.classes.filter((layer) => !isTooSmall(layer));
  }

  private placeSettings(): void {
    const all = shared(this.nodes, leavesOf, ({ path, value }) => keyOf([path, value]));
    for (const { item, copies } of all) {
      const nodes = [...copies.keys()];
      const withField = all.flatMap((other) =>
        keyOf(other.item.path) === keyOf(item.path) ? [...other.copies.keys()] : [],
      );
      const layer = this.layerOfMajority(item, nodes, withField) ?? this.layerFor(nodes, item.scope);
      for (const each of layer ? [layer] : nodes.map((node) => this.own.get(node)!)) each.settings.push(item);
    }
  }

  /** A role can hold the value that most of its nodes have, if each of the others replaces it with its own. */
  private layerOfMajority(leaf: Leaf, nodes: readonly ImportedNode[], withField: readonly ImportedNode[]) {
    const role = nodes[0]!.isControlPlane ? this.controlplane : this.worker;
    const layer = nodes.every((node) => role.nodes.includes(node)) ? role : this.base;
    const isMost = nodes.length < layer.nodes.length && nodes.length * 2 > layer.nodes.length;
    return isMost && !isMapping(leaf.value) && layer.nodes.every((node) => withField.includes(node))
      ? layer
      : undefined;
  }

  /**
   * Every patch starts on its node, in talhelper's order. One that nodes share then moves to a layer, if that leaves
   * their configs as they are. talhelper applies its cluster's patches last, so some can only move to the very end.
   */
  private placePatches(): void {
    const all = shared(
      this.nodes,
      (node) => node.patches,
      ({ written }) => keyOf("file" in written ? written : written.documents.map(toData)),
    );
    const left = all.filter((patch) => {
      const layer = this.layerFor([...patch.copies.keys()], patch.item.scope);
      return layer && !this.move(patch, layer, layer.patches.length);
    });
    for (const patch of left.toReversed()) if (patch.copies.size === this.nodes.length) this.move(patch, this.final, 0);
  }

  private move({ item, copies }: Shared<ImportedPatch>, layer: PlannedLayer, position: number): boolean {
    const moves = [...copies].map(([node, copy]) => {
      const { patches } = this.own.get(node)!;
      return { patches, copy, index: patches.indexOf(copy) };
    });
    layer.patches.splice(position, 0, item);
    for (const { patches, index } of moves) patches.splice(index, 1);
    if (layer.nodes.every((node) => this.isUnchanged(node))) return true;
    layer.patches.splice(position, 1);
    for (const { patches, index, copy } of moves) patches.splice(index, 0, copy);
    return false;
  }

  private isUnchanged(node: ImportedNode): boolean {
    const layers = [this.base, this.controlplane, this.worker, ...this.classes, this.own.get(node)!, this.final];
    const patches = layers.flatMap((layer) => (layer.nodes.includes(node) ? layer.patches : []));
    try {
      return !firstDifference(
        applyPatches(
          node.unpatched,
          patches.map(({ applied }) => applied),
          node.target,
        ).config,
        node.config,
      );
    } catch (error) {
      if (error instanceof ConfigError) return false;
      throw error;
    }
  }

  /** The layer of exactly these nodes. What only control planes have stays theirs, even while there is no worker. */
  private layerFor(nodes: readonly ImportedNode[], scope: Scope): PlannedLayer | undefined {
    if (nodes.length === 1 && scope === "node") return undefined;
    const fits = (layer: PlannedLayer) =>
      layer.nodes.length === nodes.length && nodes.every((node) => layer.nodes.includes(node));
    const roles = [this.controlplane, this.worker];
    const found = [...(scope === "cluster" ? [this.base, ...roles] : [...roles, this.base]), ...this.classes].find(
      fits,
    );
    if (found || nodes.length === 1) return found;
    this.classes.push(layerOf(nodes));
    return this.classes.at(-1);
  }
}

/** Naming a class on each node is no shorter than repeating one plain value. */
function isTooSmall({ settings, patches }: PlannedLayer): boolean {
  return patches.length === 0 && settings.length < 2 && settings.every(({ value }) => typeof value !== "object");
}

/** Groups equal items, in the order of their first appearance. An item that one node has twice makes two groups. */
function shared<T>(
  nodes: readonly ImportedNode[],
  itemsOf: (node: ImportedNode) => readonly T[],
  identify: (item: T) => string,
): Shared<T>[] {
  const groups = new Map<string, Shared<T>>();
  for (const node of nodes) {
    for (const item of itemsOf(node)) {
      let key = identify(item);
      while (groups.get(key)?.copies.has(node)) key += " again";
      if (!groups.has(key)) groups.set(key, { item, copies: new Map() });
      groups.get(key)!.copies.set(node, item);
    }
  }
  return [...groups.values()];
}

function leavesOf({ settings, installer }: ImportedNode): Leaf[] {
  const { schematic, image, entry } = installer;
  const leaves = settings.flatMap(({ path, value, entry: { scope } }): Leaf[] => {
    if (keyOf(path) === keyOf(INTERFACES) && isList(value) && value.length === 1 && isMapping(value[0]))
      return linkLeaves(value[0], scope);
    return [{ path, value: value ?? { $patch: "delete" }, scope }];
  });
  const place = schematic
    ? { path: ["schematic"], value: schematic }
    : { path: ["machine", "install", "image"], value: image };
  return [{ ...place, scope: entry.scope }, ...leaves];
}

/** A node's only interface, field by field. Several stay a list, since layers could put them in another order. */
function linkLeaves(link: Mapping, scope: Scope): Leaf[] {
  const { interface: name = "primary", ...fields } = link;
  const at = [...INTERFACES, name as string];
  const leaves = Object.entries(fields).map(([key, value]) => ({ path: [...at, key], value, scope }));
  return leaves.length > 0 && "interface" in link !== "deviceSelector" in link
    ? leaves
    : [{ path: INTERFACES, value: [link], scope }];
}
