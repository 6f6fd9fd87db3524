// Signals, the engine's few slots, and a program that runs twice in one process.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { Fleet, needsReboot, PROGRAM, someSecrets } from "../support/cluster";
import { during, simulate } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { killTree, mustRun } from "../support/run";

const UP = ["up", "--yes", "--skip-preview"];
const THREE = ["cp-1", "cp-2", "cp-3"];

describe("a roll", () => {
  let fleet, stack;
  beforeAll(async () => {
    fleet = await Fleet.running([...THREE, "w-1", "w-2"], { engine: true, ...needsReboot("old") });
    ({ stack } = fleet);
  });

  /** Runs `up`, and holds a node's first config until `interrupt` has had its turn. */
  async function interrupted(name, interrupt) {
    let child;
    const off = fleet.simulator.intercept(async ({ call, when, node }) => {
      if (call !== "ApplyConfiguration" || when !== "after" || node !== fleet.machines[name].address) return;
      off();
      await interrupt(child);
    });
    const result = await fleet.record(() => stack.pulumi(UP, { started: (process) => (child = process) }));
    expect(result.output.code).not.toBe(0);
    await fleet.simulator.settled();
    await stack.pulumi(["cancel", "--yes"]);
    return result;
  }
  const twice = async (child) => {
    child.kill("SIGINT");
    await sleep(500);
    child.kill("SIGINT");
    await new Promise((resolve) => child.once("exit", resolve));
  };

  test.each([
    ["SIGKILL", (child) => killTree(child.pid)],
    ["Ctrl-C twice", twice],
  ])("that is ended by %s and reverted converges", async (_, interrupt) => {
    stack.set(needsReboot("new"));
    await interrupted("cp-2", interrupt);
    expect((await fleet.up(needsReboot("old"))).names("reboot")).toEqual(["cp-1", "cp-2"]);
    for (const machine of Object.values(fleet.machines)) expect(machine.config).toContain("content: old");
    fleet.expectIntact();
  });

  test("changes no further machine after one Ctrl-C, in a step that has several", async () => {
    stack.set({ kubernetesVersion: "1.33.5" });
    const { names } = await interrupted("cp-1", async (child) => {
      const programs = () => spawnSync("pgrep", ["-f", `cmd/run .*--pwd=${stack.folder}`]).status === 0;
      child.kill("SIGINT");
      // The call stays open until the engine has acted on the signal, however busy this machine is.
      for (let tries = 0; tries < 100 && programs(); tries++) await sleep(200);
    });
    expect(names("apply")).toEqual(["cp-1"]);
    await fleet.up({ kubernetesVersion: "1.33.4" });
    expect(fleet.machines["cp-1"].config).not.toContain("1.33.5");
  });
});

test("two updates from one inline Automation API process roll the workers one at a time", async () => {
  const fleet = await Fleet.create(["cp-1", "w-1", "w-2"], { engine: true });
  const { folder, env, settings } = fleet.stack;
  const script = `
    const pulumi = require("@pulumi/pulumi");
    const talos = require("pulumi-talos-fleet");
    let settings = require("./settings.json");
    const program = async () => { const exports = {}; ${PROGRAM} };
    (async () => {
      const stack = await pulumi.automation.LocalWorkspace.selectStack({ stackName: "test", projectName: "test", program }, { workDir: __dirname });
      await stack.up();
      settings = ${JSON.stringify({ ...settings, ...needsReboot("a") })};
      await stack.up();
    })();`;
  fs.writeFileSync(path.join(folder, "inline.js"), script);
  const { events } = await during(fleet.simulator, () =>
    mustRun(process.execPath, ["inline.js"], { cwd: folder, env }),
  );
  const boots = events.filter(({ type }) => type === "reboot" || type === "boot").map(({ hostname }) => hostname);
  expect(boots.slice(-6)).toEqual(["cp-1", "cp-1", "w-1", "w-1", "w-2", "w-2"]);
});

test("lone machines: five workers do not starve their control planes, which then reboot in turn", async () => {
  const names = ["w-1", "w-2", "w-3", "w-4", "w-5", ...THREE];
  const simulator = await simulate({ nodes: names.length, osVersion: "v1.12.6" });
  const stack = await Stack.create(
    `const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.12", existing: settings.existing });
     const machines = settings.names.map((name, index) => {
       const isWorker = name.startsWith("w");
       const configuration = new talos.MachineConfiguration(name, {
         secrets, clusterName: "c", clusterEndpoint: "https://127.0.0.1:6443", talosVersion: "v1.12", hostname: name,
         kubernetesVersion: "1.34.1", machineType: isWorker ? "worker" : "controlplane", controlPlanePatches: settings.patches,
       });
       return new talos.ConfigApply(name, { secrets, configuration, node: settings.addresses[index], timeout: "120s" }, settings.options);
     });
     new talos.Bootstrap("b", { secrets, controlPlanes: machines.slice(-3).map(({ node }) => node) });`,
    { existing: await someSecrets(), names, addresses: simulator.addresses },
  );
  await stack.up("--parallel", "4");
  await simulator.settled();
  const { events } = await during(simulator, () => stack.set({ patches: [{ machine: { env: { A: "b" } } }] }).up());
  expect(events.map(({ type }) => type).filter((type) => /^(re)?boot$/.test(type))).toEqual(
    THREE.flatMap(() => ["reboot", "boot"]),
  );
  expect(simulator.find({ type: "quorum-lost" })).toEqual([]);

  expect(await stack.set({ options: { ignoreChanges: ["*"] } }).previewFails()).toContain(
    'ignoreChanges: cannot hold "*"',
  );
  const elsewhere = { options: { ignoreChanges: ["node"] }, addresses: simulator.addresses.toReversed() };
  await stack.set(elsewhere).previewsNoChange();
});
