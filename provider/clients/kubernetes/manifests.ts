// Talos only ever creates the objects of its bootstrap manifests. These functions also update and prune them.
import type { KubernetesClient } from "./client";
import { Discovery } from "./discovery";
import { KeySet } from "./key-set";
import { entryOf, INVENTORY_NAME, inventoryKey, parseInventoryKey } from "./manifest-inventory";
import { deleteDropped, findDropped, type PruneOptions, reasonToKeep } from "./manifest-prune";
import { type ObjectWrite, prepareWrite } from "./manifest-write";
import { describeObject, type Manifest } from "./objects";
import { rolloutObstacle, rollsOut } from "./rollout";
import { retry, type WaitOptions, waitUntil } from "./wait";

export type ManifestOptions = PruneOptions & {
  /**
   * Use server-side apply and Talos's inventory. Right when every node runs Talos 1.13 or later. Otherwise objects are
   * replaced, and none can be pruned.
   */
  inventory: boolean;
};

export type SyncOptions = ManifestOptions & WaitOptions;

export interface ManifestChange {
  /** Such as `DaemonSet kube-system/kube-proxy`. */
  object: string;
  /** One that is `kept` differs from the manifests, or is no longer in them, and is left as it is. */
  action: "created" | "updated" | "pruned" | "kept";
  /** Why it is kept. */
  reason?: string;
}

/** What others refer to goes first. */
const FIRST_KINDS = ["Namespace", "CustomResourceDefinition", "ClusterRole", "ServiceAccount", "ConfigMap", "Secret"];
/** Lists the workloads that were healthy before we changed them, until they are healthy again. */
const ROLLOUTS_NAME = "talos-fleet-unfinished-rollouts";

/** What `syncManifests` would do. It changes nothing, and fails where the API server would refuse an update. */
export async function planManifests(
  client: KubernetesClient,
  manifests: readonly Manifest[],
  options: ManifestOptions,
): Promise<ManifestChange[]> {
  const discovery = new Discovery(client);
  const listed = new Set(options.inventory ? await new KeySet(client, INVENTORY_NAME).read() : []);
  const changes: ManifestChange[] = [];

  for (const manifest of inOrder(manifests)) {
    // An earlier object may be the definition of this one's kind, or add this version to it.
    if (!(await discovery.serves(manifest))) {
      const exists = listed.delete(inventoryKey(entryOf(manifest)));
      changes.push({ object: describeObject(manifest), action: exists ? "updated" : "created" });
      continue;
    }
    const { placed, location, key } = await place(discovery, manifest);
    listed.delete(key);
    changes.push(...changeOf(placed, await prepareWrite(client, placed, location, options.inventory)));
  }

  for (const { entry } of droppedEntries(listed, manifests)) {
    const dropped = await findDropped(client, discovery, entry);
    if (dropped) changes.push(droppedChange(dropped.live, reasonToKeep(dropped, manifests, options)));
  }
  return changes;
}

/**
 * Brings the cluster in line with the manifests. Waits for each changed workload that was healthy to be so again, also
 * one that an earlier run changed. One that was not healthy, such as CoreDNS before a CNI, blocks nothing.
 */
export async function syncManifests(
  client: KubernetesClient,
  manifests: readonly Manifest[],
  options: SyncOptions,
): Promise<ManifestChange[]> {
  const deadline = performance.now() + options.timeoutMs;
  const timeLeft = () => ({ timeoutMs: Math.max(0, deadline - performance.now()), onWait: options.onWait });
  const attempt = <T>(what: string, step: () => Promise<T>) => retry(`Could not ${what}`, timeLeft(), step);
  const discovery = new Discovery(client);
  const [inventory, rollouts] = [new KeySet(client, INVENTORY_NAME), new KeySet(client, ROLLOUTS_NAME)];
  const listed = new Set(options.inventory ? await attempt("read the inventory", () => inventory.read()) : []);
  const unfinished = new Set(await attempt("read the unfinished rollouts", () => rollouts.read()));
  const awaited = new Map<string, { object: string; path: string }>();
  const changes: ManifestChange[] = [];

  for (const manifest of inOrder(manifests)) {
    const { placed, location, key } = await attempt(`apply ${describeObject(manifest)}`, () =>
      place(discovery, manifest),
    );
    const object = describeObject(placed);
    const write = await attempt(`apply ${object}`, async () => {
      const write = await prepareWrite(client, placed, location, options.inventory);
      if (write.outcome === "updated" && rollsOut(placed) && !rolloutObstacle(write.live!)) {
        await rollouts.add(key);
        unfinished.add(key);
      }
      await write.send?.();
      return write;
    });
    if (options.inventory && !listed.delete(key)) await attempt(`record ${object}`, () => inventory.add(key));
    if (unfinished.has(key) && rollsOut(placed)) awaited.set(key, { object, path: location.path });
    changes.push(...changeOf(placed, write));
  }

  for (const key of unfinished) {
    const workload = awaited.get(key);
    if (workload) {
      await waitUntil(`${workload.object} did not roll out`, timeLeft(), async () =>
        rolloutObstacle(await client.request("GET", workload.path)),
      );
    }
    if (workload || !options.missing?.length) await attempt("record a rollout", () => rollouts.remove(key));
  }

  for (const { key, entry } of droppedEntries(listed, manifests)) {
    const object = describeObject({ kind: entry.kind, metadata: entry });
    const dropped = await attempt(`read ${object}`, () => findDropped(client, discovery, entry));
    const reason = dropped && reasonToKeep(dropped, manifests, options);
    if (dropped) changes.push(droppedChange(dropped.live, reason));
    // A kept object stays in the inventory, so that a later run can prune it.
    if (reason) continue;
    if (dropped) await attempt(`delete ${object}`, () => deleteDropped(client, dropped));
    await attempt(`forget ${object}`, () => inventory.remove(key));
  }
  return changes;
}

function inOrder(manifests: readonly Manifest[]): Manifest[] {
  const stageOf = ({ kind }: Manifest) => (FIRST_KINDS.includes(kind) ? FIRST_KINDS.indexOf(kind) : FIRST_KINDS.length);
  return manifests.toSorted((a, b) => stageOf(a) - stageOf(b));
}

/** The manifest with the namespace that its object really has. */
async function place(discovery: Discovery, manifest: Manifest) {
  const location = await discovery.locate(manifest);
  const placed = { ...manifest, metadata: { ...manifest.metadata, namespace: location.namespace || undefined } };
  return { placed, location, key: inventoryKey(entryOf(placed)) };
}

/** No manifests at all means that the node has not rendered them yet, not that everything should go. */
function droppedEntries(keys: ReadonlySet<string>, manifests: readonly Manifest[]) {
  return [...(manifests.length > 0 ? keys : [])].flatMap((key) => {
    const entry = parseInventoryKey(key);
    return entry ? [{ key, entry }] : [];
  });
}

function changeOf(manifest: Manifest, { outcome }: ObjectWrite): ManifestChange[] {
  const object = describeObject(manifest);
  if (outcome !== "immutable") return outcome === "unchanged" ? [] : [{ object, action: outcome }];
  const reason = `a ${manifest.kind} cannot be changed. To run the new one, give it another name`;
  return [{ object, action: "kept", reason }];
}

function droppedChange(live: Manifest, reason: string | undefined): ManifestChange {
  const object = describeObject(live);
  return reason ? { object, action: "kept", reason } : { object, action: "pruned" };
}
