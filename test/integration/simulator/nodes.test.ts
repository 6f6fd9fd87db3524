import { beforeAll, describe, expect, test } from "vitest";
import { issueCredentials, TalosClient } from "../../../provider/clients/talos";
import { startSimulator } from "../../../provider/simulator";
import { closing, failure, generateCluster, simulate, withEnv, withSysctl } from "../../support/nodes";

let cluster;
beforeAll(async () => void (cluster = await generateCluster()));

async function start(osVersion, options = { config: cluster.controlPlane }, delays) {
  const simulator = await simulate({ osVersion, nodes: [options], delays });
  const [node] = simulator.nodes;
  return {
    simulator,
    node,
    client: cluster.connect(node),
    insecure: closing(TalosClient.maintenance({ node: node.address })),
  };
}

const outcome = (call) =>
  call.then(
    (result) => result?.mode ?? "fine",
    (error) => error.code,
  );
const types = (events) => events.map(({ type }) => type).filter((type) => type !== "component");

describe("maintenance mode", () => {
  test.each([
    ["v1.12.6", ["UNIMPLEMENTED", "UNIMPLEMENTED", "PERMISSION_DENIED", "fine"]],
    ["v1.13.0", ["metal", "PERMISSION_DENIED", "PERMISSION_DENIED", "fine"]],
  ])("%s answers only some calls", async (osVersion, expected) => {
    const { insecure } = await start(osVersion, {});
    const calls = [insecure.version(), insecure.reboot(), insecure.activeConfig(), insecure.disks()];
    expect(await Promise.all(calls.map(outcome))).toEqual(expected);
  });

  test("the first config installs and reboots, and one after a reset does not", async () => {
    const { simulator, node, client, insecure } = await start("v1.12.6", {});
    await insecure.applyConfiguration(cluster.controlPlane);
    await simulator.settled();
    const [nodeId, uuid] = [await client.nodeId(), (await client.systemInformation()).uuid];
    await client.reset({ graceful: false, reboot: true, wipe: ["STATE", "EPHEMERAL"] });
    await simulator.settled();
    await insecure.applyConfiguration(cluster.controlPlane);
    await simulator.settled();
    expect(types(node.events).join(" ")).toBe("boot maintenance apply reboot boot reset reboot boot maintenance apply");
    expect(await client.nodeId()).not.toBe(nodeId);
    expect((await client.systemInformation()).uuid).toBe(uuid);
  });

  test("a node that booted from an ISO runs what the config's installer image holds", async () => {
    const { simulator, client, insecure } = await start("v1.12.1", { bootedFromIso: true });
    const schematic = "ab".repeat(32);
    const image = `factory.example/metal-installer/${schematic}:v1.12.5`;
    await insecure.applyConfiguration(cluster.controlPlane.replace(/ghcr.io\/siderolabs\/installer:\S+/, image));
    await simulator.settled();
    expect([(await client.version()).tag, await client.schematicId()]).toEqual(["v1.12.5", schematic]);
  });

  test("documents without v1alpha1 leave a node in maintenance mode", async () => {
    const { simulator, node, insecure } = await start("v1.14.0", {});
    await insecure.applyConfiguration("apiVersion: v1alpha1\nkind: HostnameConfig\nhostname: early\n");
    await simulator.settled();
    expect([node.state, node.hostname]).toEqual(["maintenance", "early"]);
  });

  test("a config that Talos refuses is refused, but not one that only this package would", async () => {
    const { node, insecure } = await start("v1.12.6", {});
    const refusal = (text) => failure(insecure.applyConfiguration(text));
    expect(await refusal("")).toMatchObject({ kind: "refused", code: "UNKNOWN" });
    expect(await refusal("machine: [")).toMatchObject({ code: "UNKNOWN", reason: expect.stringContaining("decode") });
    expect((await refusal(cluster.controlPlane.replace("disk: /dev/sda", ""))).reason).toMatch(
      /validation failed.*install/,
    );
    expect(node.state).toBe("maintenance");
    const file = "machine:\n    files: [{ path: /etc/motd, op: create, content: hello, permissions: 0o644 }]\n";
    await insecure.applyConfiguration(cluster.controlPlane.replace("machine:\n", file));
  });

  test("a worker has no API until a control plane of its cluster is up", async () => {
    const { simulator, node, client, insecure } = await start("v1.12.6", {});
    await insecure.applyConfiguration(cluster.worker);
    await simulator.addNode({ config: (await generateCluster()).controlPlane });
    expect((await failure(client.version())).kind).toBe("unreachable");
    await simulator.addNode({ config: cluster.controlPlane });
    expect([node.state, await client.activeConfig()]).toEqual(["configured", cluster.worker]);
    expect(await outcome(client.kubeconfig())).toBe("UNIMPLEMENTED");
  });
});

describe("apply modes", () => {
  test.each([
    ["v1.12.6", ["reboot", "INVALID_ARGUMENT", "reboot", "staged", "INVALID_ARGUMENT"]],
    ["v1.14.0", ["no-reboot", "no-reboot", "UNIMPLEMENTED", "staged", "try"]],
  ])("%s treats a change of the environment its own way", async (osVersion, expected) => {
    const { client } = await start(osVersion);
    const apply = (mode) =>
      outcome(client.applyConfiguration(withEnv(cluster.controlPlane, "a"), { mode, dryRun: true }));
    expect(await Promise.all(["auto", "no-reboot", "reboot", "staged", "try"].map(apply))).toEqual(expected);
  });

  test("a staged config is persistent until a reboot makes it active", async () => {
    const { simulator, client } = await start("v1.12.6");
    const configs = () => Promise.all([client.activeConfig(), client.persistentConfig()]);
    const [staged, bootId] = [withEnv(cluster.controlPlane, "a"), await client.bootId()];
    await client.applyConfiguration(staged, { mode: "staged" });
    expect(await configs()).toEqual([cluster.controlPlane, staged]);
    await client.reboot();
    await simulator.settled();
    expect(await configs()).toEqual([staged, undefined]);
    expect(await client.bootId()).not.toBe(bootId);
  });

  test("a tried config that cuts the node off is reverted", async () => {
    const { simulator, node, client } = await start("v1.12.6");
    node.inject({ cutOffBy: (text) => text.includes("swappiness") });
    let stateWhileTried;
    simulator.on({ type: "apply" }, () => (stateWhileTried = node.state));
    await client.applyConfiguration(withSysctl(cluster.controlPlane, 1), { mode: "try", tryTimeoutMs: 100 });
    await simulator.waitFor({ type: "revert" });
    expect(stateWhileTried).toBe("down");
    expect(await cluster.connect(node).activeConfig()).toBe(cluster.controlPlane);
  });

  test("any other apply, even a dry run, cancels the revert", async () => {
    const { simulator, node, client } = await start("v1.14.0");
    const tried = withSysctl(cluster.controlPlane, 1);
    await client.version();
    await Promise.all([
      client.applyConfiguration(tried, { mode: "try", tryTimeoutMs: 1000 }),
      client.applyConfiguration(tried, { dryRun: true }),
    ]);
    await expect(simulator.waitFor({ type: "revert" }, { timeoutMs: 1100 })).rejects.toThrow(/no event matched/);
    expect([node.config, node.storedConfig]).toEqual([tried, cluster.controlPlane]);
  });
});

test("a role allows only its calls", async () => {
  const { node } = await start("v1.12.6");
  const outcomes = async (role) => {
    const client = closing(
      TalosClient.connect({ node: node.address }, await issueCredentials(cluster.ca, { roles: [role] })),
    );
    const results = [];
    for (const call of ["services", "activeConfig", "bootstrap", "reboot"]) results.push(await outcome(client[call]()));
    return results.map((result) => result === "fine");
  };
  expect(await outcomes("os:nobody")).toEqual([false, false, false, false]);
  expect(await outcomes("os:reader")).toEqual([true, false, false, false]);
  expect(await outcomes("os:operator")).toEqual([true, false, false, true]);
});

test("a node reports its platform, system and addresses, and can be reached by those", async () => {
  const { simulator, client } = await start("v1.14.0");
  const platform = { platform: "aws", hostname: "ip-1.internal", zone: "a", spot: true, tags: { team: "x" } };
  const external = { address: "2001:db8::7/64", linkName: "external", flags: ["temporary", "noprefixroute"] };
  const worker = await simulator.addNode({ config: cluster.worker, platform, addresses: ["192.0.2.7/24", external] });
  worker.setHardware({ system: { serialNumber: "S1" } });
  const through = (node) => closing(TalosClient.connect({ node, endpoint: client.node }, cluster.credentials));
  for (const node of ["192.0.2.7", "2001:db8::7", "ip-1"]) expect(await through(node).nodename()).toBe("ip-1");
  expect(await through("127.0.0.1").nodename()).toBe(simulator.nodes[0].hostname);

  const direct = cluster.connect(worker);
  expect(await direct.platformMetadata()).toMatchObject(platform);
  expect(await direct.hostname()).toEqual({ hostname: "ip-1", domainname: "internal" });
  expect(await direct.systemInformation()).toMatchObject({ serialNumber: "S1", uuid: worker.uuid });
  expect(await direct.nodeAddresses()).toEqual(["192.0.2.7/24", "2001:db8::7/64"]);
  expect(await direct.addressStatuses()).toContainEqual({ ...external, family: "inet6", scope: "global" });
  expect(await direct.controllerManagerConfig()).toBeUndefined();
  expect(await client.controllerManagerConfig()).toMatchObject({
    podCidrs: ["10.244.0.0/16"],
    serviceCidrs: ["10.96.0.0/12"],
  });
});

test("edits behind a client's back show in its reads", async () => {
  const { node, client } = await start("v1.12.6");
  node.editConfig((text) => withEnv(text, "drift"));
  node.setOsVersion("v1.13.1");
  expect([await client.activeConfig(), (await client.version()).tag]).toEqual([
    withEnv(cluster.controlPlane, "drift"),
    "v1.13.1",
  ]);
});

test("a node that never returns stays down until it is healed", async () => {
  const { simulator, node, client } = await start("v1.12.6");
  node.inject({ neverReturns: true });
  await client.reboot();
  await simulator.settled();
  expect(node.state).toBe("down");
  node.heal();
  await simulator.settled();
  expect(node.state).toBe("configured");
});

test("each of 200 nodes has its own address, hostname and UUID, and stop frees the ports", async () => {
  const simulator = await startSimulator({ nodes: 200 });
  await simulator.stop();
  for (const key of ["address", "hostname", "uuid", "ips"]) {
    expect(new Set(simulator.nodes.map((node) => String(node[key]))).size).toBe(200);
  }
  const nodes = [{ port: Number(simulator.addresses[0].split(":")[1]) }];
  await simulate({ nodes });
  await expect(startSimulator({ nodes })).rejects.toThrow(/in use/);
});

test.each([
  [{ nodes: -1 }, /nodes: -1 is not/],
  [{ osVersion: "latest" }, /osVersion: "latest" is not a version/],
  [{ delays: { boot: 0.5 } }, /delays.boot/],
  [{ nodes: [{ bootstrapped: true }] }, /needs a control plane's config/],
  [{ nodes: [{ addresses: ["192.0.2.1"] }] }, /prefix length/],
  [{ nodes: [{ config: "version: v1alpha1\nmachin: {}" }] }, /machin/],
])("the options %j are refused", async (options, message) => {
  await expect(startSimulator(options)).rejects.toThrow(message);
});
