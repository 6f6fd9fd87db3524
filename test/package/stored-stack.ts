// The stack whose state is kept in test/fixtures/state. `npm run record-state` writes the newest format's fixture.
import fs from "node:fs";
import { simulate } from "../support/e2e";
import { startFactory } from "../support/image-factory";
import { Stack } from "../support/pulumi";

/** By format version, from 1. */
export const FIXTURES = ["test/fixtures/state/stack.json", "test/fixtures/state/stack-2.json"];
/** It guards only the keys of a cluster that was simulated once. */
export const PASSPHRASE = "throwaway";
export const OS_VERSION = "v1.14.0";
export const NAMES = ["cp-1", "worker-1", "worker-2"];

// The cluster endpoint is never dialled, since the health level is "etcd". Nor is the factory, once it is recorded.
export const PROGRAM = `
const [cp, worker, lone] = settings.nodes;
const lifetime = "3650d";
const common = {
  secrets: new talos.ClusterSecrets("prod", { talosVersion: "v1.14", rotateCAs: settings.rotateCAs }),
  clusterName: "prod", clusterEndpoint: "https://cluster.invalid:6443", talosVersion: "v1.14", kubernetesVersion: "1.36.1",
};
const { secrets } = common;
const patches = [{ apiVersion: "v1alpha1", kind: "SysctlConfig", params: { "vm.swappiness": pulumi.secret("13") } }];

const cluster = new talos.Cluster("prod", {
  ...common, osVersion: "${OS_VERSION}", base: { patches }, health: "etcd", onDestroy: "reset", certificateLifetime: lifetime,
  nodes: {
    "cp-1": { type: "controlplane", hostname: "cp-1", node: cp },
    "worker-1": { hostname: "worker-1", node: worker, endpoint: cp },
  },
});
const configuration = new talos.MachineConfiguration("worker-2", { ...common, machineType: "worker", hostname: "worker-2", patches });
new talos.ConfigApply("worker-2", { secrets, configuration, node: lone }, { dependsOn: cluster });
new talos.Talosconfig("reader", { secrets, clusterName: "prod", endpoints: [cp], roles: ["os:reader"], lifetime });
new talos.ImageSchematic("plain", { osVersion: "${OS_VERSION}", imageFactory: settings.imageFactory ?? "https://factory.invalid" });
if (settings.format >= 2) new talos.EtcdMembers("members", { secrets, controlPlanes: [cp] }, { dependsOn: cluster });
if (settings.kubernetes) {
  const admin = new talos.Kubeconfig("admin", { secrets, clusterName: "prod", clusterEndpoint: settings.kubernetes, lifetime });
  new talos.CloudNodes("cloud", {
    kubeconfig: admin.text, nodes: ["worker-1"], controllers: ["node-ipam"], clusterCidr: ["10.244.0.0/16"],
  }, { dependsOn: cluster });
}
exports.configs = { ...cluster.configs, "worker-2": configuration.text };
exports.addresses = settings;
`;

/** Where the simulated nodes and their Kubernetes API listen. */
export async function addressesOf(simulator) {
  const { url } = await simulator.waitFor({ type: "kubernetes" }, { timeoutMs: 300_000 });
  return { nodes: simulator.addresses, kubernetes: url };
}

export async function record() {
  const simulator = await simulate({ nodes: NAMES.length, osVersion: OS_VERSION, kubernetes: true });
  const { imageFactory } = await startFactory();
  const stack = await Stack.create(
    PROGRAM,
    { nodes: simulator.addresses, imageFactory, format: FIXTURES.length },
    { passphrase: PASSPHRASE },
  );
  await stack.up();
  for (const upTo of ["accept", "swap", "drop"]) await stack.set({ rotateCAs: { talos: 1, upTo } }).up();
  await stack.set(await addressesOf(simulator)).up();
  const state = await stack.state();
  // These name folders of the machine that records.
  for (const resource of state.deployment.resources) {
    delete resource.sourcePosition;
    delete resource.stackTrace;
  }
  delete state.deployment.manifest.plugins;
  fs.writeFileSync(FIXTURES.at(-1), `${JSON.stringify(state, undefined, 1)}\n`);
  await simulator.stop();
}
