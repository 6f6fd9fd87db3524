import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";

const folders = [];
afterAll(() => folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

/** A new folder holding `files`, removed when the test file ends. */
export function scratch(files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "talos-fleet-")));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/**
 * Runs a program to its end, without blocking simulated nodes in this process. Rejects when the program is missing.
 * `started` gets the child process.
 */
export function run(program, args, { input, env, started, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { ...options, env: { ...process.env, ...env } });
    const result = { stdout: "", stderr: "", output: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        result[stream] += text;
        result.output += text;
      });
    }
    child.on("error", (cause) => reject(new Error(`cannot run ${program}: try \`npm run setup\``, { cause })));
    child.on("close", (code) => resolve({ code, ...result }));
    child.stdin.on("error", () => {}).end(input);
    started?.(child);
  });
}

/** Like `run`, but a non-zero exit rejects with the program's output. */
export async function mustRun(program, args, options) {
  const result = await run(program, args, options);
  if (result.code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${result.code}:\n${result.output}`);
  return result;
}

/** Pulumi's plugins have process groups of their own, and would outlive it. */
export function killTree(pid) {
  const children = spawnSync("pgrep", ["-P", String(pid)], { encoding: "utf8" })
    .stdout.split("\n")
    .filter(Boolean);
  process.kill(pid, "SIGKILL");
  children.map(Number).forEach(killTree);
}

/** Runs the built `talos-fleet` command. */
export const talosFleet = (args, options) =>
  run(process.execPath, [path.resolve("dist/provider/cli/main.js"), ...args], options);
