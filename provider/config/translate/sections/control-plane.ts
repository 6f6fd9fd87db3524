import { equalValues, type Mapping } from "../../../core/value";
import { AUTHENTICATION } from "../../generate/kubernetes-defaults";
import { dotted, first, type Lowering, pinnedImage, type Section } from "../section";
import { compact, isSet, isTrue, known, mapOf, mapsOf, opposite, pick } from "../values";

const POD_KEYS = ["image", "extraArgs", "env", "resources"];

const [NODE, RBAC] = [
  { type: "Node", name: "node" },
  { type: "RBAC", name: "rbac" },
];

const AUTH_FLAG = /^(anonymous-auth|oidc-|authentication-config|authorization-(config|mode|webhook-))/;

const API_SERVER_KINDS = [
  "KubeAPIServerConfig",
  "KubeAdmissionControlConfig",
  "KubeAuditPolicyConfig",
  "KubeAuthorizerConfig",
  // Talos accepts this one beside the fields, but then ignores it.
  "KubeAuthenticationConfig",
];

export const apiServer: Section = {
  name: "cluster.apiServer",
  since: 14,
  fields: { server: dotted("cluster.apiServer"), port: dotted("cluster.controlPlane.localAPIServerPort") },
  kinds: API_SERVER_KINDS,
  clashes: API_SERVER_KINDS,
  controlPlaneOnly: true,
  ordered: "KubeAuthorizerConfig",
  lift(machine) {
    const document = first(machine, "KubeAPIServerConfig") ?? {};
    const all = (kind: string, keys: string[]) => machine.documents(kind).map((item) => pick(item, keys));
    const authorizers = all("KubeAuthorizerConfig", ["type", "name", "webhook"]);
    const server = compact({
      ...pick(document, POD_KEYS),
      certSANs: document.certExtraSANs,
      admissionControl: all("KubeAdmissionControlConfig", ["name", "configuration"]),
      auditPolicy: first(machine, "KubeAuditPolicyConfig")?.configuration,
      authorizationConfig: equalValues(authorizers, [NODE, RBAC]) ? undefined : authorizers,
    });
    return { server, port: document.apiPort };
  },
  lower({ server, port }, out, machine) {
    const { admissionControl, auditPolicy, authorizationConfig, ...pod } = mapOf(server);
    const { image, extraArgs, env, resources, certSANs, disablePodSecurityPolicy, ...others } = pod;
    // Kubernetes has had no PodSecurityPolicy since 1.25.
    out.keepIfSet(["server"], {
      ...others,
      disablePodSecurityPolicy: known(disablePodSecurityPolicy) === false || undefined,
    });
    const flag = Object.keys(mapOf(extraArgs)).find((name) => AUTH_FLAG.test(name));
    if (flag) out.keep(["server", "extraArgs", flag], "KubeAPIServerConfig refuses this flag");

    for (const plugin of mapsOf(admissionControl)) out.emit("KubeAdmissionControlConfig", plugin);
    out.emitIfSet("KubeAuditPolicyConfig", { configuration: auditPolicy });
    const described = isSet(compact(pod)) || isSet(port) || first(machine, "KubeAPIServerConfig") !== undefined;
    if (described || isSet(authorizationConfig)) authorizers(mapsOf(authorizationConfig), out);
    if (!described) return;
    out.emit("KubeAuthenticationConfig", { configuration: AUTHENTICATION });
    out.emit("KubeAPIServerConfig", {
      image: image ?? pinnedImage(machine, "KubeAPIServerConfig", "apiServer"),
      extraArgs,
      env,
      resources,
      apiPort: port,
      certExtraSANs: certSANs,
    });
  },
};

/** Talos adds the two default authorizers to a v1alpha1 list that lacks them, but not to documents. */
function authorizers(given: readonly Mapping[], out: Lowering): void {
  const all = [...given];
  [NODE, RBAC].forEach((required, index) => {
    if (!all.some(({ type }) => known(type) === required.type)) all.splice(index, 0, required);
  });
  for (const authorizer of all) out.emit("KubeAuthorizerConfig", authorizer);
}

/** A component that runs as a static pod, and that `machine.controlPlane` can turn off. */
function staticPod(component: "controllerManager" | "scheduler", kind: string, keys: readonly string[]): Section {
  return {
    name: `cluster.${component}`,
    since: 14,
    fields: { pod: ["cluster", component], toggle: ["machine", "controlPlane", component] },
    kinds: [kind],
    clashes: [kind],
    controlPlaneOnly: true,
    lift(machine) {
      const document = first(machine, kind);
      return document && { pod: pick(document, keys), toggle: compact({ disabled: opposite(document.enabled) }) };
    },
    lower({ pod, toggle }, out, machine) {
      if (!isSet(pod) && !isSet(toggle) && !first(machine, kind)) return;
      const fields = mapOf(pod);
      out.keepIfSet(["pod"], Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key))));
      const image = fields.image ?? pinnedImage(machine, kind, component);
      out.emit(kind, { enabled: opposite(mapOf(toggle).disabled), ...pick(fields, keys), image });
    },
  };
}

export const controllerManager = staticPod("controllerManager", "KubeControllerManagerConfig", POD_KEYS);
export const scheduler = staticPod("scheduler", "KubeSchedulerConfig", [...POD_KEYS, "config"]);

/** A document's `extraArgs` are not lifted: they do not mean what those of v1alpha1 do. */
export const proxy: Section = {
  name: "cluster.proxy",
  since: 14,
  fields: { proxy: dotted("cluster.proxy") },
  kinds: ["KubeProxyConfig"],
  clashes: ["KubeProxyConfig"],
  controlPlaneOnly: true,
  lift(machine) {
    const document = first(machine, "KubeProxyConfig");
    if (!document) return undefined;
    return {
      proxy: compact({ disabled: opposite(document.enabled), ...pick(document, ["image", "mode"]) }),
    };
  },
  lower({ proxy }, out, machine) {
    if (!isSet(proxy) && !first(machine, "KubeProxyConfig")) return;
    const { disabled, ...fields } = mapOf(proxy);
    if (isSet(fields.extraArgs) && !machine.followsGenerator && !(machine.isFinal && isTrue(disabled))) {
      out.keep(
        ["proxy", "extraArgs"],
        "a KubeProxyConfig gives kube-proxy a config file, beside which it ignores flags",
      );
    }
    const image = fields.image ?? pinnedImage(machine, "KubeProxyConfig", "proxy");
    out.emit("KubeProxyConfig", { enabled: opposite(disabled), ...fields, image });
  },
};

export const coreDns: Section = {
  name: "cluster.coreDNS",
  since: 14,
  fields: { dns: dotted("cluster.coreDNS") },
  kinds: ["KubeCoreDNSConfig"],
  clashes: ["KubeCoreDNSConfig"],
  controlPlaneOnly: true,
  lift(machine) {
    const document = first(machine, "KubeCoreDNSConfig");
    return document && { dns: compact({ disabled: opposite(document.enabled), image: document.image }) };
  },
  lower({ dns }, out, machine) {
    if (!isSet(dns) && !first(machine, "KubeCoreDNSConfig")) return;
    const { disabled, ...fields } = mapOf(dns);
    out.emit("KubeCoreDNSConfig", { enabled: opposite(disabled ?? false), ...fields });
  },
};

export const talosApiAccess: Section = {
  name: "machine.features.kubernetesTalosAPIAccess",
  since: 14,
  fields: { access: dotted("machine.features.kubernetesTalosAPIAccess") },
  kinds: ["KubeTalosAPIAccessConfig"],
  clashes: ["KubeTalosAPIAccessConfig"],
  controlPlaneOnly: true,
  lift(machine) {
    const document = first(machine, "KubeTalosAPIAccessConfig");
    return (
      document && { access: { enabled: true, ...pick(document, ["allowedRoles", "allowedKubernetesNamespaces"]) } }
    );
  },
  lower({ access }, out) {
    const { enabled, ...fields } = mapOf(access);
    if (isTrue(enabled)) out.emit("KubeTalosAPIAccessConfig", fields);
    else if (isSet(fields)) out.keep(["access"], "a KubeTalosAPIAccessConfig cannot be turned off");
  },
};
