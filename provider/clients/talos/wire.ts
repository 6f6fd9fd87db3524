// The calls of proto/ under the names that this package gives them, and their codecs.
import path from "node:path";
import type * as ProtoLoader from "@grpc/proto-loader";
import type { MessageTypeDefinition, MethodDefinition, PackageDefinition } from "@grpc/proto-loader";
import { onFirstUse } from "../../core/on-first-use";
import type { GoogleProtobufTimestamp as Time, MachineApplyRequestMode, Methods } from "./messages";

/** A message as it is sent: a field that is left out reads as its default. */
export type Sent<Message> = Message extends Buffer
  ? Message
  : Message extends readonly (infer Item)[]
    ? readonly Sent<Item>[]
    : Message extends object
      ? { [Field in keyof Message]?: Sent<Message[Field]> }
      : Message;

export const APPLY_MODES = {
  auto: "AUTO",
  "no-reboot": "NO_REBOOT",
  reboot: "REBOOT",
  staged: "STAGED",
  try: "TRY",
} as const;

export type ApplyMode = keyof typeof APPLY_MODES;
export type WireApplyMode = MachineApplyRequestMode;

export function fromWireMode(mode: WireApplyMode): ApplyMode {
  return fromEnum(mode) as ApplyMode;
}

/** `WAITING_FOR_REBOOT` as Talos prints it: `waiting-for-reboot`. A value newer than proto/ arrives as its number. */
export function fromEnum(value: string | number): string {
  return typeof value === "string" ? value.toLowerCase().replaceAll("_", "-") : "unknown";
}

export function toEnum(word: string): string {
  return word.toUpperCase().replaceAll("-", "_");
}

/** Every other call is MachineService's, under its own name. */
const RENAMED = {
  ImagePull: "machine.ImageService/Pull",
  LegacyImagePull: "machine.MachineService/ImagePull",
  LifecycleUpgrade: "machine.LifecycleService/Upgrade",
  Disks: "storage.StorageService/Disks",
  HealthCheck: "cluster.ClusterService/HealthCheck",
  GetResource: "cosi.resource.State/Get",
  ListResources: "cosi.resource.State/List",
  WatchResources: "cosi.resource.State/Watch",
} as const satisfies Record<string, keyof Methods>;

type Renamed = { [Name in keyof typeof RENAMED]: Methods[(typeof RENAMED)[Name]] };
type OfMachineService = {
  [Path in keyof Methods as Path extends `machine.MachineService/${infer Name}` ? Name : never]: Methods[Path];
};
type Calls = Omit<OfMachineService, keyof Renamed> & Renamed;

export type CallName = keyof Calls;
export type Request<Name extends CallName> = Calls[Name][0];
/** A streaming call has any number of replies. */
export type Reply<Name extends CallName> = Calls[Name][1];

const FILES = ["machine.proto", "storage.proto", "cluster.proto", "cosi.proto", "specs.proto"];
const protoLoader = onFirstUse<typeof ProtoLoader>("@grpc/proto-loader");
let loaded: PackageDefinition | undefined;

function definitions(): PackageDefinition {
  return (loaded ??= protoLoader().loadSync(FILES, {
    includeDirs: [path.join(path.dirname(require.resolve("pulumi-talos-fleet/package.json")), "proto")],
    longs: String,
    enums: String,
    defaults: true,
  }));
}

type Method<Name extends CallName> = MethodDefinition<
  Sent<Request<Name>>,
  Sent<Reply<Name>>,
  Request<Name>,
  Reply<Name>
>;

export function methodOf<Name extends CallName>(name: Name): Method<Name> {
  const paths: Partial<Record<CallName, string>> = RENAMED;
  const [service, method] = (paths[name] ?? `machine.MachineService/${name}`).split("/");
  return (definitions()[service!] as Record<string, Method<Name>>)[method!]!;
}

/** The codec of a message that travels as bytes inside another. */
export function messageOf<Message extends object>(name: string): MessageTypeDefinition<Sent<Message>, Message> {
  return definitions()[name] as unknown as MessageTypeDefinition<Sent<Message>, Message>;
}

export function toTime(milliseconds: number): Time {
  return { seconds: String(Math.floor(milliseconds / 1000)), nanos: Math.floor((milliseconds % 1000) * 1e6) };
}

export function toMilliseconds({ seconds, nanos }: Time): number {
  return Number(seconds) * 1000 + nanos / 1e6;
}
