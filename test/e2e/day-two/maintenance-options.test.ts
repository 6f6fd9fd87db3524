// The arguments `reset` and `rebootMode`, and the mistakes that can be made in those and in `gates` and `drain`.
import { describe, expect, test } from "vitest";
import { Fleet, needsReboot, PROGRAM } from "../../support/cluster";
import { LocalStack } from "../../support/local-stack";

const resetsOf = ({ events }) =>
  events.filter(({ type }) => type === "reset").map(({ hostname, graceful, reboot }) => [hostname, graceful, reboot]);

describe("reset", () => {
  test("drains and reboots by default, and with its options does neither but still leaves etcd", async () => {
    const fleet = await Fleet.running(["cp-1", "cp-2", "w-1", "w-2"], { onDestroy: "reset" });
    const usual = await fleet.record(() => fleet.drop("w-1").up());
    expect([resetsOf(usual), usual.names("drain")]).toEqual([[["w-1", true, true]], ["w-1"]]);

    fleet.drop("cp-2").set({ reset: { graceful: false, reboot: false } });
    expect(await fleet.stack.preview()).not.toContain("drained");
    const abrupt = await fleet.up();
    expect([resetsOf(abrupt), abrupt.names("drain")]).toEqual([[["cp-2", false, false]], []]);
    expect([fleet.members("cp-1"), fleet.machines["cp-2"].state]).toEqual([["cp-1"], "down"]);

    expect((await fleet.record((stack) => stack.destroy())).names("power-off")).toEqual(["w-2", "cp-1"]);
    fleet.expectIntact();
  });

  test("is obeyed for a replaced machine", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], { onDestroy: "reset" });
    await fleet.add("w-1");
    fleet.setNode("w-1", { machineId: "new" });
    expect(resetsOf(await fleet.up({ reset: { graceful: false, reboot: false } }))).toEqual([["w-1", false, false]]);
  });

  test("has no drain in the destroy of another stack's workers, if their program said so", async () => {
    const fleet = await Fleet.running(["cp-1"]);
    const worker = await fleet.simulator.addNode();
    const settings = {
      ...fleet.stack.settings,
      nodes: { "w-1": { hostname: "w-1", node: worker.address } },
      externalControlPlanes: [fleet.machines["cp-1"].address],
      onDestroy: "reset",
      drain: false,
    };
    const pool = new LocalStack(PROGRAM, settings, { simulator: fleet.simulator, name: "pool" });
    await pool.up();
    expect(resetsOf(await fleet.record(() => pool.destroy()))).toEqual([["w-1", false, true]]);
  });

  test("is stored for the destroy of a lone ConfigApply", async () => {
    const program = `
      const { existing, clusterName, clusterEndpoint, talosVersion, kubernetesVersion, nodes, reset } = settings;
      const secrets = new talos.ClusterSecrets("s", { talosVersion, existing });
      const shared = { secrets, clusterName, clusterEndpoint, talosVersion, kubernetesVersion };
      const configuration = new talos.MachineConfiguration("c", { ...shared, machineType: "controlplane" });
      new talos.ConfigApply("c", { secrets, configuration, node: nodes["cp-1"].node, onDestroy: "reset", reset });
    `;
    const fleet = await Fleet.running(["cp-1"], { program });
    await fleet.up({ reset: { reboot: false } });
    expect((await fleet.record((stack) => stack.destroy())).names("power-off")).toEqual(["cp-1"]);
  });
});

test.each([
  ["v1.12.6", "v1.12.7", ["Reboot", "Upgrade"]],
  ["v1.14.0", "v1.14.1", ["Reboot", "Reboot"]],
])("rebootMode powercycle holds for a config's reboot and for an upgrade from %s", async (from, to, calls) => {
  const fleet = await Fleet.running(["cp-1"], { osVersion: from, rebootMode: "powercycle", drain: false });
  const requests = [];
  fleet.simulator.intercept(({ call, when, request }) => {
    if (when === "after" && /^(Reboot|Upgrade)$/.test(call)) requests.push([call, request.mode ?? request.rebootMode]);
  });
  const runs = [await fleet.up(needsReboot("x")), await fleet.up({ osVersion: to })];
  expect(requests).toEqual(calls.map((call) => [call, "POWERCYCLE"]));
  expect(runs.flatMap(({ names }) => names("reboot"))).toHaveLength(2);
  expect(fleet.machines["cp-1"]).toMatchObject({ osVersion: to, config: expect.stringContaining("content: x") });
});

const gate = { apiVersion: "v1", kind: "ConfigMap", name: "storage", until: "data.health == 'ok'" };

test.each([
  [{ gates: gate }, /gates: .*list/],
  [{ gates: [{ ...gate, until: undefined }] }, /gates\[0\].*until/],
  [{ gates: [{ ...gate, name: "" }] }, /gates\[0\]\.name: .*at least one character/],
  [{ gates: [{ ...gate, namespaces: "a" }] }, /gates\[0\]\.namespaces: .*namespace/],
  [{ gates: [gate, { ...gate, until: "data.health = 'ok'" }] }, /gates\[1\]\.until: is not a valid CEL expression/],
  [{ gates: [{ ...gate, until: "1 + 1" }] }, /gates\[0\]\.until: must be true or false/],
  [{ gates: [gate], health: "etcd" }, /gates: needs the Kubernetes API.*set health to "kubernetes-api"/s],
  [{ drain: { timeout: "5m" }, health: "talos" }, /drain: needs the Kubernetes API/],
  [{ drain: "false" }, /drain: .*true or false/],
  [{ drain: { timeout: "soon" } }, /drain\.timeout: .*duration/],
  [{ drain: { barePods: "delete" } }, /drain\.barePods: .*evict.*leave.*refuse/],
  [{ drain: { emptyDir: "refuse" } }, /drain\.emptyDir: .*emptyDirData/],
  [{ reset: true }, /reset: .*mapping/],
  [{ reset: { graceful: "maybe" } }, /reset\.graceful: .*true or false/],
  [{ rebootMode: "kexec" }, /rebootMode: .*default.*powercycle/],
])("%j is refused before any machine is contacted", async (settings, message) => {
  const fleet = await Fleet.create(["cp-1"], { health: "kubernetes-api", ...settings });
  expect(await fleet.stack.upFails()).toMatch(message);
  expect(fleet.machines["cp-1"].connections).toBe(0);
});
