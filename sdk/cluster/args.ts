import type * as pulumi from "@pulumi/pulumi";
import type { MachineType } from "../../provider/config/options";
import type { Inventory, InventoryNode, Layer, Pool } from "../../provider/inventory";
import type { HealthLevel } from "../../provider/plan/peer";
import type { SnapshotFileArgs } from "../dynamic/restore";
import type { WorkloadGate } from "../../provider/plan/workloads";
import type { DeepInput, Duration, InputsOf, NodeAddress } from "../inputs/types";
import type { PatchInput } from "../patches";
import type { SecretsInput } from "../resources/cluster-secrets";
import type { MachinePolicyArgs } from "../resources/config-apply";
import type { RotateCAsArgs } from "../resources/rotated-cas";

/** A layer of the inventory. Any value at any depth may be an Output. */
export interface LayerArgs extends InputsOf<Omit<Layer, "patches">> {
  /** Applied under Talos's own rules once the layers are merged, after the patches of earlier layers. Default: none. */
  readonly patches?: pulumi.Input<readonly PatchInput[]>;
}

export interface NodeArgs extends LayerArgs, InputsOf<Omit<InventoryNode, keyof Layer | "type">> {
  /** Not an Output, since it decides which resources there are. Default: `worker`. */
  readonly type?: MachineType;
}

/** One worker config for any number of machines. */
export interface PoolArgs extends LayerArgs, InputsOf<Omit<Pool, keyof Layer>> {}

/** Which machine a node is, and where it is reached. */
export type NodeAddressArgs = Pick<
  NodeArgs,
  "node" | "endpoint" | "firstContact" | "machineId" | "fingerprint" | "locked"
>;

/** An inventory without the machines' addresses. */
export interface ClusterConfigurationArgs extends Pick<
  ClusterArgs,
  Exclude<keyof Inventory, "nodes"> | "allowChanges" | "rotateCAs"
> {
  /** The nodes, by name. Their addresses go to the Cluster. */
  readonly nodes: Readonly<Record<string, Omit<NodeArgs, keyof NodeAddressArgs>>>;
  /** The cluster's secrets. Default: the configuration makes its own. */
  readonly secrets?: SecretsInput;
}

export interface BackupArgs {
  /** The folder for the snapshots, which is made if need be. A relative path starts at the project. */
  readonly directory: pulumi.Input<string>;
  /** The age public keys to encrypt each snapshot to. Default: none, and the file is not encrypted. */
  readonly recipients?: DeepInput<readonly string[]>;
}

export interface DrainArgs {
  /** The limit of one drain. Default: the Cluster's `timeout`. */
  readonly timeout?: pulumi.Input<Duration>;
  /** What becomes of a pod that no controller would make again. With `leave` it stays on the Node. Default: `evict`. */
  readonly barePods?: pulumi.Input<"evict" | "leave" | "refuse">;
  /** Whether a pod with emptyDir volumes is evicted, which deletes their data. Default: `delete`. */
  readonly emptyDirData?: pulumi.Input<"delete" | "refuse">;
}

/** An inventory, and how to roll it out. */
export interface ClusterArgs
  extends
    InputsOf<Omit<Inventory, "base" | "controlplane" | "worker" | "classes" | "nodes" | "pools">>,
    MachinePolicyArgs {
  /** For every node. Default: none. */
  readonly base?: LayerArgs;
  /** For nodes of type `controlplane` or `init`. Default: none. */
  readonly controlplane?: LayerArgs;
  /** For nodes of type `worker`. Default: none. */
  readonly worker?: LayerArgs;
  /** For the nodes that name them. Default: none. */
  readonly classes?: Readonly<Record<string, LayerArgs>>;
  /** The machines, by name. */
  readonly nodes: Readonly<Record<string, NodeArgs>>;
  /** Worker configs for machines that something else makes, such as an autoscaler. Default: none. */
  readonly pools?: Readonly<Record<string, PoolArgs>>;

  /** The cluster's secrets. Default: the cluster makes its own. */
  readonly secrets?: SecretsInput;
  /** For a cluster that makes its own secrets: raising one of its numbers rotates that CA. Default: none is. */
  readonly rotateCAs?: pulumi.Input<RotateCAsArgs>;
  /** What must be well after each node's change, and at the end. Default: `kubernetes-api`, which needs no CNI. */
  readonly health?: pulumi.Input<HealthLevel>;
  /**
   * The URL at which this program and `kubeconfig` reach the Kubernetes API, when `clusterEndpoint` is private. No
   * config holds it, so the API server's certificate may need its host in `additionalSans`. Default: `clusterEndpoint`.
   */
  readonly kubernetesEndpoint?: pulumi.Input<string>;
  /** How many workers change at once. Default: 1. */
  readonly workerBatchSize?: pulumi.Input<number>;
  /**
   * How long a node that changed without a reboot must stay healthy before the roll goes on. Default: `"1s"`, and
   * `"30s"` for a control plane at the two Kubernetes levels, whose pods restart that much later.
   */
  readonly settle?: pulumi.Input<Duration>;
  /** Conditions on Kubernetes objects, such as Ceph's health, that must hold before a node is disrupted. Default: none. */
  readonly gates?: DeepInput<readonly WorkloadGate[]>;
  /** How a Node is drained before a reboot or a removal. With `false` it is not. Default: true. */
  readonly drain?: pulumi.Input<boolean | DrainArgs>;
  /** Deletes the objects that the bootstrap manifests no longer hold. It needs Talos 1.13 or later. Default: false. */
  readonly pruneManifests?: pulumi.Input<boolean>;
  /** How long the certificates of `talosconfig` and `kubeconfig` last. `up` renews them. Default: `"365d"`. */
  readonly certificateLifetime?: pulumi.Input<Duration>;
  /**
   * Saves a snapshot of etcd before an `up` upgrades, removes or rotates anything on the control plane, and before a
   * destroy wipes it. If that fails, the run stops. Default: no snapshot is taken.
   */
  readonly backup?: pulumi.Input<BackupArgs>;
  /**
   * A snapshot from which to start etcd when no control plane has etcd data. While one has, the file is not read, so
   * this may stay in the program. Default: a new cluster starts with an empty etcd.
   */
  readonly restoreFrom?: pulumi.Input<string | SnapshotFileArgs>;
  /** For an inventory of workers alone: the control planes, which another stack manages. Default: none. */
  readonly externalControlPlanes?: DeepInput<readonly NodeAddress[]>;
}
