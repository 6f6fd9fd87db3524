import { isMapping, type Mapping } from "../core/value";
import type { MachineType } from "../config/options";
import type { Patch } from "../config/patch";
import { OF_INVENTORY } from "../config/render-data";
import type { Path } from "../core/problem";
import { withoutPrefix } from "../config/recipes/addresses";
import { defined, toList } from "../config/recipes/recipe";
import { suggestKey } from "../core/shape";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { tryParseVersion } from "../core/version";
import { checkInventory, checkNodeName, checkOption, typeOf } from "./check";
import { Claims } from "./claims";
import { Findings } from "./findings";
import { mergeLayers, readLayer, type ReadLayer } from "./layers";
import type { Origin } from "./origin";
import { checkSettings, namePatches, settingsPatches } from "./patches";
import { DEFAULT_IMAGE_FACTORY } from "./image-urls";
import { isPool, poolId } from "./pools";
import { checkedSchematic } from "./schematic-check";
import { OPTION_FIELDS } from "./shapes";
import { applyShorthands, HOSTNAME, withSans } from "./shorthands";
import { find, merge, toTree, toValue, valueIn, type Tree } from "./tree";
import type { Inventory, InventoryNode, InventoryPlan, Layer, NodePlan, Schematic } from "./types";
import { forWorker } from "./workers";

export interface PlanOptions {
  /** Top-level keys that belong to the caller. They are skipped. */
  readonly otherKeys?: readonly string[];
  /** The file that the inventory was read from. */
  readonly origin?: Origin;
}

/** Merges each node's layers into the options that render its config. Throws a `ConfigError` with every problem. */
export function planNodes(given: unknown, { otherKeys, origin }: PlanOptions = {}): InventoryPlan {
  const findings = new Findings(origin);
  const inventory = checkInventory(given, findings, otherKeys);
  const planner = new Planner(inventory, findings);
  const entries = isMapping(inventory.nodes) ? Object.entries(inventory.nodes) : [];
  const nodes = entries.map(([name, node]) => planner.plan(name, node));
  const pools = Object.entries(isMapping(inventory.pools) ? inventory.pools : {}).map(([name, pool]) =>
    planner.plan(poolId(name), pool, ["pools", name]),
  );
  return { nodes, pools, warnings: findings.conclude() };
}

class Planner {
  private readonly claims: Claims;
  private readonly shared = new Map<string, ReadLayer>();
  private readonly classes = new Map<string, ReadLayer>();
  private readonly schematics = new Map<string, Schematic>();
  private readonly options: Mapping;
  private readonly finalPatches: readonly Patch[];

  constructor(
    private readonly inventory: Partial<Inventory>,
    private readonly findings: Findings,
  ) {
    this.claims = new Claims(findings);
    this.options = defined(
      Object.fromEntries(Object.keys(OPTION_FIELDS).map((key) => [key, (inventory as Mapping)[key]])),
    );
    this.finalPatches = namePatches(inventory.finalPatches, ["finalPatches"], findings);
    for (const name of ["base", "controlplane", "worker"] as const) {
      this.shared.set(name, this.read(inventory[name] ?? {}, [name]));
    }
    for (const [name, layer] of Object.entries(isMapping(inventory.classes) ? inventory.classes : {})) {
      this.classes.set(name, this.read(layer, ["classes", name]));
    }
  }

  plan(name: string, given: InventoryNode, at: Path = ["nodes", name]): NodePlan {
    const { findings, claims } = this;
    checkNodeName(String(at[1]), at, findings);
    const type = isPool(name) ? "worker" : typeOf(given, at, findings);
    const node: InventoryNode = isMapping(given) ? given : {};
    const layers = this.layersOf(node, type, at);

    const options = layers.reduce((merged, layer) => merge(merged, layer.options), toTree({}, []));
    const version = (key: string) => (valueIn(options, [key]) ?? this.options[key]) as string | undefined;
    const versions = defined({ osVersion: version("osVersion"), kubernetesVersion: version("kubernetesVersion") });
    const talosVersion = tryParseVersion(this.inventory.talosVersion);
    const osVersion = tryParseVersion(versions.osVersion) ?? talosVersion;
    const machine = talosVersion && osVersion && { talosVersion, osVersion, isControlPlane: type !== "worker" };
    const schematic = this.schematic(find(options, ["schematic"]), version("osVersion"), name);

    const installerImage = schematic?.installerImage;
    const merged = mergeLayers({ node: name, layers, options, machine, installerImage, findings });
    const isIncomplete = !machine || layers.some((layer) => layer.isIncomplete);
    let settings = applyShorthands(merged.settings, isIncomplete ? { ...node, ip: [] } : node, at, findings);
    if (type === "worker") settings = forWorker(settings, talosVersion);
    settings = withSans(settings, this.inventory.additionalSans);
    checkSettings(settings, { name, type }, findings);

    const [ip] = toList(node.ip);
    const address = node.node ?? (ip && withoutPrefix(ip));
    if (!isPool(name)) claims.settings(name, settings);
    if (address) claims.api(name, address, [...at, node.node ? "node" : "ip"]);

    const installImage = valueIn(settings, ["machine", "install", "image"]);
    const patches = [
      ...settingsPatches(settings, at, findings),
      ...merged.patches,
      ...layers.flatMap((layer) => layer.patches),
      ...this.finalPatches,
    ];
    return {
      name,
      type,
      ...defined({
        hostname: valueIn(settings, HOSTNAME),
        node: address,
        endpoint: node.endpoint,
        firstContact: node.firstContact,
        machineId: node.machineId?.toString(),
        locked: node.locked,
        fingerprint: node.fingerprint,
        schematic: installImage === installerImage ? schematic : undefined,
      }),
      options: {
        ...(this.options as Pick<Inventory, "talosVersion">),
        ...versions,
        ...defined(node.data ? { data: node.data } : { installImage }),
        ...(node.data ? { [OF_INVENTORY]: true } : {}),
        machineType: type,
        translate: this.inventory.translatePatches !== false,
        patches,
      },
    };
  }

  private read(layer: Layer | string, at: Path): ReadLayer {
    for (const key of ["osVersion", "kubernetesVersion"]) {
      if (isMapping(layer) && typeof layer[key] === "string") checkOption(key, layer[key], [...at, key], this.findings);
    }
    return readLayer(layer, at, this.findings);
  }

  private layersOf(node: InventoryNode, type: MachineType, at: Path): ReadLayer[] {
    const classes = toList(node.classes).map((name, index) => {
      const path = [...at, "classes", index];
      if (isUnknown(name) || isUnknown(this.inventory.classes)) return this.read(UNKNOWN, path);
      const layer = this.classes.get(name);
      if (layer) return layer;
      const known = [...this.classes.keys()];
      const fix = known.length > 0 ? suggestKey(name, known) : 'define it under the inventory\'s "classes"';
      this.findings.error(path, `there is no class "${name}"`, fix);
      return { ...this.read({}, path), isIncomplete: true };
    });
    const role = type === "worker" ? "worker" : "controlplane";
    const shared = ["base", role].flatMap((name) => this.shared.get(name) ?? []);
    return [...shared, ...classes, this.read(node, at)];
  }

  private schematic(tree: Tree | undefined, osVersion: string | undefined, node: string): Schematic | undefined {
    if (!tree) return undefined;
    const key = JSON.stringify([osVersion, toValue(tree)], (_, value: unknown) =>
      typeof value === "bigint" ? String(value) : value,
    );
    const factory = this.inventory.imageFactory ?? DEFAULT_IMAGE_FACTORY;
    const known = this.schematics.get(key);
    if (known) return known;
    const schematic = checkedSchematic(toValue(tree), osVersion, factory, (path, message, fix) =>
      this.findings.error([...tree.at, ...path], message, fix, node),
    );
    if (schematic) this.schematics.set(key, schematic);
    return schematic;
  }
}
