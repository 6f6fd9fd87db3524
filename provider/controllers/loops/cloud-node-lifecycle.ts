import { KubernetesError } from "../../clients/kubernetes/error";
import { deleteNode } from "../../clients/kubernetes/nodes";
import { isEvictedSpot } from "../decisions/lifecycle";
import { type Context, type Controller, forEach, isInScope, newRound, nodeSubject } from "./controller";

/** Removes the Nodes of evicted spot machines. */
export function cloudNodeLifecycle(context: Context): Controller {
  return async ({ nodes }, signal) => {
    const round = newRound();
    const evicted = nodes.filter(
      (node) =>
        isInScope(context, node.metadata.name) && !node.metadata.deletionTimestamp && isEvictedSpot(node, new Date()),
    );
    await forEach(round, evicted, nodeSubject, async (node) => {
      const { name, uid = "", resourceVersion } = node.metadata;
      // With the version, a Node that has become ready since this view is spared.
      const deleted = await deleteNode(context.client, { name, uid, resourceVersion }, signal);
      if (!deleted) throw new KubernetesError("it changed while it was being deleted", 409);
      context.log("info", `${nodeSubject(node)}: deleted, since its spot machine was evicted`);
      round.progressed = true;
    });
    return round;
  };
}
