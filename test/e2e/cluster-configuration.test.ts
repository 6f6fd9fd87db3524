// What only the engine and a program's own process can show: aliases, and arguments that wait for each other.
import { expect, test } from "vitest";
import { Fleet } from "../support/cluster";
import { Stack } from "../support/pulumi";

const EITHER_FORM = `
const { configurationName, existing, health, timeout, settle, ...inventory } = settings;
const options = { health, timeout, settle, onDestroy: "reset" };
const nodes = (pick) => Object.fromEntries(Object.entries(inventory.nodes).map(([name, node]) => [name, pick(node)]));
const configuration =
  configurationName && new talos.ClusterConfiguration(configurationName, { ...inventory, nodes: nodes(({ node, ...rest }) => rest) });
const args = configuration ? { configuration, nodes: nodes(({ node }) => ({ node })) } : inventory;
const cluster = new talos.Cluster("prod", { ...args, ...options });
Object.assign(exports, { secrets: cluster.secrets, kubeconfig: cluster.kubeconfig, configs: cluster.configs });`;

test("a stack moves to a ClusterConfiguration of the same name, keeps its secrets and touches no machine", async () => {
  const fleet = await Fleet.running(["cp-1", "w-1"], { engine: true, program: EITHER_FORM });
  const before = await fleet.stack.outputs();

  const refusal = await fleet.stack.set({ configurationName: "other" }).previewFails();
  expect(refusal).toContain("other secrets than its machines were configured with");

  const { events } = await fleet.up({ configurationName: "prod" });
  expect(events).toEqual([]);
  expect(await fleet.stack.outputs()).toEqual(before);
  await fleet.stack.previewsNoChange();
});

test("a VM that takes a Cluster's configs and gives it its address is an error that says what to do", async () => {
  const stack = await Stack.create(`
    const [address, giveAddress] = pulumi.deferredOutput();
    const cluster = new talos.Cluster("prod", {
      clusterName: "prod",
      clusterEndpoint: "https://127.0.0.1:6443",
      talosVersion: "v1.12",
      kubernetesVersion: "1.33.4",
      nodes: { "cp-1": { type: "controlplane", node: address } },
    });
    giveAddress(cluster.configs["cp-1"].apply(() => "127.0.0.1:1"));`);
  const output = await stack.previewFails();
  expect(output).toMatch(/nodes\S*cp-1\S*\.node: never gets a value/);
  expect(output).toContain("take user data from a ClusterConfiguration");
});
