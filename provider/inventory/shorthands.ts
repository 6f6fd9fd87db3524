import { equalValues, type Value } from "../config/document";
import type { Path } from "../config/problem";
import { toList } from "../config/recipes/recipe";
import { hasUnknown } from "../config/unknown";
import type { Findings } from "./findings";
import { find, itemsOf, leaf, merge, toTree, toValue, update, valueIn, type Tree } from "./tree";
import type { InventoryNode } from "./types";

export const INTERFACES = ["machine", "network", "interfaces"];
export const HOSTNAME = ["machine", "network", "hostname"];

/** A node's last word: its `hostname` and `ip` win over every layer. `at` is where the inventory has the node. */
export function applyShorthands(settings: Tree, node: InventoryNode, at: Path, findings: Findings): Tree {
  const { hostname, ip } = node;
  const warnIfOverriding = (key: string, old: Tree | undefined, value: Value) => {
    if (!old || hasUnknown([toValue(old), value]) || equalValues(toValue(old), value)) return;
    findings.warn([...at, key], `overrides a different value from ${findings.sourceOf(old.at).name}`, "remove one");
  };

  let result = settings;
  if (hostname) {
    warnIfOverriding("hostname", find(result, HOSTNAME), hostname);
    result = merge(result, toTree({ machine: { network: { hostname } } }, [...at, "hostname"], "derived"));
  }
  const addresses = toList(ip ?? undefined);
  if (addresses.length === 0) return result;

  const refuse = (has: string, fix: string) =>
    findings.error([...at, "ip"], `needs exactly one interface, and node "${String(at.at(-1))}" has ${has}`, fix);
  const link = soleLink(result, refuse, 'give each interface its "addresses", and the node its "node"');
  if (link?.kind !== "section") return result;
  warnIfOverriding("ip", find(link, ["addresses"]), addresses);
  const fields = new Map(link.fields).set("addresses", leaf(addresses, [...at, "ip"]));
  return update(result, [...INTERFACES, "*"], () => ({ ...link, fields }));
}

/** The node's only interface. With none or several it calls `refuse`, unless that may change once all is known. */
export function soleLink(settings: Tree, refuse: (has: string, fix: string) => void, ifSeveral: string) {
  const links = itemsOf(find(settings, INTERFACES));
  if (links.length === 1) return links[0];
  if (links.length > 1) {
    const names = links.map(
      (link) => valueIn(link, ["interface"]) ?? JSON.stringify(valueIn(link, ["deviceSelector"])),
    );
    refuse(`${links.length}: ${(names as string[]).join(", ")}`, ifSeveral);
  } else if (!INTERFACES.some((_, depth) => isUnknownLeaf(find(settings, INTERFACES.slice(0, depth + 1))))) {
    refuse("none", "name one under machine.network.interfaces or with the staticNetwork recipe");
  }
  return undefined;
}

const isUnknownLeaf = (tree: Tree | undefined) => tree?.kind === "leaf" && hasUnknown(tree.value);
