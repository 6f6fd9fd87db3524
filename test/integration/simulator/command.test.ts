import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectKubernetes } from "../../../provider/clients/kubernetes";
import { TalosClient } from "../../../provider/clients/talos";
import { EVENTUALLY } from "../../support/kubernetes";
import { closing, generateCluster } from "../../support/nodes";
import { scratch, talosFleet } from "../../support/run";

test.each(["SIGINT", "SIGTERM"])("simulate prints one line, keeps a record, and ends cleanly on %s", async (signal) => {
  const record = path.join(scratch(), "record.jsonl");
  let child;
  const args = ["simulate", "--nodes", "3", "--os-version", "1.13", "--platform", "aws", "--record", record];
  const ended = talosFleet(args, { env: { PATH: scratch() }, started: (process) => (child = process) });
  onTestFinished(() => void child.kill());
  const { nodes } = JSON.parse((await once(child.stdout, "data"))[0]);
  expect(nodes).toEqual(Array(3).fill(expect.stringMatching(/^127\.0\.0\.1:\d+$/)));

  const events = () =>
    fs
      .readFileSync(record, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const { fingerprint } = events().find(({ type, node }) => type === "maintenance" && node === nodes[1]);
  const client = closing(TalosClient.maintenance({ node: nodes[1], fingerprint }));
  expect(await client.version()).toMatchObject({ tag: "v1.13.0", platform: "aws" });
  await client.applyConfiguration((await generateCluster()).controlPlane);
  expect(events().filter(({ type }) => type === "apply")).toMatchObject([{ node: nodes[1], insecure: true }]);

  child.kill(signal);
  const stderr =
    'No Kubernetes API will run, since PATH lacks etcd and kube-apiserver. Give a Cluster health: "etcd".\n';
  expect(await ended).toMatchObject({ code: 0, stdout: `${JSON.stringify({ nodes })}\n`, stderr });
});

test("with the programs on PATH, simulate names a cluster endpoint, and serves Kubernetes there", async () => {
  let child;
  const ended = talosFleet(["simulate", "--disk", "/dev/sda"], { started: (process) => (child = process) });
  onTestFinished(() => void child.kill());
  const { nodes, clusterEndpoint } = JSON.parse((await once(child.stdout, "data"))[0]);
  const cluster = await generateCluster({ endpoint: clusterEndpoint });
  const insecure = closing(TalosClient.maintenance({ node: nodes[0] }));
  expect((await insecure.blockDisks()).map(({ id }) => id)).toEqual(["loop0", "sda"]);
  await insecure.applyConfiguration(cluster.controlPlane);
  const client = cluster.connect({ address: nodes[0] });
  await vi.waitFor(() => client.bootstrap(), EVENTUALLY);
  const api = closing(await connectKubernetes({ text: await client.kubeconfig() }));
  await vi.waitFor(() => api.request("GET", "/readyz"), EVENTUALLY);
  child.kill();
  expect((await ended).stderr).toBe(`Give a Cluster clusterEndpoint: "${clusterEndpoint}", or else health: "etcd".\n`);
});

test.each([
  [["--nodes", "0"], /whole number from 1/],
  [["--nodes", "2.5"], /whole number from 1/],
  [["--os-version", "latest"], /Talos release/],
  [["--nodes", "2", "--port", "65535"], /past 65535/],
  [["--kubernetes"], /needs etcd and kube-apiserver on PATH/],
  [["--record", "missing/record"], /cannot write the record to missing\/record/],
])("simulate %j is a usage error", async (args, message) => {
  const result = await talosFleet(["simulate", ...args], { cwd: scratch(), env: { PATH: scratch() } });
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
});
