import { appendFileSync, writeFileSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { formatVersion, NEWEST_TALOS, tryParseVersion } from "../core/version";
import type { RecordedEvent } from "../simulator";
import { UsageError } from "./exit";

interface Flags {
  nodes: number;
  osVersion: string;
  port?: number;
  platform: string;
  bootTime?: number;
  record?: string;
  disk?: string[];
  kubernetes?: boolean;
}

const KUBERNETES_PROGRAMS = ["etcd", "kube-apiserver"];
const ETCD_HEALTH = 'health: "etcd"';

export function registerSimulate(program: Command): void {
  program
    .command("simulate")
    .description("Run simulated Talos nodes in maintenance mode on 127.0.0.1, until stopped.")
    .option("--nodes <count>", "how many nodes", wholeNumber(1, 10_000), 1)
    .option("--os-version <version>", "the Talos release that they run", release, formatVersion(NEWEST_TALOS))
    .option("--port <port>", "the first node's port; the others follow it (default: free ports)", wholeNumber(1, 65535))
    .option("--platform <name>", "the platform that they report", "metal")
    .option("--boot-time <ms>", "how long a node is down during a reboot (default: 100)", wholeNumber(0, 3_600_000))
    .option("--record <file>", "write what happens to each node, one JSON object a line")
    .option("--disk <path...>", "the disks that they have (default: /dev/sda /dev/vda /dev/nvme0n1)")
    .option("--kubernetes", "start a real etcd and kube-apiserver at bootstrap (default: if both are on PATH)")
    .option("--no-kubernetes", "start neither")
    .action(simulate);
}

function wholeNumber(min: number, max: number) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

function release(text: string): string {
  if (tryParseVersion(text)?.major === 1) return text;
  throw new InvalidArgumentError("Give a Talos release, such as v1.12 or v1.12.6.");
}

async function simulate(flags: Flags): Promise<void> {
  const { nodes, osVersion, port, platform, bootTime, record, disk: disks } = flags;
  if (port && port + nodes > 65536) throw new UsageError(`${nodes} ports from ${port} go past 65535`);
  const { clusterEndpoint, advice } = await planKubernetes(flags);
  const kubernetes = clusterEndpoint !== undefined;
  const write = recordWriter(record);
  const stopped = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  const { startSimulator } = await import("../simulator/index.js");
  const each = Array.from({ length: nodes }, (_, index) => ({
    port: port && port + index,
    platform: { platform },
    disks,
  }));
  const simulator = await startSimulator({ nodes: each, osVersion, kubernetes, delays: { boot: bootTime } });
  simulator.events.forEach(write);
  simulator.on({}, write);
  simulator.on({ type: "kubernetes", atEndpoint: false }, () =>
    console.error(`warning: nothing serves this cluster's endpoint. ${advice}`),
  );
  console.log(JSON.stringify({ nodes: simulator.addresses, clusterEndpoint }));
  console.error(advice);
  await stopped;
  await simulator.stop();
}

/** A Cluster waits for the Kubernetes API, so the user must know at once whether there will be one, and where. */
async function planKubernetes({
  kubernetes,
  port,
  nodes,
}: Flags): Promise<{ clusterEndpoint?: string; advice: string }> {
  const { findProgram, freePorts } = await import("../simulator/kubernetes/program.js");
  const missing = KUBERNETES_PROGRAMS.filter((name) => !findProgram(name)).join(" and ");
  if (kubernetes && missing) throw new UsageError(`--kubernetes needs ${missing} on PATH`);
  if (kubernetes === false || missing) {
    const why = kubernetes === false ? "" : `, since PATH lacks ${missing}`;
    return { advice: `No Kubernetes API will run${why}. Give a Cluster ${ETCD_HEALTH}.` };
  }
  // With --port, a program can keep its endpoint from one start to the next.
  const [apiPort] = await freePorts([port && port + nodes < 65536 ? port + nodes : 0]).catch(() => freePorts([0]));
  const clusterEndpoint = `https://127.0.0.1:${apiPort}`;
  return { clusterEndpoint, advice: `Give a Cluster clusterEndpoint: "${clusterEndpoint}", or else ${ETCD_HEALTH}.` };
}

function recordWriter(file: string | undefined): (event: RecordedEvent) => void {
  try {
    if (file !== undefined) writeFileSync(file, "");
  } catch (cause) {
    throw new UsageError(`cannot write the record to ${file}: ${(cause as NodeJS.ErrnoException).code}`, { cause });
  }
  return (event) => {
    if (event.type === "error") console.error(`error: node ${event.node}: ${event.message}`);
    if (file !== undefined) appendFileSync(file, `${JSON.stringify(event)}\n`);
  };
}
