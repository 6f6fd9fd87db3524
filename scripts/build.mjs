// Brings dist/ in line with the sources. It is never emptied, since tests or a linked program may be running from it.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { installPackages } from "./tools/packages.mjs";

process.chdir(path.join(import.meta.dirname, ".."));

const BUILD_INFO = path.normalize("dist/.tsbuildinfo");
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

function filesIn(folder) {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
}

/** An incremental tsc neither removes the output of a source that is gone, nor notices output that is gone. */
function reconcile() {
  const sources = readJson("tsconfig.json").include.flatMap(filesIn);
  const outputs = sources
    .filter((file) => /(?<!\.d)\.ts$/.test(file))
    .flatMap((file) => [".js", ".d.ts"].map((ending) => path.join("dist", file.replace(/\.ts$/, ending))));
  const wanted = new Set(outputs.every((file) => fs.existsSync(file)) ? [...outputs, BUILD_INFO] : outputs);
  for (const file of filesIn("dist")) if (!wanted.has(file)) fs.rmSync(file);
}

// `npm pack` in a fresh clone.
if (!fs.existsSync("node_modules")) await installPackages();
reconcile();
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
const { status } = spawnSync(process.execPath, [tsc], { stdio: ["ignore", 2, 2] });
if (status !== 0) process.exit(status ?? 1);
for (const command of Object.values(readJson("package.json").bin)) fs.chmodSync(command, 0o755);
