import { spawn } from "node:child_process";
import { once } from "node:events";

/** Runs a program to its end, and rejects if it fails. All that it prints goes to standard error. */
export async function execute(program, args, { cwd, env } = {}) {
  // Under `npm pack`, standard output is the caller's.
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", 2, 2] });
  const [code, signal] = await once(child, "close");
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code ?? signal}`);
}

/** Gives a function that runs its tasks one after another. */
export function queue() {
  let last = Promise.resolve();
  return (task) => (last = last.then(task));
}

/** Like `Promise.all`, but a failure leaves no other task running. */
export async function allFinished(tasks) {
  const failure = (await Promise.allSettled(tasks)).find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}
