// From 1.13, Talos lists the objects of its bootstrap manifests as the keys of a ConfigMap.
import type { KubernetesObject, Manifest } from "./objects";

export const INVENTORY_NAME = "talos-bootstrap-manifests-inventory";
export const OWNER_ANNOTATION = "config.k8s.io/owning-inventory";

export interface InventoryEntry {
  namespace: string;
  name: string;
  group: string;
  kind: string;
}

export function entryOf({ apiVersion, kind, metadata }: Manifest): InventoryEntry {
  const group = apiVersion.includes("/") ? apiVersion.split("/")[0]! : "";
  return { namespace: metadata.namespace ?? "", name: metadata.name, group, kind };
}

/** A ConfigMap's key cannot hold the colons that RBAC names do. */
export function inventoryKey({ namespace, name, group, kind }: InventoryEntry): string {
  return [namespace, name.replaceAll(":", "__"), group, kind].join("_");
}

export function parseInventoryKey(key: string): InventoryEntry | undefined {
  const [, namespace = "", name, group = "", kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(key) ?? [];
  return name && kind ? { namespace, name: name.replaceAll("__", ":"), group, kind } : undefined;
}

/** The other inventory that owns this object, if one does. */
export function foreignOwner(object: KubernetesObject | undefined): string | undefined {
  const owner = object?.metadata.annotations?.[OWNER_ANNOTATION];
  return owner === INVENTORY_NAME ? undefined : owner;
}
