// What a preview says, and that `up` does that and no more.
import { describe, expect, test } from "vitest";
import { Fleet, immediate, needsReboot, someSecrets } from "../../support/cluster";
import { secretsIn } from "../../support/e2e";

const THREE = ["cp-1", "cp-2", "cp-3"];
const firewall = {
  apiVersion: "v1alpha1",
  kind: "NetworkRuleConfig",
  name: "web",
  portSelector: { ports: [80], protocol: "tcp" },
  ingress: [{ subnet: "192.0.2.0/24" }],
};
const withFirewall = (settings = { base: {} }) => ({ base: { ...settings.base, patches: [firewall] } });
const actionsOf = (fleet, node) => fleet.stack.plans[`ConfigApply prod-${node}`].steps.map(({ action }) => action);
const byHand = (text) => text.replace("machine:\n", "machine:\n    nodeLabels:\n        by: hand\n");

describe("a preview", () => {
  test("of blank machines names the unverified first contacts, the joins and the bootstrap, and has the update's plan", async () => {
    const fleet = await Fleet.create(["cp-1", "w-1", "w-2"]);
    fleet.setNode("w-2", { fingerprint: fleet.machines["w-2"].fingerprint });
    const { output, events } = await fleet.record((stack) => stack.preview());
    expect(events).toEqual([]);
    expect(output).toMatch(/2 nodes \(cp-1, w-1\): is sent the cluster's secrets in maintenance mode, unverified/);
    expect(output).toContain("will start a new, empty etcd");
    expect(output).toContain("etcd joins: cp-1");
    const { plans } = fleet.stack;
    await fleet.up();
    expect(fleet.stack.plans).toEqual(plans);
    expect(secretsIn(await someSecrets()).filter((secret) => JSON.stringify(plans).includes(secret))).toEqual([]);
  });

  test("ends with the reboots, the etcd leaves and the wipes, and names a machine that did not answer", async () => {
    const fleet = await Fleet.running([...THREE, "cp-4", "w-1", "w-2"], { onDestroy: "reset" });
    fleet.machines["w-2"].powerOff();
    const output = await fleet.drop("cp-4", "w-1").set(needsReboot("a")).preview();
    expect(output).toContain("w-2: did not answer");
    expect(output.split("\n").slice(-5)).toEqual([
      "Drains: 2 nodes (cp-4, w-1)",
      "Reboots, if needed: w-2",
      "Reboots: 3 nodes (cp-1, cp-2, cp-3)",
      "etcd leaves: cp-4",
      "WIPES: 2 nodes (cp-4, w-1)",
    ]);
  });

  test("of an adoption shows the difference from the machine's config", async () => {
    const first = await Fleet.running(["cp-1"], immediate("1"));
    await first.stack.destroy();
    const output = await first.stack.set(immediate("2")).preview();
    expect(output).toContain('~ machine.sysctls["vm.swappiness"]: "1" => "2"');
    expect(output).not.toMatch(/clusterName|new, empty etcd/);
  });

  test("with offlinePreview dials nothing, and plans from the state what the update then plans", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], { offlinePreview: true });
    const dials = () => Object.values(fleet.machines).map(({ connections }) => connections);
    const before = dials();
    expect(await fleet.stack.set(needsReboot("a")).preview()).toContain("Reboots: 2 nodes (cp-1, w-1)");
    expect(dials()).toEqual(before);
    const { plans } = fleet.stack;
    await fleet.up();
    expect(fleet.stack.plans).toEqual(plans);
  });

  test("asks no worker once no control plane has answered", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"]);
    fleet.machines["cp-1"].powerOff();
    const { connections } = fleet.machines["w-1"];
    expect(await fleet.stack.previewsNoChange()).toMatch(/cp-1 did not answer[^]*w-1 did not answer/);
    expect(fleet.machines["w-1"].connections).toBe(connections);
  });
});

describe("a hand edit", () => {
  test("is a warning, stops a change to that machine, and goes once a refresh has shown it", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"]);
    fleet.machines["w-1"].editConfig(byHand);
    expect(await fleet.stack.previewsNoChange()).toMatch(
      /warning: w-1 was edited outside the program \(machine\.nodeLabels\.by\)/,
    );
    expect((await fleet.up()).events).toEqual([]);
    expect(await fleet.stack.set(immediate("1")).previewFails()).toMatch(
      /w-1.*erase that hand edit.*pulumi up --refresh/,
    );
    await fleet.upFails();
    expect(fleet.machines["w-1"].config).toContain("by: hand");
    await fleet.stack.refresh();
    expect(await fleet.stack.previewAndUp()).toMatch(/- machine\.nodeLabels/);
    expect(fleet.machines["w-1"].config).not.toContain("by: hand");
  });

  test("that is made during the run is not erased either", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"]);
    fleet.simulator.on({ type: "reboot", node: fleet.machines["cp-1"].address }, () =>
      fleet.machines["w-1"].editConfig(byHand),
    );
    expect((await fleet.upFails(needsReboot("a"))).names("reboot")).toEqual(["cp-1"]);
    expect(fleet.machines["w-1"].config).toContain("by: hand");
  });
});

describe("one reboot serves a whole change", () => {
  test.each([
    ["v1.12.6", { osVersion: "v1.12.7" }],
    ["v1.12.6", { osVersion: "v1.13.0" }],
    [
      "v1.12.6",
      {
        osVersion: "v1.13.0",
        worker: { patches: [{ apiVersion: "v1alpha1", kind: "EnvironmentConfig", variables: { A: "b" } }] },
        fails: true,
      },
    ],
    [
      "v1.12.6",
      {
        osVersion: "v1.13.0",
        worker: { patches: [{ apiVersion: "v1alpha1", kind: "TCPProbeConfig", name: "p", endpoint: "192.0.2.1:80" }] },
      },
    ],
    ["v1.14.0", { osVersion: "v1.14.1" }],
  ])("from %s to %j, with a file and a firewall rule", async (osVersion, { fails, ...next }) => {
    const fleet = await Fleet.running(["cp-1", "w-1"], { osVersion });
    fleet.stack.set({ ...withFirewall(needsReboot("a")), ...next });
    if (fails)
      return expect(await fleet.stack.previewFails()).toMatch(/needs a reboot of its own.*upgrade Talos in one `up`/);
    const { names } = await fleet.up();
    expect(names("reboot")).toEqual(["cp-1", "w-1"]);
    expect(names(({ mode }) => mode === "try")).toEqual(["cp-1", "w-1"]);
    expect(fleet.machines["w-1"]).toMatchObject({
      osVersion: next.osVersion,
      config: expect.stringContaining("content: a"),
    });
    await fleet.stack.previewsNoChange();
  });
});

describe("a network change", () => {
  test("beside one that needs a reboot is tried first, so a lock-out is never stored", async () => {
    const fleet = await Fleet.running(["cp-1", "w-1"], { tryTimeout: "10m" });
    fleet.machines["w-1"].inject({ cutOffBy: (config) => config.includes("NetworkRuleConfig") });
    const { output, names } = await fleet.upFails(withFirewall(needsReboot("a")));
    expect(actionsOf(fleet, "w-1")).toEqual(["try", "reboot"]);
    expect(output).toContain("was not confirmed");
    expect(names("reboot")).toEqual(["cp-1"]);
    expect(fleet.machines["w-1"].storedConfig).not.toContain("NetworkRuleConfig");
  });

  test("is not tried on a control plane while another is dead", async () => {
    const fleet = await Fleet.running(THREE);
    fleet.machines["cp-3"].powerOff();
    const { output, events } = await fleet.upFails(withFirewall());
    expect(output).toContain("without the loss of etcd's quorum");
    expect(events).toEqual([]);
  });
});

describe("an interrupted roll", () => {
  test.each(["before", "after"])(
    "converges on the old program when it is killed %s a config is taken",
    async (when) => {
      const fleet = await Fleet.running([...THREE, "w-1"], needsReboot("old"));
      const off = fleet.simulator.intercept((call) => {
        if (call.call === "ApplyConfiguration" && call.when === when && call.node === fleet.machines["cp-2"].address)
          fleet.stack.kill();
        return fleet.stack.current.killed ? "cut" : undefined;
      });
      await fleet.upFails(needsReboot("new"));
      off();
      await fleet.simulator.settled();
      await fleet.up(needsReboot("old"));
      for (const machine of Object.values(fleet.machines)) expect(machine.config).toContain("content: old");
      await fleet.stack.previewsNoChange();
      fleet.expectIntact();
    },
  );

  test("changes no further machine after Ctrl-C, within a step that has several too", async () => {
    const fleet = await Fleet.running(THREE);
    const off = fleet.simulator.on({ type: "apply" }, () => fleet.stack.cancel());
    expect((await fleet.upFails({ kubernetesVersion: "1.34.1" })).names("apply")).toEqual(["cp-1"]);
    off();
    await fleet.up({ kubernetesVersion: "1.33.4" });
    await fleet.simulator.settled();
    expect(fleet.machines["cp-1"].components["kube-apiserver"]).toBe("v1.33.4");
    await fleet.stack.previewsNoChange();
  });
});

test("a dead worker is a warning, and blocks neither a new node nor a removal", async () => {
  const fleet = await Fleet.running(["cp-1", "w-1", "w-2"], { onDestroy: "reset" });
  fleet.machines["w-1"].powerOff();
  await fleet.add("w-3");
  fleet.drop("w-2");
  const { output, names } = await fleet.up();
  expect(output).toMatch(/warning: w-1 .* is not healthy: it does not answer/);
  expect(names("reset")).toEqual(["w-2"]);
});

test("after all control planes are lost, a replaced Bootstrap starts one new etcd", async () => {
  const fleet = await Fleet.running([...THREE, "w-1"], { onDestroy: "reset" });
  for (const name of THREE) {
    fleet.machines[name].replace();
    fleet.setNode(name, { machineId: "new" });
  }
  await fleet.simulator.settled();
  expect((await fleet.upFails()).output).toMatch(/no control plane has an etcd.*--replace/);
  const { names } = await fleet.record((stack) => stack.up({ replace: ["Bootstrap prod"] }));
  expect(names("bootstrap")).toEqual(["cp-1"]);
  expect(fleet.members("cp-3")).toEqual(THREE);
});

test("an osVersion without a patch number that the machines do not run is refused", async () => {
  const fleet = await Fleet.running(["cp-1"]);
  expect(await fleet.stack.set({ osVersion: "v1.13" }).previewFails()).toMatch(/runs Talos v1\.12\.6.*"v1\.13\.0"/);
});
