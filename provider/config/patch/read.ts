import type { Target } from "../document";
import { ConfigError, type ProblemFields, type Source } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { isUnknown } from "../../core/unknown";
import { formatVersion } from "../../core/version";
import { nodeFromObject } from "../yaml/from-object";
import { isPlainObject } from "../../core/value";
import type { Node } from "../yaml/node";
import { readNodes } from "../yaml/read";
import { unencrypted } from "../yaml/sops";
import { decodeText } from "../yaml/text";
import { ParsedPatch, type Patch, type PatchFormat } from "./input";
import { startRun, type Run, type Step } from "./step";
import { toSteps, type PatchSettings } from "./to-steps";

const FORMATS: readonly PatchFormat[] = ["strategic", "json6902", "merge"];
const SETTINGS = ["patch", "name", "format", "document"];

/** The steps of the patches, in order. What is wrong with them goes to `run`, and the sound parts remain. */
export function readPatches(patches: readonly Patch[], run: Run): Step[] {
  if (!Array.isArray(patches)) {
    if (isUnknown(patches)) return [{ format: "unknown", source: { name: "patches" } }];
    throw new ConfigError([{ path: "patches", message: "expected a list of patches", fix: "put the patch in [ ]" }]);
  }
  const steps: Step[] = [];
  for (const [index, patch] of patches.entries()) {
    for (const step of readPatch(patch as Patch, `patches[${index}]`, run)) {
      const last = steps.at(-1);
      if (step.format === "json6902" && last?.format === "json6902" && last.document === step.document) {
        steps[steps.length - 1] = { ...last, operations: last.operations.concat(step.operations) };
      } else steps.push(step);
    }
  }
  return steps;
}

/** The steps of one patch. `name` is what messages call it, unless it has a name of its own. */
export function readPatch(patch: Patch, name: string, run: Run): readonly Step[] {
  let content: unknown = patch;
  let settings: PatchSettings = { source: { name } };
  try {
    // A patch with settings may hold a file's patch, which has its name.
    for (let depth = 0; depth < 3 && isPlainObject(content) && Object.hasOwn(content, "patch"); depth++) {
      settings = readSettings(content, settings, settings.source.name !== name);
      content = content.patch;
    }
    if (isUnknown(settings.format) || isUnknown(settings.document))
      return [{ format: "unknown", source: settings.source }];
    if (content instanceof ParsedPatch) return toSteps(content.documents, settings, run);
    if (ArrayBuffer.isView(content)) {
      content = decodeText(
        new Uint8Array(content.buffer, content.byteOffset, content.byteLength),
        settings.source.name,
      );
    }
    if (typeof content === "string") return readText(content, settings, run);
    return toSteps(readObject(content, settings, run.problems), settings, run);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    // Text with an unknown part may well be sound once that part is there.
    if (!isUnknown(content)) for (const problem of error.problems) run.problems.push(problem);
    return [{ format: "unknown", source: settings.source }];
  }
}

function readSettings(wrapper: Record<string, unknown>, outer: PatchSettings, hasName: boolean): PatchSettings {
  const { name, format = outer.format, document = outer.document } = wrapper;
  const source: Source = typeof name === "string" && name && !hasName && !isUnknown(name) ? { name } : outer.source;
  const problems: ProblemFields[] = [];
  for (const key of Object.keys(wrapper).filter((key) => !SETTINGS.includes(key))) {
    const suggestion = nearest(key, SETTINGS);
    const fix = suggestion ? `did you mean "${suggestion}"?` : "beside patch, give only name, format and document";
    problems.push({ source, message: `unknown patch setting "${key}"`, fix });
  }
  if (format !== undefined && !FORMATS.includes(format as PatchFormat) && !isUnknown(format)) {
    problems.push({ source, message: "unknown patch format", fix: 'use "strategic", "json6902" or "merge"' });
  }
  if (document !== undefined && (typeof document !== "string" || document === "")) {
    problems.push({ source, message: "document must be a string", fix: 'write "v1alpha1", "Kind" or "Kind/name"' });
  }
  if (problems.length > 0) throw new ConfigError(problems);
  return { source, format: format as PatchFormat | undefined, document: document as string | undefined };
}

function readObject(content: unknown, { source, format }: PatchSettings, problems: ProblemFields[]): readonly Node[] {
  if (content === undefined || content === null) {
    throw new ConfigError([{ source, message: `the patch is ${content}`, fix: "leave it out, or give {}" }]);
  }
  const root = nodeFromObject(content, source, problems);
  if (root.kind === "scalar" && root.value === null) return [];
  if (root.kind !== "list" || format === "json6902") return [root];
  const isOperation = (item: Node) => item.kind === "map" && (item.entries.has("op") || item.entries.has("path"));
  return root.items.some(isOperation) ? [root] : root.items;
}

interface ReadText extends Run {
  readonly steps: readonly Step[];
}

/** A fleet gives the same texts to every node, and parsing one costs more than applying it. */
const cache = new Map<string, Map<string, ReadText>>();
const CACHE = { entries: 1000, size: 16 * 1024 * 1024 };
const cached = { entries: 0, size: 0 };

function cacheKey({ source, format, document }: PatchSettings, { osVersion, allowUnknown }: Target): string {
  return [source.name, format, document, formatVersion(osVersion), allowUnknown].join("\n");
}

function readText(text: string, settings: PatchSettings, run: Run): readonly Step[] {
  if (/^(@\S{1,400}|[\w./-]{1,400}\.(ya?ml|json))$/.test(text)) {
    throw new ConfigError([
      { source: settings.source, message: "the patch is a file's name", fix: "use patchFile(path)" },
    ]);
  }
  const key = cacheKey(settings, run.target);
  let read = cache.get(text)?.get(key);
  if (!read) {
    const own = startRun(run.target);
    const roots = unencrypted(readNodes(text, settings.source.name, own.problems));
    read = { ...own, steps: toSteps(roots, settings, own) };
    if (++cached.entries > CACHE.entries || (cached.size += text.length) > CACHE.size) {
      cache.clear();
      Object.assign(cached, { entries: 1, size: text.length });
    }
    cache.set(text, (cache.get(text) ?? new Map<string, ReadText>()).set(key, read));
  }
  for (const problem of read.problems) run.problems.push(problem);
  for (const warning of read.warnings) run.warnings.push(warning);
  return read.steps;
}
