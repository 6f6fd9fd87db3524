import { type Config, type Document, documentKind, V1ALPHA1 } from "../document";
import { checkTarget } from "../model";
import { type Patch, type Patched, readPatches, startRun } from "../patch";
import { ConfigError, formatPath, Problem } from "../../core/problem";
import { ClassicPatcher } from "./patcher";
import { withoutValue } from "./paths";
import { type Finding, settle } from "./settle";
import { Translation, type TranslationTarget } from "./translation";

export { ClassicPatcher, type TranslationTarget };

/** Like `applyPatches`, but v1alpha1 settings become the documents that the contract has in their place. */
export function applyClassicPatches(config: Config, patches: readonly Patch[], target: TranslationTarget): Patched {
  checkTarget(target);
  const run = startRun(target);
  const patcher = new ClassicPatcher(config, target, run);
  patcher.applyAll(readPatches(patches, run));
  return patcher.finish();
}

/** Translates every section that the config's v1alpha1 document has, as Kapitan's generator does. */
export function translateConfig(config: Config, given: TranslationTarget): { config: Config; warnings: Problem[] } {
  const target = { ...given, followsGenerator: true };
  const [v1alpha1] = config;
  if (!v1alpha1 || documentKind(v1alpha1) !== V1ALPHA1) return { config, warnings: [] };
  const { sections } = new Translation(config, target);
  const bare: Document = sections
    .flatMap(({ fields }) => Object.values(fields))
    .reduce((rest, path) => withoutValue(rest, path), v1alpha1);
  const start = new Translation(config.with(0, bare), target);
  const after = new Translation(config, target).view();
  const settled = settle(start.absorb({ sections, before: start.view(), after, listsEveryLink: true }));
  const problemOf = ({ path, ...fields }: Finding) => new Problem({ ...fields, path: formatPath(path) || undefined });
  if (settled.errors.length > 0) throw new ConfigError(settled.errors.map(problemOf));
  return { config: settled.config, warnings: settled.warnings.map(problemOf) };
}
