// The child that a ClusterSecrets has once the program gives it `rotateCAs`.
import * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../../provider/core/unknown";
import type { RotationStage } from "../../provider/pki/rotation";
import { NEVER_ROTATED, type RotatedCAsInputs, type RotationNumbers } from "../../provider/resources/rotated-cas";
import { specimens } from "../dynamic/arguments";
import { printPlan } from "../dynamic/report";
import { type Layout, propertyOf, TalosResource } from "../dynamic/resource";
import { resolve } from "../inputs/resolve";

/** Which CAs to rotate. The numbers that a ClusterSecrets is created with are where it starts, and rotate nothing. */
export interface RotateCAsArgs {
  /** Raise it to rotate the CA of the Talos API. It cannot go down. Default: 0. */
  readonly talos?: pulumi.Input<number>;
  /** Raise it to rotate the CA of the Kubernetes API. It cannot go down. Default: 0. */
  readonly kubernetes?: pulumi.Input<number>;
  /**
   * The stage at which the rotation stops, for machines that no Cluster of this stack runs.
   * Default: `drop`, and `accept` where there are pools.
   */
  readonly upTo?: pulumi.Input<RotationStage>;
}

/** @internal */
export type RotateCAs = RotationNumbers & { readonly upTo?: RotationStage };

/**
 * The ClusterSecrets from which the config of a pool is made.
 * @internal
 */
export const pooled = new WeakSet<pulumi.Resource>();

const LAYOUT: Layout<RotatedCAsInputs> = {
  kind: "RotatedCAs",
  inputs: { rotations: "secret", text: "secret", __specimen: "secret" },
  outputs: { rotations: "secret", text: "secret" },
};

/**
 * The bundle after its rotations. `first` is the one that `secrets` has made or adopted.
 * @internal
 */
export function declareRotatedCAs(
  secrets: TalosResource,
  name: string,
  first: pulumi.Output<string>,
  wanted: Promise<RotateCAs | undefined>,
): pulumi.Output<string> {
  const prepare = async () => {
    // Bad arguments fail the parent, and Pulumi then never comes to this resource.
    const [text, numbers] = await Promise.all([
      resolve<string>(first),
      propertyOf<RotationNumbers>(secrets, "startedAt"),
    ]);
    const { upTo, talos, kubernetes } = (await wanted) ?? { ...NEVER_ROTATED, upTo: undefined };
    const startedAt = numbers && !isUnknown(numbers) ? numbers : NEVER_ROTATED;
    return {
      inputs: { talos, kubernetes, rotations: "", text: "", __specimen: "" },
      transient: { name, first: { ...startedAt, text: text.value }, upTo, hasPools: pooled.has(secrets) },
    };
  };
  const child = new TalosResource(LAYOUT, name, prepare(), { parent: secrets });
  printPlan(child);
  specimens.set(child, () => propertyOf<string>(child, "__specimen"));
  return pulumi.all([first, (child as unknown as { text: pulumi.Output<string> }).text]).apply(([, text]) => text);
}
