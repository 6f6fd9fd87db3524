import { ConfigError } from "../core/problem";
import { formatVersion, NEWEST_TALOS } from "../core/version";
import type { Interceptor } from "./intercept";
import type { SimulatedKubernetes } from "./kubernetes";
import { Listener } from "./listener";
import { buildMachine, parseRelease, SimulatedNode, startMachine } from "./node";
import { DEFAULT_DELAYS, type NodeOptions, type SimulatorOptions } from "./options";
import type { EventFilter, RecordedEvent, WaitOptions } from "./record";
import { World } from "./world";

const MAX_NODES = 10_000;

/** Starts simulated Talos nodes on 127.0.0.1, and resolves once they have booted. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const {
    nodes = 1,
    osVersion = formatVersion(NEWEST_TALOS),
    kubernetes = false,
    schematics = {},
    downloads = {},
  } = options;
  const snapshotBytes = checkNumber(options.snapshotBytes ?? 0, "snapshotBytes", 2 ** 40);
  const delays = { ...DEFAULT_DELAYS };
  for (const name of Object.keys(delays) as (keyof typeof delays)[]) {
    delays[name] = checkNumber(options.delays?.[name] ?? delays[name], `delays.${name}`, 2 ** 30);
  }
  const simulator = new Simulator(
    new World(parseRelease(osVersion), delays, { kubernetes, schematics, downloads, snapshotBytes }),
  );
  try {
    await simulator.addNodes(nodes);
  } catch (error) {
    await simulator.stop();
    throw error;
  }
  return simulator;
}

function checkNumber(value: number, path: string, max: number): number {
  if (Number.isInteger(value) && value >= 0 && value <= max) return value;
  throw new ConfigError([{ path, message: `${JSON.stringify(value)} is not a whole number from 0 to ${max}` }]);
}

export class Simulator {
  readonly #world: World;
  readonly #nodes: SimulatedNode[] = [];
  readonly #listeners: Listener[] = [];

  /** @internal */
  constructor(world: World) {
    this.#world = world;
  }

  /** In the order in which they were added. */
  get nodes(): readonly SimulatedNode[] {
    return this.#nodes;
  }

  /** Each node's `127.0.0.1:PORT`. */
  get addresses(): string[] {
    return this.#nodes.map((node) => node.address);
  }

  /** All that has happened, in order. */
  get events(): readonly RecordedEvent[] {
    return this.#world.recorder.events;
  }

  /** The real API servers that run now: one for each bootstrapped cluster, with the option `kubernetes`. */
  get kubernetes(): SimulatedKubernetes[] {
    return [...this.#world.clusters].flatMap((cluster) => cluster.kubernetes?.running ?? []);
  }

  /** Resolves once the new nodes have booted, and those with a config have joined their cluster. */
  async addNodes(nodes: number | readonly NodeOptions[]): Promise<SimulatedNode[]> {
    if (this.#world.stopped.signal.aborted) throw new Error("the simulator has stopped");
    const all: readonly NodeOptions[] = Array.isArray(nodes)
      ? nodes
      : Array.from({ length: checkNumber(nodes as number, "nodes", MAX_NODES) }, () => ({}));
    const since = this.events.length;
    const added = [];
    for (const options of all) added.push(await this.#add(options));
    await this.settled();
    const failure = this.events.slice(since).find((event) => event.type === "error");
    if (failure) throw new Error(`the simulated node ${failure.node} did not start: ${failure.message}`);
    return added;
  }

  async addNode(options: NodeOptions = {}): Promise<SimulatedNode> {
    return (await this.addNodes([options]))[0]!;
  }

  /** The recorded events that match. */
  find(filter: EventFilter): RecordedEvent[] {
    return this.#world.recorder.find(filter);
  }

  /** Calls `hook` for each event from now on that matches, before any client hears of it. Returns what ends that. */
  on(filter: EventFilter, hook: (event: RecordedEvent) => void): () => void {
    return this.#world.recorder.on(filter, hook);
  }

  /** Shows `interceptor` each call on any node, before and after it takes effect. Returns what ends that. */
  intercept(interceptor: Interceptor): () => void {
    this.#world.interceptors.add(interceptor);
    return () => void this.#world.interceptors.delete(interceptor);
  }

  /** The first event that matches, past or future. */
  waitFor(filter: EventFilter, options?: WaitOptions): Promise<RecordedEvent> {
    return this.#world.recorder.waitFor(filter, this.#world.stopped.signal, options);
  }

  /** Resolves when no node is booting, joining or shutting down. It does not wait for the revert of a tried config. */
  settled(): Promise<void> {
    return this.#world.settled();
  }

  /** Nodes become ready although their config brings no CNI, as when a program has installed one. */
  installCni(): void {
    this.#world.cniInstalled = true;
    for (const machine of this.#world.machines) machine.refresh();
  }

  /** Closes every port and ends every program. The record stays readable. */
  async stop(): Promise<void> {
    const world = this.#world;
    world.stopped.abort();
    for (const machine of world.machines) machine.boot?.end();
    await Promise.all(this.#listeners.splice(0).map((listener) => listener.close()));
    for (const cluster of world.clusters) await cluster.kubernetes?.stop();
  }

  async #add(options: NodeOptions): Promise<SimulatedNode> {
    const listener = await Listener.open(checkNumber(options.port ?? 0, "port", 65535));
    try {
      const number = this.#nodes.length + 1;
      const address = `127.1.${Math.floor(number / 250)}.${(number % 250) + 1}/16`;
      startMachine(buildMachine(this.#world, listener, options, [address]), options, 0);
    } catch (error) {
      await listener.close();
      throw error;
    }
    this.#listeners.push(listener);
    this.#nodes.push(new SimulatedNode(listener));
    return this.#nodes.at(-1)!;
  }
}
