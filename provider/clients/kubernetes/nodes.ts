import { FIELD_MANAGER, type KubernetesClient } from "./client";
import { hasStatus } from "./error";
import { CONTROL_PLANE_ROLE, type Node, nodePath, readyCondition } from "./objects";

export interface NodeSummary {
  name: string;
  uid: string;
  ready: boolean;
  /** Why it is not ready, in the kubelet's words. */
  message?: string;
  /** Such as `v1.34.1`. */
  kubeletVersion?: string;
  /** The machine's SMBIOS UUID, in lower case. */
  systemUUID?: string;
  /** The boot of the machine in which its kubelet last reported. */
  bootId?: string;
  addresses: string[];
  controlPlane: boolean;
  /** Who made it unschedulable, if it is. */
  cordonedBy?: "us" | "other";
}

export interface NodePatch {
  metadata?: { labels?: Record<string, string | null>; annotations?: Record<string, string | null> };
  spec?: object;
  /** A patch with a status goes to the status subresource. */
  status?: object;
}

const CORDON_ANNOTATION = "pulumi-talos-fleet/cordoned";
const CONFLICT_ATTEMPTS = 20;

export async function findNode(client: KubernetesClient, name: string): Promise<NodeSummary | undefined> {
  const node = await client.find<Node>(nodePath(name));
  return node && summarize(node);
}

export async function listNodes(client: KubernetesClient): Promise<NodeSummary[]> {
  return (await client.list<Node>("/api/v1/nodes")).items.map(summarize);
}

/**
 * Writes the patch that `change` makes of the Node, unless the Node has changed since: then `change` is asked again.
 * Returns the Node as it is afterwards, or undefined if it is gone or another has taken its name.
 */
export async function updateNode(
  client: KubernetesClient,
  seen: Node,
  change: (node: Node) => NodePatch | undefined,
  signal?: AbortSignal,
): Promise<Node | undefined> {
  const path = nodePath(seen.metadata.name);
  let node: Node | undefined = seen;
  for (let attempt = 1; node && node.metadata.uid === seen.metadata.uid; attempt++) {
    const patch = change(node);
    if (!patch) return node;
    const body = { ...patch, metadata: { ...patch.metadata, resourceVersion: node.metadata.resourceVersion } };
    try {
      return await client.patch<Node>(patch.status ? `${path}/status` : path, body, { signal });
    } catch (error) {
      if (!hasStatus(error, 404, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
    }
    node = await client.find<Node>(path, { signal });
  }
  return undefined;
}

/** Makes the Node unschedulable, noting on it that we did. Another's cordon stays theirs. A missing Node is fine. */
export async function cordon(client: KubernetesClient, name: string): Promise<void> {
  await changeByName(client, name, (node) => {
    if (node.spec?.unschedulable) return undefined;
    return { metadata: { annotations: { [CORDON_ANNOTATION]: "true" } }, spec: { unschedulable: true } };
  });
}

/** Undoes our cordon, also one that an interrupted run left, and no other. A missing Node is fine. */
export async function uncordon(client: KubernetesClient, name: string): Promise<void> {
  await changeByName(client, name, (node) => {
    if (!node.metadata.annotations?.[CORDON_ANNOTATION]) return undefined;
    const spec = cordonedBy(node) === "us" ? { unschedulable: null } : {};
    return { metadata: { annotations: { [CORDON_ANNOTATION]: null } }, spec };
  });
}

/** Deletes this very Node, and returns whether it did: one that has since registered under the name is left alone. */
export async function deleteNode(
  client: KubernetesClient,
  { name, uid, resourceVersion }: { name: string; uid: string; resourceVersion?: string },
  signal?: AbortSignal,
): Promise<boolean> {
  try {
    await client.request("DELETE", nodePath(name), { body: { preconditions: { uid, resourceVersion } }, signal });
    return true;
  } catch (error) {
    if (hasStatus(error, 404, 409)) return false;
    throw error;
  }
}

async function changeByName(client: KubernetesClient, name: string, change: (node: Node) => NodePatch | undefined) {
  const node = await client.find<Node>(nodePath(name));
  if (node) await updateNode(client, node, change);
}

function cordonedBy({ metadata, spec }: Node): NodeSummary["cordonedBy"] {
  if (!spec?.unschedulable) return undefined;
  // Our note outlives an admin's uncordon, so a later cordon of theirs is told apart by the field's manager.
  const setByOther = metadata.managedFields?.some(
    ({ manager, fieldsV1 }) => manager !== FIELD_MANAGER && fieldsV1?.["f:spec"]?.["f:unschedulable"],
  );
  return metadata.annotations?.[CORDON_ANNOTATION] && !setByOther ? "us" : "other";
}

function summarize(node: Node): NodeSummary {
  const condition = readyCondition(node);
  const ready = condition?.status === "True";
  return {
    name: node.metadata.name,
    uid: node.metadata.uid!,
    ready,
    message: ready ? undefined : (condition?.message ?? condition?.reason ?? "its kubelet has not reported"),
    kubeletVersion: node.status?.nodeInfo?.kubeletVersion || undefined,
    systemUUID: node.status?.nodeInfo?.systemUUID?.toLowerCase() || undefined,
    bootId: node.status?.nodeInfo?.bootID || undefined,
    addresses: (node.status?.addresses ?? []).map(({ address }) => address),
    controlPlane: node.metadata.labels?.[CONTROL_PLANE_ROLE] !== undefined,
    cordonedBy: cordonedBy(node),
  };
}
