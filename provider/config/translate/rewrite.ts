import { type Config, type Document, findDocument, type Target, V1ALPHA1 } from "../document";
import { equalValues, isList, isMapping, type Value, valueAt } from "../../core/value";
import { DEFAULTS, stockInstaller } from "../generate/settings";
import type { RenderOptions } from "../options";
import { applyPatches, type NamedPatch, readPatch, startRun } from "../patch";
import { ConfigError, Problem } from "../../core/problem";
import { render } from "../render";
import { unknownSecrets } from "../secrets";
import { hasUnknown } from "../../core/unknown";
import { parseVersion } from "../../core/version";
import { emitYaml, textAt } from "../yaml";
import { patchBetween } from "./difference";

export interface RewriteOptions extends Pick<
  RenderOptions,
  "talosVersion" | "osVersion" | "machineType" | "kubernetesVersion" | "installDisk" | "installImage"
> {
  /** The patches that are applied before this one. Default: none. */
  readonly after?: readonly NamedPatch[];
}

export interface Rewritten {
  /** A strategic merge patch. Undefined if the patch needs no translation. */
  readonly text?: string;
  readonly warnings: Problem[];
  /** The text had to repeat a value of the config that the options do not give. */
  readonly isGuess: boolean;
}

type NamedFile = NamedPatch & { readonly name: string };

/** Values that no patch has, so that the result shows every value that the patch sets, and every one that it repeats. */
const STAND_INS = {
  clusterName: "stand-in-cluster",
  clusterEndpoint: "https://stand-in-endpoint.invalid",
  kubernetesVersion: "1.999.0",
  installDisk: "/dev/stand-in",
  installImage: "stand-in.invalid/installer",
  dnsDomain: "stand-in-domain.invalid",
  podSubnets: ["198.19.128.0/18"],
  serviceSubnets: ["198.19.192.0/20"],
} as const;

/** The patch that gives, without translation, what `patch` gives with it. */
export function rewritePatch(patch: NamedFile, options: RewriteOptions): Rewritten {
  const machineType = options.machineType ?? typeSetBy(patch, options);
  const result = rewriteFor(patch, { ...options, machineType: machineType ?? "controlplane" });
  if (machineType || suitsWorkers(patch, options, result)) return result;
  const message = "the result is for control planes, and workers need another";
  const fix = "translate it once for each --machine-type";
  return { ...result, warnings: [...result.warnings, new Problem({ source: { name: patch.name }, message, fix })] };
}

function suitsWorkers(patch: NamedFile, options: RewriteOptions, { text }: Rewritten): boolean {
  try {
    return rewriteFor(patch, { ...options, machineType: "worker" }).text === text;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    // It was never a patch for workers.
    return true;
  }
}

function stepsOf(patch: NamedFile, { talosVersion, osVersion = talosVersion }: RewriteOptions) {
  const target = { osVersion: parseVersion(osVersion, "osVersion") };
  return readPatch(patch, patch.name, startRun(target)).filter((step) => step.format === "strategic");
}

function typeSetBy(patch: NamedFile, options: RewriteOptions): RenderOptions["machineType"] {
  const machine = stepsOf(patch, options)
    .findLast(({ kind }) => kind === V1ALPHA1)
    ?.body?.entries.get("machine");
  const type = machine && textAt(machine, "type");
  return type === "worker" || type === "controlplane" ? type : undefined;
}

function rewriteFor(patch: NamedFile, options: RewriteOptions): Rewritten {
  const { after: earlier = [], ...given } = options;
  const base: RenderOptions = {
    ...STAND_INS,
    ...(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as typeof given),
    secrets: unknownSecrets(parseVersion(options.talosVersion, "talosVersion")),
    translate: true,
    validate: false,
  };
  const before = render({ ...base, patches: earlier }).config;
  const { config, target, ...rendered } = render({ ...base, patches: [...earlier, patch] });
  const warnings = rendered.warnings.filter(({ source }) => source?.name === patch.name);
  if (gives(before, [patch], config, target)) return { warnings, isGuess: false };

  const documents = patchBetween(before, config, target);
  const refuse = (message: string) =>
    new ConfigError([{ source: { name: patch.name }, message, fix: "keep this patch, and set translate: true" }]);
  if (hasUnknown(documents)) throw refuse("its translation would have to repeat one of the cluster's secrets");
  if (!gives(before, documents, config, target)) throw refuse("no merge patch has the same effect");

  const guesses = new Map<string, Problem>();
  const guessed = documents.map((document) => withDefaults(document, target, patch.name, guesses) as Document);
  const all = [...guessed, ...idleDeletions(patch, options, [...before, ...config])];
  const text = all.length > 0 ? all.map(emitDocument).join("---\n") : "{}\n";
  return { text, warnings: [...warnings, ...guesses.values()], isGuess: guesses.size > 0 };
}

function gives(before: Config, patches: readonly object[], after: Config, target: Target): boolean {
  try {
    return equalValues(applyPatches(before, patches, target).config, after);
  } catch (error) {
    if (error instanceof ConfigError) return false;
    throw error;
  }
}

/** The patch's deletions of documents that only another patch can have made. */
function idleDeletions(patch: NamedFile, options: RewriteOptions, known: Config): Document[] {
  return stepsOf(patch, options)
    .filter((step) => step.deletesDocument && !findDocument(known, step.document))
    .map(({ kind, document }): Document => {
      const name = document.slice(kind.length + 1);
      return { apiVersion: "v1alpha1", kind, ...(name ? { name } : {}), $patch: "delete" };
    });
}

/** Puts the default in the place of each stand-in. A value that has none is left out. */
function withDefaults(value: Value, target: Target, name: string, guesses: Map<string, Problem>): Value | undefined {
  const inner = (child: Value) => withDefaults(child, target, name, guesses);
  if (isList(value)) return value.map(inner).filter((item) => item !== undefined);
  if (isMapping(value)) {
    const entries = Object.entries(value).map(([key, child]) => [key, inner(child)] as const);
    return Object.fromEntries(entries.filter((entry): entry is [string, Value] => entry[1] !== undefined));
  }
  const defaults: Record<string, unknown> = { ...DEFAULTS, installImage: stockInstaller(target.osVersion) };
  for (const [option, own] of Object.entries(STAND_INS)) {
    const standIn = String(own).replace("https://", "");
    if (typeof value !== "string" || !value.includes(standIn)) continue;
    const fallback = option in defaults ? String(defaults[option]) : undefined;
    const flag = `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    guesses.set(
      option,
      new Problem({
        source: { name },
        message: `the result has to repeat the config's ${option}, and ${fallback ? `assumes ${fallback}` : "leaves it out, so Talos's default applies"}`,
        fix: /^(install|kubernetes)/.test(option) ? `give ${flag}` : "give a patch that sets it with --after",
      }),
    );
    return fallback && value.replace(standIn, fallback);
  }
  return value;
}

/** The keys that identify the document come first. */
function emitDocument(document: Document): string {
  const order = ["apiVersion", "kind", "name", "machine", "cluster"];
  return [...new Set([...order, ...Object.keys(document)])]
    .flatMap((key) => (valueAt(document, [key]) === undefined ? [] : emitYaml({ [key]: document[key]! })))
    .join("");
}
