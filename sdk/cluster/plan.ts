// From a Cluster's arguments to every node's address and settings. One bad node stops all, before any is touched.
import { randomUUID } from "node:crypto";
import type * as pulumi from "@pulumi/pulumi";
import { ConfigError } from "../../provider/core/problem";
import { anything } from "../../provider/core/shape";
import { isUnknown, UNKNOWN } from "../../provider/core/unknown";
import { getOwn } from "../../provider/core/value";
import { INVENTORY_KEYS, type NodePlan } from "../../provider/inventory";
import { Claims } from "../../provider/inventory/claims";
import { Findings } from "../../provider/inventory/findings";
import { type Peer, peerOf, usesKubernetes } from "../../provider/plan/peer";
import type { Backup, Restore } from "../../provider/plan/recovery";
import type { DeletionOptions } from "../../provider/plan/removal";
import { peersOf, readArguments } from "../../provider/resources/arguments";
import { CLUSTER_FIELDS, type ClusterOptions, CONFIGURED_CLUSTER_FIELDS } from "../../provider/resources/cluster";
import { MACHINE_FIELDS } from "../../provider/resources/config-apply";
import type { Reach } from "../../provider/resources/reach";
import { checkWorkloadArguments } from "../../provider/resources/workload-arguments";
import { type Given, reachOf } from "../dynamic/arguments";
import type { Configuration } from "../dynamic/configuration";
import type { MachineAddress } from "../dynamic/machine";
import { refuseInertOptions, timeoutsOf } from "../dynamic/options";
import { readAddresses } from "./addresses";
import { uncertifiedEndpoint } from "./kubernetes-endpoint";
import { type Rendering, renderInventory } from "./rendering";
import { restoreOf } from "../dynamic/restore";

export interface PlannedNode extends MachineAddress, DeletionOptions {
  readonly name: string;
  readonly plan: NodePlan;
  readonly controlPlane: boolean;
  readonly configuration: Configuration;
  /** No resource may send it anything. While a preview does not know, the node is planned as unlocked. */
  readonly locked?: true;
}

export interface ClusterPlan extends Rendering {
  readonly given: Given;
  readonly options: ClusterOptions;
  readonly reach: Reach;
  readonly restore?: Restore;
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
  readonly name: string;
  readonly hasControlPlanes: boolean;
  readonly opts?: pulumi.ResourceOptions;
  /** By a node's name. The empty name stands for the Cluster as a whole. */
  readonly deletion: ReadonlyMap<string, DeletionOptions>;
}

/** `rendered` is what a ClusterConfiguration has made. Without it, the arguments hold the inventory. */
export function planCluster(own: Given, context: ClusterContext, rendered?: Rendering): ClusterPlan {
  const { name, hasControlPlanes, opts, deletion } = context;
  refuseInertOptions(opts, [...INVENTORY_KEYS, ...Object.keys({ ...CLUSTER_FIELDS, ...CONFIGURED_CLUSTER_FIELDS })]);
  const options = readOptions(own, hasControlPlanes);
  const rendering = rendered ?? renderInventory(own, Object.keys(CLUSTER_FIELDS));
  const given = rendered ? combined(rendered.given, own) : rendering.given;
  const addresses = rendered ? readAddresses(own.values.nodes) : {};
  const nodes = planNodes(rendering, addresses).map((node) => ({ ...node, ...deletion.get(node.name) }));
  const controlPlaneNodes = nodes.filter(({ controlPlane }) => controlPlane);
  const backup = options.backup && backupOf(options.backup, name, given, controlPlaneNodes);
  return {
    given,
    options,
    reach: {
      ...reachOf(given, timeoutsOf(options.timeout, opts), options.offlinePreview),
      clusterRun: randomUUID(),
      backup,
    },
    restore: restoreOf(given, options.restoreFrom),
    deletion: deletion.get("") ?? {},
    nodes: new Map(nodes.map((node) => [node.name, node])),
    controlPlaneNodes,
    controlPlanes: [...peersOf(options.externalControlPlanes), ...controlPlaneNodes.map(peerOf)],
    external: hasControlPlanes ? undefined : true,
    pools: rendering.pools,
    warnings: [...(rendered ? [] : rendering.warnings), ...uncertifiedEndpoint(options, controlPlaneNodes, given)],
  };
}

/** How long a node must stay healthy after a change without a reboot, in seconds. */
export const settleOf = ({ settle, health }: ClusterOptions, isControlPlane: boolean) =>
  settle ?? (isControlPlane && usesKubernetes(health) ? 30 : 1);

function readOptions({ values }: Given, hasControlPlanes: boolean): ClusterOptions {
  const inventory = Object.fromEntries(INVENTORY_KEYS.map((key) => [key, anything]));
  const options = readArguments<ClusterOptions>(values, { fields: { ...inventory, ...CLUSTER_FIELDS }, required: [] });
  checkWorkloadArguments(options);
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
  const forEtcd = (["backup", "restoreFrom"] as const).find((key) => options[key] !== undefined);
  if (!hasControlPlanes && forEtcd) {
    throw new ConfigError([{ path: forEtcd, message: "belongs on the Cluster that has the control planes" }]);
  }
  return options;
}

function backupOf(
  target: NonNullable<ClusterOptions["backup"]>,
  name: string,
  given: Given,
  nodes: readonly Peer[],
): Backup {
  const { directory, recipients } = isUnknown(target) ? { directory: UNKNOWN, recipients: [UNKNOWN] } : target;
  return {
    directory,
    recipients,
    clusterName: String(given.values.clusterName),
    name,
    controlPlanes: nodes.map(peerOf),
  };
}

/** The arguments of a Cluster and of its ClusterConfiguration, as if the Cluster had been given them all. */
function combined(configuration: Given, own: Given): Given {
  return {
    ...own,
    values: { ...configuration.values, ...own.values },
    bundle: configuration.bundle,
    dependencies: [...configuration.dependencies, ...own.dependencies],
    dependsOn: [...configuration.dependsOn, ...own.dependsOn],
  };
}

/** Throws for all nodes together. */
function planNodes({ nodes }: Rendering, addresses: ReturnType<typeof readAddresses>): PlannedNode[] {
  const findings = new Findings();
  const claims = new Claims(findings);
  const planned = [...nodes].flatMap(([name, { plan, configuration }]) => {
    const attempt = () => ({ node: planNode({ ...plan, ...getOwn(addresses, name) }, configuration), warnings: [] });
    return findings.attempt(name, attempt)?.node ?? [];
  });
  for (const { name, node, firstContact } of planned) {
    claims.api(name, node, ["nodes", name, "node"]);
    if (firstContact) claims.api(name, firstContact, ["nodes", name, "firstContact"]);
  }
  findings.conclude();
  return planned;
}

function planNode(plan: NodePlan, configuration: Configuration): PlannedNode {
  const { name, node, endpoint, firstContact, fingerprint, machineId } = plan;
  if (node === undefined) {
    throw new ConfigError([
      { message: "there is no address to reach it at", fix: "give the node a `node` or an `ip`" },
    ]);
  }
  const where = readArguments<MachineAddress>(
    { node, endpoint, firstContact, fingerprint, machineId },
    { fields: MACHINE_FIELDS, required: [] },
  );
  return {
    name,
    ...where,
    plan,
    controlPlane: plan.type !== "worker",
    configuration,
    locked: plan.locked === true || undefined,
  };
}
