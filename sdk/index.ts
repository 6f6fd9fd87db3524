export type {
  BackupArgs,
  ClusterArgs,
  ClusterConfigurationArgs,
  DrainArgs,
  LayerArgs,
  NodeAddressArgs,
  NodeArgs,
  PoolArgs,
} from "./cluster/args";
export { Cluster } from "./cluster/cluster";
export { ClusterConfiguration, type ConfiguredClusterArgs } from "./cluster/cluster-configuration";
export type { ClusterNode } from "./cluster/nodes";
export type { SnapshotFileArgs } from "./dynamic/restore";
export { Bootstrap, type BootstrapArgs } from "./resources/bootstrap";
export { CloudNodes, type CloudNodesArgs } from "./resources/cloud-nodes";
export { ClusterSecrets, type ClusterSecretsArgs, type SecretsInput } from "./resources/cluster-secrets";
export { ConfigApply, type ConfigApplyArgs, type MachinePolicyArgs } from "./resources/config-apply";
export { EtcdMembers, type EtcdMembersArgs } from "./resources/etcd-members";
export { Health, type HealthArgs } from "./resources/health";
export { ImageSchematic, type ImageSchematicArgs } from "./resources/image-schematic";
export { Kubeconfig, type KubeconfigArgs } from "./resources/kubeconfig";
export { MachineConfiguration, type MachineConfigurationArgs } from "./resources/machine-configuration";
export type { RotateCAsArgs } from "./resources/rotated-cas";
export { Talosconfig, type TalosconfigArgs, type TalosRole } from "./resources/talosconfig";

export type { CloudConfig } from "../provider/controllers/cloud-config";
export type { Transformation } from "../provider/controllers/decisions/transform";
export type { RotationStage } from "../provider/pki/rotation";
export type { GuardedChange } from "../provider/plan/allow-changes";
export type { ResetSettings } from "../provider/plan/machine-inputs";
export type { HealthLevel } from "../provider/plan/peer";
export type { Plan, PlanAction, PlanStep, PlanWarning, PlanWarningKind } from "../provider/plan/plan";
export type { WorkloadGate } from "../provider/plan/workloads";
export type { DeepInput, Duration, NodeAddress } from "./inputs/types";
export { type PatchInput, recipes } from "./patches";

export * from "./lookups";
export { patchFile, readInventory, type ReadInventoryOptions, secretFile } from "./files";
export { clientConfigurationOf, kubernetesClientConfigurationOf, machineSecretsOf } from "./structured";
export type {
  ClientConfiguration,
  KubernetesClientConfiguration,
  MachineSecrets,
  StructuredKeyPair,
} from "../provider/pki/structured";
export { ConfigError } from "../provider/core/problem";
export type * from "../provider/config/model/documents";
export type { Inventory, InventoryNode, Layer, Pool, SchematicOptions } from "../provider/inventory";
