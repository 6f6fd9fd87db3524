// What the upstream controller manager needs in a cluster, as plain data.
import { createHash } from "node:crypto";
import type { Value } from "../core/value";
import { emitYaml } from "../config/yaml";
import { CONTROL_PLANE_ROLE, NOT_READY_TAINT, UNINITIALIZED_TAINT } from "../clients/kubernetes/objects";
import { formatRange } from "./decisions/ip";
import { upstreamName } from "./names";
import type { ControllerSettings } from "./settings";

export const MANAGER = "talos-cloud-controller-manager";
export const MANAGER_IMAGE = `ghcr.io/siderolabs/${MANAGER}:v1.12.0`;
export const MANAGER_LABELS = { "app.kubernetes.io/name": MANAGER, "app.kubernetes.io/instance": MANAGER };
/** Talos makes a Secret with a talosconfig for its own ServiceAccount of this name. */
export const TALOS_ACCOUNT = `${MANAGER}-talos-secrets`;

const CONFIG_FILE = "ccm-config.yaml";
/** Outside Linux's ephemeral range, where another socket of a host-network pod's node may hold it. */
const PORT = 10458;
const USER = 10258;

export interface PodOptions {
  readonly image: string;
  readonly beforeCni: boolean;
  readonly apiServerPort: number;
  readonly extraArgs: readonly string[];
}

export function managerConfig({ config }: ControllerSettings): Record<string, string> {
  return { [CONFIG_FILE]: emitYaml({ global: {}, ...config } as unknown as Value) };
}

/** The rights to approve CSRs and to delete Nodes come only with the controllers that use them. */
export function managerRules({ controllers }: ControllerSettings) {
  const rule = (group: string, resource: string, ...verbs: string[]) => ({
    apiGroups: [group],
    resources: [resource],
    verbs,
  });
  const certificates = "certificates.k8s.io";
  const approval = [
    rule(certificates, "certificatesigningrequests", "list", "watch"),
    rule(certificates, "certificatesigningrequests/approval", "update"),
    { ...rule(certificates, "signers", "approve"), resourceNames: ["kubernetes.io/kubelet-serving"] },
  ];
  return [
    rule("coordination.k8s.io", "leases", "get", "create", "update"),
    rule("", "events", "create", "patch", "update"),
    rule("", "nodes", "get", "list", "watch", "update", "patch"),
    rule("", "nodes/status", "patch"),
    // It runs each controller under a service account of that controller's own.
    rule("", "serviceaccounts", "create", "get"),
    rule("", "serviceaccounts/token", "create"),
    ...(controllers.includes("node-csr-approval") ? approval : []),
    ...(controllers.includes("cloud-node-lifecycle") ? [rule("", "nodes", "delete")] : []),
  ];
}

export function managerPod(settings: ControllerSettings, options: PodOptions) {
  const { image, beforeCni, apiServerPort, extraArgs } = options;
  const checksum = createHash("sha256").update(managerConfig(settings)[CONFIG_FILE]!).digest("hex");
  const from = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });
  // Without a CNI no Service works, so each pod talks to the Talos API and the API server of its own node.
  const ownNode = [
    from("TALOS_ENDPOINTS", "status.podIP"),
    from("KUBERNETES_SERVICE_HOST", "status.podIP"),
    { name: "KUBERNETES_SERVICE_PORT", value: String(apiServerPort) },
  ];
  const container = {
    name: MANAGER,
    image,
    command: [`/${MANAGER}`],
    args: [...managerArgs(settings), ...extraArgs],
    env: [from("SERVICE_ACCOUNT", "spec.serviceAccountName"), ...(beforeCni ? ownNode : [])],
    ports: [{ name: "metrics", containerPort: PORT, protocol: "TCP" }],
    livenessProbe: {
      httpGet: { path: "/healthz", port: "metrics", scheme: "HTTPS" },
      initialDelaySeconds: 20,
      periodSeconds: 30,
      timeoutSeconds: 5,
    },
    resources: { requests: { cpu: "10m", memory: "64Mi" } },
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"] },
      seccompProfile: { type: "RuntimeDefault" },
    },
    volumeMounts: [
      { name: "cloud-config", mountPath: "/etc/talos", readOnly: true },
      { name: "talos-secrets", mountPath: "/var/run/secrets/talos.dev", readOnly: true },
    ],
  };
  const tolerated = [CONTROL_PLANE_ROLE, UNINITIALIZED_TAINT, ...(beforeCni ? [NOT_READY_TAINT] : [])];
  return {
    // The manager reads its config once, so a change must restart it.
    metadata: { labels: MANAGER_LABELS, annotations: { "checksum/config": checksum } },
    spec: {
      ...(beforeCni && { hostNetwork: true, dnsPolicy: "ClusterFirstWithHostNet" }),
      serviceAccountName: MANAGER,
      priorityClassName: "system-cluster-critical",
      securityContext: { runAsNonRoot: true, runAsUser: USER, runAsGroup: USER, fsGroup: USER },
      nodeSelector: { [CONTROL_PLANE_ROLE]: "" },
      tolerations: tolerated.map((key) => ({ key, operator: "Exists", effect: "NoSchedule" })),
      containers: [container],
      volumes: [
        { name: "cloud-config", configMap: { name: MANAGER, defaultMode: 0o640 } },
        { name: "talos-secrets", secret: { secretName: TALOS_ACCOUNT, defaultMode: 0o640 } },
      ],
    },
  };
}

function managerArgs(settings: ControllerSettings): string[] {
  const ipam = {
    "allocate-node-cidrs": true,
    "cidr-allocator-type": settings.cloudAllocator ? "CloudAllocator" : "RangeAllocator",
    "cluster-cidr": settings.podRanges?.map(formatRange).join(),
    "service-cluster-ip-range": settings.serviceRanges.map(formatRange).join(),
    "node-cidr-mask-size": settings.nodeCidrMaskSize,
    "node-cidr-mask-size-ipv4": settings.nodeCidrMaskSizeIpv4,
    "node-cidr-mask-size-ipv6": settings.nodeCidrMaskSizeIpv6,
  };
  const flags = {
    v: 2,
    "cloud-provider": "talos",
    "cloud-config": `/etc/talos/${CONFIG_FILE}`,
    controllers: settings.controllers.map(upstreamName).join(),
    "leader-elect-resource-name": "cloud-controller-manager-talos",
    "use-service-account-credentials": true,
    "secure-port": PORT,
    "authorization-always-allow-paths": "/healthz,/livez,/readyz,/metrics",
    ...(settings.controllers.includes("node-ipam") && ipam),
  };
  return Object.entries(flags).flatMap(([name, value]) =>
    value ? `--${name}${value === true ? "" : `=${value}`}` : [],
  );
}
