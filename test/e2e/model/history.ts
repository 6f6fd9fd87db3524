// One random history of a Cluster: edits, faults and interrupted runs, with the safety rules checked after each run.
import { expect } from "vitest";
import { startSimulator } from "../../../provider/simulator";
import { parseSecrets } from "../../../sdk/config";
import { PROGRAM, someSecrets } from "../../support/cluster";
import { inMemory } from "../../support/in-memory";
import { LocalStack } from "../../support/local-stack";

const NO_DELAYS = Object.fromEntries(
  ["shutdown", "boot", "install", "service", "join", "bootstrap", "identity", "etcdWait", "machinedGone"].map(
    (name) => [name, 0],
  ),
);

/** Mulberry32. */
function randomOf(seed) {
  let state = seed * 2654435761;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { below, pick: (items) => items[below(items.length)], chance: (odds) => next() < odds };
}

/** The actions of a plan that account for an event. */
function actionsFor(event) {
  if (event.type === "apply" && event.changed)
    return ["configure", "apply", "try", "stage", "reboot", "upgrade-kubernetes", "rotate-ca"];
  if (event.type === "reboot" && ["request", "apply", "upgrade"].includes(event.cause)) return ["reboot"];
  return { upgrade: ["upgrade"], reset: ["wipe"], "etcd-leave": ["etcd-leave"] }[event.type];
}

const machineSettings = (stack, change) => {
  const { base = {} } = stack.settings;
  stack.set({ base: { ...base, machine: { ...base.machine, ...change } } });
};

/** Each changes the program, and perhaps the machines. */
const EDITS = {
  sysctl: ({ stack, serial }) => machineSettings(stack, { sysctls: { "vm.swappiness": String(serial % 100) } }),
  file: ({ stack, serial }) =>
    machineSettings(stack, { files: [{ path: "/var/mode", op: "create", permissions: 0o600, content: `v${serial}` }] }),
  firewall({ stack, serial }) {
    const portSelector = { ports: [8000 + serial], protocol: "tcp" };
    const rule = {
      apiVersion: "v1alpha1",
      kind: "NetworkRuleConfig",
      name: "web",
      portSelector,
      ingress: [{ subnet: "192.0.2.0/24" }],
    };
    stack.set({ base: { ...stack.settings.base, patches: [rule] } });
  },
  talos: ({ stack, serial }) => stack.set({ osVersion: stack.settings.osVersion.replace(/\d+$/, String(6 + serial)) }),
  kubernetes: ({ stack, serial }) => stack.set({ kubernetesVersion: `1.33.${4 + serial}` }),
  policy: ({ stack }) => stack.set({ onDestroy: stack.settings.onDestroy === "reset" ? "leave" : "reset" }),
  add: (history) => history.add(history.random.pick(["controlplane", "worker"])),
  drop(history) {
    const name = history.random.pick(history.names);
    if (history.names.some((other) => other !== name && history.nodes[other].type === "controlplane"))
      history.setNode(name, undefined);
  },
  rename(history) {
    const name = history.random.pick(history.names);
    history.setNode(`renamed-${history.serial}`, history.nodes[name]);
    history.setNode(name, undefined);
  },
  async replace(history) {
    const name = history.random.pick(history.names);
    if (history.random.chance(0.5)) return history.add(history.nodes[name].type, name);
    // A fault that destroys quorum for good could not be healed.
    const members = history.machineOf(name).etcdMembers;
    if (members.length === 0 || (members.length >= 3 && members.every(({ up, learner }) => up && !learner)))
      history.rebuild(name);
  },
  rotate({ stack, random }) {
    const { rotateCAs = {} } = stack.settings;
    const raised = random.pick([["talos"], ["kubernetes"], ["talos", "kubernetes"]]);
    stack.set({
      rotateCAs: { ...rotateCAs, ...Object.fromEntries(raised.map((ca) => [ca, (rotateCAs[ca] ?? 0) + 1])) },
    });
  },
  lock(history) {
    const name = history.names.find((each) => history.nodes[each].locked) ?? history.random.pick(history.names);
    history.setNode(name, { ...history.nodes[name], locked: !history.nodes[name].locked || undefined });
  },
  // The numbers of a rotation cannot go down.
  revert: ({ stack, previous }) => (stack.settings = { ...previous, rotateCAs: stack.settings.rotateCAs }),
};

class History {
  log = [];
  serial = 0;

  constructor(seed) {
    this.random = randomOf(seed);
  }

  get nodes() {
    return this.stack.settings.nodes;
  }

  get names() {
    return Object.keys(this.nodes);
  }

  machineOf = (name) => this.simulator.nodes.find(({ address }) => address === this.nodes[name].node);
  setNode = (name, node) => this.stack.set({ nodes: { ...this.nodes, [name]: node } });

  async add(type, name = `${type === "worker" ? "w" : "cp"}-${++this.serial}`) {
    const { address } = await this.simulator.addNode();
    this.setNode(name, { type, hostname: `host-${++this.serial}`, node: address, machineId: `vm-${this.serial}` });
  }

  /** Puts a blank machine at the node's address, and tells the program. */
  rebuild(name) {
    this.machineOf(name).replace();
    this.setNode(name, { ...this.nodes[name], machineId: `vm-${++this.serial}` });
  }

  async start() {
    const { random } = this;
    const osVersion = random.pick(["v1.12.6", "v1.14.6"]);
    this.simulator = await startSimulator({ nodes: 0, osVersion, delays: NO_DELAYS });
    const settings = {
      existing: await someSecrets(),
      clusterName: "prod",
      clusterEndpoint: "https://127.0.0.1:6443",
      talosVersion: osVersion.slice(0, 5),
      osVersion,
      kubernetesVersion: "1.33.4",
      health: "etcd",
      timeout: "40s",
      tryTimeout: "10m",
      settle: 0,
      onDestroy: random.pick(["reset", "reset", "leave"]),
      // A revert may be either of these.
      allowChanges: ["downgrade", "etcdMembers"],
      nodes: {},
    };
    this.stack = new LocalStack(PROGRAM, settings, { simulator: this.simulator, environment: inMemory });
    for (let count = random.pick([1, 3, 3, 3]); count > 0; count--) await this.add("controlplane");
    await this.add("worker");
    this.previous = this.stack.settings;
    await this.up({ interrupts: random.chance(0.15) });
  }

  async step() {
    const { random, simulator, stack } = this;
    const before = stack.settings;
    const edits = [random.pick(Object.keys(EDITS)), ...(random.chance(0.3) ? [random.pick(Object.keys(EDITS))] : [])];
    if (this.hasFailed && random.chance(0.4)) edits.splice(0, 2, "revert");
    for (const edit of edits) {
      this.serial++;
      await EDITS[edit](this);
      this.log.push(edit);
    }
    this.previous = before;
    if (random.chance(0.25)) {
      const victim = random.pick(simulator.nodes);
      victim.powerOff();
      this.log.push(`${victim.hostname} dies`);
    } else if (random.chance(0.3)) {
      this.heal();
    }
    await simulator.settled();
    await this.up({ interrupts: random.chance(0.45) });
  }

  heal() {
    for (const machine of this.simulator.nodes) machine.heal();
    this.log.push("heal");
  }

  /** An interrupt comes at any call: mostly around one that writes, since there it matters most. */
  interruptSoon() {
    const { random, stack } = this;
    const [how, onlyWrites] = [random.pick(["kill", "kill", "cancel", "cut"]), random.chance(0.7)];
    let left = random.below(onlyWrites ? 24 : 500);
    return this.simulator.intercept(({ call, when, writes, node }) => {
      if ((onlyWrites && !writes) || left-- !== 0) return undefined;
      this.log.push(
        `${how} ${when} ${call} on ${this.simulator.nodes.find(({ address }) => address === node).hostname}`,
      );
      if (how !== "cut") stack[how]();
      return how === "cancel" ? undefined : "cut";
    });
  }

  async up({ interrupts = false } = {}) {
    const { simulator, stack } = this;
    const previewed = this.random.chance(0.25) && (await stack.run("preview")).code === 0 ? stack.plans : undefined;
    const [since, claim] = [simulator.events.length, stack.resources("Claim")[0]];
    const stop = interrupts ? this.interruptSoon() : undefined;
    const { code, output } = await stack.run("up");
    stop?.();
    await simulator.settled();
    this.hasFailed = code !== 0;
    if (stack.resources("Claim")[0] !== claim) this.lastClaimed = this.nodes;
    this.log.push(
      `up of ${JSON.stringify(Object.values(this.nodes).map(({ hostname, type }) => `${type[0]}:${hostname}`))} ${stack.settings.onDestroy}: ${code === 0 ? "ok" : output.split("\n").at(-1)}`,
    );
    this.check(
      simulator.events.slice(since),
      Object.values(previewed ?? stack.plans).flatMap((plan) => plan?.steps ?? []),
    );
    return code;
  }

  check(events, steps) {
    const declared = Object.values(this.nodes).map(({ node }) => node);
    const having = (test) => events.filter(test);
    expect(
      having(({ type, node }) => type === "reset" && declared.includes(node)),
      "a declared machine was wiped",
    ).toEqual([]);
    const locked = Object.values(this.nodes).flatMap(({ node, locked }) => (locked ? [node] : []));
    expect(
      having((event) => locked.includes(event.node) && actionsFor(event)),
      "a locked machine was changed",
    ).toEqual([]);
    expect(
      having(({ type, second }) => type === "bootstrap" && second),
      "a second etcd",
    ).toEqual([]);
    expect(
      having(({ type }) => type === "etcd-end" || type === "error"),
      "etcd's data is gone",
    ).toEqual([]);
    // With one or two members, a reboot is an outage that the preview warns of.
    const isOutage = ({ members, node }) =>
      members < 3 && events.some((each) => each.type === "reboot" && each.cause !== "reset" && each.node === node);
    expect(
      having((event) => event.type === "quorum-lost" && !isOutage(event)),
      "quorum was lost",
    ).toEqual([]);

    const isPlanned = (event) => {
      const name = this.names.find((each) => this.nodes[each].node === event.node);
      return steps.some(
        ({ action, node }) => actionsFor(event).includes(action) && (name ? node === name : !this.names.includes(node)),
      );
    };
    expect(
      having((event) => actionsFor(event) && !isPlanned(event)),
      "a step that the plan lacked",
    ).toEqual([]);
  }

  /** What a user does about a machine that was wiped or thrown out of etcd, and that the program has taken back. */
  rebuildSpent() {
    for (const name of this.names) {
      const machine = this.machineOf(name);
      const stored = this.stack.resources("ConfigApply").find(({ outputs }) => outputs.name === name)?.outputs;
      const isExpelled =
        machine.etcdMembers.length > 0 && !machine.etcdMembers.some(({ hostname }) => hostname === machine.hostname);
      if (!isExpelled && !(machine.state === "maintenance" && stored?.machineId === this.nodes[name].machineId))
        continue;
      this.rebuild(name);
      this.log.push(`rebuild ${name}`);
    }
  }

  /** A node that was dropped, renamed or replaced while it was locked must first be unlocked as it was. */
  async unlock() {
    const { stack } = this;
    const unlocked = (nodes) =>
      Object.fromEntries(Object.entries(nodes).map(([name, node]) => [name, { ...node, locked: undefined }]));
    const wanted = unlocked(this.nodes);
    const lost = (stack.resources("Claim")[0]?.outputs.machines ?? []).some(
      ({ name, locked }) => locked && !wanted[name],
    );
    if (lost) {
      this.log.push("unlock");
      stack.set({ nodes: unlocked(this.lastClaimed) });
      await this.up();
    }
    stack.set({ nodes: wanted });
  }

  async converge() {
    const { simulator, stack } = this;
    this.heal();
    await simulator.settled();
    // A machine that was forgotten stays in the cluster, and holds a rotation back until the user says to go on.
    const { allowChanges } = stack.settings;
    if (simulator.nodes.length > this.names.length)
      stack.set({ allowChanges: [...allowChanges, "certificateAuthorities"] });
    await this.unlock();
    this.rebuildSpent();
    await simulator.settled();
    expect(await this.up(), "one up converges").toBe(0);
    const { osVersion, kubernetesVersion, base } = stack.settings;
    const { os, k8s } = parseSecrets(stack.outputs().secrets).certs;
    // From Talos 1.14 a config has Kubernetes's CA as PEM.
    const cas = [os.crt, osVersion.startsWith("v1.14") ? atob(k8s.crt).split("\n").at(-4) : k8s.crt];
    for (const name of this.names) {
      const machine = this.machineOf(name);
      expect([machine.osVersion, machine.components.kubelet], name).toEqual([osVersion, `v${kubernetesVersion}`]);
      expect(
        cas.filter((crt) => !machine.config.includes(crt)),
        `${name} lacks a CA`,
      ).toEqual([]);
      expect(machine.config, name).not.toMatch(/acceptedCAs:\n +- crt/);
      expect(machine.storedConfig, name).toBe(machine.config);
      expect(/content: (v\d+)/.exec(machine.config)?.[1], name).toBe(base?.machine?.files?.[0].content);
      expect(/swappiness: "(\d+)"/.exec(machine.config)?.[1], name).toBe(base?.machine?.sysctls?.["vm.swappiness"]);
      if (this.nodes[name].type !== "worker")
        expect(machine.etcdMembers, name).toContainEqual(
          expect.objectContaining({ hostname: machine.hostname, up: true }),
        );
    }
    await stack.previewsNoChange();
  }
}

/** Throws, with all that happened, if a rule is broken. */
export async function runHistory(seed) {
  const history = new History(seed);
  try {
    await history.start();
    for (let count = 1 + history.random.below(3); count > 0; count--) await history.step();
    await history.converge();
  } catch (cause) {
    throw new Error(`history ${seed}:\n  ${history.log.join("\n  ")}\n${cause.message}`, { cause });
  } finally {
    await history.simulator?.stop();
  }
}

/** `HISTORIES=7,12` repeats some, and `HISTORIES=1-50` a range. */
export function seedsOf(first, last) {
  const range = (from, to = from) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
  const chosen = process.env.HISTORIES?.split(",").flatMap((each) => range(...each.split("-").map(Number)));
  return range(first, last).filter((seed) => chosen?.includes(seed) ?? true);
}
