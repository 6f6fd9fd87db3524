// The inputs of the steps that concern a whole cluster, whether a program or a Cluster declares them.
import { createHmac } from "node:crypto";
import type { Secrecy } from "../../provider/config/redact";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import type { Schematic } from "../../provider/inventory";
import type { Judged } from "../../provider/operations/health";
import type { HealthLevel } from "../../provider/plan/peer";
import { BOOTSTRAP_ARGUMENTS, type BootstrapInputs, type BootstrapRun } from "../../provider/resources/bootstrap";
import { HEALTH_ARGUMENTS, type HealthInputs, type HealthRun } from "../../provider/resources/health";
import {
  type ImageSchematicInputs,
  type ImageSchematicRun,
  schematicInputsOf,
} from "../../provider/resources/image-schematic";
import type { Reach } from "../../provider/resources/reach";
import type { Layout, Prepared } from "./resource";

/** Keyed, since the value may be a secret. */
function hash({ access }: Reach, value: unknown): string {
  if (hasUnknown([access.hashKey, value])) return UNKNOWN;
  return createHmac("sha256", access.hashKey).update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

export const BOOTSTRAP: Layout<BootstrapInputs> = {
  kind: "Bootstrap",
  inputs: { clusterId: "plain" },
  outputs: { bootstrappedAt: "plain", bootstrappedIn: "plain" },
  arguments: Object.keys(BOOTSTRAP_ARGUMENTS.fields),
  // A change to these has no effect in any case.
  ignorable: ["controlPlanes", "timeout"],
};

export function bootstrapOf(run: BootstrapRun): Prepared<BootstrapInputs, BootstrapRun> {
  return { inputs: { clusterId: hash(run, "cluster") }, transient: run };
}

export const HEALTH: Layout<HealthInputs> = {
  kind: "Health",
  inputs: { level: "plain", trigger: "plain" },
  arguments: Object.keys(HEALTH_ARGUMENTS.fields),
  ignorable: ["level"],
  isQuiet: true,
};

export function healthOf(
  reach: Reach,
  level: HealthLevel,
  machines: readonly Judged[],
  triggers: unknown,
): Prepared<HealthInputs, HealthRun> {
  const names = machines.map(({ name, controlPlane }) => [name, controlPlane]);
  return { inputs: { level, trigger: hash(reach, [names, triggers]) }, transient: { ...reach, machines } };
}

export const SCHEMATIC: Layout<ImageSchematicInputs> = {
  kind: "ImageSchematic",
  inputs: { factory: "plain", schematicId: "plain" },
  isQuiet: true,
};

/** `schematics` are one schematic, for each release in use. */
export function schematicOf(
  schematics: readonly Schematic[],
  secrecy: Secrecy,
): Prepared<ImageSchematicInputs, ImageSchematicRun> {
  const { factory, text, isEmpty } = schematics[0]!;
  return {
    inputs: schematicInputsOf(schematics),
    transient: { factory, text, isEmpty, secrecy: secrecy.toStored([]) },
  };
}
