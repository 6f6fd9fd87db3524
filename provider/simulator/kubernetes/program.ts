import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import net from "node:net";
import path from "node:path";

/** A server program that is running. */
export interface Program {
  /** Why it ended, with the end of its log, once it has. */
  readonly failure: string | undefined;
  stop(): Promise<void>;
}

/** The file of a program in one of `folders`, which are those of PATH unless given. */
export function findProgram(name: string, folders = process.env.PATH?.split(path.delimiter) ?? []): string | undefined {
  return folders.map((folder) => path.join(folder, name)).find((file) => existsSync(file));
}

/** Starts a program from PATH. It ends with this process, however that ends. */
export async function startProgram(name: string, args: readonly string[]): Promise<Program> {
  // ETCD_* variables would override or contradict the flags that keep etcd on loopback.
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !key.startsWith("ETCD_")));
  const child = spawn(name, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  await once(child, "spawn").catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === "ENOENT" ? "it is not on PATH" : cause.message;
    throw new Error(`Simulating Kubernetes needs the program ${name}, but ${reason}`, { cause });
  });
  const dismiss = onProcessEnd(["kill", "-9", String(child.pid)]);
  let log = "";
  let failure: string | undefined;
  child.stderr.setEncoding("utf8").on("data", (text: string) => (log = (log + text).slice(-1500)));
  const ended = once(child, "close").then(([code, signal]) => {
    dismiss();
    failure = `${name} ended with ${code ?? signal}:\n${log}`;
  });
  return {
    get failure() {
      return failure;
    },
    async stop() {
      // A graceful stop waits a minute for open watches.
      child.kill("SIGKILL");
      await ended;
    },
  };
}

/**
 * Has a shell run `command` when this process ends, even by SIGKILL: the shell waits for its input to close.
 * Returns the function that calls it off.
 */
export function onProcessEnd(command: readonly string[]): () => void {
  const guard: ChildProcess = spawn("/bin/sh", ["-c", 'read _; "$@"', "guard", ...command], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // Where there is no such shell, only an orderly stop cleans up.
  guard.on("error", () => undefined).unref();
  return () => void guard.kill("SIGKILL");
}

/** Binds each loopback port for a moment, to learn that it is free. For 0, the system picks one. */
export async function freePorts(wanted: readonly number[]): Promise<number[]> {
  const servers = wanted.map((port) => net.createServer().listen(port, "127.0.0.1"));
  const outcomes = await Promise.allSettled(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as net.AddressInfo | null)?.port ?? 0);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  const taken = outcomes.findIndex(({ status }) => status === "rejected");
  if (taken >= 0) throw new Error(`Simulating Kubernetes needs port ${wanted[taken]} of 127.0.0.1, which is not free`);
  return ports;
}
