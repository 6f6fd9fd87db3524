// The loss of all control planes, with the real engine, API server and etcd. Each test builds on the last.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { checkSnapshot } from "../../provider/clients/files/snapshot";
import { parseSecrets } from "../../provider/pki";
import { startKubernetes } from "../../provider/simulator/kubernetes";
import { Fleet } from "../support/cluster";
import { expectNoLeak } from "../support/e2e";
import { kubernetesPki } from "../support/kubernetes";
import { mustRun, scratch, talosFleet } from "../support/run";
import { ageKey } from "../support/snapshots";

const CONTROL_PLANES = ["cp-1", "cp-2", "cp-3"];
let fleet, cwd, key;

const inFolder = (name) => path.join(cwd, name);
const kubectl = async (command) =>
  (await mustRun("kubectl", ["--kubeconfig", "kubeconfig", "--cache-dir", ".", ...command.split(" ")], { cwd })).stdout;

beforeAll(async () => {
  fleet = await Fleet.create([...CONTROL_PLANES, "w-1"], { engine: true, kubernetes: true, onDestroy: "reset" });
  for (const name of CONTROL_PLANES) fleet.setNode(name, { machineId: "first" });
  key = await ageKey();
});

test("a snapshot of a real etcd is decrypted by age, and restored by etcdctl", async () => {
  await fleet.up();
  const { talosconfig, kubeconfig, secrets } = await fleet.stack.outputs();
  cwd = scratch({ talosconfig, kubeconfig });
  await kubectl("create secret generic kept --from-literal=word=before");
  const flags = ["--talosconfig", "talosconfig", "--out", "etcd.age", "--recipient", key.recipient];
  expect(await talosFleet(["etcd", "snapshot", ...flags], { cwd })).toMatchObject({ code: 0 });
  await kubectl("create secret generic later --from-literal=word=after");

  await mustRun("age", ["-d", "-i", key.file, "-o", "plain", "etcd.age"], { cwd });
  await mustRun("etcdctl", ["snapshot", "restore", "plain", "--data-dir", "restored"], { cwd });
  // The CA is enough to know the snapshot by, also once the bootstrap token is gone.
  const signs = { authorities: [atob(parseSecrets(secrets).certs.k8s.crt)], tokenId: "" };
  await expect(checkSnapshot({ file: inFolder("plain"), signs })).resolves.toBeUndefined();
});

test("a cut, damaged or foreign snapshot is refused before any machine is touched", async () => {
  const plain = fs.readFileSync(inFolder("plain"));
  fs.writeFileSync(inFolder("cut"), plain.subarray(0, plain.length / 2));
  plain[plain.indexOf("before")] ^= 1;
  fs.writeFileSync(inFolder("damaged"), plain);
  const other = await startKubernetes(await kubernetesPki());
  fs.writeFileSync(inFolder("foreign"), await other.api.snapshot().finally(() => other.stop()));

  // Two new machines get the old ones' addresses, and the third gets another.
  for (const name of CONTROL_PLANES) fleet.machines[name].replace();
  await fleet.simulator.settled();
  fleet.machines["cp-3"].powerOff();
  await fleet.add("cp-3");
  for (const name of CONTROL_PLANES) fleet.setNode(name, { machineId: "second" });
  expect(fleet.simulator.kubernetes).toEqual([]);

  const writes = [];
  const stop = fleet.simulator.intercept(({ call, writes: isWrite }) => void (isWrite && writes.push(call)));
  for (const [restoreFrom, cause] of [
    ["cut", "is cut short"],
    ["damaged", "is damaged"],
    ["foreign", "is another cluster's snapshot"],
  ]) {
    expect((await fleet.upFails({ restoreFrom: inFolder(restoreFrom) })).output).toContain(cause);
  }
  stop();
  expect(writes).toEqual([]);
});

test("one up brings the Secret back onto three blank control planes", async () => {
  const { stack } = fleet;
  fs.renameSync(inFolder("etcd.age"), path.join(stack.folder, "etcd.age"));
  stack.set({ restoreFrom: { file: "etcd.age", identity: key.identity }, backup: { directory: "backups" } });
  const { output, events, names } = await fleet.record(() => stack.must(["up", "--yes"]));
  expect(output).toContain("will have its etcd restored from etcd.age");
  expect(events.filter(({ type }) => type === "bootstrap")).toMatchObject([{ recovered: true, second: false }]);
  expect(names(({ type, dryRun }) => ["apply", "reset"].includes(type) && !dryRun)).toEqual(CONTROL_PLANES);

  expect(await kubectl("get secrets -o jsonpath={.items[*].data.word}")).toBe(btoa("before"));
  expect(await kubectl("get nodes -o jsonpath={.items[*].metadata.name}")).toBe("cp-1 cp-2 cp-3 w-1");
  expect(fleet.members("cp-2")).toEqual(CONTROL_PLANES);
  const input = (await stack.outputs()).talosconfig;
  expect(await talosFleet(["status", "--talosconfig", "-"], { input })).toMatchObject({ code: 0 });

  fs.rmSync(path.join(stack.folder, "etcd.age"));
  await stack.previewsNoChange();
  await expectNoLeak(stack, [key.identity]);
});
