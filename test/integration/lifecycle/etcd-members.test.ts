import { expect, test } from "vitest";
import { QUICK } from "../../support/cluster";
import { LocalStack } from "../../support/local-stack";
import { generateCluster, simulate } from "../../support/nodes";

const PROGRAM = `
const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.12", existing: settings.existing });
const args = { secrets, controlPlanes: settings.controlPlanes, timeout: 60 };
new talos.EtcdMembers("etcd", args, { dependsOn: new talos.Bootstrap("etcd", args) });`;

/** Three control planes that booted from user data, as Cluster API's do. */
async function running() {
  const { controlPlane: config } = await generateCluster();
  const simulator = await simulate({
    osVersion: "v1.12.6",
    delays: QUICK,
    nodes: [{ config }, { config }, { config }],
  });
  const stack = new LocalStack(PROGRAM, { existing: config, controlPlanes: simulator.addresses }, { simulator });
  await stack.up();
  const list = (...nodes) => stack.set({ controlPlanes: nodes.map(({ address }) => address) });
  const membersOf = (node) => node.etcdMembers.map(({ hostname }) => hostname).sort();
  return { simulator, list, membersOf, add: () => simulator.addNode({ config }) };
}
const namesOf = (...nodes) => nodes.map(({ hostname }) => hostname).sort();

test.each(["alive", "dead"])("a replaced control plane that is %s is out of etcd after one up", async (state) => {
  const { simulator, list, membersOf, add } = await running();
  const [old, ...kept] = simulator.nodes;
  if (state === "dead") old.powerOff();
  const wanted = [...kept, await add()];
  expect(await list(...wanted).preview()).toContain("etcd will take the former controlPlanes[0] out of etcd");
  expect(membersOf(kept[0])).toContain(old.hostname);

  await list(...wanted).up();
  expect(membersOf(kept[0])).toEqual(namesOf(...wanted));
  await list(...wanted).previewsNoChange();
  await list(...wanted).destroy();
  expect(membersOf(kept[0])).toEqual(namesOf(...wanted));
  expect(simulator.find({ type: "quorum-lost" })).toEqual([]);
});

test("a healthy member stays while one that is to stay is down, and leaves in the next up", async () => {
  const { simulator, list, membersOf } = await running();
  const [old, sick, well] = simulator.nodes;
  sick.powerOff();
  expect(await list(sick, well).upFails()).toContain(`${sick.address} does not answer`);
  expect(membersOf(well)).toHaveLength(3);
  sick.heal();
  await list(sick, well).up();
  expect(membersOf(well)).not.toContain(old.hostname);
});
