import { describe, expect, onTestFinished, test } from "vitest";
import { Fleet, immediate, needsReboot } from "../../support/cluster";

/** The calls that could change this node, from now on. */
function writesTo(fleet, name) {
  const calls = [];
  const { address } = fleet.machines[name];
  onTestFinished(
    fleet.simulator.intercept(({ node, call, writes }) => void (writes && node === address && calls.push(call))),
  );
  return calls;
}

describe("a locked node", () => {
  test("is sent nothing, holds no node up even when dead, shows what it owes, and catches up", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1", "w-2"]);
    const writes = writesTo(fleet, "w-1");
    fleet.setNode("w-1", { locked: true }).set({ ...needsReboot("one"), osVersion: "v1.12.7" });
    const preview = await fleet.stack.preview();
    expect(preview).toMatch(/w-1:? is locked, and owes a change to .*machine\.files/);
    expect(preview).toMatch(/w-1:? is locked. Once unlocked, it will be upgraded from Talos v1.12.6 to v1.12.7/);
    expect(preview).toContain("Reboots: 2 nodes (cp-1, w-2)");

    fleet.machines["w-1"].powerOff();
    expect((await fleet.up()).names("reboot")).toEqual(["cp-1", "w-2"]);
    fleet.machines["w-1"].heal();
    await fleet.simulator.settled();
    await fleet.stack.refresh();
    expect(await fleet.stack.previewsNoChange()).toMatch(/w-1 is locked, and owes a change/);
    expect(writes).toEqual([]);

    fleet.setNode("w-1", { locked: false });
    expect((await fleet.up()).names("reboot")).toEqual(["w-1"]);
    expect(writes).toContain("Upgrade");
    expect(fleet.machines["w-1"].config).toContain("content: one");
    await fleet.stack.previewsNoChange();
  });

  test("cannot be dropped, replaced, moved or wiped, and a dead one can be dropped once unlocked", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], { onDestroy: "reset" });
    await fleet.setNode("w-1", { locked: true }).up();
    const { nodes } = fleet.stack.settings;
    const writes = writesTo(fleet, "w-1");
    expect(await fleet.drop("w-1").upFails()).toMatch(/w-1 \(.*\) is locked, and cannot be dropped/);
    fleet.stack.set({ nodes });
    expect(await fleet.setNode("w-1", { machineId: "new" }).upFails()).toMatch(/is locked, and cannot be replaced/);
    expect(await fleet.stack.set({ nodes, names: { cluster: "other" } }).previewFails()).toMatch(/cannot be moved/);
    expect(await fleet.stack.set({ names: {} }).destroyFails()).toMatch(/is locked, and cannot be reset/);
    expect(writes).toEqual([]);

    fleet.machines["w-1"].powerOff();
    await fleet.setNode("w-1", { locked: false }).set(immediate("3")).upFails();
    expect(await fleet.drop("w-1").up()).toMatch(/w-1 .* was not reset: it does not answer/);
  });

  test("counts for quorum as what it is, and keeps Kubernetes on its minor release", async () => {
    const fleet = await Fleet.running(["cp-1", "cp-2", "cp-3"]);
    const writes = writesTo(fleet, "cp-1");
    fleet.setNode("cp-1", { locked: true });
    const { output, events } = await fleet.upFails({ kubernetesVersion: "1.34.1" });
    expect(output).toMatch(/cp-1 \(.*\) is locked with the API server 1.33, so the other nodes cannot move/);
    expect(events).toEqual([]);

    const { names } = await fleet.up({ kubernetesVersion: "1.33.5", ...needsReboot("one") });
    expect(names("reboot")).toEqual(["cp-2", "cp-3"]);
    fleet.machines["cp-1"].powerOff();
    expect((await fleet.upFails(needsReboot("two"))).output).toMatch(/cp-2 .* etcd's quorum.*cp-1 .* does not answer/);
    expect(writes).toEqual([]);

    fleet.machines["cp-1"].heal();
    await fleet.simulator.settled();
    await fleet.setNode("cp-1", { locked: undefined }).up();
    expect(fleet.machines["cp-1"].config).toContain("kube-apiserver:v1.33.5");
    await fleet.stack.previewsNoChange();
    fleet.expectIntact();
  });

  test("that is new stays blank, and the cluster starts without it", async () => {
    const fleet = await Fleet.create(["cp-1", "cp-2"]);
    expect(await fleet.setNode("cp-1", { locked: true }).up()).toMatch(/Once unlocked, it will get its first config/);
    expect(fleet.machines["cp-1"].state).toBe("maintenance");
    await fleet.stack.refresh({ expectNoChanges: true });
    await fleet.stack.previewsNoChange();
    await fleet.setNode("cp-1", { locked: false }).up();
    expect(fleet.members("cp-2")).toEqual(["cp-1", "cp-2"]);
    fleet.expectIntact();
  });
});
