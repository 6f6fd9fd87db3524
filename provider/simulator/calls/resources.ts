// The resources that a machine has now.
import { posix } from "node:path";
import {
  metaKeyId,
  type ResourceDefinition,
  type ResourceName,
  RESOURCES,
  type Specs,
} from "../../clients/talos/resources";
import { formatMemberId } from "../etcd";
import { volumesOf } from "../machine/disks";
import { bootsWithUki } from "../machine/hardware";
import type { Machine } from "../machine/machine";
import { statusOf } from "../machine/status";
import { bootstrapManifests } from "../manifests";
import type { Release } from "../release";
import { STATIC_PODS } from "../settings";

/** By id. An undefined spec is a resource that does not exist now. */
type Instances<Spec> = Record<string, Spec | undefined>;

/** What a release must answer with yes to have the type. */
const NEEDS: Partial<Record<ResourceName, keyof Release>> = {
  Disk: "hasBlockResources",
  SystemDisk: "hasBlockResources",
  VolumeStatus: "hasBlockResources",
  SecurityState: "hasSecurityState",
  UnattendedInstallStatus: "hasUnattendedInstall",
};

/** The fields that `talosctl get` prints, under their headings. */
const COLUMNS: Partial<Record<ResourceName, Record<string, string>>> = {
  Disk: { Size: "pretty_size", "Read Only": "readonly", Transport: "transport", Model: "model", Serial: "serial" },
  MachineStatus: { Stage: "stage", Ready: "ready" },
  MetaKey: { Value: "value" },
  UnattendedInstallStatus: { Phase: "phase" },
  VolumeStatus: { Type: "type", Phase: "phase", Location: "location" },
};

const ALIASES: Partial<Record<ResourceName, string[]>> = {
  ResourceDefinition: ["api-resources", "rd"],
  MachineConfig: ["mc"],
  HostnameStatus: ["hostname"],
  AddressStatus: ["address", "addresses"],
  SystemInformation: ["systeminfo"],
  ExtensionStatus: ["extensions"],
  StaticPodStatus: ["podstatus"],
  MetaKey: ["meta"],
  LinkStatus: ["link", "links"],
};

const LOOPBACK_ADDRESS = { address: "127.0.0.1/8", linkName: "lo", family: "inet4", scope: "host" } as const;

export const INSTANCES: { [Name in ResourceName]: (machine: Machine) => Instances<Specs[Name]> } = {
  ResourceDefinition: (machine) =>
    Object.fromEntries(typesOf(machine).map((name) => [RESOURCES[name].type.toLowerCase(), define(name, machine)])),
  MachineConfig: (machine) => ({
    persistent: machine.release.showsPersistentConfig ? machine.boot?.persistent?.text : undefined,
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
  Identity: ({ boot, nodeId }) => ({ local: boot?.identified ? { nodeId } : undefined }),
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
  ExtensionStatus: ({ os }) => {
    const all = [...os.extensions, ...(os.schematic ? [{ name: "schematic", version: os.schematic }] : [])];
    return Object.fromEntries(all.map((metadata, index) => [index, { metadata }]));
  },
  Manifest: (machine) => (machine.config?.controlPlane ? Object.fromEntries(bootstrapManifests(machine)) : {}),
  StaticPodStatus: ({ workloads, nodename, cluster, faults }) => {
    // Talos asks the kubelet, which asks an API server whether Talos may.
    if (faults.noStaticPodStatus || !cluster?.hasApi) return {};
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
  Disk: ({ facts }) => Object.fromEntries(facts.disks.map((disk) => [posix.basename(disk.devPath), disk])),
  SystemDisk: ({ systemDisk: devPath }) =>
    devPath ? { "system-disk": { diskId: posix.basename(devPath), devPath } } : {},
  VolumeStatus: volumesOf,
  LinkStatus: ({ facts }) => Object.fromEntries(facts.links.map(({ name, ...spec }) => [name, spec])),
  SecurityState: ({ facts }) => ({
    securitystate: { secureBoot: facts.secureBoot, bootedWithUki: bootsWithUki(facts) },
  }),
  UnattendedInstallStatus: ({ config, boot }) => {
    if (!config?.install?.unattended) return {};
    return { "unattended-install": { image: config.install.image, phase: "installed", error: "", ...boot?.install } };
  },
  Member: ({ config, cluster }) => {
    const known = [...((config?.discovery && cluster?.machines) || [])].filter(
      (each) => each.config?.discovery && !each.offline,
    );
    const members = known.map(({ nodeId, hostname, config, tag, ips: addresses }) => {
      const machineType = config!.type as Specs["Member"]["machineType"];
      return [hostname, { nodeId, hostname, machineType, operatingSystem: `Talos (${tag})`, addresses }] as const;
    });
    return Object.fromEntries(members);
  },
};

/** The types that the machine's release has. */
export function typesOf({ release }: Machine): ResourceName[] {
  return (Object.keys(RESOURCES) as ResourceName[]).filter((name) => !NEEDS[name] || release[NEEDS[name]]);
}

export function define(name: ResourceName, machine: Machine): ResourceDefinition {
  const { type, namespace } = RESOURCES[name];
  const aliases = [name.toLowerCase(), ...(ALIASES[name] ?? [])];
  const labels = type.toLowerCase().split(".");
  const sensitive = name === "MachineConfig" || (name === "KubeletSpec" && machine.release.hidesKubeletSpec);
  return {
    resourceType: type,
    displayType: name,
    defaultNamespace: namespace,
    aliases,
    allAliases: [...aliases, ...labels.slice(1).map((_, end) => labels.slice(0, end + 1).join("."))],
    printColumns: Object.entries(COLUMNS[name] ?? {}).map(([name, field]) => ({ name, jsonPath: `{.${field}}` })),
    sensitivity: sensitive ? "SENSITIVE" : "NON_SENSITIVE",
  };
}
