import { beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { EVENTUALLY } from "../../support/kubernetes";
import { generateCluster, simulate } from "../../support/nodes";
import { run } from "../../support/run";

let cluster;
beforeAll(async () => void (cluster = await generateCluster()));

const running = async () =>
  (await simulate({ nodes: [{ config: cluster.controlPlane, bootstrapped: true }, { config: cluster.worker }] })).nodes;

async function output(...args) {
  const result = await cluster.talosctl(...args);
  expect(result.code, result.output).toBe(0);
  return result.output;
}

test("health passes a sound cluster, and names the node that holds it up", async () => {
  const [node, worker] = await running();
  expect(await output(node, ["health"])).toContain("waiting for all k8s nodes to report ready: OK");
  worker.inject({ unhealthy: { kubelet: "no" } });
  expect(await cluster.talosctl(node, ["health", "--wait-timeout=200ms"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`waiting for kubelet to be healthy: not so on ${worker.hostname}`),
  });
});

test("get disks lists the disks, in maintenance mode too", async () => {
  const [node] = (await simulate({ nodes: [{ disks: [{ devPath: "/dev/vdb", size: 2 ** 31, serial: "DATA1" }] }] }))
    .nodes;
  expect(await output(node, ["get", "disks", "--insecure"])).toMatch(/vdb +1 +2\.1 GB +false +virtio .*DATA1/);
  const { spec } = parse(await output(node, ["get", "disks", "vdb", "--insecure", "--output=yaml"]));
  expect(spec).toMatchObject({ dev_path: "/dev/vdb", size: 2 ** 31, cdrom: false });
  expect(spec).not.toHaveProperty("wwid");
});

test.each([[[]], [["0x0c"]]])("get meta %j --watch shows what meta write and meta delete do", async (id) => {
  const [node] = await running();
  node.setMeta(12, "first");
  let [child, seen] = [undefined, ""];
  const target = ["--talosconfig=talosconfig", `--endpoints=${node.address}`, `--nodes=${node.address}`];
  const started = (process) => (child = process).stdout.on("data", (text) => (seen += text));
  void run("talosctl", ["get", "meta", ...id, "--watch", "--output=yaml", ...target], {
    cwd: cluster.folder,
    env: { HOME: cluster.folder },
    started,
  });
  onTestFinished(() => void child.kill());
  await expect.poll(() => seen, EVENTUALLY).toMatch(/event: created[^]*value: first/);
  await output(node, ["meta", "write", "0x0c", "second"]);
  await output(node, ["meta", "delete", "0x0c"]);
  await expect.poll(() => seen, EVENTUALLY).toMatch(/event: updated[^]*value: second[^]*event: destroyed/);
});

test("etcd snapshot saves a database that etcd's library reads, and bootstrap recovers from it", async () => {
  const [node] = await running();
  expect(await output(node, ["etcd", "snapshot", "etcd.db"])).toMatch(/revision 2, total keys 1/);
  const simulator = await simulate({ nodes: [{ config: cluster.controlPlane }] });
  await output(simulator.nodes[0], ["bootstrap", "--recover-from=etcd.db"]);
  expect(simulator.find({ type: "bootstrap" })).toMatchObject([{ recovered: true }]);
});
