// The commands that work on a running cluster.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { formatTalosconfig, parseTalosconfig } from "../../../provider/pki";
import { saveSnapshot } from "../../../provider/operations/snapshot";
import { readStatus } from "../../../provider/operations/status";
import { etcdDatabase } from "../../../provider/simulator/bolt";
import { Fleet, needsReboot, PROGRAM } from "../../support/cluster";
import { mustRun, scratch, talosFleet } from "../../support/run";
import { ageKey, withDigest } from "../../support/snapshots";

const contextOf = (fleet) => parseTalosconfig(fleet.stack.outputs().talosconfig);
const rowsOf = ({ nodes }, ...keys) => nodes.map((node) => keys.map((key) => node[key]));

test("etcd snapshot passes over a dead control plane, and age and talosctl agree with its file", async () => {
  const fleet = await Fleet.running(["cp-1", "cp-2", "cp-3"]);
  const [key, cwd] = [await ageKey(), scratch({ talosconfig: fleet.stack.outputs().talosconfig, out: "earlier" })];
  const read = (name) => fs.readFileSync(path.join(cwd, name));
  const snapshot = (...flags) => talosFleet(["etcd", "snapshot", "--talosconfig", "talosconfig", ...flags], { cwd });
  fleet.machines["cp-1"].powerOff();
  fleet.machines["cp-3"].inject({ badSnapshot: "cut" });

  const failed = await snapshot("--out", "out", "--node", "cp-3", "-r", key.recipient);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("what it sent is cut short") });
  expect([fs.readdirSync(cwd), String(read("out"))]).toEqual([["out", "talosconfig"], "earlier"]);
  expect((await snapshot("--out", "no/out")).stderr).toContain("its folder does not exist");
  expect(await snapshot("--out", "out", "-r", "age1nope")).toMatchObject({ code: 2 });

  const saved = await snapshot("--out", "out", "-r", (await ageKey()).recipient, "-r", key.recipient);
  expect(saved).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^out: a snapshot of etcd from cp-2 .*encrypted/),
  });
  expect(fs.statSync(path.join(cwd, "out")).mode & 0o777).toBe(0o600);
  await mustRun("age", ["-d", "-i", key.file, "-o", "plain", "out"], { cwd });
  const { address } = fleet.machines["cp-2"];
  await mustRun(
    "talosctl",
    ["--talosconfig", "talosconfig", "-e", address, "-n", address, "etcd", "snapshot", "theirs"],
    { cwd },
  );
  expect(read("plain").equals(read("theirs"))).toBe(true);
});

test("a snapshot does not come from a member that etcd has found corrupt", async () => {
  // As etcd 3.4 words them.
  const errors = ["memberID:1 alarm:CORRUPT ", "memberID:11 alarm:NOSPACE "];
  const sources = [1n, 11n].map((memberId) => ({
    peer: { name: `cp-${memberId}` },
    client: {
      etcdStatus: async () => ({ memberId, leader: 1n, errors }),
      etcdSnapshot: () => [withDigest(etcdDatabase({ key: "value" }))],
    },
  }));
  const { from } = await saveSnapshot(sources, { path: path.join(scratch(), "out"), encrypt: (chunks) => chunks });
  expect(from.name).toBe("cp-11");
});

test("status finds every node from a Cluster's talosconfig, dead ones too", async () => {
  const program = `${PROGRAM}exports.nodes = cluster.nodes;`;
  const fleet = await Fleet.running(["cp-1", "cp-2", "cp-3", "w-1", "w-2"], { program });
  await fleet.up({ worker: needsReboot("a").base, onReboot: "stage" });
  const { talosconfig: input, nodes } = fleet.stack.outputs();
  const { address } = fleet.machines["w-1"];
  expect(nodes["w-1"]).toEqual({ address, type: "worker", nodeName: "w-1", runningVersion: "v1.12.6", pending: true });
  expect(contextOf(fleet).nodes).toEqual([]);

  const status = (...flags) => talosFleet(["status", "--talosconfig", "-", ...flags], { input });
  const well = await status();
  expect(well).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^cp-1 +\S+ +controlplane +yes +v1.12.6 +v1.33.4 +leader +no +no$/m),
  });
  expect(well.stdout).toMatch(/^w-2 +\S+ +worker +yes +v1.12.6 +v1.33.4 +- +yes +no$/m);
  expect(well.stdout).toMatch(
    /^talosconfig +\S+ +364\nTalos CA.*\nKubernetes CA.*\nKubernetes aggregator CA.*\netcd CA/m,
  );
  const late = await readStatus(contextOf(fleet), new Date(Date.now() + 340 * 86_400_000));
  expect(late.problems).toEqual([expect.stringContaining('"talosconfig" expires at')]);

  const mark = JSON.parse(fleet.machines["cp-3"].meta[0x0e]);
  fleet.machines["cp-3"].setMeta(0x0e, JSON.stringify({ ...mark, sending: "digest" }));
  for (const name of ["cp-1", "w-2"]) fleet.machines[name].powerOff();
  await fleet.simulator.settled();
  const { code, stdout } = await status("--json");
  expect([code, rowsOf(JSON.parse(stdout), "name", "role", "reachable", "unfinished")]).toEqual([
    1,
    [
      ["cp-1", "controlplane", false, undefined],
      ["cp-2", "controlplane", true, false],
      ["cp-3", "controlplane", true, true],
      ["w-1", "worker", true, false],
      ["w-2", "worker", false, undefined],
    ],
  ]);

  for (const name of ["cp-2", "cp-3"]) fleet.machines[name].powerOff();
  const { nodes: all } = await readStatus(contextOf(fleet), new Date());
  expect(all.map(({ name }) => name)).toEqual(Object.keys(fleet.machines));
});

test("a reader's talosconfig is enough for status, and a backup role's for a snapshot", async () => {
  const program = `${PROGRAM}
    for (const role of ["os:reader", "os:etcd:backup"]) {
      const endpoints = [args.nodes["cp-1"].node];
      exports[role] = new talos.Talosconfig(role, { secrets, clusterName: "prod", endpoints, roles: [role] }).text;
    }`;
  const fleet = await Fleet.running(["cp-1", "w-1"], { program });
  const outputs = fleet.stack.outputs();
  const read = await readStatus(parseTalosconfig(outputs["os:reader"]), new Date());
  expect([read.problems, read.nodes[0]]).toMatchObject([[], { name: "cp-1", etcd: "leader", pending: undefined }]);

  const flags = ["etcd", "snapshot", "--talosconfig", "-", "--out", path.join(scratch(), "out")];
  expect(await talosFleet(flags, { input: outputs["os:etcd:backup"] })).toMatchObject({ code: 0 });
  const denied = await talosFleet(flags, { input: outputs["os:reader"] });
  expect(denied).toMatchObject({ code: 1, stderr: expect.stringContaining("not authorized") });

  fleet.machines["w-1"].powerOff();
  const { code, stdout } = await talosFleet(["status", "--talosconfig", "-"], { input: outputs.talosconfig });
  expect([code, stdout.match(/^unwell: \S+/gm)]).toEqual([1, ["unwell: w-1"]]);
  expect(() => parseTalosconfig(outputs.talosconfig.replace("type: worker", "type: Worker"))).toThrow("the type");
});

test("with a talosconfig that lists no nodes, status asks etcd and Kubernetes", async () => {
  const fleet = await Fleet.running(["cp-1", "cp-2", "cp-3", "w-1", "w-2"], { kubernetes: true });
  const context = { ...contextOf(fleet), endpoints: [fleet.machines["cp-1"].address], fleet: undefined };
  for (const name of ["cp-3", "w-2"]) fleet.machines[name].powerOff();
  await fleet.simulator.settled();
  const status = await readStatus(parseTalosconfig(formatTalosconfig(context)), new Date());
  expect(rowsOf(status, "name", "reachable").sort()).toEqual([
    ["cp-1", true],
    ["cp-2", true],
    ["cp-3", false],
    ["w-1", true],
    ["w-2", false],
  ]);
}, 240_000);

test("a stored talosconfig without the list keeps its text until it changes anyway", async () => {
  const fleet = await Fleet.running(["cp-1", "w-1"]);
  const [{ inputs, outputs }] = fleet.stack.resources("Talosconfig");
  for (const { context } of [inputs, outputs]) delete context.fleet;
  await fleet.stack.up({ expectNoChanges: true });
  expect(contextOf(fleet).fleet).toBeUndefined();
  await fleet.up({ certificateLifetime: "30d" });
  expect(contextOf(fleet).fleet.map(({ name }) => name)).toEqual(["cp-1", "w-1"]);
});

test("a node's output is secret only if the program made a part of it secret", async () => {
  const program = `
    const { existing, nodes, ...args } = settings;
    const secrets = new talos.ClusterSecrets("s", { talosVersion: args.talosVersion, existing });
    const hidden = { ...nodes["w-1"], hostname: pulumi.secret("Hidden.example.com") };
    const cluster = new talos.Cluster("prod", { ...args, secrets, nodes: { ...nodes, "w-1": hidden } });
    exports.secret = Object.values(cluster.nodes).map((node) => pulumi.isSecret(node));
    cluster.nodes["cp-1"].address.apply((address) => pulumi.log.info("at " + address));`;
  const fleet = await Fleet.create(["cp-1", "w-1"], { program });
  expect(await fleet.stack.preview()).toContain(`at ${fleet.machines["cp-1"].address}`);
  await fleet.stack.up();
  expect(fleet.stack.outputs().secret).toEqual([false, true]);
});
