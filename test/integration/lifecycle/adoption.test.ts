import { expect, test } from "vitest";
import { Fleet, immediate } from "../../support/cluster";
import { simulate, during } from "../../support/e2e";
import { generateCluster } from "../../support/nodes";
import { LocalStack } from "../../support/local-stack";

test("a cluster that talosctl made is adopted untouched, and managed from then on", async () => {
  const { controlPlane, worker } = await generateCluster();
  const fleet = await Fleet.create([], { existing: controlPlane, kubernetesVersion: "1.34.1", osVersion: "v1.12.7" });
  const configs = { "cp-1": controlPlane, "cp-2": controlPlane, "cp-3": controlPlane, "w-1": worker };
  for (const [name, config] of Object.entries(configs)) {
    fleet.machines[name] = await fleet.simulator.addNode({ config, bootstrapped: name === "cp-2" });
    fleet.setNode(name, {
      type: config === worker ? "worker" : "controlplane",
      node: fleet.machines[name].address,
      data: config,
    });
  }
  // The configs name an older installer than the machines run, as they do after `talosctl upgrade`.
  expect((await fleet.up({ osVersion: undefined })).events).toEqual([]);
  await fleet.stack.refresh({ expectNoChanges: true });
  await fleet.stack.previewsNoChange();

  const { names } = await fleet.up(immediate("9"));
  expect(names("apply")).toEqual(Object.keys(configs));
  expect(names("upgrade")).toEqual([]);
  fleet.expectIntact();
});

test("a second stack joins its workers to the first one's control planes", async () => {
  const first = await Fleet.running(["cp-1"]);
  const worker = await first.simulator.addNode();
  const { nodes, existing, ...inventory } = first.stack.settings;
  const second = new LocalStack(
    `new talos.Cluster("pool", { ...settings, secrets: pulumi.secret(settings.secrets) });`,
    {
      ...inventory,
      secrets: existing,
      nodes: { "w-1": { node: worker.address } },
    },
    { simulator: first.simulator, name: "pool" },
  );
  expect(await second.previewFails()).toMatch(/has no control plane.*externalControlPlanes/);
  const { nodes: touched } = await during(first.simulator, () =>
    second.set({ externalControlPlanes: [nodes["cp-1"].node] }).up(),
  );
  expect(touched("apply")).toEqual([worker.address]);
});

test("one bad node fails the run before any machine is contacted, as does a hostname that two nodes share", async () => {
  const fleet = await Fleet.create(["cp-1", "w-1", "w-2"], { worker: { patches: ["machine:\n  kubelt: {}\n"] } });
  expect((await fleet.upFails()).output).toMatch(/line 2.*kubelt.*kubelet/);
  expect(Object.values(fleet.machines).map(({ connections }) => connections)).toEqual([0, 0, 0]);
  const patches = [{ machine: { network: { hostname: "same" } } }];
  expect(await fleet.stack.set({ worker: { patches } }).previewFails()).toMatch(/"w-1" has the hostname same too/);
});

test("Bootstrap and Health compose with ConfigApply, and Bootstrap waits for every control plane's answer", async () => {
  const { controlPlane } = await generateCluster();
  const simulator = await simulate({
    osVersion: "v1.12.6",
    nodes: [{ config: controlPlane }, { config: controlPlane }],
  });
  const stack = new LocalStack(
    `const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.12", existing: settings.existing });
     const common = { secrets, controlPlanes: settings.controlPlanes, timeout: settings.timeout };
     const bootstrap = new talos.Bootstrap(settings.name, common);
     new talos.Health("h", { ...common, level: "etcd" }, { dependsOn: bootstrap });`,
    { existing: controlPlane, controlPlanes: simulator.addresses, timeout: 30, name: "first" },
    { simulator },
  );
  simulator.nodes[1].powerOff();
  expect(await stack.upFails()).toMatch(/may hold an etcd already, and does not answer/);
  expect(simulator.find({ type: "bootstrap" })).toEqual([]);
  simulator.nodes[1].heal();
  await stack.set({ timeout: 60 }).up();

  simulator.nodes[0].replace({ config: controlPlane });
  await stack.set({ name: "again" }).up();
  expect(simulator.find({ type: "bootstrap" })).toHaveLength(1);
});

test("the first up on state that has a credential in clear takes it out, and touches no machine", async () => {
  const fleet = await Fleet.running(["cp-1"], { base: { machine: { env: { API_TOKEN: "tok-4f9a-unmarked" } } } });
  const resources = () => ["ConfigApply", "MachineConfiguration"].flatMap((kind) => fleet.stack.resources(kind));
  for (const stored of resources().flatMap(({ inputs, outputs }) => [inputs, outputs]))
    stored.view &&= stored.view.replace(/(?<="API_TOKEN":")[^"]*/, "tok-4f9a-unmarked");
  const views = () => resources().flatMap(({ inputs, outputs }) => [inputs.view, outputs.view]);
  expect(views().join()).toContain("tok-4f9a");
  const { output, events } = await fleet.record((stack) => stack.previewAndUp());
  expect(events).toEqual([]);
  expect([output, ...views()].join()).not.toContain("tok-4f9a");
});
