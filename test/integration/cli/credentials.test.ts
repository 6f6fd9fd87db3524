import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { renderConfig } from "../../../sdk/config";
import { scratch, talosFleet } from "../../support/run";
import { optionsFor } from "../../unit/render/support";

const contents = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: harmless\nstringData:\n  a: canary-data\n";
const patch = {
  machine: { env: { API_TOKEN: "canary-env" } },
  cluster: { inlineManifests: [{ name: "a", contents }] },
};
const { secrets, machineType, ...cluster } = optionsFor(12);

const cwd = scratch({
  "old.yaml": renderConfig(optionsFor(12)).text,
  "new.yaml": renderConfig(optionsFor(12, { patches: [patch] })).text,
  "inventory.yaml": JSON.stringify({ ...cluster, nodes: { a: { type: "controlplane", patches: [patch] } } }),
});

test.each(["diff old.yaml new.yaml", "explain new.yaml cluster.inlineManifests"])(
  "%s masks credentials",
  async (line) => {
    const { output } = await talosFleet(line.split(" "), { cwd });
    expect(output).toMatch(/name: harmless[^]*a: \[secret\]/);
    expect(output).not.toContain("canary");
  },
);

test("render writes references in their place", async () => {
  await talosFleet(["render", "inventory.yaml", "--out", "out"], { cwd });
  const text = fs.readFileSync(path.join(cwd, "out/a.yaml"), "utf8");
  expect(text).toMatch(/API_TOKEN: <secret:machine.env.API_TOKEN>[^]*name: harmless[^]*a: <secret:credential>/);
  expect(text).not.toContain("canary");
});
