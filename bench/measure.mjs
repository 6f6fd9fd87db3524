import { spawn } from "node:child_process";
import { once } from "node:events";
import { toolsPath } from "../scripts/tools/paths.mjs";

/** Runs a program to its end. Gives its wall time in milliseconds, start-up included, and what it printed. */
export async function timed(program, args, { env, cwd } = {}) {
  const start = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, PATH: toolsPath, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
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

export const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
