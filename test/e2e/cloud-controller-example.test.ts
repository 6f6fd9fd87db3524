import fs from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";
import { freePort, simulate } from "../support/e2e";
import { Stack } from "../support/pulumi";

test("the example takes blank machines to initialised Nodes in one `up`", async () => {
  const simulator = await simulate({ nodes: 2, kubernetes: true });
  // A kubelet that waits for its cloud controller tells Talos nothing of its pods.
  for (const node of simulator.nodes) node.inject({ noStaticPodStatus: true });
  const source = fs.readFileSync("examples/cloud-controller/index.ts", "utf8");
  const program = ts.transpile(source, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 });
  const stack = await Stack.create(`{${program}}`);
  const [controlPlane, worker] = simulator.addresses;
  const config = { controlPlane, worker, clusterEndpoint: `https://127.0.0.1:${await freePort()}`, atDeployTime: true };
  await stack.must([
    "config",
    "set-all",
    ...Object.entries(config).map(([key, value]) => `--plaintext=${key}=${value}`),
  ]);
  await stack.must(["up", "--yes"]);

  const { items } = await simulator.kubernetes[0].api.client.list("/api/v1/nodes");
  expect(items.map(({ spec }) => spec.providerID)).toEqual(simulator.nodes.map(({ uuid }) => `metal://${uuid}`));
  expect(items.map(({ spec }) => spec.podCIDR).sort()).toEqual(["10.244.0.0/24", "10.244.1.0/24"]);
  expect(JSON.stringify(items.map(({ spec }) => spec.taints))).not.toContain("uninitialized");
});
