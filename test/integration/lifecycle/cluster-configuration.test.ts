import { once } from "node:events";
import net from "node:net";
import { pipeline } from "node:stream";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { connectKubernetes } from "../../../provider/clients/kubernetes";
import { Fleet, immediate, QUICK, someSecrets } from "../../support/cluster";
import { documentsOf, during, freePort, simulate } from "../../support/e2e";
import { startFactory } from "../../support/image-factory";
import { LocalStack } from "../../support/local-stack";

const INVENTORY = {
  clusterName: "prod",
  clusterEndpoint: "https://127.0.0.1:6443",
  talosVersion: "v1.12",
  osVersion: "v1.12.6",
  kubernetesVersion: "1.33.4",
  nodes: { "cp-1": { type: "controlplane", hostname: "cp-1" }, "w-1": { hostname: "w-1" } },
};
const POOLS = {
  classes: { gpu: { machine: { nodeLabels: { accelerator: "gpu" } } } },
  pools: { gpu: { classes: ["gpu"], machine: { sysctls: { "vm.swappiness": "1" } } } },
};

/** A program whose VMs are simulated nodes, each of which boots once, from its config. */
async function cloud(inventory = {}, { onBoot } = {}) {
  const simulator = await simulate({ nodes: 0, osVersion: "v1.12.6", delays: QUICK });
  const machines = {};
  const program = ({ pulumi, talos, settings, exports }) => {
    const configuration = new talos.ClusterConfiguration("prod", settings.inventory);
    const boot = (name) =>
      configuration.configs[name].apply(async (config) => {
        onBoot?.(name);
        return (machines[name] ??= await simulator.addNode({ config })).address;
      });
    const nodes = Object.keys(settings.inventory.nodes).map((name) => [name, { node: pulumi.unsecret(boot(name)) }]);
    const args = { configuration, nodes: Object.fromEntries(nodes), health: "etcd", settle: 0, timeout: 60 };
    const cluster = new talos.Cluster("prod", { ...args, ...settings.cluster });
    Object.assign(exports, { pools: cluster.pools, configs: cluster.configs });
    exports.areSecret = [configuration.configs["cp-1"], configuration.secrets, ...Object.values(cluster.pools)].map(
      pulumi.isSecret,
    );
  };
  const all = { ...INVENTORY, secrets: await someSecrets(), ...inventory };
  const stack = new LocalStack(program, { inventory: all }, { simulator });
  const change = (fields) => stack.set({ inventory: { ...all, ...fields } });
  return { simulator, machines, stack, change };
}

test("machines that boot from `configs` are bootstrapped and sent no config, and later changes are rolled", async () => {
  const { simulator, machines, stack, change } = await cloud();
  await stack.up();
  expect(simulator.find({ type: "apply" })).toEqual([]);
  expect(simulator.find({ type: "bootstrap" })).toMatchObject([{ node: machines["cp-1"].address }]);
  expect(stack.outputs().areSecret).toEqual([true, true]);
  await stack.previewsNoChange();

  const preview = await change(immediate("7")).preview();
  expect(preview.match(/vm\.swappiness/g)).toHaveLength(1);
  const { events } = await during(simulator, () => stack.up());
  const sent = events.filter(({ type }) => type === "apply").map(({ node }) => node);
  expect(sent).toEqual([machines["cp-1"].address, machines["w-1"].address]);
});

test("a machine from a pool's config joins, and the API is reached at `kubernetesEndpoint`", async () => {
  const kubernetesEndpoint = `https://127.0.0.1:${await freePort()}`;
  const fleet = await Fleet.running(["cp-1"], {
    kubernetes: true,
    clusterEndpoint: kubernetesEndpoint,
    program: `
      const { existing, ...args } = settings;
      const cluster = new talos.Cluster("prod", { ...args, secrets: existing });
      Object.assign(exports, { pools: cluster.pools, kubeconfig: cluster.kubeconfig });`,
    ...POOLS,
  });
  const { pools, kubeconfig } = fleet.stack.outputs();
  expect(documentsOf(pools.gpu)[0].machine).toMatchObject({
    type: "worker",
    nodeLabels: { accelerator: "gpu" },
    sysctls: { "vm.swappiness": "1" },
  });
  const scaled = await fleet.simulator.addNodes([{ config: pools.gpu }, { config: pools.gpu }]);
  const client = await connectKubernetes({ text: kubeconfig });
  onTestFinished(() => client.close());
  const names = async () => (await client.list("/api/v1/nodes")).items.map(({ metadata }) => metadata.name).sort();
  await expect.poll(names, { timeout: 120_000 }).toEqual(["cp-1", ...scaled.map(({ hostname }) => hostname)].sort());

  // Another way to the same server, as a public load balancer is.
  let connections = 0;
  const balancer = net.createServer((socket) => {
    connections++;
    const server = net.connect(Number(new URL(kubernetesEndpoint).port), "127.0.0.1");
    pipeline(socket, server, socket, () => undefined);
  });
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void balancer.close());
  const publicEndpoint = `https://127.0.0.1:${balancer.address().port}`;
  await fleet.up({ kubernetesEndpoint: publicEndpoint, ...immediate("7") });
  expect(connections).toBeGreaterThan(0);
  expect(parse(fleet.stack.outputs().kubeconfig).clusters[0].cluster.server).toBe(publicEndpoint);
  expect(fleet.machines["cp-1"].config).not.toContain(publicEndpoint);
});

test("a schematic is registered before a machine gets a config that names it", async () => {
  const { posted, failures, imageFactory } = await startFactory();
  failures.push(503);
  const seen = [];
  const pools = { gpu: { schematic: { extensions: ["gvisor"] } } };
  const worker = { schematic: { extensions: ["iscsi-tools"] } };
  const { stack } = await cloud({ imageFactory, worker, pools }, { onBoot: () => seen.push(posted.length) });
  await stack.up();
  expect(seen).toEqual([2, 2]);
  expect(stack.outputs().areSecret).toEqual([true, true, true]);
});

describe("a ClusterConfiguration alone", () => {
  const PROGRAM = `exports.pools = new talos.ClusterConfiguration("prod", settings).pools;`;
  const alone = async (settings) =>
    new LocalStack(PROGRAM, { ...INVENTORY, secrets: await someSecrets(), ...settings });

  test("contacts nothing, and says who registers its schematic", async () => {
    const { posted, imageFactory } = await startFactory();
    const stack = await alone({ imageFactory, nodes: {}, pools: { gpu: { schematic: { extensions: ["gvisor"] } } } });
    expect(await stack.up()).toContain("declare an ImageSchematic");
    expect([posted, Object.keys(stack.outputs().pools)]).toEqual([[], ["gpu"]]);
  });

  test("shows a pool's change in the preview", async () => {
    const stack = await alone(POOLS);
    await stack.up();
    expect(
      await stack.set({ classes: { gpu: { machine: { nodeLabels: { accelerator: "tpu" } } } } }).preview(),
    ).toMatch(/accelerator.*tpu/);
  });

  test.each([
    [{ pools: { gpu: { classes: ["gpus"] } }, classes: { gpu: {} } }, 'pools.gpu.classes[0]: there is no class "gpus"'],
    [{ pools: { gpu: { hostname: "gpu" } } }, "pools.gpu.hostname: there is no such key"],
    [{ pools: { gpu: { type: "controlplane" } } }, "pools.gpu.type: there is no such key"],
    [
      { pools: { gpu: { machine: { network: { hostname: "a" } } } } },
      "every machine of the pool would have the hostname a",
    ],
    [
      { pools: { gpu: { staticNetwork: { interface: "eth0", addresses: ["192.0.2.5/24"] } } } },
      "pools.gpu: every machine of the pool would have the address 192.0.2.5",
    ],
  ])("refuses %j", async (settings, message) => {
    expect(await (await alone(settings)).previewFails()).toContain(message);
  });
});

describe("the two halves", () => {
  /** What a preview of a Cluster over the nodes `cp-1` and `w-1` says, whether the program throws or a check fails. */
  async function said(cluster, inventory = () => ({})) {
    const secrets = await someSecrets();
    const program = ({ pulumi, talos }) => {
      try {
        const configuration = new talos.ClusterConfiguration("prod", { ...INVENTORY, secrets, ...inventory(pulumi) });
        const nodes = { "cp-1": { node: "127.0.0.1:1" }, "w-1": { node: "127.0.0.1:2" } };
        new talos.Cluster("prod", { configuration, nodes, offlinePreview: true, ...cluster });
      } catch (error) {
        thrown = error.message;
      }
    };
    let thrown;
    const { output } = await new LocalStack(program, {}).run("preview");
    return thrown ?? output;
  }
  const cp = { node: "127.0.0.1:1" };

  test.each([
    [{ nodes: { "cp-1": cp, w1: {} } }, /has no node "w1".*\s*.*did you mean "w-1"/],
    [{ nodes: { "cp-1": cp } }, /lacks "w-1"/],
    [{ nodes: { "cp-1": cp, "w-1": {} } }, /no address to reach it at \(node w-1\)/],
    [{ nodes: { "cp-1": cp, "w-1": cp } }, /node "cp-1" has the address 127.0.0.1 with port 1 too/],
    [{ nodes: { "cp-1": cp, "w-1": { node: "127.0.0.1:2", hostname: "w" } } }, /w-1.*hostname: there is no such key/],
    [{ additionalSans: ["a"] }, /additionalSans: cannot be given with `configuration`/],
    [{ secrets: "text" }, /secrets: cannot be given with `configuration`/],
    [{ configuration: {} }, /configuration: is not a ClusterConfiguration/],
    [{ kubernetesEndpoint: "api.example.com" }, /kubernetesEndpoint: .* is not a URL/],
    [{ kubernetesEndpoint: "https://api.example.com" }, /warning: kubernetesEndpoint: .* lack this host/],
  ])("a Cluster with %j says why", async (cluster, message) => {
    expect(await said(cluster)).toMatch(message);
  });

  test("a host among additionalSans gets no warning", async () => {
    const output = await said({ kubernetesEndpoint: "https://api.example.com" }, () => ({
      additionalSans: ["api.example.com"],
    }));
    expect(output).toContain("cp-1");
    expect(output).not.toContain("kubernetesEndpoint");
  });

  test("a ClusterConfiguration refuses what belongs to the Cluster", async () => {
    const output = await said({}, (pulumi) => ({ health: "etcd", nodes: { a: { node: pulumi.output("127.0.0.1") } } }));
    expect(output).toMatch(/health: is no argument of a ClusterConfiguration[^]*nodes.a.node: is no argument/);
  });
});

test("a Cluster takes additionalSans, for both APIs", async () => {
  const fleet = await Fleet.running(["cp-1"], { additionalSans: ["api.example.com"] });
  const [{ machine, cluster }] = documentsOf(fleet.machines["cp-1"].config);
  for (const names of [machine.certSANs, cluster.apiServer.certSANs]) expect(names).toContain("api.example.com");
});

describe("firstContact", () => {
  /** Nothing listens on a simulated node's own address, so only a control plane can reach it there. */
  const privately = (machine, through) => ({
    node: machine.ips[0],
    endpoint: through.address,
    firstContact: machine.address,
  });

  test("a Cluster configures a blank node there, and reaches it through its endpoint from then on", async () => {
    const fleet = await Fleet.create(["cp-1", "w-1"], { onDestroy: "reset" });
    const { "cp-1": controlPlane, "w-1": worker } = fleet.machines;
    fleet.setNode("cp-1", privately(controlPlane, controlPlane));
    fleet.setNode("w-1", privately(worker, controlPlane));
    await fleet.stack.preview();
    const { steps, warnings } = fleet.stack.plans["ConfigApply prod-w-1"];
    expect(steps.filter(({ possible }) => !possible)).toMatchObject([{ action: "configure" }]);
    expect(warnings.map(({ kind }) => kind)).not.toContain("silent");
    expect((await fleet.up()).names("apply")).toEqual(["cp-1", "w-1"]);
    await fleet.stack.previewsNoChange();
    expect((await fleet.up(immediate("7"))).names("apply")).toEqual(["cp-1", "w-1"]);
    await fleet.drop("w-1").up();
    await fleet.simulator.settled();
    expect(worker.state).toBe("maintenance");
    fleet.expectIntact();
  });

  test("so does a lone ConfigApply", async () => {
    const simulator = await simulate({ nodes: 1, osVersion: "v1.12.6", delays: QUICK });
    const [machine] = simulator.nodes;
    const { nodes, ...options } = INVENTORY;
    const program = `
      const { secrets, options, where } = settings;
      const configuration = new talos.MachineConfiguration("cp", { ...options, secrets, machineType: "controlplane" });
      new talos.ConfigApply("cp", { secrets, configuration, ...where, timeout: 60 });`;
    const settings = { secrets: await someSecrets(), options, where: privately(machine, machine) };
    await new LocalStack(program, settings, { simulator }).previewAndUp();
    expect(machine.state).toBe("configured");
  });
});
