// From 1.13, Talos lists the objects of its bootstrap manifests as the keys of a ConfigMap.
import type { KubernetesClient } from "./client";
import type { KubernetesObject } from "./objects";

export const INVENTORY_NAME = "talos-bootstrap-manifests-inventory";
export const OWNER_ANNOTATION = "config.k8s.io/owning-inventory";

const CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps";
const PATH = `${CONFIG_MAPS}/${INVENTORY_NAME}`;

export interface InventoryEntry {
  namespace: string;
  name: string;
  group: string;
  kind: string;
}

/** A ConfigMap's key cannot hold the colons that RBAC names do. */
export function inventoryKey({ namespace, name, group, kind }: InventoryEntry): string {
  return [namespace, name.replaceAll(":", "__"), group, kind].join("_");
}

/** The entries by key. Creates the ConfigMap in a cluster that is older than the inventory. */
export async function readInventory(client: KubernetesClient): Promise<Map<string, InventoryEntry>> {
  const found = await client.find<{ data?: Record<string, string> }>(PATH);
  if (!found) await client.request("POST", CONFIG_MAPS, { body: { metadata: { name: INVENTORY_NAME } } });
  const entries = new Map<string, InventoryEntry>();
  for (const key of Object.keys(found?.data ?? {})) {
    const [, namespace = "", name, group = "", kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(key) ?? [];
    if (name && kind) entries.set(key, { namespace, name: name.replaceAll("__", ":"), group, kind });
  }
  return entries;
}

export async function markInInventory(client: KubernetesClient, key: string, present: boolean): Promise<void> {
  await client.patch(PATH, { data: { [key]: present ? "" : null } });
}

/** The other inventory that owns this object, if one does. */
export function foreignOwner(object: KubernetesObject | undefined): string | undefined {
  const owner = object?.metadata.annotations?.[OWNER_ANNOTATION];
  return owner === INVENTORY_NAME ? undefined : owner;
}
