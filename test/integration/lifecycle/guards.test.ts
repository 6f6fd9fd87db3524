// What a Cluster refuses. The table of breaking changes itself is in test/unit/plan.
import { describe, expect, test } from "vitest";
import { formatSecrets, generateSecrets } from "../../../sdk/config";
import { Fleet, immediate, PROGRAM } from "../../support/cluster";
import { LocalStack } from "../../support/local-stack";

const THREE = ["cp-1", "cp-2", "cp-3"];
const RESET = { onDestroy: "reset" };
const changes = ({ events }) =>
  events.filter(({ type }) => ["apply", "reset", "etcd-leave", "etcd-remove", "bootstrap"].includes(type));

test("a breaking change fails the preview with the line to add, offline too, and that line lets it through", async () => {
  const fleet = await Fleet.running(["cp-1", "w-1"]);
  fleet.stack.set({ base: { cluster: { network: { dnsDomain: "other.local" } } } });
  expect(await fleet.stack.previewFails()).toMatch(/cp-1.*dnsDomain changes.*add allowChanges: \["dnsDomain"\]/);
  expect(await fleet.stack.set({ offlinePreview: true }).previewFails()).toContain('allowChanges: ["dnsDomain"]');
  expect((await fleet.upFails()).events).toEqual([]);
  expect((await fleet.up({ allowChanges: ["dnsDomain"] })).names("apply")).toEqual(["cp-1", "w-1"]);
});

describe("a machine of another stack", () => {
  const secondOf = ({ stack, simulator }) => new LocalStack(PROGRAM, stack.settings, { simulator, name: "second" });

  test("is refused, and after a take-over the first stack neither changes nor wipes it", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], RESET);
    const second = secondOf(fleet);
    expect(await second.previewFails()).toMatch(/belongs to the stack project\/test.*allowChanges: \["takeOver"\]/);
    await second.set({ allowChanges: ["takeOver"] }).up();
    expect((await fleet.upFails(immediate("1"))).output).toContain("belongs to the stack project/second");
    expect((await fleet.record((stack) => stack.destroy())).events).toEqual([]);
  });

  test("is free once that stack has let it go, and stays a stack's own when that is renamed", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"]);
    fleet.stack.name = "renamed";
    await fleet.up(immediate("1"));
    await fleet.stack.destroy();
    expect(changes(await fleet.record(() => secondOf(fleet).up()))).toEqual([]);
  });
});

describe("a scale-down", () => {
  test("is refused while the others would have no quorum, and done once they would", async () => {
    const fleet = await Fleet.running(THREE, RESET);
    fleet.machines["cp-2"].powerOff();
    fleet.drop("cp-3");
    const refused = await fleet.upFails();
    expect(refused.output).toContain("without the loss of etcd's quorum");
    expect(changes(refused)).toEqual([]);
    fleet.machines["cp-2"].heal();
    expect((await fleet.up()).names("reset")).toEqual(["cp-3"]);
    fleet.expectIntact();
  });

  test("from three control planes to one is refused with leave, and done with reset in the same up", async () => {
    const fleet = await Fleet.running(THREE);
    expect(await fleet.drop("cp-2", "cp-3").previewFails()).toMatch(
      /1 of its members would be left.*allowChanges: \["etcdMembers"\]/,
    );
    await fleet.stack.set({ allowChanges: ["etcdMembers"] }).preview();
    expect((await fleet.up({ ...RESET, allowChanges: [] })).names("reset")).toEqual(["cp-2", "cp-3"]);
    fleet.expectIntact();
  });

  test("wipes nothing when the same up goes from reset to leave", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], RESET);
    fleet.drop("w-1");
    expect((await fleet.up({ onDestroy: "leave" })).events).toEqual([]);
  });

  test("leaves a machine that moves to a ConfigApply of the same stack", async () => {
    const lone = `
      const { moved, ...rest } = settings;
      settings = rest;
      ${PROGRAM}
      if (moved) {
        const { clusterName, clusterEndpoint, talosVersion, kubernetesVersion } = settings;
        const configuration = new talos.MachineConfiguration("lone", { secrets, clusterName, clusterEndpoint, talosVersion, kubernetesVersion, machineType: "worker", hostname: "w-1" });
        new talos.ConfigApply("lone", { secrets, configuration, node: moved }, { dependsOn: cluster });
      }`;
    const fleet = await Fleet.running(["cp-1", "w-1"], { ...RESET, program: lone });
    fleet.drop("w-1");
    expect((await fleet.up({ moved: fleet.machines["w-1"].address })).names("reset")).toEqual([]);
    expect((await fleet.record((stack) => stack.destroy())).names("reset")).toEqual(["cp-1"]);
  });

  test("that failed does not keep the dropped machine from a destroy", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], RESET);
    await fleet.add("w-2");
    fleet.machines["w-2"].powerOff();
    fleet.drop("w-1");
    await fleet.upFails();
    expect((await fleet.record((stack) => stack.destroy())).names("reset")).toEqual(["w-1", "cp-1"]);
  });

  test("leaves a machine whose META key holds someone else's value, and prints the command", async () => {
    const fleet = await Fleet.create(["cp-1"], RESET);
    fleet.machines["w-1"] = await fleet.simulator.addNode({ meta: { 14: "theirs" } });
    await fleet.setNode("w-1", { node: fleet.machines["w-1"].address }).up();
    await fleet.stack.previewsNoChange();
    fleet.drop("w-1");
    const { output, names } = await fleet.up();
    expect(output).toContain(`talosctl reset -n ${fleet.machines["w-1"].address}`);
    expect(names("reset")).toEqual([]);
  });
});

describe.each([
  ["protect", { protect: true }, "upFails"],
  ["retainOnDelete", { retainOnDelete: true }, "up"],
])("%s", (_, options, up) => {
  test("keeps a replaced machine, and a dropped dead one's member", async () => {
    const fleet = await Fleet.running([...THREE, "cp-4", "w-1"], { ...RESET, options });
    const { nodes } = fleet.stack.settings;
    const old = fleet.machines["w-1"];
    await fleet.add("w-1");
    fleet.setNode("w-1", { machineId: "new" });
    await fleet[up]();
    expect(old.state).toBe("configured");

    if (up === "upFails") fleet.stack.set({ nodes });
    fleet.machines["cp-4"].powerOff();
    fleet.drop("cp-4");
    await fleet[up]();
    expect(fleet.members("cp-1")).toEqual([...THREE, "cp-4"]);
  });
});

test("a retainOnDelete that a transformation gives one node is obeyed", async () => {
  const program = PROGRAM.replace(
    "}, options)",
    '}, { transformations: [({ name, props, opts }) => ({ props, opts: { ...opts, retainOnDelete: name === "prod-w-1" } })] })',
  );
  const fleet = await Fleet.running(["cp-1", "w-1", "w-2"], { ...RESET, program });
  fleet.drop("w-1", "w-2");
  expect((await fleet.up()).names("reset")).toEqual(["w-2"]);
});

describe("roles", () => {
  test("the addresses of a control plane and a worker cannot be swapped, nor those of two workers", async () => {
    const fleet = await Fleet.running([...THREE, "w-1", "w-2"]);
    const { nodes } = fleet.stack.settings;
    const swap = (a, b) => ({
      nodes: { ...nodes, [a]: { ...nodes[a], node: nodes[b].node }, [b]: { ...nodes[b], node: nodes[a].node } },
    });
    expect(await fleet.stack.set(swap("cp-2", "w-1")).previewFails()).toMatch(/w-1 .* is a control plane/);
    expect((await fleet.upFails()).events).toEqual([]);
    expect(await fleet.stack.set(swap("w-1", "w-2")).previewFails()).toContain("another machine of this cluster");
  });

  test("a live worker cannot become init, and can become a control plane", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"]);
    expect(await fleet.setNode("w-1", { type: "init" }).previewFails()).toContain("would start a second etcd");
    expect(await fleet.setNode("w-1", { type: "controlplane" }).previewAndUp()).toContain("etcd joins: w-1");
    expect(fleet.members("cp-1")).toEqual(["cp-1", "w-1"]);
  });

  test("a kubelet newer than the API server is refused, in a pool of another stack too", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"]);
    expect(await fleet.setNode("w-1", { kubernetesVersion: "1.34.1" }).previewFails()).toMatch(
      /kubelet 1\.34.*API server's 1\.33/,
    );
    const nodes = { "w-9": { node: (await fleet.simulator.addNode()).address } };
    const settings = {
      ...fleet.stack.settings,
      nodes,
      kubernetesVersion: "1.34.1",
      externalControlPlanes: [fleet.machines["cp-1"].address],
    };
    expect(await new LocalStack(PROGRAM, settings, { name: "pool" }).previewFails()).toContain(
      "newer than the API server",
    );
  });
});

describe("the secrets", () => {
  test("are kept by a destroy with reset that reaches no machine, which a dead node alone does not stop", async () => {
    const fleet = await Fleet.running(THREE, RESET);
    for (const name of THREE) fleet.machines[name].powerOff();
    expect(await fleet.stack.destroyFails()).toContain("no machine of the cluster answers");
    expect(fleet.stack.resources("ClusterSecrets")).toHaveLength(1);
    fleet.machines["cp-1"].heal();
    fleet.machines["cp-3"].heal();
    const { output, names } = await fleet.record((stack) => stack.destroy());
    expect(names("reset")).toEqual(["cp-3", "cp-1"]);
    expect(output).toMatch(/cp-2 .* was not reset[^]*pulumi stack history/);
  });

  test("of machines that are gone for good go once onDestroy is leave", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], RESET);
    for (const machine of Object.values(fleet.machines)) machine.powerOff();
    await fleet.up({ onDestroy: "leave" });
    await fleet.stack.destroy();
    expect(fleet.stack.resources("ClusterSecrets")).toEqual([]);
  });

  test("cannot be swapped for others, even while no machine answers", async () => {
    const fleet = await Fleet.running(["cp-1"]);
    fleet.machines["cp-1"].powerOff();
    const existing = formatSecrets(await generateSecrets({ talosVersion: "v1.3" }));
    expect(await fleet.stack.set({ existing, names: { secrets: "other" } }).previewFails()).toMatch(
      /other secrets.*talos-fleet secrets [\da-f]{12}/,
    );
  });

  test("that a renamed Cluster shares let it take its machines over", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], RESET);
    expect((await fleet.up({ names: { cluster: "renamed" } })).events).toEqual([]);
    expect((await fleet.record((stack) => stack.destroy())).names("reset")).toEqual(["w-1", "cp-1"]);
  });
});

test.each([
  [{ ignoreChanges: ["kubernetesVersion"] }, /ignoreChanges: cannot hold "kubernetesVersion"/],
  [{ ignoreChanges: ["*"] }, /ignoreChanges: cannot hold "\*"/],
  [{ replaceOnChanges: ["nodes.cp-1"] }, /replaceOnChanges: cannot hold/],
  [{ customTimeouts: { create: "soon" } }, /customTimeouts\.create: must be a duration/],
])("the option %j is refused with its reason", async (options, message) => {
  const fleet = await Fleet.create(["cp-1"], { options, timeout: undefined });
  expect(await fleet.stack.previewFails()).toMatch(message);
});
