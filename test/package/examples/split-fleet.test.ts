import { expect, test } from "vitest";
import { localBackend } from "../../../scripts/tools/local-backend.mjs";
import { documentsOf, during, expectNoLeak, freePort, secretsIn, simulate, talosctlFor } from "../../support/e2e";
import { Stack } from "../../support/pulumi";
import { scratch } from "../../support/run";
import { installExample } from "./support";

test("a pool in a stack of its own joins the control planes' cluster, and leaves without touching them", async () => {
  const simulator = await simulate({ nodes: 3, osVersion: "v1.12.6" });
  const [controlPlane, ...workers] = simulator.nodes.map(({ address }) => address);
  const env = localBackend(scratch());
  async function deploy(project, config) {
    const stack = await Stack.in(await installExample(`split-fleet/${project}`), { env });
    const settings = Object.entries(config).flatMap(([key, value]) => ["--plaintext", `${key}=${value}`]);
    await stack.must(["config", "set-all", ...settings]);
    await stack.up();
    return stack;
  }

  const first = await deploy("control-plane", {
    endpoint: `https://127.0.0.1:${await freePort()}`,
    health: "etcd",
    nodes: JSON.stringify({ "cp-1": controlPlane }),
  });
  const pool = await deploy("workers", {
    controlPlaneStack: "organization/split-fleet-control-plane/test",
    nodes: JSON.stringify({ "worker-1": workers[0], "worker-2": workers[1] }),
  });

  const { talosconfig, secrets } = await first.outputs();
  for (const worker of workers) {
    const [{ machine }] = documentsOf(await talosctlFor(talosconfig, worker).config());
    expect(machine).toMatchObject({ type: "worker", nodeLabels: { "example.com/pool": "test" } });
  }
  expect(await pool.resources("ClusterSecrets")).toEqual([]);
  await pool.previewsNoChange();
  await expectNoLeak(pool, secretsIn(secrets));

  const { nodes } = await during(simulator, () => pool.destroy());
  expect(nodes("reset").sort()).toEqual(workers.toSorted());
});
