// The types that let a program put an Output anywhere in a patch or a recipe.
import type { ConfigPatch } from "../provider/config/patch";
import { recipes as plainRecipes } from "../provider/config/recipes/catalogue";
import type { RecipeName, RecipeOptions, RecipePatch } from "../provider/config/recipes/options";
import type { DeepInput } from "./inputs/types";

/** A document, a list of documents or of RFC 6902 operations, YAML or JSON text, `patchFile(path)`, or a recipe. */
export type PatchInput = DeepInput<ConfigPatch | RecipePatch>;

export type RecipeInputs = {
  readonly [Name in RecipeName]: true extends RecipeOptions[Name]
    ? (options?: DeepInput<RecipeOptions[Name]>) => RecipePatch
    : (options: DeepInput<NonNullable<RecipeOptions[Name]>>) => RecipePatch;
};

/** Patches that take the right form on each contract: `patches: [recipes.nameservers(["192.0.2.53"])]`. */
export const recipes = plainRecipes as unknown as RecipeInputs;
