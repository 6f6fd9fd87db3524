import { documentId, documentKind } from "../document";
import { valueAt } from "../../core/value";
import { formatPath, type Path } from "../../core/problem";
import type { Context } from "./context";
import type { Field } from "./field";
import { isAddress, nanoseconds } from "./syntax";

interface Conflict {
  /** In the v1alpha1 document. */
  readonly path: readonly [string, ...string[]];
  /** The kinds that exclude the old field. The first one replaces it. */
  readonly kinds: readonly [string, ...string[]];
  /** The fields that take the old one's place. */
  readonly instead: string;
  /** When the two clash. By default whenever the old field is written, even as `{}`. */
  readonly when: (old: Field, document: Field) => boolean;
}

const present = (old: Field) => old.present;
const filled = (old: Field) => old.filled;
const hasAddress = (old: Field) => old.items.some(({ text }) => text !== undefined && isAddress(text));
const isNonZeroDuration = (old: Field) => Math.abs(nanoseconds(old)) > 0;
const hasHostDns = (old: Field, resolver: Field) =>
  old.present && resolver.get("hostDNS").entries.some((setting) => setting.present);
const encrypts = (volume: string) => (old: Field, document: Field) =>
  old.present && document.get("name").is(volume) && document.get("encryption", "provider").isNot("", "none");

function conflict(path: string, kinds: string, instead: string, when: Conflict["when"] = present): Conflict {
  const names = kinds.split(" ").map((kind) => `${kind}Config`);
  return { path: path.split(".") as [string], kinds: names as [string], instead, when };
}

const CONFLICTS: readonly Conflict[] = [
  conflict("machine.network.hostname", "Hostname", 'hostname, with auto: "off"', filled),
  conflict("machine.features.stableHostname", "Hostname", "auto: stable", filled),
  conflict("machine.network.nameservers", "Resolver", "nameservers[].address", hasAddress),
  conflict("machine.network.searchDomains", "Resolver", "searchDomains.domains"),
  conflict("machine.network.disableSearchDomain", "Resolver", "searchDomains.disableDefault", filled),
  conflict("machine.features.hostDNS", "Resolver", "hostDNS", hasHostDns),
  conflict("machine.time.disabled", "TimeSync", "enabled: false", filled),
  conflict("machine.time.servers", "TimeSync", "ntp.servers", filled),
  conflict("machine.time.bootTimeout", "TimeSync", "bootTimeout", isNonZeroDuration),
  conflict("machine.systemDiskEncryption.state", "Volume", "encryption", encrypts("STATE")),
  conflict("machine.systemDiskEncryption.ephemeral", "Volume", "encryption", encrypts("EPHEMERAL")),
  conflict("machine.network.kubespan", "KubeSpan", "the same fields"),
  conflict("machine.install", "UnattendedInstall", "installer.image and provisioning.diskSelector.match"),
  conflict("machine.baseRuntimeSpecOverrides", "CRIBaseRuntimeSpec", "overrides"),
  conflict("machine.features.imageCache", "ImageCache", "local.enabled"),
  conflict("machine.features.kubePrism", "KubePrism", "port"),
  conflict("machine.features.kubernetesTalosAPIAccess", "KubeTalosAPIAccess", "the same lists"),
  conflict("machine.kubelet", "Kubelet KubeCredentialProvider", "image, config, extraArgs and clusterDNS"),
  conflict("machine.kubelet.skipNodeRegistration", "KubeNode", "skipNodeRegistration"),
  conflict("machine.kubelet.registerWithFQDN", "KubeNode", "registerWithFQDN"),
  conflict("machine.kubelet.nodeIP", "KubeNode", "nodeIP"),
  conflict("machine.nodeLabels", "KubeNode", "labels"),
  conflict("machine.nodeAnnotations", "KubeNode", "annotations"),
  conflict("machine.nodeTaints", "KubeNode", "taints"),
  conflict("machine.controlPlane.controllerManager", "KubeControllerManager", "enabled"),
  conflict("machine.controlPlane.scheduler", "KubeScheduler", "enabled"),
  conflict("cluster.allowSchedulingOnControlPlanes", "KubeNode", "taints, less the control-plane taint"),
  conflict("cluster.allowSchedulingOnMasters", "KubeNode", "taints, less the control-plane taint"),
  conflict("cluster.id", "DiscoveryIdentity", "clusterID", filled),
  conflict("cluster.secret", "DiscoveryIdentity", "clusterSecret", filled),
  conflict("cluster.discovery", "DiscoveryService", "endpoint"),
  conflict("cluster.clusterName", "KubeCluster", "clusterName", filled),
  conflict("cluster.controlPlane.endpoint", "KubeCluster", "endpoint"),
  conflict("cluster.controlPlane.localAPIServerPort", "KubeAPIServer", "apiPort", filled),
  conflict(
    "cluster.network",
    "KubeNetwork KubeFlannelCNI",
    "dnsDomain, podSubnets and serviceSubnets; to run another CNI, delete KubeFlannelCNIConfig",
  ),
  conflict("cluster.apiServer", "KubeAPIServer", "image, extraArgs, env, resources and certExtraSANs"),
  conflict("cluster.apiServer.admissionControl", "KubeAdmissionControl KubeAuthorizer", "one for each plugin", filled),
  conflict("cluster.apiServer.auditPolicy", "KubeAuditPolicy", "configuration", filled),
  conflict("cluster.controllerManager", "KubeControllerManager", "image, extraArgs, env and resources"),
  conflict("cluster.scheduler", "KubeScheduler", "image, config, extraArgs, env and resources"),
  conflict("cluster.proxy", "KubeProxy", "enabled, image, mode and config"),
  conflict("cluster.coreDNS", "KubeCoreDNS", "enabled and image"),
  conflict("cluster.ca", "KubeAPIServerCA", "issuingCA"),
  conflict("cluster.aggregatorCA", "KubeAggregatorCA", "issuingCA"),
  conflict("cluster.serviceAccount", "KubeServiceAccount", "issuer.privateKey"),
  conflict("cluster.secretboxEncryptionSecret", "KubeEtcdEncryption", "config", filled),
  conflict("cluster.aescbcEncryptionSecret", "KubeEtcdEncryption", "config", filled),
];

/** An old v1alpha1 field cannot stand beside the document that replaced it. */
export function checkConflicts(context: Context, isWritten: (path: Path) => boolean): void {
  if (!context.release.refusesFieldBesideDocument) return;
  for (const { path, kinds, instead, when } of CONFLICTS) {
    const isLeftOut = valueAt(context.v1alpha1.document, path) === undefined;
    if (isLeftOut && !(when === present && isWritten(path))) continue;
    const old = context.v1alpha1.get(...path);
    const clashing = kinds.flatMap((kind) => context.all(kind)).filter((document) => isLeftOut || when(old, document));
    if (clashing.length === 0) continue;

    const ids = clashing.map(({ document }) => documentId(document)).join(" and ");
    const name = formatPath(path);
    const hasReplacement = clashing.some(({ document }) => documentKind(document) === kinds[0]);
    const translate = context.release.kubernetesDocuments ? "; translate: true rewrites such patches for you" : "";
    old.error(
      `${name} conflicts with ${ids}: Talos takes the old field or the new document, not both`,
      `remove ${name} and use ${hasReplacement ? "the" : "a"} ${kinds[0]} document (${instead}), ` +
        `or delete ${ids} with $patch: delete${translate}`,
      ...clashing,
    );
  }
}
