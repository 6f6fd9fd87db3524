import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { X509Certificate } from "node:crypto";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { expectNoLeak, secretsIn } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { mustRun, scratch } from "../support/run";

async function madeByTalosctl() {
  const cwd = scratch();
  await mustRun("talosctl", ["gen", "secrets"], { cwd });
  await mustRun("talosctl", ["gen", "config", "old", "https://127.0.0.1:6443", "--with-secrets", "secrets.yaml"], {
    cwd,
  });
  const read = (name) => fs.readFileSync(path.join(cwd, `${name}.yaml`), "utf8");
  return { bundle: read("secrets"), controlPlane: read("controlplane"), worker: read("worker") };
}

test("ClusterSecrets adopts a bundle or a control plane's config, and never swaps it for another", async () => {
  const [ours, theirs] = [await madeByTalosctl(), await madeByTalosctl()];
  const program = `exports.text = new talos.ClusterSecrets("s", { talosVersion: "v1.12", existing: settings.existing }).text;`;
  const stack = await Stack.create(program, { existing: ours.worker });
  expect(await stack.previewFails()).toMatch(/worker/);

  await stack.set({ existing: ours.controlPlane }).must(["up", "--yes", "--diff"]);
  expect(parse((await stack.outputs()).text)).toEqual(parse(ours.bundle));
  await stack.set({ existing: ours.bundle }).previewsNoChange();
  await stack.set({ existing: undefined }).previewsNoChange();

  expect(await stack.set({ existing: theirs.bundle }).previewFails()).toMatch(
    /different bundle.*certs\.os.*lock you out/,
  );
  await stack.upFails();
  expect(parse((await stack.outputs()).text)).toEqual(parse(ours.bundle));
  await expectNoLeak(stack, [...secretsIn(ours.bundle), ...secretsIn(theirs.bundle)]);
});

describe("client certificates", () => {
  const PROGRAM = `
    const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.2" });
    const common = { secrets, clusterName: "c", ...settings.validity };
    exports.talosconfig = new talos.Talosconfig("t", { ...common, roles: settings.roles, nodes: ["10.0.0.1"] }).text;
    exports.kubeconfig = new talos.Kubeconfig("k", { ...common, clusterEndpoint: "https://127.0.0.1:6443" }).text;
  `;
  const certificates = async (stack) => {
    const { talosconfig, kubeconfig } = await stack.outputs();
    const encoded = [parse(talosconfig).contexts.c.crt, parse(kubeconfig).users[0].user["client-certificate-data"]];
    return encoded.map((text) => new X509Certificate(Buffer.from(text, "base64")));
  };

  test("they have the asked roles, stay the same between runs, and are renewed near and after expiry", async () => {
    const stack = await Stack.create(PROGRAM, { roles: ["os:reader"], validity: { lifetime: "1h" } });
    await stack.up();
    const first = await certificates(stack);
    expect(first.map(({ subject }) => subject)).toEqual(["O=os:reader", "O=system:masters\nCN=admin"]);
    await stack.previewsNoChange();

    await stack.set({ validity: { lifetime: "1h", renewBefore: 3599.5 } }).up();
    const renewed = await certificates(stack);
    renewed.forEach(({ serialNumber }, index) => expect(serialNumber).not.toBe(first[index].serialNumber));

    await stack.set({ validity: { lifetime: "1s", renewBefore: 0 } }).up();
    const expiring = await certificates(stack);
    await sleep(1100);
    expect(await stack.must(["up", "--yes"])).toMatch(/will get a new certificate: the current one expired/);
    const after = await certificates(stack);
    after.forEach(({ validTo }, index) =>
      expect(Date.parse(validTo)).toBeGreaterThan(Date.parse(expiring[index].validTo)),
    );
  });

  test("bad arguments are all named at once", async () => {
    const stack = await Stack.create(PROGRAM.replace(/exports\.kubeconfig.*/, ""), {
      roles: ["admin"],
      validity: { lifetme: "1h", renewBefore: "soon" },
    });
    const output = await stack.previewFails();
    expect(output).toMatch(/roles\[0\]: "admin" is not one of os:admin/);
    expect(output).toMatch(/renewBefore: must be a duration/);
    expect(output).toMatch(/lifetme: there is no such key\. Fix: did you mean "lifetime"\?/);
  });
});

test("a config that no ConfigApply takes prints its own changes", async () => {
  const stack = await Stack.create(
    `const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.2" });
     exports.userData = new talos.MachineConfiguration("vm", {
       secrets, clusterName: "c", clusterEndpoint: "https://127.0.0.1:6443", machineType: "init",
       talosVersion: "v1.11", kubernetesVersion: "1.34.1", installDisk: settings.disk,
     }).text;`,
    { disk: "/dev/sda" },
  );
  expect(await stack.up()).toMatch(/warning:.*init.*deprecated/);
  expect(await stack.set({ disk: "/dev/vda" }).preview()).toContain('~ machine.install.disk: "/dev/sda" => "/dev/vda"');
});
