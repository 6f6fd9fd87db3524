import { expect, test } from "vitest";
import { failure } from "../../support/nodes";
import { connect, controlPlane, RUNNING, start, worker } from "./support";

test("an interceptor sees each call on the node that it is for, until it is ended", async () => {
  const { simulator, node: endpoint } = await start([RUNNING, { config: worker }]);
  const node = simulator.nodes[1];
  const seen = [];
  const end = simulator.intercept((call) => void seen.push({ ...call, meta: node.meta[14] }));
  await connect(node, { endpoint }).writeMeta(14, "mark");
  await connect(node).version();
  end();
  await connect(node).version();
  expect(seen).toMatchObject([
    { node: node.address, call: "MetaWrite", when: "before", writes: true, request: { key: 14 }, meta: undefined },
    { call: "MetaWrite", when: "after", meta: "mark" },
    { call: "Version", when: "before", writes: false },
    { call: "Version", when: "after" },
  ]);
});

test.each([
  ["before", "cut", "cut", "v1.14.0"],
  ["after", "cut", "cut", "v1.14.1"],
  ["before", { code: "INTERNAL", message: "no" }, "refused", "v1.14.0"],
  ["after", { code: "INTERNAL", message: "no" }, "refused", "v1.14.1"],
])("%s its effect, the verdict %j fails a streaming call", async (when, verdict, kind, osVersion) => {
  const { simulator, node, client } = await start([RUNNING]);
  const name = await client.pullImage("registry.example/installer:v1.14.1");
  simulator.intercept(async (call) => (call.when === when ? verdict : undefined));
  expect((await failure(client.installImage(name))).kind).toBe(kind);
  node.reboot();
  await simulator.settled();
  expect(node.osVersion).toBe(osVersion);
});

test("with every delay at 0, blank nodes become a cluster", async () => {
  const { DEFAULT_DELAYS } = await import("../../../provider/simulator/options");
  const delays = Object.fromEntries(Object.keys(DEFAULT_DELAYS).map((name) => [name, 0]));
  const { simulator, node, client, insecure } = await start([{}, { config: controlPlane }], { delays });
  await insecure.applyConfiguration(controlPlane);
  await simulator.settled();
  expect((await failure(client.etcdStatus())).kind).toBe("timeout");
  await client.bootstrap();
  await simulator.settled();
  expect([node.status.ready, node.etcdMembers.length]).toEqual([true, 2]);
});
