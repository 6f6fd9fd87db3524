// Measures each figure beside what it is compared with. Arguments choose among the benchmarks; the default is all.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fleet100, fleet300 } from "./fleet.mjs";
import { timed } from "./measure.mjs";
import { renderCold, renderMemory, renderSpeed } from "./render.mjs";

const BENCHMARKS = { cold: renderCold, render: renderSpeed, memory: renderMemory, fleet100, fleet300 };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = chosen.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) throw new Error(`there is no benchmark ${unknown}: choose from ${Object.keys(BENCHMARKS).join(", ")}`);

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "talos-fleet-bench-"));
try {
  await timed("talosctl", ["gen", "secrets"], { cwd: folder });
  const memory = Math.round(os.totalmem() / 2 ** 30);
  console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${memory} GiB, Node ${process.version}\n`);
  console.log("| Work | Result | Against | Target |\n|---|---|---|---|");
  for (const name of chosen) {
    for (const { work, result, against, target, holds } of await BENCHMARKS[name](folder)) {
      console.log(`| ${work} | ${result} | ${against} | ${target}${holds ? "" : ": MISSED"} |`);
      if (!holds) process.exitCode = 1;
    }
  }
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
