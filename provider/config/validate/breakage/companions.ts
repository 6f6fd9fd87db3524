import type { Effective } from "./effective";

/** What a control plane cannot start Kubernetes without: each document, and the field under `cluster` that it replaced. */
const CONTROL_PLANE_NEEDS = {
  KubeAPIServerCAConfig: "ca",
  KubeAggregatorCAConfig: "aggregatorCA",
  KubeServiceAccountConfig: "serviceAccount",
  KubeClusterConfig: "controlPlane",
};

/** Documents of Talos 1.14 that do not work without another. */
export function checkCompanions({ context, talos }: Effective): void {
  if (!talos.hasKubernetesDocuments) return;
  const cluster = context.v1alpha1.get("cluster");
  const apiServer = context.first("KubeAPIServerConfig");
  const user = apiServer ?? context.first("KubeletConfig");
  if (user && context.lacks("KubeNetworkConfig") && cluster.get("network").absent) {
    user.error("without KubeNetworkConfig, Talos starts no part of Kubernetes", "keep the generated document");
  }
  if (!context.isControlPlane) return;

  for (const [kind, key] of Object.entries(CONTROL_PLANE_NEEDS)) {
    if (!apiServer || !context.lacks(kind) || !cluster.get(key).absent) continue;
    apiServer.error(`without ${kind}, Talos does not start kube-apiserver`, "keep the generated document");
  }

  const [identity, serviceAccount] = [context.first("KubeClusterConfig"), cluster.get("serviceAccount")];
  if (identity && serviceAccount.present && cluster.get("controlPlane").absent) {
    identity.error(
      "cluster.serviceAccount takes its issuer from cluster.controlPlane, and without that Talos makes no Kubernetes secrets",
      "move cluster.serviceAccount to a KubeServiceAccountConfig document too",
    );
  }

  if (apiServer && context.lacks("KubeAuthenticationConfig")) {
    apiServer.error(
      "KubeAPIServerConfig needs a KubeAuthenticationConfig document, or kube-apiserver does not start",
      "add one that lets anonymous callers reach /livez, /readyz and /healthz",
    );
  }
  if (apiServer && context.lacks("KubeAuthorizerConfig") && cluster.get("apiServer", "authorizationConfig").empty) {
    apiServer.error(
      "KubeAPIServerConfig needs KubeAuthorizerConfig documents, or kube-apiserver does not start",
      "add one named node of type Node, and one named rbac of type RBAC",
    );
  }
  if (context.lacks("KubeAPIServerConfig")) {
    context
      .first("KubeAuthenticationConfig")
      ?.advise(
        "Talos ignores this document without KubeAPIServerConfig",
        "move cluster.apiServer to that document too",
      );
  }
}
