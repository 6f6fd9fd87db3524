// The fields that we read of Kubernetes's objects, as they are on the wire.

export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: { kind: string; controller?: boolean }[];
  managedFields?: { manager?: string; fieldsV1?: Record<string, Record<string, unknown> | undefined> }[];
}

export interface KubernetesObject {
  metadata: ObjectMeta;
}

/** A whole object of any kind, as a manifest declares it. */
export interface Manifest extends KubernetesObject {
  apiVersion: string;
  kind: string;
  [field: string]: unknown;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface NodeAddress {
  type: string;
  address: string;
}

export interface Node extends KubernetesObject {
  spec?: { providerID?: string; podCIDR?: string; podCIDRs?: string[]; taints?: Taint[]; unschedulable?: boolean };
  status?: {
    addresses?: NodeAddress[];
    conditions?: Condition[];
    nodeInfo?: { kubeletVersion?: string; systemUUID?: string; bootID?: string };
  };
}

export interface Pod extends KubernetesObject {
  spec?: { nodeName?: string; volumes?: { name: string; emptyDir?: object }[] };
  status?: { phase?: string };
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: "In" | "NotIn" | "Exists" | "DoesNotExist"; values?: string[] }[];
}

export interface DisruptionBudget extends KubernetesObject {
  spec?: { selector?: LabelSelector };
}

export interface CertificateSigningRequest extends KubernetesObject {
  spec: { request: string; signerName: string; username?: string; groups?: string[]; usages?: string[] };
  status?: { certificate?: string; conditions?: Condition[] };
}

export const NODES = "/api/v1/nodes";
export const PODS = "/api/v1/pods";
export const CSRS = "/apis/certificates.k8s.io/v1/certificatesigningrequests";

export const nodePath = (name: string): string => `${NODES}/${encodeURIComponent(name)}`;
export const podPath = ({ metadata }: Pod): string => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;

/** `namespace/name`, or the name alone where there is no namespace. */
export const qualifiedName = ({ metadata }: KubernetesObject): string =>
  metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name;
/** Such as `DaemonSet kube-system/kube-proxy`. */
export const describeObject = (object: Pick<Manifest, "kind" | "metadata">): string =>
  `${object.kind} ${qualifiedName(object)}`;

/** The kubelet's `--node-ip`, which it publishes when its cloud provider is external. */
export const PROVIDED_IP_ANNOTATION = "alpha.kubernetes.io/provided-node-ip";
export const UNINITIALIZED_TAINT = "node.cloudprovider.kubernetes.io/uninitialized";
export const NOT_READY_TAINT = "node.kubernetes.io/not-ready";
export const CONTROL_PLANE_ROLE = "node-role.kubernetes.io/control-plane";

export function readyCondition(node: Node): Condition | undefined {
  return node.status?.conditions?.find(({ type }) => type === "Ready");
}

/** Whether the Node still waits for a cloud controller. */
export function isUninitialized(node: Node): boolean {
  return node.spec?.taints?.some(({ key }) => key === UNINITIALIZED_TAINT) ?? false;
}
