import type * as pulumi from "@pulumi/pulumi";
import { HEALTH_LEVELS, type HealthLevel } from "../../provider/lifecycle/access";
import { accessFor, prepare, resolveArguments } from "../declare/arguments";
import { DEFAULT_TIMEOUT, withTimeout } from "../declare/machine";
import { TalosResource } from "../declare/resource";
import { HEALTH, healthOf } from "../declare/steps";
import { Arguments, duration, oneOf, readPeers } from "../inputs/arguments";
import type { DeepInput, Duration, NodeAddress } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export interface HealthArgs {
  readonly secrets: SecretsInput;
  readonly controlPlanes: DeepInput<readonly NodeAddress[]>;
  /** Default: none. */
  readonly workers?: DeepInput<readonly NodeAddress[]>;
  /** Default: `kubernetes-api`, which needs no CNI. */
  readonly level?: pulumi.Input<HealthLevel>;
  /** Values whose change repeats the check, such as the configs' `text`. Default: none. */
  readonly triggers?: pulumi.Input<readonly unknown[]>;
  /** Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
}

/** Waits in `up` until the machines are healthy. A preview, a refresh and a destroy never ask them. */
export class Health extends TalosResource {
  constructor(name: string, args: HealthArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(withTimeout(args, opts)), (given) => {
      const read = new Arguments(given.values);
      const machines = [
        ...readPeers(read, "controlPlanes").map((peer) => ({ ...peer, controlPlane: true })),
        ...readPeers(read, "workers", { required: false }).map((peer) => ({ ...peer, controlPlane: false })),
      ];
      const level = read.parsed("level", oneOf(...HEALTH_LEVELS), "kubernetes-api");
      const timeout = read.parsed("timeout", duration, DEFAULT_TIMEOUT);
      read.finish(["triggers"]);
      return { ...given, ...healthOf({ access: accessFor(given), timeout }, level, machines, given.values.triggers) };
    });
    super(HEALTH, name, preparing, opts);
  }
}
