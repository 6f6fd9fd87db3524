import { V1ALPHA1 } from "../document";
import type { Path } from "../../core/problem";
import { cluster } from "./cluster";
import { containerKinds } from "./containers";
import { kubernetesKinds } from "./kubernetes";
import { linkKinds } from "./links";
import { machine } from "./machine";
import { networkKinds } from "./network";
import { runtimeKinds } from "./runtime";
import { storageKinds } from "./storage";
import { always, any, flag, string, struct, type StructType, type Type } from "./types";

const v1alpha1 = struct({
  version: always(string),
  debug: flag,
  persist: flag,
  machine: always(machine),
  cluster: always(cluster),
});

/** Every kind of document, `v1alpha1` included. Talos has never removed a kind or a field. */
export const KINDS: ReadonlyMap<string, StructType> = new Map(
  Object.entries({
    [V1ALPHA1]: v1alpha1,
    ...containerKinds,
    ...kubernetesKinds,
    ...linkKinds,
    ...networkKinds,
    ...runtimeKinds,
    ...storageKinds,
  }),
);

/** All that is known of a kind that is newer than the model. */
const unmodelled = struct({ apiVersion: string, kind: string, name: string });

export function documentType(kind: string): StructType {
  return KINDS.get(kind) ?? unmodelled;
}

/** The type of a field, entry or item. `undefined` where the model has no such field. */
export function childType(type: Type, step: string | number): Type | undefined {
  switch (type.kind) {
    case "struct":
      return type.fields.get(String(step));
    case "list":
    case "map":
      return type.item;
    case "argument":
      return string;
    case "any":
      return any;
    default:
      return undefined;
  }
}

/** The type at `path` in a document of this kind. */
export function typeAt(kind: string, path: Path): Type | undefined {
  return path.reduce<Type | undefined>((type, step) => type && childType(type, step), KINDS.get(kind));
}
