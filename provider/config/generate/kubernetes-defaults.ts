import type { GenerateSettings } from "./settings";

export const KUBE_PRISM_PORT = 7445;

export const EXCLUDE_FROM_LOAD_BALANCERS = "node.kubernetes.io/exclude-from-external-load-balancers";

export const POD_SECURITY = {
  name: "PodSecurity",
  configuration: {
    apiVersion: "pod-security.admission.config.k8s.io/v1alpha1",
    defaults: {
      audit: "restricted",
      "audit-version": "latest",
      enforce: "baseline",
      "enforce-version": "latest",
      warn: "restricted",
      "warn-version": "latest",
    },
    exemptions: { namespaces: ["kube-system"], runtimeClasses: [], usernames: [] },
    kind: "PodSecurityConfiguration",
  },
};

export const AUDIT_POLICY = { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "Metadata" }] };

export const AUTHENTICATION = {
  anonymous: { conditions: ["/livez", "/readyz", "/healthz"].map((path) => ({ path })), enabled: true },
  jwt: [],
};

export function componentImages({ kubernetesVersion }: Pick<GenerateSettings, "kubernetesVersion">) {
  const image = (repository: string) => `${repository}:v${kubernetesVersion.replace(/^v/, "")}`;
  return {
    kubelet: image("ghcr.io/siderolabs/kubelet"),
    apiServer: image("registry.k8s.io/kube-apiserver"),
    controllerManager: image("registry.k8s.io/kube-controller-manager"),
    scheduler: image("registry.k8s.io/kube-scheduler"),
    proxy: image("registry.k8s.io/kube-proxy"),
  };
}
