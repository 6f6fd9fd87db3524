import { tryParseAddress } from "../config/api-address";
import { httpUrlShape, prefixShape } from "../config/recipes/addresses";
import { RECIPE_NAMES, RECIPES } from "../config/recipes/catalogue";
import {
  anything,
  described,
  either,
  flag,
  listOf,
  mapOf,
  object,
  oneOf,
  text,
  textThat,
  type Fields,
  type Shape,
} from "../core/shape";
import { schematicShape } from "./schematic-shape";
import { sectionShape } from "./section-shape";
import type { Inventory, InventoryNode, Layer, Pool } from "./types";

/** A program's number cannot be a version: 1.10 is 1.1 by the time that it gets here. */
const version = (description: string): Shape => ({ type: "string", verbatim: true, description });

/** A patch is checked when it is applied, and the editors' schema has a description of its own. */
export const patchShape: Shape = { type: "any" };

const recipeFields = Object.fromEntries(RECIPE_NAMES.map((name) => [name, RECIPES[name].shape]));

export const settingsFields = {
  machine: described("v1alpha1's machine section, on every contract. Default: as generated.", sectionShape("machine")),
  cluster: described("v1alpha1's cluster section, on every contract. Default: as generated.", sectionShape("cluster")),
  debug: described("Makes Talos log more. Default: false.", flag),
};

export const layerFields: Record<keyof Layer, Shape> = {
  ...(recipeFields as Record<keyof typeof RECIPES, Shape>),
  ...settingsFields,
  patches: described("Applied under Talos's rules once the layers are merged. Default: none.", listOf(patchShape)),
  osVersion: version("The Talos release on these machines. Default: the inventory's."),
  kubernetesVersion: version("The Kubernetes version on these machines. Default: the inventory's."),
  schematic: schematicShape,
};
const layerShape = object(layerFields);

const dialled = textThat((address) => tryParseAddress(address) !== undefined, "a host or host:port");

export const shorthandFields = {
  type: described("The node's role. Default: worker.", oneOf("controlplane", "worker", "init")),
  hostname: described(
    "Sets machine.network.hostname. Default: Talos picks one.",
    textThat((name) => /^\S+$/.test(name), "a hostname"),
  ),
  ip: described("The addresses of the node's only interface. Default: DHCP.", either(prefixShape, listOf(prefixShape))),
};

const classes = described("Names from the inventory's classes. A later one wins. Default: none.", listOf(text));

/** Which machine a node is, and where it is reached. None of these goes into its config. */
export const addressFields = {
  node: described("The machine's Talos API. Default: the first ip.", dialled),
  endpoint: described("Another machine to reach this one through. Default: the machine is dialled directly.", dialled),
  firstContact: described("Where to dial the machine in maintenance mode. Default: node.", dialled),
  machineId: described("Changes when the machine behind the address is replaced. Default: none.", text),
  locked: described("Nothing is sent to the machine, and it catches up once unlocked. Default: false.", flag),
  fingerprint: described(
    "The fingerprint of the machine's certificate in maintenance mode. Default: first contact is not verified.",
    text,
  ),
} satisfies Fields;

const nodeFields: Record<keyof InventoryNode, Shape> = {
  ...shorthandFields,
  classes,
  ...addressFields,
  data: described(
    "The machine's existing config, or its file, to start from in place of a generated one. Default: a generated config.",
    anything,
  ),
  ...layerFields,
};
export const nodeShape = object(nodeFields);

const poolFields: Record<keyof Pool, Shape> = { classes, ...layerFields };

/** The keys that are render options of the same name. */
export const OPTION_FIELDS = {
  clusterName: described("The cluster's name.", text),
  clusterEndpoint: described("The Kubernetes API's URL, starting with https://.", text),
  talosVersion: version("The config contract, such as v1.12."),
  kubernetesVersion: version("A full version, such as 1.36.1."),
  osVersion: version("The Talos release on the machines. Default: talosVersion."),
  additionalSans: described("More names and addresses for the certificates of both APIs. Default: none.", listOf(text)),
  mode: described("The kind of platform to validate for. Default: metal.", oneOf("metal", "cloud", "container")),
  strict: described("Makes Talos's warnings errors. Default: false.", flag),
  validate: described("Checks each config as Talos would. Default: true.", flag),
  allowUnknownVersion: described("Accepts an osVersion newer than this package knows. Default: false.", flag),
} satisfies Fields;

export const inventoryFields: Record<keyof Inventory, Shape> = {
  ...OPTION_FIELDS,
  imageFactory: described("The Image Factory's URL. Default: https://factory.talos.dev.", httpUrlShape),
  translatePatches: described("With false, patches apply as talosctl applies them. Default: true.", flag),
  finalPatches: described(
    "Applied to every node, after the patches of all its layers. Default: none.",
    listOf(patchShape),
  ),
  base: described("The layer for every node. Default: none.", layerShape),
  controlplane: described("The layer for nodes of type controlplane or init. Default: none.", layerShape),
  worker: described("The layer for nodes of type worker. Default: none.", layerShape),
  classes: described("Layers for the nodes that name them. Default: none.", mapOf({ ...layerShape, whenEmpty: {} })),
  nodes: described("The machines, by name.", mapOf({ ...nodeShape, whenEmpty: {} })),
  pools: described(
    "Worker configs for machines that something else makes, such as an autoscaler. Default: none.",
    mapOf({ ...object(poolFields), whenEmpty: {} }),
  ),
};

export const REQUIRED_KEYS = ["clusterName", "clusterEndpoint", "talosVersion", "kubernetesVersion", "nodes"] as const;

/** The top-level keys of an inventory. */
export const INVENTORY_KEYS = Object.keys(inventoryFields) as readonly (keyof Inventory)[];
