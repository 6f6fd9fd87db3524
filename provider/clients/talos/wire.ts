// The messages of proto/, as they read after decoding: 64-bit numbers are text, and an absent message is null.
import path from "node:path";
import type * as ProtoLoader from "@grpc/proto-loader";
import type { MessageTypeDefinition, MethodDefinition, PackageDefinition } from "@grpc/proto-loader";
import { onFirstUse } from "../../core/on-first-use";

export type Empty = Record<never, never>;
export interface Time {
  seconds: string;
  nanos: number;
}
export interface Routed {
  metadata?: { hostname: string; error?: string; status?: { code: number; message: string } | null } | null;
}
export interface Messages<Item> {
  messages: (Item & Routed)[];
}
export interface Data extends Routed {
  bytes: Buffer;
}

export const APPLY_MODES = {
  auto: "AUTO",
  "no-reboot": "NO_REBOOT",
  reboot: "REBOOT",
  staged: "STAGED",
  try: "TRY",
} as const;

export type ApplyMode = keyof typeof APPLY_MODES;
export type WireApplyMode = (typeof APPLY_MODES)[ApplyMode];

export function fromWireMode(mode: WireApplyMode): ApplyMode {
  return mode.toLowerCase().replace("_", "-") as ApplyMode;
}

export interface WireService {
  id: string;
  state: string;
  events: { events: { msg: string; state: string; ts: Time | null }[] } | null;
  health: { unknown: boolean; healthy: boolean; lastMessage: string; lastChange: Time | null } | null;
}

export interface WireEvent extends Routed {
  data: { type_url: string; value: Buffer } | null;
  id: string;
  actorId: string;
}

export interface WireResource {
  metadata: {
    namespace: string;
    type: string;
    id: string;
    version: string;
    phase: string;
    created: Time | null;
    updated: Time | null;
    annotations: Record<string, string>;
  };
  spec: { protoSpec: Buffer; yamlSpec: string };
}

export interface WireDisk {
  size: string;
  model: string;
  deviceName: string;
  serial: string;
  wwid: string;
  type: "UNKNOWN" | "SSD" | "HDD" | "NVME" | "SD" | "CD";
  systemDisk: boolean;
  readonly: boolean;
}

interface Containerd {
  driver: "CONTAINERD" | "CRI";
  namespace: "NS_UNKNOWN" | "NS_SYSTEM" | "NS_CRI";
}

/** Each call's request and reply. A streaming call has any number of replies. */
export interface Calls {
  Version: [
    Empty,
    Messages<{
      version: { tag: string; sha: string; os: string; arch: string } | null;
      platform: { name: string; mode: string } | null;
      features: { rbac: boolean } | null;
    }>,
  ];
  ApplyConfiguration: [
    { data: Buffer; mode: WireApplyMode; dryRun: boolean; tryModeTimeout: Time | null },
    Messages<{ warnings: string[]; mode: WireApplyMode; modeDetails: string }>,
  ];
  Bootstrap: [{ recoverEtcd: boolean }, Messages<Empty>];
  Kubeconfig: [Empty, Data];
  Read: [{ path: string }, Data];
  List: [{ root: string }, { name: string; relativeName: string; isDir: boolean }];
  Upgrade: [
    { image: string; preserve: boolean; stage: boolean; force: boolean; rebootMode: "DEFAULT" | "POWERCYCLE" },
    Messages<{ ack: string; actorId: string }>,
  ];
  Reboot: [{ mode: "DEFAULT" | "POWERCYCLE" | "FORCE" }, Messages<{ actorId: string }>];
  Reset: [
    {
      graceful: boolean;
      reboot: boolean;
      systemPartitionsToWipe: { label: string; wipe: boolean }[];
      userDisksToWipe: string[];
      mode: "ALL" | "SYSTEM_DISK" | "USER_DISKS";
    },
    Messages<{ actorId: string }>,
  ];
  ServiceList: [Empty, Messages<{ services: WireService[] }>];
  Events: [{ tailEvents: number; tailId: string; tailSeconds: number; withActorId: string }, WireEvent];
  EtcdMemberList: [
    { queryLocal: boolean },
    Messages<{
      members: { id: string; hostname: string; peerUrls: string[]; clientUrls: string[]; isLearner: boolean }[];
    }>,
  ];
  EtcdStatus: [
    Empty,
    Messages<{ memberStatus: { memberId: string; leader: string; isLearner: boolean; errors: string[] } | null }>,
  ];
  EtcdLeaveCluster: [Empty, Messages<Empty>];
  EtcdRemoveMemberByID: [{ memberId: string }, Messages<Empty>];
  EtcdForfeitLeadership: [Empty, Messages<{ member: string }>];
  MetaWrite: [{ key: number; value: Buffer }, Messages<Empty>];
  MetaDelete: [{ key: number }, Messages<Empty>];
  ImagePull: [{ containerd: Containerd | null; imageRef: string }, { name: string }];
  LifecycleUpgrade: [
    { containerd: Containerd | null; source: { imageName: string } | null },
    { progress: { message?: string; exitCode?: number } | null },
  ];
  Disks: [Empty, Messages<{ disks: WireDisk[] }>];
  GetResource: [{ namespace: string; type: string; id: string }, { resource: WireResource }];
  ListResources: [{ namespace: string; type: string }, { resource: WireResource }];
}

export type CallName = keyof Calls;
export type Request<Name extends CallName> = Calls[Name][0];
export type Reply<Name extends CallName> = Calls[Name][1];

/** The calls that are not MachineService's. */
const ELSEWHERE: Partial<Record<CallName, [service: string, method: string]>> = {
  ImagePull: ["machine.ImageService", "Pull"],
  LifecycleUpgrade: ["machine.LifecycleService", "Upgrade"],
  Disks: ["storage.StorageService", "Disks"],
  GetResource: ["cosi.resource.State", "Get"],
  ListResources: ["cosi.resource.State", "List"],
};

const protoLoader = onFirstUse<typeof ProtoLoader>("@grpc/proto-loader");
let loaded: PackageDefinition | undefined;

function definitions(): PackageDefinition {
  return (loaded ??= protoLoader().loadSync(["machine.proto", "storage.proto", "cosi.proto", "specs.proto"], {
    includeDirs: [path.join(path.dirname(require.resolve("pulumi-talos-fleet/package.json")), "proto")],
    longs: String,
    enums: String,
    defaults: true,
  }));
}

export function methodOf<Name extends CallName>(name: Name): MethodDefinition<Request<Name>, Reply<Name>> {
  const [service, method] = ELSEWHERE[name] ?? ["machine.MachineService", name];
  return (definitions()[service] as Record<string, MethodDefinition<Request<Name>, Reply<Name>>>)[method]!;
}

/** The codec of a message that travels as bytes inside another. */
export function messageOf<Message extends object>(name: string): MessageTypeDefinition<Message, Message> {
  return definitions()[name] as unknown as MessageTypeDefinition<Message, Message>;
}

export function toTime(milliseconds: number): Time {
  return { seconds: String(Math.floor(milliseconds / 1000)), nanos: Math.floor((milliseconds % 1000) * 1e6) };
}

export function toMilliseconds({ seconds, nanos }: Time): number {
  return Number(seconds) * 1000 + nanos / 1e6;
}
