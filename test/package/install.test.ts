// Installs the package outside the checkout, as a user would. These tests need the npm registry.
import fs from "node:fs";
import path from "node:path";
import { publint } from "publint";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { simulate } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { mustRun, scratch } from "../support/run";
import { MANUAL } from "./docs/support";
import { MANAGERS, project } from "./project";
import { copyOfSources, gitUrl, manifest } from "./support";

const sources = {};
let packed;

beforeAll(async () => {
  const cwd = copyOfSources();
  fs.symlinkSync(path.resolve("node_modules"), path.join(cwd, "node_modules"));
  // With the last build at hand, the next one is quick.
  fs.cpSync("dist", path.join(cwd, "dist"), { recursive: true });
  fs.writeFileSync(path.join(cwd, "dist/sdk/stale.js"), "");
  [packed] = JSON.parse((await mustRun("npm", ["pack", "--json"], { cwd })).stdout);
  sources.tarball = path.join(cwd, packed.filename);
  sources["git URL"] = await gitUrl();
});

test("the package holds the build, the manual and a licence, and no tests, stand-ins or stale files", () => {
  const files = packed.files.map((file) => file.path);
  const sourceOf = (file) => file.replace(/^dist\/(.*?)\.(js|d\.ts)$/, "$1.ts");
  const isBuilt = (file) =>
    /^dist\/(sdk|provider)\//.test(file) && file !== sourceOf(file) && fs.existsSync(sourceOf(file));
  const isData = (file) => /^(proto\/\w+\.proto|schemas\/[\w.]+\.json)$|^(docs|examples)\//.test(file);
  expect(files.filter((file) => !isBuilt(file) && !isData(file)).sort()).toEqual([
    "CHANGELOG.md",
    "LICENSE",
    "README.md",
    "package.json",
    "plugin/PulumiPlugin.yaml",
    "plugin/package.json",
    "plugin/pulumi-resource-talos-fleet",
  ]);
  expect(files).toEqual(
    expect.arrayContaining([...MANUAL.filter((page) => page.startsWith("docs")), "examples/quickstart/index.ts"]),
  );
  for (const command of Object.values(manifest.bin)) {
    expect(packed.files.find((file) => `./${file.path}` === command).mode & 0o111).toBe(0o111);
  }
});

test("publint finds no fault", async () => {
  const tarball = new Uint8Array(fs.readFileSync(sources.tarball)).buffer;
  expect((await publint({ pack: { tarball }, level: "warning" })).messages).toEqual([]);
});

test("each entry has types under the module resolution that knows no `exports`", () => {
  const entries = Object.entries(manifest.exports).filter(([entry, { types }]) => types && entry !== ".");
  const expected = Object.fromEntries(entries.map(([entry, { types }]) => [entry.slice(2), [types]]));
  expect(manifest.typesVersions["*"]).toEqual(expected);
});

test.each([
  ["tarball", "npm", "CommonJS"],
  ["tarball", "pnpm", "ES module"],
  ["git URL", "npm", "ES module"],
  ["git URL", "pnpm", "CommonJS"],
  ["tarball", "npm", "bare"],
])("from a %s, with %s, a %s program configures a node", async (source, manager, kind) => {
  const simulator = await simulate({ nodes: 1, osVersion: "v1.14" });
  const cwd = scratch(project(kind, sources[source], simulator.addresses[0]));
  // Too many files for the synchronous clean-up, which would cut this worker off from vitest.
  onTestFinished(() => mustRun("rm", ["-rf", cwd]));

  // @pulumi/kubernetes would have `pulumi` download a plugin. npm 11 can be told not to, and older ones must get over a failure.
  const guard = scratch({ pulumi: '#!/bin/sh\ntouch "$0.ran"\nexit 1\n' });
  fs.chmodSync(path.join(guard, "pulumi"), 0o755);
  const [command, ...args] = MANAGERS[manager];
  await mustRun(command, args, { cwd, env: { PATH: [guard, process.env.PATH].join(path.delimiter) } });
  if (await npmHonoursAllowScripts()) expect(fs.readdirSync(guard)).toEqual(["pulumi"]);
  expect(fs.existsSync(path.join(cwd, "node_modules/@pulumi/kubernetes"))).toBe(false);

  const bin = (name) => path.join(cwd, "node_modules/.bin", name);
  expect((await mustRun(bin("talos-fleet"), ["--version"])).stdout.trim()).toBe(manifest.version);
  if (kind !== "bare") await mustRun(bin("tsc"), ["--noEmit"], { cwd });

  const stack = await Stack.in(cwd);
  await stack.up();
  expect(simulator.nodes[0].hostname).toBe("cp-1");
  expect(simulator.nodes[0].config).toBe((await stack.outputs()).config);

  const schema = await stack.must(["package", "get-schema", bin("pulumi-resource-talos-fleet")]);
  expect(schema).toContain('"talos-fleet:index:Cluster"');
});

async function npmHonoursAllowScripts() {
  const [major, minor] = (await mustRun("npm", ["--version"])).stdout.split(".").map(Number);
  return major > 11 || (major === 11 && minor >= 19);
}
