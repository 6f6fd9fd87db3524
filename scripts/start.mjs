// Runs the root Pulumi.yaml against simulated nodes: up, a change and its preview, destroy.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { startSimulator } from "pulumi-talos-fleet/simulator";
import { localBackend } from "./tools/local-backend.mjs";
import { pathWith, root } from "./tools/paths.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "talos-fleet-start-"));
const env = { ...process.env, ...localBackend(folder), PATH: pathWith("pulumi-3.125") };
const stack = `demo-${process.pid}`;

let running;
let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    interrupted = true;
    running?.kill("SIGINT");
  });
}

async function pulumi(title, ...args) {
  if (interrupted) throw new Error("interrupted");
  if (title) console.log(`\n== ${title}\n$ pulumi ${args.join(" ")}`);
  const stdio = ["ignore", title ? "inherit" : "ignore", "inherit"];
  running = spawn("pulumi", [...args, "--non-interactive"], { cwd: root, env, stdio });
  const [code] = await once(running, "close");
  if (code !== 0) throw new Error(`pulumi ${args[0]} exited with ${code}`);
}

const set = (...pairs) => pulumi("", "config", "set-all", ...pairs, "--secret", `registryPassword=${randomUUID()}`);
const plain = (key, value) => ["--plaintext", `${key}=${value}`];

const NAMES = ["cp-1", "cp-2", "cp-3", "w-1"];

const simulator = await startSimulator({ nodes: NAMES.length, osVersion: "v1.14.0" });
try {
  const addresses = Object.fromEntries(NAMES.map((name, index) => [name, simulator.addresses[index]]));
  console.log(`Simulated Talos nodes are in maintenance mode at ${simulator.addresses.join(", ")}.`);
  await pulumi("", "stack", "init", stack);
  await set(...plain("addresses", JSON.stringify(addresses)), ...plain("osVersion", "v1.14.0"));
  await pulumi("Create the cluster", "up", "--yes", "--skip-preview");
  await set(...plain("osVersion", "v1.14.1"));
  await pulumi("Change a secret password, and upgrade Talos", "preview");
  await pulumi("Clean up", "destroy", "--yes", "--skip-preview");
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await simulator.stop();
  fs.rmSync(folder, { recursive: true, force: true });
  fs.rmSync(path.join(root, `Pulumi.${stack}.yaml`), { force: true });
}
