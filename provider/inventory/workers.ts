import { contractOf } from "../config/generate/contract";
import type { Version } from "../core/version";
import { update, type Tree } from "./tree";

const paths = (...dotted: string[]) => dotted.map((path) => path.split("."));

/** Keys, and manifests that often hold some. A worker uses none of them. */
const SECRETS = paths(
  "machine.ca.key",
  "cluster.ca.key",
  "cluster.aggregatorCA",
  "cluster.serviceAccount",
  "cluster.etcd",
  "cluster.secretboxEncryptionSecret",
  "cluster.aescbcEncryptionSecret",
  "cluster.inlineManifests",
  "cluster.extraManifests",
  "cluster.extraManifestHeaders",
);

/** Talos refuses these on a worker. */
const REFUSED = paths(
  "machine.features.kubernetesTalosAPIAccess",
  "machine.network.interfaces.*.vip",
  "machine.network.interfaces.*.vlans.*.vip",
);

/** A worker ignores these as fields, and refuses them as documents. */
const CONTROL_PLANE = paths(
  "machine.controlPlane",
  "cluster.apiServer",
  "cluster.controllerManager",
  "cluster.scheduler",
  "cluster.proxy",
  "cluster.coreDNS",
  "cluster.network.cni",
  "cluster.controlPlane.localAPIServerPort",
);

/** The settings without what only a control plane may hold, so that a layer can be shared by both roles. */
export function forWorker(settings: Tree, talosVersion: Version | undefined): Tree {
  const hasDocuments = talosVersion && contractOf(talosVersion).kubernetesDocuments;
  let result = settings;
  for (const path of hasDocuments ? [...SECRETS, ...CONTROL_PLANE] : SECRETS) {
    result = update(result, path, () => undefined);
  }
  // One that is meant for workers alone is a mistake, and stays for validation to name.
  const unlessShared = (tree: Tree) => (tree.at[0] === "base" || tree.at[0] === "classes" ? undefined : tree);
  for (const path of REFUSED) result = update(result, path, unlessShared);
  return result;
}
