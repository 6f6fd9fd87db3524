// From a Cluster's arguments to every node's config and settings. One bad node stops all, before any is touched.
import { randomUUID } from "node:crypto";
import type * as pulumi from "@pulumi/pulumi";
import { ConfigError } from "../../provider/core/problem";
import { anything } from "../../provider/core/shape";
import { INVENTORY_KEYS, type NodePlan, planNodes, renderEach } from "../../provider/inventory";
import { type Peer, peerOf } from "../../provider/plan/peer";
import type { DeletionOptions } from "../../provider/plan/removal";
import { peersOf, readArguments } from "../../provider/resources/arguments";
import { CLUSTER_FIELDS, type ClusterOptions } from "../../provider/resources/cluster";
import { MACHINE_FIELDS } from "../../provider/resources/config-apply";
import type { Reach } from "../../provider/resources/reach";
import { type Given, reachOf } from "../dynamic/arguments";
import { type Configuration, configure } from "../dynamic/configuration";
import { checkApplicable, type MachineAddress } from "../dynamic/machine";
import { refuseInertOptions, timeoutsOf } from "../dynamic/options";

export interface PlannedNode extends MachineAddress, DeletionOptions {
  readonly name: string;
  readonly plan: NodePlan;
  readonly controlPlane: boolean;
  readonly configuration: Configuration;
  /** No resource may send it anything. While a preview does not know, the node is planned as unlocked. */
  readonly locked?: true;
}

export interface ClusterPlan {
  readonly given: Given;
  readonly options: ClusterOptions;
  readonly reach: Reach;
  /** Of the Cluster as a whole. */
  readonly deletion: DeletionOptions;
  readonly nodes: ReadonlyMap<string, PlannedNode>;
  /** The inventory's own. */
  readonly controlPlaneNodes: readonly PlannedNode[];
  /** Its own, or the external ones. */
  readonly controlPlanes: readonly Peer[];
  /** The control planes are another stack's. */
  readonly external?: true;
  readonly warnings: readonly string[];
}

export interface ClusterContext {
  readonly hasControlPlanes: boolean;
  readonly opts?: pulumi.ResourceOptions;
  /** By a node's name. The empty name stands for the Cluster as a whole. */
  readonly deletion: ReadonlyMap<string, DeletionOptions>;
}

export function planCluster(given: Given, { hasControlPlanes, opts, deletion }: ClusterContext): ClusterPlan {
  refuseInertOptions(opts, [...INVENTORY_KEYS, ...Object.keys(CLUSTER_FIELDS)]);
  const options = readOptions(given, hasControlPlanes);
  const inventory = planNodes(given.values, { otherKeys: Object.keys(CLUSTER_FIELDS) });
  const nodes: PlannedNode[] = [];
  const warnings = renderEach(inventory.nodes, (plan) => {
    const node = { ...planNode(plan, given), ...deletion.get(plan.name) };
    nodes.push(node);
    return node.configuration;
  });
  const controlPlaneNodes = nodes.filter(({ controlPlane }) => controlPlane);
  return {
    given,
    options,
    reach: { ...reachOf(given, timeoutsOf(options.timeout, opts), options.offlinePreview), clusterRun: randomUUID() },
    deletion: deletion.get("") ?? {},
    nodes: new Map(nodes.map((node) => [node.name, node])),
    controlPlaneNodes,
    controlPlanes: [...peersOf(options.externalControlPlanes), ...controlPlaneNodes.map(peerOf)],
    external: hasControlPlanes ? undefined : true,
    warnings: [...inventory.warnings, ...warnings].map((problem) => String(given.secrecy.scrubProblem(problem))),
  };
}

function readOptions({ values }: Given, hasControlPlanes: boolean): ClusterOptions {
  const inventory = Object.fromEntries(INVENTORY_KEYS.map((key) => [key, anything]));
  const options = readArguments<ClusterOptions>(values, { fields: { ...inventory, ...CLUSTER_FIELDS }, required: [] });
  const hasExternal = options.externalControlPlanes.length > 0;
  if (hasControlPlanes && hasExternal) {
    throw new ConfigError([
      { path: "externalControlPlanes", message: "is only for an inventory without control planes" },
    ]);
  }
  if (!hasControlPlanes && !hasExternal) {
    const fix = 'give a node type: "controlplane", or name externalControlPlanes';
    throw new ConfigError([{ path: "nodes", message: "has no control plane", fix }]);
  }
  return options;
}

function planNode(plan: NodePlan, given: Given): PlannedNode {
  const { name, node, endpoint, fingerprint, machineId } = plan;
  if (node === undefined) {
    throw new ConfigError([
      { message: "there is no address to reach it at", fix: "give the node a `node` or an `ip`" },
    ]);
  }
  const where = readArguments<MachineAddress>(
    { node, endpoint, fingerprint, machineId },
    { fields: MACHINE_FIELDS, required: [] },
  );
  const configuration = configure(plan.options, given);
  checkApplicable(configuration, given);
  return {
    name,
    ...where,
    plan,
    controlPlane: plan.type !== "worker",
    configuration,
    locked: plan.locked === true || undefined,
  };
}
