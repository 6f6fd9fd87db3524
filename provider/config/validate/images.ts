import { checkKubernetesVersion, kubernetesVersionOfImage } from "../compatibility";
import type { Context } from "./context";
import type { Field } from "./field";

const SWITCHABLE_COMPONENTS = ["KubeControllerManagerConfig", "KubeSchedulerConfig", "KubeProxyConfig"];

/**
 * From 1.11 a node reads the Kubernetes version from each component's image, and refuses a config whose version it
 * cannot read or does not support. `talosctl validate` skips both checks.
 */
export function checkKubernetesImages(context: Context, checks: { knownBreakage: boolean; onNode: boolean }): void {
  const isNodeChecking = checks.onNode && context.release.readsKubernetesImageTags;
  if (!checks.knownBreakage && !isNodeChecking) return;

  // One kubernetesVersion sets every image, so each message is given once.
  const reported = new Set<string>();
  for (const image of componentImages(context)) {
    if (!image.text) continue;
    const version = kubernetesVersionOfImage(image.text);
    const problem = version && checkKubernetesVersion(version, context.os);
    if (problem && !reported.has(problem.message)) {
      reported.add(problem.message);
      image.error(problem.message, problem.fix ?? "");
    } else if (!version && context.release.readsKubernetesImageTags) {
      image[isNodeChecking ? "error" : "advise"](
        `a node refuses the image ${image.quoted}, since its tag is not a Kubernetes version`,
        "tag the image with the version it holds, as in kubelet:v1.34.1; a digest may follow the tag",
      );
    }
  }
}

function componentImages(context: Context): Field[] {
  const { v1alpha1 } = context;
  const controlPlane = context.isControlPlane ? ["apiServer", "controllerManager", "scheduler"] : [];
  return [
    v1alpha1.get("machine", "kubelet"),
    ...controlPlane.map((component) => v1alpha1.get("cluster", component)),
    ...context.all("KubeletConfig"),
    ...context.all("KubeAPIServerConfig"),
    ...SWITCHABLE_COMPONENTS.flatMap((kind) => context.all(kind)).filter(isEnabled),
  ].map((component) => component.get("image"));
}

/** Whether a component that runs unless it is switched off is known to run. */
export function isEnabled(component: Field): boolean {
  const enabled = component.get("enabled");
  return enabled.absent || enabled.filled;
}
