import type { RenderOptions } from "../config/options";
import type { ConfigPatch, Operation } from "../config/patch/input";
import type { RecipePatch } from "../config/recipes/options";

/** The `spec` of a `TalosConfig`, as Cluster API's Talos bootstrap provider takes it. */
export interface TalosConfigSpec {
  /** `none` takes the config from `data`. `init` is deprecated, and `join` is an old name of `worker`. */
  readonly generateType: "controlplane" | "worker" | "init" | "join" | "none";
  /** The config contract. Default, with a warning: the one that the cluster's secrets were first stored with. */
  readonly talosVersion?: string;
  /** A whole machine config, for `none`. Required for that type. */
  readonly data?: string;
  /** One RFC 6902 patch of the v1alpha1 document, applied first. Default: none. */
  readonly configPatches?: readonly Operation[];
  /** Applied in order. YAML text, or any other patch that a MachineConfiguration takes. Default: none. */
  readonly strategicPatches?: readonly (ConfigPatch | RecipePatch)[];
  /** Names a Machine after itself or after its `infrastructureRef`. Default: Talos picks the hostname. */
  readonly hostname?: {
    /** Where the hostname comes from. Default: Talos picks it. */
    readonly source?: "MachineName" | "InfrastructureName" | "";
  };
}

/** A `TalosConfig`, `TalosConfigTemplate` or `TalosControlPlane`. */
export interface TalosConfigManifest {
  readonly apiVersion: string;
  readonly kind: "TalosConfig" | "TalosConfigTemplate" | "TalosControlPlane";
  readonly metadata?: object;
  readonly spec: object;
}

/** What a `TalosConfig` cannot say. Set on the cluster it holds for all, and an owner's own value wins. */
export interface BootstrapOptions extends Pick<
  RenderOptions,
  "osVersion" | "strict" | "validate" | "allowUnknownVersion"
> {
  /** The kind of platform to validate for. Default: `cloud`, which needs no install disk. */
  readonly mode?: RenderOptions["mode"];
  /** Rewrites patches of v1alpha1 fields into the contract's documents. Default: true from contract v1.14. */
  readonly translate?: boolean;
}

/** What has bootstrap data: a Machine, a MachineDeployment or a MachinePool. */
export interface Owner extends BootstrapOptions {
  /** A spec or a manifest, as an object, as YAML text or as a file's bytes. */
  readonly config: TalosConfigSpec | TalosConfigManifest | string | Uint8Array;
  /** The Kubernetes version, such as `v1.34.1`. Required, unless `generateType` is `none`. */
  readonly version?: string;
}

/** An entry of a Machine's `status.addresses`. Text counts as an `InternalIP`. */
export type MachineAddress =
  | string
  | {
      /** Such as `InternalIP` or `ExternalIP`. */
      readonly type: string;
      /** An IP address or a name, as `type` says. */
      readonly address: string;
    };

export interface ClusterApiMachine extends Owner {
  /**
   * The name serves `InfrastructureName`, and the kind `PacketMachine` puts `#!talos` before the config. Default: none.
   */
  readonly infrastructureRef?: InfrastructureRef;
  /** A control plane's IPs become the talosconfig's endpoints. No bootstrap data waits for them. Default: none. */
  readonly addresses?: readonly MachineAddress[];
}

/** A MachineDeployment or a MachinePool. All of its replicas share one config. */
export interface MachineGroup extends Owner {
  /** The kinds `PacketMachineTemplate` and `PacketMachinePool` put `#!talos` before the config. Default: none. */
  readonly infrastructureRef?: InfrastructureRef;
  /** Puts a hash of the config in the Secret's name, so that a change makes Cluster API replace the machines. Default: false. */
  readonly rollOnChange?: boolean;
}

export interface InfrastructureRef {
  readonly apiVersion?: string;
  readonly apiGroup?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
}

/** What the bootstrap data takes from a `Cluster` object. */
export interface ClusterApiCluster extends BootstrapOptions {
  /** The Cluster's `metadata.name`. */
  readonly clusterName: string;
  /** The Cluster's namespace. Default: the Kubernetes provider's. */
  readonly namespace?: string;
  /** The Cluster's `spec.controlPlaneEndpoint`. Required, unless every `generateType` is `none`. */
  readonly controlPlaneEndpoint?: {
    /** The Kubernetes API's address or name. */
    readonly host: string;
    /** Its port. */
    readonly port: number;
  };
  /** The Cluster's `spec.clusterNetwork`. Default: Talos's domain and subnets. */
  readonly clusterNetwork?: {
    /** Kubernetes' DNS domain. Default: `cluster.local`. */
    readonly serviceDomain?: string;
    /** The subnets that pods get their addresses from. Default: Talos's. */
    readonly pods?: {
      /** One subnet, or one of each IP family. */
      readonly cidrBlocks: readonly string[];
    };
    /** The subnets that Services get their addresses from. Default: Talos's. */
    readonly services?: {
      /** One subnet, or one of each IP family. */
      readonly cidrBlocks: readonly string[];
    };
    /** Not read, as in the bootstrap provider. Default: none. */
    readonly apiServerPort?: number;
  };
}

/** As in the status of a `TalosConfig` of v1beta1. */
export interface Condition {
  readonly type: "Ready" | "DataSecretAvailable" | "ClientConfigAvailable";
  readonly status: "True";
  readonly reason: "Ready" | "Available";
}
