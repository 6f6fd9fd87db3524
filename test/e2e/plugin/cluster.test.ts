// A Cluster through its whole life, from a YAML program. Each test builds on the last.
import { beforeAll, expect, test } from "vitest";
import { QUICK } from "../../support/cluster";
import { expectNoLeak, freePort, secretsIn, simulate } from "../../support/e2e";
import { changesAmong, yamlStack } from "./support";

const PASSWORDS = ["first-Hunter2-value", "second-Hunter2-value"];
const SECRET = { ciphertext: expect.any(String) };

let simulator, stack, bundle, cp, first, second;
const settings = { name: "prod", swappiness: "10" };

function write(changes = {}) {
  const { name, swappiness, nodes, options, clusterEndpoint } = Object.assign(settings, changes);
  const machine = {
    sysctls: { "vm.swappiness": swappiness },
    nodeAnnotations: { shown: "visible", hidden: "${password}" },
  };
  const properties = {
    clusterName: "prod",
    clusterEndpoint,
    talosVersion: "v1.12",
    kubernetesVersion: "1.33.4",
    health: "etcd",
    onDestroy: "reset",
    settle: "0s",
    base: { patches: [{ machine }, "machine: { nodeLabels: { from: text } }", { file: "label.yaml" }] },
    nodes,
  };
  return stack.write({
    resources: { cluster: { type: "talos-fleet:Cluster", name, properties, options } },
    outputs: { secrets: "${cluster.secrets}", config: '${cluster.configs["cp-1"]}' },
  });
}

beforeAll(async () => {
  simulator = await simulate({ nodes: 3, osVersion: "v1.12.6", delays: QUICK });
  [cp, first, second] = simulator.nodes;
  stack = await yamlStack(simulator, { "label.yaml": "machine: { nodeAnnotations: { from: file } }" });
  await stack.setPassword(PASSWORDS[0]);
  write({
    clusterEndpoint: `https://127.0.0.1:${await freePort()}`,
    nodes: {
      "cp-1": { type: "controlplane", hostname: "cp-1", node: cp.address },
      "w-1": { hostname: "w-1", node: first.address },
      "w-2": { hostname: "w-2", node: second.address },
    },
  });
});

test("is previewed with its unknowns and masks, and created with one bootstrap", async () => {
  const output = await stack.must(["up", "--yes"]);
  expect(output).toContain("3 nodes (cp-1, w-1, w-2):");
  expect(output).toMatch(/machine\.token.*\[unknown\]/);
  expect(output).toMatch(/nodeAnnotations.*hidden: \[secret\], shown: "visible"/);
  for (const run of output.split("Updating (test)")) expect(run).toMatch(/warning: .*w-2.* no fingerprint is set/);
  expect(simulator.find({ type: "bootstrap" })).toHaveLength(1);
  for (const part of [PASSWORDS[0], "from: text", "from: file"]) expect(second.config).toContain(part);
  const outputs = await stack.outputs();
  expect(outputs.config).toBe(cp.config);
  bundle = outputs.secrets;
});

test("previews a changed field, fails at an unhealthy node within customTimeouts, and resumes", async () => {
  await stack.setPassword(PASSWORDS[1]);
  write({ swappiness: "1" });
  const preview = await stack.preview("--diff");
  expect(preview).toMatch(/vm\.swappiness.*"10" => "1"/);
  expect(preview).toMatch(/nodeAnnotations\.hidden.*\[secret.* => \[secret/);
  expect(preview).not.toContain("nodeAnnotations.shown");

  first.inject({ unhealthy: { kubelet: "broken" } });
  const failed = await write({ options: { customTimeouts: { update: "8s" } } }).record((stack) => stack.upFails());
  expect(failed.output).toMatch(/w-1 .*kubelet/);
  expect(failed.output).not.toMatch(/^\s+at .*\.js:\d+/m);
  expect(failed.nodes("apply")).toEqual([cp.address, first.address]);
  const { resources } = (await stack.state()).deployment;
  const halfDone = resources.find(({ urn }) => urn.endsWith("ConfigApply::prod-w-1"));
  expect(halfDone.initErrors).toHaveLength(1);
  expect(halfDone.outputs).toMatchObject({ access: SECRET, identity: SECRET });

  write({ options: undefined });
  first.heal();
  expect((await stack.record((stack) => stack.up())).nodes("apply")).toEqual([second.address]);
  expect(simulator.nodes.map(({ config }) => config.includes(PASSWORDS[1]))).toEqual([true, true, true]);
});

test("shows a hand edit after a refresh, and undoes it", async () => {
  first.editConfig((text) => text.replace("shown: visible", "shown: edited"));
  const { output, nodes } = await stack.record((stack) => stack.must(["up", "--yes", "--refresh"]));
  expect(output).toMatch(/nodeAnnotations\.shown.*"edited" => "visible"/);
  expect(nodes("apply")).toEqual([first.address]);
});

test("changes no machine when a node is renamed", async () => {
  const { "w-1": renamed, ...others } = settings.nodes;
  expect(
    changesAmong((await write({ nodes: { ...others, web: renamed } }).record((stack) => stack.up())).events),
  ).toEqual([]);
});

test("wipes a dropped node, but not while the Cluster is protected", async () => {
  const { "w-2": _, ...nodes } = settings.nodes;
  const { output, events } = await write({ nodes, options: { protect: true } }).record((stack) => stack.upFails());
  expect(output).toMatch(/w-2.* is protected/);
  expect(changesAmong(events)).toEqual([]);
  expect((await write({ options: undefined }).record((stack) => stack.up())).nodes("reset")).toEqual([second.address]);
});

test("refuses a new name that would lose the CA, and takes one with an alias", async () => {
  const { output, events } = await write({ name: "renamed" }).record((stack) => stack.mustFail(["up", "--yes"]));
  expect(output).toMatch(/another CA.*give it its old name again/);
  expect(output).not.toMatch(/^\s+at .*\.js:\d+/m);
  const aliases = ["urn:pulumi:test::test::talos-fleet:index:Cluster::prod"];
  const renamed = await write({ options: { aliases } }).record((stack) => stack.up());
  expect(changesAmong([...events, ...renamed.events])).toEqual([]);
  expect((await stack.outputs()).secrets).toBe(bundle);
});

test("wipes its machines when it is destroyed, and has shown and stored no secret", async () => {
  const { nodes } = await stack.record((stack) => stack.destroy());
  expect(nodes("reset").sort()).toEqual([cp.address, first.address].sort());
  await expectNoLeak(stack, [...PASSWORDS, ...secretsIn(bundle)]);
});
