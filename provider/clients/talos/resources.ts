// The resources that this package reads: where each lives, its spec as plain data, and its form on the wire.
import ipaddr from "ipaddr.js";
import type { DiskSpec, LinkSpec, SecurityState, UnattendedInstallStatus, VolumeSpec } from "./hardware";
import type * as messages from "./messages";
import { fromStruct, type Struct, toStruct } from "./struct";
import { fromEnum, messageOf, type Sent, toEnum } from "./wire";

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

export type PlatformMetadata = messages.SpecsPlatformMetadata;
export type SystemInformation = messages.SpecsSystemInformation;
export type ControllerManagerConfig = messages.SpecsControllerManagerConfig;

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
  printColumns: { name: string; jsonPath: string }[];
  sensitivity: "NON_SENSITIVE" | "SENSITIVE";
}

/** A machine that cluster discovery knows. */
export interface ClusterMember {
  nodeId: string;
  hostname: string;
  machineType: "init" | "controlplane" | "worker" | "unknown";
  /** Such as `Talos (v1.12.6)`. */
  operatingSystem: string;
  addresses: string[];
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
  Disk: DiskSpec;
  SystemDisk: { diskId: string; devPath: string };
  VolumeStatus: VolumeSpec;
  LinkStatus: LinkSpec;
  SecurityState: SecurityState;
  UnattendedInstallStatus: UnattendedInstallStatus;
  Member: ClusterMember;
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
    encode: (spec) => messageOf<Wire>(message).serialize(write(spec) as Sent<Wire>),
  };
}

/** How one field differs on the wire. */
interface Conversion {
  read(wire: never): unknown;
  write(value: never): unknown;
}

const ENUM: Conversion = { read: fromEnum, write: toEnum };
const INT64: Conversion = { read: Number, write: String };
const MAC: Conversion = {
  read: (bytes: Buffer) => bytes.toString("hex").replace(/..\B/g, "$&:"),
  write: (text: string) => Buffer.from(text.replaceAll(":", ""), "hex"),
};
const IPS: Conversion = {
  read: (ips: messages.SpecsMemberIp[]) => ips.map(({ ip }) => fromIp(ip)),
  write: (ips: string[]) => ips.map((ip) => ({ ip: Buffer.from(ipaddr.parse(ip).toByteArray()) })),
};

/** A spec whose fields are those of the message of its name. */
function plain<Name extends ResourceName>(
  name: Name,
  conversions: { [Field in keyof Specs[Name]]?: Conversion } = {},
): Codec<Specs[Name]> {
  const convert = (way: keyof Conversion) => (from: unknown) => {
    const to = { ...(from as Record<string, unknown>) };
    for (const [field, conversion] of Object.entries(conversions as Record<string, Conversion>)) {
      to[field] = conversion[way](to[field] as never);
    }
    return to;
  };
  return codec(`specs.${name}`, convert("read"), convert("write")) as Codec<Specs[Name]>;
}

/** The name of an IPv6 zone follows the 16 bytes of the address. */
function fromIp(bytes: Buffer): string {
  return ipaddr.fromByteArray([...bytes.subarray(0, 16)]).toString();
}

type Prefix = messages.SpecsPrefix;

function fromPrefix(prefix: Prefix | null): string {
  return prefix?.ip.length ? `${fromIp(prefix.ip)}/${prefix.prefixLength}` : "";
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

const addressStatus = codec<AddressStatus, messages.SpecsAddressStatus>(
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
    stage: fromEnum(stage) as Stage,
    ready: status?.ready ?? false,
    unmetConditions: status?.unmetConditions ?? [],
  }),
  ({ stage, ...status }) => ({ stage: toEnum(stage), status }),
);

const machineConfig = codec<string, messages.SpecsMachineConfig>(
  "specs.MachineConfig",
  (wire) => wire.yamlMarshalled.toString(),
  (text) => ({ yamlMarshalled: Buffer.from(text) }),
);

const nodeAddress = codec<Specs["NodeAddress"], messages.SpecsNodeAddress>(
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
  Disk: at("runtime", "Disks.block.talos.dev", plain("Disk", { size: INT64, ioSize: INT64, sectorSize: INT64 })),
  SystemDisk: at("runtime", "SystemDisks.block.talos.dev", plain("SystemDisk")),
  VolumeStatus: at(
    "runtime",
    "VolumeStatuses.block.talos.dev",
    plain("VolumeStatus", { phase: ENUM, type: ENUM, encryptionProvider: ENUM }),
  ),
  LinkStatus: at(
    "network",
    "LinkStatuses.net.talos.dev",
    plain("LinkStatus", { hardwareAddr: MAC, permanentAddr: MAC, broadcastAddr: MAC, speedMegabits: INT64 }),
  ),
  SecurityState: at("runtime", "SecurityStates.talos.dev", plain("SecurityState")),
  UnattendedInstallStatus: at(
    "runtime",
    "UnattendedInstallStatuses.runtime.talos.dev",
    plain("UnattendedInstallStatus", { phase: ENUM }),
  ),
  Member: at("cluster", "Members.cluster.talos.dev", plain("Member", { machineType: ENUM, addresses: IPS })),
};

/** The id of a MetaKey resource, such as `0x0e`. */
export const metaKeyId = (key: number) => `0x${key.toString(16).padStart(2, "0")}`;
