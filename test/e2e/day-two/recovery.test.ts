import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { checkSnapshot } from "../../../provider/clients/files/snapshot";
import { TalosClient } from "../../../provider/clients/talos";
import { parseTalosconfig } from "../../../provider/pki";
import { etcdDatabase } from "../../../provider/simulator/bolt";
import { Fleet, immediate } from "../../support/cluster";
import { ageKey, withDigest } from "../../support/snapshots";
import { mustRun, scratch, talosFleet } from "../../support/run";

const CONTROL_PLANES = ["cp-1", "cp-2", "cp-3"];
const UPGRADE = { osVersion: "v1.12.7" };
const isChange = ({ type, dryRun }) =>
  ["apply", "upgrade", "reset", "etcd-leave", "etcd-remove"].includes(type) && !dryRun;
const actionsOf = (plan) => plan.steps.map(({ action }) => action);

async function snapshotOf(fleet) {
  const context = parseTalosconfig(fleet.stack.outputs().talosconfig);
  const client = TalosClient.connect({ node: fleet.machines["cp-1"].address }, context);
  return buffer(client.etcdSnapshot()).finally(() => client.close());
}

async function lose(fleet, ...names) {
  for (const name of names) {
    fleet.machines[name].replace();
    fleet.setNode(name, { machineId: `${name}-${fleet.simulator.events.length}` });
  }
  await fleet.simulator.settled();
}

/** The machines stay dead, and their successors have other addresses. */
async function loseAndMove(fleet, ...names) {
  const old = names.map((name) => fleet.machines[name]);
  await lose(fleet, ...names);
  for (const machine of old) machine.powerOff();
  await fleet.add(...names);
}

describe("backup", () => {
  test("is planned, and taken once before the first step of an upgrade or a removal, and at no other time", async () => {
    const directory = path.join(scratch(), "etcd backups");
    const fleet = await Fleet.running([...CONTROL_PLANES, "w-1"], { backup: { directory }, onDestroy: "reset" });
    await fleet.add("cp-4");
    fleet.drop("w-1");
    await fleet.up(immediate("1"));
    expect(fs.existsSync(directory)).toBe(false);

    const changes = [
      () => fleet.stack.set(UPGRADE),
      () => fleet.stack.set({ kubernetesVersion: "1.34.1" }),
      () => fleet.drop("cp-4"),
      () => lose(fleet, "cp-3"),
    ];
    for (const [index, change] of changes.entries()) {
      await change();
      expect(await fleet.stack.preview()).toMatch(/(will|may) first save a snapshot of etcd in .*etcd backups/);
      const shown = fleet.stack.plans;
      expect(fs.existsSync(directory) ? fs.readdirSync(directory) : []).toHaveLength(index);
      const { events } = await fleet.up();
      expect(fleet.stack.plans).toEqual(shown);
      const seen = events.filter((event) => isChange(event) || event.type === "snapshot").map(({ type }) => type);
      expect([seen.lastIndexOf("snapshot"), seen.length > 1]).toEqual([0, true]);
    }
    await fleet.stack.previewsNoChange();

    const { events } = await fleet.record((stack) => stack.destroy());
    expect(events.find((event) => isChange(event) || event.type === "snapshot").type).toBe("snapshot");
    const files = fs.readdirSync(directory);
    expect(files).toHaveLength(5);
    for (const name of files) {
      expect(name).toMatch(/^prod-\d{8}T\d{6}\.\d{3}Z\.snapshot$/);
      expect(fs.statSync(path.join(directory, name)).mode & 0o777).toBe(0o600);
      await checkSnapshot({ file: path.join(directory, name) });
    }
  });

  test.each([
    ["etcd's image", { etcd: { image: "registry.k8s.io/etcd:v3.6.8" } }, undefined],
    ["the key that encrypts Secrets", { secretboxEncryptionSecret: btoa("k".repeat(32)) }, ["encryptionKeys"]],
  ])("is taken before a config that changes %s", async (_, cluster, allowChanges) => {
    const fleet = await Fleet.running(["cp-1"], { backup: { directory: scratch() } });
    const { events } = await fleet.up({ controlplane: { cluster }, allowChanges });
    const seen = events.filter((event) => isChange(event) || event.type === "snapshot");
    expect(seen.map(({ type }) => type)).toEqual(["snapshot", "apply"]);
  });

  test("stops the run when it cannot be taken, and leaves no part of a file", async () => {
    const directory = scratch({ file: "" });
    const fleet = await Fleet.running(["cp-1"], { onDestroy: "reset" });
    const secretKey = (await ageKey()).identity;
    const refused = await fleet.stack.set({ backup: { directory, recipients: [secretKey] } }).previewFails();
    expect(refused).toContain("backup.recipients: is a secret key");
    expect(refused).not.toContain(secretKey);

    for (const [backup, badSnapshot, cause] of [
      [{ directory }, "cut", "what it sent is cut short"],
      [{ directory }, "damaged", "what it sent is damaged"],
      [{ directory: path.join(directory, "file/below") }, undefined, "ENOTDIR"],
    ]) {
      fleet.machines["cp-1"].heal();
      fleet.machines["cp-1"].inject({ badSnapshot });
      const { output, events } = await fleet.upFails({ ...UPGRADE, backup });
      expect(output).toMatch(new RegExp(`etcd could not be backed up.*${cause}`));
      expect(events.filter(isChange)).toEqual([]);
    }
    const { output, events } = await fleet.record((stack) => stack.destroyFails());
    expect([output, events.filter(isChange)]).toEqual([expect.stringContaining("no machine was wiped"), []]);
    expect(fs.readdirSync(directory)).toEqual(["file"]);
  });

  test("comes from another control plane if one sends a bad snapshot, and a teardown without quorum copies one", async () => {
    const directory = scratch();
    const fleet = await Fleet.running(CONTROL_PLANES, { backup: { directory }, onDestroy: "reset" });
    fleet.machines["cp-1"].inject({ badSnapshot: "damaged" });
    expect((await fleet.up({ kubernetesVersion: "1.34.1" })).output).toMatch(/saved a snapshot of etcd .* from cp-2/);
    for (const name of ["cp-1", "cp-2"]) fleet.machines[name].powerOff();
    expect(await fleet.stack.destroy()).toMatch(/its database is copied[^]*saved a snapshot of etcd .* from cp-3/);
    expect(fs.readdirSync(directory)).toHaveLength(2);
  });
});

test("restoreFrom waits for the loss of all data, refuses a bad file, and restores a good one in one up", async () => {
  const fleet = await Fleet.running([...CONTROL_PLANES, "w-1", "w-2"]);
  const [snapshot, key] = [await snapshotOf(fleet), await ageKey()];
  const damaged = Buffer.from(snapshot);
  damaged[9000] ^= 1;
  const folder = scratch({
    good: snapshot,
    empty: "",
    text: "not found\n",
    cut: snapshot.subarray(0, 10_000),
    "cut at a page": snapshot.subarray(0, 8192),
    copy: snapshot.subarray(0, -32),
    damaged,
    foreign: withDigest(etcdDatabase({ "/registry/configmaps/kube-system/extension-apiserver-authentication": "x" })),
  });
  await mustRun("age", ["-r", key.recipient, "-o", "good.age", "good"], { cwd: folder });
  await mustRun("age", ["-r", key.recipient, "--armor", "-o", "armored", "good"], { cwd: folder });
  fs.writeFileSync(path.join(folder, "cut.age"), fs.readFileSync(path.join(folder, "good.age")).subarray(0, -1));
  const inFolder = (name) => path.join(folder, name);

  const { stack } = fleet;
  // While there is data, or while that cannot be told, the file is not needed.
  await stack.set({ restoreFrom: inFolder("missing") }).previewsNoChange();
  await stack.set({ offlinePreview: true }).previewsNoChange();
  stack.set({ offlinePreview: false });
  await lose(fleet, "cp-3");
  await stack.up();

  await lose(fleet, ...CONTROL_PLANES);
  const other = await ageKey();
  for (const [restoreFrom, cause] of [
    [inFolder("missing"), "there is no such file"],
    [folder, "this is a folder"],
    [inFolder("empty"), "is not an etcd snapshot"],
    [inFolder("text"), "is not an etcd snapshot"],
    [inFolder("cut"), "is cut short"],
    [{ file: inFolder("cut at a page"), skipHashCheck: true }, "is cut short"],
    [inFolder("copy"), "skipHashCheck: true"],
    [{ file: inFolder("damaged"), skipHashCheck: true }, "is damaged"],
    [inFolder("foreign"), "another cluster's snapshot"],
    [inFolder("good.age"), "is encrypted with age"],
    [{ file: inFolder("good.age"), identity: other.identity }, "other age keys"],
    [{ file: inFolder("good.age"), identity: other.identity.slice(0, -1) }, "mistyped"],
    [{ file: inFolder("good.age"), identityFile: inFolder("text") }, "holds no age secret key"],
    [{ file: inFolder("cut.age"), identityFile: key.file }, "is damaged or cut short"],
    [{ file: inFolder("armored"), identityFile: key.file }, "armored"],
  ]) {
    const { output, events } = await fleet.upFails({ restoreFrom });
    expect(output).toContain(cause);
    expect(output).not.toContain(other.identity.slice(0, -1));
    expect(events.filter(isChange)).toEqual([]);
  }
  expect(await stack.set({ restoreFrom: inFolder("cut") }).previewFails()).toContain("is cut short");

  const directory = scratch();
  stack.set({ restoreFrom: { file: inFolder("good.age"), identity: key.identity }, backup: { directory }, ...UPGRADE });
  expect(await stack.preview()).toMatch(/will have its etcd restored from .*good\.age/);
  const shown = stack.plans["Bootstrap prod"];
  const { events, names } = await fleet.up();
  expect([actionsOf(shown), stack.plans["Bootstrap prod"]]).toEqual([["etcd-restore"], shown]);
  expect(events.filter(({ type }) => type === "bootstrap")).toMatchObject([{ recovered: true, second: false }]);
  expect(fleet.members("cp-1")).toEqual(CONTROL_PLANES);
  const order = names(({ type }) => ["etcd-join", "upgrade", "boot"].includes(type));
  expect(order.slice(order.indexOf("w-1"))).toEqual(["w-1", "w-1", "w-2", "w-2"]);
  expect(fs.readdirSync(directory)).toEqual([]);
  expect(JSON.stringify(["Bootstrap", "EtcdMembership", "Claim", "ConfigApply"].map(stack.resources))).not.toContain(
    key.identity,
  );
  fs.rmSync(inFolder("good.age"));
  await stack.previewsNoChange();
});

describe.each(["leave", "reset"])("with onDestroy %s, restoreFrom needs nothing of the dead machines", (onDestroy) => {
  async function expectRestore(names, loss, successors = names) {
    const fleet = await Fleet.running([...names, "w-1"], { onDestroy, backup: { directory: scratch() } });
    const restoreFrom = path.join(scratch({ snapshot: await snapshotOf(fleet) }), "snapshot");
    await loss(fleet);
    expect(await fleet.stack.set({ restoreFrom }).preview()).toContain("will have its etcd restored");
    const { events } = await fleet.up();
    expect(events.filter(({ type }) => type === "bootstrap")).toMatchObject([{ recovered: true }]);
    expect(fleet.members(successors[0])).toEqual(successors);
    await fleet.stack.previewsNoChange();
  }

  test.each([[["cp-1"]], [CONTROL_PLANES]])("when %j get other addresses", (names) =>
    expectRestore(names, (fleet) => loseAndMove(fleet, ...names)),
  );

  test("when one control plane of another name follows three", () =>
    expectRestore(
      CONTROL_PLANES,
      async (fleet) => {
        await loseAndMove(fleet, ...CONTROL_PLANES);
        fleet.drop(...CONTROL_PLANES);
        await fleet.add("cp-4");
      },
      ["cp-4"],
    ));
});

test("after the loss of all data, an up without restoreFrom starts no empty etcd, and the next can restore", async () => {
  const fleet = await Fleet.running([...CONTROL_PLANES, "w-1"]);
  const restoreFrom = path.join(scratch({ snapshot: await snapshotOf(fleet) }), "snapshot");
  await loseAndMove(fleet, ...CONTROL_PLANES);
  const failed = await fleet.upFails();
  expect([failed.output, failed.names("bootstrap")]).toEqual([expect.stringContaining("set restoreFrom"), []]);
  const { events } = await fleet.up({ restoreFrom });
  expect(events.filter(({ type }) => type === "bootstrap")).toMatchObject([{ recovered: true }]);
  expect(fleet.members("cp-1")).toEqual(CONTROL_PLANES);
  await fleet.stack.previewsNoChange();
});

test("a new stack with the old secrets restores, and one with new secrets is refused", async () => {
  const restoreFrom = path.join(scratch({ snapshot: await snapshotOf(await Fleet.running(["cp-1"])) }), "snapshot");
  const stranger = await Fleet.create(["cp-1"], { restoreFrom, existing: undefined });
  expect(await stranger.stack.previewFails()).toContain("the cluster would get new secrets");
  const refused = await stranger.upFails();
  expect([refused.output, refused.events.filter(isChange)]).toEqual([expect.stringMatching(/secrets/), []]);

  const heir = await Fleet.create([...CONTROL_PLANES, "w-1"], { restoreFrom });
  expect(await heir.stack.preview()).toContain("will have its etcd restored");
  const { events } = await heir.up();
  expect(events.filter(({ type }) => type === "bootstrap")).toMatchObject([{ recovered: true }]);
  await heir.stack.previewsNoChange();
});

test("a restore that Talos fails is reported with its reason, and the next up repeats it", async () => {
  const fleet = await Fleet.running(["cp-1"]);
  const file = path.join(scratch({ copy: (await snapshotOf(fleet)).subarray(0, -32) }), "copy");
  await lose(fleet, "cp-1");
  const node = fleet.machines["cp-1"];
  // Someone else's upload takes the place of ours.
  const client = TalosClient.connect({ node: node.address }, parseTalosconfig(fleet.stack.outputs().talosconfig));
  const stop = fleet.simulator.intercept(async ({ call, when }) => {
    if (call === "Bootstrap" && when === "before") await client.etcdRecover([Buffer.from("junk")]);
  });
  const { output } = await fleet.upFails({ restoreFrom: { file, skipHashCheck: true } });
  expect(output).toMatch(/cp-1 .* could not restore .*error verifying snapshot/);
  stop();
  client.close();
  await fleet.up();
  expect(node.etcdMembers).toHaveLength(1);
});

test.each(["replaced", "dropped"])(
  "with lost quorum the error gives steps that work, if the dead are %s",
  async (fate) => {
    const fleet = await Fleet.running(CONTROL_PLANES);
    const cwd = scratch({ talosconfig: fleet.stack.outputs().talosconfig });
    await lose(fleet, "cp-1");
    await loseAndMove(fleet, "cp-2");
    const { output } = await fleet.upFails({ restoreFrom: path.join(cwd, "survivor") });
    expect(output).toMatch(/no quorum.*--copy-database.*talosctl reset.*restoreFrom/);

    const save = ["etcd", "snapshot", "--talosconfig", "talosconfig", "--out", "survivor"];
    expect(await talosFleet(save, { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--copy-database"),
    });
    expect((await talosFleet([...save, "--copy-database"], { cwd })).stdout).toContain("from cp-3");
    const { address } = fleet.machines["cp-3"];
    const reset = "reset --graceful=false --reboot --system-labels-to-wipe EPHEMERAL --wait=false".split(" ");
    await mustRun("talosctl", ["--talosconfig", "talosconfig", "-e", address, "-n", address, ...reset], { cwd });
    await fleet.simulator.settled();
    if (fate === "dropped") fleet.drop("cp-1", "cp-2");
    await fleet.up();
    expect(fleet.members("cp-3")).toEqual(fate === "dropped" ? ["cp-3"] : CONTROL_PLANES);
  },
);

test("a lone Bootstrap restores too", async () => {
  const program = `
    const { existing, nodes, restoreFrom, clusterName, clusterEndpoint, talosVersion, osVersion } = settings;
    const secrets = new talos.ClusterSecrets("s", { talosVersion, existing });
    const configuration = new talos.MachineConfiguration("c", {
      secrets, clusterName, clusterEndpoint, talosVersion, osVersion, kubernetesVersion: "1.33.4", machineType: "controlplane",
    });
    const { node, machineId } = nodes["cp-1"];
    const machine = new talos.ConfigApply("m", { secrets, configuration, node, machineId });
    new talos.Bootstrap("b", { secrets, controlPlanes: [machine.node], restoreFrom });
    exports.talosconfig = new talos.Talosconfig("t", { secrets, clusterName }).text;`;
  const fleet = await Fleet.running(["cp-1"], { program });
  const restoreFrom = path.join(scratch({ snapshot: await snapshotOf(fleet) }), "snapshot");
  await lose(fleet, "cp-1");
  const { events } = await fleet.up({ restoreFrom });
  expect(events.filter(({ type }) => type === "bootstrap")).toMatchObject([{ recovered: true }]);
  await fleet.stack.previewsNoChange();
});
