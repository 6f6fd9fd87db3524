import net from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { formatSecrets, generateSecrets } from "../../../sdk/config";
import { QUICK } from "../../support/cluster";
import { during, freePort, secretsIn, simulate } from "../../support/e2e";
import { LocalStack } from "../../support/local-stack";

const PROGRAM = `
const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.12", existing: settings.existing });
const configuration = new talos.MachineConfiguration("cp", {
  secrets, clusterName: "c", clusterEndpoint: "https://127.0.0.1:6443", machineType: "controlplane",
  talosVersion: "v1.12", kubernetesVersion: "1.34.1", patches: settings.patches, ...settings.config,
});
const node = settings.secretNode ? pulumi.secret(settings.node) : settings.node;
const machine = new talos.ConfigApply(settings.name ?? "cp", { secrets, configuration, node, timeout: "60s", ...settings.apply }, settings.options);
exports.text = configuration.text;
exports.pending = machine.pending;
`;

const existing = formatSecrets(await generateSecrets({ talosVersion: "v1.12" }));
const sysctl = (value) => [{ machine: { sysctls: { "vm.swappiness": value } } }];
const env = (value) => [{ machine: { env: { MODE: value } } }];

async function blank(osVersion = "v1.12.6") {
  const simulator = await simulate({ nodes: 1, osVersion, delays: QUICK });
  const [node] = simulator.nodes;
  const stack = new LocalStack(PROGRAM, { existing, node: node.address, patches: [] }, { simulator });
  return { simulator, node, stack };
}

async function configured(osVersion) {
  const setting = await blank(osVersion);
  await setting.stack.up();
  return setting;
}

describe("first contact", () => {
  test("a wrong fingerprint gets no config, and the right one does", async () => {
    const { node, stack } = await blank();
    expect(await stack.set({ apply: { fingerprint: btoa("x".repeat(32)) } }).upFails()).toMatch(/fingerprint/);
    expect(node.calls).not.toContain("ApplyConfiguration");
    await stack.set({ apply: { fingerprint: node.fingerprint } }).up();
    expect(node.config).toBe((await stack.outputs()).text);
  });

  test("it waits for a VM that is still booting, and survives a cut call", async () => {
    const { node, stack } = await blank();
    node.inject({ unreachable: "reset", slowBootMs: 100, cut: { call: "ApplyConfiguration", when: "after" } });
    const booting = setInterval(() => node.connections >= 3 && node.inject({ unreachable: undefined }), 1);
    await stack.up().finally(() => clearInterval(booting));
    expect(node.state).toBe("configured");
    expect(node.events.filter(({ type }) => type === "apply")).toHaveLength(1);
  });

  test("a time-out names the node and the cause, but not an address that is a secret", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const stack = new LocalStack(PROGRAM, {
      existing,
      node: address,
      secretNode: true,
      patches: [],
      apply: { timeout: 2 },
    });
    const output = await stack.upFails();
    expect(output).toMatch(/timed out after \d+s waiting for cp \(\[secret\]\) to answer.*refused/i);
    expect(output).not.toContain(address);
  });

  test("a long wait says first what is in the way, and each of Pulumi's customTimeouts limits its own operation", async () => {
    const { node, stack } = await blank();
    node.powerOff();
    stack.set({
      apply: { timeout: null },
      options: { customTimeouts: { create: "34s", update: "70s", delete: "5s" } },
    });
    const output = await stack.upFails();
    expect(output).toMatch(/^cannot connect.*\(3\ds waiting for cp .* to answer\)$/m);
    expect(output).toContain("timed out after 34s");
    node.heal();
    await stack.up();
    node.powerOff();
    expect(await stack.set({ patches: sysctl("2") }).upFails()).toContain("timed out after 70s");
  });

  test("create on a node that already has this config sends nothing", async () => {
    const { simulator, node } = await configured();
    const second = new LocalStack(PROGRAM, { existing, node: node.address, patches: [] });
    expect((await during(simulator, () => second.up())).events).toEqual([]);
  });

  test("a config that the node would refuse, or that would lock us out, fails the preview", async () => {
    const { stack } = await blank();
    const latest = [{ machine: { kubelet: { image: "ghcr.io/siderolabs/kubelet:latest" } } }];
    expect(await stack.set({ patches: latest }).previewFails()).toMatch(/patches\[0\].*machine\.kubelet\.image/);
    const otherCa = [{ machine: { ca: (await generateSecrets({ talosVersion: "v1.2" })).certs.os } }];
    expect(await stack.set({ patches: otherCa }).previewFails()).toMatch(/machine\.ca: is not the OS CA/);
  });

  test("what Talos refuses is reported without the config", async () => {
    const { stack } = await configured();
    const output = await stack.set({ config: { talosVersion: "v1.14" } }).upFails();
    expect(output).toMatch(
      /node 127\.0\.0\.1:\d+: ApplyConfiguration failed: the node.s Talos release does not know the kind/,
    );
    expect(secretsIn(existing).filter((secret) => output.includes(secret))).toEqual([]);
  });
});

describe("a machine that was configured", () => {
  test("is sent no secrets in maintenance mode, until a new machineId says that it is new", async () => {
    const { node, stack } = await configured();
    node.replace();
    expect(await stack.refresh()).toMatch(/maintenance mode.*machineId/);
    expect(await stack.upFails()).toMatch(/sent no secrets.*machineId/s);
    expect(node.state).toBe("maintenance");
    expect(await stack.set({ apply: { machineId: "vm-2" } }).previewAndUp()).toContain("cp will get its first config");
    expect(node.state).toBe("configured");
  });

  test("follows a new address as an update, but not to another machine", async () => {
    const { simulator, node, stack } = await configured();
    const port = Number(node.address.split(":")[1]);
    const proxy = net.createServer((socket) => {
      const upstream = net.connect(port, "127.0.0.1");
      for (const [from, to] of [
        [socket, upstream],
        [upstream, socket],
      ])
        from.on("error", () => to.destroy()).pipe(to);
    });
    await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));
    onTestFinished(() => void proxy.close());
    const moved = await during(simulator, () => stack.set({ node: `127.0.0.1:${proxy.address().port}` }).up());
    expect(moved.events).toEqual([]);

    const other = await simulator.addNode({ config: node.config.replace("/dev/sda", "/dev/sdb") });
    expect(await stack.set({ node: other.address }).upFails()).toMatch(/another machine of this cluster/);
    expect(other.calls).not.toContain("ApplyConfiguration");
  });

  test("is not wiped by a rename, and is by a destroy", async () => {
    const { simulator, node, stack } = await blank();
    await stack.set({ apply: { onDestroy: "reset" } }).up();
    expect((await during(simulator, () => stack.set({ name: "renamed" }).up())).events).toEqual([]);
    await stack.destroy();
    expect(node.state).toBe("maintenance");
  });
});

test("a cloud VM that came with its config is powered off by its reset, so that it does not join again", async () => {
  const { simulator, node, stack } = await configured();
  const vm = await simulator.addNode({ config: node.config, platform: { platform: "hcloud" } });
  await stack.set({ node: vm.address, apply: { machineId: 42, onDestroy: "reset", timeout: 60 } }).up();
  await stack.destroy();
  expect(vm.events.filter(({ type }) => type === "reset")).toMatchObject([{ reboot: false }]);
  expect(vm.state).toBe("down");
});

describe.each(["v1.12.6", "v1.14.0"])("modes on Talos %s", (osVersion) => {
  const reboots = osVersion === "v1.12.6";

  test("auto reboots only where Talos would, reboot always, and staged waits for a boot", async () => {
    const { simulator, node, stack } = await blank(osVersion);
    await stack.set({ config: { osVersion: osVersion.slice(0, 5) } }).up();

    const auto = await during(simulator, () => stack.set({ patches: env("a") }).previewAndUp());
    expect(auto.output).toMatch(reboots ? /will reboot for machine\.env/ : /waits for a boot: machine\.env/);
    expect(auto.nodes("reboot")).toHaveLength(reboots ? 1 : 0);
    expect(node.config).toContain("MODE: a");

    const forced = await during(simulator, () =>
      stack.set({ patches: [...env("a"), ...sysctl("5")], apply: { mode: "reboot" } }).up(),
    );
    expect(forced.nodes("reboot")).toHaveLength(1);
    expect(node.config).toContain("swappiness");

    await stack.set({ patches: env("b"), apply: { mode: "staged" } }).up();
    expect(node.config).toContain("MODE: a");
    await stack.refresh({ expectNoChanges: true });
    expect(await stack.previewsNoChange()).toContain("pending until its next boot");
    node.reboot();
    await simulator.settled();
    await stack.refresh();
    expect(await stack.preview()).not.toContain("pending until");
    expect(stack.resources("ConfigApply")[0].outputs.pending).toBe(false);
  });
});

test("no-reboot and the policy fail refuse at preview, and a staged change reboots once the policy allows", async () => {
  const { simulator, node, stack } = await configured();
  stack.set({ patches: env("a") });
  expect(await stack.set({ apply: { mode: "no-reboot" } }).previewFails()).toMatch(
    /machine\.env needs a reboot, but mode is "no-reboot"/,
  );
  expect(await stack.set({ apply: { onReboot: "fail" } }).previewFails()).toMatch(/onReboot is "fail"/);
  expect((await during(simulator, () => stack.set({ apply: { onReboot: "stage" } }).up())).nodes("reboot")).toEqual([]);
  expect(await stack.set({ apply: { onReboot: "reboot" } }).previewAndUp()).toContain("will reboot for machine.env");
  expect(node.config).toContain("MODE: a");
});

test("a tried change is confirmed, and one that cuts the node off rolls itself back", async () => {
  const { simulator, node, stack } = await configured();
  const link = (mtu) => [{ apiVersion: "v1alpha1", kind: "LinkConfig", name: "eth0", mtu }];
  const good = await during(simulator, () =>
    stack.set({ patches: link(1400), apply: { mode: "try", tryTimeout: "10m" } }).up(),
  );
  expect(good.events.filter(({ type }) => type === "apply").map(({ mode }) => mode)).toEqual(["try", "no-reboot"]);
  expect(node.storedConfig).toContain("mtu: 1400");

  node.inject({ cutOffBy: (config) => config.includes("mtu: 9000") });
  expect(await stack.set({ patches: link(9000) }).upFails()).toMatch(/was not confirmed.*rolls it back/);
  // A boot ends a trial as its time-out does.
  node.powerOff();
  node.powerOn();
  await simulator.settled();
  expect(node.config).toContain("mtu: 1400");
  const reverted = await during(simulator, () => stack.set({ patches: link(1400) }).up());
  expect(reverted.events.filter(({ changed }) => changed)).toEqual([]);
});
