import { describe, expect, test } from "vitest";
import {
  checkApiReady,
  connectKubernetes,
  cordon,
  deleteNode,
  drain,
  findNode,
  syncManifests,
  uncordon,
} from "../../../provider/clients/kubernetes";
import { EVENTUALLY, useKubernetes } from "../../support/kubernetes";

const cluster = useKubernetes();
const PATIENT = { timeoutMs: 120_000 };
const PODS = "/api/v1/namespaces/default/pods";
const containers = (image = "app:1") => [{ name: "main", image }];

async function register(name, fields = {}) {
  await cluster.kubelets.report({ name, kubeletVersion: "v1.34.1", addresses: ["192.0.2.1"], ...fields });
  return findNode(cluster.admin, name);
}

async function startPod(name, nodeName, metadata = {}) {
  const body = { metadata: { name, ...metadata }, spec: { nodeName, containers: containers() } };
  await cluster.admin.request("POST", PODS, { body });
  await expect.poll(async () => (await cluster.admin.find(`${PODS}/${name}`)).status.phase, EVENTUALLY).toBe("Running");
}

async function podsOn(node) {
  const { items } = await cluster.admin.list(PODS, { query: { fieldSelector: `spec.nodeName=${node}` } });
  return items.map((pod) => pod.metadata.name);
}

/** A budget over the pods labelled `app`. Returns the function that plays the disruption controller. */
async function budget(app) {
  const path = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
  const body = { metadata: { name: app }, spec: { minAvailable: 1, selector: { matchLabels: { app } } } };
  await cluster.admin.request("POST", path, { body });
  const allow = (count) =>
    cluster.admin.patch(`${path}/${app}/status`, {
      status: { observedGeneration: 1, disruptionsAllowed: count, currentHealthy: 1 + count, desiredHealthy: 1 },
    });
  await allow(0);
  return allow;
}

test("a running API server is ready", async () => {
  await expect(checkApiReady(cluster.admin)).resolves.toBeUndefined();
});

test("a Node is found with readiness, kubelet version and machine identity", async () => {
  await register("listed", { ready: false, systemUUID: "AB-12", controlPlane: true });
  expect(await findNode(cluster.admin, "listed")).toMatchObject({
    ready: false,
    message: expect.stringContaining("cni plugin"),
    kubeletVersion: "v1.34.1",
    systemUUID: "ab-12",
    controlPlane: true,
  });
});

describe("cordon", () => {
  const state = async (name) => (await findNode(cluster.admin, name)).cordonedBy;

  test("ours is undone by a later run", async () => {
    await register("ours");
    await cordon(cluster.admin, "ours");
    await cordon(cluster.admin, "ours");
    expect(await state("ours")).toBe("us");
    const later = await connectKubernetes({ text: cluster.api.kubeconfig });
    await uncordon(later, "ours").finally(() => later.close());
    expect(await state("ours")).toBeUndefined();
  });

  test("an admin's own is kept", async () => {
    await register("theirs");
    await cluster.kubectl(["cordon", "theirs"]);
    await cordon(cluster.admin, "theirs");
    await uncordon(cluster.admin, "theirs");
    expect(await state("theirs")).toBe("other");
  });

  test("an admin's is kept also when it follows one of ours that they undid", async () => {
    await register("both");
    await cordon(cluster.admin, "both");
    await cluster.kubectl(["uncordon", "both"]);
    await cluster.kubectl(["cordon", "both"]);
    await uncordon(cluster.admin, "both");
    expect(await state("both")).toBe("other");
  });
});

describe("drain", () => {
  test("evicts all but DaemonSet and mirror pods, on this Node only", async () => {
    await Promise.all([register("full"), register("neighbour")]);
    const daemonSet = { apiVersion: "apps/v1", kind: "DaemonSet", name: "d", uid: "1", controller: true };
    await Promise.all([
      startPod("app", "full"),
      startPod("daemon", "full", { ownerReferences: [daemonSet] }),
      startPod("static", "full", { annotations: { "kubernetes.io/config.mirror": "x" } }),
      startPod("other", "neighbour"),
    ]);
    await drain(cluster.admin, "full", PATIENT);
    expect([await podsOn("full"), await podsOn("neighbour")]).toEqual([["daemon", "static"], ["other"]]);
    expect(await findNode(cluster.admin, "full")).toMatchObject({ cordonedBy: "us" });
  });

  test("never overrides a disruption budget, names the pod, and goes on once the budget allows", async () => {
    await register("guarded");
    await startPod("db-0", "guarded", { labels: { app: "db" } });
    const allow = await budget("db");
    await expect(drain(cluster.admin, "guarded", { timeoutMs: 300 })).rejects.toThrow(
      /^Node guarded was not drained within 0.3s: pod default\/db-0: .*disruption budget db needs 1 healthy/,
    );
    expect(await podsOn("guarded")).toEqual(["db-0"]);
    await Promise.all([drain(cluster.admin, "guarded", PATIENT), allow(1)]);
    expect(await podsOn("guarded")).toEqual([]);
  });

  test("does not wait for pods that no kubelet will end", async () => {
    await register("dead");
    await startPod("stranded", "dead");
    await cluster.kubelets.silence("dead");
    await drain(cluster.admin, "dead", PATIENT);
    expect((await cluster.admin.find(`${PODS}/stranded`)).metadata.deletionTimestamp).toBeDefined();
  });

  test("of a Node that does not exist succeeds, and makes none", async () => {
    await drain(cluster.admin, "absent", PATIENT);
    expect(await findNode(cluster.admin, "absent")).toBeUndefined();
  });
});

test("deleting a Node spares one that has registered under its name since", async () => {
  const first = await register("twice");
  expect([await deleteNode(cluster.admin, first), await deleteNode(cluster.admin, first)]).toEqual([true, false]);
  const second = await register("twice");
  expect(await deleteNode(cluster.admin, first)).toBe(false);
  expect(await findNode(cluster.admin, "twice")).toEqual(second);
});

describe.each([false, true])("bootstrap manifests, with inventory %s", (inventory) => {
  const namespace = `sync-${inventory}`;
  const PROXY = `/apis/apps/v1/namespaces/${namespace}/daemonsets/proxy`;
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: `system:${namespace}`, namespace: "ignored" },
  };
  const labels = { app: "proxy" };
  const manifests = (image) => [
    {
      apiVersion: "apps/v1",
      kind: "DaemonSet",
      metadata: { name: "proxy", namespace },
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: containers(image) } },
      },
    },
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
  ];
  const sync = (objects, options) => syncManifests(cluster.admin, objects, { ...PATIENT, inventory, ...options });

  test("what is missing is created, namespaces first, and a second run changes nothing", async () => {
    expect(await sync([...manifests("proxy:1"), role])).toEqual([
      { object: `Namespace ${namespace}`, action: "created" },
      { object: `ClusterRole system:${namespace}`, action: "created" },
      { object: `DaemonSet ${namespace}/proxy`, action: "created" },
    ]);
    expect(await sync([...manifests("proxy:1"), role])).toEqual([]);
  });

  test("a changed image is written, whoever set the old one", async () => {
    await cluster.kubectl(["-n", namespace, "set", "image", "daemonset/proxy", "main=proxy:edited"]);
    expect(await sync([...manifests("proxy:2"), role])).toEqual([
      { object: `DaemonSet ${namespace}/proxy`, action: "updated" },
    ]);
    expect((await cluster.admin.find(PROXY)).spec.template.spec.containers[0].image).toBe("proxy:2");
  });

  test("only the inventory deletes what the manifests dropped, and never for an empty list", async () => {
    expect(await sync([])).toEqual([]);
    const deleted = [{ object: `ClusterRole system:${namespace}`, action: "deleted" }];
    expect(await sync(manifests("proxy:2"))).toEqual(inventory ? deleted : []);
  });

  test("a healthy workload that does not roll out is named", async () => {
    const observedGeneration = (await cluster.admin.find(PROXY)).metadata.generation;
    const counts = { desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1 };
    await cluster.admin.patch(`${PROXY}/status`, { status: { observedGeneration, ...counts } });
    await expect(sync(manifests("proxy:3"), { timeoutMs: 300 })).rejects.toThrow(`${namespace}/proxy did not roll out`);
  });

  test("a refused Secret's data stays out of the error", async () => {
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, stringData: { token: 987654321 } };
    const error = await sync([secret], { timeoutMs: 0 }).catch((error) => error);
    expect(error.message).toContain("/secrets");
    expect(error.message).not.toContain("987654321");
  });
});

test("the inventory has Talos's keys, and an object of another inventory is not taken over", async () => {
  const path = "/api/v1/namespaces/kube-system/configmaps/talos-bootstrap-manifests-inventory";
  const keys = Object.keys((await cluster.admin.find(path)).data);
  expect(keys).toEqual(["_sync-true__Namespace", "sync-true_proxy_apps_DaemonSet"]);

  const config = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "theirs" } };
  const annotations = { "config.k8s.io/owning-inventory": "flux" };
  await cluster.apply([{ ...config, metadata: { ...config.metadata, annotations } }]);
  await expect(syncManifests(cluster.admin, [config], { ...PATIENT, inventory: true })).rejects.toThrow('"flux"');
});
