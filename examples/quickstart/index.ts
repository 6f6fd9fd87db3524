import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";

const settings = new pulumi.Config();
const addresses = settings.requireObject<Record<string, string>>("addresses");
const password = settings.requireSecret("registryPassword");

const cluster = new talos.Cluster("demo", {
  clusterName: "demo",
  clusterEndpoint: "https://127.0.0.1:6443",
  talosVersion: "v1.14",
  osVersion: settings.require("osVersion"),
  kubernetesVersion: "1.36.1",
  base: {
    patches: [
      { apiVersion: "v1alpha1", kind: "RegistryAuthConfig", name: "registry.example.com", username: "robot", password },
    ],
  },
  nodes: {
    "cp-1": { type: "controlplane", hostname: "cp-1", node: addresses["cp-1"] },
    "cp-2": { type: "controlplane", hostname: "cp-2", node: addresses["cp-2"] },
    "cp-3": { type: "controlplane", hostname: "cp-3", node: addresses["cp-3"] },
    "w-1": { hostname: "w-1", node: addresses["w-1"] },
  },
  // These simulated nodes run no Kubernetes.
  health: "etcd",
});

export const { talosconfig, kubeconfig } = cluster;
