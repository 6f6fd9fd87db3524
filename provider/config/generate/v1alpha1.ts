import { UNKNOWN } from "../../core/unknown";
import type { Contract } from "./contract";
import {
  AUDIT_POLICY,
  componentImages,
  EXCLUDE_FROM_LOAD_BALANCERS,
  KUBE_PRISM_PORT,
  POD_SECURITY,
} from "./kubernetes-defaults";
import { authority, derive, type Fields, isControlPlane, mirrorEntries, when } from "./parts";
import type { GenerateSettings } from "./settings";

/** The document that holds `machine` and `cluster`. */
export function v1alpha1Document(settings: GenerateSettings, contract: Contract): Fields {
  const { certs, secrets, trustdinfo } = settings.secrets;
  const classic = !contract.kubernetesDocuments;
  return {
    version: "v1alpha1",
    debug: false,
    persist: settings.persist,
    machine: {
      type: settings.machineType,
      token: trustdinfo.token,
      ca: authority(settings, certs.os),
      certSANs: settings.additionalSans,
      features: { diskQuotaSupport: when(contract.diskQuota, true), ...when(classic, classicFeatures(contract)) },
      ...(classic && classicMachine(settings, contract)),
    },
    cluster: {
      token: secrets.bootstraptoken,
      etcd: when(isControlPlane(settings), { ca: certs.etcd }),
      ...(classic && classicCluster(settings, contract)),
      ...(classic && isControlPlane(settings) && classicControlPlane(settings, contract)),
    },
  };
}

function classicFeatures(contract: Contract): Fields {
  return {
    rbac: when(contract.explicitSecurityFlags, true),
    stableHostname: when(contract.stableHostname && !contract.networkDocuments, true),
    apidCheckExtKeyUsage: when(contract.explicitSecurityFlags && contract.apidChecksKeyUsage, true),
    kubePrism: when(contract.kubePrism, { enabled: true, port: KUBE_PRISM_PORT }),
    hostDNS: when(contract.hostDns, { enabled: true, forwardKubeDNSToHost: when(contract.forwardsKubeDns, true) }),
  };
}

function classicMachine(settings: GenerateSettings, contract: Contract): Fields {
  const excluded = isControlPlane(settings) && contract.excludesControlPlanesFromLoadBalancers;
  return {
    kubelet: {
      image: componentImages(settings).kubelet,
      defaultRuntimeSeccompProfileEnabled: when(contract.defaultSeccompProfile, true),
      disableManifestsDirectory: when(contract.manifestsDirectoryOff, true),
    },
    network: when(!contract.kubeSpanDocument, { kubespan: when(settings.kubespan, { enabled: settings.kubespan }) }),
    install: {
      disk: settings.installDisk,
      extraKernelArgs: settings.kernelArgs,
      image: settings.installImage,
      wipe: false,
      // Talos refuses extra arguments beside the image's own command line.
      grubUseUKICmdline: when(contract.grubUsesUkiCmdline, !settings.kernelArgs?.length),
    },
    sysctls: settings.sysctls,
    registries: when(!contract.networkDocuments, { mirrors: mirrors(settings, contract) }),
    nodeLabels: when(excluded, { [EXCLUDE_FROM_LOAD_BALANCERS]: "" }),
  };
}

function mirrors(settings: GenerateSettings, contract: Contract): Fields {
  const entries = mirrorEntries(settings);
  if (contract.gcrMirror) entries.unshift(["k8s.gcr.io", ["https://registry.k8s.io", "https://k8s.gcr.io"]]);
  return Object.fromEntries(entries.map(([host, endpoints]) => [host, { endpoints }]));
}

function classicCluster(settings: GenerateSettings, contract: Contract): Fields {
  const { cluster, certs } = settings.secrets;
  const { dnsDomain, podSubnets, serviceSubnets } = settings;
  const cni = derive(settings.cni, (cni) =>
    typeof cni === "string" ? when(cni === "none", { name: "none" }) : { name: "custom", urls: cni.urls },
  );
  return {
    id: cluster.id,
    secret: cluster.secret,
    controlPlane: {
      endpoint: settings.clusterEndpoint,
      localAPIServerPort: when(isControlPlane(settings), settings.apiServerPort),
    },
    clusterName: when(isControlPlane(settings) || contract.workersKnowClusterName, settings.clusterName),
    network: { cni, dnsDomain, podSubnets, serviceSubnets },
    ca: authority(settings, certs.k8s),
    discovery: {
      enabled: settings.clusterDiscovery,
      registries: when(contract.kubernetesDiscoveryOff, { kubernetes: { disabled: true } }),
    },
  };
}

function classicControlPlane(settings: GenerateSettings, contract: Contract): Fields {
  const { certs, secrets } = settings.secrets;
  const images = componentImages(settings);
  const scheduling = contract.saysControlPlanes ? "allowSchedulingOnControlPlanes" : "allowSchedulingOnMasters";
  return {
    // talosctl drops this key from v1.3 on, and with it every Secret that the cluster has encrypted.
    aescbcEncryptionSecret: secrets.aescbcencryptionsecret,
    secretboxEncryptionSecret: when(contract.secretbox, secrets.secretboxencryptionsecret),
    aggregatorCA: certs.k8saggregator,
    serviceAccount: certs.k8sserviceaccount,
    apiServer: {
      image: images.apiServer,
      certSANs: apiServerSans(settings, contract),
      disablePodSecurityPolicy: when(contract.explicitSecurityFlags, true),
      admissionControl: when(contract.podSecurityAdmission, [POD_SECURITY]),
      auditPolicy: when(contract.auditPolicy, AUDIT_POLICY),
    },
    controllerManager: { image: images.controllerManager },
    proxy: { image: images.proxy },
    scheduler: { image: images.scheduler },
    [scheduling]: settings.allowSchedulingOnControlPlanes || undefined,
  };
}

function apiServerSans({ clusterEndpoint, additionalSans = [] }: GenerateSettings, contract: Contract) {
  if (!contract.endpointInApiServerSans) return additionalSans;
  return derive(additionalSans, (sans) => [hostOf(clusterEndpoint) ?? UNKNOWN, ...sans]);
}

/** A URL's host as written, without port or brackets. `URL` would change its case and its digits. */
export function hostOf(url: string): string | undefined {
  const match = /^[a-z][\w+.-]*:\/\/(?:[^/?#]*@)?(?:\[([^\]]*)\]|([^:/?#]*))/i.exec(url);
  return match?.[1] ?? match?.[2];
}
