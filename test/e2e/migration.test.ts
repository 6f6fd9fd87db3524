// The steps of docs/migration.md, on machines that run what talosctl generated.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseSecrets } from "../../sdk/config";
import { toMachineSecrets } from "../../provider/pki/structured";
import { someSecrets } from "../support/cluster";
import { during, freePort, simulate } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { mustRun, scratch, talosFleet } from "../support/run";
import { ageKey } from "../support/sops";

const EMPTY_SCHEMATIC = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";

/** A running control plane. `flags` are those of `talosctl gen config`. */
async function running(...flags) {
  const endpoint = `https://127.0.0.1:${await freePort()}`;
  const cwd = scratch({ "secrets.yaml": await someSecrets() });
  const generate = "--with-secrets secrets.yaml --kubernetes-version 1.34.1 -t controlplane -o -".split(" ");
  const { stdout: config } = await mustRun("talosctl", ["gen", "config", "prod", endpoint, ...generate, ...flags], {
    cwd,
  });
  const simulator = await simulate({ nodes: 0, osVersion: "v1.12.6" });
  const { address } = await simulator.addNode({ config, bootstrapped: true });
  return { simulator, address, endpoint, config };
}

const write = (stack, name, text) => {
  fs.writeFileSync(path.join(stack.folder, name), text);
  return path.join(stack.folder, name);
};

test("from talhelper: the first up changes nothing, and what sops encrypted is in no preview and no state", async () => {
  const { simulator, address, endpoint, config } = await running(
    `--install-image=factory.talos.dev/metal-installer/${EMPTY_SCHEMATIC}:v1.12.6`,
    '--config-patch={"apiVersion":"v1alpha1","kind":"HostnameConfig","auto":"off","hostname":"cp-1"}',
    '--config-patch={"machine":{"time":{"servers":["192.0.2.1"]},"nodeLabels":{"a":"is-first-hidden","b":"second-hidden"}}}',
  );
  const key = await ageKey();
  const stack = await Stack.create(
    `const secrets = new talos.ClusterSecrets("prod", {
       talosVersion: "v1.12",
       existing: talos.secretFile("talsecret.sops.yaml"),
     });
     new talos.Cluster("prod", { ...talos.readInventory("fleet/inventory.yaml"), secrets, health: "etcd", settle: 0 });`,
    {},
    { env: key.env },
  );
  await key.encrypt(write(stack, "talsecret.sops.yaml", await someSecrets()));
  await key.encrypt(write(stack, "talenv.sops.yaml", "A: first-hidden\n"));
  await key.encrypt(write(stack, "b.sops.yaml", "machine: { nodeLabels: { b: second-hidden } }\n"));
  write(stack, "running.yaml", config);
  write(
    stack,
    "talconfig.yaml",
    `clusterName: prod
talosVersion: v1.12.6
kubernetesVersion: v1.34.1
endpoint: ${endpoint}
patches: ["machine: { time: { servers: [192.0.2.1] }, nodeLabels: { a: is-$A } }", "@b.sops.yaml"]
nodes: [{ hostname: cp-1, ipAddress: "${address}", controlPlane: true, installDisk: /dev/sda }]
`,
  );
  for (const line of [
    "import talhelper talconfig.yaml --out fleet",
    "render fleet/inventory.yaml --out rendered --secrets talsecret.sops.yaml --reveal",
    "diff running.yaml rendered/cp-1.yaml",
  ]) {
    const { code, output } = await talosFleet(line.split(" "), { cwd: stack.folder, env: key.env });
    expect(code, output).toBe(0);
  }

  const { events } = await during(simulator, () => stack.up());
  expect(events.filter(({ type }) => ["apply", "upgrade", "reboot", "bootstrap"].includes(type))).toEqual([]);
  await key.encrypt(write(stack, "fleet/talenv.sops.yaml", "A: third-hidden\n"));
  expect(await stack.preview("--diff")).toContain("machine.nodeLabels.a: [secret] => [secret] (secret changed)");
  expect(stack.transcript + JSON.stringify(await stack.state())).not.toContain("-hidden");
});

test("from Terraform or pulumi-talos: their secrets and patches give the config that the machine has", async () => {
  const patch = "machine: { sysctls: { vm.swappiness: '1' } }";
  const { simulator, address, endpoint } = await running(`--config-patch=${patch}`);
  const stack = await Stack.create(
    `const existing = settings.machineSecrets ? pulumi.secret(settings.machineSecrets) : talos.secretFile("secrets.json");
     new talos.Cluster("prod", {
       secrets: new talos.ClusterSecrets("prod", { talosVersion: "v1.12", existing }),
       clusterName: "prod",
       clusterEndpoint: "${endpoint}",
       talosVersion: "v1.12",
       kubernetesVersion: "1.34.1",
       translatePatches: false,
       base: { machine: { install: { image: "ghcr.io/siderolabs/installer:v1.12.6" } }, patches: [${JSON.stringify(patch)}] },
       nodes: { "cp-1": { type: "controlplane", node: "${address}" } },
       health: "etcd",
       settle: 0,
     });`,
  );
  const machineSecrets = toMachineSecrets(parseSecrets(await someSecrets()));
  const inSnakeCase = (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  write(stack, "secrets.json", JSON.stringify(machineSecrets).replace(/"\w+":/g, inSnakeCase));

  const { events } = await during(simulator, () => stack.up());
  expect(events.filter(({ type }) => ["apply", "upgrade", "reboot", "bootstrap"].includes(type))).toEqual([]);
  await stack.set({ machineSecrets }).previewsNoChange();
});
