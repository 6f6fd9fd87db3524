// A stack whose program and lifecycles run in the test's own process, under Pulumi's mocks. It makes the provider
// calls in the engine's order. What the engine itself decides, such as targets and saved plans, is tested in test/e2e.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { withLocalStorage } from "@pulumi/pulumi/runtime/state";
import { UNKNOWN } from "../../provider/core/unknown";
import { realEnvironment } from "../../provider/operations/environment";
import { Session } from "../../provider/operations/session";
import { providersOf } from "../../provider/resources";
import * as talos from "../../sdk";

const PREFIX = "pulumi-nodejs:dynamic/talos:";

function mapDeep(value, leaf) {
  const replaced = leaf(value);
  if (replaced !== value || typeof value !== "object" || value === null) return replaced;
  if (Array.isArray(value)) return value.map((item) => mapDeep(item, leaf));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapDeep(item, leaf)]));
}
const revealed = (value) =>
  mapDeep(value, (each) => {
    if (pulumi.isUnknown(each)) return UNKNOWN;
    return pulumi.runtime.isRpcSecret(each) ? revealed(pulumi.runtime.unwrapRpcSecret(each)) : each;
  });

/** Waiting takes no longer than the simulated nodes need. A time-out then comes after as many tries as it really would. */
function quickClock(simulator) {
  let now = 0;
  return {
    now: () => now,
    async sleep(milliseconds) {
      const end = now + milliseconds;
      await sleep(1);
      await simulator.settled();
      now = Math.max(now, end);
    },
  };
}

/** A busy machine must not make a simulated node look silent. */
function patient(environment) {
  const unhurried = (defaults) => ({ ...defaults, timeoutMs: 60_000 });
  return {
    connect: (target, credentials, defaults) => environment.connect(target, credentials, unhurried(defaults)),
    connectInMaintenance: (target, defaults) => environment.connectInMaintenance(target, unhurried(defaults)),
    probe: (node, options) => environment.probe(node, unhurried(options)),
  };
}

/** Pulumi's SDK takes several stack traces for each property, and the test runner maps each to its source. */
function withoutStacks(declare) {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  try {
    declare();
  } finally {
    Error.stackTraceLimit = limit;
  }
}

export class LocalStack {
  /** By type and name, in the order of their last registration. */
  #state = new Map();
  #exports = {};
  #eventsSeen = 0;
  settings = {};
  /** The plans of the last command, by the resource's kind and name. */
  plans = {};

  /** `program` is a function or JavaScript that sees `pulumi`, `talos`, `settings` and `exports`. */
  constructor(program, settings, { simulator, name = "test", realTime = false, environment } = {}) {
    this.program =
      typeof program === "string" ? new Function("{ pulumi, talos, settings, exports }", program) : program;
    Object.assign(this, { name, simulator, realTime, environment });
    this.set(settings);
  }

  set(settings) {
    this.settings = JSON.parse(JSON.stringify({ ...this.settings, ...settings }));
    return this;
  }

  /** The outputs of the resources of one kind. */
  resources = (kind) => [...this.#state.values()].filter((resource) => resource.kind === kind);
  outputs = () => this.#exports;

  /** As after SIGKILL: nothing more is stored, and the lifecycles reach no machine. */
  kill() {
    this.current.killed = true;
  }

  /** As after Ctrl-C. */
  cancel() {
    this.current.cancelled = true;
  }

  /** Returns `{ code, output, changes }`. */
  async run(command, { replace = [] } = {}) {
    // A machine that the test has just replaced is up before the run looks at it.
    const fresh = this.simulator?.events.slice(this.#eventsSeen) ?? [];
    this.#eventsSeen += fresh.length;
    if (fresh.some(({ type }) => type === "replace")) await this.simulator.settled();
    const run = (this.current = { lines: [], errors: [], changes: [], killed: false, cancelled: false });
    const host = { say: (line) => run.lines.push(line), isCancelled: () => run.cancelled || run.killed };
    const real = realEnvironment(host);
    const clock = this.simulator && !this.realTime ? quickClock(this.simulator) : {};
    const providers = providersOf(new Session({ ...real, ...patient(real), ...clock, ...this.environment?.(run) }));
    const attempt = (work) => work().catch((error) => void run.errors.push(`error: ${error.message}`));
    const stops = () => run.errors.length > 0 || run.killed || run.cancelled;
    const doomed = new Map(command === "refresh" ? [] : this.#state);
    this.plans = {};

    if (command === "refresh") {
      for (const resource of this.#state.values())
        await attempt(() => this.#refresh(providers(resource.kind), resource, run));
    } else if (command !== "destroy") {
      const register = async (args) => {
        const resource = { kind: args.type.slice(PREFIX.length), name: args.name };
        const key = `${resource.kind} ${resource.name}`;
        const old = doomed.get(key);
        const isReplaced = replace.includes(key);
        if (!isReplaced) doomed.delete(key);
        const step = { ...resource, key, given: revealed(args.inputs), old: isReplaced ? undefined : old };
        const done = stops()
          ? undefined
          : await attempt(() => this.#step(providers(resource.kind), step, command, run));
        const state = Object.entries(done?.outputs ?? {}).map(([name, value]) => {
          const known = mapDeep(value, (each) => (each === UNKNOWN ? pulumi.unknown : each));
          const isSecret = pulumi.runtime.isRpcSecret(args.inputs[name]) || name === "text";
          return [name, isSecret ? pulumi.secret(known) : known];
        });
        return { id: done?.id, state: Object.fromEntries(state) };
      };
      const before = new Set(this.#state.values());
      await this.#runProgram(register, command, run);
      // As in the engine's state, what this run has stored comes before what it did not get to.
      this.#state = new Map([...this.#state].sort(([, a], [, b]) => before.has(a) - before.has(b)));
    }
    for (const [key, resource] of [...doomed].reverse()) {
      if (stops()) break;
      run.changes.push(`delete ${key}`);
      if (command === "preview") continue;
      await attempt(() => providers(resource.kind).delete(resource.id, resource.outputs));
      if (!stops() && this.#state.get(key) === resource) this.#state.delete(key);
    }
    return { code: stops() ? 1 : 0, output: [...run.lines, ...run.errors].join("\n"), changes: run.changes };
  }

  async #runProgram(register, command, run) {
    const { info, warn } = pulumi.log;
    Reflect.set(pulumi.log, "info", async (message) => void run.lines.push(message));
    Reflect.set(pulumi.log, "warn", async (message) => void run.lines.push(`warning: ${message}`));
    const newResource = (args) =>
      args.type.startsWith(PREFIX) ? register(args) : { id: args.name, state: args.inputs };
    await withLocalStorage(async () => {
      await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "project", this.name, command === "preview");
      const exports = {};
      await pulumi.runtime.runInPulumiStack(async () =>
        withoutStacks(() => this.program({ pulumi, talos, settings: this.settings, exports })),
      );
      await pulumi.runtime.waitForRPCs();
      // The summary is printed a few turns after the last registration.
      await sleep(1);
      if (command === "up" && run.errors.length === 0 && !run.killed && !run.cancelled)
        this.#exports = await pulumi.output(exports).promise();
    }).finally(() => Object.assign(pulumi.log, { info, warn }));
  }

  async #step(provider, { kind, name, key, given, old }, command, run) {
    const { inputs, failures } = await provider.check(old?.inputs ?? {}, given);
    if (failures) throw new Error(`${key}: ${failures[0].reason}`);
    this.plans[key] = inputs.__forecast ? JSON.parse(inputs.__forecast) : inputs.plan;
    const store = (id, outputs, isUnready) => {
      if (run.killed) return;
      this.#state.delete(key);
      this.#state.set(key, { kind, name, id, inputs, outputs, isUnready });
    };
    const { changes = !isDeepStrictEqual(old.inputs, inputs) } = old
      ? await provider.diff(old.id, old.outputs, inputs)
      : { changes: true };
    if (!changes && !old.isUnready) {
      if (command === "up") store(old.id, old.outputs);
      return old;
    }
    run.changes.push(`${old ? "update" : "create"} ${key}`);
    if (command === "preview") return { id: old?.id, outputs: inputs };
    try {
      const { id = old.id, outs } = await (old
        ? provider.update(old.id, old.outputs, inputs)
        : provider.create(inputs));
      store(id, outs);
      return { id, outputs: outs };
    } catch (error) {
      if (error.properties) store(error.id, error.properties, true);
      throw error;
    }
  }

  async #refresh(provider, resource, run) {
    const { props, inputs = resource.inputs } = await provider.read(resource.id, resource.outputs);
    if (!isDeepStrictEqual(props, resource.outputs)) run.changes.push(`update ${resource.kind} ${resource.name}`);
    Object.assign(resource, { inputs, outputs: props });
  }

  async #expect(succeeds, command, options = {}) {
    const { code, output, changes } = await this.run(command, options);
    if ((code === 0) !== succeeds) throw new Error(`${command} exited with ${code}:\n${output}`);
    if (options.expectNoChanges && changes.length > 0)
      throw new Error(
        `${command} would ${changes.join(", ")}:\n${output}\n${JSON.stringify(changes.map((each) => this.plans[each.replace(/^\w+ /, "")]))}`,
      );
    return output;
  }

  preview = (options) => this.#expect(true, "preview", options);
  previewFails = () => this.#expect(false, "preview");
  previewsNoChange = () => this.preview({ expectNoChanges: true });
  up = (options) => this.#expect(true, "up", options);
  upFails = (options) => this.#expect(false, "up", options);
  refresh = (options) => this.#expect(true, "refresh", options);
  destroy = () => this.#expect(true, "destroy");
  destroyFails = () => this.#expect(false, "destroy");

  /** As `pulumi up` without `--skip-preview`. */
  previewAndUp = async () => `${await this.preview()}\n${await this.up()}`;
}
