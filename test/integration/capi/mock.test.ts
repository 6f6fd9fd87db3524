import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { parse } from "yaml";
import * as talos from "../../../sdk";
import { mockTalosResource } from "../../../sdk/testing";
import { declaredBy } from "../../support/declared";
import { freePort } from "../../support/e2e";
import { talosctlRefusal } from "../../support/talosctl";

const versions = { talosVersion: "v1.11", osVersion: "v1.12.6", kubernetesVersion: "1.34.1" };

test("under mocks the secrets and configs are real and stay secret, and no machine has to answer", async () => {
  const node = `127.0.0.1:${await freePort()}`;
  const { result } = await declaredBy(() => {
    const secrets = new talos.ClusterSecrets("s", { talosVersion: "v1.6" });
    const cluster = { secrets, clusterName: "c", clusterEndpoint: "https://127.0.0.1:1" };
    const configuration = new talos.MachineConfiguration("cp", {
      ...cluster,
      ...versions,
      machineType: "controlplane",
    });
    const { runningVersion, pending } = new talos.ConfigApply("cp", { secrets, configuration, node });
    const { bootstrappedAt } = new talos.Bootstrap("b", { secrets, controlPlanes: [node] });
    const texts = [secrets.text, configuration.text, new talos.Kubeconfig("k", cluster).text];
    return { texts, areSecret: texts.map(pulumi.isSecret), runningVersion, pending, bootstrappedAt };
  });
  const [bundle, config, kubeconfig] = result.texts;
  expect(await talosctlRefusal(config)).toBeUndefined();
  expect(parse(kubeconfig).clusters[0].cluster["certificate-authority-data"]).toBe(parse(bundle).certs.k8s.crt);
  expect(result).toMatchObject({ areSecret: [true, true, true], runningVersion: "v1.12.6", pending: false });
  expect(Date.parse(result.bootstrappedAt)).not.toBeNaN();
});

test("what would fail a preview rejects with its message, and other providers' resources are left alone", async () => {
  const inputs = { run: JSON.stringify({ preview: false, problem: "patches[0]: bad" }) };
  const failing = mockTalosResource({ type: "pulumi-nodejs:dynamic/talos:MachineConfiguration", name: "cp", inputs });
  await expect(failing).rejects.toThrow("MachineConfiguration cp: patches[0]: bad");
  expect(mockTalosResource({ type: "aws:ec2/instance:Instance", name: "vm", inputs })).toBeUndefined();
});
