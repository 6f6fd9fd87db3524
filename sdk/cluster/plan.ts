// From a Cluster's arguments to every node's config and settings. One bad node stops all, before any is touched.
import { ConfigError } from "../../provider/core/problem";
import { INVENTORY_KEYS, type NodePlan, planNodes, renderEach } from "../../provider/inventory";
import { type ClusterRun, HEALTH_LEVELS, type Peer } from "../../provider/lifecycle/access";
import { accessFor, type Given } from "../declare/arguments";
import { type Configuration, configure } from "../declare/configuration";
import { checkApplicable, readPolicy, readWhere } from "../declare/machine";
import { Arguments, count, duration, oneOf, pause, readPeers } from "../inputs/arguments";

export interface PlannedNode extends ReturnType<typeof readWhere> {
  readonly name: string;
  readonly plan: NodePlan;
  readonly controlPlane: boolean;
  readonly configuration: Configuration;
}

export interface ClusterPlan extends ReturnType<typeof readOptions> {
  readonly given: Given;
  readonly run: ClusterRun;
  readonly nodes: ReadonlyMap<string, PlannedNode>;
  /** The inventory's own. */
  readonly controlPlaneNodes: readonly PlannedNode[];
  /** Its own, or the external ones. */
  readonly controlPlanes: readonly Peer[];
  readonly warnings: readonly string[];
}

export const peerOf = ({ name, node, endpoint }: Peer): Peer => ({ name, node, endpoint });

export function planCluster(given: Given, hasControlPlanes: boolean): ClusterPlan {
  const options = readOptions(given, hasControlPlanes);
  const otherKeys = Object.keys(given.values).filter((key) => !(INVENTORY_KEYS as readonly string[]).includes(key));
  const inventory = planNodes(given.values, { otherKeys });
  const nodes: PlannedNode[] = [];
  const warnings = renderEach(inventory.nodes, (plan) => {
    const node = planNode(plan, given);
    nodes.push(node);
    return node.configuration;
  });
  const controlPlaneNodes = nodes.filter(({ controlPlane }) => controlPlane);
  return {
    ...options,
    given,
    run: { access: accessFor(given), timeout: options.policy.timeout },
    nodes: new Map(nodes.map((node) => [node.name, node])),
    controlPlaneNodes,
    controlPlanes: [...options.external, ...controlPlaneNodes.map(peerOf)],
    warnings: [...inventory.warnings, ...warnings].map((problem) => String(given.secrecy.scrubProblem(problem))),
  };
}

function readOptions({ values }: Given, hasControlPlanes: boolean) {
  const read = new Arguments(values);
  const options = {
    policy: readPolicy(read, { onReboot: "reboot", tryNetworkChanges: true }),
    health: read.parsed("health", oneOf(...HEALTH_LEVELS), "kubernetes-api"),
    workerBatchSize: read.parsed("workerBatchSize", count, 1),
    settle: read.optional("settle", pause),
    external: readPeers(read, "externalControlPlanes", { required: false }),
    certificateLifetime: read.optional("certificateLifetime", duration),
  };
  if (hasControlPlanes && options.external.length > 0)
    read.refuse("externalControlPlanes", "is only for an inventory without control planes");
  if (!hasControlPlanes && options.external.length === 0) {
    read.refuse("nodes", "has no control plane", 'give a node type: "controlplane", or name externalControlPlanes');
  }
  read.finish(INVENTORY_KEYS);
  return options;
}

function planNode(plan: NodePlan, given: Given): PlannedNode {
  const { name, node, endpoint, fingerprint, machineId } = plan;
  if (node === undefined) {
    throw new ConfigError([
      { message: "there is no address to reach it at", fix: "give the node a `node` or an `ip`" },
    ]);
  }
  const read = new Arguments({ node, endpoint, fingerprint, machineId });
  const where = readWhere(read);
  read.finish();
  const configuration = configure(plan.options, given);
  checkApplicable(configuration, given);
  return { name, ...where, plan, controlPlane: plan.type !== "worker", configuration };
}
