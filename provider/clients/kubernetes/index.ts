export { type ConnectOptions, connectKubernetes, type KubernetesClient } from "./client";
export { drain, type DrainOptions } from "./drain";
export { isTransient, KubernetesError } from "./error";
export { checkApiReady } from "./health";
export type { KubeconfigSource } from "./kubeconfig";
export { type ManifestChange, syncManifests, type SyncOptions } from "./manifests";
export { cordon, deleteNode, findNode, type NodeSummary, uncordon } from "./nodes";
export type { Manifest } from "./objects";
export { retry } from "./wait";
