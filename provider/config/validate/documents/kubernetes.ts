import type { DocumentRules } from "../context";
import type { Field } from "../field";
import { isEnabled } from "../images";
import {
  AUTHORIZER_TYPES,
  checkKubeletSettings,
  checkNodeMetadata,
  checkResources,
  checkRoles,
  isSubdomain,
} from "../components";
import { checkPem } from "../pem";
import { checkEndpoint, checkKey32, checkSubnetFilters, checkUrl } from "../syntax";

/** The start of each kube-apiserver flag that a document owns. */
const OWNED_FLAGS = {
  KubeAuthenticationConfig: /^(anonymous-auth|oidc-|authentication-config)/,
  KubeAuthorizerConfig: /^authorization-(config|mode|webhook-)/,
};

export const KUBERNETES_RULES: DocumentRules = {
  KubeAPIServerConfig: checkApiServer,
  KubeAuthorizerConfig: checkAuthorizer,
  KubeProxyConfig: checkProxy,
  KubeControllerManagerConfig: (component) => isEnabled(component) && checkComponent(component),
  KubeSchedulerConfig: (component) => isEnabled(component) && checkComponent(component),
  KubeAPIServerCAConfig: checkAuthority,
  KubeAggregatorCAConfig(authority) {
    const issuer = authority.get("issuingCA");
    if (issuer.absent) issuer.error("is required", "keep the generated cert and key");
    checkAuthority(authority);
  },
  KubeServiceAccountConfig(account) {
    checkPem(account.get("issuer", "privateKey"), "key");
    account.get("issuer", "issuerURL").require("the cluster's endpoint");
  },
  KubeletConfig(kubelet, context) {
    kubelet.get("image").require("the kubelet's image");
    checkKubeletSettings(kubelet.get("config"), context);
  },
  KubeNodeConfig(node) {
    checkSubnetFilters(node.get("nodeIP", "validSubnets").items);
    checkNodeMetadata(node.get("labels"), node.get("annotations"), node.get("taints"));
  },
  KubeClusterConfig(cluster) {
    cluster.get("clusterName").require("the cluster's name");
    checkEndpoint(cluster.get("endpoint"), "https://192.0.2.1:6443");
  },
  KubeFlannelCNIConfig(flannel) {
    flannel.get("backendType").require("a Flannel backend, such as vxlan");
    checkResources(flannel.get("resources"));
  },
  KubeAdmissionControlConfig: (plugin) => plugin.get("name").require("the admission plugin's name"),
  KubeEtcdEncryptionConfig: (encryption) => encryption.get("config").require("an EncryptionConfiguration"),
  KubePrismConfig: (prism) => prism.get("port").expectBetween(1, 65535),
  KubeTalosAPIAccessConfig: (access, context) => checkRoles(access.get("allowedRoles"), context),
  KubeInlineManifestConfig: checkObjectName,
  KubeExternalManifestConfig(manifest) {
    checkObjectName(manifest);
    checkUrl(manifest.get("url"), { example: "https://example.com/manifest.yaml", schemes: ["http", "https"] });
  },
  KubeStaticPodConfig(pod) {
    checkObjectName(pod);
    pod.get("pod").require("the pod's manifest");
  },
  DiscoveryIdentityConfig(identity) {
    identity.get("clusterID").require("the id in the cluster's secrets");
    checkKey32(identity.get("clusterSecret"), "keep the value that the cluster's secrets hold");
  },
  DiscoveryServiceConfig(service) {
    service.get("name").require("a name for this service, such as default");
    const schemes = ["https", "http", "grpc"];
    checkUrl(service.get("endpoint"), { example: "https://discovery.example.com/", schemes, host: "name" });
  },
};

function checkObjectName(document: Field): void {
  const fix = "use lower-case letters, digits, '-' and '.', starting and ending with a letter or digit";
  document.get("name").expect(isSubdomain, "a valid Kubernetes name", fix);
}

function checkComponent(component: Field): void {
  component.get("image").require("the component's image");
  checkResources(component.get("resources"));
}

function checkApiServer(apiServer: Field): void {
  checkComponent(apiServer);
  for (const flag of apiServer.get("extraArgs").entries) {
    const [owner] = Object.entries(OWNED_FLAGS).find(([, start]) => start.test(String(flag.key))) ?? [];
    if (owner && !flag.unknown) flag.error(`the flag ${flag.key} is not allowed`, `set it in a ${owner} document`);
  }
}

function checkAuthorizer(authorizer: Field): void {
  const [type, webhook] = [authorizer.get("type"), authorizer.get("webhook")];
  authorizer.get("name").require("a name for this authorizer");
  type.expectOneOf(AUTHORIZER_TYPES);
  if (type.is("Webhook")) webhook.require("the webhook's configuration");
  if (type.isNot("Webhook") && webhook.filled) webhook.warn("only type Webhook uses this", "remove it, or change type");
}

function checkProxy(proxy: Field): void {
  if (!isEnabled(proxy)) return;
  checkComponent(proxy);
  const [mode, flags] = [proxy.get("mode"), proxy.get("extraArgs")];
  mode.expectOneOf(["", "nftables", "iptables", "ipvs"]);
  if (mode.is("iptables", "ipvs")) mode.warn(`the mode ${mode.quoted} is not recommended`, "use nftables if you can");
  if (flags.filled) flags.warn("kube-proxy may ignore flags, since it has a config file", "set them under config");
}

function checkAuthority(authority: Field): void {
  const issuer = authority.get("issuingCA");
  if (issuer.present) {
    checkPem(issuer.get("cert"), "issuer");
    checkPem(issuer.get("key"), "key");
  }
  for (const certificate of authority.get("acceptedCAs").items) checkPem(certificate, "certificateBlocks");
}
