// The arguments of a Cluster and of a ClusterConfiguration. Both are components, and have no lifecycle.
import {
  anything,
  described,
  duration,
  type Fields,
  flag,
  integer,
  listOf,
  mapOf,
  object,
  oneOf,
  withDefault,
  withDefaultNote,
} from "../core/shape";
import { addressFields, inventoryFields, REQUIRED_KEYS } from "../inventory/shapes";
import { REBOOT_POLICIES } from "../plan/machine-inputs";
import type { HealthLevel } from "../plan/peer";
import type { BackupTarget, SnapshotFile } from "../plan/recovery";
import type { Workloads } from "../plan/workloads";
import {
  allowChangesField,
  type Arguments,
  healthLevel,
  httpsUrl,
  MACHINE_POLICY_FIELDS,
  type MachinePolicy,
  type NodeAddressValue,
  nodeAddress,
  secretsField,
} from "./arguments";
import { backupField } from "./backup";
import { restoreFromField } from "./restore";
import { rotateCAsField } from "./rotated-cas";
import { WORKLOAD_FIELDS } from "./workload-arguments";

/** What a Cluster takes beside its inventory. */
export const CLUSTER_FIELDS = {
  secrets: withDefaultNote("the Cluster makes its own", secretsField),
  rotateCAs: rotateCAsField,
  health: described("What must be well after each node's change, and at the end.", healthLevel),
  kubernetesEndpoint: described(
    "The URL at which the program and the kubeconfig reach the Kubernetes API, when clusterEndpoint is private.",
    withDefaultNote("clusterEndpoint", httpsUrl),
  ),
  workerBatchSize: described("How many workers change at once.", withDefault(1, integer(1, 100_000))),
  ...MACHINE_POLICY_FIELDS,
  onReboot: described(MACHINE_POLICY_FIELDS.onReboot.description!, withDefault("reboot", oneOf(...REBOOT_POLICIES))),
  settle: described(
    "How long a node that changed without a reboot must stay healthy before the roll goes on.",
    withDefaultNote('"1s", and "30s" for a control plane at the two Kubernetes levels', duration(0)),
  ),
  ...WORKLOAD_FIELDS,
  pruneManifests: described(
    "Deletes the objects that the bootstrap manifests no longer hold.",
    withDefault(false, flag),
  ),
  certificateLifetime: described(
    "How long the certificates of talosconfig and kubeconfig last.",
    withDefault("365d", duration()),
  ),
  backup: backupField,
  restoreFrom: restoreFromField,
  externalControlPlanes: described(
    "For an inventory of workers alone: the control planes, which another stack manages.",
    withDefault([], listOf(nodeAddress)),
  ),
} satisfies Fields;

/** What a ClusterConfiguration takes beside its inventory. */
export const CLUSTER_CONFIGURATION_FIELDS = {
  secrets: withDefaultNote("the ClusterConfiguration makes its own", secretsField),
  rotateCAs: rotateCAsField,
  allowChanges: allowChangesField,
} satisfies Fields;

export const CLUSTER_CONFIGURATION_ARGUMENTS: Arguments = {
  fields: { ...inventoryFields, ...CLUSTER_CONFIGURATION_FIELDS },
  required: REQUIRED_KEYS,
};

/** What a Cluster takes in place of an inventory and of `secrets`. */
export const CONFIGURED_CLUSTER_FIELDS = {
  configuration: described("The ClusterConfiguration whose machines the Cluster runs.", anything),
  nodes: described(
    "Where each node of the configuration is, by its name.",
    mapOf({ ...object(addressFields), whenEmpty: {} }),
  ),
} satisfies Fields;

export interface ClusterOptions extends MachinePolicy, Workloads {
  readonly health: HealthLevel;
  readonly kubernetesEndpoint?: string;
  readonly workerBatchSize: number;
  readonly settle?: number;
  readonly pruneManifests: boolean;
  readonly certificateLifetime: number;
  readonly backup?: Omit<BackupTarget, "clusterName">;
  readonly restoreFrom?: string | SnapshotFile;
  readonly externalControlPlanes: readonly NodeAddressValue[];
}
