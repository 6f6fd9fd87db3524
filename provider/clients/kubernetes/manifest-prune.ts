// What becomes of an object that Talos's inventory lists and the bootstrap manifests no longer hold.
import type { KubernetesClient } from "./client";
import type { Discovery } from "./discovery";
import { hasStatus } from "./error";
import { entryOf, foreignOwner, type InventoryEntry } from "./manifest-inventory";
import type { Manifest } from "./objects";

export type PruneOptions =
  | { prune?: false; missing?: readonly string[] }
  | {
      /** Deletes what the inventory lists and the manifests no longer hold. Default: false. */
      prune: boolean;
      /** From `missingManifests`. While any manifest is missing, nothing is pruned. */
      missing: readonly string[];
    };

export interface DroppedObject {
  readonly path: string;
  readonly live: Manifest;
}

/** Undefined if the object is gone, or is no longer Talos's. */
export async function findDropped(
  client: KubernetesClient,
  discovery: Discovery,
  entry: InventoryEntry,
): Promise<DroppedObject | undefined> {
  const apiVersion = await discovery.servedVersion(entry.group, entry.kind);
  if (!apiVersion) return undefined;
  const { path, namespace } = await discovery.locate({ apiVersion, kind: entry.kind, metadata: entry });
  // Talos 1.13 listed some cluster-wide objects with a namespace. Such an entry is no reason to delete one.
  if (namespace !== entry.namespace) return undefined;
  const live = await client.find<Manifest>(path);
  return live && !foreignOwner(live) ? { path, live } : undefined;
}

export function reasonToKeep(
  { live }: DroppedObject,
  manifests: readonly Manifest[],
  { prune, missing = [] }: PruneOptions,
): string | undefined {
  if (missing.length > 0) return `it may be in a manifest that the node does not have: ${missing.join(", ")}`;
  if (!prune) return "the manifests no longer hold it, and pruneManifests is not set";
  const defined = live.spec as { group?: string; names?: { kind?: string } } | undefined;
  const goesWithIt = ({ namespace, group, kind }: InventoryEntry) =>
    (live.kind === "Namespace" && namespace === live.metadata.name) ||
    (live.kind === "CustomResourceDefinition" && group === defined?.group && kind === defined.names?.kind);
  return manifests.map(entryOf).some(goesWithIt) ? "deleting it would delete objects of the manifests" : undefined;
}

export async function deleteDropped(client: KubernetesClient, { path, live }: DroppedObject): Promise<void> {
  const body = { propagationPolicy: "Background", preconditions: { uid: live.metadata.uid } };
  await client.request("DELETE", path, { body }).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
}
