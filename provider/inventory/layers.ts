import { isMapping, type Mapping, type Value } from "../config/document";
import type { Patch } from "../config/patch/input";
import type { Path } from "../config/problem";
import { expandRecipe, RECIPE_NAMES } from "../config/recipes/catalogue";
import type { RecipeName } from "../config/recipes/options";
import { defined, type Expansion, type Machine, type RecipeContext } from "../config/recipes/recipe";
import { isUnknown, UNKNOWN } from "../config/unknown";
import type { Findings } from "./findings";
import { namePatch } from "./patches";
import { soleLink } from "./shorthands";
import { find, merge, toTree, toValue, valueIn, type Tree } from "./tree";
import type { Layer } from "./types";

/** A checked layer, read once however many nodes use it. */
export interface ReadLayer {
  /** `machine`, `cluster` and `debug`. */
  readonly settings: Tree;
  /** The recipes, the schematic and the versions, which merge before they are put to use. */
  readonly options: Tree;
  readonly patches: readonly Patch[];
  /** The layer, or a part that could add an interface, is not known yet. */
  readonly isIncomplete: boolean;
}

const OPTIONS = [...RECIPE_NAMES, "schematic", "osVersion", "kubernetesVersion"] as const;

export function readLayer(given: Layer | string, at: Path, findings: Findings): ReadLayer {
  const layer: Layer = typeof given === "string" ? { patches: [UNKNOWN] } : given;
  const { machine, cluster, debug } = layer;
  const patches = isUnknown(layer.patches) ? [UNKNOWN] : Array.isArray(layer.patches) ? (layer.patches as Patch[]) : [];
  return {
    settings: toTree(defined({ machine, cluster, debug }), at),
    options: toTree(defined(Object.fromEntries(OPTIONS.map((key) => [key, layer[key]]))), at),
    patches: patches.map((patch, index) => namePatch(patch, [...at, "patches", index], findings)),
    isIncomplete: typeof given === "string" || isUnknown(layer.staticNetwork),
  };
}

export interface Stack {
  readonly node: string;
  readonly layers: readonly ReadLayer[];
  /** The layers' options, merged. */
  readonly options: Tree;
  /** Absent while a version is unknown or wrong. */
  readonly machine?: Machine;
  /** What the schematic stands for. */
  readonly installerImage?: string;
  readonly findings: Findings;
}

/**
 * Merges the layers' settings and recipes. A recipe takes effect at the last layer that mentions it, before that
 * layer's `machine` and `cluster`. `patches` holds what recipes add beyond v1alpha1.
 */
export function mergeLayers(stack: Stack): { settings: Tree; patches: Patch[] } {
  const vip = find(stack.options, ["vip"]);
  const given = vip && toValue(vip);
  const options = isMapping(given) ? given : { ip: given ?? null };
  if (!vip || options.interface || options.deviceSelector) return mergeWith(stack, given);

  // A VIP that names no link goes on the only one, which any layer may have added.
  const without = mergeWith(stack, undefined);
  if (!stack.machine?.isControlPlane) return without;
  const refuse = (has: string, fix: string) => {
    if (stack.layers.some((layer) => layer.isIncomplete)) return;
    stack.findings.error(
      vip.at,
      `names no link, so the node needs exactly one interface, and has ${has}`,
      fix,
      stack.node,
    );
  };
  const link = soleLink(without.settings, refuse, 'add "interface" or "deviceSelector"');
  if (link?.kind !== "section") return without;
  const deviceSelector = valueIn(link, ["deviceSelector"]);
  const choice = deviceSelector ? { deviceSelector } : defined({ interface: valueIn(link, ["interface"]) });
  return mergeWith(stack, { ...options, ...choice });
}

function mergeWith(stack: Stack, vip: Value | undefined): { settings: Tree; patches: Patch[] } {
  const { layers, options, installerImage, findings } = stack;
  const lastToMention = (key: string) => layers.findLast((layer) => find(layer.options, [key]));
  const recipes = RECIPE_NAMES.flatMap((name) => {
    const tree = find(options, [name]);
    const value = name === "vip" ? vip : tree && toValue(tree);
    return tree && value !== undefined ? [{ name, at: tree.at, value, layer: lastToMention(name) }] : [];
  });
  const schematic = find(options, ["schematic"]);

  let settings = toTree({}, []);
  const patches: Patch[] = [];
  const add = (value: Mapping, at: Path) => (settings = merge(settings, toTree(value, at, "derived")));
  for (const layer of layers) {
    for (const { name, at, value } of recipes.filter((recipe) => recipe.layer === layer)) {
      const expansion = expand(name, value, at, stack);
      if (expansion?.settings) add(expansion.settings, at);
      if (expansion?.link) add({ machine: { network: { interfaces: [expansion.link] } } }, at);
      const added: Patch[] = [...(expansion?.patches ?? [])];
      if (expansion?.directly) added.push({ recipe: "noProxy", options: expansion.directly });
      for (const patch of expansion ? added : [UNKNOWN]) patches.push({ name: findings.sourceOf(at).name, patch });
    }
    if (schematic && installerImage && layer === lastToMention("schematic")) {
      add({ machine: { install: { image: installerImage } } }, schematic.at);
    }
    settings = merge(settings, layer.settings);
  }
  return { settings, patches };
}

function expand(name: RecipeName, options: Value, at: Path, { machine, findings, node }: Stack): Expansion | undefined {
  if (!machine) return undefined;
  const report: RecipeContext["report"] = (path, message, fix) => findings.error([...at, ...path], message, fix, node);
  return expandRecipe(name, options, { ...machine, report });
}
