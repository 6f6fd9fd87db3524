import { expect, test } from "vitest";
import { LocalStack } from "../../support/local-stack";
import { nodeOf, UNINITIALIZED } from "./objects";
import { NODES, simulateMachines, useControllerCluster } from "./support";

const cluster = useControllerCluster();

test("CloudNodes carries a changed transformation to an initialised Node, or fails", async () => {
  const { simulator, talosconfig } = await simulateMachines();
  const settings = { kubeconfig: cluster.kubeconfig, talosconfig, nodes: ["a"], controllers: ["cloud-node"] };
  const stack = new LocalStack(`new talos.CloudNodes("cloud", settings);`, settings);
  const using = (rule, timeout = 120) => stack.set({ cloudConfig: { transformations: [rule] }, timeout });
  const theirs = { key: "theirs", effect: "NoSchedule" };
  await cluster.add(nodeOf("a", { ip: "127.0.0.1", taints: [UNINITIALIZED, theirs] }));
  const first = { labels: { old: "1", edited: "1" }, annotations: { old: "1" }, taints: { old: "NoSchedule" } };
  await using({ ...first, platformMetadata: { Zone: "rack-1" } }).up();
  await cluster.admin.patch(`${NODES}/a`, { metadata: { labels: { edited: "by-hand" } } });

  const second = { labels: { new: "2" }, taints: { new: "x:NoSchedule" }, platformMetadata: { Zone: "rack-2" } };
  expect(await using(second).preview()).toContain("cloud will run the controllers for a");
  await using(second).up();
  const node = await cluster.node("a");
  expect(node.metadata.labels).toMatchObject({ new: "2", edited: "by-hand", "topology.kubernetes.io/zone": "rack-2" });
  expect([node.metadata.labels.old, node.metadata.annotations.old]).toEqual([undefined, undefined]);
  expect(node.spec.taints.filter(({ key }) => !key.includes("/"))).toEqual([
    theirs,
    { key: "new", value: "x", effect: "NoSchedule" },
  ]);

  expect(await using({ platformMetadata: { ProviderID: "metal://other" } }).upFails()).toContain(
    "provider ID metal://other, but it has talos://metal/127.0.0.1",
  );
  simulator.nodes[0].powerOff();
  expect(await using(first, 1).upFails()).toContain("Node a: ");
  expect(await cluster.node("a")).toEqual(node);
});
