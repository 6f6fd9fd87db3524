import * as pulumi from "@pulumi/pulumi";
import { listNodes } from "../../provider/inventory";
import { type Peer, peerOf } from "../../provider/plan/peer";
import { prepare, resolveArguments } from "../dynamic/arguments";
import { conceal } from "../dynamic/conceal";
import { joinStack } from "../dynamic/neighbours";
import { deletionOptionsOf, refuseReplacement } from "../dynamic/options";
import { typeOf } from "../dynamic/resource";
import { outputOf } from "../inputs/resolve";
import { ClusterSecrets } from "../resources/cluster-secrets";
import { Kubeconfig } from "../resources/kubeconfig";
import { Talosconfig } from "../resources/talosconfig";
import type { ClusterArgs } from "./args";
import { Children } from "./children";
import { declareParts } from "./parts";
import { type ClusterPlan, planCluster } from "./plan";

/** A cluster from an inventory: configured, bootstrapped, and changed one control plane or one batch at a time. */
export class Cluster extends pulumi.ComponentResource {
  /** An administrator's talosconfig, with the control planes as endpoints. Secret. */
  readonly talosconfig: pulumi.Output<string>;
  /** An administrator's kubeconfig. What uses it waits until the cluster is healthy. Secret. */
  readonly kubeconfig: pulumi.Output<string>;
  /** The cluster's `secrets.yaml`, for a backup or for another stack's `secrets`. Secret. */
  readonly secrets: pulumi.Output<string>;
  /** Each node's config. It waits for all of the arguments, but for no machine. Secret. */
  readonly configs: Readonly<Record<string, pulumi.Output<string>>>;
  /**
   * For resources that take a Cluster.
   * @internal
   */
  readonly planned: () => Promise<ClusterPlan>;

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const nodes = listNodes(args);
    // Children inherit `deletedWith`, and the engine would replace the secrets together with the other resource.
    super("talos-fleet:index:Cluster", name, {}, { ...opts, deletedWith: undefined });
    const child = { parent: this };
    const source = args.secrets ?? new ClusterSecrets(name, { talosVersion: args.talosVersion }, child);
    const secrets = pulumi.secret(source instanceof ClusterSecrets ? source.text : source);
    const planning = prepare(resolveArguments({ ...args, secrets }), async (given) => {
      if (!args.secrets) refuseReplacement(opts);
      const optionsOf = async (node: string) =>
        [
          node,
          await deletionOptionsOf(this, opts, { type: typeOf("ConfigApply"), name: node ? `${name}-${node}` : name }),
        ] as const;
      const deletion = new Map(await Promise.all(["", ...nodes.map((node) => node.name)].map(optionsOf)));
      return planCluster(given, { hasControlPlanes: nodes.some(({ type }) => type !== "worker"), opts, deletion });
    });
    const machines: Peer[] = [];
    planning.then(
      (plan) => machines.push(...[...plan.nodes.values()].map(peerOf)),
      () => undefined,
    );
    const children = new Children(this, name, planning, opts?.deletedWith);
    const parts = declareParts(children, nodes, joinStack({ resource: this, machines }));

    // With bad arguments these two fail as the others do, after the first child and without waiting for the rest.
    const { planned } = children;
    const client = {
      secrets,
      clusterName: planned.then(() => args.clusterName) as pulumi.Input<string>,
      lifetime: args.certificateLifetime,
    };
    const healthy = planned.then(
      () => [parts.health],
      () => [],
    );
    const server = { clusterEndpoint: args.clusterEndpoint };
    this.planned = () => children.planned;
    this.secrets = secrets;
    this.talosconfig = new Talosconfig(
      name,
      { ...client, endpoints: planned.then(endpointsOf) as Promise<string[]> },
      child,
    ).text;
    this.kubeconfig = new Kubeconfig(name, { ...client, ...server }, { ...child, dependsOn: healthy }).text;
    this.configs = Object.fromEntries(
      [...parts.configurations].map(([node, resource]) => [
        node,
        outputOf(resource, async () => (await planning).nodes.get(node)!.configuration.text, { isSecret: true }),
      ]),
    );
    this.registerOutputs({});
  }
}

/** A control plane that is reached through another one is no endpoint. */
function endpointsOf({ controlPlanes, given }: ClusterPlan) {
  return [...new Set(controlPlanes.map(({ node, endpoint }) => endpoint ?? node))].map((address) =>
    conceal(address, given.secrecy),
  );
}
