export { type ConnectOptions, connectKubernetes, type KubernetesClient } from "./client";
export { drain, type DrainOptions } from "./drain";
export { type DrainPlan, type DrainPolicy, planDrain } from "./drain-plan";
export { isTransient, KubernetesError } from "./error";
export { type Gate, gateExpressionMistake, gateObstacle } from "./gate";
export { checkApiReady } from "./health";
export type { KubeconfigSource } from "./kubeconfig";
export {
  type DeclaredManifest,
  declaredManifests,
  foreseeManifests,
  missingManifests,
  type RenderedManifest,
} from "./manifest-sources";
export { type ManifestChange, type ManifestOptions, planManifests, syncManifests, type SyncOptions } from "./manifests";
export { cordon, deleteNode, findNode, listNodes, type NodeSummary, uncordon } from "./nodes";
export type { Manifest } from "./objects";
export { findRemovedApis, type RemovedApiUse } from "./removed-apis";
export { retry } from "./wait";
