import type { Patch } from "./patch/input";
import type { SecretsBundle } from "./secrets";

/** `init` is deprecated: use `controlplane` and bootstrap one node. */
export type MachineType = "controlplane" | "worker" | "init";

/** Talos's own Flannel, no CNI, or the manifests that install another one. */
export type Cni =
  | "flannel"
  | "none"
  | {
      /** The URLs of the CNI's manifests. */
      readonly urls: readonly string[];
    };

/** What shapes the generated config. None of it applies to `data`. */
export interface GenerateOptions {
  /** The disk that Talos installs to. Empty leaves it out. Default: `/dev/sda`. */
  readonly installDisk?: string;
  /** The installer image. Empty leaves it out. Default: the stock installer of `osVersion`. */
  readonly installImage?: string;
  /** Extra kernel arguments, for contracts up to v1.13. Later ones take them from the image. Default: none. */
  readonly kernelArgs?: readonly string[];
  /** More names and addresses for the certificates of the Talos API and the API server. Default: none. */
  readonly additionalSans?: readonly string[];
  /** Kubernetes' DNS domain. Default: `cluster.local`. */
  readonly dnsDomain?: string;
  /** The subnets that pods get their addresses from. Default: `["10.244.0.0/16"]`. */
  readonly podSubnets?: readonly string[];
  /** The subnets that Services get their addresses from. Default: `["10.96.0.0/12"]`. */
  readonly serviceSubnets?: readonly string[];
  /** The port that the API server listens on, on each control plane. Default: 6443. */
  readonly apiServerPort?: number;
  /** Talos's own Flannel, no CNI, or the manifests that install another one. Default: `"flannel"`. */
  readonly cni?: Cni;
  /** Lets ordinary pods run on control planes. Default: false. */
  readonly allowSchedulingOnControlPlanes?: boolean;
  /** Mirror URLs by registry host, such as `{ "docker.io": ["https://mirror.example.com"] }`. Default: none. */
  readonly registryMirrors?: Readonly<Record<string, string | readonly string[]>>;
  /** Kernel parameters. Default: none. */
  readonly sysctls?: Readonly<Record<string, string | number>>;
  /** Joins the nodes in a WireGuard mesh. Needs `clusterDiscovery`. Default: false. */
  readonly kubespan?: boolean;
  /** Lets nodes find each other through the discovery service. Default: true. */
  readonly clusterDiscovery?: boolean;
  /** Keeps the config across reboots. Current Talos releases refuse `false`. Default: true. */
  readonly persist?: boolean;
}

/** All that decides one machine's config. In a first preview, any value at any depth may be `UNKNOWN`. */
export interface RenderOptions extends GenerateOptions {
  /** Required, unless `data` is given. */
  readonly secrets?: SecretsBundle;
  /** Required, unless `data` is given. */
  readonly clusterName?: string;
  /** The Kubernetes API's URL, such as `https://192.0.2.10:6443`. Required, unless `data` is given. */
  readonly clusterEndpoint?: string;
  /** Required, unless `data` is given. */
  readonly machineType?: MachineType;
  /** The config contract, as in `talosctl gen config --talos-version`. */
  readonly talosVersion: string;
  /**
   * The release on the machine. It picks the default installer image, and decides which fields and kinds exist and
   * how they merge. Default: `talosVersion`.
   */
  readonly osVersion?: string;
  /** A full version, such as `1.36.1`. Required, unless `data` is given. */
  readonly kubernetesVersion?: string;
  /** A static hostname, written in the form that the contract uses. Default: Talos picks one. */
  readonly hostname?: string;
  /** A whole config, as YAML text or as documents, to start from in place of a generated one. Default: none. */
  readonly data?: string | object | readonly object[];
  /** Applied in order. Default: none. */
  readonly patches?: readonly Patch[];
  /** Applied after `patches`, to control planes only. Default: none. */
  readonly controlPlanePatches?: readonly Patch[];
  /** Applied after `patches`, to workers only. Default: none. */
  readonly workerPatches?: readonly Patch[];
  /** The kind of platform to validate for. Default: `metal`. */
  readonly mode?: "metal" | "cloud" | "container";
  /** Makes Talos's warnings errors. Default: false. */
  readonly strict?: boolean;
  /** Checks the result as Talos would, and for configs known to break a node. Default: true. */
  readonly validate?: boolean;
  /** Rewrites patches of v1alpha1 fields into the documents that the contract has in their place. Default: false. */
  readonly translate?: boolean;
  /** Accepts an `osVersion` newer than this package knows. Unknown kinds and fields pass through. Default: false. */
  readonly allowUnknownVersion?: boolean;
}
