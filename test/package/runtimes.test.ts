// One short program, simulator and all, on other releases of Node, of Pulumi's SDK and of its CLI.
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sdkFolder, SDKS } from "../../scripts/tools/packages.mjs";
import { pathWith } from "../../scripts/tools/paths.mjs";
import { expectNoLeak, secretsIn, talosctlFor } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { mustRun, scratch } from "../support/run";
import { isolatedInstall, manifest } from "./support";

const PROGRAM = `
const secrets = new talos.ClusterSecrets("prod", { talosVersion: "v1.12" });
const configuration = new talos.MachineConfiguration("cp-1", {
  secrets, machineType: "controlplane", clusterName: "prod", clusterEndpoint: "https://127.0.0.1:6443",
  talosVersion: "v1.12", kubernetesVersion: "1.34.1",
  patches: [{ machine: { sysctls: { "vm.swappiness": settings.swappiness }, nodeAnnotations: { token: pulumi.secret(settings.token) } } }],
});
new talos.ConfigApply("cp-1", { secrets, configuration, node: settings.node });
exports.config = configuration.text;
exports.talosconfig = new talos.Talosconfig("admin", { secrets, clusterName: "prod", endpoints: [settings.node] }).text;
exports.secrets = secrets.text;
`;

const SIMULATOR = `
require("pulumi-talos-fleet/simulator").startSimulator({ nodes: 1, osVersion: "v1.12.6" })
  .then(({ addresses }) => process.stdout.write(addresses[0]));
`;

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

/** Our stand-in for Pulumi's Go language host stays on Node 20: on 26 the engine waits ten seconds for it. */
const launcher = (major) => `#!/bin/sh
case "$1" in *pulumi-language-nodejs) exec node-20 "$@" ;; esac
exec node-${major} "$@"
`;

/** The address of a simulated node that runs on this Node, from the package that is installed in `cwd`. */
function simulateOn(node, cwd) {
  return new Promise((resolve, reject) => {
    const started = (child) => {
      onTestFinished(() => void child.kill());
      once(child.stdout, "data").then(([address]) => resolve(address), reject);
    };
    mustRun(node, ["--eval", SIMULATOR], { cwd, started }).catch(reject);
  });
}

// On Node 26, Pulumi 3.125 waits ten seconds for each Node.js helper that it starts, so it runs with Node 20.
test.each([
  [20, SDKS.oldest, "3.125", "pulumi-3.125"],
  [22, SDKS.newest, "3.277", "pulumi"],
  [26, SDKS.newest, "3.277", "pulumi"],
])(
  "a node is configured and changed on Node %i with @pulumi/pulumi %s and Pulumi %s",
  async (major, sdk, cli, engine) => {
    const node = (await mustRun(`node-${major}`, ["--print", "process.execPath"])).stdout.trim();
    const folder = scratch({ "witness.cjs": WITNESS });
    fs.writeFileSync(path.join(folder, "node"), launcher(major), { mode: 0o755 });
    const peers = { "@pulumi/pulumi": fs.realpathSync(path.join(sdkFolder(sdk), "node_modules/@pulumi/pulumi")) };
    const install = isolatedInstall(peers);
    const env = {
      PATH: [folder, pathWith(engine)].join(path.delimiter),
      NODE_OPTIONS: `--require ${JSON.stringify(path.join(folder, "witness.cjs"))}`,
    };
    const settings = { node: await simulateOn(node, install), swappiness: "10", token: "tok-5f1d0c77aa" };
    const stack = await Stack.create(PROGRAM, settings, { env, modules: path.join(install, "node_modules") });
    expect(await stack.must(["version"])).toContain(`${cli}.`);

    await stack.up();
    const output = await stack.set({ swappiness: "1" }).must(["up", "--yes"]);
    expect(output).toContain('~ machine.sysctls["vm.swappiness"]: "10" => "1"');
    const { config, talosconfig, secrets } = await stack.outputs();
    expect(await talosctlFor(talosconfig, settings.node).config()).toBe(config);
    await expectNoLeak(stack, [settings.token, ...secretsIn(secrets)]);
    await stack.destroy();

    const seen = fs.readFileSync(path.join(folder, "seen"), "utf8").trim().split("\n");
    expect([...new Set(seen)]).toEqual([`${major} ${sdk}`]);
  },
);
