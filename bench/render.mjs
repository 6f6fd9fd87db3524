import fs from "node:fs";
import path from "node:path";
import { medians, seconds, timed } from "./measure.mjs";
import { addressOf, patchOf } from "./nodes.cjs";

const here = (name) => path.join(import.meta.dirname, name);
const TALOSCTL_NODES = 20;

async function talosctl(folder) {
  const start = performance.now();
  for (let index = 0; index < TALOSCTL_NODES; index++) {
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
    () => talosctl(folder),
    ours(10_000, THOUSANDS[0]),
    ...THOUSANDS.map((choices) => ours(1000, choices)),
  );
  const theirs = talosctlMs / TALOSCTL_NODES;
  const row = (count, [contract, options], ms) => ({
    work: `Render ${count.toLocaleString("en")} configs, contract ${contract}${options ? ", each with its own disk and SANs" : ""}`,
    result: `${(ms / count).toFixed(2)} ms a node, ${Math.round((theirs * count) / ms)} times faster`,
    against: `talosctl: ${theirs.toFixed(0)} ms a node`,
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

export async function renderMemory(folder) {
  const nodes = Array.from(
    { length: 10_000 },
    (_, index) => `  node-${index}: { type: controlplane, hostname: node-${index}, ip: ${addressOf(index + 1)}/8 }\n`,
  );
  const head = `clusterName: bench
clusterEndpoint: https://127.0.0.1:6443
talosVersion: v1.14
kubernetesVersion: 1.34.1
base: { machine: { network: { interfaces: { eth0: { mtu: 9000 } } } } }
nodes:
`;
  fs.writeFileSync(path.join(folder, "inventory.yaml"), head + nodes.join(""));
  return [await peakMemory(folder, "masked"), await peakMemory(folder, "revealed", "--reveal")];
}

async function peakMemory(folder, out, ...flags) {
  const command = [
    here("../dist/provider/cli/main.js"),
    "render",
    "inventory.yaml",
    `--out=${out}`,
    "--secrets=secrets.yaml",
  ];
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
