import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { freePorts } from "../../../provider/simulator/kubernetes/program";
import { generateCluster, simulate } from "../../support/nodes";
import { mustRun, run, scratch } from "../../support/run";

test("bootstrap starts a real API server, in which nodes register, are drained and come back", async () => {
  const [port] = await freePorts([0]);
  const cluster = await generateCluster({ endpoint: `https://127.0.0.1:${port}` });
  const nodes = [{ config: cluster.controlPlane }, { config: cluster.worker }];
  const simulator = await simulate({ osVersion: "v1.12.6", nodes, kubernetes: true });
  const [controlPlane, worker] = simulator.nodes;
  const client = cluster.connect(controlPlane);
  await client.bootstrap();
  await simulator.settled();

  const folder = scratch();
  fs.writeFileSync(path.join(folder, "kubeconfig"), await client.kubeconfig());
  const options = { env: { KUBECONFIG: path.join(folder, "kubeconfig"), HOME: folder } };
  const kubectl = async (...args) => (await mustRun("kubectl", args, options)).stdout;
  const workerNode = async () => JSON.parse(await kubectl("get", "node", worker.hostname, "--output=json"));
  expect((await workerNode()).status).toMatchObject({
    nodeInfo: { kubeletVersion: "v1.34.1", systemUUID: worker.uuid },
    conditions: [{ type: "Ready", status: "True" }],
    addresses: [{ address: worker.ips[0] }, { address: worker.hostname }],
  });

  await simulator.waitFor({ component: "kube-proxy", to: "v1.34.1" });
  await kubectl("set", "image", "daemonset/kube-proxy", "--namespace=kube-system", "kube-proxy=kube-proxy:v1.34.2");
  await simulator.waitFor({ component: "kube-proxy", from: "v1.34.1", to: "v1.34.2" });

  await kubectl("run", "app", "--image=app", `--overrides=${JSON.stringify({ spec: { nodeName: worker.hostname } })}`);
  worker.inject({ neverReturns: true });
  await cluster.connect(worker).upgrade("ghcr.io/siderolabs/installer:v1.12.7");
  await simulator.settled();
  expect(await kubectl("get", "pods", "--output=name")).toBe("");
  expect(await workerNode()).toMatchObject({
    spec: { unschedulable: true },
    status: { conditions: [{ status: "Unknown" }] },
  });
  worker.heal();
  await simulator.settled();
  expect((await workerNode()).spec.unschedulable).toBeUndefined();

  controlPlane.powerOff();
  await vi.waitFor(async () => expect((await run("kubectl", ["get", "--raw=/readyz"], options)).code).toBe(1), {
    timeout: 60_000,
    interval: 500,
  });
  controlPlane.powerOn();
  await simulator.settled();
  expect((await workerNode()).metadata.name).toBe(worker.hostname);

  await client.reset({ graceful: false, reboot: true, wipe: ["STATE", "EPHEMERAL"] });
  await simulator.settled();
  expect([simulator.kubernetes, simulator.find({ type: "error" })]).toEqual([[], []]);
});

test("a missing program is named", async () => {
  const { controlPlane } = await generateCluster({ endpoint: "https://127.0.0.1" });
  vi.stubEnv("PATH", scratch());
  onTestFinished(() => void vi.unstubAllEnvs());
  const started = simulate({ nodes: [{ config: controlPlane, bootstrapped: true }], kubernetes: true });
  await expect(started).rejects.toThrow(/needs the program etcd/);
});
