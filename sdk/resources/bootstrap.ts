import type * as pulumi from "@pulumi/pulumi";
import { type NodeAddressValue, peersOf, readArguments } from "../../provider/resources/arguments";
import { BOOTSTRAP_ARGUMENTS } from "../../provider/resources/bootstrap";
import { prepare, reachOf, resolveArguments } from "../dynamic/arguments";
import { timeoutsOf } from "../dynamic/options";
import { printPlan } from "../dynamic/report";
import { TalosResource } from "../dynamic/resource";
import { BOOTSTRAP, bootstrapOf } from "../dynamic/steps";
import type { DeepInput, Duration, NodeAddress } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export interface BootstrapArgs {
  readonly secrets: SecretsInput;
  /** Every control plane. A ConfigApply's `node` also makes this wait for it. A change has no effect. */
  readonly controlPlanes: DeepInput<readonly NodeAddress[]>;
  /** How long to wait for all of them to answer. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
  /** Makes a preview read no machine. Default: false. */
  readonly offlinePreview?: pulumi.Input<boolean>;
}

type Values = { controlPlanes: NodeAddressValue[]; timeout?: number; offlinePreview: boolean };

/** Starts etcd on the first control plane, once all of them have said that they have none. */
export class Bootstrap extends TalosResource {
  /** When this resource started etcd, in RFC 3339. Empty if the cluster had one already. */
  declare readonly bootstrappedAt: pulumi.Output<string>;

  constructor(name: string, args: BootstrapArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const { controlPlanes, timeout, offlinePreview } = readArguments<Values>(given.values, BOOTSTRAP_ARGUMENTS);
      const reach = reachOf(given, timeoutsOf(timeout, opts), offlinePreview);
      return { ...given, ...bootstrapOf({ ...reach, name, controlPlanes: peersOf(controlPlanes) }) };
    });
    super(BOOTSTRAP, name, preparing, opts);
    printPlan(this);
  }
}
