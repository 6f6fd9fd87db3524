import { X509Certificate } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { failure, generateCluster, simulate } from "../../support/nodes";

let cluster;
beforeAll(async () => void (cluster = await generateCluster()));

const BACK_TO_MAINTENANCE = { graceful: true, reboot: true, wipe: ["STATE", "EPHEMERAL"] };
const INSTALLER = "ghcr.io/siderolabs/installer";

async function start(
  count,
  { osVersion = "v1.12.6", config = cluster.controlPlane, bootstrapped = true, delays } = {},
) {
  const nodes = Array.from({ length: count }, (_, index) => ({ config, bootstrapped: bootstrapped && index === 0 }));
  const simulator = await simulate({ osVersion, nodes, delays });
  return { simulator, nodes: simulator.nodes, clients: simulator.nodes.map((node) => cluster.connect(node)) };
}

const service = async (client, id) => (await client.services()).find((each) => each.id === id);
const named = (hostname) => cluster.controlPlane.replace("auto: stable", `hostname: ${hostname}`);

describe("etcd", () => {
  test("a control plane boots to the end only after bootstrap, and the others join as learners, one at a time", async () => {
    const { simulator, clients } = await start(3, { bootstrapped: false });
    expect(await service(clients[0], "etcd")).toEqual({
      id: "etcd",
      state: "Preparing",
      lastMessage: "Running pre state",
    });
    expect(await clients[0].machineStatus()).toMatchObject({ stage: "booting", ready: false });
    await clients[0].bootstrap();
    await simulator.settled();
    const joins = simulator.find(({ type }) => ["etcd-learner", "etcd-join"].includes(type)).map(({ type }) => type);
    expect(joins).toEqual(["etcd-learner", "etcd-join", "etcd-learner", "etcd-join"]);
    expect(await clients[2].machineStatus()).toEqual({ stage: "running", ready: true, unmetConditions: [] });

    const ids = await Promise.all(clients.map((client) => client.etcdMemberId()));
    expect(new Set((await clients[1].etcdMembers()).map(({ id }) => id))).toEqual(new Set(ids));
    expect(await clients[1].etcdStatus()).toEqual({ memberId: ids[1], leader: ids[0], isLearner: false, errors: [] });
  });

  test("a bootstrap of a control plane that has not joined starts a second etcd", async () => {
    const { simulator, clients } = await start(2, { bootstrapped: false, delays: { join: 600_000 } });
    for (const client of clients) await client.bootstrap();
    expect(simulator.find({ type: "bootstrap" })).toMatchObject([{ second: false }, { second: true, etcd: 2 }]);
  });

  test("bootstrap waits for the time", async () => {
    const { nodes, clients } = await start(1, { bootstrapped: false });
    nodes[0].inject({ timeNotSynced: true });
    expect(await failure(clients[0].bootstrap())).toMatchObject({ code: "FAILED_PRECONDITION" });
  });

  test("leadership moves on request and on failure, and quorum goes with the majority", async () => {
    const { simulator, nodes, clients } = await start(3);
    expect(await clients[1].etcdForfeitLeadership()).toBeUndefined();
    const heir = await clients[0].etcdForfeitLeadership();
    nodes.find(({ hostname }) => hostname === heir).powerOff();
    expect(nodes[0].etcdMembers.filter(({ leader }) => leader)).toMatchObject([{ up: true }]);
    expect(simulator.find({ type: "quorum-lost" })).toEqual([]);

    const third = nodes.slice(1).find(({ hostname }) => hostname !== heir);
    third.inject({ unreachable: "reset" });
    expect(simulator.find({ type: "quorum-lost" })).toMatchObject([{ node: third.address, members: 3, up: 1 }]);
    expect((await failure(clients[0].etcdMembers())).reason).toContain("no leader");
    expect(await service(clients[0], "etcd")).toMatchObject({
      healthy: false,
      lastMessage: "context deadline exceeded",
    });
    third.heal();
    expect(simulator.find({ type: "quorum-regained" })).toHaveLength(1);
  });

  test("a dead member blocks a join, and the leave of a live one, until it is removed", async () => {
    const { simulator, nodes, clients } = await start(3);
    const dead = await clients[2].etcdMemberId();
    nodes[2].replace({ config: cluster.controlPlane });
    await simulator.settled();
    expect(simulator.find({ type: "etcd-join-blocked" })).toMatchObject([{ reason: "etcdserver: unhealthy cluster" }]);
    expect((await failure(clients[1].etcdLeave())).reason).toContain("unhealthy cluster");

    await clients[0].etcdRemoveMember(dead);
    await simulator.settled();
    expect(nodes[2].etcdMembers).toMatchObject(Array(3).fill({ up: true, learner: false }));
    expect((await failure(clients[0].etcdRemoveMember(dead))).code).toBe("NOT_FOUND");
  });

  test("a replacement with the dead member's hostname removes that member itself", async () => {
    const { simulator, nodes } = await start(2);
    const node = await simulator.addNode({ config: named("cp-3") });
    node.replace({ config: named("cp-3") });
    await simulator.settled();
    expect(nodes[0].etcdMembers).toMatchObject(Array(3).fill({ up: true }));
    expect(simulator.find({ type: "etcd-remove" })).toMatchObject([{ member: "cp-3" }]);
  });

  test("a removed member keeps its data and cannot run, while one that left has none", async () => {
    const { clients } = await start(3);
    await clients[0].etcdRemoveMember(await clients[2].etcdMemberId());
    await clients[1].etcdLeave();
    expect(await Promise.all(clients.map((client) => client.etcdHasData()))).toEqual([true, false, true]);
    expect([await service(clients[1], "etcd"), await service(clients[2], "etcd")]).toMatchObject([
      { state: "Finished" },
      { healthy: false },
    ]);
  });

  test("the last member cannot reset gracefully, and its end is no loss of quorum", async () => {
    const { simulator, nodes, clients } = await start(1);
    await clients[0].reset(BACK_TO_MAINTENANCE);
    await simulator.settled();
    expect(simulator.find({ type: "failed" })).toMatchObject([
      { reason: expect.stringContaining("not enough started") },
    ]);
    expect(nodes[0].state).toBe("configured");

    const since = simulator.events.length;
    await clients[0].reset({ ...BACK_TO_MAINTENANCE, graceful: false });
    await simulator.waitFor({ type: "maintenance" }, { since });
    const types = simulator.events.slice(since).map(({ type }) => type);
    expect(types).toEqual(["reset", "reboot", "etcd-end", "boot", "maintenance"]);
  });
});

describe("OS upgrades", () => {
  test("the legacy call refuses two members or a sick one, unless forced", async () => {
    const { simulator, nodes, clients } = await start(2);
    const upgrade = (options) => clients[0].upgrade(`${INSTALLER}:v1.13.2`, options);
    expect((await failure(upgrade())).reason).toContain("member count(2)");
    (await simulator.addNode({ config: cluster.controlPlane })).inject({ unhealthy: { etcd: "disk is slow" } });
    expect((await failure(upgrade())).reason).toContain("is not healthy");
    await upgrade({ force: true });
    await simulator.settled();
    expect(nodes[0].osVersion).toBe("v1.13.2");
    expect(simulator.find({ type: "quorum-lost" })).toHaveLength(1);
  });

  test.each([
    ["a failed installer", { failInstaller: true }, "v1.12.7", /exit code 1/],
    ["a jump that Talos does not support", {}, "v1.9.0", /pre-flight/],
  ])("%s shows in the events, and the node comes back as it was", async (_, faults, tag, message) => {
    const { simulator, nodes, clients } = await start(1, { delays: { shutdown: 1000 } });
    nodes[0].inject(faults);
    const actorId = await clients[0].upgrade(`${INSTALLER}:${tag}`);
    const errors = [];
    const watch = async () => {
      for await (const event of clients[0].events({ tail: "all", actorId })) errors.push(event.error);
    };
    expect((await failure(watch())).kind).toBe("cut");
    expect(errors.filter(Boolean)).toEqual([expect.stringMatching(message)]);
    await simulator.settled();
    expect((await clients[0].version()).tag).toBe("v1.12.6");
  });

  test("from 1.13 an image is pulled, installed, and runs only after a reboot", async () => {
    const { simulator, nodes, clients } = await start(1, { osVersion: "v1.13.0" });
    const [client, schematic] = [clients[0], "0f".repeat(32)];
    const image = `127.0.0.1:5000/installer/${schematic}:v1.14.1@sha256:${"a".repeat(64)}`;
    expect((await failure(client.installImage(image))).reason).toContain("not found");
    nodes[0].inject({ failPull: true });
    expect((await failure(client.pullImage(image))).code).toBe("NOT_FOUND");
    nodes[0].inject({ failPull: undefined, failInstaller: true });
    expect((await client.installImage(await client.pullImage(image))).exitCode).toBe(1);
    nodes[0].heal();
    expect((await client.installImage(image)).exitCode).toBe(0);
    expect(nodes[0].osVersion).toBe("v1.13.0");
    await client.reboot();
    await simulator.settled();
    expect([(await client.version()).tag, await client.schematicId()]).toEqual(["v1.14.1", schematic]);
  });

  test("1.12 has no such calls", async () => {
    const { clients } = await start(1);
    expect((await failure(clients[0].pullImage(`${INSTALLER}:v1.13.0`))).code).toBe("UNIMPLEMENTED");
  });
});

describe("Kubernetes", () => {
  test("static pods, the kubelet and the manifests follow the config", async () => {
    const { simulator, nodes, clients } = await start(1);
    const [client, since] = [clients[0], simulator.events.length];
    const moved = (names) => cluster.controlPlane.replace(new RegExp(`(${names}):v1.34.1`, "g"), "$1:v1.35.0");
    for (const names of ["kube-apiserver", "kube-apiserver|kubelet|kube-proxy"]) {
      await client.applyConfiguration(moved(names));
      await simulator.settled();
    }
    expect(simulator.find({ type: "component" }).filter(({ index }) => index >= since)).toMatchObject([
      { component: "kube-apiserver", from: "v1.34.1", to: "v1.35.0" },
      { component: "kubelet", from: "v1.34.1", to: "v1.35.0" },
    ]);
    expect(await client.staticPods()).toContainEqual({
      id: `kube-system/kube-apiserver-${nodes[0].hostname}`,
      ready: true,
      containers: [{ name: "kube-apiserver", image: "registry.k8s.io/kube-apiserver:v1.35.0" }],
    });
    expect(await client.kubeletImage()).toMatch(/:v1.35.0$/);
    expect(JSON.stringify(await client.manifests())).toContain("kube-proxy:v1.35.0");
  });

  test("an inline manifest comes back with every type of value", async () => {
    const object = { apiVersion: "x/v1", kind: "X", metadata: { name: "x" }, spec: [0, 1.5, "", false, null, [], {}] };
    const inline = `cluster:\n    inlineManifests: ${JSON.stringify([{ name: "x", contents: JSON.stringify(object) }])}\n`;
    const { clients } = await start(1, { config: cluster.controlPlane.replace("\ncluster:\n", `\n${inline}`) });
    expect((await clients[0].manifests()).at(-1)).toEqual(object);
  });

  test("without a CNI a node is not ready until one is installed", async () => {
    const config = cluster.controlPlane.replace(
      "        dnsDomain:",
      "        cni: { name: none }\n        dnsDomain:",
    );
    const { simulator, clients } = await start(1, { config });
    expect((await clients[0].machineStatus()).unmetConditions).toMatchObject([{ name: "nodeReady" }]);
    simulator.installCni();
    expect((await clients[0].machineStatus()).ready).toBe(true);
  });

  test("an unhealthy service gives its message", async () => {
    const { nodes, clients } = await start(1);
    nodes[0].inject({ unhealthy: { kubelet: "connection refused" } });
    expect(await service(clients[0], "kubelet")).toMatchObject({ healthy: false, lastMessage: "connection refused" });
    expect(nodes[0].status.ready).toBe(false);
  });

  test("a kubeconfig's certificate lasts as long as the config says", async () => {
    const config = cluster.controlPlane.replace(
      "\ncluster:\n",
      "\ncluster:\n    adminKubeconfig: { certLifetime: 2h }\n",
    );
    const { clients } = await start(1, { config, bootstrapped: false });
    const { user } = parse(await clients[0].kubeconfig()).users[0];
    const { validFrom, validTo } = new X509Certificate(Buffer.from(user["client-certificate-data"], "base64"));
    expect((Date.parse(validTo) - Date.parse(validFrom)) / 3600_000).toBeCloseTo(2, 1);
  });
});
