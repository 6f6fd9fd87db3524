import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** By minor release of Kubernetes, the version whose programs conda-forge has. */
export const PROGRAM_VERSIONS = { 29: "1.29.4", 30: "1.30.3", 31: "1.31.4", 32: "1.32.3", 33: "1.33.4", 34: "1.34.3" };
export const KUBERNETES_MINORS = [29, 30, 31, 32, 33, 34, 35, 36, 37];
export const ETCD_MINORS = [5, 6, 7];

const cache = process.env.TALOS_FLEET_PROGRAM_CACHE ?? path.join(os.tmpdir(), "talos-fleet-kubernetes");
const go = (...args) => execFileSync("go", args, { cwd: os.tmpdir(), encoding: "utf8" });

export function program(name, minor) {
  const version = PROGRAM_VERSIONS[minor];
  const prefix = path.join(cache, version);
  if (!fs.existsSync(prefix)) {
    execFileSync("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", `kubernetes-server=${version}`]);
  }
  return path.join(prefix, "bin", name);
}

const versions = new Map();
const folders = new Map();

/** The source of a Go module at the last patch release of a minor release. */
export function moduleFolder(name, minor) {
  if (!versions.has(name)) versions.set(name, go("list", "-m", "-versions", name).trim().split(" "));
  const version = versions.get(name).findLast((each) => new RegExp(`^v\\d\\.${minor}\\.\\d+$`).test(each));
  if (!version) throw new Error(`${name} has no release of minor version ${minor}`);
  const id = `${name}@${version}`;
  if (!folders.has(id)) folders.set(id, JSON.parse(go("mod", "download", "-json", id)).Dir);
  return folders.get(id);
}

/** `place` is a file or folder under k8s.io, such as `apiserver/pkg/features`. */
export function kubernetesPath(place, minor) {
  const [name, ...rest] = place.split("/");
  return path.join(moduleFolder(`k8s.io/${name}`, minor), ...rest);
}

/** The text of a Go file, or of all in a folder, without tests, Windows code and comment lines. */
export function readGo(place, { recursive = true } = {}) {
  if (!fs.existsSync(place)) return "";
  const names = fs.statSync(place).isDirectory() ? fs.readdirSync(place, { recursive }) : [""];
  return names
    .map((name) => path.join(place, name))
    .filter((file) => file.endsWith(".go") && !/_test\.go$|_windows\.go$|\/(testing|example)\//.test(file))
    .map((file) => fs.readFileSync(file, "utf8").replace(/^\s*\/\/.*$/gm, ""))
    .join("\n");
}
