import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";

const settings = new pulumi.Config();
const pool = pulumi.getStack();
/** Each worker's name and address. */
const addresses = settings.requireObject<Record<string, string>>("nodes");

const controlPlane = new pulumi.StackReference(settings.require("controlPlaneStack"));
const fleet = controlPlane.requireOutput("fleet");

new talos.Cluster(pool, {
  clusterName: fleet.apply((shared) => shared.clusterName),
  clusterEndpoint: fleet.apply((shared) => shared.clusterEndpoint),
  talosVersion: fleet.apply((shared) => shared.talosVersion),
  osVersion: fleet.apply((shared) => shared.osVersion),
  kubernetesVersion: fleet.apply((shared) => shared.kubernetesVersion),
  health: fleet.apply((shared) => shared.health),
  secrets: controlPlane.requireOutput("secrets"),
  externalControlPlanes: controlPlane.requireOutput("controlPlanes"),
  worker: { machine: { nodeLabels: { "example.com/pool": pool } } },
  nodes: Object.fromEntries(Object.entries(addresses).map(([name, node]) => [name, { hostname: name, node }])),
  workerBatchSize: settings.getNumber("batchSize"),
  onDestroy: "reset",
});
