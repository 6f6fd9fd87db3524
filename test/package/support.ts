import fs from "node:fs";
import path from "node:path";
import { mustRun, scratch } from "../support/run";

export const manifest = JSON.parse(fs.readFileSync("package.json", "utf8"));

/** What a program imports, such as `pulumi-talos-fleet/config`. */
export const ENTRIES = Object.keys(manifest.exports)
  .filter((entry) => !entry.endsWith(".json"))
  .map((entry) => path.posix.join(manifest.name, entry));

/**
 * A folder whose node_modules holds a copy of the built package, its declared dependencies and `peers`, and nothing
 * else. A link to the checkout would find all of the checkout's packages.
 */
export function isolatedInstall(peers = { "@pulumi/pulumi": "node_modules/@pulumi/pulumi" }) {
  const folder = scratch();
  const modules = path.join(folder, "node_modules");
  for (const name of ["package.json", ...manifest.files.filter((name) => !name.startsWith("!"))]) {
    fs.cpSync(name, path.join(modules, manifest.name, name), { recursive: true });
  }
  const dependencies = Object.keys(manifest.dependencies).map((name) => [name, path.join("node_modules", name)]);
  for (const [name, source] of [...dependencies, ...Object.entries(peers)]) {
    fs.mkdirSync(path.dirname(path.join(modules, name)), { recursive: true });
    fs.symlinkSync(path.resolve(source), path.join(modules, name));
  }
  return folder;
}

/** A copy of the working tree, without what the project's .gitignore names. */
export function copyOfSources() {
  const folder = scratch();
  const ignored = fs.readFileSync(".gitignore", "utf8").split("\n");
  const names = fs
    .readdirSync(".")
    .filter((name) => ![".git", ...ignored].some((line) => [name, `${name}/`].includes(line)));
  for (const name of names) {
    fs.cpSync(name, path.join(folder, name), { recursive: true, filter: (file) => !file.endsWith("node_modules") });
  }
  return folder;
}

/** A git URL of the working tree as it is, committed or not. */
export async function gitUrl() {
  const cwd = copyOfSources();
  const env = { GIT_CONFIG_GLOBAL: "/dev/null" };
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "--message", "Test"]]) {
    await mustRun("git", args, { cwd, env });
  }
  return `git+file://${cwd}#${(await mustRun("git", ["rev-parse", "HEAD"], { cwd })).stdout.trim()}`;
}
