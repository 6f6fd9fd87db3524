import { documentId, documentKind, V1ALPHA1 } from "../document";
import { isUnknown } from "../../core/unknown";
import { CONTROL_PLANES_ONLY, requireIdentity } from "./components";
import type { Context } from "./context";
import { checkContainerOrder } from "./documents/container";
import { usesEncryptedDns } from "./documents/network";
import { type Field, forEachRepeat } from "./field";

/** In each group, a name belongs to one document. */
const SHARED_NAMES: Readonly<Record<string, readonly string[]>> = {
  link: ["Link", "Bond", "Bridge", "DummyLink", "VLAN", "Wireguard", "VRF", "Veth"].map((kind) => `${kind}Config`),
  "virtual IP": ["Layer2VIPConfig", "HCloudVIPConfig"],
  volume: ["UserVolumeConfig", "ExistingVolumeConfig"],
};

const CONTROL_PLANE_KINDS = [
  "KubeAPIServerConfig",
  "KubeAdmissionControlConfig",
  "KubeAggregatorCAConfig",
  "KubeAuditPolicyConfig",
  "KubeAuthenticationConfig",
  "KubeAuthorizerConfig",
  "KubeControllerManagerConfig",
  "KubeCoreDNSConfig",
  "KubeEtcdEncryptionConfig",
  "KubeFlannelCNIConfig",
  "KubeProxyConfig",
  "KubeSchedulerConfig",
  "KubeServiceAccountConfig",
  "KubeTalosAPIAccessConfig",
];

/** The rules that involve several documents, or a setting that may be in either of two. */
export function checkAcrossDocuments(context: Context): void {
  checkIdentities(context);
  checkHostDns(context);
  checkDiscovery(context);
  if (!context.release.kubernetesDocuments) return;
  checkRole(context);
  checkContainerOrder(context);
}

export function checkIdentities(context: Context): void {
  forEachRepeat(
    context.documents,
    (repeat, first) => repeat.error("this document appears twice", "merge the two into one", first),
    ({ document }) => (isUnknown(document.name) ? undefined : documentId(document)),
  );
  for (const [noun, kinds] of Object.entries(SHARED_NAMES)) {
    const names = kinds.flatMap((kind) => context.all(kind)).map((document) => document.get("name"));
    if (noun === "link") names.push(...context.all("VethConfig").map((veth) => veth.get("peer", "name")));
    forEachRepeat(names, (repeat, first) => {
      const [one, other] = [documentId(first.document), documentId(repeat.document)];
      if (one === other) return;
      const message = `${one} and ${other} both define the ${noun} ${repeat.quoted}`;
      repeat.error(message, `keep one document for this ${noun}, with all its settings, or rename one`, first);
    });
  }
}

/** The hostDNS section that the node goes by, or undefined while that depends on an unknown. */
function hostDnsOf(context: Context): Field | undefined {
  const legacy = context.v1alpha1.get("machine", "features", "hostDNS");
  if (!context.release.hostDnsInResolver)
    return context.release.hostDns && context.v1alpha1.get("machine").present ? legacy : undefined;
  const own = context.first("ResolverConfig")?.get("hostDNS");
  if (!context.isComplete || own?.get("enabled").unknown) return undefined;
  return own && (own.get("enabled").filled || legacy.absent) ? own : legacy;
}

function checkHostDns(context: Context): void {
  const hostDns = hostDnsOf(context);
  if (!hostDns) return;
  for (const key of context.mode === "container" ? ["enabled", "forwardKubeDNSToHost"] : []) {
    const setting = hostDns.get(key);
    if (setting.empty) setting.error(`container mode needs hostDNS.${key}`, `set hostDNS.${key}: true`);
  }
  const encrypted = context.first("ResolverConfig")?.get("nameservers").items.find(usesEncryptedDns);
  if (encrypted && hostDns.get("enabled").empty) {
    const fix = "set hostDNS.enabled: true, or use plain DNS";
    encrypted.get("protocol").error("DoT and DoH work only through the host DNS resolver", fix);
  }
}

function checkDiscovery(context: Context): void {
  const cluster = context.v1alpha1.get("cluster");
  const [enabled, serviceDisabled] = [
    cluster.get("discovery", "enabled"),
    cluster.get("discovery", "registries", "service", "disabled"),
  ];
  const legacyKubeSpan = context.v1alpha1.get("machine", "network", "kubespan");
  const kubeSpanDocument = context.release.discoveryDocuments ? context.first("KubeSpanConfig") : undefined;
  const kubeSpan = (kubeSpanDocument ?? legacyKubeSpan).get("enabled");

  if (!context.release.discoveryDocuments) {
    if (!kubeSpan.filled) return;
    if (enabled.empty) kubeSpan.error("KubeSpan needs discovery", "set cluster.discovery.enabled: true", enabled);
    // With the discovery service on, the cluster's own rules ask for these two.
    if (enabled.empty || serviceDisabled.filled) requireIdentity("KubeSpan", cluster.get("id"), cluster.get("secret"));
    return;
  }
  if (kubeSpan.filled && context.lacks("DiscoveryServiceConfig") && (enabled.empty || serviceDisabled.filled)) {
    kubeSpan.error("KubeSpan needs the discovery service", "add a DiscoveryServiceConfig document");
  }
  const service = context.first("DiscoveryServiceConfig");
  if (!service || !context.lacks("DiscoveryIdentityConfig")) return;
  if (cluster.get("id").empty && cluster.get("secret").empty) {
    const fix = "add a DiscoveryIdentityConfig document with clusterID and clusterSecret";
    service.error("the discovery service needs the cluster's id and secret", fix);
  } else requireIdentity("the discovery service", cluster.get("id"), cluster.get("secret"));
}

function checkRole(context: Context): void {
  const cluster = context.v1alpha1.get("cluster");
  if (context.isWorker || context.lacks(V1ALPHA1)) {
    for (const document of CONTROL_PLANE_KINDS.flatMap((kind) => context.all(kind))) {
      const message = `${documentKind(document.document)} is allowed only on control plane machines`;
      document.error(message, CONTROL_PLANES_ONLY);
    }
  }
  const hasApiServer =
    context.first("KubeAPIServerCAConfig") ?? (cluster.get("ca").present || cluster.get("acceptedCAs").present);
  const hasNoSecret = cluster.get("secretboxEncryptionSecret").empty && cluster.get("aescbcEncryptionSecret").empty;
  if (context.isControlPlane && hasApiServer && hasNoSecret && context.lacks("KubeEtcdEncryptionConfig")) {
    cluster
      .get("secretboxEncryptionSecret")
      .error(
        "a control plane needs a key to encrypt Kubernetes secrets in etcd",
        "keep the KubeEtcdEncryptionConfig document, or the cluster's secretboxEncryptionSecret",
      );
  }
}
