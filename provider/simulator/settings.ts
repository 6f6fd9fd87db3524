// What a simulated node acts on in its config, whether that has the v1alpha1 fields or the documents of Talos 1.14.
import { fromBase64 } from "../config/base64";
import { kubernetesRange } from "../config/compatibility";
import { type Config, documentKind, findDocument, V1ALPHA1 } from "../config/document";
import { isList, isMapping, valueAt } from "../core/value";
import { parseDuration } from "../core/duration";
import { NEWEST_TALOS, type Version } from "../core/version";
import type { KeyPair } from "../pki";

export const STATIC_PODS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;

export interface KubernetesSettings {
  readonly clusterName: string;
  readonly endpoint: string;
  /** A worker's has no key. */
  readonly ca: KeyPair;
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
  readonly labels: Record<string, string>;
  readonly registers: boolean;
  readonly registersWithFqdn: boolean;
  readonly externalCloudProvider: boolean;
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
  readonly install?: { readonly image: string };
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
  const accepted = read.list("machine.acceptedCAs").map((each) => fromBase64(textOf(valueAt(each, ["crt"]))));
  const installs = read.value("UnattendedInstallConfig", "machine.install") !== undefined;
  const image = read.text("UnattendedInstallConfig.installer.image", "machine.install.image");
  return {
    text,
    config,
    type,
    controlPlane: type === "controlplane" || type === "init",
    token: read.text("machine.token"),
    ca,
    acceptedCas: [ca.crt, ...accepted].filter(Boolean),
    certSans: read.list("machine.certSANs").map(textOf),
    hostname: read.text("HostnameConfig.hostname", "machine.network.hostname"),
    install: installs ? { image } : undefined,
    kubernetes: readKubernetes(read, osVersion),
  };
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
  const others = [
    ...inlineManifests,
    ...read.list("cluster.extraManifests"),
    ...read.documents("KubeExternalManifestConfig"),
  ];
  const labels = read.value("KubeNodeConfig.labels", "machine.nodeLabels");
  const kubeletArgs = read.value("KubeletConfig.extraArgs", "machine.kubelet.extraArgs");
  const nodeFlag = (name: string) => read.value(`KubeNodeConfig.${name}`, `machine.kubelet.${name}`) === true;
  return {
    clusterName: read.text("KubeClusterConfig.clusterName", "cluster.clusterName"),
    endpoint: read.text("KubeClusterConfig.endpoint", "cluster.controlPlane.endpoint"),
    ca: {
      crt:
        read.pem("cluster.ca.crt", "KubeAPIServerCAConfig.issuingCA.cert") ||
        textOf(read.list("KubeAPIServerCAConfig.acceptedCAs")[0]),
      key: read.pem("cluster.ca.key", "KubeAPIServerCAConfig.issuingCA.key"),
    },
    serviceAccountKey: read.pem("cluster.serviceAccount.key", "KubeServiceAccountConfig.issuer.privateKey"),
    adminLifetimeMs: Number(parseDuration(read.text("cluster.adminKubeconfig.certLifetime") || "8760h")) / 1e6,
    podSubnets: subnets("podSubnets", "10.244.0.0/16"),
    serviceSubnets: subnets("serviceSubnets", "10.96.0.0/12"),
    images: readImages(read, osVersion),
    flannel,
    cni: flannel || classicCni === "custom" || others.length > 0,
    inlineManifests,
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
