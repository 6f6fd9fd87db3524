import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { inspect } from "node:util";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { issueCredentials, probe, TalosClient } from "../../../provider/clients/talos";
import { issueCertificate, tlsKey } from "../../../provider/pki";
import { freePorts, startProgram } from "../../../provider/simulator/kubernetes/program";
import { closing, failure, generateCluster, simulate, withEnv } from "../../support/nodes";
import { mustRun, scratch } from "../../support/run";

let ours, theirs;
beforeAll(async () => {
  [ours, theirs] = await Promise.all([generateCluster(), generateCluster()]);
});

const oneNode = async (options) => (await simulate({ osVersion: "v1.12.6", nodes: [options] })).nodes[0];
const configured = () => oneNode({ config: ours.controlPlane });
const connect = (node, credentials = ours.credentials) => closing(TalosClient.connect({ node }, credentials));
const maintenance = (node, fingerprint) => closing(TalosClient.maintenance({ node: node.address, fingerprint }));

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

describe("maintenance mode", () => {
  test("a pinned fingerprint lets only that node have the config", async () => {
    const [node, other] = (await simulate({ nodes: 2 })).nodes;
    const error = await failure(maintenance(node, other.fingerprint).applyConfiguration(ours.controlPlane));
    expect(error).toMatchObject({ kind: "fingerprint-mismatch", node: node.address, transient: false });
    expect(node.calls).toEqual([]);
    await maintenance(node, node.fingerprint).applyConfiguration(ours.controlPlane);
    expect(node.storedConfig).toBe(ours.controlPlane);
  });

  test("the pin is checked again when the client redials", async () => {
    const simulator = await simulate();
    const [node] = simulator.nodes;
    const client = maintenance(node, node.fingerprint);
    await client.disks();
    node.replace();
    await simulator.settled();
    await vi.waitFor(async () => expect((await failure(client.disks())).kind).toBe("fingerprint-mismatch"), 60_000);
    expect(node.calls).toEqual(["Disks"]);
  });

  test("a malformed or empty fingerprint is refused, not ignored", () => {
    for (const fingerprint of ["", "ab:cd", null]) {
      expect(() => TalosClient.maintenance({ node: "127.0.0.1:1", fingerprint })).toThrow(/fingerprint: is not/);
    }
  });

  test("a configured node is sent nothing", async () => {
    const node = await configured();
    expect((await failure(maintenance(node).applyConfiguration(ours.controlPlane))).kind).toBe("configured");
    expect(node.calls).toEqual([]);
  });
});

describe("a failure's kind tells apart", () => {
  test("a closed port, and a server that speaks no TLS", async () => {
    const [port] = await freePorts([0]);
    const refused = await failure(connect(`127.0.0.1:${port}`).version());
    expect(refused).toMatchObject({ kind: "unreachable", code: "UNAVAILABLE", transient: true });
    expect(refused.message).toMatch(
      /^node 127.0.0.1:\d+: Version failed: cannot connect \(connect ECONNREFUSED [\d.:]+\)$/,
    );
    const plain = await failure(connect(await listen(http.createServer())).version());
    expect(plain).toMatchObject({ kind: "unreachable", reason: expect.stringContaining("does not speak TLS") });
  });

  test("a silent network from a slow node", async () => {
    const node = await configured();
    const client = ours.connect(node);
    node.inject({ unreachable: "hang" });
    expect(await failure(client.version({ timeoutMs: 100 }))).toMatchObject({
      kind: "unreachable",
      code: "DEADLINE_EXCEEDED",
    });
    node.heal();
    await client.version();
    node.inject({ slowMs: 60_000 });
    expect((await failure(client.version({ timeoutMs: 100 }))).kind).toBe("timeout");
  });

  test.each(["before", "after"])("a connection cut %s the call's effect, which is never repeated", async (when) => {
    const simulator = await simulate({ osVersion: "v1.12.6", nodes: [{ config: ours.controlPlane }] });
    const [node] = simulator.nodes;
    node.inject({ cut: { call: "Bootstrap", when } });
    const client = ours.connect(node);
    expect((await failure(client.bootstrap())).kind).toBe("cut");
    expect(node.calls).toEqual(["Bootstrap"]);
    await simulator.settled();
    expect(await client.etcdHasData()).toBe(when === "after");
  });

  test.each(["v1.4.8", "v1.14.0"])("a %s node in maintenance mode", async (osVersion) => {
    const node = await oneNode({ osVersion });
    expect((await failure(ours.connect(node).version())).kind).toBe("maintenance");
  });

  test("another cluster's node, unless its CA is among ours", async () => {
    const node = await oneNode({ config: theirs.controlPlane });
    expect((await failure(ours.connect(node).version())).kind).toBe("other-ca");
    expect(node.calls).toEqual([]);
    await connect(node.address, { ...theirs.credentials, ca: [ours.ca.crt, theirs.ca.crt] }).version();
  });

  test("a name that the certificate lacks, until certSANs has it", async () => {
    const node = await configured();
    const client = connect(node.address.replace("127.0.0.1", "localhost"));
    expect((await failure(client.version())).reason).toMatch(/127.0.0.1.*add localhost to machine.certSANs/);
    node.editConfig((text) => text.replace("certSANs: []", "certSANs: [localhost]"));
    await client.version();
  });

  test("a node's clock that is ahead, or too far behind for our backdated certificate", async () => {
    const node = await configured();
    const outcomeAt = (minutes) => {
      node.inject({ clockSkewMs: minutes * 60_000 });
      return ours
        .connect(node)
        .version()
        .then(
          () => "fine",
          (error) => error.kind,
        );
    };
    expect([await outcomeAt(120), await outcomeAt(-120), await outcomeAt(-10)]).toEqual([
      "clock-skew",
      "rejected",
      "fine",
    ]);
  });

  test("our own expired certificate, without dialling", async () => {
    const node = await configured();
    const error = await failure(
      connect(node.address, await issueCredentials(ours.ca, { lifetimeMs: -5000 })).version(),
    );
    expect(error).toMatchObject({ kind: "rejected", reason: expect.stringContaining("expired at") });
    expect(node.connections).toBe(0);
  });

  test("the TLS alert of a real Go server that does not accept our certificate", async () => {
    const server = await issueCertificate(ours.ca, { usage: "both", commonName: "etcd", sans: ["127.0.0.1"] });
    const folder = scratch({ "ca.crt": ours.ca.crt, "server.crt": server.crt, "server.key": tlsKey(server.key) });
    const [port, peerPort] = await freePorts([0, 0]);
    const [address, peer] = [`127.0.0.1:${port}`, `http://127.0.0.1:${peerPort}`];
    const etcd = await startProgram("etcd", [
      ...[`--data-dir=${folder}/data`, `--cert-file=${folder}/server.crt`, `--key-file=${folder}/server.key`],
      ...["--client-cert-auth", `--trusted-ca-file=${folder}/ca.crt`, `--listen-client-urls=https://${address}`],
      ...[`--advertise-client-urls=https://${address}`, `--listen-peer-urls=${peer}`],
      ...[`--initial-advertise-peer-urls=${peer}`, `--initial-cluster=default=${peer}`],
    ]);
    onTestFinished(() => etcd.stop());
    const answer = () => failure(connect(address).version());
    await vi.waitFor(
      async () => expect(await answer()).toMatchObject({ kind: "refused", code: "UNIMPLEMENTED" }),
      60_000,
    );

    expect(await probe(address, { ca: ours.ca.crt })).toEqual({ state: "configured", ours: true });
    for (let attempt = 0; attempt < 10; attempt++) {
      const stranger = connect(address, { ...theirs.credentials, ca: ours.ca.crt });
      const error = await failure(stranger.version());
      expect(error.kind, error.message).toBe("rejected");
    }
  });

  test("trouble behind an endpoint", async () => {
    const nodes = [ours.controlPlane, ours.worker, ours.worker, theirs.controlPlane].map((config) => ({ config }));
    const [endpoint, worker, down, foreign] = (await simulate({ nodes })).nodes;
    down.powerOff();
    expect((await ours.connect(worker, endpoint).hostname()).hostname).toBe(worker.hostname);
    worker.inject({ cut: { call: "Version", when: "before" } });
    const errors = await Promise.all(
      [worker, down, foreign].map((node) => failure(ours.connect(node, endpoint).version())),
    );
    expect(errors.map(({ kind }) => kind)).toEqual(["cut", "unreachable", "other-ca"]);
    expect(errors[1].message).toContain(`node ${down.address} (through ${endpoint.address})`);
  });
});

test("neither a reply nor an error carries Talos's diffs and excerpts", async () => {
  const client = ours.connect(await configured());
  const changed = withEnv(ours.controlPlane, "hunter2");
  const outcomes = [
    await failure(client.applyConfiguration(changed, { mode: "no-reboot" })),
    await failure(client.applyConfiguration(ours.controlPlane.replace("debug: false", "debug: hunter2"))),
    await client.applyConfiguration(changed, { dryRun: true }),
    await client.applyConfiguration(changed),
  ];
  expect(outcomes).toMatchObject([
    { needsReboot: true },
    { code: "INVALID_ARGUMENT" },
    { mode: "reboot" },
    { mode: "reboot" },
  ]);
  expect(inspect(outcomes, { depth: null, showHidden: true })).not.toContain("hunter2");
});

test("the probe tells down, maintenance and configured apart without making a call", async () => {
  const simulator = await simulate({ nodes: [{}, {}, { config: ours.controlPlane }, { config: theirs.controlPlane }] });
  simulator.nodes[0].powerOff();
  expect(await Promise.all(simulator.addresses.map((address) => probe(address, { ca: ours.ca.crt })))).toMatchObject([
    { state: "down", error: { kind: "unreachable" } },
    { state: "maintenance", fingerprint: simulator.nodes[1].fingerprint },
    { state: "configured", ours: true },
    { state: "configured", ours: false },
  ]);
  expect(simulator.nodes.flatMap((node) => node.calls)).toEqual([]);
});

test("one client shares a connection, and its first call after an outage succeeds", async () => {
  const simulator = await simulate({ nodes: [{ config: ours.controlPlane }] });
  const [node] = simulator.nodes;
  const client = ours.connect(node);
  await Promise.all([client.version(), client.version(), failure(client.deleteMeta(12))]);
  await client.version();
  expect(node.connections).toBe(1);
  node.powerOff();
  for (let call = 0; call < 5; call++) expect((await failure(client.version())).transient).toBe(true);
  node.powerOn();
  await simulator.settled();
  await client.version();
});

test("clients for the nodes behind an endpoint share its connection", async () => {
  const nodes = [ours.controlPlane, ours.worker, ours.worker].map((config) => ({ config }));
  const [endpoint, worker, down] = (await simulate({ nodes })).nodes;
  down.powerOff();
  const client = ours.connect(endpoint);
  const error = await failure(client.forNode(down.address).nodename());
  expect(error).toMatchObject({ kind: "unreachable", node: down.address, endpoint: endpoint.address });
  const behind = client.forNode(worker.address);
  behind.close();
  expect([await behind.nodename(), await client.nodename()]).toEqual([worker.hostname, endpoint.hostname]);
  expect(endpoint.connections).toBe(1);
  client.close();
  expect((await failure(behind.nodename())).kind).toBe("closed");
  expect(() => maintenance(endpoint).forNode(worker.address)).toThrow(/forwards no calls/);
});

test("close and a signal end a call in flight", async () => {
  const node = await configured();
  const client = ours.connect(node);
  await client.version();
  node.inject({ slowMs: 60_000 });
  const abort = new AbortController();
  const [aborted, pending] = [failure(client.version({ signal: abort.signal })), failure(client.version())];
  await vi.waitFor(() => expect(node.calls).toHaveLength(3), 60_000);
  abort.abort();
  expect((await aborted).kind).toBe("closed");
  client.close();
  expect([(await pending).kind, (await failure(client.version())).kind]).toEqual(["closed", "closed"]);
});

test("close leaves no socket open, in whatever state the dial is", async () => {
  const [up, silent] = (await simulate({ nodes: 2 })).nodes;
  silent.inject({ unreachable: "hang" });
  const folder = scratch({
    // It accepts nothing until its input ends, so its full backlog leaves later dials pending.
    "deaf.cjs": `
      const server = require("node:net").createServer().listen({ port: 0, host: "127.0.0.1", backlog: 1 }, () => {
        require("node:fs").writeSync(1, "127.0.0.1:" + server.address().port);
        require("node:fs").readFileSync(0);
        process.exit();
      });`,
    "close.cjs": `
      const { TalosClient } = require(${JSON.stringify(path.resolve("dist/provider/clients/talos"))});
      const { setTimeout } = require("node:timers/promises");
      const deaf = require("node:child_process").spawn(process.execPath, ["deaf.cjs"]);
      deaf.stdout.once("data", async (address) => {
        const nodes = [...process.argv.slice(2), ...Array(6).fill(String(address))];
        const clients = nodes.map((node) => TalosClient.maintenance({ node }));
        const calls = clients.map((client) => client.disks().catch(() => {}));
        await calls[0];
        for (const client of clients) client.close();
        await Promise.all(calls);
        await setTimeout(100);
        console.log(process.getActiveResourcesInfo().filter((name) => /TCP|Connect/.test(name)).length);
        deaf.stdin.end();
      });`,
  });
  const { stdout, stderr } = await mustRun(process.execPath, ["close.cjs", up.address, silent.address], {
    cwd: folder,
  });
  expect([stdout, stderr]).toEqual(["0\n", ""]);
});

test("credentials that cannot work are refused before any dial", () => {
  expect(() => connect("127.0.0.1:1", { ...ours.credentials, ca: [] })).toThrow(/CA .* is not a certificate/);
  expect(() => connect("127.0.0.1:1", { ...ours.credentials, key: theirs.credentials.key })).toThrow(/matching pair/);
});
