import { followingRotation } from "./authorities";
import type { Config, Target } from "./document";
import { contractOf } from "./generate/contract";
import { hostnamePatch } from "./generate/hostname";
import type { RenderOptions } from "./options";
import { optionProblems } from "./options-check";
import { applyPatches, type History, type NamedPatch, type Patch } from "./patch";
import { ConfigError, Problem, type ProblemFields } from "../core/problem";
import { applyWithRecipes, isAlwaysTranslated, recipeIn } from "./recipes";
import { type Base, baseOf } from "./render-base";
import { ignoredBesideData } from "./render-data";
import { caKeysOnWorker, roleOf } from "./render-worker";
import { applyClassicPatches } from "./translate";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { type Locate, validate } from "./validate";
import { formatVersion, isNewerThanKnown, NEWEST_TALOS, tryParseVersion, type Version } from "../core/version";
import { emitConfig, isPlainObject } from "./yaml";

export interface Rendered {
  readonly config: Config;
  /** The config as YAML. It holds the cluster's secrets. */
  readonly text: string;
  readonly warnings: Problem[];
  /** Which patch set what. */
  readonly history: History;
  readonly target: Target;
}

/** Generates one machine's config, patches it and validates it. Throws a `ConfigError` with all that is wrong. */
export function render(options: RenderOptions): Rendered {
  const { talosVersion, target } = checkOptions(options);
  const base = baseOf(options, talosVersion, target);
  const patches = patchesOf(options, base, talosVersion);
  const { history, warnings, incomplete, ...patched } = patch(base.config, patches, options, talosVersion, target);
  const config = followingRotation(patched.config, options.secrets);

  const locate: Locate = (document, path) => history.locate(document, path) ?? base.locate?.(document, path);
  const verdict = judge(config, options, target, locate, base.isOpen === true || incomplete);
  const unused =
    options.data && !base.isOpen && !incomplete
      ? ignoredBesideData(options, { data: base.config, config, history, target })
      : { errors: base.ignored ?? [], warnings: [] };
  const [refused, excused] = options.validate === false ? [[], unused.errors] : [unused.errors, []];
  const errors = [...roleProblems(config, options, locate, verdict.errors), ...refused, ...verdict.errors];
  if (errors.length > 0) throw new ConfigError(errors);
  return {
    config,
    text: emitConfig(config),
    warnings: [...base.warnings, ...excused, ...unused.warnings, ...warnings, ...verdict.warnings].map(
      (warning) => new Problem(warning),
    ),
    history,
    target,
  };
}

function patch(config: Config, patches: Patch[], { translate }: RenderOptions, contract: Version, target: Target) {
  if (patches.some(recipeIn) || (!translate && patches.some(isAlwaysTranslated))) {
    const role = roleOf(config);
    const isControlPlane = role && role === "controlplane";
    return applyWithRecipes(config, patches, { ...target, contract, isControlPlane, translate: Boolean(translate) });
  }
  return translate
    ? applyClassicPatches(config, patches, { ...target, contract })
    : applyPatches(config, patches, target);
}

/** While a version is unknown the newest stands in for it, as that has every field. */
function checkOptions(options: RenderOptions): { talosVersion: Version; target: Target } {
  const problems = optionProblems(options);
  const [contract, os] = [tryParseVersion(options?.talosVersion), tryParseVersion(options?.osVersion)];
  const allowUnknown = Boolean(options?.allowUnknownVersion);
  const [path, version] = os ? ["osVersion", os] : ["talosVersion", contract];
  if (version && isNewerThanKnown(version) && !allowUnknown) {
    problems.push({
      path,
      message: `Talos ${formatVersion(version)} is newer than ${formatVersion(NEWEST_TALOS)}, the newest that this package knows`,
      fix: "update the package, or set allowUnknownVersion: true to pass unknown kinds and fields through unchecked",
    });
  }
  if (contract && os && (os.major - contract.major || os.minor - contract.minor) < 0) {
    problems.push({
      path: "osVersion",
      message: `Talos ${formatVersion(os)} cannot read a config for the newer contract ${formatVersion(contract)}`,
      fix: "lower talosVersion, or raise osVersion",
    });
  }
  if (problems.length > 0) throw new ConfigError(problems);
  const osVersion = os ?? (isUnknown(options.osVersion) ? undefined : contract) ?? NEWEST_TALOS;
  return { talosVersion: contract ?? osVersion, target: { osVersion, allowUnknown } };
}

function patchesOf(options: RenderOptions, base: Base, talosVersion: Version): Patch[] {
  const listed = (option: "patches" | "controlPlanePatches" | "workerPatches"): Patch[] => {
    const patches = options[option] ?? [];
    if (isUnknown(patches)) return [UNKNOWN];
    return Array.from(patches, (patch, index) => named(patch, `${option}[${index}]`));
  };
  const role = roleOf(base.config);
  return [
    ...(options.hostname ? [hostnamePatch(options.hostname, base.config, contractOf(talosVersion))] : []),
    ...listed("patches"),
    ...(role === "worker" ? [] : listed("controlPlanePatches")),
    ...(role === "controlplane" ? [] : listed("workerPatches")),
  ];
}

const isWrapper = (patch: unknown): patch is NamedPatch => isPlainObject(patch) && Object.hasOwn(patch, "patch");

/** Gives the patch a name, unless it or the patch that it wraps has one. */
function named(patch: Patch, name: string): Patch {
  if (!isWrapper(patch)) return { name, patch };
  return patch.name || (isWrapper(patch.patch) && patch.patch.name) ? patch : { ...patch, name };
}

/** While a whole patch is unknown no fault is certain, since that patch may mend it. */
function judge(config: Config, options: RenderOptions, { osVersion }: Target, locate: Locate, isOpen: boolean) {
  const { mode, strict, validate: wanted } = options;
  if (wanted === false) return { errors: [], warnings: [] };
  const verdict = validate(config, {
    osVersion,
    mode: isUnknown(mode) ? "cloud" : (mode ?? undefined),
    strict: strict === true,
    locate,
  });
  const isCertain = !isOpen && ![wanted, options.osVersion, options.talosVersion].some(isUnknown);
  return isCertain ? verdict : { errors: [], warnings: [...verdict.errors, ...verdict.warnings] };
}

/** These hold even with `validate: false`. */
function roleProblems(config: Config, options: RenderOptions, locate: Locate, reported: Problem[]): ProblemFields[] {
  const { data, machineType } = options;
  const role = roleOf(config);
  if (data && role && machineType && !isUnknown(machineType) && (role === "worker") !== (machineType === "worker")) {
    const fix = "leave machineType out, or give the other config";
    return [{ path: "machineType", message: `is ${machineType}, but data is the config of a ${role}`, fix }];
  }
  if (role !== "worker") return [];
  return caKeysOnWorker(config, locate).filter(
    ({ document, path }) => !reported.some((error) => error.document === document && error.path === path),
  );
}
