// A Cluster's output `nodes`.
import type * as pulumi from "@pulumi/pulumi";
import type { MachineType } from "../../provider/config/options";
import { isUnknown, UNKNOWN } from "../../provider/core/unknown";
import type { Identity } from "../../provider/plan/sight";
import { secretsAmong } from "../dynamic/conceal";
import { propertyOf, type TalosResource } from "../dynamic/resource";
import { objectOutputOf } from "../inputs/resolve";
import type { ClusterPlan } from "./plan";

/** One of a Cluster's nodes, as of its last change or refresh. */
export interface ClusterNode {
  /** Where the Talos API answers, as the program gives it. */
  readonly address: string;
  readonly type: MachineType;
  /** The name of its Kubernetes Node. Empty if the machine has never been seen with one. */
  readonly nodeName: string;
  /** The Talos release that it runs, such as `v1.12.6`. Empty if the machine has never been seen. */
  readonly runningVersion: string;
  /** Whether a change waits for its next boot. */
  readonly pending: boolean;
}

export function nodeOutputsOf(
  machines: ReadonlyMap<string, TalosResource>,
  planning: Promise<ClusterPlan>,
): Record<string, pulumi.Output<ClusterNode>> {
  const describe = async (name: string, machine: TalosResource) => {
    const { nodes, given } = await planning;
    const { node: address, plan } = nodes.get(name)!;
    const [identity, runningVersion = "", pending = false] = await Promise.all([
      propertyOf<Identity>(machine, "identity"),
      propertyOf<string>(machine, "runningVersion"),
      propertyOf<boolean>(machine, "pending"),
    ]);
    const nodeName = isUnknown(identity) ? UNKNOWN : (identity?.nodename ?? "");
    const value: ClusterNode = { address, type: plan.type, nodeName, runningVersion, pending };
    // The Node's name is made from the hostname, in lower case and without its domain.
    const sources = [address, nodeName, runningVersion, plan.hostname, identity?.hostname];
    return { value, isSecret: secretsAmong(sources, given.secrecy).length > 0 };
  };
  return Object.fromEntries(
    [...machines].map(([name, machine]) => [name, objectOutputOf(machine, () => describe(name, machine))]),
  );
}
