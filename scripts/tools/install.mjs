import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { downloadRelease } from "./download.mjs";
import { PROGRAMS } from "./programs.mjs";

const root = path.join(import.meta.dirname, "../..");
const tools = path.join(root, ".tools");
const bin = path.join(tools, "bin");

/** PATH with the checkout's own programs first. */
export const toolsPath = [bin, process.env.PATH].join(path.delimiter);

function findOnPath(name) {
  const files = toolsPath.split(path.delimiter).map((folder) => path.join(folder, name));
  return files.find((file) => fs.existsSync(file));
}

function isUsable(name, command = name) {
  const { args, pattern } = PROGRAMS[name].version;
  const env = { ...process.env, PATH: toolsPath, PULUMI_SKIP_UPDATE_CHECK: "true" };
  return pattern.test(spawnSync(command, args, { env, encoding: "utf8" }).stdout ?? "");
}

/** Installs conda-forge packages into a folder of their own, and returns the folder of their programs. */
export function installFromConda(folder, packages) {
  const prefix = path.join(tools, folder);
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  fs.rmSync(prefix, { recursive: true, force: true });
  execFileSync("micromamba", [...args, ...packages], { stdio: "inherit" });
  return path.join(prefix, "bin");
}

/** Takes each program from PATH, else from conda-forge, else from its makers' release. */
export async function installPrograms(names) {
  fs.mkdirSync(bin, { recursive: true });
  for (const name of names.filter((name) => !isUsable(name))) {
    console.log(`Installing ${name} into .tools`);
    const target = path.join(bin, name);
    fs.rmSync(target, { force: true });
    const { command = name } = PROGRAMS[name];
    if (isUsable(name, command)) {
      fs.symlinkSync(findOnPath(command), target);
    } else if (findOnPath("micromamba")) {
      const installed = path.join(installFromConda(name, [PROGRAMS[name].conda]), command);
      fs.symlinkSync(path.relative(bin, installed), target);
    } else {
      await downloadRelease(PROGRAMS[name].release, target);
    }
    if (!isUsable(name)) throw new Error(`${name} was installed, but does not run or has another version`);
  }
}

/** Pulumi's installer puts two Node.js helpers beside the engine. Where they are missing, ours stand in. */
export function installStandIns() {
  const beside = path.dirname(fs.realpathSync(findOnPath("pulumi")));
  // The engine warns of a helper that it finds on PATH, but another's folder is not ours to write to.
  const folder = beside.startsWith(fs.realpathSync(tools) + path.sep) ? beside : fs.realpathSync(bin);
  for (const name of ["pulumi-language-nodejs", "pulumi-resource-pulumi-nodejs"]) {
    fs.rmSync(path.join(bin, name), { force: true });
    fs.rmSync(path.join(folder, name), { force: true });
    if (fs.existsSync(path.join(beside, name))) continue;
    fs.symlinkSync(path.relative(folder, path.join(root, "scripts/stand-ins", `${name}.cjs`)), path.join(folder, name));
  }
}
