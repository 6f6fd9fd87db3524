// The inputs of the steps that concern a whole cluster, whether a program or a Cluster declares them.
import { createHmac } from "node:crypto";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import type { Schematic } from "../../provider/inventory";
import type { ClusterRun, HealthLevel, Peer } from "../../provider/lifecycle/access";
import type { Judged } from "../../provider/lifecycle/cluster/health";
import type { BootstrapInputs, BootstrapRun } from "../../provider/lifecycle/resources/bootstrap";
import type { HealthInputs, HealthRun } from "../../provider/lifecycle/resources/health";
import type { ImageSchematicInputs, ImageSchematicRun } from "../../provider/lifecycle/resources/image-schematic";
import type { Prepared, Shape } from "./resource";

/** Keyed, since the value may be a secret. */
function hash({ access }: ClusterRun, value: unknown): string {
  if (hasUnknown([access.hashKey, value])) return UNKNOWN;
  return createHmac("sha256", access.hashKey).update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

export const clusterIdOf = (run: ClusterRun) => hash(run, "cluster");

export const BOOTSTRAP: Shape<BootstrapInputs> = {
  kind: "Bootstrap",
  inputs: { clusterId: "plain" },
  outputs: { bootstrappedAt: "plain" },
};

export function bootstrapOf(
  run: ClusterRun,
  controlPlanes: readonly Peer[],
  hasInit: boolean,
): Prepared<BootstrapInputs, BootstrapRun> {
  return { inputs: { clusterId: clusterIdOf(run) }, transient: { ...run, controlPlanes, hasInit } };
}

export const HEALTH: Shape<HealthInputs> = { kind: "Health", inputs: { level: "plain", trigger: "plain" } };

export function healthOf(
  run: ClusterRun,
  level: HealthLevel,
  machines: readonly Judged[],
  triggers: unknown,
): Prepared<HealthInputs, HealthRun> {
  const names = machines.map(({ name, controlPlane }) => [name, controlPlane]);
  return { inputs: { level, trigger: hash(run, [names, triggers]) }, transient: { ...run, machines } };
}

export const SCHEMATIC: Shape<ImageSchematicInputs> = {
  kind: "ImageSchematic",
  inputs: { factory: "plain", schematicId: "plain" },
};

export function schematicOf({
  factory,
  id,
  text,
  isEmpty,
}: Schematic): Prepared<ImageSchematicInputs, ImageSchematicRun> {
  return { inputs: { factory, schematicId: id }, transient: { text, isEmpty } };
}
