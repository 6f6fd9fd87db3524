import path from "node:path";
import { expect, test } from "vitest";
import { generateCluster, simulate } from "../support/nodes";
import { talosFleet } from "../support/run";

const hardware = {
  disks: [
    { devPath: "/dev/nvme0n1", size: 500e9, prettySize: "500 GB", model: "Fast\u001b[2J", serial: "N1" },
    { devPath: "/dev/sda", size: 4e12, prettySize: "4.0 TB", transport: "sata", rotational: true, serial: "S1" },
  ],
  links: [{ name: "eth0", permanentAddr: "52:54:00:00:00:01", driver: "igb", busPath: "0000:01:00.0" }],
  addresses: ["192.0.2.7/24"],
};

test("a blank machine's disks and links are listed, without what is not hardware", async () => {
  const [node] = (await simulate({ nodes: [hardware] })).addresses;
  const [disks, links] = await Promise.all([talosFleet(["disks", node]), talosFleet(["links", node])]);
  expect(disks.stdout).toMatch(
    /^DISK .*\n\/dev\/nvme0n1 +500 GB .*N1.*\n\/dev\/sda +4.0 TB +sata .*S1 .*rotational\n$/,
  );
  expect(disks.stdout).not.toContain("\u001b");
  expect(links.stdout).toMatch(/^LINK .*\neth0 +up +52:54:00:00:00:01 +igb +0000:01:00.0 +192.0.2.7\/24\n$/);
});

test.each(["v1.7.6", "v1.12.6"])("a configured machine of %s needs a talosconfig", async (osVersion) => {
  const { controlPlane, folder } = await generateCluster({
    flags: ["--talos-version=v1.7", "--kubernetes-version=1.30.1"],
  });
  const [node] = (await simulate({ osVersion, nodes: [{ ...hardware, config: controlPlane }] })).addresses;
  expect(await talosFleet(["disks", node])).toMatchObject({ code: 2, stderr: expect.stringMatching("--talosconfig") });
  const { stdout } = await talosFleet(["disks", node, "--json", "--talosconfig", path.join(folder, "talosconfig")]);
  expect(JSON.parse(stdout).disks).toMatchObject([
    { devPath: "/dev/nvme0n1", size: 500e9, systemDisk: false },
    { devPath: "/dev/sda", serial: "S1", systemDisk: true },
  ]);
});
