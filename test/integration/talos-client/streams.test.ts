import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { mayRetryPull } from "../../../provider/clients/talos";
import { readArchive } from "../../../provider/clients/talos/archive";
import { writeArchive } from "../../../provider/simulator/archive";
import { generateWire, OUTPUT } from "../../../scripts/generate-wire.mjs";
import { failure } from "../../support/nodes";
import { configOf, connect, controlPlane, FOR_EVER, RUNNING, service, start } from "../simulator/support";

const MIB = 2 ** 20;

test("a node sends a snapshot no faster than it is read", async () => {
  const { simulator, client } = await start([RUNNING], { snapshotBytes: 32 * MIB });
  let allSent = false;
  simulator.intercept(({ when }) => void (allSent = when === "after"));
  const chunks = client.etcdSnapshot({ timeoutMs: 60_000 });
  let size = (await chunks.next()).value.length;
  await setTimeout(1500);
  expect(allSent).toBe(false);
  for await (const chunk of chunks) size += chunk.length;
  expect([size, allSent]).toEqual([32 * MIB + 32, true]);
});

test("a snapshot streams from one node into another, also through an endpoint", async () => {
  const source = await start([RUNNING], { snapshotBytes: 8 * MIB });
  const { simulator, node: endpoint } = await start([{ config: controlPlane }, { config: controlPlane }]);
  const client = connect(simulator.nodes[1], { endpoint });
  await client.etcdRecover(source.client.etcdSnapshot());
  await client.bootstrap({ recoverEtcd: true });
  await simulator.settled();
  expect((await service(client, "etcd")).healthy).toBe(true);
});

test("an upload whose source fails throws that error, and the node keeps nothing", async () => {
  const { client } = await start([{ config: controlPlane }]);
  async function* broken() {
    yield Buffer.alloc(MIB);
    throw new Error("the disk is gone");
  }
  await expect(client.etcdRecover(broken())).rejects.toThrow(/^the disk is gone$/);
  await client.bootstrap({ recoverEtcd: true });
  expect((await service(client, "etcd")).lastMessage).toContain("no such file");
});

test("a watch gives what exists, then each change", async () => {
  const { node, client } = await start([{ ...RUNNING, meta: { 12: "a" } }]);
  const watch = client.watch("MetaKey");
  const next = async () => (await watch.next()).value;
  expect([await next(), await next()]).toEqual([
    { type: "created", id: "0x0c", spec: { value: "a" } },
    { type: "bootstrapped" },
  ]);
  node.setMeta(12, "b");
  expect(await next()).toEqual({ type: "updated", id: "0x0c", spec: { value: "b" } });
  node.setMeta(12, undefined);
  expect(await next()).toEqual({ type: "destroyed", id: "0x0c" });
  node.powerOff();
  expect((await failure(next())).kind).toBe("cut");
});

test("a request that met a lock finds its event, which names no actor", async () => {
  const { client } = await start([RUNNING], { delays: { shutdown: FOR_EVER } });
  await client.reboot();
  await client.upgrade("registry.example/installer:v1.14.1");
  const after = await client.lastEventId();
  const actorId = await client.reset({ graceful: false, reboot: true, wipe: ["STATE"] });
  const first = async (options) => (await client.events({ actorId, ...options }).next()).value;
  expect(await first({ tail: "all" })).toMatchObject({
    locked: true,
    actorId: "",
    error: "sequence not started: locked",
  });
  expect(await first({ after })).toMatchObject({ locked: true, sequence: "reset" });
});

test.each([
  ["v1.14.0", 14, "1.34.1", true],
  ["v1.12.6", 12, "1.34.1", true],
  ["v1.4.8", 4, "1.27.1", false],
])("an image is pulled ahead on %s if the release can", async (osVersion, minor, kubernetesVersion, pulls) => {
  const { simulator, client } = await start([{ config: configOf(minor, { kubernetesVersion }) }], { osVersion });
  expect(await client.prePullImage("registry.example/kube-apiserver:v1")).toBe(pulls);
  await client.prePullImage("registry.example/kubelet:v1", { namespace: "system" });
  expect(simulator.find({ type: "pull" }).map(({ namespace }) => namespace)).toEqual(pulls ? ["cri", "system"] : []);
});

test("a registry's passing trouble may be retried, and a malformed name may not", async () => {
  const { simulator, node, client } = await start([RUNNING]);
  const pull = () => client.pullImage("registry.example/installer:v1.14.1");
  node.inject({ flakyPulls: 1 });
  expect(mayRetryPull(await failure(pull()))).toBe(true);
  expect(await pull()).toContain("@sha256:");
  simulator.intercept(() => ({
    code: "UNKNOWN",
    message: 'failed to parse image reference "A": invalid reference format',
  }));
  expect(mayRetryPull(await failure(pull()))).toBe(false);
});

test("an archive without padding is read, and one that is cut or lacks the file is not", () => {
  const text = "é".repeat(700);
  const archive = writeArchive("kubeconfig", text);
  expect(readArchive(archive, "kubeconfig")).toBe(text);
  expect(readArchive(archive, "other")).toBeUndefined();
  expect(readArchive(archive.subarray(0, -20), "kubeconfig")).toBeUndefined();
});

test("the types of the messages are those of proto/", async () => {
  expect(fs.readFileSync(OUTPUT, "utf8"), "run `npm run generate`").toBe(await generateWire());
});
