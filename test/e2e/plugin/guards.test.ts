// No flag wipes a wrong machine or loses the CA, in a YAML program either. Each test builds on the last.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { QUICK } from "../../support/cluster";
import { expectNoLeak, freePort, secretsIn, simulate } from "../../support/e2e";
import { talosFleet } from "../../support/run";
import { changesAmong, yamlStack, YES } from "./support";

const urnOf = (kind, name) => `urn:pulumi:test::test::talos-fleet:index:Cluster$talos-fleet:step:${kind}::${name}`;

let simulator, stack, bundle, program;
const cluster = {
  clusterName: "prod",
  talosVersion: "v1.12",
  kubernetesVersion: "1.33.4",
  health: "etcd",
  onDestroy: "reset",
  settle: "0s",
};

function write(changes, others = {}) {
  const resources = { prod: { type: "talos-fleet:Cluster", properties: Object.assign(cluster, changes) }, ...others };
  program = { resources, outputs: { secrets: "${prod.secrets}" } };
  return stack.write(program);
}

/** The output of a command that must change no machine. */
async function harmlessly(command) {
  const { output, events } = await stack.record(command);
  expect(changesAmong(events)).toEqual([]);
  return output;
}

beforeAll(async () => {
  simulator = await simulate({ nodes: 3, osVersion: "v1.12.6", delays: QUICK });
  const [cp, first, second] = simulator.addresses;
  stack = await yamlStack(simulator);
  const nodes = { "cp-1": { type: "controlplane", node: cp }, "w-1": { node: first }, "w-2": { node: second } };
  await write({ clusterEndpoint: `https://127.0.0.1:${await freePort()}`, nodes }).up();
  bundle = (await stack.outputs()).secrets;
});

test("a second stack is refused the machines", async () => {
  const second = (await yamlStack(simulator, {}, { name: "second" })).write(program);
  expect(await harmlessly(() => second.upFails())).toMatch(/belongs to the stack organization\/test\/test|another CA/);
});

test("a targeted delete of a renamed node's old name wipes nothing", async () => {
  const { "w-2": renamed, ...nodes } = cluster.nodes;
  write({ nodes: { ...nodes, "w-9": renamed } });
  await harmlessly(() => stack.up("--target", urnOf("ConfigApply", "prod-w-2"), "--target-dependents"));
  await harmlessly(() => stack.up());
});

test("replaced secrets are refused, and after --target-replace the error's steps bring the old ones back", async () => {
  const urn = urnOf("ClusterSecrets", "prod");
  expect(await harmlessly(() => stack.mustFail(["preview", "--replace", urn]))).toContain("other secrets");
  await stack.up("--target-replace", urn);
  const [, id] = /talos-fleet secrets (\w{12}) --out/.exec(
    await harmlessly(() => stack.upFails("--continue-on-error")),
  );
  const { stdout: input } = await stack.pulumi(["stack", "export", "--show-secrets"]);
  const out = path.join(stack.folder, "secrets.yaml");
  expect(await talosFleet(["secrets", id, "--out", out], { input })).toMatchObject({ code: 0 });
  expect(fs.readFileSync(out, "utf8")).toBe(bundle);

  const properties = { talosVersion: "v1.12", existing: { file: "secrets.yaml" } };
  write({ secrets: "${adopted}" }, { adopted: { type: "talos-fleet:ClusterSecrets", properties } });
  await harmlessly(() => stack.up());
  expect((await stack.outputs()).secrets).toBe(bundle);
});

test("a node that moves to a Cluster of workers with the same ClusterSecrets is not wiped", async () => {
  const { "w-9": moved, ...nodes } = cluster.nodes;
  const properties = { ...cluster, nodes: { "w-9": moved }, externalControlPlanes: [nodes["cp-1"].node] };
  // A destroy takes its limit from the state, so this one is for the next test.
  const options = { customTimeouts: { delete: "3s" } };
  const pool = { type: "talos-fleet:Cluster", properties, options };
  write({ nodes }, { adopted: program.resources.adopted, pool });
  program.resources.prod.options = options;
  await harmlessly(() => stack.write(program).up());
});

test("a destroy that reaches no machine fails and keeps the CA", async () => {
  for (const node of simulator.nodes) node.inject({ unreachable: "reset" });
  const output = await stack.mustFail(["destroy", ...YES, "--continue-on-error"]);
  expect(output).toContain("no machine of the cluster answers");
  const { resources } = (await stack.state()).deployment;
  expect(resources.filter(({ type }) => type === "talos-fleet:step:ClusterSecrets")).toHaveLength(1);
  await expectNoLeak(stack, secretsIn(bundle));
});
