import type * as pulumi from "@pulumi/pulumi";
import type { ControllerOptions } from "../../provider/controllers/settings";
import {
  CLOUD_NODES_ARGUMENTS,
  type CloudNodesInputs,
  type CloudNodeStatus,
} from "../../provider/resources/cloud-nodes";
import { ConfigError } from "../../provider/core/problem";
import { type Peer, peerOf } from "../../provider/plan/peer";
import { Cluster } from "../cluster/cluster";
import { type Given, prepare, resolveArguments } from "../dynamic/arguments";
import { timeoutsOf } from "../dynamic/options";
import { printPlan } from "../dynamic/report";
import { type Layout, TalosResource } from "../dynamic/resource";
import type { DeepInput, Duration, InputsOf } from "../inputs/types";

export interface CloudNodesArgs extends InputsOf<ControllerOptions> {
  /** Acts on every node of this Cluster. It stands for `kubeconfig`, `talosconfig` and `nodes`. Default: none. */
  readonly cluster?: Cluster;
  /** The text of a kubeconfig. It is kept in the state, as a secret, for a refresh. Required without `cluster`. */
  readonly kubeconfig?: pulumi.Input<string>;
  /**
   * The text of a talosconfig with endpoints, for `cloud-node`, the cloud allocator and the default pod ranges.
   * Default: that of `cluster`, or none.
   */
  readonly talosconfig?: pulumi.Input<string>;
  /** The names of the Kubernetes Nodes to wait for and to act on. Required without `cluster`. */
  readonly nodes?: DeepInput<readonly string[]>;
  /** Values whose change repeats the run, such as the VMs' ids. Default: none. */
  readonly triggers?: pulumi.Input<readonly unknown[]>;
  /** How long to wait without progress. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
}

const LAYOUT: Layout<CloudNodesInputs> = {
  kind: "CloudNodes",
  inputs: { kubeconfig: "secret", nodes: "plain", options: "plain", triggers: "plain" },
  outputs: { status: "secret", nodeNames: "unread" },
  arguments: Object.keys(CLOUD_NODES_ARGUMENTS.fields),
  ignorable: ["kubeconfig", "nodes", "triggers"],
};

/** Runs the cloud controllers during `up`, for these Nodes alone. Nothing runs between deployments. */
export class CloudNodes extends TalosResource {
  /** By the Node's name. Secret, since a name or a provider ID may come from one. */
  declare readonly status: pulumi.Output<Record<string, CloudNodeStatus>>;

  constructor(name: string, args: CloudNodesArgs, opts?: pulumi.CustomResourceOptions) {
    super(
      LAYOUT,
      name,
      prepare(resolveWithCluster(args), (given) => declaration(name, given, opts)),
      opts,
    );
    printPlan(this);
  }
}

async function resolveWithCluster(args: CloudNodesArgs): Promise<Given & { machines?: Peer[] }> {
  if (args?.cluster === undefined) return resolveArguments(args);
  const { cluster, ...rest } = args;
  if (!(cluster instanceof Cluster)) throw new ConfigError([{ path: "cluster", message: "must be a Cluster" }]);
  if (rest.nodes !== undefined) throw new ConfigError([{ path: "nodes", message: "cannot be given beside cluster" }]);
  const plan = await cluster.planned();
  const nodes = [...plan.nodes.values()];
  const { kubeconfig = cluster.kubeconfig, talosconfig = cluster.talosconfig } = rest;
  // A replaced machine registers a new Node.
  const triggers = [nodes.map(({ machineId = null }) => machineId), rest.triggers ?? []];
  const values = { ...rest, kubeconfig, talosconfig, nodes: nodes.map(({ name }) => name), triggers };
  return { ...(await resolveArguments(values, plan.given.secrets)), machines: nodes.map(peerOf) };
}

async function declaration(name: string, given: Given & { machines?: Peer[] }, opts?: pulumi.ResourceOptions) {
  // It brings in the regular expression engine, which a program without this resource has no use for.
  const { readWithControllerOptions } = await import("../dynamic/controllers.js");
  type Values = Omit<CloudNodesInputs, "options"> & { talosconfig?: string; timeout?: number };
  const { talosconfig, timeout, ...inputs } = readWithControllerOptions<Values>(given.values, CLOUD_NODES_ARGUMENTS);
  const transient = {
    name,
    talosconfig,
    machines: given.machines,
    timeouts: timeoutsOf(timeout, opts),
    secrecy: given.secrecy.toStored([]),
  };
  return { ...given, inputs, transient };
}
