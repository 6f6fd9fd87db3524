import type * as pulumi from "@pulumi/pulumi";
import type { HealthLevel } from "../../provider/plan/peer";
import { type NodeAddressValue, peersOf, readArguments } from "../../provider/resources/arguments";
import { HEALTH_ARGUMENTS } from "../../provider/resources/health";
import { prepare, reachOf, resolveArguments } from "../dynamic/arguments";
import { timeoutsOf } from "../dynamic/options";
import { TalosResource } from "../dynamic/resource";
import { HEALTH, healthOf } from "../dynamic/steps";
import type { DeepInput, Duration, NodeAddress } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export interface HealthArgs {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. */
  readonly secrets: SecretsInput;
  /** The control planes to judge. */
  readonly controlPlanes: DeepInput<readonly NodeAddress[]>;
  /** The workers to judge. Default: none. */
  readonly workers?: DeepInput<readonly NodeAddress[]>;
  /** What must be well. Default: `kubernetes-api`, which needs no CNI. */
  readonly level?: pulumi.Input<HealthLevel>;
  /** Values whose change repeats the check, such as the configs' `text`. Default: none. */
  readonly triggers?: pulumi.Input<readonly unknown[]>;
  /** How long to wait for health. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
}

type Values = Record<"controlPlanes" | "workers", NodeAddressValue[]> & {
  level: HealthLevel;
  triggers: unknown;
  timeout?: number;
};

/** Waits in `up` until the machines are healthy. A preview, a refresh and a destroy never ask them. */
export class Health extends TalosResource {
  constructor(name: string, args: HealthArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const { controlPlanes, workers, level, triggers, timeout } = readArguments<Values>(
        given.values,
        HEALTH_ARGUMENTS,
      );
      const machines = [
        ...peersOf(controlPlanes).map((peer) => ({ ...peer, controlPlane: true })),
        ...peersOf(workers).map((peer) => ({ ...peer, controlPlane: false })),
      ];
      return { ...given, ...healthOf(reachOf(given, timeoutsOf(timeout, opts)), level, machines, triggers) };
    });
    super(HEALTH, name, preparing, opts);
  }
}
