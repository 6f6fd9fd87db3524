import { type Mapping, valueAt } from "../../../core/value";
import type { Path } from "../../../core/problem";
import { dotted, first, pinnedImage, type Section } from "../section";
import { compact, isSet, isTrue, known, mapOf, type Maybe, pick } from "../values";

const kubeletFields = (...keys: string[]): Record<string, Path> =>
  Object.fromEntries(keys.map((key) => [key, ["machine", "kubelet", key]]));

const UNCHANGED = ["image", "clusterDNS", "extraArgs", "defaultRuntimeSeccompProfileEnabled"];

export const kubelet: Section = {
  name: "machine.kubelet",
  since: 14,
  fields: kubeletFields(
    ...UNCHANGED,
    "extraConfig",
    "extraMounts",
    "credentialProviderConfig",
    "disableManifestsDirectory",
  ),
  kinds: ["KubeletConfig", "KubeCredentialProviderConfig"],
  clashes: ["KubeletConfig", "KubeCredentialProviderConfig"],
  heldBy: (v1alpha1) => (isSet(valueAt(v1alpha1, ["machine", "kubelet"])) ? "another of its fields stays" : undefined),
  lift(machine) {
    const document = first(machine, "KubeletConfig");
    const credentialProviderConfig = first(machine, "KubeCredentialProviderConfig")?.configuration;
    if (!document) return { credentialProviderConfig };
    const own = { ...pick(document, UNCHANGED), extraConfig: document.config, disableManifestsDirectory: true };
    return { ...own, credentialProviderConfig };
  },
  lower(settings, out, machine) {
    const { image, extraConfig, extraMounts, credentialProviderConfig, disableManifestsDirectory, ...others } =
      settings;
    out.keepIfSet([], { extraMounts });
    if (known(disableManifestsDirectory) === false) {
      out.keep(["disableManifestsDirectory"], "with a KubeletConfig the kubelet never reads the manifests directory");
    }
    if (first(machine, "KubeletConfig") || Object.values(settings).some(isSet)) {
      out.emit("KubeletConfig", {
        image: image ?? pinnedImage(machine, "KubeletConfig", "kubelet"),
        config: extraConfig,
        ...others,
      });
    }
    out.emitIfSet("KubeCredentialProviderConfig", { configuration: credentialProviderConfig });
  },
};

const CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane";

function withoutRole(map: Maybe, implied: string): Mapping {
  const { [CONTROL_PLANE_ROLE]: role, ...others } = mapOf(map);
  return role === implied ? others : mapOf(map);
}

/** v1alpha1 implies a control plane's role label and taint, and the document spells them out. */
export const node: Section = {
  name: "the Kubernetes node's settings",
  since: 14,
  fields: {
    ...kubeletFields("nodeIP", "registerWithFQDN", "skipNodeRegistration"),
    labels: dotted("machine.nodeLabels"),
    annotations: dotted("machine.nodeAnnotations"),
    taints: dotted("machine.nodeTaints"),
    onControlPlanes: dotted("cluster.allowSchedulingOnControlPlanes"),
    onMasters: dotted("cluster.allowSchedulingOnMasters"),
  },
  kinds: ["KubeNodeConfig"],
  clashes: ["KubeNodeConfig"],
  lift(machine) {
    const document = first(machine, "KubeNodeConfig");
    if (!document) return undefined;
    const keys = ["nodeIP", "registerWithFQDN", "skipNodeRegistration", "labels", "annotations", "taints"];
    if (!machine.controlPlane) return pick(document, keys);
    return {
      ...pick(document, keys),
      labels: withoutRole(document.labels, ""),
      taints: withoutRole(document.taints, "NoSchedule"),
      onControlPlanes: mapOf(document.taints)[CONTROL_PLANE_ROLE] !== "NoSchedule" || undefined,
    };
  },
  lower({ onControlPlanes, onMasters, ...fields }, out, machine) {
    if (!machine.controlPlane) return out.emit("KubeNodeConfig", fields);
    const taint = compact({ [CONTROL_PLANE_ROLE]: isTrue(onControlPlanes ?? onMasters) ? undefined : "NoSchedule" });
    out.emit("KubeNodeConfig", {
      ...fields,
      labels: { [CONTROL_PLANE_ROLE]: "", ...mapOf(fields.labels) },
      taints: { ...mapOf(fields.taints), ...taint },
    });
  },
};
