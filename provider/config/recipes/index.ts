import type { Config } from "../document";
import type { NamedPatch, Patch } from "../patch/input";
import { ConfigError, formatPath, type ProblemFields } from "../problem";
import { isUnknown, UNKNOWN } from "../unknown";
import { isPlainObject } from "../yaml";
import { expandRecipe, RECIPE_NAMES } from "./catalogue";
import type { RecipePatch } from "./options";
import { completeNoProxy } from "./proxy";
import type { Machine } from "./recipe";
import { suggestKey } from "./shape";

export { recipes, type Recipes } from "./catalogue";
export type * from "./options";

export function isRecipe(patch: unknown): patch is RecipePatch {
  return isPlainObject(patch) && Object.hasOwn(patch, "recipe");
}

/**
 * Calls `apply` with each recipe replaced by the patches that it stands for. `machine` is absent while its role or its
 * contract is unknown.
 */
export function withRecipes<Result extends { readonly config: Config }>(
  patches: readonly Patch[],
  machine: Machine | undefined,
  apply: (patches: readonly Patch[]) => Result,
): Result {
  const problems: ProblemFields[] = [];
  const noProxy: { name: string; entries: readonly string[] }[] = [];

  function expand({ recipe, options }: RecipePatch, name: string): Patch[] {
    const source = { name };
    if (!RECIPE_NAMES.includes(recipe)) {
      const word = String(recipe);
      problems.push({ source, message: `there is no recipe "${word}"`, fix: suggestKey(word, RECIPE_NAMES) });
      return [UNKNOWN];
    }
    const expansion =
      machine &&
      expandRecipe(recipe, options, {
        ...machine,
        report: (path, message, fix) => problems.push({ source, path: formatPath([recipe, ...path]), message, fix }),
      });
    if (!expansion) return [UNKNOWN];
    const { settings, link, patches = [], directly } = expansion;
    if (directly) noProxy.push({ name, entries: directly });
    return [
      ...(settings ? [translated({ name, patch: settings, format: "merge" })] : []),
      ...(link ? [translated({ name, patch: { machine: { network: { interfaces: [link] } } } })] : []),
      ...patches.map((patch) => ({ name, patch })),
    ];
  }

  const expanded = patches.flatMap((patch, index): Patch[] => {
    const named = isPlainObject(patch) && isRecipe(patch.patch) ? (patch as unknown as NamedPatch) : { patch };
    return isRecipe(named.patch) ? expand(named.patch, named.name ?? `patches[${index}]`) : [patch];
  });

  let result: Result;
  try {
    result = apply(expanded);
  } catch (error) {
    throw error instanceof ConfigError ? new ConfigError([...problems, ...error.problems]) : error;
  }
  if (problems.length > 0) throw new ConfigError(problems);
  const [first] = noProxy;
  if (!first) return result;
  // Only the finished config tells the subnets and addresses that must not go through the proxy.
  const entries = noProxy.flatMap(({ entries }) => (isUnknown(entries) ? [UNKNOWN] : entries));
  return apply([...expanded, translated({ name: first.name, patch: completeNoProxy(result.config, entries) })]);
}

const translated = (patch: NamedPatch): Patch => ({ ...patch, translate: true });
