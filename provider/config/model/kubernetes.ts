import { pemKeyPair, resourceFields } from "./common";
import * as t from "./types";
import { always, args, flag, freeForm, named, replaced, single, string, stringMap, strings, struct } from "./types";

const resources = struct(resourceFields);
const image = always(string);
const authority = single("1.14", { issuingCA: pemKeyPair, acceptedCAs: strings });
const wholeConfiguration = single("1.14", { configuration: always(replaced(freeForm)) });
const subnets = always(replaced(t.list(t.prefix)));

export const kubernetesKinds = {
  DiscoveryIdentityConfig: single("1.14", { clusterID: always(string), clusterSecret: always(t.secret(string)) }),
  DiscoveryServiceConfig: named("1.14", { endpoint: always(t.url) }),
  KubeAPIServerCAConfig: authority,
  KubeAPIServerConfig: single("1.14", {
    image,
    extraArgs: args,
    env: stringMap,
    resources,
    apiPort: t.pointer(t.int),
    certExtraSANs: strings,
    startupProbes: flag,
  }),
  KubeAdmissionControlConfig: named("1.14", { configuration: always(freeForm) }),
  KubeAggregatorCAConfig: authority,
  KubeAuditPolicyConfig: wholeConfiguration,
  KubeAuthenticationConfig: wholeConfiguration,
  KubeAuthorizerConfig: named("1.14", { type: always(string), webhook: freeForm }),
  KubeClusterConfig: single("1.14", { clusterName: always(string), endpoint: always(t.url) }),
  KubeControllerManagerConfig: single("1.14", { enabled: flag, image, extraArgs: args, env: stringMap, resources }),
  KubeCoreDNSConfig: single("1.14", { enabled: flag, image: string }),
  KubeCredentialProviderConfig: wholeConfiguration,
  KubeEtcdEncryptionConfig: single("1.14", { config: { ...always(freeForm), secretKey: "secret" } }),
  KubeExternalManifestConfig: named("1.14", { headers: stringMap, url: always(t.url) }),
  KubeFlannelCNIConfig: single("1.14", {
    backendType: always(string),
    backendPort: t.uint16,
    backendMTU: t.uint32,
    backendExtraConfig: freeForm,
    resources,
    extraArgs: strings,
    kubeNetworkPoliciesEnabled: flag,
  }),
  KubeInlineManifestConfig: named("1.14", { manifest: always(string) }),
  KubeNetworkConfig: single("1.14", {
    dnsDomain: always(string),
    podSubnets: subnets,
    serviceSubnets: subnets,
    nodeCIDRMaskSizeIPv4: t.int,
    nodeCIDRMaskSizeIPv6: t.int,
  }),
  KubeNodeConfig: single("1.14", {
    skipNodeRegistration: flag,
    registerWithFQDN: flag,
    nodeIP: always(struct({ validSubnets: strings })),
    labels: stringMap,
    annotations: stringMap,
    taints: stringMap,
  }),
  KubePrismConfig: single("1.14", { port: always(t.int), tlsServerName: string }),
  KubeProxyConfig: single("1.14", {
    enabled: flag,
    image: string,
    mode: string,
    config: always(freeForm),
    extraArgs: args,
    resources,
  }),
  KubeSchedulerConfig: single("1.14", {
    enabled: flag,
    image,
    config: always(freeForm),
    extraArgs: args,
    env: stringMap,
    resources,
  }),
  KubeServiceAccountConfig: single("1.14", {
    issuer: always(struct({ privateKey: always(t.secret(string)), issuerURL: always(t.url) })),
    accepted: struct({ publicKeys: strings, issuers: t.list(t.url), audiences: strings }),
  }),
  KubeStaticPodConfig: named("1.14", { pod: always(replaced(freeForm)) }),
  KubeTalosAPIAccessConfig: single("1.14", { allowedRoles: strings, allowedKubernetesNamespaces: strings }),
  KubeletConfig: single("1.14", {
    image,
    config: always(freeForm),
    extraArgs: args,
    clusterDNS: strings,
    defaultRuntimeSeccompProfileEnabled: flag,
  }),
};
