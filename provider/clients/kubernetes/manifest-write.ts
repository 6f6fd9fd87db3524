// How one object of the bootstrap manifests is brought in line. The API server's dry run decides what would change.
import { isDeepStrictEqual } from "node:util";
import type { KubernetesClient } from "./client";
import type { Location } from "./discovery";
import { hasStatus } from "./error";
import { foreignOwner, INVENTORY_NAME, OWNER_ANNOTATION } from "./manifest-inventory";
import { describeObject, type Manifest } from "./objects";

export interface ObjectWrite {
  readonly live?: Manifest;
  readonly outcome: "created" | "updated" | "unchanged" | "immutable";
  /** Absent when there is nothing to send. */
  readonly send?: () => Promise<unknown>;
}

type Request = (dryRun?: "All") => Promise<Manifest>;

const fieldManager = "talos";
/** These run once, and Kubernetes refuses to change what they run. */
const RUN_ONCE = ["batch/v1 Job", "v1 Pod"];

/** It writes nothing. With `inventory` it uses server-side apply, as Talos does from 1.13; else it replaces. */
export async function prepareWrite(
  client: KubernetesClient,
  manifest: Manifest,
  { path, collection }: Location,
  inventory: boolean,
): Promise<ObjectWrite> {
  const live = await client.find<Manifest>(path);
  const owner = inventory && (foreignOwner(manifest) ?? foreignOwner(live));
  if (owner) {
    throw new Error(`${describeObject(manifest)} is in a bootstrap manifest, but belongs to the inventory "${owner}"`);
  }
  const withMetadata = (metadata: object) => ({ ...manifest, metadata: { ...manifest.metadata, ...metadata } });
  const annotations = { ...manifest.metadata.annotations, [OWNER_ANNOTATION]: INVENTORY_NAME };
  const apply: Request = (dryRun) =>
    client.request("PATCH", path, {
      body: inventory ? withMetadata({ annotations }) : manifest,
      contentType: "application/apply-patch+yaml",
      query: { fieldManager, force: "true", dryRun },
    });
  if (!live) {
    const create = () => client.request("POST", collection, { body: manifest, query: { fieldManager } });
    return { outcome: "created", send: inventory ? apply : create };
  }

  if (!inventory) {
    const body = withMetadata({ resourceVersion: live.metadata.resourceVersion });
    const replace: Request = (dryRun) => client.request("PUT", path, { body, query: { fieldManager, dryRun } });
    const isKubernetesOwn = (key: string) => !(key in annotations) && /kubernetes\.io\/|^deprecated\./.test(key);
    try {
      const isSame = hasSameContent(live, await replace("All"), isKubernetesOwn);
      return isSame ? { live, outcome: "unchanged" } : { live, outcome: "updated", send: replace };
    } catch (error) {
      // A replacement drops what Kubernetes filled in, such as a Job's selector or a claim's volume. An apply keeps it.
      if (!hasStatus(error, 422)) throw error;
    }
  }

  try {
    const isSame = hasSameContent(live, await apply("All"), () => false);
    // Talos's field manager must own an unchanged object too, or a field that is dropped later would stay.
    return { live, outcome: isSame ? "unchanged" : "updated", send: apply };
  } catch (error) {
    const runsOnce = RUN_ONCE.includes(`${manifest.apiVersion} ${manifest.kind}`);
    if (runsOnce && hasStatus(error, 422) && /immutable|may not change/.test(error.message)) {
      return { live, outcome: "immutable" };
    }
    throw error;
  }
}

function hasSameContent(before: Manifest, after: Manifest, ignoresAnnotation: (key: string) => boolean): boolean {
  const contentOf = ({ metadata, ...object }: Manifest) => {
    const all = Object.entries(metadata.annotations ?? {});
    const annotations = all.filter(([key]) => key !== OWNER_ANNOTATION && !ignoresAnnotation(key));
    return { ...object, status: undefined, secrets: undefined, labels: metadata.labels, annotations };
  };
  return isDeepStrictEqual(contentOf(before), contentOf(after));
}
