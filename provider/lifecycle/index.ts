// The entry that the `__provider` stub in users' state loads. Its name and the kinds below are a stored format.
import { bootstrap } from "./resources/bootstrap";
import { kubeconfig, talosconfig } from "./resources/client-certificate";
import { cloudNodes } from "./resources/cloud-nodes";
import { clusterSecrets } from "./resources/cluster-secrets";
import { configApply } from "./resources/config-apply";
import { controlPlaneUpgrade } from "./resources/control-plane-upgrade";
import { etcdMembership } from "./resources/etcd-membership";
import { health } from "./resources/health";
import { imageSchematic } from "./resources/image-schematic";
import { machineConfiguration } from "./resources/machine-configuration";
import { manifestSync } from "./resources/manifest-sync";
import { type DynamicProvider, serve } from "./serve";

const providers = {
  Bootstrap: serve(bootstrap),
  CloudNodes: serve(cloudNodes),
  ClusterSecrets: serve(clusterSecrets),
  ConfigApply: serve(configApply),
  ControlPlaneUpgrade: serve(controlPlaneUpgrade),
  EtcdMembership: serve(etcdMembership),
  Health: serve(health),
  ImageSchematic: serve(imageSchematic),
  Kubeconfig: serve(kubeconfig),
  MachineConfiguration: serve(machineConfiguration),
  ManifestSync: serve(manifestSync),
  Talosconfig: serve(talosconfig),
};

export type Kind = keyof typeof providers;

/** For the stub alone. Programs have no use for it. */
export function provider(kind: Kind): DynamicProvider {
  if (Object.hasOwn(providers, kind)) return providers[kind];
  throw new Error(
    `the state holds a ${kind}, which this release of pulumi-talos-fleet does not know: update the package`,
  );
}
