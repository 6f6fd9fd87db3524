import { dirname, isAbsolute, join } from "node:path";
import { isMapping, type Mapping, type Value } from "../../core/value";
import { ConfigError, formatPath, type Path, type ProblemFields } from "../../core/problem";
import { conform } from "../../core/shape";
import { Secrecy } from "../../config/redact";
import { nodeAt, toData, type Node } from "../../config/yaml";
import { checkInventory, readerFor } from "../../inventory/check";
import { Findings } from "../../inventory/findings";
import { fleetOf, type Fleet } from "../../inventory/fleet";
import { kapitanInventory } from "../../inventory/kapitan/inventory";
import { kapitanFleet } from "../../inventory/kapitan/plan";
import { inlinePatch, Origin } from "../../inventory/origin";
import { planNodes } from "../../inventory/plan";
import type { Inventory } from "../../inventory/types";
import { fillValues, valuesShape, type PlacedSecret } from "../../inventory/values";
import { encryptedValues, InputFiles, textOf, type Content } from "./content";
import { isKapitanTarget, readKapitanTarget, readOneDocument } from "./kapitan";
import { fileNamedBy } from "./patch-file";
import { valueLookup, type ValuePlaces } from "./values";

/** Editors find their schema by it. */
const OTHER_KEYS = ["$schema"];

/** An inventory file of either kind, with the files and values that it names. */
export interface InventoryFile {
  readonly fleet: Fleet;
  readonly isKapitan: boolean;
  /** The inventory as plain data, with its secrets in clear. */
  inventory(): Inventory;
  /** The same before it was checked. The paths of `secrets` lead through this. */
  readonly written?: Value;
  readonly origin?: Origin;
  /** Where the inventory has something that was encrypted, or that is marked as secret. */
  readonly secrets: readonly PlacedSecret[];
  /** Knows those secrets. Absent if there are none. */
  readonly secrecy?: Secrecy;
  /** Every file that was read. */
  readonly inputs: readonly string[];
}

/** Throws a `ConfigError` with the line and column of every problem. `given` are the values that a program passes. */
export function readInventoryFile(path: string, given: ValuePlaces["given"] = {}): InventoryFile {
  const files = new InputFiles();
  try {
    const root = readOneDocument(path, files);
    const read = isKapitanTarget(root) ? readKapitan(root, path, files) : readOwn(root, path, files, given);
    return { ...read, inputs: files.paths, secrecy: files.secrets.length > 0 ? Secrecy.of(files.secrets) : undefined };
  } catch (error) {
    throw files.secrets.length > 0 ? Secrecy.of(files.secrets).scrubError(error) : error;
  }
}

type Read = Omit<InventoryFile, "inputs" | "secrecy">;

function readKapitan(root: Node, path: string, files: InputFiles): Read {
  const fleet = kapitanFleet(readKapitanTarget(root, path, files));
  const inventory = () => {
    const encrypted = files.paths.find((name) => files.read(name).encrypted);
    if (encrypted === undefined) return kapitanInventory(fleet, path);
    const message = "is encrypted with sops, and a program cannot keep a Kapitan target's values secret";
    throw new ConfigError([{ source: { name: encrypted }, message, fix: "give the secrets to the Cluster instead" }]);
  };
  return { fleet, isKapitan: true, inventory, secrets: [] };
}

function readOwn(file: Node, path: string, files: InputFiles, given: ValuePlaces["given"]): Read {
  const folder = dirname(path);
  const { root, secrets } = withValues(file, { folder, files, given });
  files.secrets.push(...secrets);
  secrets.push(...encryptedValues(files.read(path)));

  const origin = new Origin(root);
  const problems: ProblemFields[] = [];
  const data = toData(root);
  /** `inside` leads from the entry to the content of a file that it names. */
  const load = (node: Node, at: Path, inside: Path): unknown => {
    const entry = inlinePatch(node);
    try {
      const named = fileIn(entry, folder, files);
      if (!named) return entry;
      const { content, settings } = named;
      // Pulumi cannot hold bytes in a secret.
      const patch = content.encrypted ? textOf(content) : content.bytes;
      if (content.encrypted) secrets.push({ path: [...at, ...inside], value: patch });
      return inside.length > 0 ? { name: content.path, ...settings, patch } : patch;
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push({ source: node.source, path: formatPath(at), message: error.message });
      return {};
    }
  };
  const loadPatches = (holder: Record<string, unknown>, at: Path, key: string) => {
    const list = nodeAt(root, [...at, key]);
    if (list?.kind === "list")
      holder[key] = list.items.map((node, index) => load(node, [...at, key, index], ["patch"]));
  };
  if (isMapping(data)) loadPatches(data, [], "finalPatches");
  for (const [layer, at] of layersOf(data)) {
    loadPatches(layer, at, "patches");
    const config = nodeAt(root, [...at, "data"]);
    if (config) layer.data = load(config, [...at, "data"], []);
  }

  const inventory = () => {
    const { $schema, ...checked } = checkInventory(data, new Findings(origin), OTHER_KEYS) as Mapping;
    return checked as unknown as Inventory;
  };
  try {
    const fleet = fleetOf(planNodes(data, { origin, otherKeys: OTHER_KEYS }));
    if (problems.length === 0) return { fleet, isKapitan: false, inventory, written: data, origin, secrets };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    problems.push(...error.problems);
  }
  throw new ConfigError(problems);
}

/** The inventory without its `values` section, and with each reference filled in. */
function withValues(file: Node, places: Omit<ValuePlaces, "sources">) {
  if (file.kind !== "map") return { root: file, secrets: [] };
  const section = file.entries.get("values");
  const findings = new Findings(new Origin(file));
  const sources = conform(section && toData(section), valuesShape, ["values"], readerFor(findings)) ?? {};
  findings.conclude();
  const entries = new Map([...file.entries].filter(([key]) => key !== "values"));
  return fillValues({ ...file, entries }, valueLookup({ ...places, sources: sources as ValuePlaces["sources"] }));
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
    ...below(inventory.pools, ["pools"]),
  ];
}

function fileIn(entry: Value, folder: string, files: InputFiles): { content: Content; settings: Mapping } | undefined {
  const { file, settings } = fileNamedBy(entry);
  if (file === undefined) return undefined;
  return { content: files.readDocuments(isAbsolute(file) ? file : join(folder, file)), settings };
}
