import { expect, test } from "vitest";
import { EVENTUALLY } from "../../support/kubernetes";
import { nodeOf, UNINITIALIZED } from "../../integration/controllers/objects";
import { LEASES, NODES, simulateMachines, useControllerCluster, USER } from "../../integration/controllers/support";

const cluster = useControllerCluster();
const ipam = (cidrs, ...more) => [
  "--controllers=node-ipam",
  "--allocate-node-cidrs",
  `--cluster-cidr=${cidrs}`,
  ...more,
];
const some = (count, prefix = "n") => Array.from({ length: count }, (_, index) => nodeOf(`${prefix}${index}`));
const cidrs = async () => Object.fromEntries((await cluster.nodes()).map((it) => [it.metadata.name, it.spec.podCIDRs]));

async function expectDistinct(count) {
  const blocks = Object.values(await cidrs()).flat();
  expect(blocks).not.toContain(undefined);
  expect(new Set(blocks).size).toBe(count);
}

test("a dual-stack Node gets a block of each range, around other Nodes and the service subnets", async () => {
  await cluster.add(nodeOf("a"), nodeOf("old", { spec: { podCIDRs: ["fd00::/64", "10.112.0.0/20"] } }));
  const masks = ["--node-cidr-mask-size-ipv4=22", "--node-cidr-mask-size-ipv6=64"];
  const args = ipam("fd00::/56,10.96.0.0/11", ...masks, "--service-cluster-ip-range=fd00:0:0:1::/108");
  expect(await cluster.once(args)).toMatchObject({ code: 0 });
  expect(await cidrs()).toEqual({ a: ["fd00:0:0:2::/64", "10.112.16.0/22"], old: ["fd00::/64", "10.112.0.0/20"] });
  expect((await cluster.node("a")).metadata.annotations).toBeUndefined();
});

test("an exhausted range is named, with an event, and a deleted Node's block serves again", async () => {
  await cluster.add(...some(3));
  const { code, stderr } = await cluster.once(ipam("10.0.0.0/23"));
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining("error: Node n2: the pod range 10.0.0.0/23 is exhausted"),
  ]);
  expect(await cluster.kubectl(["describe", "node", "n2"])).toContain("CIDRNotAvailable");
  await cluster.admin.request("DELETE", `${NODES}/n0`);
  expect(await cluster.once(ipam("10.0.0.0/23"))).toMatchObject({ code: 0 });
  expect(await cidrs()).toEqual({ n1: ["10.0.1.0/24"], n2: ["10.0.0.0/24"] });
});

test("two controllers without a Lease, each for its own Nodes, never share a block", async () => {
  const groups = [some(20, "a"), some(20, "b")];
  await cluster.add(...groups.flat());
  // Neither writes until both have planned, on the same view.
  const [arrived, gates] = [new Set(), []];
  const runs = groups.map(async (nodes) => {
    const kubeconfig = await cluster.intercepted(USER, async ({ method }, forward) => {
      if (method === "PATCH" && arrived.add(nodes).size < 2) await new Promise((open) => gates.push(open));
      else if (method === "PATCH") gates.forEach((open) => open());
      return forward();
    });
    const names = nodes.map(({ metadata }) => metadata.name);
    return cluster.once(ipam("10.0.0.0/16", "--leader-elect=false", `--nodes=${names}`), { kubeconfig });
  });
  expect(await Promise.all(runs)).toMatchObject([{ code: 0 }, { code: 0 }]);
  await expectDistinct(40);
});

test("conflicts, lost requests and lost answers end in one block each", async () => {
  await cluster.add(...some(6));
  let writes = 0;
  const kubeconfig = await cluster.intercepted(USER, async ({ method, url }, forward) => {
    const fault = method === "PATCH" && writes < 18 ? writes++ % 3 : undefined;
    if (fault === 0) await cluster.admin.patch(url.split("?")[0], { metadata: { labels: { touched: `${writes}` } } });
    if (fault === 1) return undefined;
    const answer = await forward();
    return fault === 2 ? undefined : answer;
  });
  expect(await cluster.once(ipam("10.0.0.0/16"), { kubeconfig })).toMatchObject({ code: 0 });
  expect(writes).toBe(18);
  await expectDistinct(6);
});

test("the write of a killed controller, landing after its successor's work, overlaps nothing", async () => {
  await cluster.add(nodeOf("late"));
  let land;
  const kubeconfig = await cluster.intercepted(USER, (request, forward) => {
    return request.body?.spec?.podCIDR ? new Promise(() => (land = forward)) : forward();
  });
  const first = cluster.watch(ipam("10.0.0.0/16", "--leader-elect=false"), { kubeconfig });
  await expect.poll(() => land, EVENTUALLY).toBeDefined();
  await first.stop("SIGKILL");
  await cluster.add(nodeOf("early"));
  await cluster.once(ipam("10.0.0.0/16", "--nodes=early"));
  expect((await land()).statusCode).toBe(200);
  expect(await cidrs()).toEqual({ late: ["10.0.0.0/24"], early: ["10.0.1.0/24"] });
});

test("a run that loses the Lease stops, and finishes once it has it back", async () => {
  await cluster.add(nodeOf("a"));
  let writes = 0;
  const kubeconfig = await cluster.intercepted(USER, async ({ method }, forward) => {
    if (method !== "PATCH" || ++writes > 1) return forward();
    const spec = { holderIdentity: "rival", leaseDurationSeconds: 1 };
    await cluster.admin.patch(`${LEASES}/cloud-controller-manager-talos`, { spec });
    return new Promise(() => {});
  });
  const { code, stderr } = await cluster.once(ipam("10.0.0.0/16", "--leader-elect-retry-period=500ms"), { kubeconfig });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/The Lease was lost[^]*Node a: has the pod CIDRs/)]);
});

test("without --cluster-cidr, the ranges are the control plane's", async () => {
  const { flag } = await simulateMachines();
  await cluster.add(nodeOf("a"));
  expect(await cluster.once(["--controllers=nodeipam", "--allocate-node-cidrs=true", flag])).toMatchObject({ code: 0 });
  expect(await cidrs()).toEqual({ a: ["10.244.0.0/24"] });
});

test("the cloud allocator deals out each machine's public network, also across runs", async () => {
  const machines = { a: "2001:db8:a::1/64", b: "2001:db8:a::2/64", c: "2001:db8:c::1/112", d: "fd11::1/64" };
  const hardware = [...Object.values(machines), "2001:db8:a::5/128"].map((address, index) => ({
    addresses: [`192.0.2.${index + 1}/24`, address],
  }));
  const { flag } = await simulateMachines(...hardware);
  const args = ipam("10.0.0.0/16,fd00::/64", "--cidr-allocator-type=CloudAllocator", flag);
  await cluster.add(...Object.keys(machines).map((name, index) => nodeOf(name, { ip: `192.0.2.${index + 1}` })));
  await cluster.add(nodeOf("e", { ip: "192.0.2.5", taints: [UNINITIALIZED] }));
  expect(await cluster.once(args)).toMatchObject({ code: 0 });
  expect((await cidrs()).e).toBeUndefined();

  expect(await cluster.once([...args, "--controllers=cloud-node"])).toMatchObject({ code: 0 });
  expect(await cidrs()).toEqual({
    a: ["10.0.0.0/24", "2001:db8:a::/80"],
    b: ["10.0.1.0/24", "2001:db8:a:0:1::/80"],
    c: ["10.0.2.0/24", "2001:db8:c::/114"],
    d: ["10.0.3.0/24", "fd00::/80"],
    e: ["10.0.4.0/24", "2001:db8:a:0:2::/80"],
  });
});
