// The images of Kubernetes' control plane in a machine config.
import { kubernetesVersionOfImage } from "../config/compatibility";
import { type Config, findDocument } from "../config/document";
import { valueAt } from "../core/value";
import type { Version } from "../core/version";
import { withValue } from "./graft";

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

/** The config with these images, each in the place where the config has its own. */
export function withImages(config: Config, images: Images): Config {
  return COMPONENTS.reduce((changed, component) => {
    const image = images[component.key];
    if (image === undefined || imageOf(changed, component) === undefined) return changed;
    const own = findDocument(changed, component.kind);
    const [target, path] = own ? [own, ["image"]] : [changed[0], ["cluster", component.key, "image"]];
    return changed.map((document) => (document === target ? withValue(document, path, image) : document));
  }, config);
}

export const apiServerVersion = (images: Images | undefined) => kubernetesVersionOfImage(images?.apiServer ?? "");

export function oldestApiServer(all: readonly (Images | undefined)[]): Version | undefined {
  return all.flatMap((images) => apiServerVersion(images) ?? []).sort((a, b) => a.minor - b.minor)[0];
}

export function kubeletImage(config: Config): string | undefined {
  const image = findDocument(config, "KubeletConfig")?.image ?? valueAt(config[0], ["machine", "kubelet", "image"]);
  return typeof image === "string" && image !== "" ? image : undefined;
}

export function kubeletVersion(config: Config): Version | undefined {
  const image = kubeletImage(config);
  return image === undefined ? undefined : kubernetesVersionOfImage(image);
}

export const sameImages = (a: Images, b: Images) => COMPONENTS.every(({ key }) => a[key] === b[key]);
