import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { generateCluster, simulate, withEnv } from "../../support/nodes";

/** talosctl waits for ever if it misses a shutdown's events, so this one is slow enough for a busy machine. */
const WATCHABLE = { shutdown: 1000 };

let cluster;
beforeAll(async () => void (cluster = await generateCluster()));

async function succeeds(...args) {
  const result = await cluster.talosctl(...args);
  expect(result.code, result.output).toBe(0);
  return result.output;
}

async function fails(...args) {
  const result = await cluster.talosctl(...args);
  expect(result.code, result.output).not.toBe(0);
  return result.output;
}

describe.each(["v1.12.6", "v1.14.0"])("talosctl against a simulated %s", (osVersion) => {
  const running = (workers = 0, controlPlanes = 1, delays = {}) =>
    simulate({
      osVersion,
      delays,
      nodes: [
        ...Array.from({ length: controlPlanes }, (_, index) => ({
          config: cluster.controlPlane,
          bootstrapped: !index,
        })),
        ...Array.from({ length: workers }, () => ({ config: cluster.worker })),
      ],
    });

  test("apply-config --insecure takes a node from maintenance mode to mutual TLS, if its fingerprint matches", async () => {
    const simulator = await simulate({ osVersion, nodes: 2 });
    const [node, other] = simulator.nodes;
    const apply = ["apply-config", "--insecure", "--file=controlplane.yaml"];
    expect(await fails(node, ["version"])).toMatch(/unknown authority/);
    expect(await fails(node, [...apply, `--cert-fingerprint=${other.fingerprint}`])).toMatch(/fingerprint/i);
    expect(node.calls).toEqual([]);

    await succeeds(node, [...apply, `--cert-fingerprint=${node.fingerprint}`]);
    await simulator.settled();
    expect(node.config).toBe(cluster.controlPlane);
    expect(await succeeds(node, ["version"])).toMatch(new RegExp(`Server:[^]*Tag:\\s+${osVersion}`));
    await fails(node, apply);
    expect(node.calls).toEqual(["ApplyConfiguration", "Version"]);
  });

  test("get reads the config as it was applied, and patch mc changes it", async () => {
    const [node] = (await running()).nodes;
    const read = async () => parse(await succeeds(node, ["get", "machineconfig", "v1alpha1", "--output=yaml"])).spec;
    expect(await read()).toBe(cluster.controlPlane);
    expect(await succeeds(node, ["get", "mc", "v1alpha1", "--output=jsonpath={.spec}"])).toContain(
      cluster.controlPlane,
    );

    const patch = ["patch", "mc", "--patch", JSON.stringify({ machine: { sysctls: { "vm.swappiness": "7" } } })];
    expect(await succeeds(node, patch)).toMatch(/without a reboot/);
    expect(await read()).toMatch(/vm.swappiness: "7"/);
    expect(await succeeds(node, ["get", "machineconfig"])).toMatch(/persistent[^]*v1alpha1/);
    expect(await succeeds(node, ["get", "systeminformation", "--output=yaml"])).toContain(node.uuid);
  });

  test("apply-config shows a diff in a dry run, and reboots for a change only up to 1.13", async () => {
    const simulator = await running();
    const [node] = simulator.nodes;
    fs.writeFileSync(path.join(cluster.folder, "env.yaml"), withEnv(cluster.controlPlane, "visible"));
    expect(await succeeds(node, ["apply-config", "--file=env.yaml", "--dry-run"])).toMatch(/\+ +NOTE: visible/);
    expect(node.config).toBe(cluster.controlPlane);

    await succeeds(node, ["apply-config", "--file=env.yaml"]);
    await simulator.settled();
    expect(node.config).toContain("NOTE: visible");
    expect(simulator.find({ type: "reboot" })).toHaveLength(osVersion === "v1.12.6" ? 1 : 0);
  });

  test("a control plane forwards calls, and a worker does not", async () => {
    const [controlPlane, worker, down] = (await running(2)).nodes;
    down.powerOff();
    const both = await succeeds([controlPlane, worker], ["version"]);
    expect(both).toContain(controlPlane.address);
    expect(both).toContain(worker.address);
    expect(await succeeds(worker, ["get", "hostname", "--output=yaml"], { via: controlPlane })).toContain(
      worker.hostname,
    );
    expect(await succeeds(worker, ["version"])).toContain("Server:");
    expect(await fails(controlPlane, ["version"], { via: worker })).toContain("no request forwarding");
    expect(await fails(down, ["version"], { via: controlPlane })).toContain("connection refused");
  });

  test("bootstrap starts etcd once, the other control planes join, and kubeconfig is written", async () => {
    const simulator = await simulate({ osVersion, nodes: Array(3).fill({ config: cluster.controlPlane }) });
    const [first, second] = simulator.nodes;
    await succeeds(first, ["bootstrap"]);
    await simulator.settled();
    expect(await fails(second, ["bootstrap"])).toContain("AlreadyExists");
    const members = await succeeds(second, ["etcd", "members"]);
    for (const node of simulator.nodes)
      expect(members).toMatch(new RegExp(`${node.hostname} +https://${node.ips}:2380`));
    expect(await succeeds(first, ["service"])).toMatch(/etcd +Running +OK/);

    await succeeds(first, ["kubeconfig", `${osVersion}.kubeconfig`]);
    const kubeconfig = parse(fs.readFileSync(path.join(cluster.folder, `${osVersion}.kubeconfig`), "utf8"));
    expect(kubeconfig).toMatchObject({
      "current-context": "admin@test",
      clusters: [{ cluster: { server: "https://127.0.0.1:1" } }],
    });
  });

  test.each(["--wait=true", "--wait=false"])("reboot, upgrade and reset work with %s", async (wait) => {
    const simulator = await running(0, 3, wait === "--wait=true" ? WATCHABLE : {});
    const [node, peer] = simulator.nodes;
    const finish = async (args) => {
      const output = await succeeds(node, [...args, wait]);
      await simulator.settled();
      return output;
    };
    const rebooted = await finish(["reboot"]);
    if (wait === "--wait=true") expect(rebooted).toContain("post check passed");

    const next = osVersion.replace(/\d+$/, "9");
    await finish(["upgrade", `--image=ghcr.io/siderolabs/installer:${next}`]);
    expect(node.osVersion).toBe(next);

    await finish(["reset", "--reboot", "--system-labels-to-wipe=STATE,EPHEMERAL"]);
    expect(node.state).toBe("maintenance");
    expect(peer.etcdMembers).toHaveLength(2);
    expect(simulator.find({ type: "reboot" }).map(({ cause }) => cause)).toEqual(["request", "upgrade", "reset"]);
    expect(simulator.find({ type: "quorum-lost" })).toEqual([]);
  });

  test("a plain reset wipes the disk and powers off", async () => {
    const simulator = await running(1, 1, WATCHABLE);
    const worker = simulator.nodes[1];
    await succeeds(worker, ["reset"]);
    await simulator.settled();
    expect([worker.state, worker.storedConfig]).toEqual(["down", undefined]);
  });
});
