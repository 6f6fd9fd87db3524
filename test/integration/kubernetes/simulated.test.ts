import fs from "node:fs";
import net from "node:net";
import { once } from "node:events";
import { afterEach, describe, expect, test, vi } from "vitest";
import { findNode } from "../../../provider/clients/kubernetes";
import { startKubernetes } from "../../../provider/simulator/kubernetes";
import { EVENTUALLY, kubernetesPki, useKubernetes } from "../../support/kubernetes";
import { run, scratch } from "../../support/run";

afterEach(() => vi.unstubAllEnvs());

describe("a running server", () => {
  const cluster = useKubernetes();
  const report = { name: "n1", kubeletVersion: "v1.34.1", addresses: ["192.0.2.1"], systemUUID: "AB-12" };

  test("kubectl sees a reported Node", async () => {
    await cluster.kubelets.report({ ...report, controlPlane: true });
    expect(await cluster.kubectl(["get", "nodes", "-o", "wide"])).toMatch(
      /n1 +Ready +control-plane +\S+ +v1.34.1 +192.0.2.1/,
    );
  });

  test("one node's reports land in order", async () => {
    await Promise.all([
      cluster.kubelets.report({ ...report, kubeletVersion: "v1.34.2" }),
      cluster.kubelets.silence("n1"),
    ]);
    expect(await findNode(cluster.admin, "n1")).toMatchObject({ ready: false, kubeletVersion: "v1.34.2" });
  });

  test("a user has no rights until RBAC gives some", async () => {
    await expect(findNode(await cluster.clientOf("nobody"), "n1")).rejects.toMatchObject({ status: 403 });
  });

  test("a report made while the server is down lands once it is back, among the old data", async () => {
    const { uid } = await findNode(cluster.admin, "n1");
    await cluster.api.suspend();
    await Promise.all([cluster.kubelets.report(report), cluster.api.resume()]);
    expect(await findNode(cluster.admin, "n1")).toMatchObject({ uid, ready: true });
  });
});

test("a missing program is named, and nothing is left behind", async () => {
  const folder = scratch();
  vi.stubEnv("TMPDIR", folder).stubEnv("PATH", folder);
  await expect(startKubernetes(await kubernetesPki())).rejects.toThrow("needs the program etcd, but it is not on PATH");
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("a port that is taken is named", async () => {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await expect(startKubernetes({ ...(await kubernetesPki()), port })).rejects.toThrow(`port ${port} of 127.0.0.1`);
  server.close();
});

test("a server that cannot start gives its own reason", async () => {
  const options = { ...(await kubernetesPki()), serviceSubnets: ["nonsense"] };
  await expect(startKubernetes(options)).rejects.toThrow(/kube-apiserver ended with 1:[^]*not a valid cidr/);
});

test("the server and its files go when the process that started them is killed", async () => {
  const folder = scratch();
  const script = `require("./dist/provider/simulator/kubernetes")
    .startKubernetes(JSON.parse(require("fs").readFileSync(0)))
    .then(({ api }) => process.stdout.write(api.url, () => process.kill(process.pid, "SIGKILL")))`;
  const input = JSON.stringify(await kubernetesPki());
  const { stdout } = await run(process.execPath, ["-e", script], { input, env: { TMPDIR: folder } });
  const connect = async () => {
    const socket = net.connect(Number(new URL(stdout).port), "127.0.0.1");
    return once(socket, "connect").then(
      () => void socket.destroy(),
      (error) => error.code,
    );
  };
  await expect.poll(connect, EVENTUALLY).toBe("ECONNREFUSED");
  await expect.poll(() => fs.readdirSync(folder), EVENTUALLY).toEqual([]);
});
