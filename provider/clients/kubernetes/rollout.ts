import type { Manifest } from "./objects";

/** Whether a change of this object replaces its pods by itself. */
export function rollsOut({ apiVersion, kind, spec }: Manifest): boolean {
  const { paused, updateStrategy } = (spec ?? {}) as { paused?: boolean; updateStrategy?: { type?: string } };
  const isWorkload = apiVersion === "apps/v1" && (kind === "DaemonSet" || kind === "Deployment");
  return isWorkload && !paused && updateStrategy?.type !== "OnDelete";
}

/** Why not every pod of a DaemonSet or a Deployment is up to date and available, if so. */
export function rolloutObstacle({ kind, metadata, spec, status }: Manifest): string | undefined {
  const counts = (status ?? {}) as Record<string, number | undefined>;
  if (counts.observedGeneration !== metadata.generation) return "its controller has not seen the change";
  const [wanted = 0, updated = 0, available = 0, running = 0] =
    kind === "DaemonSet"
      ? [counts.desiredNumberScheduled, counts.updatedNumberScheduled, counts.numberAvailable]
      : [(spec as { replicas?: number }).replicas, counts.updatedReplicas, counts.availableReplicas, counts.replicas];
  if (updated >= wanted && available >= wanted && running <= wanted) return undefined;
  return `of ${wanted} pods, ${updated} are up to date and ${available} available`;
}
