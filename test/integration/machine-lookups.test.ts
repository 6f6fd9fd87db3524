import fs from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { getDisks, getDisksOutput, getHealth } from "../../sdk/lookups";
import { QUICK } from "../support/cluster";
import { generateCluster, simulate } from "../support/nodes";
import { talosFleet } from "../support/run";

const disks = [
  { devPath: "/dev/nvme0n1", size: 500e9, transport: "nvme" },
  { devPath: "/dev/nvme1n1", size: 50e9, transport: "nvme" },
  { devPath: "/dev/sda", size: 4e12, transport: "sata" },
];
const pathsOf = async (args) => (await getDisks(args)).disks.map(({ devPath }) => devPath);

async function configured() {
  const { controlPlane: config, folder } = await generateCluster();
  const nodes = [{ config, disks, bootstrapped: true }];
  const simulator = await simulate({ osVersion: "v1.12.6", delays: QUICK, nodes });
  await simulator.settled();
  return { machine: simulator.nodes[0], secrets: fs.readFileSync(`${folder}/secrets.yaml`, "utf8") };
}

test("a selector picks among a blank machine's disks, in the command too", async () => {
  const [node] = (await simulate({ nodes: [{ disks }] })).addresses;
  const selector = "disk.transport == 'nvme' && disk.size > 100u * GB";
  expect(await pathsOf({ node, selector })).toEqual(["/dev/nvme0n1"]);
  expect((await talosFleet(["disks", node, "--selector", selector])).stdout).toMatch(/^DISK.*\n\/dev\/nvme0n1.*\n$/);
  await expect(getDisks({ node, selector: "disk.transprot == 'nvme'" })).rejects.toThrow(/^selector: .*transprot/);
  await expect(getDisks({ node, fingerprint: btoa("x".repeat(32)) })).rejects.toThrow("fingerprint");
});

test("a configured machine's disks need the secrets, and a machine that is off is waited for", async () => {
  const { machine, secrets } = await configured();
  const node = machine.address;
  await expect(getDisks({ node })).rejects.toThrow("is not in maintenance mode. Fix: give the cluster's secrets");
  expect(await pathsOf({ node, secrets, selector: "system_disk" })).toEqual(["/dev/sda"]);
  const output = getDisksOutput({ node, secrets: pulumi.secret(secrets), selector: "system_disk" });
  expect([(await output.promise()).disks.length, await pulumi.isSecret(output)]).toEqual([1, false]);
  machine.powerOff();
  await expect(getDisks({ node, secrets, timeout: 1 })).rejects.toThrow("did not answer within 1s");
});

test("getHealth names what is wrong, and fails nothing", async () => {
  const { machine, secrets } = await configured();
  const args = { secrets, controlPlanes: [machine.address], level: "etcd" };
  expect(await getHealth({ ...args, timeout: 120 })).toEqual({ healthy: true, problem: "" });
  machine.inject({ unhealthy: { etcd: "no leader" } });
  expect(await getHealth({ ...args, timeout: 1 })).toEqual({
    healthy: false,
    problem: expect.stringContaining(`${machine.address}: `),
  });
});
