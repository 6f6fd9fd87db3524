import fs from "node:fs";
import path from "node:path";
import { startSimulator } from "pulumi-talos-fleet/simulator";
import { localBackend } from "../scripts/tools/local-backend.mjs";
import { medians, seconds, timed } from "./measure.mjs";

const NODES = 100;
const root = path.join(import.meta.dirname, "..");

const CLUSTER = `
const { addresses, value } = require("./settings.json");
const nodes = addresses.map((node, index) => ["node-" + index, { node, hostname: "node-" + index, type: index < 3 ? "controlplane" : "worker" }]);
new (require("pulumi-talos-fleet").Cluster)("bench", {
  clusterName: "bench", clusterEndpoint: "https://127.0.0.1:6443", talosVersion: "v1.14", kubernetesVersion: "1.36.1", health: "etcd",
  base: { machine: { sysctls: { "vm.swappiness": value } } },
  nodes: Object.fromEntries(nodes),
});`;

const EMPTY = `
const { count, value } = require("./settings.json");
const { dynamic } = require("@pulumi/pulumi");
const provider = { create: async () => ({ id: "id", outs: {} }), update: async () => ({ outs: {} }) };
class Empty extends dynamic.Resource {}
for (let index = 0; index < count; index++) new Empty(provider, "empty-" + index, { value });`;

async function project(folder, program, settings, more) {
  fs.mkdirSync(path.join(folder, "node_modules"), { recursive: true });
  fs.symlinkSync(root, path.join(folder, "node_modules/pulumi-talos-fleet"));
  fs.symlinkSync(path.join(root, "node_modules/@pulumi"), path.join(folder, "node_modules/@pulumi"));
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  write("Pulumi.yaml", "name: bench\nruntime: { name: nodejs, options: { typescript: false } }\n");
  write("package.json", "{}");
  write("index.js", program);
  const env = { ...localBackend(folder), ...more };
  const pulumi = (...args) => timed("pulumi", [...args, "--non-interactive"], { cwd: folder, env });
  const set = (value) => write("settings.json", JSON.stringify({ ...settings, value }));
  await pulumi("stack", "init", "bench");
  set("10");
  const up = await pulumi("up", "--yes", "--skip-preview");
  set("1");
  return { up: up.ms, pulumi, preview: () => pulumi("preview") };
}

async function simulatedCluster(folder, env) {
  const simulator = await startSimulator({ nodes: NODES, osVersion: "v1.14" });
  const before = process.cpuUsage();
  const cluster = await project(folder, CLUSTER, { addresses: simulator.addresses }, env).finally(() =>
    simulator.stop(),
  );
  const { user, system } = process.cpuUsage(before);
  return { ...cluster, simulatorMs: (user + system) / 1000 };
}

export async function fleet(folder) {
  const cluster = await simulatedCluster(path.join(folder, "cluster"));
  const unsaved = await simulatedCluster(path.join(folder, "unsaved"), {
    PULUMI_EXPERIMENTAL: "true",
    PULUMI_SKIP_CHECKPOINTS: "true",
  });
  const state = JSON.parse((await cluster.pulumi("stack", "export")).stdout);
  const count = state.deployment.resources.filter(({ type }) => type.startsWith("pulumi-nodejs:dynamic")).length;
  const empty = await project(path.join(folder, "empty"), EMPTY, { count });
  const [ours, theirs] = await medians(5, cluster.preview, empty.preview);
  const kilobytes = JSON.stringify(state).length / NODES / 1000;
  const compare = (a, b) => ({
    result: `${seconds(a)}, ${(a / b).toFixed(2)} times`,
    against: `${count} empty resources: ${seconds(b)}`,
  });
  return [
    {
      work: `Preview of one changed field, ${NODES} nodes`,
      ...compare(ours, theirs),
      target: "1.5 times",
      holds: ours / theirs <= 1.5,
    },
    {
      work: "State, as compact JSON",
      result: `${kilobytes.toFixed(1)} KB a node`,
      against: "",
      target: "32 KB",
      holds: kilobytes <= 32,
    },
    { work: `First \`up\` of ${NODES} simulated nodes`, ...compare(cluster.up, empty.up), target: "", holds: true },
    {
      work: "The same, with the state written only at the end",
      result: seconds(unsaved.up),
      against: `The simulator's own CPU time: ${seconds(unsaved.simulatorMs)}`,
      target: "",
      holds: true,
    },
  ];
}
