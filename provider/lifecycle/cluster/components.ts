// The images of Kubernetes' control plane in a machine config.
import { type Config, findDocument } from "../../config/document";
import { valueAt } from "../../core/value";

/** In the order of an upgrade: no component may be newer than an API server. */
export const COMPONENTS = [
  { key: "apiServer", kind: "KubeAPIServerConfig", pod: "kube-apiserver" },
  { key: "controllerManager", kind: "KubeControllerManagerConfig", pod: "kube-controller-manager" },
  { key: "scheduler", kind: "KubeSchedulerConfig", pod: "kube-scheduler" },
] as const;

export const PROXY = { key: "proxy", kind: "KubeProxyConfig" } as const;

export type Component = (typeof COMPONENTS)[number];
export type Images = { readonly [Key in Component["key"]]?: string };

export function imageOf(config: Config, { key, kind }: Component | typeof PROXY): string | undefined {
  const image = findDocument(config, kind)?.image ?? valueAt(config[0], ["cluster", key, "image"]);
  return typeof image === "string" && image !== "" ? image : undefined;
}

export function imagesOf(config: Config): Images {
  return Object.fromEntries(COMPONENTS.map((component) => [component.key, imageOf(config, component)]));
}

/** A patch that sets the image, in the form that this config has. */
export function imagePatch(config: Config, { key, kind }: Component, image: string): object {
  return findDocument(config, kind) ? { apiVersion: "v1alpha1", kind, image } : { cluster: { [key]: { image } } };
}
