// A ClusterConfiguration from an inventory file, and the Cluster that runs its machines, in a YAML program.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { QUICK } from "../../support/cluster";
import { expectNoLeak, freePort, secretsIn, simulate } from "../../support/e2e";
import { startFactory } from "../../support/image-factory";
import { yamlStack } from "./support";

const PASSWORD = "inventory-Hunter2-value";

const INVENTORY = `
clusterName: prod
clusterEndpoint: \${values.endpoint}
talosVersion: v1.12
osVersion: v1.12.6
kubernetesVersion: 1.33.4
imageFactory: \${values.factory}
base:
  machine: { nodeAnnotations: { hidden: "\${values.password}", shown: visible } }
nodes:
  cp-1: { type: controlplane, hostname: cp-1 }
pools:
  spot: { schematic: { extensions: [siderolabs/gvisor] } }
`;

test("renders user data, rolls it out, tells of its progress, and saves etcd before the wipe", async () => {
  const simulator = await simulate({ nodes: 1, osVersion: "v1.12.6", delays: QUICK });
  const [cp] = simulator.nodes;
  const { imageFactory: factory, posted } = await startFactory();
  const stack = await yamlStack(simulator, { "inventory.yaml": INVENTORY });
  await stack.setPassword(PASSWORD);
  const inventoryValues = { endpoint: `https://127.0.0.1:${await freePort()}`, factory, password: "${password}" };
  const finalPatches = [
    { machine: { nodeAnnotations: { until: "${early.expiresAt}" } } },
    { format: "merge", patch: "machine: { features: { kubePrism: null } }" },
  ];
  const program = {
    resources: {
      secrets: { type: "talos-fleet:ClusterSecrets", properties: { talosVersion: "v1.12" } },
      early: { type: "talos-fleet:Talosconfig", properties: { secrets: "${secrets}", clusterName: "prod" } },
      configuration: {
        type: "talos-fleet:ClusterConfiguration",
        properties: { secrets: "${secrets}", inventory: "inventory.yaml", inventoryValues, finalPatches },
      },
      prod: {
        type: "talos-fleet:Cluster",
        properties: {
          configuration: "${configuration}",
          nodes: { "cp-1": { node: cp.address } },
          health: "etcd",
          onDestroy: "reset",
          backup: { directory: "snapshots" },
        },
      },
    },
    outputs: {
      secrets: "${prod.secrets}",
      configs: "${configuration.configs}",
      pools: "${prod.pools}",
      nodes: "${prod.nodes}",
    },
  };

  const [preview] = (await stack.write(program).must(["up", "--yes"])).split("Updating (test)");
  expect(preview).toMatch(/nodeAnnotations.*hidden: \[secret\], shown: "visible", until: \[unknown\]/);
  expect(preview).not.toContain("declare an ImageSchematic");
  expect(posted.map(({ body }) => body)).toEqual([expect.stringContaining("siderolabs/gvisor")]);
  const { secrets, configs, pools, nodes } = await stack.outputs();
  expect(configs).toEqual({ "cp-1": cp.config });
  expect(cp.config).toContain(PASSWORD);
  expect(cp.config).not.toContain("kubePrism");
  expect(pools).toEqual({ spot: expect.stringContaining("type: worker") });
  expect(nodes).toEqual({
    "cp-1": { address: cp.address, type: "controlplane", nodeName: "cp-1", runningVersion: "v1.12.6", pending: false },
  });
  await stack.previewsNoChange();

  // The secrets are finished before the plugin hears of the pool, so they cannot stop at a stage by themselves.
  const { properties } = program.resources.secrets;
  properties.rotateCAs = { talos: 1 };
  expect(await stack.write(program).previewFails()).toMatch(/would skip a stage of the rotation.*upTo/);
  properties.rotateCAs.upTo = "accept";
  expect(await stack.write(program).preview()).toMatch(/machine\.acceptedCAs/);

  expect(await stack.destroy()).toMatch(/saved a snapshot of etcd .* from cp-1/);
  expect(fs.readdirSync(path.join(stack.folder, "snapshots"))).toHaveLength(1);
  await expectNoLeak(stack, [PASSWORD, ...secretsIn(secrets)]);
});
