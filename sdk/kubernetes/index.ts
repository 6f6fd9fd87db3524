export type { CloudConfig } from "../../provider/cloud/cloud-config";
export type { Transformation } from "../../provider/cloud/decisions/transform";
export { CloudControllerManager, type CloudControllerManagerArgs } from "./cloud-controller-manager";
