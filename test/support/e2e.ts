import fs from "node:fs";
import path from "node:path";
import { afterAll, expect } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { startSimulator } from "../../provider/simulator";
import { freePorts } from "../../provider/simulator/kubernetes/program";
import { mustRun, scratch } from "./run";

const simulators = [];
afterAll(() => Promise.all(simulators.map((simulator) => simulator.stop())));

/** Simulated nodes that stop when the test file ends. */
export async function simulate(options) {
  const simulator = await startSimulator(options);
  simulators.push(simulator);
  return simulator;
}

/** A loopback port on which nothing listens. */
export const freePort = async () => (await freePorts([0]))[0];

/** Real `talosctl`, with this talosconfig, aimed at one node. */
export function talosctlFor(talosconfig, node) {
  const file = path.join(scratch(), "talosconfig");
  fs.writeFileSync(file, talosconfig);
  const talosctl = async (...args) =>
    (await mustRun("talosctl", ["--talosconfig", file, "-e", node, "-n", node, ...args])).stdout;
  talosctl.config = async () => parse(await talosctl("get", "machineconfig", "v1alpha1", "-o", "yaml")).spec;
  return talosctl;
}

/** Whether real `talosctl` gets the node's version with this talosconfig. */
export const answersTo = (talosconfig, node) =>
  talosctlFor(
    talosconfig,
    node,
  )("version").then(
    () => true,
    () => false,
  );

/** What `pulumi` says at its end. It also shows each message in the resource's row, as that changes. */
export const diagnosticsIn = (output) => output.slice(output.lastIndexOf("Diagnostics:"));

export const documentsOf = (text) => parseAllDocuments(text).map((document) => document.toJS());

/** Every private part of a secrets.yaml, in each form that it could take in a config or a message. */
export function secretsIn(bundleText) {
  const { cluster, secrets, trustdinfo, certs } = parse(bundleText);
  const keys = Object.values(certs).flatMap(({ key }) => {
    const lines = Buffer.from(key, "base64").toString().trim().split("\n");
    return [key.slice(80, 120), lines[1].slice(-32)];
  });
  return [cluster.secret, trustdinfo.token, ...Object.values(secrets), ...keys];
}

/** Searches all that `pulumi` printed, its exported state, and every file of its backend. */
export async function expectNoLeak(stack, secrets) {
  await stack.state();
  const backend = new URL(stack.env.PULUMI_BACKEND_URL).pathname;
  const files = fs.readdirSync(backend, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const all = [stack.transcript, ...files.map((file) => fs.readFileSync(path.join(file.parentPath, file.name)))].join();
  expect(files.length).toBeGreaterThan(0);
  expect(secrets.filter((secret) => all.includes(secret) || all.includes(btoa(secret)))).toEqual([]);
}

/** What the simulator records while `work` runs. */
export async function during(simulator, work) {
  const since = simulator.events.length;
  const output = await work();
  const events = simulator.events.slice(since);
  return { output, events, nodes: (type) => events.filter((event) => event.type === type).map(({ node }) => node) };
}
