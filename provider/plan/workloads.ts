// How a Cluster's workloads are treated when a machine goes down.

/** A condition on one Kubernetes object that must hold before a node is disrupted. */
export interface WorkloadGate {
  /** Of the object, such as `ceph.rook.io/v1`. */
  readonly apiVersion: string;
  /** Of the object, such as `CephCluster`. */
  readonly kind: string;
  /** Of the object. Default: `default`, for a kind that has namespaces. */
  readonly namespace?: string;
  /** Of the object. */
  readonly name: string;
  /** A CEL expression, such as `status.ceph.health == "HEALTH_OK"`. The object is `self`, and its fields are variables. */
  readonly until: string;
}

export interface DrainSettings {
  /** In seconds. Default: the limit of every other wait. */
  readonly timeout?: number;
  readonly barePods?: "evict" | "leave" | "refuse";
  readonly emptyDirData?: "delete" | "refuse";
}

export interface Workloads {
  readonly gates?: readonly WorkloadGate[];
  /** Default: true. */
  readonly drain?: boolean | DrainSettings;
}

export const drainSettingsOf = ({ drain }: Workloads): DrainSettings => (typeof drain === "object" ? drain : {});
