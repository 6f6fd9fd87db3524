import { diffRevealed } from "../config/diff";
import { type Config, documentId, documentKind, V1ALPHA1 } from "../config/document";
import type { History, Write } from "../config/patch";
import { ConfigError, formatSource, type Path, type Source } from "../core/problem";
import type { Secrecy } from "../config/redact";
import { render } from "../config/render";
import { unknownSecrets } from "../config/secrets";
import { nearest } from "../core/suggest";
import { applyClassicPatches, type TranslationTarget } from "../config/translate";
import { sectionsOf } from "../config/translate/sections";
import { hasUnknown, UNKNOWN } from "../core/unknown";
import { parseVersion } from "../core/version";
import { type Inventory, type InventoryNode, planNodes, poolId } from "../inventory";
import { type RenderedNode, withSecretIds } from "../inventory/fleet";
import { TALOS as KAPITAN_TALOS } from "../inventory/kapitan/node";
import { parseSecrets } from "../pki/secrets-file";
import { readContent } from "../clients/files/content";
import { readInventoryFile, type InventoryFile } from "../clients/files/inventory";
import type { ConfigFlags } from "./config-flags";
import { Inputs, InventoryGivenError, loadPatched, targetOf } from "./config-input";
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
  /** Knows what its files had encrypted. */
  readonly secrecy?: Secrecy;
  /** Where the value that the patches started from was written. */
  origin(field: Field): Source;
  /** What layers did to the field before they were merged, which the history does not know. */
  earlierWrites?(field: Field): readonly Write[];
  /** Where the contract has a v1alpha1 field that a layer may set, if that is in another document. */
  landingOf?(field: Field): string | undefined;
  /** The documents that stand in for a v1alpha1 field that has no one place in them, such as a list's item. */
  replacementsOf?(field: Field): string[];
}

/** A config file with its patches, or a node of an inventory. */
export async function loadSubject(file: string, flags: ExplainFlags): Promise<Subject> {
  if (flags.node !== undefined) return nodeOf(file, flags.node, flags);
  const inputs = new Inputs();
  const input = await inputs.file(file);
  const needsNode = new UsageError("for an inventory, name a node with --node");
  if (flags.secrets) throw needsNode;
  try {
    const { config, history, locateOriginal } = loadPatched(input, await inputs.patches(flags), targetOf(flags));
    return {
      config,
      history,
      secrecy: inputs.secrecy,
      origin: ({ document, path }) => locateOriginal(document, path) ?? { name: input.name },
    };
  } catch (error) {
    throw error instanceof InventoryGivenError ? needsNode : inputs.scrubbed(error);
  }
}

function nodeOf(file: string, name: string, flags: ExplainFlags): Subject {
  if (flags.patch || flags.osVersion || flags.allowUnknownVersion) {
    throw new UsageError("with --node, the patches and versions are the inventory's own");
  }
  const read = readInventoryFile(file);
  try {
    return { ...nodeIn(read, file, name, flags), secrecy: withSecretIds(read.fleet, read.secrecy) };
  } catch (error) {
    throw read.secrecy && error instanceof ConfigError ? read.secrecy.scrubError(error) : error;
  }
}

function nodeIn(read: InventoryFile, file: string, name: string, flags: ExplainFlags): Subject {
  const { fleet, isKapitan } = read;
  const names = fleet.nodes.map((node) => node.name);
  const node = fleet.nodes[names.indexOf(name)];
  if (!node) {
    const meant = nearest(name, names);
    throw new UsageError(`${file} has no node "${name}"${meant ? `. Did you mean "${meant}"?` : ""}`);
  }
  const given =
    flags.secrets === undefined ? fleet.secrets : parseSecrets(readContent(flags.secrets).bytes, flags.secrets);
  const origin = () => ({ name: "the base config" });
  if (isKapitan) {
    const rendered = node.render(given);
    const earlierWrites = (field: Field) => layerWrites([() => node.renderBase?.(given)], field);
    const target = { osVersion: KAPITAN_TALOS, contract: KAPITAN_TALOS };
    return { ...rendered, origin, earlierWrites, ...translationOf(rendered.config, target) };
  }

  const [inventory, positions] = [read.inventory(), read.origin];
  const contract = parseVersion(inventory.talosVersion, "talosVersion");
  const secrets = given ?? unknownSecrets(contract);
  const renderIn = (layers: Inventory) => {
    const { nodes, pools } = planNodes(layers, { origin: positions });
    const { options } = [...nodes, ...pools].find((plan) => plan.name === name)!;
    // A config that is not valid needs explaining more than any.
    return render({ ...options, secrets, validate: false });
  };
  const earlierWrites = (field: Field) =>
    layerWrites(
      partialInventories(inventory, name).map((partial) => () => renderIn(partial)),
      field,
    );
  const rendered = renderIn(inventory);
  return { ...rendered, origin, earlierWrites, ...translationOf(rendered.config, { ...rendered.target, contract }) };
}

function translationOf(config: Config, target: TranslationTarget): Pick<Subject, "landingOf" | "replacementsOf"> {
  return {
    landingOf: (field) => landingOf(field, config, target),
    replacementsOf({ document, path }) {
      if (document !== V1ALPHA1) return [];
      const overlaps = (other: Path) => other.every((key, depth) => depth >= path.length || key === path[depth]);
      const sections = sectionsOf(target.contract, true).filter(({ fields }) => Object.values(fields).some(overlaps));
      const kinds = sections.flatMap((section) => section.kinds);
      return config.filter((each) => kinds.includes(documentKind(each))).map(documentId);
    },
  };
}

/** Sets the field to an unknown value, which fits any type, and sees what that changes. */
function landingOf({ document, path }: Field, config: Config, target: TranslationTarget): string | undefined {
  if (document !== V1ALPHA1 || path.length < 2 || path.some((step) => typeof step === "number")) return undefined;
  const patch = path.reduceRight<object | string>((inner, key) => ({ [key]: inner }), UNKNOWN);
  try {
    const probed = applyClassicPatches(config, [{ patch, format: "merge" }], target).config;
    const changes = diffRevealed(config, probed);
    // A setting may imply another, as a hostname does `auto: "off"`.
    const [change, ...others] = changes.filter(({ after }) => changes.length === 1 || hasUnknown(after));
    return change?.action === "change" && others.length === 0 ? `${change.document} ${change.path}` : undefined;
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

/** Layers are merged into one patch, so what a later one overrode shows only when the node is rendered without it. */
function layerWrites(partials: (() => RenderedNode | undefined)[], { document, path }: Field) {
  const writes = new Map<string, Write>();
  for (const partial of partials) {
    try {
      for (const write of partial()?.history.explain(document, path).writes ?? [])
        writes.set(formatSource(write.source), write);
    } catch (error) {
      // Some layers make no config without the later ones.
      if (!(error instanceof ConfigError)) throw error;
    }
  }
  return [...writes.values()];
}

/** The node alone with its first layer, with its first two, and so on. Patches apply later, so they are left out. */
function partialInventories(inventory: Inventory, name: string): Inventory[] {
  const { base, controlplane, worker, classes = {}, nodes, pools = {}, finalPatches, ...settings } = inventory;
  const pool = Object.keys(pools).find((each) => poolId(each) === name);
  const { type, data, classes: listed = [] }: InventoryNode = (pool ? pools[pool] : nodes[name]) ?? {};
  const bare = <T extends object>(layer: T | undefined) => ({ ...layer, patches: undefined });
  const shared = {
    ...settings,
    base: bare(base),
    controlplane: bare(controlplane),
    worker: bare(worker),
    classes: Object.fromEntries(listed.map((each) => [each, bare(classes[each])])),
  };
  const withClasses = (count: number) => {
    const classes = listed.slice(0, count);
    return pool ? { nodes: {}, pools: { [pool]: { classes } } } : { nodes: { [name]: { type, data, classes } } };
  };
  return [
    { ...settings, base: bare(base), ...withClasses(0) },
    ...Array.from({ length: listed.length + 1 }, (_, count) => ({ ...shared, ...withClasses(count) })),
  ];
}
