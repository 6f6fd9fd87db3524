// What a simulated node acts on in its config, whether that has the v1alpha1 fields or the documents of Talos 1.14.
import { fromBase64 } from "../config/base64";
import { kubernetesRange } from "../config/compatibility";
import { type Config, documentKind, findDocument, V1ALPHA1 } from "../config/document";
import { diskSelectorMatch } from "../config/translate/selectors";
import { isList, isMapping, valueAt } from "../core/value";
import { parseDuration } from "../core/duration";
import { NEWEST_TALOS, type Version } from "../core/version";
import type { KeyPair } from "../pki";

export const STATIC_PODS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;

/** The system volumes that are directories on EPHEMERAL, unless they get partitions when they are first made. */
export const PROMOTABLE_VOLUMES = ["ETCD", "CRI", "KUBELET", "LOG"];

export interface KubernetesSettings {
  readonly clusterName: string;
  readonly endpoint: string;
  /** A worker's has no key. */
  readonly ca: KeyPair;
  /** `ca` among them. */
  readonly acceptedCas: string[];
  readonly serviceAccountKey: string;
  readonly adminLifetimeMs: number;
  readonly podSubnets: string[];
  readonly serviceSubnets: string[];
  /** By component. One that is turned off is absent. */
  readonly images: Readonly<Record<string, string>>;
  readonly flannel: boolean;
  /** Whether the config brings some CNI, or manifests that may hold one. */
  readonly cni: boolean;
  readonly inlineManifests: { name: string; text: string }[];
  /** Each under the id of its Manifest resource. */
  readonly externalManifests: { id: string; url: string }[];
  /** The components whose settings Talos accepts, but cannot turn into a spec. */
  readonly unrenderable: string[];
  readonly labels: Record<string, string>;
  readonly registers: boolean;
  readonly registersWithFqdn: boolean;
  readonly externalCloudProvider: boolean;
}

export interface Install {
  readonly image: string;
  /** A CEL expression that selects the disk. Without one, `disk` names it. */
  readonly match?: string;
  readonly disk: string;
  /** Whether an `UnattendedInstallConfig` asks for it, and not `machine.install`. */
  readonly unattended: boolean;
  readonly reboots: boolean;
}

export interface Settings {
  readonly text: string;
  readonly config: Config;
  /** Empty without a v1alpha1 document. */
  readonly type: string;
  readonly controlPlane: boolean;
  readonly token: string;
  /** A worker's has no key. */
  readonly ca: KeyPair;
  /** `ca` among them. */
  readonly acceptedCas: string[];
  readonly certSans: string[];
  readonly hostname: string;
  /** Absent when the config does not ask for an install. */
  readonly install?: Install;
  /** Empty when GRUB is told to take its command line from the image. */
  readonly extraKernelArgs: string[];
  /** The system volumes that are to be encrypted, and those that are to have a partition in place of a directory. */
  readonly encryptedVolumes: string[];
  readonly partitionedVolumes: string[];
  readonly etcdArgs: Readonly<Record<string, unknown>>;
  readonly discovery: boolean;
  readonly kubernetes: KubernetesSettings;
}

/** Reads values by a dotted path that starts with `machine`, `cluster` or a kind. The first path that is set counts. */
class Reader {
  constructor(readonly config: Config) {}

  value(...paths: string[]) {
    for (const path of paths) {
      const [head = "", ...rest] = path.split(".");
      const classic = head === "machine" || head === "cluster";
      const value = valueAt(findDocument(this.config, classic ? V1ALPHA1 : head), classic ? [head, ...rest] : rest);
      if (value !== undefined && value !== null && value !== "") return value;
    }
    return undefined;
  }

  text(...paths: string[]): string {
    return textOf(this.value(...paths));
  }

  list(...paths: string[]) {
    const value = this.value(...paths);
    return isList(value) ? value : [];
  }

  /** PEM, which v1alpha1 holds in base64 and a document as it is. */
  pem(classic: string, ...modern: string[]): string {
    return this.text(...modern) || fromBase64(this.text(classic));
  }

  /** The PEM of each `crt` of a v1alpha1 list. */
  certificates(path: string): string[] {
    return this.list(path).map((each) => fromBase64(textOf(valueAt(each, ["crt"]))));
  }

  documents(kind: string) {
    return this.config.filter((document) => documentKind(document) === kind);
  }
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function readSettings(text: string, config: Config, osVersion: Version): Settings {
  const read = new Reader(config);
  const type = findDocument(config, V1ALPHA1) ? read.text("machine.type") || "worker" : "";
  const ca = { crt: read.pem("machine.ca.crt"), key: read.pem("machine.ca.key") };
  const volumes = read.documents("VolumeConfig");
  const volumesWith = (field: string) => volumes.filter((volume) => volume[field]).map(({ name }) => textOf(name));
  const classicEncrypted = ["STATE", "EPHEMERAL"].filter((label) =>
    read.value(`machine.systemDiskEncryption.${label.toLowerCase()}`),
  );
  const etcdArgs = read.value("cluster.etcd.extraArgs");
  return {
    text,
    config,
    type,
    controlPlane: type === "controlplane" || type === "init",
    token: read.text("machine.token"),
    ca,
    acceptedCas: [ca.crt, ...read.certificates("machine.acceptedCAs")].filter(Boolean),
    certSans: read.list("machine.certSANs").map(textOf),
    hostname: read.text("HostnameConfig.hostname", "machine.network.hostname"),
    install: readInstall(read),
    extraKernelArgs: read.value("machine.install.grubUseUKICmdline")
      ? []
      : read.list("machine.install.extraKernelArgs").map(textOf),
    encryptedVolumes: [...classicEncrypted, ...volumesWith("encryption")],
    partitionedVolumes: volumesWith("provisioning").filter((name) => PROMOTABLE_VOLUMES.includes(name)),
    etcdArgs: isMapping(etcdArgs) ? etcdArgs : {},
    discovery: read.value("cluster.discovery.enabled") === true || read.documents("DiscoveryServiceConfig").length > 0,
    kubernetes: readKubernetes(read, osVersion),
  };
}

function readInstall(read: Reader): Install | undefined {
  const image = read.text("UnattendedInstallConfig.installer.image", "machine.install.image");
  if (read.value("UnattendedInstallConfig")) {
    const match = read.text("UnattendedInstallConfig.provisioning.diskSelector.match");
    const reboots = (read.value("UnattendedInstallConfig.reboot") ?? image !== "") === true;
    return { image, match, disk: "", unattended: true, reboots };
  }
  if (!read.value("machine.install")) return undefined;
  const selector = read.value("machine.install.diskSelector");
  const match = isMapping(selector) ? diskSelectorMatch(selector) : undefined;
  const disk = read.text("machine.install.disk");
  return match || disk ? { image, match, disk, unattended: false, reboots: true } : undefined;
}

/** Only the two faults that were seen on a node. Talos has many more of their kind. */
function readUnrenderable(read: Reader): string[] {
  const maxPods = read.value("KubeletConfig.config.maxPods", "machine.kubelet.extraConfig.maxPods");
  const etcdServers = read.value(
    "KubeAPIServerConfig.extraArgs.etcd-servers",
    "cluster.apiServer.extraArgs.etcd-servers",
  );
  return [...(typeof maxPods === "string" ? ["kubelet"] : []), ...(etcdServers ? ["kube-apiserver"] : [])];
}

function readKubernetes(read: Reader, osVersion: Version): KubernetesSettings {
  const subnets = (name: string, fallback: string) => {
    const list = read.list(`KubeNetworkConfig.${name}`, `cluster.network.${name}`).map(textOf);
    return list.length > 0 ? list : [fallback];
  };
  const classicCni = read.value("KubeNetworkConfig") ? "none" : read.text("cluster.network.cni.name") || "flannel";
  const flannel = classicCni === "flannel" || read.value("KubeFlannelCNIConfig") !== undefined;
  const inlineManifests = [...read.list("cluster.inlineManifests"), ...read.documents("KubeInlineManifestConfig")]
    .filter(isMapping)
    .map(({ name, contents, manifest }) => ({ name: textOf(name), text: textOf(contents ?? manifest) }));
  const byUrl = (priority: string, path: string) =>
    read.list(path).map((url) => ({ id: `${priority}-${textOf(url)}`, url: textOf(url) }));
  const externalManifests = [
    ...byUrl("05", "cluster.network.cni.urls"),
    ...byUrl("99", "cluster.extraManifests"),
    ...read
      .documents("KubeExternalManifestConfig")
      .map(({ name, url }) => ({ id: `99-${textOf(name)}`, url: textOf(url) })),
  ];
  const accepted = [
    ...read.list("KubeAPIServerCAConfig.acceptedCAs").map(textOf),
    ...read.certificates("cluster.acceptedCAs"),
  ];
  const ca = {
    crt: read.pem("cluster.ca.crt", "KubeAPIServerCAConfig.issuingCA.cert") || (accepted[0] ?? ""),
    key: read.pem("cluster.ca.key", "KubeAPIServerCAConfig.issuingCA.key"),
  };
  const labels = read.value("KubeNodeConfig.labels", "machine.nodeLabels");
  const kubeletArgs = read.value("KubeletConfig.extraArgs", "machine.kubelet.extraArgs");
  const nodeFlag = (name: string) => read.value(`KubeNodeConfig.${name}`, `machine.kubelet.${name}`) === true;
  return {
    clusterName: read.text("KubeClusterConfig.clusterName", "cluster.clusterName"),
    endpoint: read.text("KubeClusterConfig.endpoint", "cluster.controlPlane.endpoint"),
    ca,
    acceptedCas: [...new Set([ca.crt, ...accepted])].filter(Boolean),
    serviceAccountKey: read.pem("cluster.serviceAccount.key", "KubeServiceAccountConfig.issuer.privateKey"),
    adminLifetimeMs: Number(parseDuration(read.text("cluster.adminKubeconfig.certLifetime") || "8760h")) / 1e6,
    podSubnets: subnets("podSubnets", "10.244.0.0/16"),
    serviceSubnets: subnets("serviceSubnets", "10.96.0.0/12"),
    images: readImages(read, osVersion),
    flannel,
    cni: flannel || classicCni === "custom" || inlineManifests.length + externalManifests.length > 0,
    inlineManifests,
    externalManifests,
    unrenderable: readUnrenderable(read),
    labels: isMapping(labels) ? (labels as Record<string, string>) : {},
    registers: !nodeFlag("skipNodeRegistration"),
    registersWithFqdn: nodeFlag("registerWithFQDN"),
    externalCloudProvider:
      read.value("cluster.externalCloudProvider.enabled") === true ||
      valueAt(kubeletArgs, ["cloud-provider"]) === "external",
  };
}

/** Each component's document, its place in v1alpha1, and the v1alpha1 field that turns it off. */
const COMPONENTS: Record<string, [kind: string, classic: string, disabled?: string]> = {
  kubelet: ["KubeletConfig", "machine.kubelet"],
  "kube-apiserver": ["KubeAPIServerConfig", "cluster.apiServer"],
  "kube-controller-manager": [
    "KubeControllerManagerConfig",
    "cluster.controllerManager",
    "machine.controlPlane.controllerManager.disabled",
  ],
  "kube-scheduler": ["KubeSchedulerConfig", "cluster.scheduler", "machine.controlPlane.scheduler.disabled"],
  "kube-proxy": ["KubeProxyConfig", "cluster.proxy", "cluster.proxy.disabled"],
  coredns: ["KubeCoreDNSConfig", "cluster.coreDNS", "cluster.coreDNS.disabled"],
};

function readImages(read: Reader, osVersion: Version): Record<string, string> {
  const { newest } = kubernetesRange(osVersion) ?? kubernetesRange(NEWEST_TALOS)!;
  const defaults: Record<string, string> = {
    kubelet: `ghcr.io/siderolabs/kubelet:v1.${newest}.0`,
    coredns: "registry.k8s.io/coredns/coredns:v1.13.2",
  };
  const images: Record<string, string> = {};
  for (const [name, [kind, classic, disabled]] of Object.entries(COMPONENTS)) {
    if (read.value(`${kind}.enabled`) === false || (disabled && read.value(disabled) === true)) continue;
    const fallback = defaults[name] ?? `registry.k8s.io/${name}:v1.${newest}.0`;
    images[name] = read.text(`${kind}.image`, `${classic}.image`) || fallback;
  }
  return images;
}
