import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { installFromConda } from "./conda.mjs";
import { downloadRelease, Unavailable } from "./download.mjs";
import { allFinished } from "./execute.mjs";
import { buildWithGo } from "./go.mjs";
import { bin, findOnPath, root, tools } from "./paths.mjs";
import { PROGRAMS } from "./programs.mjs";

const NODE_HELPERS = ["pulumi-language-nodejs", "pulumi-resource-pulumi-nodejs"];

function isUsable({ version }, file) {
  if (file === undefined || !fs.existsSync(file)) return false;
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  return !version || version.pattern.test(spawnSync(file, version.args, { env, encoding: "utf8" }).stdout ?? "");
}

function link(target, file) {
  fs.rmSync(file, { force: true });
  fs.symlinkSync(target, file);
}

const started = new Map();

/** Several programs may come from one download. */
function once(source, install) {
  if (!started.has(source)) started.set(source, install());
  return started.get(source);
}

/** Takes a program from its makers' release, else from conda-forge, else from its Go module. */
async function obtain({ release, conda, go }, file) {
  let reason = "TALOS_FLEET_REGISTRIES_ONLY is set";
  if (release && !process.env.TALOS_FLEET_REGISTRIES_ONLY) {
    try {
      return await once(release.url, () => downloadRelease(release, file));
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      reason = error.message;
    }
  }
  if (conda && findOnPath("micromamba")) return once(conda, () => installFromConda(conda, path.join(file, "../..")));
  if (go) return buildWithGo(go, file);
  throw new Error(`${reason}, and there is no micromamba to take it from conda-forge`);
}

/** A release of Pulumi has two Node.js helpers beside the engine. Where they are missing, ours stand in. */
function addStandIns(folder) {
  for (const name of NODE_HELPERS.filter((name) => !fs.existsSync(path.join(folder, name)))) {
    link(path.relative(folder, path.join(root, "scripts/stand-ins", `${name}.cjs`)), path.join(folder, name));
  }
}

async function install(name) {
  const program = PROGRAMS[name];
  const { command = name, folder = name, isEngine, version } = program;
  const [own, linked] = [path.join(tools, folder, "bin", command), path.join(bin, name)];
  if (version && !isEngine) {
    if (isUsable(program, linked)) return;
    const found = findOnPath(command);
    if (isUsable(program, found)) return link(fs.realpathSync(found), linked);
  }
  if (!isUsable(program, own)) {
    console.log(`Installing ${name} into .tools`);
    fs.rmSync(own, { force: true });
    await obtain(program, own).catch((cause) => {
      throw new Error(`cannot install ${name}: ${cause.message}`, { cause });
    });
    if (!isUsable(program, own)) throw new Error(`${name} was installed, but does not run or has another version`);
  }
  if (version) link(path.relative(bin, own), linked);
  if (isEngine) addStandIns(path.dirname(own));
}

/** Installs the programs that are not yet in .tools or on PATH, side by side. */
export async function installPrograms(names) {
  const unknown = names.find((name) => !Object.hasOwn(PROGRAMS, name));
  if (unknown) throw new Error(`there is no program ${unknown}: choose from ${Object.keys(PROGRAMS).join(", ")}`);
  fs.mkdirSync(bin, { recursive: true });
  await allFinished(names.map(install));
}
