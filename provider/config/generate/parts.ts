import type { EncodedKeyPair } from "../secrets";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { GenerateSettings } from "./settings";

/** Fields of a document in the making. One that is `undefined` is left out. */
export type Fields = Record<string, unknown>;

export const when = <T>(condition: unknown, value: T): T | undefined => (condition ? value : undefined);

/** What `build` makes of a setting: nothing if that is not set, and unknown if it is unknown. */
export function derive<T, R>(setting: T | undefined, build: (known: T) => R): R | typeof UNKNOWN | undefined {
  if (setting === undefined) return undefined;
  return isUnknown(setting) ? UNKNOWN : build(setting);
}

export const document = (kind: string, fields: Fields): Fields => ({ apiVersion: "v1alpha1", kind, ...fields });

export const isControlPlane = (settings: GenerateSettings) => settings.machineType !== "worker";

/** A worker only has to recognise the CA. */
export function authority(settings: GenerateSettings, { crt, key }: EncodedKeyPair): Fields {
  return { crt, key: when(isControlPlane(settings), key) };
}

/** Each registry's host and its mirrors' URLs, in the order of the hosts. */
export function mirrorEntries({ registryMirrors = {} }: GenerateSettings): [string, readonly string[]][] {
  if (isUnknown(registryMirrors)) return [[UNKNOWN, [UNKNOWN]]];
  return Object.entries(registryMirrors)
    .map(([host, urls]): [string, readonly string[]] => [host, typeof urls === "string" ? [urls] : urls])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
