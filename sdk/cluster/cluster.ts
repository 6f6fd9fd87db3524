import * as pulumi from "@pulumi/pulumi";
import { listNodes, listPools, poolId } from "../../provider/inventory";
import { type Peer, peerOf } from "../../provider/plan/peer";
import { prepare, resolveArguments } from "../dynamic/arguments";
import { conceal } from "../dynamic/conceal";
import { joinStack } from "../dynamic/neighbours";
import { deletionOptionsOf, refuseReplacement } from "../dynamic/options";
import { typeOf } from "../dynamic/resource";
import { Kubeconfig } from "../resources/kubeconfig";
import { Talosconfig } from "../resources/talosconfig";
import { checkClusterArguments } from "./addresses";
import type { ClusterArgs } from "./args";
import { Children } from "./children";
import { unlessCircular } from "./circular";
import {
  type ConfiguredClusterArgs,
  refuseMisplacedRotation,
  secretsOf,
  takeConfiguration,
} from "./cluster-configuration";
import { type ClusterNode, nodeOutputsOf } from "./nodes";
import { declareParts } from "./parts";
import { type ClusterPlan, planCluster } from "./plan";
import { textOf } from "./rendered-parts";

/** Without this field TypeScript cannot tell the two forms apart, and widens a `type` that `map` returns to `string`. */
type OwnInventoryArgs = ClusterArgs & { readonly configuration?: undefined };

/**
 * A cluster from an inventory or a ClusterConfiguration: configured, bootstrapped, and changed one control plane or
 * one batch at a time.
 */
export class Cluster extends pulumi.ComponentResource {
  /** An administrator's talosconfig, with the control planes as endpoints, and a list of all nodes. Secret. */
  readonly talosconfig: pulumi.Output<string>;
  /** An administrator's kubeconfig. What uses it waits until the cluster is healthy. Secret. */
  readonly kubeconfig: pulumi.Output<string>;
  /** The cluster's `secrets.yaml`, for a backup or for another stack's `secrets`. Secret. */
  readonly secrets: pulumi.Output<string>;
  /** Each node's config. It waits for all of the arguments, so user data comes from a ClusterConfiguration. Secret. */
  readonly configs: Readonly<Record<string, pulumi.Output<string>>>;
  /** Each pool's config, for the machines that an autoscaler makes. Secret. */
  readonly pools: Readonly<Record<string, pulumi.Output<string>>>;
  /**
   * For resources that take a Cluster.
   * @internal
   */
  readonly planned: () => Promise<ClusterPlan>;
  /** What is known of each node, once its own change is done. It is secret only if a part of it came from a secret. */
  readonly nodes: Readonly<Record<string, pulumi.Output<ClusterNode>>>;

  constructor(name: string, args: OwnInventoryArgs | ConfiguredClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const { configuration, ...own } = args as ClusterArgs & Partial<ConfiguredClusterArgs>;
    const handover = configuration === undefined ? undefined : takeConfiguration(configuration, args.allowChanges);
    if (handover)
      checkClusterArguments(
        own,
        handover.nodes.map((node) => node.name),
      );
    const [nodes, pools] = [handover?.nodes ?? listNodes(own), listPools(own)];
    // Children inherit `deletedWith`, and the engine would replace the secrets together with the other resource.
    super("talos-fleet:index:Cluster", name, {}, { ...opts, deletedWith: undefined });
    const child = { parent: this };
    const secrets = configuration?.secrets ?? secretsOf(name, own, child);
    const resolving = Promise.resolve(handover?.rendering).then((rendered) =>
      unlessCircular(resolveArguments({ ...own, secrets }, rendered?.given.secrets), own),
    );
    const planning = prepare(resolving, async (given) => {
      if (!own.secrets && !handover) refuseReplacement(opts);
      refuseMisplacedRotation(own);
      const optionsOf = async (node: string) =>
        [
          node,
          await deletionOptionsOf(this, opts, { type: typeOf("ConfigApply"), name: node ? `${name}-${node}` : name }),
        ] as const;
      const deletion = new Map(await Promise.all(["", ...nodes.map((node) => node.name)].map(optionsOf)));
      const hasControlPlanes = nodes.some(({ type }) => type !== "worker");
      return planCluster(given, { name, hasControlPlanes, opts, deletion }, await handover?.rendering);
    });
    const machines: Peer[] = [];
    planning.then(
      (plan) => machines.push(...[...plan.nodes.values()].map(peerOf)),
      () => undefined,
    );
    const children = new Children(this, name, planning, opts?.deletedWith);
    const parts = declareParts(children, nodes, joinStack({ resource: this, machines }), pools, handover);

    // With bad arguments these two fail as the others do, after the first child and without waiting for the rest.
    const { planned } = children;
    const { clusterName, clusterEndpoint } = handover?.args ?? own;
    const client = {
      secrets,
      clusterName: planned.then(() => clusterName) as pulumi.Input<string>,
      lifetime: args.certificateLifetime,
    };
    const healthy = planned.then(
      () => [parts.health],
      () => [],
    );
    const server = {
      clusterEndpoint: planned.then(() => args.kubernetesEndpoint ?? clusterEndpoint) as pulumi.Input<string>,
    };
    this.planned = () => children.planned;
    this.secrets = secrets;
    this.talosconfig = new Talosconfig(
      name,
      { ...client, endpoints: planned.then(endpointsOf) as Promise<string[]>, fleet: planned.then(fleetOf) },
      { ...child, dependsOn: parts.rotations },
    ).text;
    this.kubeconfig = new Kubeconfig(name, { ...client, ...server }, { ...child, dependsOn: healthy }).text;
    this.configs =
      configuration?.configs ??
      Object.fromEntries([...parts.configurations].map(([node, each]) => [node, textOf(each, planning, node)]));
    this.pools =
      configuration?.pools ??
      Object.fromEntries(pools.map((each, index) => [each, textOf(parts.pools[index]!, planning, poolId(each))]));
    this.nodes = nodeOutputsOf(parts.machines, planning);
    this.registerOutputs({});
  }
}

function fleetOf({ nodes, given }: ClusterPlan) {
  const hide = <T>(value: T) => conceal(value, given.secrecy);
  return [...nodes.values()].map(({ name, node, endpoint, plan: { type, hostname } }) => ({
    name,
    type,
    node: hide(node),
    endpoint: hide(endpoint),
    hostname: hide(hostname),
  }));
}

/** A control plane that is reached through another one is no endpoint. */
function endpointsOf({ controlPlanes, given }: ClusterPlan) {
  return [...new Set(controlPlanes.map(({ node, endpoint }) => endpoint ?? node))].map((address) =>
    conceal(address, given.secrecy),
  );
}
