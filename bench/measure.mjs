import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { toolsPath } from "../scripts/tools/paths.mjs";

/** Runs a program to its end. Gives its wall time in milliseconds, start-up included, and what it printed. */
export async function timed(program, args, { env, cwd, started } = {}) {
  const start = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, PATH: toolsPath, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  started?.(child);
  const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`);
  return { ms: performance.now() - start, stdout, stderr };
}

/** The median time of each contender. They take turns, so that a busy moment costs all of them alike. */
export async function medians(rounds, ...contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) times[index].push((await contender()).ms);
  }
  return times.map((list) => list.sort((a, b) => a - b)[Math.floor(list.length / 2)]);
}

/** The resident memory of a process and all its descendants, in megabytes. */
async function treeMemory(root) {
  const { stdout } = await promisify(execFile)("ps", ["-e", "-o", "pid=,ppid=,rss="]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const below = (pid) => rows.filter((row) => row[1] === pid);
  const sum = ([pid, , rss]) => below(pid).reduce((total, row) => total + sum(row), rss);
  return sum(rows.find(([pid]) => pid === root) ?? [-1, 0, 0]) / 1024;
}

/** Runs `work`, which passes `started` on to `timed`, and samples that program's memory ten times a second. */
export async function peakMegabytes(work) {
  let [peak, child, isDone] = [0, undefined, false];
  const running = work((started) => (child = started)).finally(() => (isDone = true));
  while (!isDone) [peak] = await Promise.all([treeMemory(child.pid).then((now) => Math.max(peak, now)), sleep(100)]);
  await running;
  return peak;
}

export const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
