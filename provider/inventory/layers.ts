import type { Patch } from "../config/patch/input";
import type { Path } from "../core/problem";
import { expandRecipe, RECIPE_NAMES } from "../config/recipes/catalogue";
import type { RecipeName } from "../config/recipes/options";
import { defined, type Expansion, type RecipeTarget, type RecipeContext } from "../config/recipes/recipe";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { formatVersion } from "../core/version";
import type { Findings } from "./findings";
import { namePatches } from "./patches";
import { linksOf } from "./shorthands";
import { find, merge, toTree, toValue, type Tree } from "./tree";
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
  return {
    settings: toTree(defined({ machine, cluster, debug }), at),
    options: toTree(defined(Object.fromEntries(OPTIONS.map((key) => [key, layer[key]]))), at),
    patches: namePatches(layer.patches, [...at, "patches"], findings),
    isIncomplete: typeof given === "string" || isUnknown(layer.staticNetwork),
  };
}

export interface Stack {
  readonly node: string;
  readonly layers: readonly ReadLayer[];
  /** The layers' options, merged. */
  readonly options: Tree;
  /** Absent while a version is unknown or wrong. */
  readonly machine?: RecipeTarget;
  /** What the schematic stands for. */
  readonly installerImage?: string;
  readonly findings: Findings;
}

/**
 * Merges the layers' settings and recipes. A recipe takes effect at the last layer that mentions it, before that
 * layer's `machine` and `cluster`. `patches` holds what recipes add beyond v1alpha1.
 */
export function mergeLayers(stack: Stack): { settings: Tree; patches: Patch[] } {
  // A VIP goes on a link that any layer may have added, also a later one.
  const links = () =>
    stack.layers.some((layer) => layer.isIncomplete) ? UNKNOWN : linksOf(mergeWith(stack, () => UNKNOWN).settings);
  return mergeWith(stack, links);
}

function mergeWith(stack: Stack, links: RecipeContext["links"]): { settings: Tree; patches: Patch[] } {
  const { layers, options, installerImage } = stack;
  const lastToMention = (key: string) => layers.findLast((layer) => find(layer.options, [key]));
  const recipes = RECIPE_NAMES.flatMap((name) => {
    const tree = find(options, [name]);
    return tree ? [{ name, tree, layer: lastToMention(name) }] : [];
  });
  const schematic = find(options, ["schematic"]);

  let settings = toTree({}, []);
  const patches: Patch[] = [];
  for (const layer of layers) {
    for (const { name, tree } of recipes.filter((recipe) => recipe.layer === layer)) {
      const effect = effectOf(name, tree, stack, links);
      settings = effect.settings.reduce(merge, settings);
      patches.push(...effect.patches);
    }
    if (schematic && installerImage && layer === lastToMention("schematic")) {
      settings = merge(settings, toTree({ machine: { install: { image: installerImage } } }, schematic.at, "derived"));
    }
    settings = merge(settings, layer.settings);
  }
  return { settings, patches };
}

interface Effect {
  readonly settings: readonly Tree[];
  readonly patches: readonly Patch[];
}

/** By a recipe's options, then by the kind of machine: most nodes share both. */
const effects = new WeakMap<Tree, Map<string, Effect>>();

function effectOf(
  name: RecipeName,
  options: Tree,
  { machine, findings, node }: Stack,
  links: RecipeContext["links"],
): Effect {
  const key = machine ? `${machine.isControlPlane} ${formatVersion(machine.osVersion)}` : "";
  const known = effects.get(options)?.get(key);
  if (known) return known;

  const { at } = options;
  const report: RecipeContext["report"] = (path, message, fix) => findings.error([...at, ...path], message, fix, node);
  const expansion = machine && expandRecipe(name, toValue(options), { ...machine, links, report });
  const { settings, link, patches = [], directly }: Expansion = expansion ?? { patches: [UNKNOWN] };
  const added = directly ? [...patches, { recipe: "noProxy", options: directly }] : patches;
  const effect = {
    settings: [settings, link && { machine: { network: { interfaces: [link] } } }].flatMap((value) =>
      value ? [toTree(value, at, "derived")] : [],
    ),
    patches: added.map((patch) => ({ name: findings.sourceOf(at).name, patch })),
  };
  if (expansion && name !== "vip")
    effects.set(options, (effects.get(options) ?? new Map<string, Effect>()).set(key, effect));
  return effect;
}
