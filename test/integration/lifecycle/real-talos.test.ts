// Where a booted Talos says that all is well and it is not. test/integration/simulator holds the simulator to that.
import { describe, expect, test } from "vitest";
import { issueCredentials, TalosClient } from "../../../provider/clients/talos";
import { decodeKeyPair, parseSecrets } from "../../../provider/pki";
import { Fleet, immediate, needsReboot, QUICK, someSecrets } from "../../support/cluster";
import { simulate } from "../../support/e2e";
import { closing } from "../../support/nodes";

const NEWEST = { osVersion: "v1.14.0" };
const document = (kind, fields) => ({ apiVersion: "v1alpha1", kind, ...fields });

/** Runs `act` when the first such call reaches a node. */
function atCall(fleet, name, moment, act) {
  const stop = fleet.simulator.intercept(({ call, when }) => {
    if (call !== name || when !== moment) return;
    stop();
    act();
  });
}

describe("a first install on Talos 1.14", () => {
  test("whose disk is missing names the cause, and the next up sends the corrected config", async () => {
    const fleet = await Fleet.create(["cp-1"], { ...NEWEST, base: { installDisk: "/dev/sda" }, timeout: "10m" });
    const node = fleet.machines["cp-1"];
    // The check of the disks has passed by then, as it does for a VM that is not up yet.
    atCall(fleet, "ApplyConfiguration", "before", () => node.setHardware({ disks: ["/dev/vda"] }));
    const output = await fleet.stack.upFails();
    expect(output).toMatch(/cp-1 .* took its config, but it cannot install Talos: no disk matched the selector/);
    expect(output).not.toContain("timed out");
    expect(await fleet.stack.previewFails()).toMatch(/matches no disk.*has \/dev\/vda/);

    fleet.stack.set({ base: { installDisk: "/dev/vda" } });
    expect(await fleet.stack.previewAndUp()).toContain("is sent its config again, since it cannot install Talos");
    expect([node.systemDisk, fleet.members("cp-1")]).toEqual(["/dev/vda", ["cp-1"]]);
    await fleet.stack.previewsNoChange();
  });

  test("whose installer fails gives the installer's error", async () => {
    const fleet = await Fleet.create(["cp-1"], NEWEST);
    fleet.machines["cp-1"].inject({ failFirstInstall: true });
    expect(await fleet.stack.upFails()).toMatch(/cp-1 .* cannot install Talos: failed to install bootloader/);
  });
});

describe("a firewall change behind an endpoint", () => {
  const rule = (port) => ({
    worker: {
      patches: [
        document("NetworkRuleConfig", {
          name: "rule",
          portSelector: { ports: [port], protocol: "tcp" },
          ingress: [{ subnet: "192.0.2.0/24" }],
        }),
      ],
    },
  });

  async function forwarded() {
    const fleet = await Fleet.running(["cp-1", "w-1"]);
    await fleet.setNode("w-1", { endpoint: fleet.machines["cp-1"].address }).up();
    fleet.machines["w-1"].inject({ firewalledBy: (config) => /- 50000$/m.test(config) });
    return fleet;
  }
  const modes = ({ events }) => events.filter(({ type }) => type === "apply").map(({ mode }) => mode);

  test("is kept only if a new connection reaches the node", async () => {
    const fleet = await forwarded();
    expect(modes(await fleet.up(rule(80)))).toEqual(["try", "no-reboot"]);
    fleet.stack.realTime = true;
    const lockOut = await fleet.upFails({ ...rule(50000), tryTimeout: "3s" });
    expect([lockOut.output, modes(lockOut)]).toEqual([expect.stringContaining("was not confirmed"), ["try"]]);
    expect(fleet.machines["w-1"].storedConfig).not.toMatch(/- 50000$/m);
  });

  test("is not sent to a node that only the endpoint's open connection reaches", async () => {
    const fleet = await forwarded();
    await fleet.up({ ...rule(50000), tryNetworkChanges: false });
    const refused = await fleet.upFails({ ...rule(80), tryNetworkChanges: true });
    expect(refused.output).toMatch(/w-1 .* was not sent its firewall change.*set tryNetworkChanges: false/);
    expect(modes(refused)).toEqual([]);
  });
});

test("a bootstrap that a reboot has lost is not recorded, and the next up repeats it", async () => {
  const fleet = await Fleet.create(["cp-1"], { health: "talos" });
  const node = fleet.machines["cp-1"];
  atCall(fleet, "Bootstrap", "after", () => (node.powerOff(), node.powerOn()));
  expect(await fleet.stack.upFails()).toMatch(/waiting for etcd to start on cp-1/);
  await fleet.stack.up();
  expect(fleet.members("cp-1")).toEqual(["cp-1"]);
});

describe.each(["v1.12.6", "v1.14.0"])("on Talos %s", (osVersion) => {
  test("etcd's arguments get their reboot, and a new install disk is not called applied", async () => {
    const fleet = await Fleet.running(["cp-1"], { osVersion });
    const node = fleet.machines["cp-1"];
    const controlplane = { cluster: { etcd: { extraArgs: { "election-timeout": "5000" } } } };
    expect(await fleet.stack.set({ controlplane }).previewAndUp()).toContain("reboot for cluster.etcd.extraArgs");
    expect(node.etcdArgs).toEqual({ "election-timeout": "5000" });

    const output = await fleet.stack.set({ base: { installDisk: "/dev/vda" } }).previewAndUp();
    expect(output).toMatch(/has a change that only the installer reads: .*(install\.disk|diskSelector)/);
    expect(node.systemDisk).toBe("/dev/sda");
  });
});

test("a kubelet that keeps exiting stops the roll, although it is healthy at each look", async () => {
  const fleet = await Fleet.running(["cp-1", "w-1", "w-2"]);
  fleet.machines["w-1"].inject({ crashLoop: "kubelet" });
  const { output, names } = await fleet.upFails(immediate("2"));
  expect(output).toMatch(/w-1 .* service kubelet has not stayed up/);
  expect(names("apply")).toEqual(["cp-1", "w-1"]);
  fleet.machines["w-1"].heal();
  expect((await fleet.up()).names("apply")).toEqual(["w-2"]);
});

describe("a machine that is on its way down", () => {
  /** Its nodes never get further than the start of a reboot. */
  async function slowToStop(settings) {
    const fleet = await Fleet.create([], { ...NEWEST, ...settings });
    fleet.simulator = await simulate({ nodes: 0, ...NEWEST, delays: { ...QUICK, shutdown: 2 ** 30 } });
    fleet.stack.realTime = true;
    await fleet.add("cp-1", "w-1");
    await fleet.stack.up();
    return fleet;
  }

  test("is not healthy, although Talos calls it ready", async () => {
    const fleet = await slowToStop({ health: "talos" });
    fleet.machines["w-1"].reboot();
    expect(fleet.machines["w-1"].status).toMatchObject({ stage: "rebooting", ready: true });
    expect(await fleet.stack.set({ health: "etcd", timeout: "1s" }).upFails()).toMatch(/w-1 \(.*\): it is rebooting/);
  });

  test.each([
    ["Reboot", (fleet) => fleet.stack.set({ worker: needsReboot("x").base })],
    ["Upgrade", (fleet) => fleet.setNode("w-1", { osVersion: "v1.14.1" })],
    ["Reset", (fleet) => fleet.drop("w-1")],
  ])("answers %s with OK, and the run tells that the sequence was locked", async (call, change) => {
    const fleet = await slowToStop({ onDestroy: "reset" });
    atCall(fleet, call, "before", () => fleet.machines["w-1"].reboot());
    expect(await change(fleet).upFails()).toMatch(/w-1 .*Talos did not start the \w+, since it is locked/);
  });
});

test("etcd's lead is handed over before its leader leaves, but never to a dead member", async () => {
  const names = ["cp-1", "cp-2", "cp-3", "cp-4", "cp-5"];
  const fleet = await Fleet.running(names, { onDestroy: "reset", reset: { graceful: false } });
  const credentials = await issueCredentials(decodeKeyPair(parseSecrets(await someSecrets()).certs.os));
  const forfeits = () => names.flatMap((name) => fleet.machines[name].calls).filter((call) => call.includes("Forfeit"));
  const succession = async (asked) => {
    const { address, etcdMembers } = fleet.machines[asked];
    const leader = etcdMembers.find((member) => member.leader).hostname;
    const members = await closing(TalosClient.connect({ node: address }, credentials)).etcdMembers();
    const [heir] = members.filter(({ hostname }) => hostname !== leader).sort((a, b) => (a.id < b.id ? -1 : 1));
    return { leader, heir: heir.hostname };
  };

  const first = await succession("cp-1");
  const { events } = await fleet.record(() => fleet.drop(first.leader).up());
  expect(events.filter(({ type }) => /^etcd-lea/.test(type))).toMatchObject([
    { type: "etcd-leader", hostname: first.heir },
    { type: "etcd-leave", hostname: first.leader },
  ]);

  const second = await succession(first.heir);
  fleet.machines[second.heir].powerOff();
  expect((await fleet.record(() => fleet.drop(second.leader).up())).names("etcd-leave")).toEqual([second.leader]);
  expect(forfeits()).toHaveLength(1);
  fleet.expectIntact();
});

test("a reset on Talos 1.14 wipes the partitions of etcd, the kubelet, the runtime and the logs", async () => {
  const provisioning = { diskSelector: { match: "system_disk" }, maxSize: "4GiB" };
  const patches = ["ETCD", "KUBELET", "CRI", "LOG"].map((name) => document("VolumeConfig", { name, provisioning }));
  const fleet = await Fleet.running(["cp-1"], { ...NEWEST, onDestroy: "reset", base: { patches } });
  expect(fleet.machines["cp-1"].partitions).toEqual(expect.arrayContaining(["ETCD", "KUBELET", "CRI", "LOG"]));
  await fleet.stack.destroy();
  expect(fleet.machines["cp-1"].partitions).toEqual([]);
});
