import type { Config, Target } from "../document";
import { valueAt } from "../../core/value";
import { ParsedPatch, readPatches, startRun, type Patch, type Patched, type Run } from "../patch";
import { formatPath } from "../../core/problem";
import { ClassicPatcher } from "../translate";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { Version } from "../../core/version";
import { isPlainObject } from "../yaml";
import { expandRecipe, RECIPE_NAMES } from "./catalogue";
import type { RecipePatch } from "./options";
import { completeNoProxy } from "./proxy";
import type { Expansion, RecipeContext } from "./recipe";
import { suggestKey } from "../../core/shape";

export { recipes, type Recipes } from "./catalogue";
export type * from "./options";

export function isRecipe(patch: unknown): patch is RecipePatch {
  return isPlainObject(patch) && Object.hasOwn(patch, "recipe");
}

/** The recipe that a patch is, or holds under a name. */
export function recipeIn(patch: Patch): { recipe: RecipePatch; name?: string } | undefined {
  if (isRecipe(patch)) return { recipe: patch };
  const inner = isPlainObject(patch) && isPlainObject(patch.patch) ? recipeIn(patch.patch) : undefined;
  return inner && { recipe: inner.recipe, name: (patch as { name?: string }).name ?? inner.name };
}

/** Whether the patch takes the contract's form even where other patches are not translated. */
export function isAlwaysTranslated(patch: Patch): boolean {
  return isPlainObject(patch) && patch.patch instanceof ParsedPatch && patch.patch.isAlwaysTranslated;
}

export interface RecipeTarget extends Target {
  readonly contract: Version;
  /** Absent while the config's role is unknown. */
  readonly isControlPlane?: boolean;
  /** Whether the patches that are no recipes are translated too. */
  readonly translate: boolean;
}

/** Like `applyPatches`, for a list that has recipes in it. */
export function applyWithRecipes(config: Config, patches: readonly Patch[], target: RecipeTarget): Patched {
  const { contract, osVersion, isControlPlane } = target;
  const machine = isControlPlane === undefined ? undefined : { talosVersion: contract, osVersion, isControlPlane };
  const run = startRun(target);
  const patcher = new ClassicPatcher(config, target, run);
  const apply = (list: readonly Patch[], translate: boolean) => patcher.applyAll(readPatches(list, run), translate);
  const links = () => (run.incomplete ? UNKNOWN : valueAt(patcher.view(), ["machine", "network", "interfaces"]));

  let noProxy: { name: string; entries: string[] } | undefined;
  const waiting: Patch[] = [];
  for (const [index, patch] of patches.entries()) {
    const { recipe, name = `patches[${index}]` } = recipeIn(patch) ?? {};
    if (!recipe && (target.translate || !isAlwaysTranslated(patch))) {
      waiting.push(patch);
      continue;
    }
    apply(waiting.splice(0), target.translate);
    if (!recipe) {
      apply([patch], true);
      continue;
    }
    const expansion = expand(recipe, name, machine && { ...machine, links }, run);
    apply(expansion ? patchesFor(expansion, name) : [UNKNOWN], true);
    const entries = expansion?.directly;
    if (entries) (noProxy ??= { name, entries: [] }).entries.push(...(isUnknown(entries) ? [UNKNOWN] : entries));
  }
  apply(waiting, target.translate);

  // Only the finished config tells the subnets and addresses that must not go through the proxy.
  if (noProxy) apply([{ name: noProxy.name, patch: completeNoProxy(patcher.finish().config, noProxy.entries) }], true);
  return patcher.finish();
}

function expand(
  { recipe, options }: RecipePatch,
  name: string,
  machine: Omit<RecipeContext, "report"> | undefined,
  { problems }: Run,
) {
  const source = { name };
  if (!RECIPE_NAMES.includes(recipe)) {
    const word = String(recipe);
    problems.push({ source, message: `there is no recipe "${word}"`, fix: suggestKey(word, RECIPE_NAMES) });
    return undefined;
  }
  if (!machine) return undefined;
  return expandRecipe(recipe, options, {
    ...machine,
    report: (path, message, fix) => problems.push({ source, path: formatPath([recipe, ...path]), message, fix }),
  });
}

function patchesFor({ settings, link, patches = [] }: Expansion, name: string): Patch[] {
  return [
    ...(settings ? [{ name, patch: settings, format: "merge" }] : []),
    ...(link ? [{ name, patch: { machine: { network: { interfaces: [link] } } } }] : []),
    ...patches.map((patch) => ({ name, patch })),
  ];
}
