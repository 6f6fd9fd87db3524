import { atLeast, type Version } from "../../core/version";

/** How the checks of one Talos release differ from those of the others, as named questions. */
export type Questions = ReturnType<typeof questionsOf>;

export function questionsOf(osVersion: Version) {
  const since = (minor: number) => atLeast(osVersion, minor);
  return {
    /** The kubelet's `seccompDefault` is Talos's to set. */
    ownsSeccompDefault: since(2),
    /** `advertisedSubnets` and `listenSubnets` follow `subnet`, and etcd's CA is required. */
    etcdSubnetLists: since(2),
    checksAllowedRoles: since(3),
    /** The discovery service's endpoint may be `http://`. */
    plainHttpDiscovery: since(5),
    etcdOnlyOnControlPlanes: since(6),
    alwaysPersists: since(6),
    deprecatesInstallExtensions: since(6),
    /** The host has a DNS resolver of its own. */
    hostDns: since(7),
    refusesWorkerCaKeys: since(7),
    checksMachineCa: since(8),
    /** `diskSelector` becomes a CEL expression, which has no `name`. */
    celDiskSelector: since(9),
    /** A node reads Kubernetes' version from each component's image. */
    readsKubernetesImageTags: since(11),
    /** A v1alpha1 field cannot stand beside the document that replaced it. */
    refusesFieldBesideDocument: since(12),
    rbacIsOptional: !since(12),
    /** A link's alias may be a pattern that ends in `%d`. */
    aliasPatterns: since(13),
    /** A volume's `maxSize` may be negative, and its `minSize` is checked for that. */
    negativeVolumeSizes: since(13),
    forwardingNeedsHostDns: since(13),
    /** EtcFileConfig exists. */
    etcFileDocument: since(14),
    /** Kubernetes' settings and containers have documents of their own, and a v1alpha1 section may be absent. */
    kubernetesDocuments: since(14),
    /** ResolverConfig holds the settings of host DNS. */
    hostDnsInResolver: since(14),
    /** Discovery is configured by documents, and KubeSpanConfig is checked against them. */
    discoveryDocuments: since(14),
    /** A registry's client certificate and key may each be several PEM blocks. */
    registryIdentityInBlocks: since(14),
    /** A system volume has `mount` settings. */
    systemVolumeMounts: since(14),
    btrfs: since(14),
    /** Fields of `machine` that have documents give a warning. */
    deprecatesMachineFields: since(14),
    /** In metal mode, `machine.install` is required. */
    metalNeedsInstall: !since(14),
  } as const;
}
