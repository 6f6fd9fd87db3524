import { Readable } from "node:stream";
import { stringify } from "yaml";
import {
  metaKeyId,
  type ResourceDefinition,
  type ResourceName,
  RESOURCES,
  type Specs,
} from "../../clients/talos/resources";
import { toTime, type WireResource } from "../../clients/talos/wire";
import { formatMemberId } from "../etcd";
import type { Machine } from "../machine/machine";
import { statusOf } from "../machine/status";
import { bootstrapManifests } from "../manifests";
import { Refusal } from "../refusal";
import { STATIC_PODS } from "../settings";
import { type Caller, type Handlers, READER } from "./handler";

/** By id. An undefined spec is a resource that does not exist now. */
type Instances<Spec> = Record<string, Spec | undefined>;

const NAMES = Object.keys(RESOURCES) as ResourceName[];

const ALIASES: Partial<Record<ResourceName, string[]>> = {
  ResourceDefinition: ["api-resources", "rd"],
  MachineConfig: ["mc"],
  HostnameStatus: ["hostname"],
  AddressStatus: ["address", "addresses"],
  SystemInformation: ["systeminfo"],
  ExtensionStatus: ["extensions"],
  StaticPodStatus: ["podstatus"],
  MetaKey: ["meta"],
};

const LOOPBACK_ADDRESS = { address: "127.0.0.1/8", linkName: "lo", family: "inet4", scope: "host" } as const;

const INSTANCES: { [Name in ResourceName]: (machine: Machine) => Instances<Specs[Name]> } = {
  ResourceDefinition: (machine) =>
    Object.fromEntries(NAMES.map((name) => [RESOURCES[name].type.toLowerCase(), define(name, machine)])),
  MachineConfig: (machine) => ({
    persistent: machine.runs(10) ? machine.boot?.persistent?.text : undefined,
    v1alpha1: machine.boot?.active?.text,
  }),
  MachineStatus: (machine) => ({ machine: statusOf(machine) }),
  Nodename: ({ config, nodename }) => ({
    nodename: config && { nodename, skipNodeRegistration: !config.kubernetes.registers },
  }),
  HostnameStatus: ({ hostname, fqdn }) => ({ hostname: { hostname, domainname: fqdn.slice(hostname.length + 1) } }),
  NodeAddress: ({ facts }) => {
    const addresses = facts.addresses.filter(({ scope }) => scope === "global").map(({ address }) => address);
    const ids = ["accumulative", "current", "routed"].flatMap((id) => [id, `${id}-no-k8s`]);
    return {
      default: { addresses: addresses.slice(0, 1) },
      ...Object.fromEntries(ids.map((id) => [id, { addresses }])),
    };
  },
  AddressStatus: ({ facts }) => {
    const all = [...facts.addresses, { ...LOOPBACK_ADDRESS, flags: ["permanent"] }];
    return Object.fromEntries(all.map((status) => [`${status.linkName}/${status.address}`, status]));
  },
  PlatformMetadata: ({ facts }) => ({ platformmetadata: facts.platform }),
  SystemInformation: ({ facts }) => ({ systeminformation: facts.system }),
  Identity: ({ workloads, nodeId }) => ({ local: workloads && { nodeId } }),
  EtcdMember: ({ etcdData, workloads, faults }) => ({
    local:
      etcdData && workloads?.etcdHealthy && !faults.unhealthy?.etcd
        ? { memberId: formatMemberId(etcdData.id) }
        : undefined,
  }),
  ControllerManagerConfig: ({ config }) => {
    if (!config?.controlPlane) return {};
    const { images, podSubnets: podCidrs, serviceSubnets: serviceCidrs } = config.kubernetes;
    const image = images["kube-controller-manager"] ?? "";
    return { "kube-controller-manager": { enabled: image !== "", image, podCidrs, serviceCidrs } };
  },
  ExtensionStatus: ({ os }) => (os.schematic ? { 0: { metadata: { name: "schematic", version: os.schematic } } } : {}),
  Manifest: ({ config }) => (config?.controlPlane ? Object.fromEntries(bootstrapManifests(config.kubernetes)) : {}),
  StaticPodStatus: ({ workloads, nodename }) => {
    const pods = STATIC_PODS.map((name) => {
      const [image, ready] = [workloads?.images.get(name), workloads?.isReady(name) ?? false];
      const conditions = [{ type: "Ready", status: ready ? "True" : "False" }];
      const status = image ? { phase: "Running", conditions, containerStatuses: [{ name, image, ready }] } : undefined;
      return [`kube-system/${name}-${nodename}`, status] as const;
    });
    return Object.fromEntries(pods);
  },
  KubeletSpec: ({ config }) => ({ kubelet: config && { image: config.kubernetes.images.kubelet! } }),
  MetaKey: ({ meta }) => Object.fromEntries([...meta].map(([key, value]) => [metaKeyId(key), { value }])),
};

function define(name: ResourceName, machine: Machine): ResourceDefinition {
  const { type, namespace } = RESOURCES[name];
  const aliases = [name.toLowerCase(), ...(ALIASES[name] ?? [])];
  const labels = type.toLowerCase().split(".");
  const sensitive = name === "MachineConfig" || (name === "KubeletSpec" && machine.runs(14));
  return {
    resourceType: type,
    displayType: name,
    defaultNamespace: namespace,
    aliases,
    allAliases: [...aliases, ...labels.slice(1).map((_, end) => labels.slice(0, end + 1).join("."))],
    sensitivity: sensitive ? "SENSITIVE" : "NON_SENSITIVE",
  };
}

function toWire<Name extends ResourceName>(name: Name, machine: Machine): WireResource[] {
  const { namespace, type } = RESOURCES[name];
  const time = toTime(machine.boot!.started);
  // Up to 1.11 the YAML form of a config is the config itself. Later it is a string that holds it.
  const [raw, quoted] = [name === "MachineConfig" && !machine.runs(12), name === "MachineConfig" && machine.runs(12)];
  const annotations: Record<string, string> = quoted ? { "talos.dev/yaml-spec": "1" } : {};
  const instances = Object.entries(INSTANCES[name](machine)).sort(([a], [b]) => (a < b ? -1 : 1));
  return instances.flatMap(([id, spec]) => {
    if (spec === undefined) return [];
    const metadata = { namespace, type, id, version: "1", phase: "running", created: time, updated: time, annotations };
    const yamlSpec = raw ? (spec as string) : stringify(spec, { lineWidth: 0, aliasDuplicateObjects: false });
    return { metadata, spec: { protoSpec: RESOURCES[name].encode(spec), yamlSpec } };
  });
}

function list({ namespace, type }: { namespace: string; type: string }, { machine, roles }: Caller): WireResource[] {
  const name = NAMES.find((each) => RESOURCES[each].type.toLowerCase() === type.toLowerCase());
  if (!name) throw new Refusal("PERMISSION_DENIED", `resource type "${type}" is not supported`);
  if (define(name, machine).sensitivity === "SENSITIVE" && !roles.includes("os:admin")) {
    throw new Refusal("PERMISSION_DENIED", "not authorized");
  }
  if (!NAMES.some((each) => RESOURCES[each].namespace === namespace)) {
    throw new Refusal("PERMISSION_DENIED", `namespace "${namespace}" is not supported`);
  }
  return RESOURCES[name].namespace === namespace ? toWire(name, machine) : [];
}

export const resourceCalls: Handlers<"GetResource" | "ListResources"> = {
  GetResource: {
    roles: READER,
    inMaintenance: true,
    run(request, caller) {
      const resource = list(request, caller).find(({ metadata }) => metadata.id === request.id);
      if (resource) return { resource };
      throw new Refusal(
        "NOT_FOUND",
        `resource ${request.type}(${request.namespace}/${request.id}@undefined) doesn't exist`,
      );
    },
  },
  ListResources: {
    roles: READER,
    inMaintenance: true,
    run: (request, caller) => Readable.from(list(request, caller).map((resource) => ({ resource }))),
  },
};
