import { isUninitialized, type Node, NOT_READY_TAINT, readyCondition } from "../../clients/kubernetes/objects";
import { LIFECYCLE_LABEL, PLATFORM_LABEL } from "./initialise";

/** A new Node is not ready either, for a while. */
const GRACE_MS = 30_000;

/**
 * Whether this is the Node of an evicted spot machine. On GCP such a machine comes back under its name with other
 * addresses, so its Node must go and register anew. No other Node is ever removed.
 */
export function isEvictedSpot(node: Node, now: Date): boolean {
  const { metadata, spec } = node;
  return (
    metadata.labels?.[PLATFORM_LABEL] === "gcp" &&
    metadata.labels[LIFECYCLE_LABEL] === "spot" &&
    Boolean(spec?.providerID) &&
    !isUninitialized(node) &&
    readyCondition(node)?.status !== "True" &&
    (spec?.taints ?? []).some(({ key, effect }) => key === NOT_READY_TAINT && effect === "NoExecute") &&
    now.getTime() - Date.parse(metadata.creationTimestamp ?? "") >= GRACE_MS
  );
}
