import { readFileSync } from "node:fs";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";
import { CloudControllerManager, ClusterApiBootstrap } from "pulumi-talos-fleet/kubernetes";

const settings = new pulumi.Config();
const clusterName = "grove";
const namespace = settings.get("namespace") ?? "default";
const version = "v1.34.1";
/** A free address in the control planes' network. They share it, and one of them answers on it. */
const controlPlaneEndpoint = { host: settings.require("endpointHost"), port: 6443 };
const clusterNetwork = { pods: { cidrBlocks: ["10.244.0.0/16"] }, services: { cidrBlocks: ["10.96.0.0/12"] } };

/** The infrastructure provider's objects, which must exist already: `Proxmox` stands for `ProxmoxCluster` and so on. */
const infrastructure = settings.require("infrastructure");
const infrastructureRef = (kind: "Cluster" | "Machine" | "MachineTemplate", name: string) => ({
  apiGroup: "infrastructure.cluster.x-k8s.io",
  kind: infrastructure + kind,
  name,
});

/** Cluster API finds a Machine's Node by the provider ID, so this must give the ID that the infrastructure does. */
const providerId = settings.get("providerId") ?? "proxmox://{{ .UUID }}";
const controllers = ["cloud-node"];

/** Each control plane's name and address. */
const controlPlanes = Object.entries(settings.requireObject<Record<string, string>>("controlPlanes"));

const bootstrap = new ClusterApiBootstrap(clusterName, {
  clusterName,
  namespace,
  controlPlaneEndpoint,
  clusterNetwork,
  machines: Object.fromEntries(
    controlPlanes.map(([name, address]) => [
      name,
      {
        version,
        addresses: [{ type: "InternalIP", address }],
        config: {
          generateType: "controlplane",
          talosVersion: "v1.12",
          hostname: { source: "MachineName" },
          strategicPatches: [
            { machine: { install: { disk: "/dev/sda" } } },
            talos.recipes.vip({ ip: controlPlaneEndpoint.host, interface: settings.get("interface") ?? "eth0" }),
            talos.recipes.cloudController({ controllers }),
          ],
        },
      },
    ]),
  ),
  machineDeployments: {
    "grove-workers": { version, config: readFileSync(`${__dirname}/workers.yaml`), rollOnChange: true },
  },
});

function clusterApiObject(kind: string, name: string, spec: object, labels = {}) {
  const metadata = { name, namespace, labels };
  return new kubernetes.apiextensions.CustomResource(name, {
    apiVersion: "cluster.x-k8s.io/v1beta2",
    kind,
    metadata,
    spec,
  });
}

const cluster = clusterApiObject("Cluster", clusterName, {
  controlPlaneEndpoint,
  clusterNetwork,
  infrastructureRef: infrastructureRef("Cluster", clusterName),
});

const machines = Object.entries(bootstrap.machines).map(([name, { dataSecretName }]) => {
  const spec = {
    clusterName: cluster.metadata.name,
    version,
    bootstrap: { dataSecretName },
    infrastructureRef: infrastructureRef("Machine", name),
  };
  return clusterApiObject("Machine", name, spec, { "cluster.x-k8s.io/control-plane": "" });
});

const pool = { "cluster.x-k8s.io/deployment-name": "grove-workers" };
clusterApiObject("MachineDeployment", "grove-workers", {
  clusterName: cluster.metadata.name,
  replicas: settings.getNumber("workers") ?? 2,
  selector: { matchLabels: pool },
  template: {
    metadata: { labels: pool },
    spec: {
      clusterName,
      version,
      bootstrap: { dataSecretName: bootstrap.machineDeployments["grove-workers"].dataSecretName },
      infrastructureRef: infrastructureRef("MachineTemplate", "grove-workers"),
    },
  },
});

const { secrets } = bootstrap;
const addresses = controlPlanes.map(([, address]) => address);

// No control-plane provider takes part, so the program starts etcd, and takes a replaced control plane out of it.
const etcdArgs = { secrets, controlPlanes: addresses, timeout: "30m" };
const started = new talos.Bootstrap(clusterName, etcdArgs, { dependsOn: machines });
const etcd = new talos.EtcdMembers(clusterName, etcdArgs, { dependsOn: [started, ...machines] });

// Talos's cloud controller manager gives each Node its provider ID.
const workload = new kubernetes.Provider(clusterName, {
  kubeconfig: bootstrap.kubeconfig,
  clusterIdentifier: clusterName,
});
const health = new talos.Health(
  clusterName,
  { secrets, controlPlanes: addresses, level: "kubernetes-api" },
  { dependsOn: etcd },
);
new CloudControllerManager(
  clusterName,
  { controllers, cloudConfig: { transformations: [{ platformMetadata: { ProviderID: providerId } }] } },
  { providers: [workload], dependsOn: health },
);

export const kubeconfig = bootstrap.kubeconfig;
export const talosconfig = bootstrap.talosconfig;
export const conditions = bootstrap.conditions;
