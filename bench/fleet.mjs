import fs from "node:fs";
import path from "node:path";
import { startSimulator } from "pulumi-talos-fleet/simulator";
import { localBackend } from "../scripts/tools/local-backend.mjs";
import { medians, peakMegabytes, seconds, timed } from "./measure.mjs";

const root = path.join(import.meta.dirname, "..");

const CLUSTER = `
const { addresses, value } = require("./settings.json");
const nodes = addresses.map((node, index) => ["node-" + index, { node, hostname: "node-" + index, type: index < 3 ? "controlplane" : "worker" }]);
new (require("pulumi-talos-fleet").Cluster)("bench", {
  clusterName: "bench", clusterEndpoint: "https://127.0.0.1:6443", talosVersion: "v1.14", kubernetesVersion: "1.36.1", health: "etcd",
  offlinePreview: process.env.OFFLINE === "true",
  base: { machine: { sysctls: { "vm.swappiness": value } } },
  nodes: Object.fromEntries(nodes),
});`;

const EMPTY = `
const { count, value } = require("./settings.json");
const { dynamic } = require("@pulumi/pulumi");
const provider = { create: async () => ({ id: "id", outs: {} }), update: async () => ({ outs: {} }) };
class Empty extends dynamic.Resource {}
for (let index = 0; index < count; index++) new Empty(provider, "empty-" + index, { value });`;

async function project(folder, program, settings) {
  fs.mkdirSync(path.join(folder, "node_modules"), { recursive: true });
  fs.symlinkSync(root, path.join(folder, "node_modules/pulumi-talos-fleet"));
  fs.symlinkSync(path.join(root, "node_modules/@pulumi"), path.join(folder, "node_modules/@pulumi"));
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  write("Pulumi.yaml", "name: bench\nruntime: { name: nodejs, options: { typescript: false } }\n");
  write("package.json", "{}");
  write("index.js", program);
  const backend = localBackend(folder);
  const pulumi = (args, { env, started } = {}) =>
    timed("pulumi", [...args, "--non-interactive"], { cwd: folder, env: { ...backend, ...env }, started });
  const set = (value) => write("settings.json", JSON.stringify({ ...settings, value }));
  await pulumi(["stack", "init", "bench"]);
  set("10");
  const before = process.cpuUsage();
  const up = await pulumi(["up", "--yes", "--skip-preview"]);
  const { user, system } = process.cpuUsage(before);
  set("1");
  return { upMs: up.ms, ownCpuMs: (user + system) / 1000, pulumi };
}

async function fleetOf(nodes, folder) {
  const simulator = await startSimulator({ nodes, osVersion: "v1.14" });
  try {
    const cluster = await project(path.join(folder, "cluster"), CLUSTER, { addresses: simulator.addresses });
    const state = JSON.parse((await cluster.pulumi(["stack", "export"])).stdout);
    const count = state.deployment.resources.filter(({ type }) => type.startsWith("pulumi-nodejs:dynamic")).length;
    const empty = await project(path.join(folder, "empty"), EMPTY, { count });
    const offline = (started) => cluster.pulumi(["preview"], { env: { OFFLINE: "true" }, started });
    const baseline = (started) => empty.pulumi(["preview"], { started });
    const reading = async () => {
      const result = await cluster.pulumi(["preview"]);
      if (result.stdout.includes("did not answer")) throw new Error(`a machine was not read:\n${result.stdout}`);
      return result;
    };
    const [offlineMs, readingMs, emptyMs] = await medians(nodes > 100 ? 1 : 3, offline, reading, baseline);
    const memory = [await peakMegabytes(offline), await peakMegabytes(baseline)];
    const env = { OFFLINE: "true", PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" };
    const unsaved = (started) => cluster.pulumi(["preview"], { env, started });
    const [unsavedMs, unsavedMegabytes] = [(await unsaved()).ms, await peakMegabytes(unsaved)];
    const row = (work, [ours, theirs], target, format = seconds, note = "") => ({
      work: `${work}, ${nodes} nodes`,
      result: `${format(ours)}, ${(ours / theirs).toFixed(2)} times${note}`,
      against: `${count} empty resources: ${format(theirs)}`,
      target: `${target} times`,
      holds: ours / theirs <= target,
    });
    const whole = `. With it: ${seconds(cluster.upMs)}, ${(cluster.upMs / empty.upMs).toFixed(2)} times`;
    const kilobytes = JSON.stringify(state).length / nodes / 1000;
    return [
      row("Offline preview of one changed field", [offlineMs, emptyMs], 1.3),
      row("Its peak memory", memory, 1.5, (megabytes) => `${Math.round(megabytes)} MB`),
      {
        work: `The same preview with \`PULUMI_SKIP_CHECKPOINTS\`, ${nodes} nodes`,
        result: `${seconds(unsavedMs)}, ${Math.round(unsavedMegabytes)} MB at peak`,
        against: "",
        target: "",
        holds: true,
      },
      row("The same preview, reading the machines", [readingMs, emptyMs], 2),
      row("First `up` less the simulator's CPU time", [cluster.upMs - cluster.ownCpuMs, empty.upMs], 2, seconds, whole),
      {
        work: `State as compact JSON, ${nodes} nodes`,
        result: `${kilobytes.toFixed(1)} KB a node`,
        against: "",
        target: "20 KB",
        holds: kilobytes <= 20,
      },
    ];
  } finally {
    await simulator.stop();
  }
}

export const fleet100 = (folder) => fleetOf(100, path.join(folder, "100"));
export const fleet300 = (folder) => fleetOf(300, path.join(folder, "300"));
