// The preview reads a machine's disks, links and addresses. The table of rules is in test/unit/plan.
import { expect, test } from "vitest";
import { formatSecrets, generateSecrets } from "../../../sdk/config";
import { QUICK } from "../../support/cluster";
import { simulate } from "../../support/e2e";
import { LocalStack } from "../../support/local-stack";

const PROGRAM = `
const secrets = new talos.ClusterSecrets("s", { talosVersion: settings.talosVersion, existing: settings.existing });
const configuration = new talos.MachineConfiguration("cp", {
  secrets, clusterName: "c", clusterEndpoint: "https://127.0.0.1:6443", machineType: "controlplane",
  talosVersion: settings.talosVersion, kubernetesVersion: "1.34.1", installDisk: settings.disk, patches: settings.patches,
});
new talos.ConfigApply("cp", { secrets, configuration, node: settings.node, timeout: "60s" });
`;

const existing = formatSecrets(await generateSecrets({ talosVersion: "v1.12" }));
const document = (kind, fields) => ({ apiVersion: "v1alpha1", kind, ...fields });

async function blank(talosVersion, hardware) {
  const simulator = await simulate({ nodes: [hardware], osVersion: `${talosVersion}.0`, delays: QUICK });
  const [node] = simulator.nodes;
  const settings = { existing, talosVersion, node: node.address, disk: "/dev/sda", patches: [] };
  return { node, stack: new LocalStack(PROGRAM, settings, { simulator }) };
}

test.for(["v1.12", "v1.14"])("on %s a blank machine without the install disk is sent nothing", async (version) => {
  const { node, stack } = await blank(version, { disks: ["/dev/nvme0n1", "/dev/nvme1n1"] });
  expect(await stack.previewFails()).toMatch(/cp.*matches no disk.*has \/dev\/nvme0n1 .*\/dev\/nvme1n1 /);
  await stack.upFails();
  expect(node.calls).not.toContain("ApplyConfiguration");
  await stack.set({ disk: "/dev/nvme1n1" }).up();
  expect(node.state).toBe("configured");
});

test("a change that names a missing link, or an alias of two, fails the preview", async () => {
  const { stack } = await blank("v1.12", { links: ["eth0", "eth1"] });
  await stack.up();
  const dhcp = (name) => document("DHCPv4Config", { name });
  const alias = (match) => document("LinkAliasConfig", { name: "net", selector: { match } });
  expect(await stack.set({ patches: [dhcp("eth2")] }).previewFails()).toMatch(/no link eth2.*has eth0 .*eth1 /);
  expect(await stack.set({ patches: [alias("link.type == 1"), dhcp("net")] }).previewFails()).toContain("exactly one");
  expect(await stack.set({ patches: [dhcp("eth1")] }).preview()).toContain("DHCPv4Config/eth1");
});

test("a change that takes away the dialled address fails the preview", async () => {
  const { stack } = await blank("v1.12", { addresses: ["127.0.0.1/8"] });
  const link = (address) => [document("LinkConfig", { name: "eth0", addresses: [{ address }] })];
  await stack.set({ patches: link("127.0.0.1/8") }).up();
  expect(await stack.set({ patches: link("127.0.0.2/8") }).previewFails()).toContain(
    "no longer gives eth0 the address",
  );
});
