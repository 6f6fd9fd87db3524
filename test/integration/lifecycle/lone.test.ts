// ConfigApplys outside a Cluster have the same guards as those inside.
import { expect, test } from "vitest";
import { QUICK, someSecrets } from "../../support/cluster";
import { during, simulate } from "../../support/e2e";
import { LocalStack } from "../../support/local-stack";

function program({ talos, settings, exports }) {
  const { existing, nodes, talosVersion, kubernetesVersion, patches, apply } = settings;
  const secrets = new talos.ClusterSecrets("s", { talosVersion, existing });
  const common = {
    secrets,
    clusterName: "c",
    clusterEndpoint: "https://127.0.0.1:6443",
    talosVersion,
    kubernetesVersion,
    patches,
  };
  const controlPlanes = [];
  for (const [name, node] of Object.entries(nodes)) {
    const machineType = name.startsWith("cp") ? "controlplane" : "worker";
    const configuration = new talos.MachineConfiguration(name, {
      ...common,
      machineType,
      hostname: name,
      ...settings[name],
    });
    const machine = new talos.ConfigApply(name, { secrets, configuration, node, timeout: "60s", ...apply });
    if (machineType === "controlplane") controlPlanes.push(machine.node);
    exports[name] = machine.pending;
  }
  new talos.Bootstrap("b", { secrets, controlPlanes });
}

async function running(names, { osVersion = "v1.12.6", ...settings } = {}) {
  const simulator = await simulate({ nodes: names.length, osVersion, delays: QUICK });
  const nodes = Object.fromEntries(names.map((name, index) => [name, simulator.addresses[index]]));
  const all = {
    existing: await someSecrets(),
    nodes,
    talosVersion: osVersion.slice(0, 5),
    kubernetesVersion: "1.33.4",
    ...settings,
  };
  const stack = new LocalStack(program, all, { simulator });
  await stack.up();
  await simulator.settled();
  return { simulator, stack, nodes };
}

const THREE = ["cp-1", "cp-2", "cp-3"];
const env = (value) => ({ patches: [{ machine: { env: { MODE: value } } }] });

test("three control planes that need a reboot go one at a time, and none while another is dead", async () => {
  const { simulator, stack } = await running(THREE);
  const { events } = await during(simulator, () => stack.set(env("a")).up());
  expect(events.map(({ type }) => type).filter((type) => /^(re)?boot$/.test(type))).toEqual(
    THREE.flatMap(() => ["reboot", "boot"]),
  );
  simulator.nodes[2].powerOff();
  const refused = await during(simulator, () => stack.set(env("b")).upFails());
  expect(refused.output).toContain("without the loss of etcd's quorum");
  expect(refused.nodes("reboot")).toEqual([]);
  expect(simulator.find({ type: "quorum-lost" })).toEqual([]);
});

test("a control plane is not wiped while another is dead, and a destroy takes all out one by one", async () => {
  const { simulator, stack, nodes } = await running(THREE, { apply: { onDestroy: "reset" } });
  simulator.nodes[1].powerOff();
  const { "cp-3": _, ...two } = nodes;
  expect(await stack.set({ nodes: two }).upFails()).toContain("without the loss of etcd's quorum");
  simulator.nodes[1].heal();
  await simulator.settled();
  expect((await during(simulator, () => stack.destroy())).nodes("reset")).toHaveLength(3);
  expect(simulator.find({ type: "quorum-lost" })).toEqual([]);
});

test("a dead machine can be dropped, but a destroy that reaches none fails", async () => {
  const { simulator, stack, nodes } = await running([...THREE, "w-1"], { apply: { onDestroy: "reset" } });
  simulator.nodes.slice(2).forEach((node) => node.powerOff());
  await stack.set({ nodes: { "cp-1": nodes["cp-1"], "cp-2": nodes["cp-2"] } }).up();
  expect(simulator.nodes[0].etcdMembers).toHaveLength(2);
  simulator.nodes.forEach((node) => node.powerOff());
  expect(await stack.destroyFails()).toContain("no machine of the cluster answers");
  expect(stack.resources("ClusterSecrets")).toHaveLength(1);
});

test("a network change is tried by default", async () => {
  const { simulator, stack } = await running(["cp-1"]);
  const patches = [{ apiVersion: "v1alpha1", kind: "DHCPv4Config", name: "eth0" }];
  const { events } = await during(simulator, () => stack.set({ patches }).up());
  expect(events.map(({ mode }) => mode)).toEqual(["try", "no-reboot"]);
});

test("a worker follows its control plane to a new Kubernetes, and cannot go ahead of it", async () => {
  const { simulator, stack } = await running(["w-1", "cp-1"]);
  expect(await stack.set({ "w-1": { kubernetesVersion: "1.34.1" } }).previewFails()).toContain(
    "newer than the API server",
  );
  const { events } = await during(simulator, () => stack.set({ kubernetesVersion: "1.34.1" }).previewAndUp());
  expect(events.filter(({ type }) => type === "apply").map(({ hostname }) => hostname)).toEqual(["cp-1", "w-1"]);
});

test("on Talos 1.14 a change that waits for a boot is pending until one, which a policy can ask for", async () => {
  const { simulator, stack } = await running(["cp-1"], { osVersion: "v1.14.0" });
  const file = (content) => ({
    patches: [{ machine: { files: [{ path: "/var/a", op: "create", permissions: 0o600, content }] } }],
  });
  await stack.set(file("a")).up();
  await stack.refresh({ expectNoChanges: true });
  expect([stack.outputs()["cp-1"], await stack.previewsNoChange()]).toEqual([
    true,
    expect.stringContaining("waits for a boot"),
  ]);
  simulator.nodes[0].reboot();
  await simulator.settled();
  expect((await during(simulator, () => stack.up())).events).toEqual([]);
  expect(stack.outputs()["cp-1"]).toBe(false);

  await stack.set(file("b")).up();
  expect(
    (await during(simulator, () => stack.set({ apply: { onReboot: "reboot" } }).up())).nodes("reboot"),
  ).toHaveLength(1);
  expect(stack.outputs()["cp-1"]).toBe(false);
});

test("allowChanges on the MachineConfiguration or on the ConfigApply lets a change through", async () => {
  const { stack } = await running(["cp-1"]);
  const subnets = { podSubnets: ["10.200.0.0/16"] };
  expect(await stack.set({ "cp-1": subnets }).previewFails()).toContain('allowChanges: ["podSubnets"]');
  await stack.set({ "cp-1": { ...subnets, allowChanges: ["podSubnets"] } }).preview();
  await stack.set({ "cp-1": subnets, apply: { allowChanges: ["podSubnets"] } }).preview();
});

test("two resources with equal inputs each work on their own machines", async () => {
  const { simulator, stack, nodes } = await running(["cp-1", "w-1"]);
  simulator.nodes[1].powerOff();
  const checks = ({ talos, settings }) => {
    for (const [name, timeout] of [
      ["brief", 7],
      ["long", 40],
    ]) {
      new talos.Health(name, {
        secrets: settings.existing,
        controlPlanes: [nodes["cp-1"]],
        workers: [nodes["w-1"]],
        level: "talos",
        timeout,
      });
    }
  };
  const output = await new LocalStack(checks, stack.settings, { simulator }).upFails();
  expect(output.match(/timed out after \d+s/g)).toHaveLength(2);
  expect(Math.min(...output.match(/(?<=timed out after )\d+/g))).toBeLessThan(20);
});
