import { fromBase64 } from "../base64";
import { memoize } from "../../core/memoize";
import type { EncodedKeyPair } from "../secrets";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { encryptionConfig } from "./encryption";
import {
  AUDIT_POLICY,
  AUTHENTICATION,
  componentImages,
  EXCLUDE_FROM_LOAD_BALANCERS,
  KUBE_PRISM_PORT,
  POD_SECURITY,
} from "./kubernetes-defaults";
import { derive, document, type Fields, isControlPlane, when } from "./parts";
import type { GenerateSettings } from "./settings";

const CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane";

/** The Kubernetes documents of contracts from v1.14, in Talos's order. */
export function kubernetesDocuments(settings: GenerateSettings): (Fields | undefined)[] {
  const { clusterName, clusterEndpoint, dnsDomain, podSubnets, serviceSubnets } = settings;
  const { k8s } = settings.secrets.certs;
  const controlPlane = isControlPlane(settings);
  return [
    document("KubeClusterConfig", { clusterName, endpoint: clusterEndpoint }),
    document("KubeNodeConfig", controlPlane ? controlPlaneNode(settings) : {}),
    document("KubeletConfig", { image: componentImages(settings).kubelet, defaultRuntimeSeccompProfileEnabled: true }),
    document("KubeNetworkConfig", { dnsDomain, podSubnets, serviceSubnets }),
    document("KubeAPIServerCAConfig", controlPlane ? issuingCa(k8s) : { acceptedCAs: [pemOf(k8s.crt)] }),
    document("KubePrismConfig", { port: KUBE_PRISM_PORT }),
    ...(controlPlane ? [...securityDocuments(settings), ...componentDocuments(settings)] : []),
  ];
}

function controlPlaneNode({ allowSchedulingOnControlPlanes = false }: GenerateSettings): Fields {
  return {
    labels: { [CONTROL_PLANE_ROLE]: "", [EXCLUDE_FROM_LOAD_BALANCERS]: "" },
    taints: derive(allowSchedulingOnControlPlanes, (allow) => when(!allow, { [CONTROL_PLANE_ROLE]: "NoSchedule" })),
  };
}

const pemOf = memoize(fromBase64);

const issuingCa = ({ crt, key }: EncodedKeyPair) => ({ issuingCA: { cert: pemOf(crt), key: pemOf(key) } });

function securityDocuments({ secrets: bundle, clusterEndpoint }: GenerateSettings): Fields[] {
  return [
    document("KubeAggregatorCAConfig", issuingCa(bundle.certs.k8saggregator)),
    document("KubeAdmissionControlConfig", POD_SECURITY),
    document("KubeAuditPolicyConfig", { configuration: AUDIT_POLICY }),
    document("KubeAuthenticationConfig", { configuration: AUTHENTICATION }),
    document("KubeAuthorizerConfig", { name: "node", type: "Node" }),
    document("KubeAuthorizerConfig", { name: "rbac", type: "RBAC" }),
    document("KubeEtcdEncryptionConfig", { config: encryptionConfig(bundle) }),
    document("KubeServiceAccountConfig", {
      issuer: { privateKey: pemOf(bundle.certs.k8sserviceaccount.key), issuerURL: clusterEndpoint },
    }),
  ];
}

function componentDocuments(settings: GenerateSettings): (Fields | undefined)[] {
  const images = componentImages(settings);
  return [
    document("KubeAPIServerConfig", {
      image: images.apiServer,
      apiPort: settings.apiServerPort,
      certExtraSANs: settings.additionalSans,
    }),
    document("KubeControllerManagerConfig", { image: images.controllerManager }),
    document("KubeSchedulerConfig", { image: images.scheduler }),
    document("KubeProxyConfig", { image: images.proxy }),
    when(settings.cni === "flannel", document("KubeFlannelCNIConfig", { backendType: "vxlan", backendPort: 4789 })),
    document("KubeCoreDNSConfig", { enabled: true }),
    ...cniUrls(settings).map((url, index) =>
      document("KubeExternalManifestConfig", { name: index === 0 ? "custom-cni" : `custom-cni-${index + 1}`, url }),
    ),
  ];
}

function cniUrls({ cni }: GenerateSettings): readonly string[] {
  if (typeof cni !== "object") return [];
  return isUnknown(cni.urls) ? [UNKNOWN] : cni.urls;
}
