import type * as pulumi from "@pulumi/pulumi";
import { type NodeAddressValue, peersOf, readArguments } from "../../provider/resources/arguments";
import { ETCD_MEMBERS_ARGUMENTS, type EtcdMembersInputs } from "../../provider/resources/etcd-members";
import { prepare, reachOf, resolveArguments } from "../dynamic/arguments";
import { timeoutsOf } from "../dynamic/options";
import { printPlan } from "../dynamic/report";
import { type Layout, TalosResource } from "../dynamic/resource";
import type { DeepInput, Duration, NodeAddress } from "../inputs/types";
import type { SecretsInput } from "./cluster-secrets";

export interface EtcdMembersArgs {
  /** The cluster's secrets: a ClusterSecrets, or its `text`. */
  readonly secrets: SecretsInput;
  /** Every control plane. One that leaves this list is taken out of etcd, and its machine is not touched otherwise. */
  readonly controlPlanes: DeepInput<readonly NodeAddress[]>;
  /** How long to wait for new control planes to join. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
}

const LAYOUT: Layout<EtcdMembersInputs> = {
  kind: "EtcdMembers",
  inputs: { controlPlanes: "plain" },
  outputs: { members: "unread" },
  arguments: Object.keys(ETCD_MEMBERS_ARGUMENTS.fields),
  ignorable: ["controlPlanes"],
};

type Values = { controlPlanes: NodeAddressValue[]; timeout?: number };

/**
 * Takes a control plane out of etcd before Pulumi deletes its machine. It is for machines that no `Cluster` or
 * `ConfigApply` manages, such as Cluster API's. Deleting the resource changes nothing in etcd.
 */
export class EtcdMembers extends TalosResource {
  constructor(name: string, args: EtcdMembersArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const { controlPlanes, timeout } = readArguments<Values>(given.values, ETCD_MEMBERS_ARGUMENTS);
      const transient = { ...reachOf(given, timeoutsOf(timeout, opts)), name };
      return { ...given, inputs: { controlPlanes: peersOf(controlPlanes) }, transient };
    });
    super(LAYOUT, name, preparing, opts);
    printPlan(this);
  }
}
