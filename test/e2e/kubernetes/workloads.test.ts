// Gates, drains and a Node's readiness, with a real API server. The tests share one cluster, and run in order.
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { findNode, gateObstacle } from "../../../provider/clients/kubernetes";
import { Fleet, needsReboot } from "../../support/cluster";
import { EVENTUALLY } from "../../support/kubernetes";

const DEFAULT = "/api/v1/namespaces/default";
const BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
const GATE = { apiVersion: "v1", kind: "ConfigMap", name: "storage", until: "data.health == 'ok'" };
/** The run's clock is this much faster than the real one, so that a wait soon says what it is waiting for. */
const SPEED = 50;

let fleet;
let api;
let changes = 0;

beforeAll(async () => {
  fleet = await Fleet.create(["cp-1", "w-1", "w-2"], {
    kubernetes: true,
    osVersion: "v1.14.0",
    health: "kubernetes-api",
    onDestroy: "reset",
    timeout: "3h",
  });
  fleet.stack.environment = () => ({ now: () => performance.now() * SPEED });
  await fleet.stack.up();
  await fleet.simulator.settled();
  api = fleet.simulator.kubernetes[0].api.client;
  await api.request("POST", `${DEFAULT}/configmaps`, { body: { metadata: { name: "storage" } } });
});

beforeEach(async () => {
  fleet.stack.set({ gates: undefined, drain: undefined });
  await api.request("DELETE", BUDGETS);
  await api.request("DELETE", `${DEFAULT}/pods`, { body: { gracePeriodSeconds: 0 } });
});

/** A change that reboots the workers. */
const reboots = () => ({ worker: needsReboot(`change ${++changes}`).base });
const setHealth = (health) => api.patch(`${DEFAULT}/configmaps/storage`, { data: { health } });
const cordons = () => Promise.all(["w-1", "w-2"].map(async (name) => (await findNode(api, name)).cordonedBy));
const pods = async () => (await api.list(`${DEFAULT}/pods`)).items.map(({ metadata }) => metadata.name);

async function startPod(name, nodeName, { bare, volumes } = {}) {
  const ownerReferences = bare ? [] : [{ apiVersion: "apps/v1", kind: "ReplicaSet", name, uid: "1", controller: true }];
  const metadata = { name, labels: { app: name }, ownerReferences };
  const spec = { nodeName, volumes, containers: [{ name: "main", image: "app:1" }] };
  await api.request("POST", `${DEFAULT}/pods`, { body: { metadata, spec } });
  await expect.poll(async () => (await api.find(`${DEFAULT}/pods/${name}`)).status.phase, EVENTUALLY).toBe("Running");
}

/** A budget that allows no disruption. Returns the function that plays the disruption controller. */
async function budget(name, app = name) {
  const spec = { minAvailable: 1, selector: { matchLabels: { app } } };
  await api.request("POST", BUDGETS, { body: { metadata: { name }, spec } });
  const allow = (count) =>
    api.patch(`${BUDGETS}/${name}/status`, {
      status: { observedGeneration: 1, disruptionsAllowed: count, currentHealthy: 1 + count, desiredHealthy: 1 },
    });
  await allow(0);
  return allow;
}

/** Starts an `up`. `says(line)` resolves, once the run has printed that, to the nodes that have gone down so far. */
function startUp(settings) {
  const since = fleet.simulator.events.length;
  let ended = false;
  const end = fleet.stack
    .set(settings)
    .run("up")
    .finally(() => (ended = true));
  const down = () => fleet.simulator.events.slice(since).flatMap((it) => (it.type === "reboot" ? it.hostname : []));
  const says = async (line) => {
    const said = () => fleet.stack.current.lines.join("\n");
    await expect.poll(() => ended || line.test(said()), EVENTUALLY).toBe(true);
    expect(ended ? `ended with ${fleet.stack.current.errors}` : said()).toMatch(line);
    return down();
  };
  const succeeds = async () => (expect(await end).toMatchObject({ code: 0 }), down());
  return { says, succeeds, end, down };
}

describe("a reboot", () => {
  test("comes after a drain and before an uncordon, and a user's own cordon stays", async () => {
    await Promise.all([startPod("a", "w-1"), startPod("b", "w-2"), startPod("c", "cp-1")]);
    await api.patch("/api/v1/nodes/w-2", { spec: { unschedulable: true } }, { query: { fieldManager: "kubectl" } });
    const atReboots = [];
    const stop = fleet.simulator.intercept(async ({ call, when }) => {
      if (call === "Reboot" && when === "before") atReboots.push([await pods(), await cordons()]);
    });
    await fleet.up({ ...reboots(), controlplane: needsReboot("cp").base }).finally(stop);
    expect(atReboots).toEqual([
      [
        ["a", "b"],
        [undefined, "other"],
      ],
      [["b"], ["us", "other"]],
      [[], [undefined, "other"]],
    ]);
    expect([await cordons(), (await findNode(api, "cp-1")).cordonedBy]).toEqual([[undefined, "other"], undefined]);
    await api.patch("/api/v1/nodes/w-2", { spec: { unschedulable: null } });
  });

  test.each([
    ["not-ready", /the Node w-1 is not ready: .*\(\d+s waiting for the Node of w-1 .* to be ready again\)/],
    ["stale", /its kubelet has not reported since the reboot/],
  ])("holds the next one while a Node that was ready is %s", async (nodeStatus, line) => {
    const node = fleet.machines["w-1"];
    const stop = fleet.simulator.intercept(
      ({ call }) => void (call === "Reboot" && (stop(), node.inject({ nodeStatus }))),
    );
    const run = startUp(reboots());
    expect(await run.says(line)).toEqual(["w-1"]);
    node.heal();
    expect(await run.succeeds()).toEqual(["w-1", "w-2"]);
  });

  test("does not wait for a Node that was not ready before it", async () => {
    fleet.machines["w-1"].inject({ nodeStatus: "not-ready" });
    await fleet.simulator.settled();
    expect((await fleet.up(reboots())).names("reboot")).toEqual(["w-1", "w-2"]);
    fleet.machines["w-1"].heal();
    await fleet.simulator.settled();
  });
});

describe("a gate", () => {
  test("holds each node's turn until it is true, and the wait names it", async () => {
    await Promise.all([setHealth("degraded"), startPod("a", "w-1")]);
    const stop = fleet.simulator.intercept(async ({ call }) => {
      if (call === "Reboot") await setHealth("rebalancing").then(stop);
    });
    const run = startUp({ ...reboots(), gates: [GATE] });
    const named = /gate on ConfigMap default\/storage: `data.health == 'ok'` is false: data.health is "degraded".* w-1/;
    expect([await run.says(named), await pods(), await cordons()]).toEqual([[], ["a"], [undefined, undefined]]);
    await setHealth("ok");
    expect(await run.says(/data.health is "rebalancing".* w-2/)).toEqual(["w-1"]);
    await setHealth("ok");
    expect(await run.succeeds()).toEqual(["w-1", "w-2"]);
  });

  test.each([
    ['status.conditions.exists(c, c.type == "Ready" && c.status == "True")', undefined],
    ["status.readyReplicas == spec.replicas", expect.stringContaining("status.readyReplicas is not set")],
  ])("reads the manual's %s", async (until, obstacle) => {
    expect(await gateObstacle(api, { apiVersion: "v1", kind: "Node", name: "w-1", until })).toEqual(obstacle);
  });

  test("that stays false fails the run and says how to go on, and holds no change that disrupts nothing", async () => {
    const gates = [{ ...GATE, name: "missing" }];
    const { worker } = fleet.stack.settings;
    await fleet.up({ gates, base: { machine: { sysctls: { "vm.swappiness": "3" } } } });
    const { output, names } = await fleet.upFails({ ...reboots(), timeout: "2m" });
    expect(output).toMatch(/timed out .* the gates before w-1 .*default\/missing: the object does not exist. Fix: /);
    expect([names("apply"), names("reboot")]).toEqual([[], []]);
    await fleet.stack.set({ worker, timeout: "3h" }).up();
  });
});

describe("a disruption budget", () => {
  test("holds the roll until it allows, and the wait names it", async () => {
    await startPod("db", "w-2");
    const allow = await budget("db");
    const run = startUp(reboots());
    expect(await run.says(/pod default\/db: .*disruption budget db needs 1 healthy/)).toEqual(["w-1"]);
    await allow(1);
    expect([await run.succeeds(), await pods(), await cordons()]).toEqual([["w-1", "w-2"], [], [undefined, undefined]]);
  });

  test("fails an upgrade at the drain's timeout with nothing installed, and its cordon keeps no gate shut", async () => {
    await startPod("db", "w-1");
    const allow = await budget("db");
    fleet.setNode("w-1", { osVersion: "v1.14.1" });
    const { output, names } = await fleet.upFails({ drain: { timeout: "1s" } });
    expect(output).toMatch(/Node w-1 was not drained within 1s: pod default\/db: .*disruption budget db/);
    expect([names("upgrade"), names("reboot"), await cordons()]).toEqual([[], [], ["us", undefined]]);

    // What the drain has evicted may be able to run on this Node alone.
    await setHealth("degraded");
    const run = startUp({ gates: [GATE], drain: undefined });
    expect([await run.says(/the gate on/), await cordons()]).toEqual([[], [undefined, undefined]]);
    await Promise.all([allow(1), setHealth("ok")]);
    expect([await run.succeeds(), fleet.machines["w-1"].osVersion]).toEqual([["w-1"], "v1.14.1"]);
  });

  test("does not hold Ctrl-C, and reverting the program lifts the cordon", async () => {
    await startPod("db", "w-1");
    await budget("db");
    const { worker } = fleet.stack.settings;
    const run = startUp(reboots());
    await run.says(/disruption budget db/);
    fleet.stack.cancel();
    expect([(await run.end).output, run.down()]).toEqual([expect.stringContaining("the run was cancelled"), []]);
    expect((await fleet.up({ worker })).names("reboot")).toEqual([]);
    expect([await pods(), await cordons()]).toEqual([["db"], [undefined, undefined]]);
  });

  test("beside a second one on the same pod fails the preview", async () => {
    await startPod("db", "w-2");
    await Promise.all([budget("one", "db"), budget("two", "db")]);
    expect(await fleet.stack.set(reboots()).previewFails()).toMatch(/w-2 cannot be drained: .*budgets one and two/);
  });
});

describe("the option drain", () => {
  const volumes = [{ name: "cache", emptyDir: {} }];

  test("by default lets the preview name what a drain destroys, and can refuse or spare that", async () => {
    await Promise.all([startPod("bare", "w-1", { bare: true }), startPod("web", "w-2", { volumes })]);
    const preview = await fleet.stack.set(reboots()).preview();
    expect(preview).toContain("w-1: will lose in its drain pod default/bare, which no controller will make again");
    expect(preview).toContain("w-2: will lose in its drain the emptyDir data of pod default/web (cache)");
    expect(await fleet.stack.set({ drain: { emptyDirData: "refuse" } }).previewFails()).toMatch(
      /w-2 cannot be drained: the emptyDir data of pod default\/web \(cache\) would be lost/,
    );
    const refused = await fleet.upFails({ drain: { barePods: "refuse" } });
    expect(refused.output).toMatch(/w-1 cannot be drained: pod default\/bare has no controller/);
    expect([refused.events, await pods()]).toEqual([[], ["bare", "web"]]);

    const { output, names } = await fleet.up({ drain: { barePods: "leave" } });
    expect(output).toContain("the drain of w-2 destroys the emptyDir data of pod default/web");
    expect([names("reboot"), await pods()]).toEqual([["w-1", "w-2"], ["bare"]]);
  });

  test("with false reboots and upgrades past a budget, and evicts nothing", async () => {
    await startPod("db", "w-2");
    await budget("db");
    fleet.setNode("w-2", { osVersion: "v1.14.1" }).set({ ...reboots(), drain: false });
    expect(await fleet.stack.preview()).not.toContain("drain");
    const { names } = await fleet.up();
    expect([names("reboot"), names("upgrade"), await pods()]).toEqual([["w-1", "w-2"], ["w-2"], ["db"]]);
  });
});

describe("a removal", () => {
  test("waits for the gates and for a budget", async () => {
    await Promise.all([setHealth("degraded"), startPod("db", "w-2", { bare: true })]);
    const allow = await budget("db");
    expect(await fleet.drop("w-2").preview()).toContain("w-2: will lose in its drain pod default/db");
    const run = startUp({ gates: [GATE] });
    expect([await run.says(/the gate on .* w-2/), await cordons()]).toEqual([[], [undefined, undefined]]);
    await setHealth("ok");
    expect(await run.says(/disruption budget db/)).toEqual([]);
    await allow(1);
    expect([await run.succeeds(), await findNode(api, "w-2")]).toEqual([["w-2"], undefined]);
  });

  test("wipes no live machine that it cannot drain, unless the program says so", async () => {
    await fleet.simulator.kubernetes[0].api.suspend();
    const old = fleet.machines["w-1"];
    await fleet.add("w-1");
    fleet.setNode("w-1", { machineId: "new" }).set({ timeout: "5m" });
    expect(await fleet.stack.upFails()).toMatch(/w-1 .* was not reset, since it cannot be drained.*drain: false/);
    expect(old.state).toBe("configured");
    expect(await fleet.stack.set({ drain: false }).upFails()).toContain("the Kubernetes API is not ready");
    expect(old.state).toBe("maintenance");
  });
});
