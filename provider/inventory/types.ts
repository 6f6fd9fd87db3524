import type { MachineType, RenderOptions } from "../config/options";
import type { ConfigPatch } from "../config/patch/input";
import type { Problem } from "../core/problem";
import type { RecipeOptions, RecipePatch } from "../config/recipes/options";
import type { ClusterSettings, MachineSettings } from "./section-types";
import type { Schematic, SchematicOptions } from "./schematic-types";

export type { Schematic, SchematicOptions };

/** What a group of nodes has in common. Between layers maps merge, lists replace, and `{ $patch: "delete" }` removes. */
export interface Layer extends RecipeOptions {
  /** v1alpha1's `machine` section, on every contract. Default: as generated. */
  readonly machine?: MachineSettings;
  /** v1alpha1's `cluster` section, on every contract. Default: as generated. */
  readonly cluster?: ClusterSettings;
  /** Applied under Talos's own rules once the layers are merged, after the patches of earlier layers. Default: none. */
  readonly patches?: readonly (ConfigPatch | RecipePatch)[];
  /** Makes Talos log more. Default: false. */
  readonly debug?: boolean;
  /** The Talos release on these machines. Default: the inventory's. */
  readonly osVersion?: string;
  /** The Kubernetes version on these machines. Default: the inventory's. */
  readonly kubernetesVersion?: string;
  /**
   * Gives the node an installer from the Image Factory. Needs an `osVersion` with a patch number. Default: the stock
   * installer.
   */
  readonly schematic?: SchematicOptions;
}

export interface InventoryNode extends Layer {
  /** The node's role. Default: `worker`. */
  readonly type?: MachineType;
  /** A static hostname. Default: Talos picks one. */
  readonly hostname?: string;
  /** The addresses of the node's only interface, each with its prefix, such as `192.0.2.10/24`. Default: DHCP. */
  readonly ip?: string | readonly string[];
  /** Names from the inventory's `classes`. A later class wins. Default: none. */
  readonly classes?: readonly string[];
  /** The machine's Talos API, as `host` or `host:port`. Default: the first `ip`, without its prefix. */
  readonly node?: string;
  /** Another machine to reach this one through, as `host` or `host:port`. Default: `node` is dialled directly. */
  readonly endpoint?: string;
  /** Where to dial the machine in maintenance mode, which no `endpoint` can forward to. Default: `node`. */
  readonly firstContact?: string;
  /** Changes when the machine behind the address is replaced, such as a VM's id. Default: none. */
  readonly machineId?: string | number;
  /** Nothing is sent to the machine, and it holds no other node up. It catches up once unlocked. Default: false. */
  readonly locked?: boolean;
  /** The fingerprint of the certificate that the machine shows in maintenance mode. Default: not checked. */
  readonly fingerprint?: string;
  /** The machine's whole existing config, for the layers to apply to in place of a generated one. Default: none. */
  readonly data?: RenderOptions["data"];
}

/** One worker config for any number of machines, such as those that an autoscaler makes. */
export interface Pool extends Layer {
  /** Names from the inventory's `classes`. A later class wins. Default: none. */
  readonly classes?: readonly string[];
}

/** A fleet, as shared settings plus what differs. Later wins: base, role, classes, node, the node's shorthands. */
export interface Inventory extends Pick<RenderOptions, "mode" | "strict" | "validate" | "allowUnknownVersion"> {
  /** The cluster's name. */
  readonly clusterName: string;
  /** The Kubernetes API's URL, such as `https://192.0.2.10:6443`. */
  readonly clusterEndpoint: string;
  /** The config contract, as in `talosctl gen config --talos-version`. */
  readonly talosVersion: string;
  /** A full version, such as `1.36.1`. */
  readonly kubernetesVersion: string;
  /** The release on the machines. Default: `talosVersion`. */
  readonly osVersion?: string;
  /** The URL of the Image Factory that builds the nodes' schematics. Default: `https://factory.talos.dev`. */
  readonly imageFactory?: string;
  /** More names and addresses for the certificates of the Talos API and the API server. Default: none. */
  readonly additionalSans?: readonly string[];
  /** With `false`, `patches` apply as talosctl applies them, and v1alpha1 fields stay in v1alpha1. Default: true. */
  readonly translatePatches?: boolean;
  /** Applied to every node, after the patches of all its layers. Default: none. */
  readonly finalPatches?: Layer["patches"];
  /** For every node. Default: none. */
  readonly base?: Layer;
  /** For nodes of type `controlplane` or `init`. Default: none. */
  readonly controlplane?: Layer;
  /** For nodes of type `worker`. Default: none. */
  readonly worker?: Layer;
  /** For the nodes that name them. Default: none. */
  readonly classes?: Readonly<Record<string, Layer>>;
  /** The machines, by name. */
  readonly nodes: Readonly<Record<string, InventoryNode>>;
  /** Worker configs for machines that something else makes, such as an autoscaler. Default: none. */
  readonly pools?: Readonly<Record<string, Pool>>;
}

/** One node with its layers merged. In a first preview any field but `name` and `type` may be `UNKNOWN`. */
export interface NodePlan {
  readonly name: string;
  readonly type: MachineType;
  readonly hostname?: string;
  /** The address to dial. Absent when the node has neither `node` nor `ip`. */
  readonly node?: string;
  readonly endpoint?: string;
  readonly firstContact?: string;
  readonly machineId?: string;
  readonly locked?: boolean;
  readonly fingerprint?: string;
  readonly schematic?: Schematic;
  readonly options: Omit<RenderOptions, "secrets">;
}

export interface InventoryPlan {
  /** In the inventory's order. */
  readonly nodes: readonly NodePlan[];
  /** Each is named `pools/NAME`, which no node can be. */
  readonly pools: readonly NodePlan[];
  readonly warnings: readonly Problem[];
}
