// The guides' programs for real machines, under Pulumi's mocks, where nothing is contacted.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import ts from "typescript";
import { expect, test } from "vitest";
import { parse } from "yaml";
import * as talos from "../../../sdk";
import { declaredBy } from "../../support/declared";
import { documentsOf } from "../../support/e2e";
import { talosctlRefusal } from "../../support/talosctl";
import { readPage } from "./support";

const PACKAGES = { "pulumi-talos-fleet": talos, "@pulumi/pulumi": pulumi, "@pulumi/kubernetes": k8s };

/** Runs a page's last sample, and has talosctl validate each config. `declared` has what the sample only declares. */
async function runSample(page, { mode = "metal", declared = {} } = {}) {
  const { code } = readPage(`docs/${page}.md`).blocks.findLast(({ language }) => language === "ts");
  const script = ts.transpile(code, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 });
  const { resources, result } = await declaredBy(() => {
    const scope = { ...declared, exports: {}, require: (name) => PACKAGES[name] };
    new Function(...Object.keys(scope), script)(...Object.values(scope));
    return scope.exports;
  });
  const of = (kind) => resources.filter(({ type }) => type.endsWith(`:${kind}`)).map(({ inputs }) => inputs);
  const configs = of("ConfigApply").map(({ run }) => JSON.parse(run.value).transient.text);
  for (const config of configs) expect(await talosctlRefusal(config, { mode, strict: true })).toBeUndefined();
  return { result, of, configs, types: resources.map(({ type }) => type.split(":").at(-1)) };
}

test("the first cluster's real machines are met at one address, and kept at another", async () => {
  const { of, configs } = await runSample("guide-first-cluster");
  expect(of("ConfigApply")[0]).toMatchObject({ node: "192.0.2.11", firstContact: "192.0.2.101" });
  const vips = configs.map((config) => documentsOf(config)[0].machine.network.interfaces[0].vip?.ip);
  expect(vips).toEqual(["192.0.2.10", "192.0.2.10", "192.0.2.10", undefined]);
});

test("the cloud guide's VMs boot from the configs that its Cluster keeps", async () => {
  const userData = [];
  const createVm = (name, config) => {
    const privateIp = config.apply((text) => `10.0.1.${10 + userData.push(text)}`);
    return { id: pulumi.output(name), privateIp: pulumi.unsecret(privateIp) };
  };
  const balancer = { privateIp: pulumi.output("10.0.1.2"), publicIp: pulumi.output("198.51.100.1") };
  const { configs, result } = await runSample("guide-clouds", { mode: "cloud", declared: { createVm, balancer } });
  expect([userData.length, configs.sort()]).toEqual([2, userData.sort()]);
  expect(parse(result.kubeconfig).clusters[0].cluster.server).toBe("https://198.51.100.1:6443");
  expect(await talosctlRefusal(result.gpuUserData, { mode: "cloud" })).toBeUndefined();
});

test("the Cilium guide installs it once the cluster is healthy, and the workload after it", async () => {
  const { of, configs, types } = await runSample("guide-cilium");
  const [{ machine, cluster }] = documentsOf(configs[0]);
  expect(cluster).toMatchObject({ network: { cni: { name: "none" } }, proxy: { disabled: true } });
  expect(of("Release")[0].values.k8sServicePort).toBe(machine.features.kubePrism.port);
  const order = ["Health", "Release", "Deployment"];
  expect(types.filter((type) => order.includes(type))).toEqual(order);
});
