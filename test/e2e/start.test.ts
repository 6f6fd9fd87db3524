import fs from "node:fs";
import { expect, test } from "vitest";
import { mustRun } from "../support/run";

test("npm start's script prints the README's preview, and leaves nothing behind", async () => {
  const before = fs.readdirSync(".");
  const { stdout } = await mustRun(process.execPath, ["scripts/start.mjs"]);
  const [, preview] = /```text\n(.*?)```/s.exec(fs.readFileSync("README.md", "utf8"));
  expect(stdout).toContain(preview);
  expect(fs.readdirSync(".").filter((name) => name.startsWith("Pulumi"))).toEqual(
    before.filter((name) => name.startsWith("Pulumi")),
  );
});
