import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";

const settings = new pulumi.Config();
const nodes = [
  { name: "cp-1", machineType: "controlplane", address: settings.require("controlPlane") },
  { name: "worker-1", machineType: "worker", address: settings.require("worker") },
] as const;

const secrets = new talos.ClusterSecrets("demo", { talosVersion: "v1.14" });

for (const { name, machineType, address } of nodes) {
  const configuration = new talos.MachineConfiguration(name, {
    secrets,
    clusterName: "demo",
    clusterEndpoint: "https://127.0.0.1:6443",
    machineType,
    talosVersion: "v1.14",
    kubernetesVersion: "1.36.1",
    hostname: name,
    patches: [
      { apiVersion: "v1alpha1", kind: "SysctlConfig", params: { "vm.swappiness": settings.require("swappiness") } },
      {
        apiVersion: "v1alpha1",
        kind: "RegistryAuthConfig",
        name: "registry.example.com",
        username: "robot",
        password: settings.requireSecret("registryPassword"),
      },
    ],
  });
  new talos.ConfigApply(name, { secrets, configuration, node: address });
}

const admin = new talos.Talosconfig("admin", { secrets, clusterName: "demo", endpoints: [nodes[0].address] });

export const talosconfig = admin.text;
