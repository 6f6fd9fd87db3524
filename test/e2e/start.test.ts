import fs from "node:fs";
import { expect, test } from "vitest";
import { mustRun } from "../support/run";

test("npm start's script prints the README's preview, and leaves nothing behind", async () => {
  const before = fs.readdirSync(".");
  const { stdout } = await mustRun(process.execPath, ["scripts/start.mjs"]);
  const [, preview] = /```text\n(.*?)```/s.exec(fs.readFileSync("README.md", "utf8"));
  // The README shortens the images' names. Its cluster has Kubernetes, so there the drain is our own.
  const shown = stdout.replace(/(?<=factory\.talos\.dev\/)[^:]*/g, "…").replace(" by Talos", "");
  expect(shown).toContain(preview.replace(/^(?=.)/gm, "    "));
  expect(fs.readdirSync(".").filter((name) => name.startsWith("Pulumi"))).toEqual(
    before.filter((name) => name.startsWith("Pulumi")),
  );
});
