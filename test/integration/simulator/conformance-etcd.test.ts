// What a booted Talos 1.14.0-rc.1 answered about roles, etcd and its recovery. The simulator must answer alike.
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { ETCD_DATABASE, issueCredentials } from "../../../provider/clients/talos";
import { EVENTUALLY } from "../../support/kubernetes";
import { failure } from "../../support/nodes";
import { codeOf, connect, controlPlane, FOR_EVER, osCa, RUNNING, service, start, worker } from "./support";

const WAITING = { config: controlPlane };
const sha256 = (bytes) => createHash("sha256").update(bytes).digest();

test.each([
  ["os:reader", "Version EtcdStatus"],
  ["os:operator", "Version EtcdStatus EtcdSnapshot"],
  ["os:etcd:backup", "EtcdStatus EtcdSnapshot"],
  ["os:admin", "Version EtcdStatus EtcdSnapshot Read Kubeconfig MetaDelete ApplyConfiguration"],
])("%s may call %s", async (role, allowed) => {
  const { node } = await start([{ ...RUNNING, meta: { 12: "" } }]);
  const client = connect(node, { as: await issueCredentials(osCa, { roles: [role] }) });
  const calls = {
    Version: codeOf(client.version()),
    EtcdStatus: codeOf(client.etcdStatus()),
    EtcdSnapshot: codeOf(buffer(client.etcdSnapshot())),
    Read: codeOf(client.bootId()),
    Kubeconfig: codeOf(client.kubeconfig()),
    MetaDelete: codeOf(client.deleteMeta(12)),
    ApplyConfiguration: codeOf(client.applyConfiguration(controlPlane, { dryRun: true })),
  };
  const expected = Object.keys(calls).map((name) => (allowed.includes(name) ? "OK" : "PERMISSION_DENIED"));
  expect(await Promise.all(Object.values(calls))).toEqual(expected);
});

test("a worker lacks a control plane's calls, and forwards nothing", async () => {
  const { simulator, node, client } = await start([{ config: worker }, RUNNING]);
  const calls = [
    client.bootstrap(),
    client.etcdStatus(),
    buffer(client.etcdSnapshot()),
    client.etcdRecover([Buffer.alloc(2 ** 22)]),
    client.kubeconfig(),
  ];
  const refusal = {
    code: "UNIMPLEMENTED",
    reason: expect.stringContaining("is only available on control plane nodes"),
  };
  expect(await Promise.all(calls.map(failure))).toMatchObject(Array(5).fill(refusal));
  expect(await failure(connect(simulator.nodes[1], { endpoint: node }).version())).toMatchObject({
    code: "PERMISSION_DENIED",
    reason: "no request forwarding",
  });
});

describe("before bootstrap", () => {
  test("calls that need etcd have no answer, and the others do", async () => {
    const { client } = await start([WAITING], { delays: { etcdWait: FOR_EVER } });
    expect([await client.etcdHasData(), await client.kubeconfig()]).toEqual([
      false,
      expect.stringContaining("admin@prod"),
    ]);
    const briefly = { timeoutMs: 100 };
    const calls = [client.etcdMembers(briefly), client.etcdStatus(briefly), buffer(client.etcdSnapshot(briefly))];
    expect((await Promise.all(calls.map(failure))).map(({ kind }) => kind)).toEqual(Array(3).fill("timeout"));
    const members = client.etcdMembers();
    await client.bootstrap();
    expect(await members).toHaveLength(1);
  });

  test("Bootstrap is accepted again while etcd is Preparing, and a reboot then loses it", async () => {
    const { simulator, node, client } = await start([WAITING], { delays: { bootstrap: FOR_EVER } });
    await client.bootstrap();
    await client.bootstrap();
    expect([(await service(client, "etcd")).state, await client.etcdHasData()]).toEqual(["Preparing", false]);
    node.reboot();
    await simulator.settled();
    expect(node.etcdMembers).toEqual([]);
  });
});

describe("while etcd runs", () => {
  test("what one member refuses", async () => {
    const { client } = await start([RUNNING]);
    const calls = [
      client.bootstrap(),
      client.bootstrap({ recoverEtcd: true }),
      client.etcdForfeitLeadership(),
      client.etcdRemoveMember(12345n),
      client.etcdLeave(),
    ];
    expect((await Promise.all(calls.map(failure))).map(({ code, reason }) => `${code} ${reason}`)).toEqual([
      "ALREADY_EXISTS etcd data directory is not empty",
      "ALREADY_EXISTS etcd data directory is not empty",
      "UNKNOWN failed to forfeit leadership: cannot forfeit leadership, only one member",
      "NOT_FOUND failed to remove member 12345: etcdserver: member not found",
      expect.stringMatching(/^UNKNOWN .*re-configuration failed due to not enough started members/),
    ]);
    await client.etcdRecover([Buffer.from("junk")]);
    expect((await service(client, "etcd")).healthy).toBe(true);
  });

  test("a snapshot starts with 1,024 bytes and ends with the digest of the database", async () => {
    const { client } = await start([RUNNING]);
    const chunks = [];
    for await (const chunk of client.etcdSnapshot()) chunks.push(chunk);
    const database = await buffer(client.readFile(ETCD_DATABASE));
    expect([chunks[0].length, chunks.pop()]).toEqual([1024, sha256(database)]);
    expect(Buffer.concat(chunks).equals(database)).toBe(true);
    expect(await client.etcdDatabaseSize()).toBe(database.length);
  });

  test("a second control plane is an unhealthy learner before it votes", async () => {
    const { simulator, node } = await start([WAITING, WAITING], { delays: { join: 0 } });
    const [, learner] = simulator.nodes;
    await connect(node).bootstrap();
    await simulator.waitFor({ type: "etcd-join" });
    const { events } = await connect(learner).serviceHistory("etcd");
    expect(events.slice(-2).map(({ message }) => message)).toEqual([
      "Health check failed: etcdserver: rpc not supported for learner",
      "Health check successful",
    ]);
  });

  // From Talos's source.
  test("leadership goes to the other member with the lowest id, even if that is dead", async () => {
    const { simulator, node, client } = await start([RUNNING, WAITING, WAITING]);
    const heir = (await client.etcdMembers()).find(({ hostname }) => hostname !== node.hostname);
    simulator.nodes.find(({ hostname }) => hostname === heir.hostname).powerOff();
    expect((await failure(client.etcdForfeitLeadership())).kind).toBe("timeout");
    expect(node.etcdMembers.find(({ leader }) => leader).hostname).toBe(node.hostname);
  });
});

describe("recovery", () => {
  test("after a reset of EPHEMERAL, only the service tells of a bad snapshot, and a good one can follow", async () => {
    const { simulator, node, client: before } = await start([{ ...RUNNING, meta: { 14: "mark" } }]);
    const [snapshot, nodeId, memberId] = [
      await buffer(before.etcdSnapshot()),
      await before.nodeId(),
      await before.etcdMemberId(),
    ];
    await before.reset({ graceful: false, reboot: true, wipe: ["EPHEMERAL"] });
    await simulator.settled();
    const client = connect(node);
    expect([node.config, await client.nodeId(), await client.meta(14)]).toEqual([controlPlane, nodeId, "mark"]);
    expect((await service(client, "etcd")).state).toBe("Preparing");

    const recover = async (file) => {
      if (file) await client.etcdRecover([file]);
      await client.bootstrap({ recoverEtcd: true });
      await simulator.settled();
      const { state, lastMessage } = await service(client, "etcd");
      return `${state}: ${lastMessage}`;
    };
    const failed = "Failed: Failed to run pre stage: error verifying snapshot:";
    expect(await recover()).toBe(`${failed} stat /var/lib/etcd.snapshot: no such file or directory`);
    expect(await recover(Buffer.from("junk"))).toBe(`${failed} invalid database`);
    expect(await client.etcdHasData()).toBe(false);
    expect(await recover(snapshot)).toBe("Running: Health check successful");
    expect((await client.etcdMembers()).map(({ id }) => id === memberId)).toEqual([false]);
  });

  test("a damaged snapshot fails, and a copy of the database needs the hash check skipped", async () => {
    const source = await start([RUNNING]);
    const copy = await buffer(source.client.readFile(ETCD_DATABASE));
    source.node.inject({ badSnapshot: "damaged" });
    const damaged = await buffer(source.client.etcdSnapshot());
    source.node.inject({ badSnapshot: "cut" });
    expect((await buffer(source.client.etcdSnapshot())).length).toBeLessThan(copy.length);

    const { simulator, client } = await start([WAITING, WAITING]);
    for (const [file, message] of [
      [damaged, /sha256/],
      [copy, /missing hash/],
    ]) {
      await client.etcdRecover([file]);
      await client.bootstrap({ recoverEtcd: true });
      expect(await service(client, "etcd")).toMatchObject({
        state: "Failed",
        lastMessage: expect.stringMatching(message),
      });
    }
    await client.bootstrap({ recoverEtcd: true, skipHashCheck: true });
    await expect.poll(() => simulator.nodes[0].etcdMembers, EVENTUALLY).toHaveLength(2);
    expect(simulator.find({ type: "bootstrap" })).toMatchObject([{ recovered: true, second: false }]);
  });
});
