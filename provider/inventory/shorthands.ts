import { equalValues, isList, valueAt, type Value } from "../core/value";
import type { Path } from "../core/problem";
import { toList } from "../config/recipes/recipe";
import { hasUnknown, isUnknown, UNKNOWN } from "../core/unknown";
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

  const links = linksOf(result);
  const [link] = itemsOf(find(result, INTERFACES));
  if (isList(links) && links.length !== 1) {
    const names = links.map(
      (other) => valueAt(other, ["interface"]) ?? JSON.stringify(valueAt(other, ["deviceSelector"])),
    );
    const [has, fix] = link
      ? [
          `${links.length}: ${(names as string[]).join(", ")}`,
          'give each interface its "addresses", and the node its "node"',
        ]
      : ["none", "name one under machine.network.interfaces or with the staticNetwork recipe"];
    findings.error([...at, "ip"], `needs exactly one interface, and node "${String(at.at(-1))}" has ${has}`, fix);
    return result;
  }
  if (link?.kind !== "section") return result;
  warnIfOverriding("ip", find(link, ["addresses"]), addresses);
  const fields = new Map(link.fields).set("addresses", leaf(addresses, [...at, "ip"]));
  return update(result, [...INTERFACES, "*"], () => ({ ...link, fields }));
}

/** A layer's list of SANs replaces the generated one, and must not take the cluster's `additionalSans` with it. */
export function withSans(settings: Tree, additionalSans: string | readonly string[] = []): Tree {
  const join = (tree: Tree) => {
    const [own, added] = [toValue(tree), toList(additionalSans)];
    return isList(own) ? leaf([...own, ...added.filter((name) => !own.includes(name))], tree.at) : tree;
  };
  if (additionalSans.length === 0) return settings;
  return update(update(settings, ["machine", "certSANs"], join), ["cluster", "apiServer", "certSANs"], join);
}

/** The list of interfaces, or `UNKNOWN` while it or a section around it is not known. */
export function linksOf(settings: Tree): Value {
  const around = INTERFACES.map((_, depth) => find(settings, INTERFACES.slice(0, depth + 1)));
  const isOpen = around.some((tree) => tree?.kind === "leaf" && isUnknown(tree.value));
  return isOpen ? UNKNOWN : (valueIn(settings, INTERFACES) ?? []);
}
