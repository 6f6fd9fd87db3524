// pulumi config set controlPlane 192.0.2.10
// pulumi config set worker 192.0.2.11
// pulumi config set clusterEndpoint https://192.0.2.10:6443
// pulumi config set atDeployTime true   # optional: our controllers during `up`, and no workload in the cluster
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";
import { CloudControllerManager } from "pulumi-talos-fleet/kubernetes";

const settings = new pulumi.Config();
const atDeployTime = settings.getBoolean("atDeployTime") ?? false;

// Serving certificates fall due between deployments, so only a running manager takes them on.
const controllers = ["cloud-node", "node-ipam", ...(atDeployTime ? [] : ["node-csr-approval"])];

const cloudConfig: talos.CloudConfig = {
  global: { clusterName: "demo" },
  transformations: [
    {
      nodeSelector: [{ matchExpressions: [{ key: "platform", operator: "In", values: ["metal"] }] }],
      platformMetadata: { Zone: "rack-1", ProviderID: "metal://{{ .UUID }}" },
    },
  ],
};

const cluster = new talos.Cluster("demo", {
  clusterName: "demo",
  clusterEndpoint: settings.require("clusterEndpoint"),
  talosVersion: "v1.14",
  kubernetesVersion: "1.36.1",
  base: { cloudController: { controllers, talosApiAccess: !atDeployTime } },
  nodes: {
    "cp-1": { type: "controlplane", hostname: "cp-1", node: settings.require("controlPlane") },
    "worker-1": { node: settings.require("worker") },
  },
});

if (atDeployTime) {
  new talos.CloudNodes("demo", { cluster, controllers, cloudConfig });
} else {
  // Without an identifier, a kubeconfig with a rotated CA would replace every object.
  const provider = new k8s.Provider("demo", { kubeconfig: cluster.kubeconfig, clusterIdentifier: "demo" });
  // The CNI waits for pod CIDRs, so the manager that gives them cannot wait for the CNI.
  new CloudControllerManager("demo", { controllers, cloudConfig, beforeCni: true }, { providers: [provider] });
}

export const kubeconfig = cluster.kubeconfig;
