// Three control planes and two workers through their whole life, with a real API server. Each test builds on the last.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Fleet, needsReboot } from "../support/cluster";
import { expectNoLeak, secretsIn, talosctlFor } from "../support/e2e";
import { mustRun, scratch } from "../support/run";

const ALL = ["cp-1", "cp-2", "cp-3", "w-1", "w-2"];

describe.each([
  { osVersion: "v1.12.6", next: "v1.13.0", call: "legacy", engine: false },
  { osVersion: "v1.14.0", next: "v1.14.1", call: "lifecycle", engine: true },
])("a cluster on Talos $osVersion", ({ osVersion, next, call, engine }) => {
  let fleet, outputs;

  async function kubectl(...args) {
    const file = path.join(scratch(), "kubeconfig");
    fs.writeFileSync(file, outputs.kubeconfig);
    return (await mustRun("kubectl", ["--kubeconfig", file, "--cache-dir", path.dirname(file), ...args])).stdout.trim();
  }
  const column = async (kind, field, ...flags) =>
    (await kubectl("get", kind, ...flags, "-o", `jsonpath={.items[*]${field}}`)).split(" ").filter(Boolean);
  const runPod = (name, nodeName) =>
    kubectl("run", name, "--image=pause", `--overrides=${JSON.stringify({ spec: { nodeName } })}`);

  beforeAll(async () => {
    fleet = await Fleet.create(ALL, { osVersion, engine, kubernetes: true, onDestroy: "reset", existing: undefined });
  });

  test("is created from blank machines with one bootstrap, and kubectl and talosctl reach it", async () => {
    const preview = await fleet.record((stack) => stack.preview());
    expect(preview.output).toContain("5 nodes (cp-1, cp-2, cp-3, w-1, w-2):");
    expect(preview.events).toEqual([]);
    const { names } = await fleet.up();
    expect(names("apply").slice(0, 3)).toEqual(["cp-1", "cp-2", "cp-3"]);
    expect(names("bootstrap")).toEqual(["cp-1"]);
    outputs = await fleet.stack.outputs();
    expect(await column("nodes", ".metadata.name")).toEqual(ALL);
    expect(await talosctlFor(outputs.talosconfig, fleet.machines["cp-2"].address)("etcd", "members")).toMatch(/cp-3/);
    await fleet.stack.previewsNoChange();
    await kubectl("create", "serviceaccount", "default").catch(() => kubectl("get", "serviceaccount", "default"));
  });

  test("forecasts a change's reboots, and rolls it through the control planes and then the workers", async () => {
    const preview = await fleet.stack.set(needsReboot("a")).preview();
    expect(preview.match(/will reboot for machine\.files/g)).toHaveLength(1);
    expect(preview).toContain("Reboots: 5 nodes (cp-1, cp-2, cp-3, w-1, w-2)");
    const { names } = await fleet.up();
    expect(names(({ type }) => type === "reboot" || type === "boot")).toEqual(ALL.flatMap((name) => [name, name]));
  });

  test("upgrades the OS one node at a time, with a drain and an uncordon, after a failed installer too", async () => {
    await runPod("app", "w-1");
    expect(await fleet.stack.set({ osVersion: next }).preview()).toContain(
      `will be upgraded from Talos ${osVersion} to ${next}`,
    );
    fleet.machines["cp-1"].inject({ failInstaller: true });
    expect((await fleet.upFails()).output).toMatch(/cp-1 \(.*\): the (upgrade|installer) failed/);
    fleet.machines["cp-1"].heal();
    const { names } = await fleet.up();
    expect(names((event) => event.type === "upgrade" && event.call === call)).toEqual(ALL);
    expect(Object.values(fleet.machines).map((machine) => machine.osVersion)).toEqual(ALL.map(() => next));
    expect(await column("pods", ".metadata.name")).toEqual([]);
    expect(await column("nodes", ".spec.unschedulable")).toEqual([]);
  });

  test("upgrades Kubernetes one minor at a time: API servers, then kubelets, then kube-proxy", async () => {
    expect(await fleet.stack.set({ kubernetesVersion: "1.35.0" }).previewFails()).toMatch(
      /one minor release at a time/,
    );
    const { events, names } = await fleet.up({ kubernetesVersion: "1.34.1" });
    const components = events.filter(({ type }) => type === "component").map(({ component }) => component);
    expect(components.slice(0, 3)).toEqual(["kube-apiserver", "kube-apiserver", "kube-apiserver"]);
    expect(names(({ component }) => component === "kubelet")).toEqual(ALL);
    expect(await column("daemonsets", ".spec.template.spec.containers[0].image", "-n", "kube-system")).toContain(
      "registry.k8s.io/kube-proxy:v1.34.1",
    );
  });

  test("scales up without touching the machines that it has", async () => {
    await fleet.add("cp-4", "w-3");
    const { names } = await fleet.up({ osVersion: next });
    expect(new Set(names("apply"))).toEqual(new Set(["cp-4", "w-3"]));
    expect(fleet.members("cp-1")).toEqual(["cp-1", "cp-2", "cp-3", "cp-4"]);
    expect(fleet.machines["cp-4"].osVersion).toBe(next);
  });

  test("scales down by drain, leaving etcd, reset and deleting the Node, the first control plane too", async () => {
    await runPod("app", "w-2");
    fleet.drop("cp-1", "w-2");
    const { names } = await fleet.up();
    expect(names("reset").sort()).toEqual(["cp-1", "w-2"]);
    expect(names("etcd-leave")).toEqual(["cp-1"]);
    expect([fleet.machines["cp-1"].state, fleet.machines["w-2"].state]).toEqual(["maintenance", "maintenance"]);
    expect(await column("nodes", ".metadata.name")).toEqual(["cp-2", "cp-3", "cp-4", "w-1", "w-3"]);
    expect(await column("pods", ".metadata.name")).toEqual([]);
    expect((await fleet.stack.outputs()).kubeconfig).toBe(outputs.kubeconfig);
  });

  test("is destroyed workers first, and never lost quorum or leaked a secret", async () => {
    const { names } = await fleet.record((stack) => stack.destroy());
    expect(names("reset").slice(0, 2).sort()).toEqual(["w-1", "w-3"]);
    await fleet.simulator.settled();
    expect(new Set(Object.values(fleet.machines).map(({ state }) => state))).toEqual(new Set(["maintenance"]));
    fleet.expectIntact();
    if (engine) await expectNoLeak(fleet.stack, secretsIn(outputs.secrets));
  });
});
