export type { CloudConfig } from "../../provider/controllers/cloud-config";
export type { Transformation } from "../../provider/controllers/decisions/transform";
export { CloudControllerManager, type CloudControllerManagerArgs } from "./cloud-controller-manager";
export type { Condition, MachineAddress, TalosConfigManifest, TalosConfigSpec } from "../../provider/capi";
export { ClusterApiBootstrap } from "./cluster-api";
export type {
  BootstrapStatus,
  ClusterApiBootstrapArgs,
  MachineArgs,
  MachineGroupArgs,
  TalosConfigInput,
  TalosConfigSpecArgs,
} from "./cluster-api-args";
