import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";

const settings = new pulumi.Config();
/** Each control plane's name and address. */
const addresses = settings.requireObject<Record<string, string>>("nodes");

/** What every pool must agree on. A pool takes a new version at its next `up`, so the control planes always go first. */
export const fleet = {
  clusterName: "prod",
  clusterEndpoint: settings.require("endpoint"),
  talosVersion: "v1.12",
  osVersion: "v1.12.6",
  kubernetesVersion: "1.34.1",
  health: settings.get<talos.HealthLevel>("health"),
};

const clusterSecrets = new talos.ClusterSecrets("prod", { talosVersion: fleet.talosVersion }, { protect: true });

const cluster = new talos.Cluster("prod", {
  ...fleet,
  secrets: clusterSecrets,
  nodes: Object.fromEntries(
    Object.entries(addresses).map(([name, node]) => [name, { type: "controlplane", hostname: name, node }]),
  ),
});

export const controlPlanes = Object.values(addresses);
export const secrets = cluster.secrets;
export const talosconfig = cluster.talosconfig;
export const kubeconfig = cluster.kubeconfig;
