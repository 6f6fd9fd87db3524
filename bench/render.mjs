import fs from "node:fs";
import path from "node:path";
import { medians, seconds, timed } from "./measure.mjs";
import { addressOf, patchOf } from "./nodes.cjs";

const here = (name) => path.join(import.meta.dirname, name);
const COMMAND = here("../dist/provider/cli/main.js");
const TALOSCTL_NODES = 20;

const inventoryHead = (talosVersion) => `clusterName: bench
clusterEndpoint: https://127.0.0.1:6443
talosVersion: ${talosVersion}
kubernetesVersion: 1.34.1
`;

async function talosctl(folder, count) {
  const start = performance.now();
  for (let index = 0; index < count; index++) {
    const hostname = JSON.stringify({
      apiVersion: "v1alpha1",
      kind: "HostnameConfig",
      auto: "off",
      hostname: `node-${index}`,
    });
    const generate = [
      "gen",
      "config",
      "bench",
      "https://127.0.0.1:6443",
      "--with-secrets=secrets.yaml",
      "--kubernetes-version=1.34.1",
    ];
    const output = [
      "--with-docs=false",
      "--with-examples=false",
      "--output-types=controlplane",
      "--output=node.yaml",
      "--force",
    ];
    await timed("talosctl", [...generate, ...output, "--config-patch", hostname, "--config-patch", patchOf(index)], {
      cwd: folder,
    });
    await timed("talosctl", ["validate", "--mode=metal", "--config=node.yaml"], { cwd: folder });
  }
  return { ms: performance.now() - start };
}

const THOUSANDS = [["v1.12"], ["v1.11"], ["v1.14"], ["v1.14", "options"]];

export async function renderSpeed(folder) {
  const ours = (count, choices) => () =>
    timed(process.execPath, [here("render-many.cjs"), "secrets.yaml", count, ...choices], { cwd: folder });
  const [talosctlMs, tenThousandMs, ...thousandMs] = await medians(
    3,
    () => talosctl(folder, TALOSCTL_NODES),
    ours(10_000, THOUSANDS[0]),
    ...THOUSANDS.map((choices) => ours(1000, choices)),
  );
  const theirs = talosctlMs / TALOSCTL_NODES;
  const row = (count, [contract, options], ms) => ({
    work: `Render ${count.toLocaleString("en")} configs, contract ${contract}${options ? ", each with its own disk and SANs" : ""}`,
    result: `${(ms / count).toFixed(2)} ms a node, ${Math.round((theirs * count) / ms)} times faster`,
    against: `talosctl, started anew for each node: ${theirs.toFixed(0)} ms a node`,
    target: "60 times",
    holds: (theirs * count) / ms >= 60,
  });
  return [
    ...THOUSANDS.map((choices, index) => row(1000, choices, thousandMs[index])),
    {
      ...row(10_000, THOUSANDS[0], tenThousandMs),
      target: "No dearer than 1,000",
      holds: tenThousandMs / 10 <= thousandMs[0],
    },
  ];
}

/** The nodes of render-many.cjs, as an inventory. */
function coldInventory(count) {
  const nodes = Array.from({ length: count }, (_, index) => {
    const patch = patchOf(index).replace(/^(?=.)/gm, "    ");
    return `  node-${index}:\n    type: controlplane\n    hostname: node-${index}\n${patch}`;
  });
  return inventoryHead("v1.12") + "nodes:\n" + nodes.join("");
}

/** By the number of nodes: how many times talosctl's time for one node the whole command may take. */
const COLD_TARGETS = [
  [3, 1.5],
  [100, 3],
];

export async function renderCold(folder) {
  const ours = (count) => () => {
    const out = `cold-${count}`;
    fs.rmSync(path.join(folder, out), { recursive: true, force: true });
    const args = ["render", `${out}.yaml`, `--out=${out}`, "--secrets=secrets.yaml", "--reveal"];
    return timed(process.execPath, [COMMAND, ...args], { cwd: folder });
  };
  for (const [count] of COLD_TARGETS) fs.writeFileSync(path.join(folder, `cold-${count}.yaml`), coldInventory(count));
  const [theirs, ...times] = await medians(9, () => talosctl(folder, 1), ...COLD_TARGETS.map(([count]) => ours(count)));
  return COLD_TARGETS.map(([count, target], index) => ({
    work: `\`talos-fleet render\` of ${count} nodes, process start included`,
    result: `${times[index].toFixed(0)} ms, ${(times[index] / theirs).toFixed(1)} times as long`,
    against: `talosctl for one node: ${theirs.toFixed(0)} ms`,
    target: `${target} times`,
    holds: times[index] / theirs <= target,
  }));
}

export async function renderMemory(folder) {
  const nodes = Array.from(
    { length: 10_000 },
    (_, index) => `  node-${index}: { type: controlplane, hostname: node-${index}, ip: ${addressOf(index + 1)}/8 }\n`,
  );
  const base = "base: { machine: { network: { interfaces: { eth0: { mtu: 9000 } } } } }\n";
  fs.writeFileSync(path.join(folder, "inventory.yaml"), `${inventoryHead("v1.14")}${base}nodes:\n${nodes.join("")}`);
  return [await peakMemory(folder, "masked"), await peakMemory(folder, "revealed", "--reveal")];
}

async function peakMemory(folder, out, ...flags) {
  const command = [COMMAND, "render", "inventory.yaml", `--out=${out}`, "--secrets=secrets.yaml"];
  const { ms, stderr } = await timed(process.execPath, ["--require", here("peak-memory.cjs"), ...command, ...flags], {
    cwd: folder,
  });
  const megabytes = Math.round(Number(/peak=(\d+)/.exec(stderr)[1]) / 1024);
  return {
    work: `\`talos-fleet render\` of 10,000 control planes, secrets ${out}`,
    result: `${megabytes} MB at peak, in ${seconds(ms)}`,
    against: "",
    target: "512 MB",
    holds: megabytes < 512,
  };
}
