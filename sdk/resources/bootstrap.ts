import type * as pulumi from "@pulumi/pulumi";
import type { SnapshotFile } from "../../provider/plan/recovery";
import { type NodeAddressValue, peersOf, readArguments } from "../../provider/resources/arguments";
import { BOOTSTRAP_ARGUMENTS } from "../../provider/resources/bootstrap";
import { prepare, reachOf, resolveArguments } from "../dynamic/arguments";
import { timeoutsOf } from "../dynamic/options";
import { printPlan } from "../dynamic/report";
import { TalosResource } from "../dynamic/resource";
import { restoreOf, type SnapshotFileArgs } from "../dynamic/restore";
import { BOOTSTRAP, bootstrapOf } from "../dynamic/steps";
import type { DeepInput, Duration, NodeAddress } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export interface BootstrapArgs {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. */
  readonly secrets: SecretsInput;
  /** Every control plane. A ConfigApply's `node` also makes this wait for it. A change has no effect. */
  readonly controlPlanes: DeepInput<readonly NodeAddress[]>;
  /**
   * A snapshot from which to start etcd when no control plane has etcd data, also in a later `up`. While one has, the
   * file is not read. Default: etcd starts empty, and only once.
   */
  readonly restoreFrom?: pulumi.Input<string | SnapshotFileArgs>;
  /** How long to wait for all of them to answer. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
  /** Makes a preview read no machine. Default: false. */
  readonly offlinePreview?: pulumi.Input<boolean>;
}

type Values = {
  controlPlanes: NodeAddressValue[];
  restoreFrom?: string | SnapshotFile;
  timeout?: number;
  offlinePreview: boolean;
};

/** Starts etcd on the first control plane, once all of them have said that they have none. */
export class Bootstrap extends TalosResource {
  /** When this resource started etcd, in RFC 3339. Empty if the cluster had one already. */
  declare readonly bootstrappedAt: pulumi.Output<string>;

  constructor(name: string, args: BootstrapArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const { controlPlanes, restoreFrom, timeout, offlinePreview } = readArguments<Values>(
        given.values,
        BOOTSTRAP_ARGUMENTS,
      );
      const restore = restoreOf(given, restoreFrom);
      const reach = reachOf(given, timeoutsOf(timeout, opts), offlinePreview);
      return { ...given, ...bootstrapOf({ ...reach, name, controlPlanes: peersOf(controlPlanes), restore }) };
    });
    super(BOOTSTRAP, name, preparing, opts);
    printPlan(this);
  }
}
