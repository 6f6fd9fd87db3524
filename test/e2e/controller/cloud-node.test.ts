import { expect, test } from "vitest";
import { EVENTUALLY } from "../../support/kubernetes";
import { nodeOf, NOT_READY, UNINITIALIZED } from "../../integration/controllers/objects";
import {
  documented,
  fileOf,
  LEASES,
  NODES,
  simulateMachines,
  useControllerCluster,
  USER,
} from "../../integration/controllers/support";

const cluster = useControllerCluster();
const fresh = (name, ip = "127.0.0.1") => nodeOf(name, { ip, taints: [UNINITIALIZED] });
const isTainted = (node) => node.spec.taints?.some(({ key }) => key === UNINITIALIZED.key) ?? false;
const initialised = (name) => expect.poll(async () => isTainted(await cluster.node(name)), EVENTUALLY).toBe(false);
const CLOUD_NODE = "--controllers=cloud-node";

test("each Node is described by its own machine, under the manual's transformations", async () => {
  const platform = { platform: "aws", region: "eu", zone: "eu-1a", instanceType: "m7", providerId: "aws:///i-1" };
  const external = { address: "203.0.113.1/32", linkName: "external" };
  const { flag } = await simulateMachines(
    { platform: { ...platform, spot: true, hostname: "a.internal" }, addresses: ["192.0.2.1/24", external] },
    { platform: { hostname: "web-north" }, system: { uuid: "u-2", serialNumber: "S 2" }, addresses: ["192.0.2.2/24"] },
  );
  await cluster.add(fresh("a", "192.0.2.1"), fresh("b", "192.0.2.2"), nodeOf("plain"));
  const plain = await cluster.node("plain");
  const config = fileOf(
    "ccm-config.yaml",
    documented.find((text) => text.includes("transformations:")),
  );
  const { code, output } = await cluster.once([CLOUD_NODE, flag, "--cloud-config", config]);
  expect(code, output).toBe(0);

  const [a, b] = await cluster.nodes();
  expect([a.spec.providerID, isTainted(a), isTainted(b)]).toEqual(["aws:///i-1", false, false]);
  expect(a.metadata.labels).toEqual({
    "topology.kubernetes.io/region": "eu",
    "topology.kubernetes.io/zone": "eu-1a",
    "node.kubernetes.io/instance-type": "m7",
    "failure-domain.beta.kubernetes.io/region": "eu",
    "failure-domain.beta.kubernetes.io/zone": "eu-1a",
    "beta.kubernetes.io/instance-type": "m7",
    "node.cloudprovider.kubernetes.io/platform": "aws",
    "node.cloudprovider.kubernetes.io/lifecycle": "spot",
    "node.cloudprovider.kubernetes.io/clustername": "prod",
  });
  expect(a.status.addresses.map(({ type, address }) => `${type} ${address}`)).toEqual([
    "InternalIP 192.0.2.1",
    "ExternalIP 203.0.113.1",
    "Hostname a",
    "InternalDNS a.internal",
  ]);
  expect(b).toMatchObject({
    metadata: {
      labels: { "example.com/capacity": "on-demand", "topology.kubernetes.io/zone": "north" },
      annotations: { "example.com/serial": "S 2" },
    },
    spec: {
      providerID: "metal://u-2",
      taints: expect.arrayContaining([{ key: "example.com/role", value: "web", effect: "NoSchedule" }]),
    },
  });
  expect(await cluster.node("plain")).toEqual(plain);
});

test("the taint goes last, a conflicting write is kept, and a second run writes nothing", async () => {
  const { flag } = await simulateMachines();
  await cluster.add(fresh("a"));
  const theirs = { key: "theirs", effect: "NoSchedule" };
  const writes = [];
  const kubeconfig = await cluster.intercepted(USER, async ({ method, url }, forward) => {
    if (method !== "PATCH") return forward();
    if (writes.length === 1) await cluster.admin.patch(`${NODES}/a`, { spec: { taints: [UNINITIALIZED, theirs] } });
    const answer = await forward();
    writes.push(`${url.split("?")[0]} ${answer.statusCode}`);
    return answer;
  });
  for (let run = 0; run < 2; run++) await cluster.once([CLOUD_NODE, flag], { kubeconfig });
  expect(writes).toEqual([`${NODES}/a/status 200`, `${NODES}/a 409`, `${NODES}/a 200`]);
  expect((await cluster.node("a")).spec).toEqual({ providerID: "talos://metal/127.0.0.1", taints: [theirs] });
});

test("a Node that registers anew in mid-run does not get the old machine's identity", async () => {
  const { flag } = await simulateMachines({ addresses: ["192.0.2.1/24"] }, { addresses: ["192.0.2.2/24"] });
  await cluster.add(fresh("a", "192.0.2.1"));
  let replaced;
  const replace = () => cluster.admin.request("DELETE", `${NODES}/a`).then(() => cluster.add(fresh("a", "192.0.2.2")));
  const kubeconfig = await cluster.intercepted(USER, async ({ body }, forward) => {
    if (body?.spec?.providerID) await (replaced ??= replace());
    return forward();
  });
  expect(await cluster.once([CLOUD_NODE, flag], { kubeconfig })).toMatchObject({ code: 0 });
  expect((await cluster.node("a")).spec.providerID).toBe("talos://metal/192.0.2.2");
});

test("Nodes that cannot be initialised are named and stay tainted, and hold up no other", async () => {
  const { simulator, talosconfigOf } = await simulateMachines({}, { addresses: ["192.0.2.2/24"] });
  simulator.nodes[1].powerOff();
  // The first endpoint is down too, and the cluster's name comes from the context.
  const text = talosconfigOf({ endpoints: simulator.addresses.toReversed(), cluster: "named" });
  await cluster.add(fresh("good"), fresh("down", "192.0.2.2"), nodeOf("mute", { taints: [UNINITIALIZED] }));
  const args = [
    CLOUD_NODE,
    "--talosconfig",
    fileOf("talosconfig", text),
    "--nodes=good,down,mute,late",
    "--timeout=1s",
  ];
  const { code, stderr } = await cluster.once(args);
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /- Node down: .*192.0.2.2.*\n.*- Node late: has not registered\n.*- Node mute: its annotation/,
  );
  expect((await cluster.nodes()).map(isTainted)).toEqual([true, false, true]);
  expect((await cluster.node("good")).metadata.labels["node.cloudprovider.kubernetes.io/clustername"]).toBe("named");
});

test("500 Nodes are initialised and get distinct CIDRs", async () => {
  const { flag } = await simulateMachines();
  await cluster.add(...Array.from({ length: 500 }, (_, index) => fresh(`n${index}`)));
  await cluster.add(fresh("on-the-second-page"));
  const args = ["--controllers=*,node-ipam,node-csr-approval", "--allocate-node-cidrs", "--cluster-cidr=10.0.0.0/15"];
  const csr = await cluster.requestCertificate("n499", ["dns:n499", "ip:127.0.0.1"]);
  const { code, stderr } = await cluster.once([...args, flag, "--leader-elect=false"]);
  expect(code, stderr.slice(-2000)).toBe(0);
  const nodes = await cluster.nodes();
  expect(nodes.filter(isTainted)).toEqual([]);
  expect(new Set(nodes.flatMap(({ spec }) => spec.podCIDRs ?? [])).size).toBe(501);
  expect(await cluster.verdictOn(csr)).toBe("Approved");
});

test("a watching controller follows a re-registered Node, new addresses, and a restart of the API server", async () => {
  const { simulator, flag } = await simulateMachines();
  const all = ["--controllers=*,node-ipam,node-csr-approval", "--allocate-node-cidrs", "--cluster-cidr=10.0.0.0/16"];
  const often = ["--node-status-update-frequency=200ms", "--node-monitor-period=200ms"];
  const lease = ["--leader-elect-renew-deadline=3s", "--leader-elect-retry-period=200ms"];
  const controller = cluster.watch([...all, ...often, ...lease, flag]);
  await cluster.add(fresh("a"));
  await initialised("a");
  await cluster.admin.request("DELETE", `${NODES}/a`);
  await cluster.add(fresh("a"));
  await initialised("a");

  simulator.nodes[0].setHardware({ addresses: ["203.0.113.7/24"] });
  await expect
    .poll(async () => (await cluster.node("a")).status.addresses, EVENTUALLY)
    .toContainEqual({ type: "ExternalIP", address: "203.0.113.7" });

  await cluster.api.suspend();
  await controller.logs("The Lease was lost");
  await cluster.api.resume();
  await cluster.add(fresh("b"));
  const csr = await cluster.requestCertificate("b", ["dns:b"]);
  await initialised("b");
  await expect.poll(() => cluster.verdictOn(csr), EVENTUALLY).toBe("Approved");
  const cidrs = async () => (await cluster.nodes()).map(({ spec }) => spec.podCIDR).sort();
  await expect.poll(cidrs, EVENTUALLY).toEqual(["10.0.0.0/24", "10.0.1.0/24"]);
  expect(await controller.stop()).toMatchObject({ code: 0 });
});

test("a watch that breaks is resumed, with what happened meanwhile", async () => {
  const { flag } = await simulateMachines();
  const watches = [];
  const kubeconfig = await cluster.intercepted(USER, async ({ url }, forward) => {
    if (!url.includes("watch=true") || watches.push(url) > 1) return forward();
    await cluster.add(fresh("missed"));
  });
  await cluster.watch([CLOUD_NODE, flag], { kubeconfig }).logs("Node missed: initialised");
});

test("only the Lease's holder acts, and another takes over when it stops or dies", async () => {
  const { flag } = await simulateMachines();
  const timing = ["lease-duration=5s", "renew-deadline=4s", "retry-period=200ms"].map(
    (each) => `--leader-elect-${each}`,
  );
  const start = () => cluster.watch([CLOUD_NODE, flag, ...timing]);
  const holder = async () => (await cluster.admin.find(`${LEASES}/cloud-controller-manager-talos`)).spec.holderIdentity;
  const first = start();
  await first.logs("Running");
  const second = start();
  await second.logs(`Standing by: ${await holder()} holds the Lease`);
  await cluster.add(fresh("a"));
  await first.logs("Node a: initialised");
  expect(second.log).not.toContain("Running");

  await first.stop("SIGKILL");
  await cluster.add(fresh("b"));
  await second.logs("Node b: initialised");
  await second.stop();
  expect(await holder()).toBe("");
});

test("only an evicted spot Node is deleted, and not if it recovers meanwhile", async () => {
  const spot = (name, platform) => {
    const labels = {
      "node.cloudprovider.kubernetes.io/platform": platform,
      "node.cloudprovider.kubernetes.io/lifecycle": "spot",
    };
    return nodeOf(name, { labels, taints: [NOT_READY], spec: { providerID: `x://${name}` } });
  };
  await cluster.add(spot("evicted", "gcp"), spot("recovers", "gcp"), spot("elsewhere", "aws"));
  const kubeconfig = await cluster.intercepted(USER, async ({ method, url }, forward) => {
    if (method === "DELETE" && url.includes("recovers")) {
      await cluster.admin.patch(`${NODES}/recovers/status`, { status: nodeOf("recovers", { ready: true }).status });
    }
    return forward();
  });
  // The controller's clock runs a minute ahead, so that these Nodes are old enough.
  const clock = fileOf(
    "clock.cjs",
    "const Real = Date; Date = class extends Real { constructor(...a) { super(...(a.length ? a : [Real.now() + 60000])); } };",
  );
  const options = { kubeconfig, env: { NODE_OPTIONS: `--require ${clock}` } };
  expect(await cluster.once(["--controllers=cloud-node-lifecycle"], options)).toMatchObject({ code: 0 });
  expect((await cluster.nodes()).map(({ metadata }) => metadata.name)).toEqual(["elsewhere", "recovers"]);
});

test("a user without the role is told what it lacks", async () => {
  const kubeconfig = await cluster.kubeconfigOf("nobody");
  const { code, stderr } = await cluster.once(["--controllers=node-csr-approval"], { kubeconfig });
  expect([code, stderr]).toEqual([1, expect.stringContaining('User "nobody" cannot get resource "leases"')]);
});
