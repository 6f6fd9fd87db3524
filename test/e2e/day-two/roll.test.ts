// Each fault ends in success or in an error that names node and cause, and the next `up` converges.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { formatSecrets, generateSecrets, parseSecrets, renderConfig } from "../../../sdk/config";
import { talosctlFor } from "../../support/e2e";
import { Fleet, immediate, needsReboot, someSecrets } from "../../support/cluster";

const THREE = ["cp-1", "cp-2", "cp-3"];
const SOON = { timeout: "30s" };
const PATIENT = { timeout: "60s" };

async function expectConverged(fleet, text) {
  const declared = Object.keys(fleet.stack.settings.nodes).filter((name) => fleet.stack.settings.nodes[name]);
  for (const name of declared) expect(fleet.machines[name].config).toContain(text);
  await fleet.stack.previewsNoChange();
  expect((await fleet.stack.outputs()).secrets).toBe(await someSecrets());
  fleet.expectIntact();
}

describe("a roll", () => {
  test("takes down no control plane while another is down, and goes on once that is back", async () => {
    const fleet = await Fleet.running([...THREE, "w-1"]);
    fleet.machines["cp-3"].powerOff();
    const { output, names } = await fleet.upFails({ ...needsReboot("one"), ...SOON });
    expect(output).toMatch(/cp-1 .* without the loss of etcd's quorum.*cp-3 \(.*\) does not answer/);
    expect(names("apply")).toEqual([]);

    fleet.machines["cp-3"].heal();
    fleet.machines["cp-2"].inject({ neverReturns: true });
    const second = await fleet.upFails();
    expect(second.output).toMatch(/waiting for cp-2 \(.*\) to come back from its reboot/);
    expect(second.names("reboot")).toEqual(["cp-1", "cp-2"]);

    fleet.machines["cp-2"].heal();
    fleet.machines["cp-3"].inject({ slowMs: 5, slowBootMs: 200 });
    expect((await fleet.up(PATIENT)).names("reboot")).toEqual(["cp-3", "w-1"]);
    await expectConverged(fleet, "content: one");
    expect(fleet.simulator.find({ type: "reset" })).toEqual([]);
  });

  test("moves workers in batches, and stops at the first that is unhealthy, naming its service", async () => {
    const workers = ["w-1", "w-2", "w-3", "w-4", "w-5"];
    const fleet = await Fleet.running(["cp-1", ...workers], { workerBatchSize: 2 });
    expect(await fleet.stack.set(needsReboot("x")).preview()).toMatch(/outage: with one control plane/);
    fleet.machines["w-3"].inject({ unhealthy: { kubelet: "bad flag --nope" } });
    const { output, names } = await fleet.upFails({ ...immediate("7"), ...SOON });
    expect(output).toMatch(/w-3 \(.*\): service kubelet is not healthy: .*bad flag --nope/);
    expect([names("apply").slice(0, 3).sort(), names("apply").slice(3).sort()]).toEqual([
      ["cp-1", "w-1", "w-2"],
      ["w-3", "w-4"],
    ]);
    fleet.machines["w-3"].heal();
    expect((await fleet.up(PATIENT)).names(({ changed }) => changed)).toEqual(["w-5"]);
    await expectConverged(fleet, '"7"');
  });

  test("is undone by reverting the program, and a refresh does not wave the broken node through", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1", "w-2"], immediate("1"));
    fleet.machines["w-1"].inject({ unhealthy: { kubelet: "broken" } });
    await fleet.upFails({ ...immediate("2"), ...SOON });
    await fleet.stack.refresh();
    expect((await fleet.upFails()).names("apply")).toEqual([]);
    fleet.machines["w-1"].heal();
    expect((await fleet.up({ ...immediate("1"), ...PATIENT })).names("apply")).toEqual(["cp-1", "w-1"]);
    await expectConverged(fleet, 'swappiness: "1"');
  });

  test("retries a new machine's failed upgrade, and gives no blank machine the type init", async () => {
    const fleet = await Fleet.create(["cp-1"]);
    fleet.machines["cp-1"].inject({ failInstaller: true });
    await fleet.upFails({ osVersion: "v1.12.7" });
    fleet.machines["cp-1"].heal();
    expect((await fleet.up()).names("upgrade")).toEqual(["cp-1"]);
    await fleet.add("cp-2");
    fleet.setNode("cp-2", { type: "init" });
    expect((await fleet.upFails()).output).toMatch(/cp-2 .* would start a second etcd/);
    expect(fleet.machines["cp-2"].state).toBe("maintenance");
  });

  test("survives calls that are cut, before and after they take effect", async () => {
    const fleet = await Fleet.create(THREE, { osVersion: "v1.14.0" });
    const cut = (name, call, when) => fleet.machines[name].inject({ cut: { call, when } });
    cut("cp-1", "Bootstrap", "after");
    cut("cp-2", "ApplyConfiguration", "before");
    await fleet.up();
    cut("cp-1", "ApplyConfiguration", "after");
    cut("cp-2", "Reboot", "after");
    cut("cp-3", "Reboot", "before");
    expect((await fleet.up(needsReboot("cut"))).names("reboot")).toEqual(THREE);
    cut("cp-1", "Upgrade", "after");
    expect((await fleet.up({ osVersion: "v1.14.1" })).names("upgrade")).toEqual(THREE);
    expect(fleet.simulator.find({ type: "cut" })).toHaveLength(6);
    await expectConverged(fleet, "content: cut");
  });

  test("needs no stored certificate, and renews a talosconfig that has expired", async () => {
    const fleet = await Fleet.running(["cp-1"], { certificateLifetime: "1s" });
    const version = async () =>
      talosctlFor((await fleet.stack.outputs()).talosconfig, fleet.machines["cp-1"].address)("version");
    await sleep(1100);
    await expect(version()).rejects.toThrow(/expired/);
    await fleet.stack.refresh();
    await fleet.up({ ...immediate("4"), certificateLifetime: "1h" });
    expect(await version()).toContain("v1.12.6");
    await expectConverged(fleet, '"4"');
  });

  test("refuses too far a jump, stops at a failed installer, and sees an upgrade that was made outside it", async () => {
    const fleet = await Fleet.running(THREE);
    expect(await fleet.stack.set({ osVersion: "v1.10.0", talosVersion: "v1.10" }).previewFails()).toMatch(
      /cannot downgrade from v1\.12\.6/,
    );
    fleet.stack.set({ talosVersion: "v1.12" });
    fleet.machines["cp-2"].inject({ failInstaller: true });
    const { output } = await fleet.upFails({ osVersion: "v1.12.7" });
    expect(output).toMatch(/cp-2 \(.*\).*(upgrade|installer).* failed/);
    expect(THREE.map((name) => fleet.machines[name].osVersion)).toEqual(["v1.12.7", "v1.12.6", "v1.12.6"]);
    fleet.machines["cp-2"].heal();
    expect((await fleet.up()).names("upgrade")).toEqual(["cp-2", "cp-3"]);

    fleet.machines["cp-1"].setOsVersion("v1.13.0");
    await fleet.stack.refresh();
    expect(await fleet.stack.previewFails()).toMatch(/runs Talos v1\.13\.0, and would be downgraded to v1\.12\.7/);
    expect(await fleet.stack.set({ osVersion: "v1.13.0" }).preview()).toContain("Upgrades: 2 nodes (cp-2, cp-3)");
    expect((await fleet.up()).names("upgrade")).toEqual(["cp-2", "cp-3"]);
    await expectConverged(fleet, "installer:v1.13.0");
  });
});

describe("another machine at a node's address", () => {
  test("of another cluster is neither configured nor reset", async () => {
    const fleet = await Fleet.running(["cp-1", "cp-2"], { onDestroy: "reset" });
    const secrets = parseSecrets(formatSecrets(await generateSecrets({ talosVersion: "v1.2" })));
    const options = {
      clusterName: "other",
      clusterEndpoint: "https://127.0.0.1:6443",
      talosVersion: "v1.2",
      osVersion: "v1.12.6",
    };
    const foreign = renderConfig({
      ...options,
      secrets,
      machineType: "controlplane",
      kubernetesVersion: "1.33.4",
    }).text;
    await fleet.add("w-1");
    await fleet.up();
    fleet.machines["w-1"].replace({ config: foreign });
    expect((await fleet.upFails({ ...immediate("3"), ...SOON })).output).toMatch(/w-1.*another (CA|cluster)/);
    fleet.drop("w-1");
    expect((await fleet.up(PATIENT)).output).toMatch(/w-1 .* was not reset/);
    expect(fleet.machines["w-1"].config).toBe(foreign);
    await expectConverged(fleet, '"3"');
  });

  test("that replaced the first control plane joins etcd, and is not wiped in the old one's stead", async () => {
    const fleet = await Fleet.running(THREE, { onDestroy: "reset" });
    fleet.machines["cp-1"].replace();
    fleet.setNode("cp-1", { machineId: "vm-2" });
    const replaced = await fleet.up(needsReboot("new"));
    expect(replaced.names("etcd-join")).toEqual(["cp-1"]);

    fleet.machines["cp-2"].replace();
    fleet.machines["cp-9"] = fleet.machines["cp-2"];
    fleet.setNode("cp-9", { ...fleet.stack.settings.nodes["cp-2"], hostname: "cp-9" });
    fleet.drop("cp-2");
    await fleet.up(needsReboot("newer"));
    expect(fleet.members("cp-3")).toEqual(["cp-1", "cp-3", "cp-9"]);
    expect(fleet.simulator.find({ type: "reset" })).toEqual([]);
    await expectConverged(fleet, "content: newer");
  });
});

describe("removal", () => {
  test("takes a dead machine's member out through a peer, and a replaced live one out of etcd", async () => {
    const fleet = await Fleet.running([...THREE, "cp-4"], { onDestroy: "reset", ...SOON });
    fleet.machines["cp-4"].powerOff();
    fleet.drop("cp-4");
    expect((await fleet.up()).output).toMatch(/cp-4 .* was not reset: it does not answer/);
    expect(fleet.members("cp-1")).toEqual(THREE);

    const old = fleet.machines["cp-3"];
    await fleet.add("cp-3");
    fleet.setNode("cp-3", { machineId: "vm-2" });
    await fleet.up(PATIENT);
    expect(old.state).toBe("maintenance");
    expect(fleet.members("cp-3")).toEqual(THREE);
    await expectConverged(fleet, "prod");
  });

  test("drops a control plane whose etcd is sick, and clears one that was left and died out of a newcomer's way", async () => {
    const fleet = await Fleet.running([...THREE, "cp-4"], { onDestroy: "reset", ...SOON });
    fleet.machines["cp-4"].inject({ unhealthy: { etcd: "corrupt" } });
    fleet.drop("cp-4");
    expect((await fleet.up()).names("reset")).toEqual(["cp-4"]);
    expect(fleet.members("cp-1")).toEqual(THREE);

    await fleet.up({ onDestroy: "leave" });
    expect(await fleet.drop("cp-3").previewAndUp()).toContain("cp-3: is left in etcd");
    fleet.machines["cp-3"].powerOff();
    await fleet.add("cp-5");
    await fleet.up(SOON);
    expect(fleet.members("cp-1")).toEqual(["cp-1", "cp-2", "cp-5"]);
    fleet.expectIntact();
  });

  test("never follows a rename, warns of what it leaves undone, and copes with the last control plane", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], { onDestroy: "reset" });
    const { nodes } = fleet.stack.settings;
    expect((await fleet.up({ nodes: { "cp-a": nodes["cp-1"], "w-a": nodes["w-1"] } })).events).toEqual([]);
    expect((await fleet.up({ kubernetesVersion: "1.34.1" })).output).toMatch(/keeps its old kube-proxy/);
    expect((await fleet.record((stack) => stack.destroy())).names("reset")).toEqual(["w-1", "cp-1"]);
  });

  test("of the whole cluster needs no API server", async () => {
    const fleet = await Fleet.create(["cp-1", "w-1"], { onDestroy: "reset" });
    await fleet.up();
    expect((await fleet.upFails({ health: "kubernetes-api", ...SOON })).output).toMatch(
      /the Kubernetes API is not ready/,
    );
    const { names } = await fleet.record((stack) => stack.destroy());
    expect(names("reset")).toEqual(["w-1", "cp-1"]);
  });
});
