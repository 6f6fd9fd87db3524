import { expect } from "vitest";
import { formatSecrets, generateSecrets } from "../../sdk/config";
import { during, freePort, simulate } from "./e2e";
import { LocalStack } from "./local-stack";
import { Stack } from "./pulumi";

export const PROGRAM = `
const { existing, options, names: { cluster: name = "prod", secrets: secretsName = "adopted" } = {}, shared, rotateCAs, ...args } = settings;
const secrets = (existing || shared) && new talos.ClusterSecrets(secretsName, { talosVersion: args.talosVersion, existing, rotateCAs });
const cluster = new talos.Cluster(name, { ...args, secrets, rotateCAs: secrets ? undefined : rotateCAs }, options);
exports.talosconfig = cluster.talosconfig;
exports.kubeconfig = cluster.kubeconfig;
exports.secrets = cluster.secrets;
`;

let bundle;

/** One bundle for a whole test file, since its RSA key takes seconds to make. */
export async function someSecrets() {
  return (bundle ??= formatSecrets(await generateSecrets({ talosVersion: "v1.12" })));
}

/** Nothing in these tests waits for a race, so the nodes may be as quick as they can. */
export const QUICK = {
  shutdown: 5,
  boot: 5,
  install: 2,
  service: 1,
  join: 1,
  bootstrap: 1,
  identity: 1,
  etcdWait: 1,
  machinedGone: 1,
};

/**
 * A `Cluster` over simulated nodes. A name that starts with "cp" is a control plane's. With `engine` it is a stack of
 * the real `pulumi`, and otherwise a `LocalStack`.
 */
export class Fleet {
  machines = {};

  static async create(
    names,
    { osVersion = "v1.12.6", kubernetes = false, engine = false, program = PROGRAM, ...settings } = {},
  ) {
    const fleet = new Fleet();
    fleet.simulator = await simulate({ nodes: 0, osVersion, kubernetes, delays: engine ? {} : QUICK });
    const all = {
      existing: await someSecrets(),
      clusterName: "prod",
      clusterEndpoint: `https://127.0.0.1:${await freePort()}`,
      talosVersion: osVersion.replace(/\.\d+$/, ""),
      osVersion,
      kubernetesVersion: "1.33.4",
      health: kubernetes ? "nodes-ready" : "etcd",
      timeout: engine || kubernetes ? "180s" : "60s",
      settle: 0,
      nodes: {},
      ...settings,
    };
    const { simulator } = fleet;
    fleet.stack = engine
      ? await Stack.create(program, all)
      : new LocalStack(program, all, { simulator, realTime: kubernetes });
    await fleet.add(...names);
    return fleet;
  }

  static async running(names, settings) {
    const fleet = await Fleet.create(names, settings);
    await fleet.stack.up();
    return fleet;
  }

  async add(...names) {
    for (const name of names) {
      this.machines[name] = await this.simulator.addNode();
      const type = name.startsWith("cp") ? "controlplane" : "worker";
      this.setNode(name, { type, hostname: name, node: this.machines[name].address });
    }
  }

  setNode(name, fields) {
    const { nodes } = this.stack.settings;
    return this.stack.set({ nodes: { ...nodes, [name]: fields && { ...nodes[name], ...fields } } });
  }

  drop(...names) {
    names.forEach((name) => this.setNode(name, undefined));
    return this.stack;
  }

  /** Runs a command. `names(filter)` then gives the nodes, in order, of the events that it caused. */
  async record(command) {
    const { output, events } = await during(this.simulator, () => command(this.stack));
    const nameOf = ({ node }) => Object.keys(this.machines).find((name) => this.machines[name].address === node);
    const names = (filter) =>
      events.filter((event) => (typeof filter === "string" ? event.type === filter : filter(event))).map(nameOf);
    return { output, events, names };
  }

  up = (settings) => this.record((stack) => stack.set(settings).up());
  upFails = (settings) => this.record((stack) => stack.set(settings).upFails());

  members(name) {
    return this.machines[name].etcdMembers.map(({ hostname }) => hostname).sort();
  }

  /** What no run may ever do. */
  expectIntact() {
    expect(this.simulator.find({ type: "bootstrap", second: true })).toEqual([]);
    expect(this.simulator.find({ type: "quorum-lost" })).toEqual([]);
    expect(this.simulator.find({ type: "error" })).toEqual([]);
  }
}

export const needsReboot = (value) => ({
  base: { machine: { files: [{ path: "/var/mode", op: "create", permissions: 0o600, content: value }] } },
});
export const immediate = (value) => ({ base: { machine: { sysctls: { "vm.swappiness": value } } } });
