import type * as pulumi from "@pulumi/pulumi";
import type { ControllerOptions } from "../../provider/controllers/settings";
import type { CloudNodesInputs, CloudNodeStatus } from "../../provider/lifecycle/resources/cloud-nodes";
import { type Given, prepare, resolveArguments } from "../declare/arguments";
import { DEFAULT_TIMEOUT } from "../declare/machine";
import { printReport } from "../declare/report";
import { type Shape, TalosResource } from "../declare/resource";
import { Arguments, duration, listOf, text } from "../inputs/arguments";
import type { DeepInput, Duration, InputsOf } from "../inputs/types";

export interface CloudNodesArgs extends InputsOf<ControllerOptions> {
  /** The text of a kubeconfig. It is kept in the state, as a secret, for a refresh. */
  readonly kubeconfig: pulumi.Input<string>;
  /** The text of a talosconfig with endpoints, for `cloud-node`, the cloud allocator and the default pod ranges. */
  readonly talosconfig?: pulumi.Input<string>;
  /** The names of the Kubernetes Nodes to wait for and to act on. */
  readonly nodes: DeepInput<readonly string[]>;
  /** Values whose change repeats the run, such as the VMs' ids. Default: none. */
  readonly triggers?: pulumi.Input<readonly unknown[]>;
  /** How long to wait without progress. Default: `"10m"`. */
  readonly timeout?: pulumi.Input<Duration>;
}

const SHAPE: Shape<CloudNodesInputs> = {
  kind: "CloudNodes",
  inputs: { kubeconfig: "secret", nodes: "plain", options: "plain", triggers: "plain" },
  outputs: { status: "secret" },
};

/** Runs the cloud controllers during `up`, for these Nodes alone. Nothing runs between deployments. */
export class CloudNodes extends TalosResource {
  /** By the Node's name. Secret, since a name or a provider ID may come from one. */
  declare readonly status: pulumi.Output<Record<string, CloudNodeStatus>>;

  constructor(name: string, args: CloudNodesArgs, opts?: pulumi.CustomResourceOptions) {
    super(SHAPE, name, prepare(resolveArguments(args), declaration), opts);
    printReport(this, name);
  }
}

async function declaration(given: Given) {
  // It brings in the regular expression engine, which a program without this resource has no use for.
  const { controllerOptions } = await import("../declare/controllers.js");
  const read = new Arguments(given.values);
  const kubeconfig = read.parsed("kubeconfig", text);
  const talosconfig = read.optional("talosconfig", text);
  const nodes = read.parsed("nodes", listOf(text));
  const triggers = read.parsed("triggers", (value) => value, []);
  const timeout = read.parsed("timeout", duration, DEFAULT_TIMEOUT);
  const inputs: CloudNodesInputs = { kubeconfig, nodes, triggers, options: controllerOptions(read) };
  return { ...given, inputs, transient: { talosconfig, timeout, secrecy: given.secrecy.toStored([]) } };
}
