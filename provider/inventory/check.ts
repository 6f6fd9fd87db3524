import { isMapping, type Mapping } from "../core/value";
import type { MachineType } from "../config/options";
import { optionProblems } from "../config/options-check";
import { ConfigError, type Path } from "../core/problem";
import { anything, conform, object, type Reader, type Shape } from "../core/shape";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { isPlainObject } from "../config/yaml";
import { Findings, layerDepth } from "./findings";
import { inventoryFields, layerFields, REQUIRED_KEYS, shorthandFields } from "./shapes";
import type { Inventory } from "./types";

/** Only what layers merge can be removed: not a layer, a node, or a node's own keys. */
function isRemovable(path: Path): boolean {
  const key = path[layerDepth(path)];
  return key !== "patches" && Object.hasOwn(layerFields, String(key));
}

export function readerFor(findings: Findings, more: Partial<Reader> = {}): Reader {
  return {
    report: (path, message, fix) => findings.error(path, message, fix),
    warn: (path, message, fix) => findings.warn(path, message, fix),
    spelling: (path) => findings.origin?.spelling(path),
    partial: true,
    isRemovable,
    ...more,
  };
}

/** Reports what does not fit an inventory's shape, and returns the rest. `otherKeys` are the caller's own. */
export function checkInventory(
  given: unknown,
  findings: Findings,
  otherKeys: readonly string[] = [],
): Partial<Inventory> {
  if (!isMapping(given)) {
    findings.error([], "an inventory must be a mapping", `give it ${REQUIRED_KEYS.join(", ")}`);
    return {};
  }
  const others = Object.fromEntries(otherKeys.map((key): [string, Shape] => [key, anything]));
  const reader = readerFor(findings, { keepsUnmodelled: given.allowUnknownVersion === true });
  const inventory = conform(given, object({ ...others, ...inventoryFields }), [], reader) as Mapping;
  for (const key of REQUIRED_KEYS) if ((given[key] ?? null) === null) findings.error([key], "is required");
  for (const key of ["clusterName", "clusterEndpoint", "talosVersion", "kubernetesVersion", "osVersion"]) {
    checkOption(key, inventory[key], [key], findings);
  }
  if (isUnknown(inventory.nodes)) findings.error(["nodes"], MUST_BE_PLAIN);
  else if (isMapping(given.nodes) && Object.keys({ ...given.nodes, ...(inventory.pools as Mapping) }).length === 0)
    findings.error(["nodes"], "is empty");
  return inventory;
}

/** Holds a value to the rule of the render option `name`. */
export function checkOption(name: string, value: unknown, at: Path, findings: Findings): void {
  if (value === undefined) return;
  for (const { message, fix } of optionProblems({ data: UNKNOWN, talosVersion: UNKNOWN, [name]: value })) {
    findings.error(at, message, fix);
  }
}

const MUST_BE_PLAIN = "must be a plain value, not one that comes from a resource: it decides which resources exist";

/** A node's name becomes the name of its file and a part of its resources' names. */
export function checkNodeName(name: string, at: Path, findings: Findings): void {
  if (isUnknown(name)) findings.error(at, `the name ${MUST_BE_PLAIN}`);
  else if (!/^[^.\s/\\:\p{Cc}][^/\\:\p{Cc}]*$/u.test(name)) {
    findings.error(
      at,
      `this cannot be a ${at[0] === "pools" ? "pool" : "node"}'s name`,
      "start it with a letter or digit, and leave out /, \\ and :",
    );
  }
}

/** `type` is short for `machine.type`. */
export function typeOf(node: unknown, at: Path, findings: Findings): MachineType {
  if (!isPlainObject(node)) {
    if (node !== null) findings.error(at, isMapping(node) || isUnknown(node) ? MUST_BE_PLAIN : "must be a mapping");
    return "worker";
  }
  const type = node.type ?? (isPlainObject(node.machine) ? node.machine.type : undefined);
  if (isUnknown(type) || isMapping(type)) findings.error([...at, "type"], MUST_BE_PLAIN);
  else if (type)
    return (conform(type, shorthandFields.type, [...at, "type"], readerFor(findings)) ?? "worker") as MachineType;
  return "worker";
}

/** The pools' names. Like `listNodes`, it reads nothing else. */
export function listPools({ pools }: { readonly pools?: unknown }): string[] {
  if (pools === undefined || pools === null) return [];
  if (!isPlainObject(pools)) throw new ConfigError([{ path: "pools", message: MUST_BE_PLAIN }]);
  const findings = new Findings();
  const names = Object.keys(pools).filter((name) => pools[name] !== undefined);
  for (const name of names) checkNodeName(name, ["pools", name], findings);
  findings.conclude();
  return names;
}

/** The nodes' names and types. It reads nothing else, so the rest of the inventory need not be resolved yet. */
export function listNodes({ nodes }: { readonly nodes: unknown }): { name: string; type: MachineType }[] {
  if (!isPlainObject(nodes)) {
    throw new ConfigError([{ path: "nodes", message: "must be a plain mapping of names to nodes" }]);
  }
  const findings = new Findings();
  const list = Object.entries(nodes)
    .filter(([, node]) => node !== undefined)
    .map(([name, node]) => {
      checkNodeName(name, ["nodes", name], findings);
      return { name, type: typeOf(node, ["nodes", name], findings) };
    });
  findings.conclude();
  return list;
}
