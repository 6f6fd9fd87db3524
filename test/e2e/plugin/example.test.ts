import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { QUICK } from "../../support/cluster";
import { expectNoLeak, freePort, simulate } from "../../support/e2e";
import { Stack } from "../../support/pulumi";
import { scratch } from "../../support/run";
import { EXECUTABLE } from "./support";

test("the YAML example runs after `pulumi package add`, whose schema Pulumi finds sound", async () => {
  const simulator = await simulate({ nodes: 2, osVersion: "v1.12.6", delays: QUICK });
  const folder = scratch();
  fs.cpSync("examples/yaml", folder, { recursive: true });
  const stack = await Stack.in(folder);
  await stack.must(["package", "add", EXECUTABLE]);

  const { pluginSchema } = await import("../../../sdk/plugin/schema");
  fs.writeFileSync(path.join(folder, "schema.json"), JSON.stringify(pluginSchema("1.0.0")));
  expect(await stack.must(["schema", "check", "schema.json"])).toBe("");

  const [controlPlane, worker] = simulator.addresses;
  const config = { controlPlane, worker, clusterEndpoint: `https://127.0.0.1:${await freePort()}`, health: "etcd" };
  const plain = Object.entries(config).flatMap(([key, value]) => ["--plaintext", `${key}=${value}`]);
  await stack.must(["config", "set-all", ...plain, "--secret", "registryPassword=example-Hunter2"]);
  await stack.up();
  for (const part of ["maxPods: 200", "example-Hunter2"]) expect(simulator.nodes[1].config).toContain(part);
  await expectNoLeak(stack, ["example-Hunter2"]);
});
