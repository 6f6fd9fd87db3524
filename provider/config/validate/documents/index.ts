import { V1ALPHA1 } from "../../document";
import type { DocumentRules } from "../context";
import { checkV1Alpha1 } from "../v1alpha1";
import { checkBgpInstance } from "./bgp";
import { checkContainer } from "./container";
import { KUBERNETES_RULES } from "./kubernetes";
import { LINK_RULES } from "./links";
import { NETWORK_RULES } from "./network";
import { REGISTRY_RULES } from "./registries";
import { RUNTIME_RULES } from "./runtime";
import { STORAGE_RULES } from "./storage";
import { checkKubeNetwork } from "./subnets";
import { VOLUME_RULES } from "./volumes";

/** By kind. Talos has no rules for the kinds that are not here. */
export const DOCUMENT_RULES: DocumentRules = {
  [V1ALPHA1]: checkV1Alpha1,
  BGPInstanceConfig: checkBgpInstance,
  ContainerConfig: checkContainer,
  KubeNetworkConfig: checkKubeNetwork,
  ...KUBERNETES_RULES,
  ...LINK_RULES,
  ...NETWORK_RULES,
  ...REGISTRY_RULES,
  ...RUNTIME_RULES,
  ...STORAGE_RULES,
  ...VOLUME_RULES,
};
