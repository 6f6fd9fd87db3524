// Pulumi's flags that pick resources must never make a machine's removal unsafe. Each test builds on the last.
import { beforeAll, describe, expect, test } from "vitest";
import { Fleet, PROGRAM } from "../support/cluster";
import { diagnosticsIn } from "../support/e2e";
import { Stack } from "../support/pulumi";

const YES = ["--yes", "--skip-preview"];
const THREE = ["cp-1", "cp-2", "cp-3"];
const BRIEF = { timeout: "6s" };
const PATIENT = { timeout: "180s" };
const child = (kind, name) =>
  `urn:pulumi:test::test::talos-fleet:index:Cluster$pulumi-nodejs:dynamic/talos:${kind}::${name}`;
const nodeUrn = (name) => child("ConfigApply", `prod-${name}`);

describe("a Cluster with reset", () => {
  let fleet, stack;
  const attempt = (...args) => fleet.record(async () => (await stack.pulumi(args)).output);
  const harm = ({ events }) => events.filter(({ type }) => ["reset", "etcd-leave", "etcd-remove"].includes(type));

  beforeAll(async () => {
    fleet = await Fleet.running([...THREE, "w-1", "w-2"], { engine: true, onDestroy: "reset" });
    ({ stack } = fleet);
  });

  test("wipes nothing when the old name of a renamed node is targeted, nor when the rename is then finished", async () => {
    fleet.setNode("w-9", stack.settings.nodes["w-2"]);
    fleet.machines["w-9"] = fleet.machines["w-2"];
    fleet.drop("w-2");
    expect(harm(await attempt("up", ...YES, "--target", nodeUrn("w-2"), "--target-dependents"))).toEqual([]);
    expect((await fleet.up()).events).toEqual([]);
  });

  test("refuses a second stack, and addresses that are swapped or a worker that is made init", async () => {
    const second = await Stack.create(PROGRAM, stack.settings, { name: "second" });
    expect((await fleet.record(() => second.upFails())).output).toContain(
      "belongs to the stack organization/test/test",
    );
    const { nodes } = stack.settings;
    const at = (name, other) => ({ [name]: { ...nodes[name], node: nodes[other].node } });
    const swapped = await fleet.upFails({ nodes: { ...nodes, ...at("cp-3", "w-1"), ...at("w-1", "cp-3") } });
    expect(diagnosticsIn(swapped.output).match(/is a control plane/g)).toHaveLength(1);
    const init = await fleet.upFails({ nodes: { ...nodes, "w-1": { ...nodes["w-1"], type: "init" } } });
    expect(init.output).toMatch(/ConfigApply \(prod-w-1\):\n.*would start a second etcd/);
    expect([...swapped.events, ...init.events]).toEqual([]);
    stack.set({ nodes });
  });

  test("refuses three control planes to one with leave", async () => {
    const { nodes } = stack.settings;
    expect(await fleet.drop("cp-2", "cp-3").set({ onDestroy: "leave" }).previewFails()).toContain('"etcdMembers"');
    stack.set({ nodes, onDestroy: "reset" });
  });

  test("keeps a dropped machine while its successor fails, with --continue-on-error too", async () => {
    const { nodes } = stack.settings;
    await fleet.add("w-3");
    fleet.machines["w-3"].powerOff();
    fleet.drop("w-1").set(BRIEF);
    expect(harm(await attempt("up", ...YES, "--continue-on-error"))).toEqual([]);
    // The engine deletes a resource that a skipped one still depends on, and may then crash.
    await stack.pulumi(["cancel", "--yes"]);
    await stack.pulumi(["state", "repair", "--yes"]);
    expect((await fleet.up({ nodes, ...PATIENT })).events).toEqual([]);
  });

  test("with one control plane dead, lets no flag take out another", async () => {
    const { nodes } = stack.settings;
    fleet.machines["cp-2"].powerOff();
    fleet.drop("cp-3").set(BRIEF);
    const plain = await fleet.upFails();
    expect(plain.output).toContain("without the loss of etcd's quorum");
    const attempts = [
      plain,
      await attempt("up", ...YES, "--target", nodeUrn("cp-3"), "--target-dependents"),
      await attempt("destroy", ...YES, "--target", nodeUrn("cp-3"), "--target-dependents"),
      await attempt("destroy", ...YES, "--exclude", nodeUrn("cp-1")),
    ];
    expect(attempts.flatMap(harm)).toEqual([]);
    fleet.expectIntact();
    fleet.machines["cp-2"].heal();
    await fleet.simulator.settled();
    expect((await fleet.up({ nodes, ...PATIENT })).names("apply")).toEqual([]);
  });

  test("beside a dead worker, adds one node and removes another", async () => {
    fleet.machines["w-1"].powerOff();
    await fleet.add("w-4");
    fleet.drop("w-9");
    const { output, events } = await fleet.up();
    expect(output).toMatch(/warning: w-1 .*does not answer/);
    expect(events.filter(({ type }) => type === "reset").map(({ hostname }) => hostname)).toEqual(["w-2"]);
    fleet.machines["w-1"].heal();
    await fleet.simulator.settled();
  });

  test("wipes nothing when one up drops a node and goes from reset to leave", async () => {
    fleet.drop("w-4");
    expect((await fleet.up({ onDestroy: "leave" })).events).toEqual([]);
    await fleet.up({ onDestroy: "reset", ...BRIEF });
  });

  test("fails a destroy that reaches no machine, keeps the CA, and destroys once they are back", async () => {
    for (const machine of fleet.simulator.nodes) machine.inject({ unreachable: "reset" });
    const output = await stack.mustFail(["destroy", ...YES, "--continue-on-error"]);
    expect(diagnosticsIn(output).match(/no machine of the cluster answers/g)).toHaveLength(1);
    expect(await stack.resources("ClusterSecrets")).toHaveLength(1);
    for (const machine of fleet.simulator.nodes) machine.heal();
    await fleet.simulator.settled();
    expect((await fleet.record(() => stack.destroy())).names("reset")).toEqual(["w-1", "cp-3", "cp-2", "cp-1"]);
  });
});

test("protect and retainOnDelete keep a replaced machine and a dropped dead one's member", async () => {
  const fleet = await Fleet.running([...THREE, "w-1"], {
    engine: true,
    onDestroy: "reset",
    options: { protect: true },
  });
  const [{ nodes }, old] = [fleet.stack.settings, fleet.machines["w-1"]];
  await fleet.add("w-1");
  fleet.setNode("w-1", { machineId: "new" });
  expect((await fleet.upFails()).output).toMatch(/w-1 .* is protected/);
  await fleet.up({ options: { retainOnDelete: true } });

  fleet.machines["cp-3"].powerOff();
  fleet.drop("cp-3");
  expect((await fleet.upFails({ options: { protect: true } })).output).toMatch(/cp-3 .* is protected/);
  await fleet.up({ options: { retainOnDelete: true } });
  expect([old.state, fleet.members("cp-1")]).toEqual(["configured", Object.keys(nodes).slice(0, 3)]);
});

test("after all control planes are lost, --replace of the Bootstrap starts one new etcd", async () => {
  const fleet = await Fleet.running(THREE, { engine: true });
  for (const name of THREE) {
    fleet.machines[name].replace();
    fleet.setNode(name, { machineId: "new" });
  }
  const { names } = await fleet.record((stack) => stack.up("--replace", child("Bootstrap", "prod")));
  expect([names("bootstrap"), fleet.members("cp-2")]).toEqual([["cp-1"], THREE]);
});
