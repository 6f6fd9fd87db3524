import { expect, test } from "vitest";
import { Stack } from "../support/pulumi";
import { nodeOf, UNINITIALIZED } from "../integration/controllers/objects";
import { NODES, simulateMachines, useControllerCluster } from "../integration/controllers/support";

const cluster = useControllerCluster();
const fresh = (name) => nodeOf(name, { ip: "127.0.0.1", taints: [UNINITIALIZED] });

const PROGRAM = `
exports.status = new talos.CloudNodes("cloud", settings).status;
if (Object.keys(require.cache).some((file) => file.includes("@pulumi/kubernetes"))) throw new Error("loaded");
`;

test("with the real engine, declared Nodes are set up, and a refresh notices one that registered anew", async () => {
  const { talosconfig } = await simulateMachines();
  const { kubeconfig } = cluster;
  const stack = await Stack.create(PROGRAM, { kubeconfig, talosconfig, nodes: ["a", "B"], timeout: 1 });
  expect(await stack.previewFails()).toContain('"B" is no Node\'s name');

  await cluster.add(fresh("a"), fresh("undeclared"));
  stack.set({ nodes: ["a", "b"], controllers: ["cloud-node", "node-ipam"] });
  expect(await stack.upFails()).toContain("Node b: has not registered");
  await cluster.add(fresh("b"));
  await stack.set({ timeout: "2m" }).up();
  const first = await cluster.node("b");
  expect((await stack.outputs()).status.b).toEqual({
    uid: first.metadata.uid,
    providerID: "talos://metal/127.0.0.1",
    podCIDRs: ["10.244.1.0/24"],
  });
  expect((await cluster.node("undeclared")).spec.taints).toContainEqual(UNINITIALIZED);
  await stack.preview("--refresh", "--expect-no-changes");

  await cluster.admin.request("DELETE", `${NODES}/b`);
  await cluster.add(fresh("b"));
  await stack.refresh();
  expect(await stack.preview()).toContain("cloud will run the controllers for b");
  await stack.up();
  expect((await cluster.node("b")).spec).toMatchObject({ providerID: first.spec.providerID, podCIDR: "10.244.1.0/24" });

  await cluster.api.suspend();
  expect(await stack.refresh().finally(() => cluster.api.resume())).toContain("their state is kept");
  const exposed = JSON.stringify(await stack.state()) + stack.transcript;
  for (const text of [kubeconfig, talosconfig]) expect(exposed).not.toContain(/key(?:-data)?: (\S+)/.exec(text)[1]);
  await stack.destroy();
  expect(await cluster.nodes()).toHaveLength(3);
});
