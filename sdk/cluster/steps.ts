// The steps before and after a Cluster's roll.
import type * as pulumi from "@pulumi/pulumi";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import { imageOf, imagesOf, PROXY } from "../../provider/lifecycle/cluster/components";
import type { ControlPlaneUpgradeInputs } from "../../provider/lifecycle/resources/control-plane-upgrade";
import type { EtcdMembershipInputs, EtcdMembershipRun } from "../../provider/lifecycle/resources/etcd-membership";
import type { ManifestSyncInputs, ManifestSyncRun } from "../../provider/lifecycle/resources/manifest-sync";
import { storedAccessFor } from "../declare/arguments";
import type { Prepared, Shape } from "../declare/resource";
import { clusterIdOf, healthOf } from "../declare/steps";
import { type ClusterPlan, peerOf } from "./plan";

export const MEMBERSHIP: Shape<EtcdMembershipInputs> = {
  kind: "EtcdMembership",
  inputs: { controlPlanes: "plain", departing: "secret" },
  outputs: { departing: "secret", order: "plain" },
};

export function membershipOf(plan: ClusterPlan): Prepared<EtcdMembershipInputs, EtcdMembershipRun> {
  const controlPlanes = plan.controlPlaneNodes.map((node) => ({
    ...peerOf(node),
    hostname: node.plan.hostname,
    machineId: node.machineId,
  }));
  const addresses = [...plan.nodes.values()].map(({ node }) => node);
  return {
    inputs: { controlPlanes, departing: [] },
    transient: { ...plan.run, onDestroy: plan.policy.onDestroy, addresses },
  };
}

export const CONTROL_PLANE: Shape<ControlPlaneUpgradeInputs> = {
  kind: "ControlPlaneUpgrade",
  inputs: { controlPlanes: "plain", osVersions: "plain", access: "secret" },
};

export function controlPlaneOf({
  controlPlaneNodes,
  run,
  given,
}: ClusterPlan): Prepared<ControlPlaneUpgradeInputs, { timeout: number }> {
  const controlPlanes = controlPlaneNodes.map((node) => ({
    ...peerOf(node),
    images: imagesOf(node.configuration.config),
  }));
  const pinned = controlPlaneNodes.flatMap(
    ({ configuration: { installer } }) => (installer.explicit && installer.version) || [],
  );
  const stored = storedAccessFor(given, [], controlPlanes);
  const access = hasUnknown(stored) ? UNKNOWN : JSON.stringify(stored);
  return { inputs: { controlPlanes, osVersions: [...new Set(pinned)], access }, transient: { timeout: run.timeout } };
}

export const MANIFESTS: Shape<ManifestSyncInputs> = {
  kind: "ManifestSync",
  inputs: { clusterId: "plain", images: "plain", health: "plain" },
};

export function manifestsOf({
  controlPlaneNodes,
  controlPlanes,
  health,
  run,
}: ClusterPlan): Prepared<ManifestSyncInputs, ManifestSyncRun> {
  const { config } = controlPlaneNodes[0]!.configuration;
  const proxyImage = imageOf(config, PROXY);
  const images = [imagesOf(config).apiServer ?? "", proxyImage ?? ""];
  return { inputs: { clusterId: clusterIdOf(run), images, health }, transient: { ...run, controlPlanes, proxyImage } };
}

export function finalHealthOf({ nodes, external, health, run }: ClusterPlan) {
  const own = [...nodes.values()];
  const machines = [
    ...external.map((peer) => ({ ...peer, controlPlane: true })),
    ...own.map((node) => ({ ...peerOf(node), controlPlane: node.controlPlane })),
  ];
  return healthOf(
    run,
    health,
    machines,
    own.map(({ machineId, configuration: { digest, installer } }) => [machineId, digest, installer]),
  );
}

/**
 * The resources that these nodes' arguments come from, or without names those that all nodes' do. A node depends on
 * its own VM alone, which keeps the state small.
 */
export function sourcesOf({ given }: ClusterPlan, names?: readonly string[]): pulumi.Resource[] {
  const concerns = ([section, name]: readonly unknown[]) =>
    section === "nodes" ? names?.includes(name as string) : !names;
  return given.dependencies.filter(({ path }) => concerns(path)).map(({ resource }) => resource);
}
