import type { MachineType, RenderOptions } from "../config/options";
import type { ConfigPatch } from "../config/patch/input";
import type { Problem } from "../core/problem";
import type { KernelArguments, RecipeOptions, RecipePatch } from "../config/recipes/options";
import type { ClusterSettings, MachineSettings } from "./section-types";

/** What a group of nodes has in common. Between layers maps merge, lists replace, and `{ $patch: "delete" }` removes. */
export interface Layer extends RecipeOptions {
  /** v1alpha1's `machine` section, on every contract. */
  readonly machine?: MachineSettings;
  /** v1alpha1's `cluster` section, on every contract. */
  readonly cluster?: ClusterSettings;
  /** Applied under Talos's own rules once the layers are merged, after the patches of earlier layers. */
  readonly patches?: readonly (ConfigPatch | RecipePatch)[];
  /** Makes Talos log more. Default: false. */
  readonly debug?: boolean;
  /** Default: the inventory's. */
  readonly osVersion?: string;
  /** Default: the inventory's. */
  readonly kubernetesVersion?: string;
  /** Gives the node an installer from the Image Factory. Needs an `osVersion` with a patch number. */
  readonly schematic?: SchematicOptions;
}

export interface InventoryNode extends Layer {
  /** Default: `worker`. */
  readonly type?: MachineType;
  /** Default: Talos picks one. */
  readonly hostname?: string;
  /** The addresses of the node's only interface, each with its prefix, such as `192.0.2.10/24`. */
  readonly ip?: string | readonly string[];
  /** Names from the inventory's `classes`. A later class wins. */
  readonly classes?: readonly string[];
  /** The machine's Talos API, as `host` or `host:port`. Default: the first `ip`, without its prefix. */
  readonly node?: string;
  /** Another machine to reach this one through, as `host` or `host:port`. Default: `node` is dialled directly. */
  readonly endpoint?: string;
  /** Changes when the machine behind the address is replaced, such as a VM's id. */
  readonly machineId?: string | number;
  /** The fingerprint of the certificate that the machine shows in maintenance mode. Default: not checked. */
  readonly fingerprint?: string;
  /** The machine's whole existing config, for the layers to apply to in place of a generated one. Default: none. */
  readonly data?: RenderOptions["data"];
}

/** A fleet, as shared settings plus what differs. Later wins: base, role, classes, node, the node's shorthands. */
export interface Inventory extends Pick<RenderOptions, "mode" | "strict" | "validate" | "allowUnknownVersion"> {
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
  /** For every node. */
  readonly base?: Layer;
  /** For nodes of type `controlplane` or `init`. */
  readonly controlplane?: Layer;
  /** For nodes of type `worker`. */
  readonly worker?: Layer;
  /** For the nodes that name them. */
  readonly classes?: Readonly<Record<string, Layer>>;
  readonly nodes: Readonly<Record<string, InventoryNode>>;
}

/** One node with its layers merged. In a first preview any field but `name` and `type` may be `UNKNOWN`. */
export interface NodePlan {
  readonly name: string;
  readonly type: MachineType;
  readonly hostname?: string;
  /** The address to dial. Absent when the node has neither `node` nor `ip`. */
  readonly node?: string;
  readonly endpoint?: string;
  readonly machineId?: string;
  readonly fingerprint?: string;
  readonly schematic?: Schematic;
  readonly options: Omit<RenderOptions, "secrets">;
}

export interface InventoryPlan {
  /** In the inventory's order. */
  readonly nodes: readonly NodePlan[];
  readonly warnings: readonly Problem[];
}

/** What the Image Factory builds into a Talos image, and which of its images a machine uses. */
export interface SchematicOptions {
  /** Official extensions, such as `siderolabs/iscsi-tools`. Their order is part of the id. Default: none. */
  readonly extensions?: readonly string[];
  /** Default: none. */
  readonly kernelArguments?: KernelArguments;
  /** The META partition's first values. Default: none. */
  readonly meta?: readonly { readonly key: number; readonly value: string }[];
  /** Support for a single-board computer. Default: none. */
  readonly overlay?: {
    readonly image: string;
    readonly name: string;
    readonly options?: Readonly<Record<string, string | number | boolean>>;
  };
  /** Default: the factory picks one. */
  readonly bootloader?: "dual-boot" | "sd-boot" | "grub";
  /** Uses the Secure Boot images. Default: false. */
  readonly secureBoot?:
    | boolean
    | { readonly enrollKeys?: "off" | "manual" | "if-safe" | "force"; readonly includeWellKnownCertificates?: boolean };
  /** The disk image's sector size in bytes. Default: 512. */
  readonly sectorSize?: number;
  /** Talos's name of the platform, such as `nocloud` or `aws`. It is not part of the id. Default: `metal`. */
  readonly platform?: string;
  /** It is not part of the id. Default: `amd64`. */
  readonly architecture?: "amd64" | "arm64";
}

/** A schematic as the factory knows it, and its images for one release. A field may be `UNKNOWN`. */
export interface Schematic {
  readonly id: string;
  /** The canonical YAML, whose SHA-256 is the id. Posting it to `/schematics` registers it. */
  readonly text: string;
  /** Whether it customises nothing. Every factory knows that schematic, so it is never registered. */
  readonly isEmpty: boolean;
  /** The factory's URL, without a slash at its end. */
  readonly factory: string;
  readonly installerImage: string;
  readonly isoUrl: string;
  /** Absent for a platform that has no disk image. */
  readonly diskImageUrl?: string;
}
