// The resources that this package reads: where each lives, its spec as plain data, and its form on the wire.
import ipaddr from "ipaddr.js";
import { fromStruct, type Struct, toStruct } from "./struct";
import { messageOf } from "./wire";

export type Stage =
  | "unknown"
  | "booting"
  | "installing"
  | "maintenance"
  | "running"
  | "rebooting"
  | "shutting-down"
  | "resetting"
  | "upgrading";

export interface MachineStatus {
  stage: Stage;
  /** Includes Kubernetes' readiness, so it is false before bootstrap and without a CNI. */
  ready: boolean;
  unmetConditions: { name: string; reason: string }[];
}

export interface AddressStatus {
  /** With its prefix length: `192.0.2.10/24`. */
  address: string;
  linkName: string;
  family: "inet4" | "inet6";
  scope: "global" | "site" | "link" | "host" | "nowhere";
  /** The kernel's flags, such as `permanent` and `temporary`. */
  flags: string[];
}

export interface PlatformMetadata {
  platform: string;
  hostname: string;
  region: string;
  zone: string;
  instanceType: string;
  instanceId: string;
  providerId: string;
  spot: boolean;
  internalDns: string;
  externalDns: string;
  tags: Record<string, string>;
}

export interface SystemInformation {
  manufacturer: string;
  productName: string;
  version: string;
  serialNumber: string;
  uuid: string;
  wakeUpType: string;
  skuNumber: string;
}

export interface ControllerManagerConfig {
  enabled: boolean;
  image: string;
  podCidrs: string[];
  serviceCidrs: string[];
}

/** The part of a Kubernetes PodStatus that tells what runs. */
export interface PodStatus {
  phase?: string;
  conditions?: { type: string; status: string }[];
  containerStatuses?: { name: string; image: string; ready: boolean }[];
}

export interface ResourceDefinition {
  resourceType: string;
  displayType: string;
  defaultNamespace: string;
  aliases: string[];
  allAliases: string[];
  sensitivity: "NON_SENSITIVE" | "SENSITIVE";
}

/** Each resource's spec. */
export interface Specs {
  ResourceDefinition: ResourceDefinition;
  /** The text as it was applied. */
  MachineConfig: string;
  MachineStatus: MachineStatus;
  Nodename: { nodename: string; skipNodeRegistration: boolean };
  HostnameStatus: { hostname: string; domainname: string };
  NodeAddress: { addresses: string[] };
  AddressStatus: AddressStatus;
  PlatformMetadata: PlatformMetadata;
  SystemInformation: SystemInformation;
  Identity: { nodeId: string };
  /** The id is hexadecimal. */
  EtcdMember: { memberId: string };
  ControllerManagerConfig: ControllerManagerConfig;
  ExtensionStatus: { metadata: { name: string; version: string } | null };
  Manifest: Record<string, unknown>[];
  StaticPodStatus: PodStatus;
  KubeletSpec: { image: string };
  MetaKey: { value: string };
}

export type ResourceName = keyof Specs;

interface Codec<Spec> {
  decode(bytes: Buffer): Spec;
  encode(spec: Spec): Buffer;
}

export interface ResourceType<Spec> extends Codec<Spec> {
  readonly namespace: string;
  readonly type: string;
}

function codec<Spec, Wire extends object>(
  message: string,
  read: (wire: Wire) => Spec,
  write: (spec: Spec) => Wire,
): Codec<Spec> {
  return {
    decode: (bytes) => read(messageOf<Wire>(message).deserialize(bytes)),
    encode: (spec) => messageOf<Wire>(message).serialize(write(spec)),
  };
}

function plain<Spec extends object>(name: ResourceName): Codec<Spec> {
  const same = (spec: Spec) => spec;
  return codec(`specs.${name}`, same, same);
}

interface Prefix {
  ip: Buffer;
  prefixLength: number;
}

function fromPrefix(prefix: Prefix | null): string {
  if (!prefix?.ip.length) return "";
  // The name of an IPv6 zone follows the 16 bytes of the address.
  return `${ipaddr.fromByteArray([...prefix.ip.subarray(0, 16)]).toString()}/${prefix.prefixLength}`;
}

function toPrefix(text: string): Prefix {
  const [ip, prefixLength] = ipaddr.parseCIDR(text);
  return { ip: Buffer.from(ip.toByteArray()), prefixLength };
}

const FAMILIES = { inet4: 2, inet6: 10 };
const SCOPES = { global: 0, site: 200, link: 253, host: 254, nowhere: 255 };
/** Linux's IFA_F_* flags, from the lowest bit. */
const ADDRESS_FLAGS = (
  "temporary nodad optimistic dadfailed homeaddress deprecated tentative permanent mngtmpaddr noprefixroute " +
  "mcautojoin stableprivacy"
).split(" ");

const addressStatus = codec<
  AddressStatus,
  { address: Prefix | null; linkName: string; family: number; scope: number; flags: number }
>(
  "specs.AddressStatus",
  ({ address, linkName, family, scope, flags }) => ({
    address: fromPrefix(address),
    linkName,
    family: family === FAMILIES.inet6 ? "inet6" : "inet4",
    scope: (Object.keys(SCOPES) as (keyof typeof SCOPES)[]).find((name) => SCOPES[name] === scope) ?? "nowhere",
    flags: ADDRESS_FLAGS.filter((_, bit) => flags & (1 << bit)),
  }),
  ({ address, linkName, family, scope, flags }) => ({
    address: toPrefix(address),
    linkName,
    family: FAMILIES[family],
    scope: SCOPES[scope],
    flags: ADDRESS_FLAGS.reduce((bits, name, bit) => (flags.includes(name) ? bits | (1 << bit) : bits), 0),
  }),
);

const machineStatus = codec<MachineStatus, { stage: string | number; status: Omit<MachineStatus, "stage"> | null }>(
  "machine.MachineStatusEvent",
  ({ stage, status }) => ({
    // A stage that is newer than our enum arrives as its number.
    stage: typeof stage === "string" ? (stage.toLowerCase().replace("_", "-") as Stage) : "unknown",
    ready: status?.ready ?? false,
    unmetConditions: status?.unmetConditions ?? [],
  }),
  ({ stage, ...status }) => ({ stage: stage.toUpperCase().replace("-", "_"), status }),
);

const machineConfig = codec<string, { yamlMarshalled: Buffer }>(
  "specs.MachineConfig",
  (wire) => wire.yamlMarshalled.toString(),
  (text) => ({ yamlMarshalled: Buffer.from(text) }),
);

const nodeAddress = codec<Specs["NodeAddress"], { addresses: Prefix[] }>(
  "specs.NodeAddress",
  (wire) => ({ addresses: wire.addresses.map(fromPrefix) }),
  (spec) => ({ addresses: spec.addresses.map(toPrefix) }),
);

const manifest = codec<Specs["Manifest"], { items: { object: Struct | null }[] }>(
  "specs.Manifest",
  (wire) => wire.items.map((item) => fromStruct(item.object)),
  (objects) => ({ items: objects.map((object) => ({ object: toStruct(object) })) }),
);

const staticPodStatus = codec<PodStatus, { podStatus: Struct | null }>(
  "specs.StaticPodStatus",
  (wire) => fromStruct(wire.podStatus),
  (status) => ({ podStatus: toStruct(status) }),
);

function at<Spec>(namespace: string, type: string, specCodec: Codec<Spec>): ResourceType<Spec> {
  return { namespace, type, ...specCodec };
}

export const RESOURCES: { readonly [Name in ResourceName]: ResourceType<Specs[Name]> } = {
  ResourceDefinition: at("meta", "ResourceDefinitions.meta.cosi.dev", plain("ResourceDefinition")),
  MachineConfig: at("config", "MachineConfigs.config.talos.dev", machineConfig),
  MachineStatus: at("runtime", "MachineStatuses.runtime.talos.dev", machineStatus),
  Nodename: at("k8s", "Nodenames.kubernetes.talos.dev", plain("Nodename")),
  HostnameStatus: at("network", "HostnameStatuses.net.talos.dev", plain("HostnameStatus")),
  NodeAddress: at("network", "NodeAddresses.net.talos.dev", nodeAddress),
  AddressStatus: at("network", "AddressStatuses.net.talos.dev", addressStatus),
  PlatformMetadata: at("runtime", "PlatformMetadatas.talos.dev", plain("PlatformMetadata")),
  SystemInformation: at("hardware", "SystemInformations.hardware.talos.dev", plain("SystemInformation")),
  Identity: at("cluster", "Identities.cluster.talos.dev", plain("Identity")),
  EtcdMember: at("etcd", "EtcdMembers.etcd.talos.dev", plain("EtcdMember")),
  ControllerManagerConfig: at(
    "controlplane",
    "ControllerManagerConfigs.kubernetes.talos.dev",
    plain("ControllerManagerConfig"),
  ),
  ExtensionStatus: at("runtime", "ExtensionStatuses.runtime.talos.dev", plain("ExtensionStatus")),
  Manifest: at("controlplane", "Manifests.kubernetes.talos.dev", manifest),
  StaticPodStatus: at("k8s", "StaticPodStatuses.kubernetes.talos.dev", staticPodStatus),
  KubeletSpec: at("k8s", "KubeletSpecs.kubernetes.talos.dev", plain("KubeletSpec")),
  MetaKey: at("runtime", "MetaKeys.runtime.talos.dev", plain("MetaKey")),
};

/** The id of a MetaKey resource, such as `0x0e`. */
export const metaKeyId = (key: number) => `0x${key.toString(16).padStart(2, "0")}`;
