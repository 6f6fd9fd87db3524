// The test runner fails this file on any unhandled rejection.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import * as talos from "../../../sdk";
import { someSecrets } from "../../support/cluster";
import { declaredBy } from "../../support/declared";

const inventory = {
  clusterName: "c",
  clusterEndpoint: "https://127.0.0.1:6443",
  talosVersion: "v1.12",
  kubernetesVersion: "1.34.1",
  nodes: { "cp-1": { type: "controlplane", node: "127.0.0.1:1" }, "w-1": { node: "127.0.0.1:2" } },
};

test("under Pulumi's mocks, a rejected Cluster rejects the outputs that are used, and nothing else", async () => {
  const args = { ...inventory, secrets: await someSecrets(), worker: { patches: ["machine:\n  kubelt: {}\n"] } };
  const { result } = await declaredBy(async () => {
    const cluster = new talos.Cluster("bad", args);
    const outputs = [cluster.kubeconfig, cluster.talosconfig, cluster.configs["w-1"]];
    return Promise.all(outputs.map((output) => output.promise().catch(({ message }) => message)));
  });
  expect(result).toEqual(Array(3).fill(expect.stringContaining("kubelt")));
  await declaredBy(() => void new talos.Cluster("unused", args));
  await sleep(10);
});

test("under Pulumi's mocks, a Cluster contacts nothing and gives its outputs", async () => {
  const secrets = await someSecrets();
  const { result } = await declaredBy(() => new talos.Cluster("good", { ...inventory, secrets }).kubeconfig);
  expect(result).toContain("server: https://127.0.0.1:6443");
});
