// The text of the new inventory.
import type { ScalarTag } from "yaml";
import { defined } from "../../config/recipes/recipe";
import { textAt, type Node } from "../../config/yaml";
import { yaml } from "../../config/yaml/library";
import { resolvePlain } from "../../config/yaml/resolve";
import { isPlainObject, type Mapping } from "../../core/value";
import type { ImportedPatch } from "./included";
import type { Layout, PlannedLayer } from "./layout";
import { nested } from "./settings";
import type { Variables } from "./variables";

/** A number or a switch as a patch spells it, since a text field keeps that: `1.10`, `0o644`. */
class Spelling {
  constructor(readonly text: string) {}
}

const spellingTag: ScalarTag = {
  tag: "!spelling",
  default: true,
  identify: (value) => value instanceof Spelling,
  resolve: (text) => text,
  stringify: ({ value }) => (value as Spelling).text,
};

/** `head` holds the inventory's keys that come before its layers. */
export function inventoryText(head: Mapping, layout: Layout, variables: Variables): string {
  const classes = classNames(layout.classes);
  const layerIfAny = (layer: PlannedLayer) =>
    layer.settings.length + layer.patches.length > 0 ? layerData(layer) : undefined;
  const nodes = [...layout.own].map(([node, layer]) => {
    const names = [...classes].filter(([each]) => each.nodes.includes(node)).map(([, name]) => name);
    const type = node.isControlPlane ? "controlplane" : "worker";
    const own = { type, hostname: node.hostname, node: node.address, classes: names.length > 0 ? names : undefined };
    return [node.name, { ...own, ...layerData(layer) }] as const;
  });
  const sections = [
    head,
    { base: layerIfAny(layout.base) },
    { controlplane: layerIfAny(layout.controlplane) },
    { worker: layerIfAny(layout.worker) },
    { classes: classes.size > 0 ? new Map([...classes].map(([layer, name]) => [name, layerData(layer)])) : undefined },
    { nodes: new Map(nodes) },
    { finalPatches: patchesData(layout.final.patches) },
  ]
    .filter((section) => Object.values(section).some((value) => value !== undefined))
    .map((section) => toYaml(section, (text) => variables.toReferences(text)));
  const values = variables.sourcesFor(sections.join(""));
  if (Object.keys(values).length > 0)
    sections.splice(
      1,
      0,
      toYaml({ values }, (text) => text),
    );
  return sections.join("\n");
}

function layerData({ settings, patches }: PlannedLayer) {
  return { ...nested(settings), patches: patchesData(patches) };
}

function patchesData(patches: readonly ImportedPatch[]): unknown[] | undefined {
  const entries: ImportedPatch["written"][] = [];
  for (const { written } of patches) {
    const [last, next] = [entries.at(-1), written].map((each) =>
      each && "isMade" in each ? each.documents[0] : undefined,
    );
    const isSame = (key: string) =>
      last && next && textAt(last, key) !== undefined && textAt(last, key) === textAt(next, key);
    // The halves of a link that both stayed in one layer.
    if (
      last?.kind === "map" &&
      next?.kind === "map" &&
      isSame("kind") &&
      isSame("name") &&
      !last.entries.has("addresses") &&
      next.entries.size === 4
    ) {
      entries[entries.length - 1] = { documents: [{ ...last, entries: new Map([...last.entries, ...next.entries]) }] };
    } else entries.push(written);
  }
  const data = entries.map((each) =>
    "file" in each ? each : each.documents.length === 1 ? spelt(each.documents[0]!) : each.documents.map(spelt),
  );
  return data.length > 0 ? data : undefined;
}

function spelt(node: Node): unknown {
  if (node.kind === "list") return node.items.map(spelt);
  if (node.kind === "map") return new Map([...node.entries].map(([key, child]) => [key, spelt(child)]));
  return typeof node.value === "string" ? node.text : node.value === null ? null : new Spelling(node.text);
}

/** A class is named for what its nodes' names start with, where that tells them from the other classes. */
function classNames(classes: readonly PlannedLayer[]): Map<PlannedLayer, string> {
  const names = new Map<PlannedLayer, string>();
  for (const layer of classes) {
    const common = layer.nodes
      .map(({ name }) => name)
      .reduce((a, b) =>
        a.slice(
          0,
          [...a, ""].findIndex((letter, at) => letter !== b[at]),
        ),
      );
    const stem = common.replace(/[^A-Za-z]+$/, "") || "group";
    let name = stem;
    for (let number = 2; [...names.values()].includes(name); number++) name = `${stem}-${number}`;
    names.set(layer, name);
  }
  return names;
}

function toYaml(data: unknown, change: (text: string) => string): string {
  const { Document, Scalar } = yaml();
  const text = (given: string) => {
    const scalar = new Scalar(change(given));
    const { value, timestamp } = resolvePlain(scalar.value);
    // Go takes more spellings for numbers than the YAML library does.
    if (value !== scalar.value || timestamp) scalar.type = "QUOTE_DOUBLE";
    return scalar;
  };
  const convert = (value: unknown, key?: string): unknown => {
    if (typeof value === "string") return text(value);
    if (key === "permissions" && typeof value === "number") return new Spelling(`0o${value.toString(8)}`);
    if (Array.isArray(value)) return value.map((item) => convert(item));
    const entries =
      value instanceof Map
        ? [...(value as Map<string, unknown>)]
        : isPlainObject(value) && Object.entries(defined(value));
    return entries ? new Map(entries.map(([name, child]) => [text(name), convert(child, name)])) : value;
  };
  const document = new Document(convert(data), { customTags: [spellingTag], aliasDuplicateObjects: false });
  return document.toString({ lineWidth: 0, blockQuote: "literal" });
}
