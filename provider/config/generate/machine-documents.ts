import type { Contract } from "./contract";
import { document, type Fields, mirrorEntries, when } from "./parts";
import type { GenerateSettings } from "./settings";

/** The documents beside v1alpha1 that are not about Kubernetes, in Talos's order. */
export function machineDocuments(settings: GenerateSettings, contract: Contract): (Fields | undefined)[] {
  const { kubespan } = settings;
  return [
    ...(contract.kubernetesDocuments ? systemDocuments(settings) : []),
    ...(contract.networkDocuments ? mirrorDocuments(settings) : []),
    when(contract.networkDocuments, document("HostnameConfig", { auto: "stable" })),
    when(contract.kubeSpanDocument && kubespan, document("KubeSpanConfig", { enabled: kubespan })),
  ];
}

function systemDocuments(settings: GenerateSettings): (Fields | undefined)[] {
  const { cluster } = settings.secrets;
  const { installDisk, sysctls = {} } = settings;
  return [
    when(
      settings.clusterDiscovery,
      document("DiscoveryServiceConfig", { name: "default", endpoint: "https://discovery.talos.dev/" }),
    ),
    document("DiscoveryIdentityConfig", { clusterID: cluster.id, clusterSecret: cluster.secret }),
    when(
      installDisk,
      document("UnattendedInstallConfig", {
        installer: { image: settings.installImage },
        provisioning: { diskSelector: { match: `disk.dev_path == ${JSON.stringify(installDisk)}` }, wipe: false },
      }),
    ),
    document("ResolverConfig", { hostDNS: { enabled: true, forwardKubeDNSToHost: true } }),
    when(Object.keys(sysctls).length > 0, document("SysctlConfig", { params: sysctls })),
    document("VolumeConfig", { name: "EPHEMERAL", mount: { secure: true } }),
    document("FilesystemTrimConfig", { interval: "168h" }),
    document("SecurityProfileConfig", { workloadIsolation: true }),
  ];
}

function mirrorDocuments(settings: GenerateSettings): Fields[] {
  return mirrorEntries(settings).map(([name, urls]) =>
    document("RegistryMirrorConfig", { name, endpoints: urls.map((url) => ({ url })) }),
  );
}
