// Repeats the end-to-end test, simulator and all, on other releases of Node and of Pulumi's SDK.
import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { sdkFolder, SDKS } from "../../scripts/tools/packages.mjs";
import { mustRun, scratch } from "../support/run";
import { isolatedInstall, manifest } from "./support";

// On Node 26, Pulumi 3.125 waits ten seconds for each Node.js helper that it starts, even for an empty program.
vi.setConfig({ testTimeout: 1_800_000 });

/** Each process that loaded our package notes its Node, and each SDK that it loaded. */
const WITNESS = `
const fs = require("node:fs");
process.on("exit", () => {
  const files = Object.keys(require.cache);
  if (!files.some((file) => file.includes("/pulumi-talos-fleet/dist/sdk/"))) return;
  const sdks = files.filter((file) => file.endsWith("/@pulumi/pulumi/index.js"));
  const versions = sdks.map((file) => require(file.replace(/index.js$/, "package.json")).version);
  fs.appendFileSync(__dirname + "/seen", [parseInt(process.versions.node), ...versions].join(" ") + "\\n");
});
`;

test("the oldest SDK that is tested is the oldest that is allowed", () => {
  expect(manifest.peerDependencies["@pulumi/pulumi"]).toBe(`^${SDKS.oldest}`);
});

test.each([
  [20, SDKS.oldest],
  [22, SDKS.newest],
  [26, SDKS.newest],
])("the end-to-end test passes on Node %i with @pulumi/pulumi %s", async (major, sdk) => {
  const node = (await mustRun(`node-${major}`, ["--print", "process.execPath"])).stdout.trim();
  const folder = scratch({ "witness.cjs": WITNESS });
  fs.symlinkSync(node, path.join(folder, "node"));
  const peers = { "@pulumi/pulumi": fs.realpathSync(path.join(sdkFolder(sdk), "node_modules/@pulumi/pulumi")) };
  const env = {
    PATH: [folder, process.env.PATH].join(path.delimiter),
    NODE_OPTIONS: `--require ${JSON.stringify(path.join(folder, "witness.cjs"))}`,
    TALOS_FLEET_MODULES: path.join(isolatedInstall(peers), "node_modules"),
  };
  await mustRun(node, ["node_modules/vitest/vitest.mjs", "run", "test/e2e/machine.test.ts"], { env });
  const seen = fs.readFileSync(path.join(folder, "seen"), "utf8").trim().split("\n");
  expect([...new Set(seen)]).toEqual([`${major} ${sdk}`]);
});
