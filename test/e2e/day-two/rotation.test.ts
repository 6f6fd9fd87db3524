import { X509Certificate } from "node:crypto";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { parseSecrets } from "../../../sdk/config";
import { Fleet, immediate, needsReboot, PROGRAM } from "../../support/cluster";
import { LocalStack } from "../../support/local-stack";
import { scratch } from "../../support/run";
import { answersTo } from "../../support/e2e";

const NODES = ["cp-1", "cp-2", "cp-3", "w-1", "w-2"];
const SMALL = ["cp-1", "w-1"];

const serialsIn = (text) =>
  [...text.matchAll(/-----BEGIN CERT[^]*?END CERTIFICATE-----|LS0tLS1CRUdJTiBDRVJU[\w+/=]+/g)].map(([found]) => {
    const pem = found.startsWith("-") ? found.replace(/\n +/g, "\n") : Buffer.from(found, "base64");
    return new X509Certificate(pem).serialNumber;
  });
const serialOf = (fleet, which) => serialsIn(parseSecrets(fleet.stack.outputs().secrets).certs[which].crt)[0];
const holding = (fleet, serial) =>
  Object.keys(fleet.machines).filter((name) => serialsIn(fleet.machines[name].config ?? "").includes(serial));
const writes = ({ names }) => names((event) => event.type === "apply" && event.changed);

/** The nodes that real talosctl reaches with this talosconfig. */
async function reached(fleet, talosconfig) {
  const answers = await Promise.all(
    Object.values(fleet.machines).map(({ address }) => answersTo(talosconfig, address)),
  );
  return Object.keys(fleet.machines).filter((_, index) => answers[index]);
}

describe.each(["v1.11.6", "v1.14.0"])("on Talos %s", (osVersion) => {
  test("raising both numbers rotates both CAs in one up, with no reboot", async () => {
    const fleet = await Fleet.running(NODES, { osVersion });
    const [old, oldOs, oldK8s] = [fleet.stack.outputs(), serialOf(fleet, "os"), serialOf(fleet, "k8s")];

    const preview = await fleet.record((stack) => stack.set({ rotateCAs: { talos: 1, kubernetes: 1 } }).preview());
    expect(preview.output).toContain("adopted will get a new Talos CA");
    expect(preview.output).toContain("will stop accepting the old Talos and Kubernetes CAs");
    expect(preview.output).toContain("clusterIdentifier");
    expect(preview.output).not.toMatch(/will reboot|may reboot|machine\.token/);
    expect(writes(preview)).toEqual([]);

    const run = await fleet.up();
    expect(writes(run)).toEqual([...NODES, ...NODES, "w-1", "w-2", "cp-1", "cp-2", "cp-3"]);
    expect(run.names("reboot")).toEqual([]);
    expect([holding(fleet, oldOs), holding(fleet, oldK8s)]).toEqual([[], []]);
    expect([holding(fleet, serialOf(fleet, "os")), holding(fleet, serialOf(fleet, "k8s"))]).toEqual([NODES, NODES]);
    expect(await reached(fleet, fleet.stack.outputs().talosconfig)).toEqual(NODES);
    expect(await reached(fleet, old.talosconfig)).toEqual([]);
    expect(fleet.stack.outputs().kubeconfig).not.toBe(old.kubeconfig);
    await fleet.stack.previewsNoChange();
    await fleet.stack.refresh({ expectNoChanges: true });
    fleet.expectIntact();
  });

  test.each([1, 3, 4, 6])("after a kill at write %i, refresh still reads every machine and up finishes", async (at) => {
    const fleet = await Fleet.running(SMALL, { osVersion, onDestroy: "reset" });
    const oldOs = serialOf(fleet, "os");
    let left = at;
    const stop = fleet.simulator.intercept(({ call, when }) => {
      if (call !== "ApplyConfiguration" || when !== "after" || --left > 0) return undefined;
      fleet.stack.kill();
      return "cut";
    });
    await fleet.upFails({ rotateCAs: { talos: 1, kubernetes: 1 }, timeout: "5s" });
    stop();
    if (at % 2 === 0) expect(await fleet.stack.refresh()).not.toContain("warning");
    expect(await fleet.stack.set({ timeout: "60s" }).previewAndUp()).not.toContain("edited");
    expect(holding(fleet, oldOs)).toEqual([]);
    expect(await reached(fleet, fleet.stack.outputs().talosconfig)).toEqual(SMALL);
    expect((await fleet.record((stack) => stack.destroy())).names("reset")).toEqual(["w-1", "cp-1"]);
  });
});

test("rotating one CA leaves the other, and its client config, as they are", async () => {
  const fleet = await Fleet.running(SMALL, { existing: undefined, talosVersion: "v1.6" });
  const first = fleet.stack.outputs();
  await fleet.up({ rotateCAs: { talos: 1 } });
  const second = fleet.stack.outputs();
  expect([second.talosconfig === first.talosconfig, second.kubeconfig === first.kubeconfig]).toEqual([false, true]);
  await fleet.up({ rotateCAs: { talos: 1, kubernetes: 5 } });
  const third = fleet.stack.outputs();
  expect([third.talosconfig === second.talosconfig, third.kubeconfig === second.kubeconfig]).toEqual([true, false]);
});

test("the numbers that secrets are created with rotate nothing, and neither do zeros", async () => {
  const started = await Fleet.running(["cp-1"], { rotateCAs: { talos: 3 } });
  expect(started.stack.outputs().secrets).toBe(started.stack.settings.existing);
  await started.stack.previewsNoChange();
  const plain = await Fleet.running(["cp-1"]);
  expect(writes(await plain.up({ rotateCAs: { talos: 0 } }))).toEqual([]);
  expect(writes(await plain.up({ rotateCAs: undefined }))).toEqual([]);
});

test("a number cannot go down or be left out, and a dropped CA is not trusted again", async () => {
  const fleet = await Fleet.running(SMALL);
  await fleet.up({ rotateCAs: { talos: 2 } });
  for (const rotateCAs of [{ talos: 1 }, undefined])
    expect((await fleet.upFails({ rotateCAs })).output).toContain("rotateCAs.talos: was 2, and cannot go down");
  const revived = await fleet.upFails({ rotateCAs: { talos: 2, upTo: "accept" } });
  expect(revived.output).toContain("trust the old Talos CA again");
  expect([writes(revived), writes(await fleet.up({ rotateCAs: { talos: 2 } }))]).toEqual([[], []]);
});

test("an unreachable machine stops it before anything is sent, and dropping that machine lets it go on", async () => {
  const fleet = await Fleet.running([...SMALL, "w-2", "w-3"], { onDestroy: "reset" });
  const old = fleet.stack.outputs().talosconfig;
  fleet.machines["w-2"].powerOff();
  expect(await fleet.stack.set({ rotateCAs: { talos: 1 } }).preview()).toContain("the rotation will wait for it");
  const failed = await fleet.upFails();
  expect(failed.output).toMatch(/w-2 .* to answer, before any CA is changed/);
  expect(writes(failed)).toEqual([]);
  expect(await reached(fleet, old)).toEqual([...SMALL, "w-3"]);

  // A live machine that is dropped in the same run follows, or it could not be wiped.
  fleet.drop("w-2", "w-3");
  expect((await fleet.up({ rotateCAs: { talos: 2 } })).names("reset")).toEqual(["w-3"]);
  expect(await reached(fleet, fleet.stack.outputs().talosconfig)).toEqual(SMALL);
  fleet.machines["w-1"].powerOff();
  await fleet.stack.previewsNoChange();
});

test("a locked machine stops it, and upTo none gives it up", async () => {
  const fleet = await Fleet.running(SMALL);
  const old = fleet.stack.outputs();
  fleet.setNode("w-1", { locked: true });
  expect(await fleet.stack.set({ rotateCAs: { kubernetes: 1 } }).previewFails()).toMatch(/w-1 .* is locked/);
  expect(writes(await fleet.upFails())).toEqual([]);
  expect(writes(await fleet.up({ rotateCAs: { kubernetes: 1, upTo: "none" } }))).toEqual([]);
  expect(fleet.stack.outputs().kubeconfig).toBe(old.kubeconfig);
  fleet.setNode("w-1", { locked: undefined });
  expect(writes(await fleet.up({ rotateCAs: { kubernetes: 1 } }))).toHaveLength(6);
});

test("a rotation goes with another change, keeps a staged config staged, and keeps a hand edit apart", async () => {
  const fleet = await Fleet.running(SMALL, { onReboot: "stage" });
  await fleet.up(needsReboot("a"));
  await fleet.up({ rotateCAs: { talos: 1 } });
  const worker = fleet.machines["w-1"];
  expect([worker.config, worker.storedConfig].map((text) => text.includes("/var/mode"))).toEqual([false, true]);
  expect(serialsIn(worker.storedConfig)).toContain(serialOf(fleet, "os"));

  await fleet.up({ rotateCAs: { talos: 2 }, ...immediate("7") });
  expect(worker.config).toContain('vm.swappiness: "7"');
  worker.editConfig((text) => text.replace('vm.swappiness: "7"', 'vm.swappiness: "8"'));
  expect((await fleet.upFails({ rotateCAs: { talos: 3 } })).output).toContain("was edited outside the program");
  await fleet.stack.refresh();
  await fleet.up();
  expect(worker.config).toContain('vm.swappiness: "7"');
});

test("with backup, a snapshot is saved before any machine sees the new CA", async () => {
  const directory = scratch();
  const fleet = await Fleet.running(SMALL, { backup: { directory } });
  const saved = [];
  const stop = fleet.simulator.intercept(({ writes }) => void (writes && saved.push(fs.readdirSync(directory).length)));
  expect(await fleet.stack.set({ rotateCAs: { talos: 1 } }).previewAndUp()).toContain("will first save a snapshot");
  stop();
  expect(new Set(saved)).toEqual(new Set([1]));
});

test("a worker that is reached through an endpoint is rotated too", async () => {
  const fleet = await Fleet.create(SMALL);
  await fleet.setNode("w-1", { endpoint: fleet.machines["cp-1"].address }).up();
  await fleet.up({ rotateCAs: { talos: 1 } });
  expect(await reached(fleet, fleet.stack.outputs().talosconfig)).toEqual(SMALL);
});

test("with pools the old CA stays until the program says so, one stage at a time", async () => {
  const fleet = await Fleet.running(SMALL, {
    pools: { spot: {} },
    program: `${PROGRAM} exports.pool = cluster.pools.spot;`,
  });
  const [old, oldOs] = [fleet.stack.outputs().talosconfig, serialOf(fleet, "os")];
  expect(await fleet.stack.set({ rotateCAs: { talos: 1, upTo: "drop" } }).previewFails()).toContain("in three runs");
  expect((await fleet.up({ rotateCAs: { talos: 1 } })).output).toContain('set upTo: "swap"');
  expect(serialsIn(fleet.stack.outputs().pool)).toHaveLength(3);
  expect([await reached(fleet, old), await reached(fleet, fleet.stack.outputs().talosconfig)]).toEqual([SMALL, SMALL]);
  await fleet.stack.previewsNoChange();

  await fleet.up({ rotateCAs: { talos: 1, upTo: "swap" } });
  expect([holding(fleet, oldOs), holding(fleet, serialOf(fleet, "os"))]).toEqual([SMALL, SMALL]);
  await fleet.up({ rotateCAs: { talos: 1, upTo: "drop" } });
  expect([holding(fleet, oldOs), await reached(fleet, old)]).toEqual([[], []]);
  expect(serialsIn(fleet.stack.outputs().pool)).not.toContain(oldOs);
  await fleet.stack.set({ rotateCAs: { talos: 1 } }).previewsNoChange();
});

test("another stack's workers hold a rotation in one run back, and follow it stage by stage", async () => {
  const fleet = await Fleet.running(["cp-1"]);
  const machine = (fleet.machines.theirs = await fleet.simulator.addNode());
  const { existing: _, ...shared } = fleet.stack.settings;
  const theirs = new LocalStack(
    `new talos.Cluster("pool", { ...settings, secrets: pulumi.secret(settings.secrets) })`,
    {
      ...shared,
      nodes: { theirs: { hostname: "theirs", node: machine.address } },
      externalControlPlanes: [fleet.machines["cp-1"].address],
    },
    { simulator: fleet.simulator, name: "pool" },
  );
  const follow = () => theirs.set({ secrets: fleet.stack.outputs().secrets }).previewAndUp();
  await follow();
  const oldOs = serialOf(fleet, "os");
  const refused = await fleet.upFails({ rotateCAs: { talos: 1, kubernetes: 1 } });
  expect(refused.output).toContain("machines that this Cluster does not run (theirs)");
  expect(writes(refused)).toEqual([]);
  for (const upTo of ["accept", "swap", "drop"]) {
    await fleet.up({ rotateCAs: { talos: 1, kubernetes: 1, upTo } });
    expect(await reached(fleet, fleet.stack.outputs().talosconfig)).toContain("cp-1");
    await follow();
    expect(await reached(fleet, fleet.stack.outputs().talosconfig)).toEqual(["cp-1", "theirs"]);
    if (upTo !== "accept") continue;
    expect(await fleet.stack.set({ rotateCAs: { talos: 1, kubernetes: 1 } }).previewFails()).toContain("(theirs)");
  }
  expect(holding(fleet, oldOs)).toEqual([]);
});

test("lone ConfigApplys are refused with the steps, and those steps work", async () => {
  const program = `
    const { existing, rotateCAs, nodes, clusterName, clusterEndpoint, talosVersion, kubernetesVersion } = settings;
    const secrets = new talos.ClusterSecrets("prod", { talosVersion, existing, rotateCAs });
    for (const [name, { type: machineType, node }] of Object.entries(nodes)) {
      const shared = { secrets, clusterName, clusterEndpoint, talosVersion, kubernetesVersion, machineType };
      new talos.ConfigApply(name, { secrets, node, configuration: new talos.MachineConfiguration(name, shared) });
    }
    exports.secrets = secrets.text;
    exports.talosconfig = new talos.Talosconfig("prod", { secrets, clusterName }).text;`;
  const fleet = await Fleet.running(SMALL, { program });
  const old = fleet.stack.outputs().talosconfig;
  expect(await fleet.stack.set({ rotateCAs: { talos: 1 } }).previewFails()).toContain("in three runs");
  expect(writes(await fleet.upFails())).toEqual([]);
  for (const upTo of ["accept", "swap", "drop"]) {
    expect(writes(await fleet.up({ rotateCAs: { talos: 1, upTo } }))).toEqual(SMALL);
    expect(await reached(fleet, fleet.stack.outputs().talosconfig)).toEqual(SMALL);
  }
  expect(await reached(fleet, old)).toEqual([]);
  expect(await fleet.stack.set({ rotateCAs: { talos: 1, upTo: "swap" } }).previewFails()).toContain("was dropped");
});

test("a bundle that is adopted in the middle of a rotation goes on to the new CA", async () => {
  const fleet = await Fleet.running(SMALL);
  const old = fleet.stack.outputs().talosconfig;
  await fleet.up({ rotateCAs: { talos: 1, upTo: "accept" } });
  const adopted = await fleet.up({ existing: fleet.stack.outputs().secrets, names: { secrets: "again" } });
  expect([writes(adopted), adopted.output]).toEqual([[], expect.stringContaining('stops at "accept"')]);
  await fleet.up({ rotateCAs: { talos: 1 } });
  expect([await reached(fleet, old), await reached(fleet, fleet.stack.outputs().talosconfig)]).toEqual([[], SMALL]);
});

test("a machine that is off stops a renamed Cluster's rotation too, and upTo none lets other changes go on", async () => {
  const fleet = await Fleet.running([...SMALL, "w-2"]);
  fleet.machines["w-2"].powerOff();
  expect(writes(await fleet.upFails({ rotateCAs: { talos: 1 }, names: { cluster: "renamed" } }))).toEqual([]);
  fleet.setNode("w-2", { locked: true });
  const settings = { names: undefined, rotateCAs: { talos: 1, upTo: "none" }, ...immediate("7") };
  expect(writes(await fleet.up(settings))).toEqual(SMALL);
});

test("rotateCAs is refused where it could do nothing, and for a Talos that cannot rotate", async () => {
  const misplaced = `new talos.Cluster("prod", { ...settings, existing: undefined, secrets: settings.existing })`;
  const fleet = await Fleet.create(["cp-1"], { program: misplaced, rotateCAs: { talos: 1 } });
  expect(await fleet.stack.previewFails()).toContain("rotateCAs: cannot be given with `secrets`");
  const typo = await Fleet.create(["cp-1"], { rotateCAs: { k8s: 1, talos: -1 } });
  expect(await typo.stack.previewFails()).toMatch(/rotateCAs\.talos[^]*k8s|k8s[^]*rotateCAs\.talos/);
  const old = await Fleet.running(["cp-1"], { osVersion: "v1.6.8", kubernetesVersion: "1.29.3" });
  expect(await old.stack.set({ rotateCAs: { talos: 1 } }).previewFails()).toContain("only from Talos 1.7");
});
