// What a booted Talos 1.14.0-rc.1 answered in maintenance mode and to configs. The simulator must answer alike.
import { once } from "node:events";
import net from "node:net";
import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { createCa } from "../../../provider/pki";
import { issueCredentials } from "../../../provider/clients/talos";
import { EVENTUALLY } from "../../support/kubernetes";
import { failure } from "../../support/nodes";
import {
  classicCas,
  codeOf,
  configOf,
  connect,
  controlPlane,
  edited,
  FOR_EVER,
  osCa,
  RUNNING,
  service,
  stagesOf,
  start,
  worker,
} from "./support";

const selecting = (match) =>
  edited(controlPlane, (_, kinds) => (kinds.UnattendedInstallConfig.provisioning.diskSelector = { match }));
const classic = configOf(12);
const withSysctl = edited(controlPlane, ({ machine }) => (machine.sysctls = { "vm.swappiness": "7" }));

describe("maintenance mode", () => {
  test("a caller without a certificate has a reader's rights", async () => {
    const { insecure } = await start([
      { meta: { 14: "mark" }, secureBoot: true, links: [{ name: "enp1s0", hardwareAddr: "52:54:00:0a:0b:0c" }] },
    ]);
    const denied = [
      insecure.bootId(),
      insecure.kubeconfig(),
      insecure.bootstrap(),
      buffer(insecure.etcdSnapshot()),
      insecure.writeMeta(14, ""),
      insecure.deleteMeta(14),
      insecure.pullImage("a"),
      insecure.installImage("a"),
      insecure.activeConfig(),
    ];
    expect(await Promise.all(denied.map(codeOf))).toEqual(Array(9).fill("PERMISSION_DENIED"));
    const allowed = [
      insecure.version(),
      insecure.services(),
      insecure.disks(),
      insecure.systemInformation(),
      insecure.platformMetadata(),
    ];
    expect(await Promise.all(allowed.map(codeOf))).toEqual(Array(5).fill("OK"));
    expect(await failure(insecure.etcdMembers())).toMatchObject({
      code: "UNIMPLEMENTED",
      reason: "member list is only available on control plane nodes",
    });
    expect(await codeOf(insecure.etcdStatus())).toBe("UNIMPLEMENTED");
    expect(await insecure.etcdHasData()).toBe(false);
    expect(await insecure.machineStatus()).toMatchObject({ stage: "maintenance", ready: true });
    expect(await insecure.meta(14)).toBe("mark");
    expect(await insecure.securityState()).toEqual({ secureBoot: true, bootedWithUki: true });
    expect(await insecure.links()).toMatchObject([
      { name: "enp1s0", physical: true, hardwareAddr: "52:54:00:0a:0b:0c", permanentAddr: "52:54:00:0a:0b:0c" },
      { name: "lo", physical: false },
    ]);
  });

  test.each([
    [undefined, undefined],
    ["/dev/vda", { diskId: "vda", devPath: "/dev/vda" }],
  ])("SystemDisk tells whether Talos is installed (%s), and there is no Identity", async (systemDisk, expected) => {
    const { insecure } = await start([{ systemDisk }]);
    expect([await insecure.systemDisk(), await insecure.nodeId()]).toEqual([expected, undefined]);
  });

  test("both lists of disks have the loop device", async () => {
    const vdb = {
      devPath: "/dev/vdb",
      size: 2147483648,
      serial: "DATA1",
      rotational: true,
      symlinks: ["/dev/disk/by-id/virtio-DATA1"],
    };
    const { insecure } = await start([{ disks: [vdb] }]);
    expect(await insecure.blockDisks()).toMatchObject([
      { id: "loop0", readonly: true, transport: "" },
      { ...vdb, id: "vdb", prettySize: "2.1 GB", transport: "virtio", ioSize: 512, subSystem: "/sys/class/block" },
    ]);
    expect(await insecure.disks()).toMatchObject([
      { deviceName: "/dev/loop0" },
      { deviceName: "/dev/vdb", type: "HDD" },
    ]);
  });
});

describe("the first config", () => {
  async function withIdleSocket(delays) {
    const started = await start([{ systemDisk: "/dev/sda" }], { delays });
    const idle = net.connect(Number(started.node.address.split(":")[1]), "127.0.0.1").on("error", () => {});
    onTestFinished(() => void idle.destroy());
    await once(idle, "connect");
    expect(await started.insecure.applyConfiguration(controlPlane)).toMatchObject({ mode: "no-reboot" });
    return { ...started, idle };
  }

  test("a silent connection keeps the port closed until it ends, while the boot goes on", async () => {
    const { simulator, client, idle } = await withIdleSocket({ idleSocket: FOR_EVER });
    await simulator.waitFor({ component: "kubelet" });
    expect((await failure(client.version())).transient).toBe(true);
    idle.destroy();
    await simulator.settled();
    expect(await codeOf(client.version())).toBe("OK");
  });

  test("or for a fixed time", async () => {
    const { simulator, client } = await withIdleSocket({ idleSocket: 20 });
    await simulator.settled();
    expect(await codeOf(client.version())).toBe("OK");
  });

  test("an installed node does not reboot, and has its Identity only later", async () => {
    const { node, client, insecure } = await start([{ systemDisk: "/dev/sda" }], { delays: { identity: FOR_EVER } });
    await insecure.applyConfiguration(controlPlane);
    await expect.poll(() => service(client, "kubelet"), EVENTUALLY).toMatchObject({ healthy: true });
    expect(await client.nodeId()).toBeUndefined();
    expect(node.events.filter(({ type }) => type === "reboot")).toEqual([]);
  });

  test("an unattended install is `booting` and has no Identity while the installer runs", async () => {
    const { client, insecure } = await start([{}], { delays: { install: FOR_EVER } });
    await insecure.applyConfiguration(controlPlane);
    expect(await client.installStatus()).toMatchObject({ phase: "installing", error: "" });
    expect([(await client.machineStatus()).stage, await client.nodeId()]).toEqual(["booting", undefined]);
  });

  test.each([
    ["v1.14", controlPlane],
    ["v1.12", classic],
  ])("on contract %s the Identity appears before the reboot, and stays", async (_, config) => {
    const { simulator, node, client, insecure } = await start([{}], { delays: { identity: FOR_EVER } });
    await insecure.applyConfiguration(config);
    await expect.poll(() => client.nodeId(), EVENTUALLY).toBeDefined();
    const nodeId = await client.nodeId();
    node.powerOff();
    node.powerOn();
    await simulator.settled();
    expect(await connect(node).nodeId()).toBe(nodeId);
  });

  test("a selector that matches no disk is accepted and waits, and a corrected config installs", async () => {
    const { simulator, node, client, insecure } = await start([
      { disks: ["/dev/sda", { devPath: "/dev/vdb", size: 2 ** 40, serial: "BIG-1" }] },
    ]);
    const wrong = selecting('disk.dev_path == "/dev/vdz"');
    await insecure.applyConfiguration(wrong, { dryRun: true });
    await insecure.applyConfiguration(wrong);
    await simulator.settled();
    expect(await client.installStatus()).toMatchObject({ phase: "pending", error: "no disk matched the selector" });
    expect([(await client.machineStatus()).stage, await client.nodeId()]).toEqual(["booting", undefined]);

    await client.applyConfiguration(selecting('disk.size > 500u * GB && glob("BIG-*", disk.serial) && !system_disk'));
    await simulator.settled();
    expect(simulator.find({ type: "reboot" })).toMatchObject([{ cause: "install" }]);
    expect([node.systemDisk, (await connect(node).installStatus()).phase]).toEqual(["/dev/vdb", "installed"]);
  });

  test("a classic selector that matches no disk is refused, and a classic disk that does not exist is not", async () => {
    const { insecure } = await start();
    const tryOut = (install) =>
      insecure.applyConfiguration(
        edited(classic, ({ machine }) => (machine.install = install)),
        { dryRun: true },
      );
    expect(await failure(tryOut({ diskSelector: { serial: "NOPE" } }))).toMatchObject({
      code: "INVALID_ARGUMENT",
      reason: expect.stringMatching(/^no disks matched the expression: /),
    });
    expect(await codeOf(tryOut({ diskSelector: { type: "nvme", size: ">= 10GB" } }))).toBe("OK");
    expect(await codeOf(tryOut({ disk: "/dev/vdz" }))).toBe("OK");
  });
});

describe("ApplyConfiguration", () => {
  test("REBOOT is NO_REBOOT in maintenance mode, and refused later", async () => {
    const { simulator, insecure } = await start([{}, RUNNING]);
    const reboot = { mode: "reboot", dryRun: true };
    expect((await insecure.applyConfiguration(controlPlane, reboot)).mode).toBe("no-reboot");
    expect(await codeOf(connect(simulator.nodes[1]).applyConfiguration(controlPlane, reboot))).toBe("UNIMPLEMENTED");
  });

  test("STAGED changes only the persistent config, and TRY only the active one until it is confirmed", async () => {
    const { simulator, node, client } = await start([RUNNING]);
    const configs = (from = client) => Promise.all([from.activeConfig(), from.persistentConfig()]);
    await client.applyConfiguration(withSysctl, { mode: "try", tryTimeoutMs: 1 });
    await simulator.waitFor({ type: "revert" });
    expect(await configs()).toEqual([controlPlane, undefined]);
    await client.applyConfiguration(withSysctl, { mode: "try", tryTimeoutMs: FOR_EVER });
    await client.applyConfiguration(withSysctl, { mode: "no-reboot" });
    await client.applyConfiguration(controlPlane, { mode: "staged" });
    expect(await configs()).toEqual([withSysctl, controlPlane]);
    await client.reboot();
    await simulator.settled();
    expect(await configs(connect(node))).toEqual([controlPlane, undefined]);
  });

  const etcdVolume = {
    apiVersion: "v1alpha1",
    kind: "VolumeConfig",
    name: "ETCD",
    provisioning: { diskSelector: { match: "system_disk" }, maxSize: "4GiB" },
  };
  test.each([
    ["an empty config", "", /^config not found$/],
    [
      "an unknown field",
      edited(controlPlane, ({ machine }) => (machine.nope = 1)),
      /does not know a key of the config \(machine\.nope\)/,
    ],
    ["an unknown kind", `${controlPlane}---\napiVersion: v1alpha1\nkind: Nope\n`, /does not know the kind Nope/],
    ["an invalid config", "version: v1alpha1\nmachine: { type: worker }\n", /errors? occurred/],
    [
      "documents without v1alpha1",
      "apiVersion: v1alpha1\nkind: HostnameConfig\nhostname: a\n",
      /doesn't contain v1alpha1 config/,
    ],
    [
      "a kubelet without a version",
      edited(controlPlane, (_, kinds) => (kinds.KubeletConfig.image = "kubelet:latest")),
      /image/,
    ],
    [
      "a late partition for ETCD",
      edited(controlPlane, (_, __, all) => all.push(etcdVolume)),
      /"ETCD" system volume cannot be changed after creation \(current: directory, requested: partition\)/,
    ],
  ])("%s is an invalid argument", async (_, config, reason) => {
    const { client } = await start([RUNNING]);
    expect(await failure(client.applyConfiguration(config, { dryRun: true }))).toMatchObject({
      code: "INVALID_ARGUMENT",
      reason: expect.stringMatching(reason),
    });
  });

  test("etcd's arguments wait for a boot, and so do a denied argument's and a bad kubelet config's harm", async () => {
    const { simulator, node, client } = await start([{ config: classic, bootstrapped: true }]);
    const pods = async () => (await connect(node).containers()).map(({ name }) => name);
    const applyAndReboot = async (change, atOnce) => {
      await connect(node).applyConfiguration(edited(classic, change));
      await simulator.settled();
      await atOnce();
      node.reboot();
      await simulator.settled();
    };
    await applyAndReboot(
      ({ cluster }) => (cluster.etcd.extraArgs = { "election-timeout": "5000" }),
      () => expect(node.etcdArgs).toEqual({}),
    );
    expect(node.etcdArgs).toEqual({ "election-timeout": "5000" });
    await applyAndReboot(
      ({ cluster }) => (cluster.apiServer.extraArgs = { "etcd-servers": "x" }),
      async () => expect(await pods()).toContain("kube-apiserver"),
    );
    expect(await pods()).toEqual(["kube-controller-manager", "kube-scheduler"]);
    await applyAndReboot(
      ({ machine }) => (machine.kubelet.extraConfig = { maxPods: "many" }),
      async () => expect((await service(client, "kubelet")).healthy).toBe(true),
    );
    expect(await service(connect(node), "kubelet")).toBeUndefined();
  });

  test("a firewall stops new connections, but not an endpoint that has forwarded before", async () => {
    const { simulator, node: endpoint } = await start([RUNNING, { config: controlPlane }, { config: worker }]);
    const [, stranger, node] = simulator.nodes;
    node.inject({ firewalledBy: (config) => config.includes("swappiness") });
    const through = connect(node, { endpoint });
    await through.applyConfiguration(edited(worker, ({ machine }) => (machine.sysctls = { "vm.swappiness": "7" })));
    expect(await codeOf(through.version())).toBe("OK");
    expect(await failure(connect(node).version({ timeoutMs: 200 }))).toMatchObject({
      kind: "unreachable",
      code: "DEADLINE_EXCEEDED",
    });
    expect((await failure(connect(node, { endpoint: stranger }).version())).kind).toBe("unreachable");
  });
});

describe("rotating the Talos API's CA", () => {
  async function rotating() {
    const { simulator, node } = await start([RUNNING, { config: worker }]);
    const next = await createCa({ organizations: ["talos"] });
    const [old, fresh] = await Promise.all(
      [osCa, next].map(async (ca) => ({ ...(await issueCredentials(ca)), ca: [osCa.crt, next.crt] })),
    );
    const send = (to, stage, as) => {
      const config = edited(to === node ? controlPlane : worker, ({ machine }) =>
        Object.assign(machine, classicCas(stage, to === node)),
      );
      return connect(to, { as }).applyConfiguration(config, { mode: "no-reboot" });
    };
    return { simulator, next, old, fresh, send };
  }

  test("each stage has its server certificates and accepted clients, and forwarding always works", async () => {
    const { simulator, next, old, fresh, send } = await rotating();
    const [endpoint, behind] = simulator.nodes;
    const look = async (node) => {
      const [byOld, byNew] = await Promise.all(
        [old, fresh].map(async (as) => (await codeOf(connect(node, { as }).version())) === "OK"),
      );
      const as = byNew ? fresh : old;
      await connect(behind, { endpoint, as }).version();
      const servesNew = (await codeOf(connect(node, { as: { ...as, ca: next.crt } }).version())) === "OK";
      return `${servesNew ? "new" : "old"} server;${byOld ? " old" : ""}${byNew ? " new" : ""}`;
    };
    const [accept, swap, drop] = stagesOf(osCa, next);
    expect(await look(endpoint)).toBe("old server; old");
    for (const node of simulator.nodes) await send(node, accept, old);
    expect(await look(endpoint)).toBe("old server; old new");
    await send(endpoint, swap, fresh);
    expect([await look(endpoint), await look(behind)]).toEqual(["new server; old new", "old server; old new"]);
    await send(behind, swap, fresh);
    expect(await look(behind)).toBe("new server; old new");
    for (const node of simulator.nodes) await send(node, drop, fresh);
    expect([await look(endpoint), await look(behind)]).toEqual(["new server; new", "new server; new"]);
    expect(await connect(behind, { as: fresh }).machineStatus()).toMatchObject({ ready: true });
    expect(simulator.find(({ type }) => ["reboot", "etcd-end", "quorum-lost"].includes(type))).toEqual([]);
  });

  test("a swap in one step breaks forwarding until the worker follows", async () => {
    const { simulator, next, old, fresh, send } = await rotating();
    const [endpoint, behind] = simulator.nodes;
    await send(endpoint, [next], old);
    const through = connect(behind, { endpoint, as: fresh });
    expect(await failure(through.version())).toMatchObject({
      code: "UNAVAILABLE",
      reason: expect.stringContaining("signed by unknown authority"),
    });
    await send(behind, [next], old);
    expect(await codeOf(through.version())).toBe("OK");
  });
});
