// The kinds of resource. Their names are a stored format.
import type { Session } from "../operations/session";
import { exposureOfDepartures, exposureOfMachine, withBackup } from "./backup";
import { bootstrap } from "./bootstrap";
import { caRotation } from "./ca-rotation";
import { claim } from "./claim";
import { kubeconfig, talosconfig } from "./client-certificate";
import { cloudNodes } from "./cloud-nodes";
import { clusterSecrets } from "./cluster-secrets";
import { configApply } from "./config-apply";
import { controlPlaneUpgrade } from "./control-plane-upgrade";
import { departures } from "./departures";
import { etcdMembers } from "./etcd-members";
import { etcdMembership } from "./etcd-membership";
import { health } from "./health";
import { imageSchematic } from "./image-schematic";
import type { Lifecycle } from "./lifecycle";
import { machineConfiguration } from "./machine-configuration";
import { manifestSync } from "./manifest-sync";
import { rotatedCas } from "./rotated-cas";
import { type ResourceProvider, serve } from "./serve";

export type Kind =
  | "Bootstrap"
  | "CaRotation"
  | "Claim"
  | "CloudNodes"
  | "ClusterSecrets"
  | "ConfigApply"
  | "ControlPlaneUpgrade"
  | "Departures"
  | "EtcdMembers"
  | "EtcdMembership"
  | "Health"
  | "ImageSchematic"
  | "Kubeconfig"
  | "MachineConfiguration"
  | "ManifestSync"
  | "RotatedCAs"
  | "Talosconfig";

const lifecycles = {
  Bootstrap: bootstrap,
  CaRotation: withBackup(caRotation),
  Claim: claim,
  CloudNodes: cloudNodes,
  ClusterSecrets: clusterSecrets,
  ConfigApply: withBackup(configApply, exposureOfMachine),
  ControlPlaneUpgrade: withBackup(controlPlaneUpgrade),
  Departures: withBackup(departures, exposureOfDepartures),
  EtcdMembers: etcdMembers,
  EtcdMembership: withBackup(etcdMembership, (_olds, { departing }) => ({ departing })),
  Health: health,
  ImageSchematic: imageSchematic,
  Kubeconfig: kubeconfig,
  MachineConfiguration: machineConfiguration,
  ManifestSync: manifestSync,
  RotatedCAs: rotatedCas,
  Talosconfig: talosconfig,
} satisfies Record<Kind, object>;

/** The provider of each kind, for one run of the engine. With `isOffline`, `check` contacts nothing. */
export function providersOf(session: Session, options?: { isOffline?: boolean }): (kind: Kind) => ResourceProvider {
  const providers = new Map(
    Object.entries(lifecycles).map(([kind, lifecycle]) => [
      kind,
      serve(lifecycle as Lifecycle<never, unknown, never>, session, options),
    ]),
  );
  return (kind) => {
    const provider = providers.get(kind);
    if (provider) return provider;
    throw new Error(
      `the state holds a ${kind}, which this release of pulumi-talos-fleet does not know: update the package`,
    );
  };
}
