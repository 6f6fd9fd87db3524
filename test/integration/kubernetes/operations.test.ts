import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { Readable } from "node:stream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  checkApiReady,
  connectKubernetes,
  cordon,
  deleteNode,
  drain,
  findNode,
  findRemovedApis,
  gateObstacle,
  planDrain,
  planManifests,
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

async function startPod(name, nodeName, metadata = {}, spec = {}) {
  const body = { metadata: { name, ...metadata }, spec: { nodeName, containers: containers(), ...spec } };
  await cluster.admin.request("POST", PODS, { body });
  await expect.poll(async () => (await cluster.admin.find(`${PODS}/${name}`)).status.phase, EVENTUALLY).toBe("Running");
}

async function podsOn(node) {
  const { items } = await cluster.admin.list(PODS, { query: { fieldSelector: `spec.nodeName=${node}` } });
  return items.map((pod) => pod.metadata.name);
}

/** A budget over the pods labelled `app`. Returns the function that plays the disruption controller. */
async function budget(app, selector = { matchLabels: { app } }) {
  const path = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
  const body = { metadata: { name: app }, spec: { minAvailable: 1, selector } };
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
    const onWait = vi.fn().mockImplementationOnce(() => allow(1));
    await drain(cluster.admin, "guarded", { ...PATIENT, onWait });
    expect(onWait.mock.calls[0]).toEqual([expect.stringMatching(/^pod default\/db-0: .*disruption budget db needs/)]);
    expect(await podsOn("guarded")).toEqual([]);
  });

  test("fails at once, before the cordon, for a pod under two budgets", async () => {
    await register("twice-guarded");
    await startPod("queue-0", "twice-guarded", { labels: { app: "queue", tier: "data" } });
    await budget("queue");
    await budget("data", { matchExpressions: [{ key: "tier", operator: "In", values: ["data"] }] });
    const tiers = [{ key: "tier", operator: "Exists" }];
    await budget("rest", { matchExpressions: [...tiers, { key: "tier", operator: "NotIn", values: ["data"] }] });
    await expect(drain(cluster.admin, "twice-guarded", PATIENT)).rejects.toThrow(
      "Node twice-guarded cannot be drained: pod default/queue-0 is under the disruption budgets data and queue,",
    );
    expect((await findNode(cluster.admin, "twice-guarded")).cordonedBy).toBeUndefined();
  });

  test("says what it would destroy, and destroys none of it where the options forbid that", async () => {
    await register("mixed");
    const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "r", uid: "2", controller: true }];
    await Promise.all([
      startPod("bare", "mixed"),
      startPod("cache", "mixed", { ownerReferences }, { volumes: [{ name: "scratch", emptyDir: {} }] }),
      startPod("web", "mixed", { ownerReferences }),
    ]);
    expect(await planDrain(cluster.admin, "mixed")).toEqual({
      evicts: ["default/bare", "default/cache", "default/web"],
      destroys: [
        "pod default/bare, which no controller will make again",
        "the emptyDir data of pod default/cache (scratch)",
      ],
      refusals: [],
    });
    const drainWith = (options) => drain(cluster.admin, "mixed", { ...PATIENT, ...options });
    await expect(drainWith({ barePods: "refuse" })).rejects.toThrow("pod default/bare has no controller");
    await expect(drainWith({ emptyDirData: "refuse" })).rejects.toThrow("default/cache (scratch) would be lost");
    expect(await podsOn("mixed")).toEqual(["bare", "cache", "web"]);
    await drainWith({ barePods: "leave" });
    expect(await podsOn("mixed")).toEqual(["bare"]);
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
  /** Had the plan written anything, the sync would find less to do. */
  async function planThenSync(objects, options) {
    const plan = await planManifests(cluster.admin, objects, { inventory, ...options });
    expect(await sync(objects, options)).toEqual(plan);
    return plan;
  }
  const PRUNE = { prune: true, missing: [] };

  test("what is missing is created, namespaces first, and a second run changes nothing", async () => {
    expect(await planThenSync([...manifests("proxy:1"), role])).toEqual([
      { object: `Namespace ${namespace}`, action: "created" },
      { object: `ClusterRole system:${namespace}`, action: "created" },
      { object: `DaemonSet ${namespace}/proxy`, action: "created" },
    ]);
    expect(await planThenSync([...manifests("proxy:1"), role])).toEqual([]);
  });

  test("a changed image is written, whoever set the old one", async () => {
    await cluster.kubectl(["-n", namespace, "set", "image", "daemonset/proxy", "main=proxy:edited"]);
    expect(await planThenSync([...manifests("proxy:2"), role])).toEqual([
      { object: `DaemonSet ${namespace}/proxy`, action: "updated" },
    ]);
    expect((await cluster.admin.find(PROXY)).spec.template.spec.containers[0].image).toBe("proxy:2");
  });

  test("what the manifests dropped is pruned only on request, and only when none is missing", async () => {
    const object = `ClusterRole system:${namespace}`;
    const only = (change) => (inventory ? [change] : []);
    const kept = (reason, name = object) =>
      only({ object: name, action: "kept", reason: expect.stringMatching(reason) });
    expect(await planThenSync([], PRUNE)).toEqual([]);
    expect(await planThenSync(manifests("proxy:2"))).toEqual(kept("pruneManifests"));
    const missing = ["https://example.com/rbac.yaml"];
    expect(await planThenSync(manifests("proxy:2"), { prune: true, missing })).toEqual(kept(missing[0]));
    const path = `/apis/rbac.authorization.k8s.io/v1/clusterroles/system:${namespace}`;
    expect(await cluster.admin.find(path)).toBeDefined();

    expect(await planThenSync(manifests("proxy:2"), PRUNE)).toEqual(only({ object, action: "pruned" }));
    expect((await cluster.admin.find(path)) === undefined).toBe(inventory);
    const withoutNamespace = manifests("proxy:2").slice(0, 1);
    expect(await planThenSync(withoutNamespace, PRUNE)).toEqual(kept("would delete objects", `Namespace ${namespace}`));
  });

  test("a Job that exists fails nothing, changed or not", async () => {
    const withJob = (image) => [
      ...manifests("proxy:2"),
      {
        apiVersion: "batch/v1",
        kind: "Job",
        metadata: { name: "install", namespace },
        spec: { template: { spec: { restartPolicy: "Never", containers: containers(image) } } },
      },
    ];
    const object = `Job ${namespace}/install`;
    expect(await planThenSync(withJob("job:1"))).toEqual([{ object, action: "created" }]);
    expect(await planThenSync(withJob("job:1"))).toEqual([]);
    expect(await planThenSync(withJob("job:2"))).toEqual([
      { object, action: "kept", reason: expect.stringContaining("another name") },
    ]);
    await sync(manifests("proxy:2"), PRUNE);
  });

  test("a changed annotation in Kubernetes's own domain is a change, and a refused one fails the plan", async () => {
    const withClass = (isDefault, provisioner = "example.com/a") => [
      ...manifests("proxy:2"),
      {
        apiVersion: "storage.k8s.io/v1",
        kind: "StorageClass",
        metadata: { name: namespace, annotations: { "storageclass.kubernetes.io/is-default-class": isDefault } },
        provisioner,
      },
    ];
    await sync(withClass("true"));
    expect(await planThenSync(withClass("false"))).toEqual([
      { object: `StorageClass ${namespace}`, action: "updated" },
    ]);
    await expect(planManifests(cluster.admin, withClass("false", "example.com/b"), { inventory })).rejects.toThrow(
      "provisioner",
    );
    await sync(manifests("proxy:2"), PRUNE);
  });

  test("a healthy workload that does not roll out fails every run until it has", async () => {
    const becomeHealthy = async () => {
      const observedGeneration = (await cluster.admin.find(PROXY)).metadata.generation;
      const counts = { desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1 };
      await cluster.admin.patch(`${PROXY}/status`, { status: { observedGeneration, ...counts } });
    };
    const upgrade = () => sync(manifests("proxy:3"), { timeoutMs: 100 });
    await becomeHealthy();
    await expect(upgrade()).rejects.toThrow(`${namespace}/proxy did not roll out`);
    await expect(upgrade()).rejects.toThrow(`${namespace}/proxy did not roll out`);
    await becomeHealthy();
    expect(await upgrade()).toEqual([]);
    await cluster.admin.patch(`${PROXY}/status`, { status: { numberAvailable: 0 } });
    expect(await upgrade()).toEqual([]);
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

/** Defines a kind whose objects may hold anything, and makes one. */
async function customObject(apiVersion, kind, name, fields) {
  const [[group, version], plural] = [apiVersion.split("/"), `${kind.toLowerCase()}s`];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const definition = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
  const objects = [{ apiVersion, kind, metadata: { name, namespace: "default" }, ...fields }, definition];
  const plan = await planManifests(cluster.admin, objects, { inventory: false });
  expect(await syncManifests(cluster.admin, objects, { ...PATIENT, inventory: false })).toEqual(plan);
}

test("a gate says why it does not hold", async () => {
  const gate = { apiVersion: "ceph.example.com/v1", kind: "CephCluster", name: "main", until: "true" };
  const why = (fields) => gateObstacle(cluster.admin, { ...gate, ...fields });
  expect(await why()).toMatch("does not serve CephCluster in ceph.example.com/v1");
  const conditions = [{ type: "Ready", status: "True" }];
  await customObject(gate.apiVersion, gate.kind, "main", { status: { health: "HEALTH_WARN", osds: 3, conditions } });

  expect(await why({ name: "other" })).toBe("the gate on CephCluster default/other: the object does not exist");
  expect(await why({ until: "status.health == 'HEALTH_OK' && self.status.osds > 2" })).toBe(
    "the gate on CephCluster default/main: `status.health == 'HEALTH_OK' && self.status.osds > 2` is false: " +
      'status.health is "HEALTH_WARN", self.status.osds is 3',
  );
  expect(await why({ until: "status.phase == 'Ready'" })).toMatch(/cannot be evaluated.*status.phase is not set$/);
  expect(await why({ until: "spec.size == 1" })).toMatch(/cannot be evaluated.*spec/);
  expect(await why({ until: "status.health" })).toMatch("neither true nor false");
  await expect(why({ until: "status.health ==" })).rejects.toThrow("not a valid CEL expression");
  for (const until of [
    "object.status.osds - 1 == 2",
    "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')",
    "status.health in ['HEALTH_OK', 'HEALTH_WARN'] && !has(status.error)",
    "status.?missing.orValue(0) == 0",
  ]) {
    expect(await why({ until }), until).toBeUndefined();
  }
});

test("a gate on a Secret shows none of its values", async () => {
  const body = { metadata: { name: "gated" }, data: { token: "aHVzaA==" } };
  await cluster.admin.request("POST", "/api/v1/namespaces/default/secrets", { body });
  const gate = { apiVersion: "v1", kind: "Secret", name: "gated", until: "data.token == ''" };
  expect(await gateObstacle(cluster.admin, gate)).toBe("the gate on Secret default/gated: `data.token == ''` is false");
});

describe("removed APIs", () => {
  const release = (minor) => ({ major: 1, minor });

  /** This server's release has no API that is due to go, so `bodyOf(url)` answers for one that has. */
  async function olderServer(bodyOf) {
    const text = await cluster.intercepted("anyone", ({ url }) => {
      const headers = { "content-type": url.startsWith("/metrics") ? "text/plain" : "application/json" };
      return Object.assign(Readable.from([bodyOf(url)]), { statusCode: 200, headers });
    });
    const client = await connectKubernetes({ text });
    onTestFinished(() => client.close());
    return client;
  }

  test("objects of one stop only the upgrade that removes it", async () => {
    expect(await findRemovedApis(cluster.admin, release(24), release(37))).toEqual({ refusals: [], warnings: [] });
    const items = [{ metadata: { name: "training", namespace: "default" } }];
    const client = await olderServer((url) =>
      JSON.stringify({ metadata: {}, items: /podgroups/.test(url) ? items : [] }),
    );
    const find = (from, to) => findRemovedApis(client, release(from), release(to));
    expect((await find(36, 37)).refusals).toEqual([
      "Kubernetes 1.37 removes podgroups (scheduling.k8s.io/v1alpha2), and the cluster still has default/training. " +
        "Delete them first",
    ]);
    expect([(await find(35, 36)).refusals, (await find(37, 38)).refusals]).toEqual([[], []]);
  });

  test("calls to one get a warning", async () => {
    await cluster.admin.list("/api/v1/endpoints");
    const metrics = await cluster.admin.request("GET", "/metrics");
    const client = await olderServer(() => metrics.replaceAll('removed_release=""', 'removed_release="1.35"'));
    expect((await findRemovedApis(client, release(34), release(35))).warnings).toEqual([
      "Kubernetes 1.35 removes endpoints (v1), which some client still calls",
    ]);
    expect((await findRemovedApis(client, release(33), release(34))).warnings).toEqual([]);
  });
});

test("the API server is reached through HTTPS_PROXY", async () => {
  const tunnels = [];
  const proxy = http.createServer().on("connect", (request, socket) => {
    tunnels.push(request.url);
    const upstream = net.connect(Number(new URL(cluster.api.url).port), "127.0.0.1");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.on("error", () => upstream.destroy()).pipe(upstream);
    upstream.on("error", () => socket.destroy()).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void (proxy.close(), vi.unstubAllEnvs()));
  vi.stubEnv("HTTPS_PROXY", `127.0.0.1:${proxy.address().port}`);
  vi.stubEnv("NO_PROXY", "example.com");
  // Only the proxy is told this name.
  const text = cluster.api.kubeconfig.replace(/^( *)server: .*/m, "$&\n$1tls-server-name: localhost");
  await checkApiReady(await connectKubernetes({ text }, { server: "https://kubernetes.invalid:6443" }));
  expect(tunnels).toEqual(["kubernetes.invalid:6443"]);
});
