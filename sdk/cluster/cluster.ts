import * as pulumi from "@pulumi/pulumi";
import { listNodes } from "../../provider/inventory";
import { prepare, resolveArguments } from "../declare/arguments";
import { withTimeout } from "../declare/machine";
import { outputOf } from "../inputs/resolve";
import { ClusterSecrets } from "../resources/cluster-secrets";
import { Kubeconfig } from "../resources/kubeconfig";
import { Talosconfig } from "../resources/talosconfig";
import type { ClusterArgs } from "./args";
import { Parts } from "./parts";
import { planCluster } from "./plan";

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

  constructor(name: string, args: ClusterArgs, opts?: pulumi.ComponentResourceOptions) {
    const nodes = listNodes(args);
    super("talos-fleet:index:Cluster", name, {}, opts);
    const child = { parent: this };
    const source = args.secrets ?? new ClusterSecrets(name, { talosVersion: args.talosVersion }, child);
    const secrets = pulumi.secret(source instanceof ClusterSecrets ? source.text : source);
    const hasControlPlanes = nodes.some(({ type }) => type !== "worker");
    const planning = prepare(resolveArguments({ ...withTimeout(args, opts), secrets }), (given) =>
      planCluster(given, hasControlPlanes),
    );
    const parts = new Parts(this, name, planning);

    const configurations = withoutStacks(() => new Map(nodes.map(({ name }) => [name, parts.configuration(name)])));
    const healthy = withoutStacks(() => parts.rollOut(nodes, configurations));

    const client = { secrets, clusterName: args.clusterName, lifetime: args.certificateLifetime };
    const server = { clusterEndpoint: args.clusterEndpoint };
    this.secrets = secrets;
    this.talosconfig = new Talosconfig(name, { ...client, endpoints: parts.endpoints() }, child).text;
    this.kubeconfig = new Kubeconfig(name, { ...client, ...server }, { ...child, dependsOn: healthy }).text;
    this.configs = Object.fromEntries(
      [...configurations].map(([node, resource]) => [
        node,
        pulumi.secret(outputOf(resource, async () => (await planning).nodes.get(node)!.configuration.text)),
      ]),
    );
    this.registerOutputs({});
  }
}

/** Pulumi formats four stack traces for each property, to debug its own promises: a tenth of a large preview. */
function withoutStacks<T>(declare: () => T): T {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  try {
    return declare();
  } finally {
    Error.stackTraceLimit = limit;
  }
}
