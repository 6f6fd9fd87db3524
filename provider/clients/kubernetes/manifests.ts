import { isDeepStrictEqual } from "node:util";
import type { KubernetesClient } from "./client";
import { Discovery, type Location } from "./discovery";
import { hasStatus } from "./error";
import {
  foreignOwner,
  INVENTORY_NAME,
  type InventoryEntry,
  inventoryKey,
  markInInventory,
  OWNER_ANNOTATION,
  readInventory,
} from "./manifest-inventory";
import type { Manifest } from "./objects";
import { retry, type WaitOptions, waitUntil } from "./wait";

export interface SyncOptions extends WaitOptions {
  /**
   * Use server-side apply and Talos's inventory, deleting what the inventory lists and the manifests no longer hold.
   * Right when every node runs Talos 1.13 or later. Otherwise objects are replaced, and none is deleted.
   */
  inventory: boolean;
}

export interface ManifestChange {
  /** Such as `DaemonSet kube-system/kube-proxy`. */
  object: string;
  action: "created" | "updated" | "deleted";
}

/** What others refer to goes first. */
const FIRST_KINDS = ["Namespace", "CustomResourceDefinition", "ClusterRole", "ServiceAccount", "ConfigMap", "Secret"];
const FIELD_MANAGER = { fieldManager: "talos" };

/**
 * Brings the cluster in line with Talos's bootstrap manifests, which Talos itself only ever creates. Waits for each
 * changed workload that was healthy to be so again: one that was not, such as CoreDNS before a CNI, blocks nothing.
 */
export async function syncManifests(
  client: KubernetesClient,
  manifests: readonly Manifest[],
  options: SyncOptions,
): Promise<ManifestChange[]> {
  const deadline = performance.now() + options.timeoutMs;
  const timeLeft = () => ({ timeoutMs: Math.max(0, deadline - performance.now()) });
  const attempt = <T>(what: string, step: () => Promise<T>) => retry(`Could not ${what}`, timeLeft(), step);
  const discovery = new Discovery(client);
  const stale = options.inventory ? await attempt("read the inventory", () => readInventory(client)) : undefined;
  const changes: ManifestChange[] = [];
  const rollouts = new Map<string, string>();

  for (const manifest of manifests.toSorted((a, b) => stageOf(a) - stageOf(b))) {
    const location = await attempt(`apply ${nameOf(manifest)}`, () => discovery.locate(manifest));
    const placed = { ...manifest, metadata: { ...manifest.metadata, namespace: location.namespace || undefined } };
    const object = nameOf(placed);
    const before = await attempt(`read ${object}`, () => client.find<Manifest>(location.path));
    const write = stale ? applyOwned : createOrReplace;
    const after = await attempt(`apply ${object}`, () => write(client, placed, location));
    const key = inventoryKey(entryOf(placed));
    if (stale && !stale.delete(key)) await attempt(`record ${object}`, () => markInInventory(client, key, true));

    if (before && isDeepStrictEqual(contentOf(before), contentOf(after))) continue;
    changes.push({ object, action: before ? "updated" : "created" });
    if (before && isWorkload(before) && !rolloutObstacle(before)) rollouts.set(object, location.path);
  }

  // No manifests at all means that the node has not rendered them yet, not that everything should go.
  for (const [key, entry] of manifests.length > 0 ? (stale ?? []) : []) {
    const object = nameOf({ kind: entry.kind, metadata: entry });
    const deleted = await attempt(`delete ${object}`, () => prune(client, discovery, entry));
    await attempt(`forget ${object}`, () => markInInventory(client, key, false));
    if (deleted) changes.push({ object, action: "deleted" });
  }

  for (const [object, path] of rollouts) {
    await waitUntil(`${object} did not roll out`, timeLeft(), async () =>
      rolloutObstacle(await client.request("GET", path)),
    );
  }
  return changes;
}

async function applyOwned(client: KubernetesClient, manifest: Manifest, { path }: Location): Promise<Manifest> {
  const owner = foreignOwner(manifest) ?? foreignOwner(await client.find<Manifest>(path));
  if (owner) throw new Error(`${nameOf(manifest)} is in a bootstrap manifest, but belongs to the inventory "${owner}"`);
  const annotations = { ...manifest.metadata.annotations, [OWNER_ANNOTATION]: INVENTORY_NAME };
  return client.request("PATCH", path, {
    body: { ...manifest, metadata: { ...manifest.metadata, annotations } },
    contentType: "application/apply-patch+yaml",
    query: { ...FIELD_MANAGER, force: "true" },
  });
}

async function createOrReplace(client: KubernetesClient, manifest: Manifest, location: Location): Promise<Manifest> {
  const live = await client.find<Manifest>(location.path);
  if (!live) return client.request("POST", location.collection, { body: manifest, query: FIELD_MANAGER });
  const body = { ...manifest, metadata: { ...manifest.metadata, resourceVersion: live.metadata.resourceVersion } };
  const outcome = await client.request<Manifest>("PUT", location.path, { body, query: { dryRun: "All" } });
  if (isDeepStrictEqual(contentOf(live), contentOf(outcome))) return live;
  return client.request("PUT", location.path, { body, query: FIELD_MANAGER });
}

async function prune(client: KubernetesClient, discovery: Discovery, entry: InventoryEntry): Promise<boolean> {
  const apiVersion = await discovery.servedVersion(entry.group, entry.kind);
  if (!apiVersion) return false;
  const { path, namespace } = await discovery.locate({ apiVersion, kind: entry.kind, metadata: entry });
  // Talos 1.13 listed some cluster-wide objects with a namespace. Such an entry is no reason to delete one.
  if (namespace !== entry.namespace) return false;
  const live = await client.find<Manifest>(path);
  if (!live || foreignOwner(live)) return false;
  const body = { propagationPolicy: "Background", preconditions: { uid: live.metadata.uid } };
  await client.request("DELETE", path, { body }).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  return true;
}

/** An object without what Kubernetes itself keeps on it. */
function contentOf({ metadata, ...object }: Manifest): object {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => !key.includes("kubernetes.io/") && !key.startsWith("deprecated.daemonset."),
  );
  return { ...object, status: undefined, secrets: undefined, labels: metadata.labels, annotations };
}

function rolloutObstacle({ kind, metadata, spec, status }: Manifest): string | undefined {
  const counts = (status ?? {}) as Record<string, number | undefined>;
  if (counts.observedGeneration !== metadata.generation) return "its controller has not seen the change";
  const [wanted = 0, updated = 0, available = 0, running = 0] =
    kind === "DaemonSet"
      ? [counts.desiredNumberScheduled, counts.updatedNumberScheduled, counts.numberAvailable]
      : [(spec as { replicas?: number }).replicas, counts.updatedReplicas, counts.availableReplicas, counts.replicas];
  if (updated >= wanted && available >= wanted && running <= wanted) return undefined;
  return `of ${wanted} pods, ${updated} are up to date and ${available} available`;
}

function isWorkload({ apiVersion, kind }: Manifest): boolean {
  return apiVersion === "apps/v1" && (kind === "DaemonSet" || kind === "Deployment");
}

function stageOf({ kind }: Manifest): number {
  return FIRST_KINDS.includes(kind) ? FIRST_KINDS.indexOf(kind) : FIRST_KINDS.length;
}

function entryOf({ apiVersion, kind, metadata }: Manifest): InventoryEntry {
  const group = apiVersion.includes("/") ? apiVersion.split("/")[0]! : "";
  return { namespace: metadata.namespace ?? "", name: metadata.name, group, kind };
}

function nameOf({ kind, metadata }: Pick<Manifest, "kind" | "metadata">): string {
  return `${kind} ${metadata.namespace ? `${metadata.namespace}/` : ""}${metadata.name}`;
}
