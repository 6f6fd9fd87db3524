import { dirname, isAbsolute, join } from "node:path";
import { isMapping, type Mapping, type Value } from "../../core/value";
import { ConfigError, formatPath, type Path, type ProblemFields } from "../../core/problem";
import { nodeAt, toData, type Node } from "../../config/yaml";
import { checkInventory } from "../../inventory/check";
import { Findings } from "../../inventory/findings";
import { fleetOf, type Fleet } from "../../inventory/fleet";
import { kapitanFleet } from "../../inventory/kapitan/plan";
import { inlinePatch, Origin } from "../../inventory/origin";
import { planNodes } from "../../inventory/plan";
import type { Inventory } from "../../inventory/types";
import { isKapitanTarget, readKapitanTarget, readOneDocument } from "./kapitan";
import { readBytes } from "./read";

/** Editors find their schema by it. */
const OTHER_KEYS = ["$schema"];

/**
 * Reads and checks an inventory file, with the patch files that it names. Throws a `ConfigError` with the line and
 * column of every problem. A relative path starts at the working directory, which for a Pulumi program is its project.
 */
export function readInventory(path: string): Inventory {
  const root = readOneDocument(path);
  if (isKapitanTarget(root)) {
    const message = "this is a Kapitan inventory, whose secrets and references only Kapitan can resolve";
    const fix = "render it with talos-fleet render, or move its base and nodes into an inventory of this package";
    throw new ConfigError([{ source: { name: path }, message, fix }]);
  }
  const { data, origin } = plan(root, path, []);
  const { $schema, ...inventory } = checkInventory(data, new Findings(origin), OTHER_KEYS) as Mapping;
  return inventory as unknown as Inventory;
}

/** An inventory file of either kind, ready to render. `inputs` lists every file that was read. */
export function readFleet(path: string): { fleet: Fleet; inputs: string[]; isKapitan: boolean } {
  const root = readOneDocument(path);
  const inputs = [path];
  const isKapitan = isKapitanTarget(root);
  const fleet = isKapitan
    ? kapitanFleet(readKapitanTarget(root, path, inputs))
    : fleetOf(plan(root, path, inputs).plan);
  return { fleet, inputs, isKapitan };
}

function plan(root: Node, path: string, inputs: string[]) {
  const origin = new Origin(root);
  const problems: ProblemFields[] = [];
  const data = toData(root);
  const loadFile = fileLoader(dirname(path), inputs);
  const load = (node: Node, at: Path): unknown => {
    try {
      return loadFile(inlinePatch(node));
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push({ source: node.source, path: formatPath(at), message: error.message });
      return {};
    }
  };
  for (const [layer, at] of layersOf(data)) {
    const [patches, config] = ["patches", "data"].map((key) => nodeAt(root, [...at, key]));
    if (patches?.kind === "list")
      layer.patches = patches.items.map((node, index) => load(node, [...at, "patches", index]));
    if (config) {
      const loaded = load(config, [...at, "data"]);
      layer.data = isMapping(loaded) && loaded.patch instanceof Uint8Array ? loaded.patch : loaded;
    }
  }
  try {
    const plan = planNodes(data, { origin, otherKeys: OTHER_KEYS });
    if (problems.length === 0) return { plan, data, origin };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    problems.push(...error.problems);
  }
  throw new ConfigError(problems);
}

function layersOf(inventory: Value): [Record<string, unknown>, Path][] {
  const below = (parent: Value | undefined, at: Path, keys = Object.keys(parent ?? {})) =>
    keys.flatMap((key): [Mapping, Path][] =>
      isMapping(parent) && isMapping(parent[key]) ? [[parent[key], [...at, key]]] : [],
    );
  if (!isMapping(inventory)) return [];
  return [
    ...below(inventory, [], ["base", "controlplane", "worker"]),
    ...below(inventory.classes, ["classes"]),
    ...below(inventory.nodes, ["nodes"]),
  ];
}

/** A file is named by `{ file: PATH }`, talosctl's `@PATH`, or just a name that ends like one. */
function fileLoader(folder: string, inputs: string[]): (patch: Value) => unknown {
  const contents = new Map<string, Uint8Array>();
  return (patch) => {
    const named = typeof patch === "string" ? /^@(.+)$|^([^\s:{[#][^\n:]*\.(?:ya?ml|json))$/.exec(patch) : null;
    const { file, ...settings } = isMapping(patch) ? patch : { file: named?.[1] ?? named?.[2] };
    if (file === undefined) return patch;
    if (typeof file !== "string") throw new ConfigError([{ message: '"file" must be a path' }]);
    const path = isAbsolute(file) ? file : join(folder, file);
    if (!contents.has(path)) {
      contents.set(path, readBytes(path));
      inputs.push(path);
    }
    return { name: path, ...settings, patch: contents.get(path) };
  };
}
