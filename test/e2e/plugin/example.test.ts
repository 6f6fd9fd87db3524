import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { QUICK } from "../../support/cluster";
import { expectNoLeak, freePort, simulate } from "../../support/e2e";
import { Stack } from "../../support/pulumi";
import { scratch } from "../../support/run";
import { FOLDER } from "./support";

test("the YAML example runs after `pulumi package add` of the executable, whose schema Pulumi finds sound", async () => {
  const simulator = await simulate({ nodes: 2, osVersion: "v1.12.6", delays: QUICK });
  const folder = scratch();
  fs.cpSync("examples/yaml", folder, { recursive: true });
  const stack = await Stack.in(folder, { env: { PATH: [FOLDER, process.env.PATH].join(path.delimiter) } });
  const executable = path.join(FOLDER, "pulumi-resource-talos-fleet");
  await stack.must(["package", "add", executable]);

  const { stdout: schema } = await stack.pulumi(["package", "get-schema", executable]);
  expect(JSON.parse(schema).resources["talos-fleet:index:Cluster"]).toMatchObject({
    inputProperties: { workerBatchSize: { default: 1, description: expect.stringContaining("at once") } },
    properties: { kubeconfig: { secret: true } },
  });
  fs.writeFileSync(path.join(folder, "schema.json"), schema);
  expect(await stack.must(["schema", "check", "schema.json"])).toBe("");

  const [controlPlane, worker] = simulator.addresses;
  const config = { controlPlane, worker, clusterEndpoint: `https://127.0.0.1:${await freePort()}`, health: "etcd" };
  const plain = Object.entries(config).flatMap(([key, value]) => ["--plaintext", `${key}=${value}`]);
  await stack.must(["config", "set-all", ...plain, "--secret", "registryPassword=example-Hunter2"]);
  await stack.up();
  for (const part of ["maxPods: 200", "example-Hunter2"]) expect(simulator.nodes[1].config).toContain(part);
  expect((await stack.outputs()).workerVersion).toBe("v1.12.6");
  await expectNoLeak(stack, ["example-Hunter2"]);
});
