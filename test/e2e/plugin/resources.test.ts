// The single resources and a look-up, from a YAML program. Each test builds on the last.
import { beforeAll, expect, test } from "vitest";
import { QUICK } from "../../support/cluster";
import { expectNoLeak, freePort, secretsIn, simulate } from "../../support/e2e";
import { changesAmong, yamlStack } from "./support";

const PASSWORD = "lone-Hunter2-value";

let simulator, stack, bundle, clusterEndpoint, cp, worker;

function write({ secretsName = "secrets", workerName = "worker", options = {} } = {}) {
  const resource = (type, properties, more) => ({
    type: `talos-fleet:${type}`,
    properties: { secrets: "${secrets.text}", ...properties },
    ...more,
  });
  const configuration = (machineType) =>
    resource("MachineConfiguration", {
      clusterName: "lone",
      clusterEndpoint,
      machineType,
      talosVersion: "v1.12",
      kubernetesVersion: "1.33.4",
      installDisk: "${disks[0].devPath}",
      patches: [{ machine: { nodeAnnotations: { hidden: "${password}" } } }],
    });
  const apply = (config, { address }, more) =>
    resource("ConfigApply", { configuration: `\${${config}}`, node: address, onDestroy: "reset" }, more);
  const query = { node: simulator.addresses[2], selector: "disk.transport == 'nvme'" };
  const getDisks = { function: "talos-fleet:getDisks", arguments: query, return: "disks" };
  return stack.write({
    variables: { disks: { "fn::invoke": getDisks } },
    resources: {
      secrets: { type: "talos-fleet:ClusterSecrets", name: secretsName, properties: { talosVersion: "v1.12" } },
      workerConfig: configuration("worker"),
      worker: apply("workerConfig", worker, { name: workerName, options }),
      cpConfig: configuration("controlplane"),
      cp: apply("cpConfig", cp, { options: { dependsOn: ["${workerConfig}"] } }),
      bootstrap: resource("Bootstrap", { secrets: "${secrets}", controlPlanes: ["${cp.node}"] }),
      health: resource(
        "Health",
        // A null may stand before an Output.
        { controlPlanes: ["${cp.node}"], level: "etcd", triggers: [null, "${cp.runningVersion}"] },
        { options: { dependsOn: ["${bootstrap}"] } },
      ),
      talosconfig: resource("Talosconfig", { clusterName: "lone", endpoints: ["${cp.node}"] }),
    },
    outputs: { secrets: "${secrets.text}", version: "${cp.runningVersion}", talosconfig: "${talosconfig.text}" },
  });
}

beforeAll(async () => {
  simulator = await simulate({ nodes: 3, osVersion: "v1.12.6", delays: QUICK });
  [cp, worker] = simulator.nodes;
  clusterEndpoint = `https://127.0.0.1:${await freePort()}`;
  stack = await yamlStack(simulator);
  await stack.setPassword(PASSWORD);
});

test("a worker is configured after the control plane with its secrets, though the program has it first", async () => {
  const { output, nodes } = await write().record((stack) => stack.must(["up", "--yes"]));
  expect(nodes("apply")).toEqual([cp.address, worker.address]);
  expect(output).toMatch(/step:ConfigApply \(worker\):\n[^]*machine\.type: "worker"/);
  expect(worker.config).toContain("disk: /dev/nvme0n1");
  const outputs = await stack.outputs();
  expect(outputs).toMatchObject({ version: "v1.12.6", talosconfig: expect.stringContaining(cp.address) });
  bundle = outputs.secrets;
});

test("a renamed ClusterSecrets fails the preview, where the new secrets are still unknown", async () => {
  expect(await write({ secretsName: "other" }).previewFails()).toContain("the config is given new secrets");
});

test("a renamed ConfigApply keeps its machine, and so does a retained one when the stack is destroyed", async () => {
  write({ workerName: "renamed", options: { retainOnDelete: true } });
  expect(changesAmong((await stack.record((stack) => stack.up())).events)).toEqual([]);
  expect((await stack.record((stack) => stack.destroy())).nodes("reset")).toEqual([cp.address]);
  await expectNoLeak(stack, [PASSWORD, ...secretsIn(bundle)]);
});
