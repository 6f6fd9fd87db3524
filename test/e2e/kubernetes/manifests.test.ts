// Bootstrap manifests and Kubernetes upgrades, with a real API server. The tests share one cluster, and run in order.
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { KubernetesClient } from "../../../provider/clients/kubernetes/client";
import { Fleet, QUICK } from "../../support/cluster";
import { simulate } from "../../support/e2e";
import { EVENTUALLY } from "../../support/kubernetes";

const PROXY = "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy";
const [OLD_URL, NEW_URL] = ["v1", "v2"].map((version) => `https://manifests.example/${version}.yaml`);

const configMap = (name, value = "1") => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "default" },
  data: { value },
});
const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } };
const job = (image) => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: { name: "install", namespace: "default" },
  spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image }] } } },
});

function manifests(objects, url = OLD_URL) {
  const manifest = objects.map((object) => JSON.stringify(object)).join("\n---\n");
  const patches = [
    { apiVersion: "v1alpha1", kind: "KubeInlineManifestConfig", name: "app", manifest },
    { apiVersion: "v1alpha1", kind: "KubeExternalManifestConfig", name: url.slice(-7, -5), url },
  ];
  return { controlplane: { patches } };
}

let fleet;
let api;

beforeAll(async () => {
  const settings = { kubernetes: true, osVersion: "v1.14.0" };
  fleet = await Fleet.create([], {
    ...settings,
    kubernetesVersion: "1.36.1",
    ...manifests([namespace, configMap("app"), job("setup:1")]),
  });
  const downloads = { [OLD_URL]: JSON.stringify(configMap("old")), [NEW_URL]: JSON.stringify(configMap("new")) };
  fleet.simulator = await simulate({ ...settings, nodes: 0, delays: QUICK, downloads });
  await fleet.add("cp-1");
  await fleet.stack.up();
  await fleet.simulator.settled();
  api = fleet.simulator.kubernetes[0].api.client;
});

const valueOf = async (name) => (await api.find(`/api/v1/namespaces/default/configmaps/${name}`))?.data.value;
const namespacePhase = async () => (await api.find("/api/v1/namespaces/team")).status.phase;
const proxyImage = async () => (await api.find(PROXY)).spec.template.spec.containers[0].image;

test("a changed inline manifest is planned by its objects and lands in that up, and a Job fails nothing", async () => {
  const preview = await fleet.stack.set(manifests([namespace, configMap("app", "2"), job("setup:2")])).preview();
  expect(preview).toContain("will apply ConfigMap default/app");
  expect(preview).not.toContain("apply Namespace team");
  expect(await fleet.stack.up()).toMatch(/Job default\/install was kept as it is: a Job cannot be changed/);
  expect(await valueOf("app")).toBe("2");
  await fleet.stack.previewsNoChange();
});

test("a dropped object is kept, through an upgrade of Kubernetes too, until pruneManifests says otherwise", async () => {
  expect(await fleet.stack.set(manifests([configMap("app"), job("setup:1")])).previewAndUp()).toContain(
    "keeps Namespace team, which is no longer in the config",
  );
  await fleet.up({ kubernetesVersion: "1.36.2" });
  expect([await namespacePhase(), await proxyImage()]).toEqual(["Active", "registry.k8s.io/kube-proxy:v1.36.2"]);
  expect(await fleet.stack.set({ pruneManifests: true }).previewAndUp()).toContain("will PRUNE Namespace team");
  expect(await namespacePhase()).toBe("Terminating");
  await fleet.stack.previewsNoChange();
});

test("nothing is pruned while a download fails, and no prune comes unannounced", async () => {
  const node = fleet.machines["cp-1"];
  node.inject({ failDownload: [NEW_URL] });
  fleet.stack.set({ ...manifests([configMap("app"), job("setup:1")], NEW_URL), timeout: "5s" });
  expect(await fleet.stack.preview()).toContain(`may PRUNE the manifests at ${OLD_URL}`);
  expect(await fleet.stack.up()).toContain(`it has not rendered ${NEW_URL}`);
  expect([await valueOf("old"), await valueOf("new")]).toEqual(["1", undefined]);

  node.heal();
  expect(await fleet.stack.set({ timeout: "180s" }).previewAndUp()).toContain("will PRUNE ConfigMap default/old");
  expect([await valueOf("old"), await valueOf("new")]).toEqual([undefined, "1"]);
  await fleet.stack.previewsNoChange();
});

test("a kube-proxy that does not roll out fails every up, and reverting the program brings the old one back", async () => {
  /** Plays the DaemonSet's controller. */
  const rollOut = async () => {
    const counts = { desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1, numberReady: 1 };
    const observedGeneration = (await api.find(PROXY)).metadata.generation;
    await api.patch(`${PROXY}/status`, { status: { ...counts, observedGeneration } });
  };
  await rollOut();
  const failure = "DaemonSet kube-system/kube-proxy did not roll out";
  expect(await fleet.stack.set({ kubernetesVersion: "1.36.3", timeout: "5s" }).upFails()).toContain(failure);
  expect(await fleet.stack.upFails()).toContain(failure);

  const reverting = fleet.stack.set({ kubernetesVersion: "1.36.2", timeout: "180s" }).up();
  await expect.poll(proxyImage, EVENTUALLY).toBe("registry.k8s.io/kube-proxy:v1.36.2");
  await rollOut();
  await reverting;
  await fleet.stack.previewsNoChange();
});

test("objects of an API that the next Kubernetes removes stop the upgrade before any change", async () => {
  // This server's release never had the API, so that one answer is made up.
  const { list } = KubernetesClient.prototype;
  const spy = vi.spyOn(KubernetesClient.prototype, "list").mockImplementation(async function (path, options) {
    return path.endsWith("/podgroups")
      ? { items: [{ metadata: { name: "training" } }] }
      : list.call(this, path, options);
  });
  onTestFinished(() => spy.mockRestore());
  const { output, events } = await fleet.upFails({ kubernetesVersion: "1.37.0" });
  expect([output, events]).toEqual([expect.stringMatching(/1\.37 removes podgroups .* still has .*training/), []]);
});

test("before Talos 1.13, which keeps no inventory, the preview says that it cannot prune", async () => {
  const inlineManifests = [{ name: "app", contents: JSON.stringify(configMap("app")) }];
  const { stack } = await Fleet.running(["cp-1"], { kubernetes: true, controlplane: { cluster: { inlineManifests } } });
  const preview = await stack.set({ controlplane: undefined, pruneManifests: true }).preview();
  expect(preview).toMatch(/keeps ConfigMap default\/app, .* only from 1\.13, so delete it with kubectl/);
  expect(preview).not.toContain("PRUNE");
});
