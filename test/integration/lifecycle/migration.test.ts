// What docs/migration.md says of the first preview and the first `up`.
import { expect, test } from "vitest";
import { toMachineSecrets } from "../../../provider/pki/structured";
import { parseSecrets } from "../../../sdk/config";
import { QUICK, someSecrets } from "../../support/cluster";
import { during, freePort, simulate } from "../../support/e2e";
import { LocalStack } from "../../support/local-stack";
import { mustRun, scratch } from "../../support/run";

const PROGRAM = `
const { existing, clusterEndpoint, node, patches } = settings;
new talos.Cluster("prod", {
  secrets: new talos.ClusterSecrets("prod", { talosVersion: "v1.12", existing }),
  clusterName: "prod", clusterEndpoint, talosVersion: "v1.12", kubernetesVersion: "1.34.1", translatePatches: false,
  base: { machine: { install: { image: "ghcr.io/siderolabs/installer:v1.12.6" } }, patches },
  nodes: { "cp-1": { type: "controlplane", node } },
  health: "etcd", settle: 0,
});`;

test("the first preview lists what the program lacks, the first up only marks, and `existing` can then go", async () => {
  const [secrets, clusterEndpoint] = [await someSecrets(), `https://127.0.0.1:${await freePort()}`];
  const patch = "machine: { sysctls: { vm.swappiness: '1' } }";
  const flags = "--with-secrets secrets.yaml --kubernetes-version 1.34.1 -t controlplane -o -".split(" ");
  const { stdout: config } = await mustRun(
    "talosctl",
    ["gen", "config", "prod", clusterEndpoint, ...flags, `--config-patch=${patch}`],
    { cwd: scratch({ "secrets.yaml": secrets }) },
  );
  const simulator = await simulate({ nodes: 0, osVersion: "v1.12.6", delays: QUICK });
  const machine = await simulator.addNode({ config, bootstrapped: true });
  await simulator.settled();
  const existing = toMachineSecrets(parseSecrets(secrets));
  const stack = new LocalStack(PROGRAM, { existing, clusterEndpoint, node: machine.address }, { simulator });
  const fieldsIn = (preview) => preview.match(/^ *[-+~] (machine|cluster|[A-Z]\w+Config)\b.*/gm) ?? [];

  expect(fieldsIn(await stack.preview())).toEqual([expect.stringMatching(/- machine\.sysctls.*vm\.swappiness/)]);
  expect(fieldsIn(await stack.set({ patches: [patch] }).preview())).toEqual([]);
  const { events } = await during(simulator, async () => {
    await stack.up();
    await stack.set({ existing: undefined }).up();
  });
  expect(events.filter(({ type }) => ["apply", "upgrade", "reboot", "bootstrap"].includes(type))).toEqual([]);
  expect(machine.calls).toContain("MetaWrite");
  await stack.previewsNoChange();
});
