// What a changed cloud config means for a Node that was initialised under the earlier one.
import { isDeepStrictEqual } from "node:util";
import type { NodePatch } from "../../clients/kubernetes/nodes";
import type { Node, Taint } from "../../clients/kubernetes/objects";
import type { NodeProfile } from "./initialise";

/**
 * Carries out the difference between the two profiles, and leaves all else on the Node alone. Throws where the
 * provider ID would have to change.
 */
export function retransformPatch(node: Node, before: NodeProfile, after: NodeProfile): NodePatch | undefined {
  const providerID = node.spec?.providerID;
  if (providerID === before.providerID && providerID !== after.providerID) {
    throw new Error(
      `the changed transformations give it the provider ID ${after.providerID}, but it has ${providerID}, ` +
        "which Kubernetes never changes. Fix: undo the change, or delete the Node and restart its kubelet",
    );
  }
  const labelsOf = ({ topology, labels }: NodeProfile) => ({ ...topology, ...labels });
  const labels = changesTo(node.metadata.labels, labelsOf(before), labelsOf(after));
  const annotations = changesTo(node.metadata.annotations, before.annotations, after.annotations);

  const current = node.spec?.taints ?? [];
  const added = after.taints.filter((taint) => !hasTaint(before.taints, taint) && !hasTaint(current, taint));
  const isDropped = (taint: Taint) => hasTaint(before.taints, taint) && !hasTaint(after.taints, taint);
  const isReplaced = (old: Taint) => added.some(({ key, effect }) => key === old.key && effect === old.effect);
  const taints = [...current.filter((taint) => !isDropped(taint) && !isReplaced(taint)), ...added];

  const isDone = Object.keys({ ...labels, ...annotations }).length === 0 && isDeepStrictEqual(taints, current);
  return isDone ? undefined : { metadata: { labels, annotations }, spec: { taints } };
}

type Texts = Readonly<Record<string, string>>;

/** As a merge patch, in which null removes a key. A value that someone else has changed since is not removed. */
function changesTo(current: Texts = {}, before: Texts, after: Texts): Record<string, string | null> {
  const dropped = Object.keys(before).filter((key) => !(key in after) && current[key] === before[key]);
  const changed = Object.entries(after).filter(([key, value]) => value !== before[key] && value !== current[key]);
  return { ...Object.fromEntries(dropped.map((key) => [key, null])), ...Object.fromEntries(changed) };
}

function hasTaint(taints: readonly Taint[], { key, value = "", effect }: Taint): boolean {
  return taints.some((taint) => taint.key === key && (taint.value ?? "") === value && taint.effect === effect);
}
