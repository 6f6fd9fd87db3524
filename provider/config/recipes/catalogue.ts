import { isUnknown } from "../../core/unknown";
import { installDisk, kernelArguments } from "./install";
import { allowSchedulingOnControlPlanes, cloudController, cni } from "./kubernetes";
import { nameservers, staticNetwork, timeServers, vip } from "./network";
import type { RecipeName, RecipeOptions, RecipePatch } from "./options";
import { httpProxy, noProxy } from "./proxy";
import type { Expansion, Recipe, RecipeContext, RecipeFor } from "./recipe";
import { registryMirrors, trustedRoots } from "./registries";
import { conform } from "../../core/shape";

/** In the order in which one layer's recipes take effect. */
export const RECIPES: { readonly [Name in RecipeName]: RecipeFor<Name> } = {
  allowSchedulingOnControlPlanes,
  nameservers,
  staticNetwork,
  vip,
  timeServers,
  httpProxy,
  noProxy,
  registryMirrors,
  trustedRoots,
  installDisk,
  kernelArguments,
  cni,
  cloudController,
};

export const RECIPE_NAMES = Object.keys(RECIPES) as readonly RecipeName[];

/** One function for each recipe. Those that are switches may be called without an argument, which turns them on. */
export type Recipes = {
  readonly [Name in RecipeName]: true extends RecipeOptions[Name]
    ? (options?: RecipeOptions[Name]) => RecipePatch
    : (options: NonNullable<RecipeOptions[Name]>) => RecipePatch;
};

/** Recipes as patches: `patches: [recipes.nameservers(["192.0.2.53"])]`. */
export const recipes = Object.fromEntries(
  RECIPE_NAMES.map((recipe) => [recipe, (...[options = true]: unknown[]) => ({ recipe, options })]),
) as unknown as Recipes;

/** Checks a recipe's options and expands it. Options that are refused, or wholly unknown, give `undefined`. */
export function expandRecipe(name: RecipeName, given: unknown, context: RecipeContext): Expansion | undefined {
  const recipe = RECIPES[name] as Recipe<unknown>;
  let refused = false;
  const report: RecipeContext["report"] = (...problem) => {
    refused = true;
    context.report(...problem);
  };
  const options = conform(given, recipe.shape, [], { report });
  if (given === undefined || given === null) report([], "is required");
  if (refused || isUnknown(options)) return undefined;
  const expansion = recipe.expand(options, { ...context, report });
  return refused ? undefined : expansion;
}
