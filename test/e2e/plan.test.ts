// The plan as the engine's own features see it: diffs, JSON, policies and saved plans. Each test builds on the last.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Fleet, needsReboot } from "../support/cluster";
import { diagnosticsIn, expectNoLeak, secretsIn } from "../support/e2e";
import { scratch, talosFleet } from "../support/run";

const POLICY = `
const { PolicyPack } = require("@pulumi/policy");
new PolicyPack("plans", { policies: [{
  name: "no-wipes", description: "", enforcementLevel: "mandatory",
  validateResource({ name, type, props }, report) {
    if (!type.includes("dynamic/talos") || !props.plan) return;
    require("node:fs").appendFileSync(__dirname + "/seen", JSON.stringify([type, name, props.plan]) + "\\n");
  },
}] });
`;

const [, GUIDES_POLICY] = /```js\n(.*?)```/s.exec(fs.readFileSync("docs/guide-ci.md", "utf8"));

function packOf(policy) {
  const files = { "PulumiPolicy.yaml": "runtime: nodejs\n", "package.json": '{"version":"1.0.0"}', "index.js": policy };
  const pack = scratch(files);
  fs.symlinkSync(path.resolve("node_modules"), path.join(pack, "node_modules"));
  return pack;
}

describe("the plan of a Cluster of four", () => {
  let fleet, stack, pack;
  const label = (value) => ({ base: { machine: { nodeLabels: { rack: value } } } });

  beforeAll(async () => {
    fleet = await Fleet.create(["cp-1", "w-1", "w-2", "w-3"], {
      engine: true,
      existing: undefined,
      onDestroy: "reset",
    });
    ({ stack } = fleet);
    stack.env.PULUMI_EXPERIMENTAL = "true";
    pack = packOf(POLICY);
  });

  test("holds under --strict for the first up", async () => {
    expect(
      (await fleet.record(() => stack.set(label("a")).must(["up", "--yes", "--strict"]))).names("bootstrap"),
    ).toEqual(["cp-1"]);
  });

  test("is under 100 lines for one label in preview --diff", async () => {
    const output = await stack.set(label("b")).preview("--diff");
    expect(output).toContain('~ machine.nodeLabels.rack: "a" => "b"');
    expect(output.split("\n").length, output).toBeLessThan(100);
  });

  test("is printed as Markdown, with a hand edit of a machine that does not change", async () => {
    const { nodes } = stack.settings;
    const edited = fleet.machines["w-2"].config;
    fleet.machines["w-2"].editConfig(edited.replace("rack: a", "rack: hand"));
    fleet.drop("w-3").set({ ...label("a"), controlplane: needsReboot("*x*").base });
    const { stdout: input } = await stack.pulumi(["preview", "--json"]);
    const { code, stdout } = await talosFleet(["plan"], { input });
    expect(code).toBe(0);
    expect(stdout).toMatch(/### Cluster prod\n\n.*Drains.*\n- \*\*Reboots:\*\* cp-1\n- \*\*WIPES:\*\* w-3\n/);
    expect(stdout).toMatch(/#### Changes to cp-1\n\n```diff\n\+ machine\.files/);
    expect(stdout).toMatch(/### Warnings\n\n- w-2 was edited outside the program/);
    const check = ["preview", "--refresh", "--expect-no-changes"];
    const dropped = stack.settings.nodes;
    stack.set({ nodes, controlplane: undefined });
    expect(await stack.mustFail(check)).toContain('~ machine.nodeLabels.rack: "hand" => "a"');
    fleet.machines["w-2"].editConfig(edited);
    await stack.must(check);
    stack.set({ nodes: dropped });

    const { output, events } = await fleet.record(() =>
      stack.set({ controlplane: undefined }).upFails("--policy-pack", packOf(GUIDES_POLICY)),
    );
    expect([output, events]).toEqual([expect.stringContaining("w-3 would be wiped"), []]);
    stack.set({ nodes });
  });

  test("is the same for a policy in the preview and in the update, which a saved plan holds to it", async () => {
    const seen = () => fs.readFileSync(path.join(pack, "seen"), "utf8").trim().split("\n").sort();
    fleet.drop().set({ ...needsReboot("x"), kubernetesVersion: "1.34.1" });
    await stack.preview("--policy-pack", pack, "--save-plan", "plan.json");
    const previewed = seen();
    expect(previewed.join()).toContain('"action":"reboot"');
    fs.rmSync(path.join(pack, "seen"));
    expect(
      (await fleet.record(() => stack.up("--policy-pack", pack, "--plan", "plan.json"))).names("reboot"),
    ).toHaveLength(4);
    expect(seen()).toEqual(previewed);
  });

  test("that was saved is refused for a machine that has changed since", async () => {
    const { config } = fleet.machines["cp-1"];
    fleet.machines["cp-1"].editConfig(config.replace("content: x", "content: y"));
    await stack.set({ controlplane: needsReboot("y").base }).preview("--save-plan", "plan.json");
    fleet.machines["cp-1"].editConfig(config);
    const { output, events } = await fleet.record(() => stack.upFails("--plan", "plan.json"));
    expect([output, events]).toEqual([expect.stringContaining("violates plan"), []]);
  });

  test("refuses a hand edit's erasure, and a targeted kubelet ahead of the API server", async () => {
    fleet.machines["cp-1"].editConfig((text) => text.replace("content: x", "content: hand"));
    expect(diagnosticsIn((await fleet.upFails()).output).match(/erase that hand edit/g)).toHaveLength(1);
    const urn = await stack.urn("ConfigApply", "prod-w-1");
    const { output, events } = await fleet.record(() =>
      stack.set({ kubernetesVersion: "1.35.0" }).upFails("--target", urn),
    );
    expect([output, events]).toEqual([expect.stringContaining("newer than the API server"), []]);
    await expectNoLeak(stack, secretsIn((await stack.outputs()).secrets));
  });
});
