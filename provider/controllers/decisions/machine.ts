import type { PlatformMetadata, SystemInformation } from "../../clients/talos";
import type { Value } from "../../core/template";
import type { LinkAddress } from "./addresses";

/** What Talos says of a Node's machine. */
export interface MachineFacts {
  /** The address at which it answered. */
  readonly ip: string;
  readonly metadata: PlatformMetadata;
  /** A container has none. */
  readonly system?: SystemInformation;
  readonly links: readonly LinkAddress[];
}

export type MetadataField = Exclude<keyof PlatformMetadata, "tags">;

/** By the Go names that templates use. */
const METADATA = {
  Platform: "platform",
  Hostname: "hostname",
  Region: "region",
  Zone: "zone",
  InstanceType: "instanceType",
  InstanceID: "instanceId",
  ProviderID: "providerId",
  Spot: "spot",
  InternalDNS: "internalDns",
  ExternalDNS: "externalDns",
} as const satisfies Record<string, MetadataField>;

const SYSTEM = {
  Manufacturer: "manufacturer",
  ProductName: "productName",
  Version: "version",
  SerialNumber: "serialNumber",
  UUID: "uuid",
  WakeUpType: "wakeUpType",
  SKUNumber: "skuNumber",
} as const satisfies Record<string, keyof SystemInformation>;

export const METADATA_KEYS = Object.keys(METADATA);
export const TEMPLATE_FIELDS = [...METADATA_KEYS, "Tags", ...Object.keys(SYSTEM)];

/** Selectors and overrides name a field in any case. */
export function metadataField(key: string): MetadataField | undefined {
  return Object.values(METADATA).find((field) => field.toLowerCase() === key.toLowerCase());
}

export function templateData(metadata: PlatformMetadata, system: SystemInformation | undefined): Value {
  return Object.fromEntries<Value>([
    ...Object.entries(METADATA).map(([name, field]) => [name, metadata[field]] as const),
    ...Object.entries(SYSTEM).map(([name, field]) => [name, system?.[field] ?? ""] as const),
    ["Tags", metadata.tags],
  ]);
}
