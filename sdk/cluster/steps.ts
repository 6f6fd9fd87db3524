// The inputs of the steps before and after a Cluster's roll.
import type * as pulumi from "@pulumi/pulumi";
import { hasUnknown, UNKNOWN } from "../../provider/core/unknown";
import { formatSecrets } from "../../provider/pki";
import { imageOf, imagesOf, PROXY } from "../../provider/plan/components";
import { peerOf } from "../../provider/plan/peer";
import type { RosterEntry } from "../../provider/plan/removal";
import type { ClaimInputs, ClaimRun } from "../../provider/resources/claim";
import type { ControlPlaneUpgradeInputs, ControlPlaneUpgradeRun } from "../../provider/resources/control-plane-upgrade";
import type { DeparturesInputs, DeparturesRun } from "../../provider/resources/departures";
import type { EtcdMembershipInputs, EtcdMembershipRun } from "../../provider/resources/etcd-membership";
import type { ManifestSyncInputs, ManifestSyncRun } from "../../provider/resources/manifest-sync";
import { requireBundle, storedAccessFor, storedAccessText, withEveryCa } from "../dynamic/arguments";
import { stackName } from "../dynamic/machine";
import type { Layout, Prepared } from "../dynamic/resource";
import { healthOf } from "../dynamic/steps";
import type { ClusterPlan, PlannedNode } from "./plan";

function entryOf(node: PlannedNode) {
  const { plan, machineId, protect, retain } = node;
  return { ...peerOf(node), hostname: plan.hostname, machineId, protect, retain };
}

/** What the Claim and the Departures both store, since each has a delete that runs without the program. */
function rosterOf({ nodes, options, reach, given, external }: ClusterPlan) {
  const machines: RosterEntry[] = [...nodes.values()].map((node) => ({
    ...entryOf(node),
    controlPlane: node.controlPlane,
    locked: node.locked,
    reset: options.reset,
  }));
  const stored = storedAccessFor(given, [], [machines, reach.backup]);
  const access = hasUnknown(stored) ? UNKNOWN : JSON.stringify(withEveryCa(stored, given));
  return { machines, onDestroy: options.onDestroy, timeout: reach.timeouts.delete, access, external };
}

export const CLAIM: Layout<ClaimInputs> = {
  kind: "Claim",
  inputs: {
    machines: "plain",
    former: "secret",
    holders: "secret",
    bundle: "secret",
    access: "secret",
    backup: "plain",
  },
  outputs: { owner: "plain" },
};

export function claimOf(plan: ClusterPlan): Prepared<ClaimInputs, ClaimRun> {
  const bundle = requireBundle(plan.given);
  return {
    inputs: {
      ...rosterOf(plan),
      former: [],
      holders: bundle.rotation && [],
      bundle: hasUnknown(bundle) ? UNKNOWN : formatSecrets(bundle),
      backup: lastBackupOf(plan),
    },
    transient: {
      ...plan.reach,
      access: withEveryCa(plan.reach.access, plan.given),
      stack: stackName(),
      allowChanges: plan.options.allowChanges,
    },
    dependsOn: secretsSourcesOf(plan),
  };
}

/** The teardown runs without the program. */
function lastBackupOf({ reach: { backup }, options }: ClusterPlan): ClaimInputs["backup"] {
  if (!backup || options.onDestroy === "leave") return undefined;
  return { directory: backup.directory, recipients: backup.recipients, clusterName: backup.clusterName };
}

export const DEPARTURES: Layout<DeparturesInputs> = {
  kind: "Departures",
  inputs: { machines: "plain", access: "secret" },
  outputs: { known: "unread" },
};

export function departuresOf(
  plan: ClusterPlan,
  run: Pick<DeparturesRun, "owner" | "known" | "elsewhere" | "locked">,
): Prepared<DeparturesInputs, DeparturesRun> {
  const { reach, deletion, controlPlanes } = plan;
  const { health, gates, drain, reset } = plan.options;
  return {
    inputs: rosterOf(plan),
    transient: { ...reach, ...deletion, ...run, stack: stackName(), controlPlanes, health, gates, drain, reset },
  };
}

export const MEMBERSHIP: Layout<EtcdMembershipInputs> = {
  kind: "EtcdMembership",
  inputs: { controlPlanes: "plain", departing: "secret" },
  outputs: { departing: "secret", order: "plain" },
};

export function membershipOf(
  plan: ClusterPlan,
  elsewhere: readonly string[],
): Prepared<EtcdMembershipInputs, EtcdMembershipRun> {
  const { onDestroy, allowChanges } = plan.options;
  const hasInit = plan.controlPlaneNodes.some((node) => node.plan.type === "init");
  return {
    inputs: { controlPlanes: plan.controlPlaneNodes.map(entryOf), departing: [] },
    transient: { ...plan.reach, ...plan.deletion, onDestroy, allowChanges, elsewhere, restore: plan.restore, hasInit },
  };
}

export const CONTROL_PLANE: Layout<ControlPlaneUpgradeInputs> = {
  kind: "ControlPlaneUpgrade",
  inputs: { controlPlanes: "plain", osVersions: "plain", access: "secret" },
};

export function controlPlaneOf(
  { controlPlaneNodes, reach, given, options }: ClusterPlan,
  owner: string,
): Prepared<ControlPlaneUpgradeInputs, ControlPlaneUpgradeRun> {
  const controlPlanes = controlPlaneNodes.map((node) => ({
    ...peerOf(node),
    images: imagesOf(node.configuration.config),
  }));
  const pinned = controlPlaneNodes.flatMap(
    ({ configuration: { installer } }) => (installer.explicit && installer.version) || [],
  );
  return {
    inputs: { controlPlanes, osVersions: [...new Set(pinned)], access: storedAccessText(given, [], controlPlanes) },
    transient: { ...reach, owner, stack: stackName(), health: options.health, locked: lockedAmong(controlPlaneNodes) },
  };
}

const lockedAmong = (nodes: readonly PlannedNode[]) => nodes.filter(({ locked }) => locked).map(({ name }) => name);

export const MANIFESTS: Layout<ManifestSyncInputs> = {
  kind: "ManifestSync",
  inputs: { images: "plain", health: "plain" },
};

export function manifestsOf(plan: ClusterPlan, name: string): Prepared<ManifestSyncInputs, ManifestSyncRun> {
  const { options, reach, given } = plan;
  // The first one renders the manifests, which a locked one would do from its old config.
  const nodes = plan.controlPlaneNodes.toSorted((a, b) => Number(a.locked ?? false) - Number(b.locked ?? false));
  const controlPlanes = nodes.map(peerOf);
  const { config, text, digest, osVersion } = nodes[0]!.configuration;
  const images = [imagesOf(config).apiServer ?? "", imageOf(config, PROXY) ?? ""];
  // The names of a manifest's objects go into the plan, and may be secret.
  const access = { ...reach.access, secrecy: given.secrecy.toStored(config) };
  return {
    inputs: { images, health: options.health, prune: options.pruneManifests || undefined },
    transient: { ...reach, access, name, controlPlanes, text, digest, osVersion },
  };
}

export function finalHealthOf({ nodes, controlPlanes, external, options, reach }: ClusterPlan) {
  const own = [...nodes.values()];
  const machines = [
    ...(external ? controlPlanes : []).map((peer) => ({ ...peer, controlPlane: true })),
    ...own.map((node) => ({ ...peerOf(node), controlPlane: node.controlPlane, locked: node.locked })),
  ];
  const triggers = own.map(({ machineId, configuration: { digest, installer } }) => [machineId, digest, installer]);
  return healthOf(reach, options.health, machines, triggers);
}

/**
 * The resources that these nodes' arguments come from, or without names those that all nodes' do. A node depends on
 * its own VM alone, which keeps the state small.
 */
export function sourcesOf({ given }: Pick<ClusterPlan, "given">, names?: readonly string[]): pulumi.Resource[] {
  const concerns = ([section, name]: readonly unknown[]) =>
    section === "nodes" ? names?.includes(name as string) : !names;
  return given.dependencies.filter(({ path }) => concerns(path)).map(({ resource }) => resource);
}

export function secretsSourcesOf({ given }: ClusterPlan): pulumi.Resource[] {
  return given.dependencies.filter(({ path }) => path[0] === "secrets").map(({ resource }) => resource);
}
