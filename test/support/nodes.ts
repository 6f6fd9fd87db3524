import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { issueCredentials, TalosClient } from "../../provider/clients/talos";
import { decodeKeyPair, formatSecrets, generateSecrets } from "../../provider/pki";
import { startSimulator } from "../../provider/simulator";
import { mustRun, run, scratch } from "./run";

/** A simulator that stops when the test ends. */
export async function simulate(options) {
  const simulator = await startSimulator(options);
  onTestFinished(() => simulator.stop());
  return simulator;
}

/** A client that closes when the test ends. */
export function closing(client) {
  onTestFinished(() => client.close());
  return client;
}

/** The error of a call that must fail. */
export const failure = (call) =>
  call.then(
    () => Promise.reject(new Error("the call succeeded")),
    (error) => error,
  );

/** A new cluster's configs as talosctl generates them, and the means to call its nodes. */
export async function generateCluster({ endpoint = "https://127.0.0.1:1", flags = [] } = {}) {
  // A bundle of this contract has no RSA key, which takes seconds to make.
  const secrets = await generateSecrets({ talosVersion: "v1.3" });
  const folder = scratch({ "secrets.yaml": formatSecrets(secrets) });
  const common = [
    "--with-secrets=secrets.yaml",
    "--kubernetes-version=1.34.1",
    "--with-docs=false",
    "--with-examples=false",
  ];
  await mustRun("talosctl", ["gen", "config", "test", endpoint, ...common, ...flags], { cwd: folder });
  const read = (name) => fs.readFileSync(path.join(folder, name), "utf8");
  const ca = decodeKeyPair(secrets.certs.os);
  const credentials = await issueCredentials(ca);
  return {
    folder,
    controlPlane: read("controlplane.yaml"),
    worker: read("worker.yaml"),
    ca,
    credentials,
    connect: (node, endpoint) =>
      closing(TalosClient.connect({ node: node.address, endpoint: endpoint?.address }, credentials)),
    /** Runs talosctl against `nodes`, through the first of them unless `via` names another. */
    talosctl(nodes, args, { via = [nodes].flat()[0] } = {}) {
      const addresses = [nodes].flat().map((node) => node.address);
      const target = ["--talosconfig=talosconfig", `--endpoints=${via.address}`, `--nodes=${addresses}`];
      return run("talosctl", [...args, ...target], { cwd: folder, env: { HOME: folder }, timeout: 120_000 });
    },
  };
}

/** `config` with a sysctl, which every release applies without a reboot. */
export const withSysctl = (config, value) =>
  config.replace("machine:\n", `machine:\n    sysctls:\n        vm.swappiness: "${value}"\n`);

/** `config` with an environment variable, which up to Talos 1.13 takes a reboot. */
export const withEnv = (config, value) => config.replace("machine:\n", `machine:\n    env:\n        NOTE: ${value}\n`);
