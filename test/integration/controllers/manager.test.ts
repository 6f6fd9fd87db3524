import * as pulumi from "@pulumi/pulumi";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { CloudControllerManager } from "../../../sdk/kubernetes";
import { declaredBy } from "../../support/declared";
import { EVENTUALLY, useKubernetes } from "../../support/kubernetes";
import { run } from "../../support/run";

const cluster = useKubernetes();
const NAME = "talos-cloud-controller-manager";

const declare = async (args, options) =>
  (await declaredBy(() => void new CloudControllerManager("ccm", args), options)).objects;
const podOf = (objects) => objects.find(({ spec }) => spec?.template).spec.template;
const read = async (kind) => JSON.parse(await cluster.kubectl(["-n", "kube-system", "get", kind, NAME, "-o", "json"]));

async function may(resourceAttributes) {
  const body = { spec: { user: `system:serviceaccount:kube-system:${NAME}`, resourceAttributes } };
  const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
  return (await cluster.admin.request("POST", path, { body })).status.allowed;
}
const approve = { group: "certificates.k8s.io", resource: "signers", verb: "approve" };

// Talos installs this definition once the machine config allows access to its API.
beforeAll(async () => {
  const roles = { type: "object", properties: { roles: { type: "array", items: { type: "string" } } } };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec: roles } } };
  await cluster.apply([
    {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: "serviceaccounts.talos.dev" },
      spec: {
        group: "talos.dev",
        scope: "Namespaced",
        names: { kind: "ServiceAccount", plural: "serviceaccounts" },
        versions: [{ name: "v1alpha1", served: true, storage: true, schema }],
      },
    },
  ]);
  await cluster.kubectl(["wait", "--for=condition=Established", "--timeout=2m", "crd/serviceaccounts.talos.dev"]);
});

test("by default, the API server takes a pinned Deployment whose account may approve kubelets' certificates", async () => {
  await cluster.apply(await declare());
  const { containers, volumes, hostNetwork } = (await read("deployment")).spec.template.spec;
  expect(containers[0].image).toMatch(/^ghcr.io\/siderolabs\/talos-cloud-controller-manager:v\d+\.\d+\.\d+$/);
  expect(containers[0].args).toContain("--controllers=cloud-node,node-csr-approval");
  expect(hostNetwork).toBeUndefined();
  const account = await cluster.admin.find(
    `/apis/talos.dev/v1alpha1/namespaces/kube-system/serviceaccounts/${volumes[1].secret.secretName}`,
  );
  expect(account.spec.roles).toEqual(["os:reader"]);

  await expect.poll(() => may({ ...approve, name: "kubernetes.io/kubelet-serving" }), EVENTUALLY).toBe(true);
  expect(await may({ ...approve, name: "kubernetes.io/kube-apiserver-client" })).toBe(false);
  expect(await may({ resource: "nodes", subresource: "status", verb: "patch" })).toBe(true);
  expect(await may({ resource: "nodes", verb: "delete" })).toBe(false);
});

test("before a CNI, it takes a DaemonSet on the host's network, with the chosen controllers and config", async () => {
  const labels = { "example.com/on": "true", "example.com/zone": "{{ .Zone }}" };
  const objects = await declare({
    beforeCni: true,
    apiServerPort: 7443,
    controllers: ["cloud-node", "node-ipam"],
    cidrAllocatorType: "CloudAllocator",
    clusterCidr: [pulumi.output("10.244.0.0/16"), "fd00::/64"],
    cloudConfig: { global: { clusterName: pulumi.output("prod") }, transformations: [{ labels }] },
  });
  await cluster.apply(objects);
  const pod = (await read("daemonset")).spec.template.spec;
  expect(pod).toMatchObject({
    hostNetwork: true,
    tolerations: expect.arrayContaining([expect.objectContaining({ key: "node.kubernetes.io/not-ready" })]),
  });
  expect(pod.containers[0].env).toContainEqual({ name: "KUBERNETES_SERVICE_PORT", value: "7443" });
  expect(pod.containers[0].args.filter((arg) => /controllers|cidr/.test(arg))).toEqual([
    "--controllers=cloud-node,node-ipam-controller",
    "--allocate-node-cidrs",
    "--cidr-allocator-type=CloudAllocator",
    "--cluster-cidr=10.244.0.0/16,fd00::/64",
  ]);
  expect(parse((await read("configmap")).data["ccm-config.yaml"])).toEqual({
    global: { clusterName: "prod" },
    transformations: [{ labels }],
  });
  await expect.poll(() => may({ ...approve, name: "kubernetes.io/kubelet-serving" }), EVENTUALLY).toBe(false);
});

test("a changed config changes the pods, and the same config in another form does not", async () => {
  const typed = podOf(await declare({ cloudConfig: { global: { clusterName: "a" } } }));
  expect(podOf(await declare({ cloudConfig: "global: { clusterName: a } # same" }))).toEqual(typed);
  expect(podOf(await declare({ cloudConfig: { global: { clusterName: "b" } } }))).not.toEqual(typed);
});

test("a preview names the objects although a value is unknown", async () => {
  const objects = await declare(
    { cloudConfig: { global: { clusterName: pulumi.output(pulumi.unknown) } } },
    { preview: true },
  );
  const { metadata, data } = objects.find(({ kind }) => kind === "ConfigMap");
  expect([metadata.name, pulumi.isUnknown(data)]).toEqual([NAME, true]);
});

test("bad arguments fail a preview, also beside unknown ones, and nothing is declared", async () => {
  const script = `const pulumi = require("@pulumi/pulumi");
    const { CloudControllerManager } = require("pulumi-talos-fleet/kubernetes");
    const seen = new Set();
    process.on("unhandledRejection", (error) => seen.add(error.message));
    process.on("exit", () => console.log(JSON.stringify([...seen].sort())));
    const newResource = ({ type }) => (seen.add(type), { id: "id", state: {} });
    pulumi.runtime.setMocks({ newResource }, "project", "stack", true).then(() => {
      new CloudControllerManager("a", { controllers: ["route"], image: pulumi.output(pulumi.unknown) });
      new CloudControllerManager("b", { beforeCni: true, replicas: 2 });
      new CloudControllerManager("c", { controler: [] });
    });`;
  expect(JSON.parse((await run(process.execPath, ["-e", script])).stdout)).toEqual([
    'controler: there is no such key. Fix: did you mean "controllers"?',
    expect.stringMatching(/^controllers: "route" is not supported/),
    "replicas: has no effect with beforeCni",
    "talos-fleet:kubernetes:CloudControllerManager",
  ]);
});

test("the manager listens outside Linux's ephemeral ports, which its node's own connections take", async () => {
  const { objects } = await declaredBy(() => void new CloudControllerManager("ccm", { beforeCni: true }));
  const [{ args, ports }] = objects.find(({ kind }) => kind === "DaemonSet").spec.template.spec.containers;
  expect([args, ports[0].containerPort]).toEqual([expect.arrayContaining(["--secure-port=10458"]), 10458]);
});
