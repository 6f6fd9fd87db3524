import type { Mapping } from "../../../core/value";
import { KUBE_PRISM_PORT } from "../../generate/kubernetes-defaults";
import { readSettings } from "../paths";
import { dotted, first, type Lowering, type ConfigLookup, type Section } from "../section";
import { compact, isSet, isTrue, known, listOf, mapOf, type Maybe, pick, textOf } from "../values";
import { CNI_MANIFEST, isCniManifest } from "./manifests";

/** Fields that become the fields of one document, under the same keys. */
function gathered(name: string, kind: string, fields: Section["fields"]): Section {
  return {
    name,
    since: 14,
    fields,
    kinds: [kind],
    clashes: [kind],
    lift(machine) {
      const document = first(machine, kind);
      return document && pick(document, Object.keys(fields));
    },
    lower: (settings, out) => out.emitIfSet(kind, settings),
  };
}

export const nameAndEndpoint = gathered("the cluster's name and endpoint", "KubeClusterConfig", {
  clusterName: dotted("cluster.clusterName"),
  endpoint: dotted("cluster.controlPlane.endpoint"),
});

export const discoveryIdentity: Section = {
  ...gathered("the cluster's id and secret", "DiscoveryIdentityConfig", {
    clusterID: dotted("cluster.id"),
    clusterSecret: dotted("cluster.secret"),
  }),
  heldBy(v1alpha1) {
    const { enabled, serviceOff } = readSettings(v1alpha1, {
      enabled: dotted("cluster.discovery.enabled"),
      serviceOff: dotted("cluster.discovery.registries.service.disabled"),
    });
    const needed = enabled === true && !serviceOff;
    return needed ? "cluster.discovery stays and needs it beside it" : undefined;
  },
};

const PUBLIC_DISCOVERY = "https://discovery.talos.dev/";

export const discovery: Section = {
  name: "cluster.discovery",
  since: 14,
  fields: { discovery: dotted("cluster.discovery") },
  kinds: ["DiscoveryServiceConfig"],
  clashes: ["DiscoveryServiceConfig"],
  lift(machine) {
    const document = first(machine, "DiscoveryServiceConfig");
    if (!document) return undefined;
    const service = compact({ endpoint: document.endpoint === PUBLIC_DISCOVERY ? undefined : document.endpoint });
    return { discovery: { enabled: true, registries: { kubernetes: { disabled: true }, service } } };
  },
  lower({ discovery }, out, machine) {
    const { enabled, registries, ...others } = mapOf(discovery);
    out.keepIfSet(["discovery"], others);
    const [kubernetes, service] = [mapOf(mapOf(registries).kubernetes), mapOf(mapOf(registries).service)];
    if (isTrue(enabled) && !isTrue(kubernetes.disabled)) {
      out.keep(["discovery", "registries", "kubernetes"], "no document turns on the Kubernetes registry");
    }
    if (isTrue(enabled) && !isTrue(service.disabled)) {
      const name = first(machine, "DiscoveryServiceConfig")?.name ?? "default";
      out.emit("DiscoveryServiceConfig", { name, endpoint: service.endpoint || PUBLIC_DISCOVERY });
    } else if (isSet(service.endpoint)) {
      out.keep(["discovery", "registries", "service"], "a DiscoveryServiceConfig cannot be turned off");
    }
  },
};

export const kubePrism: Section = {
  name: "machine.features.kubePrism",
  since: 14,
  fields: { prism: dotted("machine.features.kubePrism") },
  kinds: ["KubePrismConfig"],
  clashes: ["KubePrismConfig"],
  lift(machine) {
    const document = first(machine, "KubePrismConfig");
    return document && { prism: compact({ enabled: true, port: document.port }) };
  },
  lower({ prism }, out) {
    const { enabled, port = KUBE_PRISM_PORT, ...others } = mapOf(prism);
    out.keepIfSet(["prism"], others);
    if (isTrue(enabled)) out.emit("KubePrismConfig", { port });
    else if (port !== KUBE_PRISM_PORT) out.keep(["prism", "port"], "a KubePrismConfig cannot be turned off");
  },
};

export const network: Section = {
  name: "cluster.network",
  since: 14,
  fields: { network: dotted("cluster.network") },
  uses: { headers: dotted("cluster.extraManifestHeaders") },
  kinds: ["KubeNetworkConfig", "KubeFlannelCNIConfig", "KubeExternalManifestConfig"],
  clashes: ["KubeNetworkConfig", "KubeFlannelCNIConfig"],
  lift(machine) {
    const document = first(machine, "KubeNetworkConfig");
    if (!document) return undefined;
    const cni = machine.controlPlane ? classicCni(machine) : undefined;
    return { network: compact({ cni, ...pick(document, ["dnsDomain", "podSubnets", "serviceSubnets"]) }) };
  },
  lower({ network, headers }, out, machine) {
    if (network === undefined) return;
    const { cni, dnsDomain, podSubnets, serviceSubnets, ...others } = mapOf(network);
    out.keepIfSet(["network"], others);
    out.emit("KubeNetworkConfig", {
      dnsDomain: dnsDomain || "cluster.local",
      podSubnets: isSet(podSubnets) ? podSubnets : ["10.244.0.0/16"],
      serviceSubnets: isSet(serviceSubnets) ? serviceSubnets : ["10.96.0.0/12"],
    });
    lowerCni(cni ? mapOf(cni) : { name: "flannel" }, headers, out, machine);
  },
};

function classicCni(machine: ConfigLookup): Maybe {
  const document = first(machine, "KubeFlannelCNIConfig");
  if (document) {
    const flannel = pick(document, ["extraArgs", "kubeNetworkPoliciesEnabled"]);
    return isSet(flannel) ? { name: "flannel", flannel } : undefined;
  }
  const urls = machine.documents("KubeExternalManifestConfig").filter(isCniManifest);
  return urls.length > 0 ? { name: "custom", urls: urls.map(({ url }) => textOf(url)) } : { name: "none" };
}

function lowerCni(
  { name, urls, flannel, ...others }: Mapping,
  headers: Maybe,
  out: Lowering,
  machine: ConfigLookup,
): void {
  const path = ["network", "cni"];
  out.keepIfSet(path, others);
  const valid = ["flannel", "custom", "none"].includes(textOf(known(name)));
  if (!valid || (isSet(urls) && name !== "custom") || (isSet(flannel) && name !== "flannel")) {
    out.keep(path, "these CNI settings do not fit together");
  } else if (!machine.controlPlane) {
    if (isSet(urls) || isSet(flannel)) out.warn(path, "is left out on a worker, since control planes install the CNI");
  } else if (name === "flannel") {
    out.emit("KubeFlannelCNIConfig", { backendType: "vxlan", backendPort: 4789, ...mapOf(flannel) });
  } else {
    const kind = "KubeExternalManifestConfig";
    for (const url of listOf(urls)) out.emit(kind, { name: out.freeName(kind, CNI_MANIFEST), headers, url });
  }
}
