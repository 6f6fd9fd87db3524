import { diffViews } from "../../provider/config/diff";
import { type Config, isMapping, V1ALPHA1 } from "../../provider/config/document";
import type { History, Write } from "../../provider/config/patch";
import { ConfigError, formatSource, type Source } from "../../provider/config/problem";
import { revealedViewOf } from "../../provider/config/redact";
import { render, type Rendered } from "../../provider/config/render";
import { unknownSecrets } from "../../provider/config/secrets";
import { nearest } from "../../provider/config/suggest";
import { applyClassicPatches } from "../../provider/config/translate";
import { UNKNOWN } from "../../provider/config/unknown";
import { parseVersion, type Version } from "../../provider/config/version";
import { decodeText, readYaml } from "../../provider/config/yaml";
import { type Inventory, planNodes } from "../../provider/inventory";
import { Origin } from "../../provider/inventory/origin";
import { parseSecrets } from "../../provider/pki/secrets-file";
import { readFleet, readInventory } from "../files/inventory";
import { readOneDocument } from "../files/kapitan";
import { readBytes } from "../files/read";
import type { ConfigFlags } from "./config-flags";
import { Inputs, loadPatched, targetOf } from "./config-input";
import { UsageError } from "./exit";
import type { Field } from "./explain-path";

export interface ExplainFlags extends ConfigFlags {
  readonly node?: string;
  readonly secrets?: string;
}

/** A config, and how it came about. */
export interface Subject {
  readonly config: Config;
  readonly history: History;
  /** Where the value that the patches started from was written. */
  origin(field: Field): Source;
  /** What layers did to the field before they were merged, which the history does not know. */
  earlierWrites?(field: Field): readonly Write[];
  /** Where the contract has a v1alpha1 field that a layer may set, if that is in another document. */
  landingOf?(field: Field): string | undefined;
}

/** A config file with its patches, or a node of an inventory. */
export async function loadSubject(file: string, flags: ExplainFlags): Promise<Subject> {
  if (flags.node !== undefined) return nodeOf(file, flags.node, flags);
  const inputs = new Inputs();
  const input = await inputs.file(file);
  const [first] = readYaml(decodeText(input.bytes, input.name), input.name);
  if (flags.secrets || (isMapping(first?.data) && ("nodes" in first.data || "parameters" in first.data))) {
    throw new UsageError("for an inventory, name a node with --node");
  }
  const { config, history, locateOriginal } = loadPatched(input, await inputs.patches(flags), targetOf(flags));
  return { config, history, origin: ({ document, path }) => locateOriginal(document, path) ?? { name: input.name } };
}

function nodeOf(file: string, name: string, flags: ExplainFlags): Subject {
  if (flags.patch || flags.osVersion || flags.allowUnknownVersion) {
    throw new UsageError("with --node, the patches and versions are the inventory's own");
  }
  const { fleet, isKapitan } = readFleet(file);
  const names = fleet.nodes.map((node) => node.name);
  const node = fleet.nodes[names.indexOf(name)];
  if (!node) {
    const meant = nearest(name, names);
    throw new UsageError(`${file} has no node "${name}"${meant ? `. Did you mean "${meant}"?` : ""}`);
  }
  const given = flags.secrets === undefined ? fleet.secrets : parseSecrets(readBytes(flags.secrets), flags.secrets);
  const origin = () => ({ name: "the base config" });
  if (isKapitan) return { ...node.render(given), origin };

  const [inventory, positions] = [readInventory(file), new Origin(readOneDocument(file))];
  const contract = parseVersion(inventory.talosVersion, "talosVersion");
  const secrets = given ?? unknownSecrets(contract);
  const renderIn = (layers: Inventory) => {
    const { options } = planNodes(layers, { origin: positions }).nodes.find((plan) => plan.name === name)!;
    // A config that is not valid needs explaining more than any.
    return render({ ...options, secrets, validate: false });
  };
  const earlierWrites = (field: Field) => layerWrites(partialInventories(inventory, name), renderIn, field);
  const rendered = renderIn(inventory);
  return { ...rendered, origin, earlierWrites, landingOf: (field) => landingOf(field, rendered, contract) };
}

/** Sets the field to an unknown value, which fits any type, and sees what that changes. */
function landingOf({ document, path }: Field, { config, target }: Rendered, contract: Version): string | undefined {
  if (document !== V1ALPHA1 || path.length < 2 || path.some((step) => typeof step === "number")) return undefined;
  const patch = path.reduceRight<object | string>((inner, key) => ({ [key]: inner }), UNKNOWN);
  try {
    const probed = applyClassicPatches(config, [{ patch, format: "merge" }], { ...target, contract }).config;
    const [change, ...others] = diffViews(revealedViewOf(config), revealedViewOf(probed));
    return change?.action === "change" && others.length === 0 ? `${change.document} ${change.path}` : undefined;
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

/** Layers are merged into one patch, so what a later one overrode shows only when the node is rendered without it. */
function layerWrites(partials: Inventory[], renderIn: (layers: Inventory) => Rendered, { document, path }: Field) {
  const writes = new Map<string, Write>();
  for (const partial of partials) {
    try {
      const { history } = renderIn(partial);
      for (const write of history.explain(document, path).writes) writes.set(formatSource(write.source), write);
    } catch (error) {
      // Some layers make no config without the later ones.
      if (!(error instanceof ConfigError)) throw error;
    }
  }
  return [...writes.values()];
}

/** The node alone with its first layer, with its first two, and so on. Patches apply later, so they are left out. */
function partialInventories(inventory: Inventory, name: string): Inventory[] {
  const { base, controlplane, worker, classes = {}, nodes, ...settings } = inventory;
  const { type, data, classes: listed = [] } = nodes[name] ?? {};
  const bare = <T extends object>(layer: T | undefined) => ({ ...layer, patches: undefined });
  const shared = {
    ...settings,
    base: bare(base),
    controlplane: bare(controlplane),
    worker: bare(worker),
    classes: Object.fromEntries(listed.map((each) => [each, bare(classes[each])])),
  };
  const withClasses = (count: number) => ({ [name]: { type, data, classes: listed.slice(0, count) } });
  return [
    { ...settings, base: bare(base), nodes: withClasses(0) },
    ...Array.from({ length: listed.length + 1 }, (_, count) => ({ ...shared, nodes: withClasses(count) })),
  ];
}
