import { atLeast, type Version } from "../../core/version";

/** How the config generated for one `talosVersion` differs from the others, as named questions. */
export type Contract = ReturnType<typeof contractOf>;

export function contractOf(talosVersion: Version) {
  const since = (minor: number) => atLeast(talosVersion, minor);
  return {
    podSecurityAdmission: since(1),
    stableHostname: since(2),
    defaultSeccompProfile: since(2),
    kubernetesDiscoveryOff: since(2),
    /** Earlier, the field is `allowSchedulingOnMasters`. */
    saysControlPlanes: since(2),
    gcrMirror: since(2) && !since(3),
    secretbox: since(3),
    auditPolicy: since(3),
    apidChecksKeyUsage: since(3),
    manifestsDirectoryOff: since(3),
    diskQuota: since(5),
    kubePrism: since(6),
    hostDns: since(7),
    rsaServiceAccountKey: since(7),
    forwardsKubeDns: since(8),
    workersKnowClusterName: since(8),
    excludesControlPlanesFromLoadBalancers: since(8),
    /** RBAC, the key usage check and the end of PodSecurityPolicy are spelt out, not implied. */
    explicitSecurityFlags: !since(12),
    endpointInApiServerSans: !since(12),
    grubUsesUkiCmdline: since(12),
    /** HostnameConfig and the Registry documents. */
    networkDocuments: since(12),
    /** `machine.network` is written even when it is `{}`. */
    keepsEmptyNetwork: !since(13),
    kubeSpanDocument: since(13),
    /** Kubernetes, discovery, installation, host DNS and sysctls are all documents of their own. */
    kubernetesDocuments: since(14),
    standardBase64ClusterId: since(14),
  } as const;
}
