import { X509Certificate } from "node:crypto";
import { Secret } from "@pulumi/kubernetes/core/v1";
import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ClusterSecrets } from "../../../sdk";
import { renderConfig } from "../../../sdk/config";
import { ClusterApiBootstrap } from "../../../sdk/kubernetes";
import { declaredBy } from "../../support/declared";
import { documentsOf, simulate } from "../../support/e2e";
import { useKubernetes } from "../../support/kubernetes";
import { mustRun, scratch } from "../../support/run";
import { talosctlRefusal } from "../../support/talosctl";
import { bootstrap, byName, GROVE, owner, talosctlSecrets } from "../../support/cluster-api";

const cluster = useKubernetes();

test("the API server takes the Secrets, and what it gives back configures a node and reaches it", async () => {
  const simulator = await simulate({ nodes: 1, osVersion: "v1.12.6" });
  const [node] = simulator.nodes;
  const install = { configPatches: [{ op: "add", path: "/machine/install/disk", value: "/dev/sda" }] };
  const { objects, result } = await bootstrap({
    namespace: "default",
    controlPlaneEndpoint: { host: "127.0.0.1", port: 1 },
    machines: {
      elm: owner("controlplane", { ...install, hostname: { source: "MachineName" } }, { addresses: [node.address] }),
      oak: owner("worker", install, { addresses: ["192.0.2.9"] }),
    },
    machineDeployments: { general: owner("worker", { ...install, talosVersion: "v1.11" }) },
    machinePools: { spot: owner("join", install) },
  });
  await cluster.apply(objects);
  const selector = "--selector=cluster.x-k8s.io/cluster-name=grove";
  const { items } = JSON.parse(await cluster.kubectl(["get", "secrets", selector, "-o", "json"]));
  const stored = byName(items);

  expect(Object.fromEntries(Object.entries(stored).map(([name, data]) => [name, Object.keys(data)]))).toEqual({
    "elm-bootstrap-data": ["value"],
    "oak-bootstrap-data": ["value"],
    "general-bootstrap-data": ["value"],
    "spot-bootstrap-data": ["value"],
    "grove-talos": ["bundle"],
    "grove-ca": ["tls.crt", "tls.key"],
    "grove-talosconfig": ["talosconfig"],
    "grove-kubeconfig": ["value"],
  });
  // A Secret's type cannot change, so the kubeconfig has that of the one which Cluster API would make.
  const typed = items.filter(({ type }) => type !== "Opaque").map(({ metadata, type }) => [metadata.name, type]);
  expect(typed).toEqual([["grove-kubeconfig", "cluster.x-k8s.io/secret"]]);
  expect(parse(stored["grove-kubeconfig"].value).clusters[0].cluster).toEqual({
    server: "https://127.0.0.1:1",
    "certificate-authority-data": btoa(stored["grove-ca"]["tls.crt"]),
  });
  const yearsOf = (kubeconfig) => {
    const { validTo } = new X509Certificate(atob(parse(kubeconfig).users[0].user["client-certificate-data"]));
    return Math.round((Date.parse(validTo) - Date.now()) / (365 * 86_400_000));
  };
  expect(yearsOf(stored["grove-kubeconfig"].value)).toBe(10);
  for (const { dataSecretName, data, conditions } of Object.values({
    ...result.machines,
    ...result.machineDeployments,
    ...result.machinePools,
  })) {
    expect(stored[dataSecretName].value).toBe(data);
    expect(await talosctlRefusal(data)).toBeUndefined();
    expect(conditions.map(({ type, status }) => `${type}=${status}`)).toEqual([
      "Ready=True",
      "DataSecretAvailable=True",
      "ClientConfigAvailable=True",
    ]);
  }
  const { k8s } = parse(stored["grove-talos"].bundle).certs;
  expect(stored["grove-ca"]).toEqual({ "tls.crt": atob(k8s.crt), "tls.key": atob(k8s.key) });

  const cwd = scratch({
    config: stored["elm-bootstrap-data"].value,
    talosconfig: stored["grove-talosconfig"].talosconfig,
  });
  await mustRun("talosctl", ["apply-config", "--insecure", "-n", node.address, "-f", "config"], { cwd });
  await simulator.settled();
  const ask = ["--talosconfig=talosconfig", "-n", node.address, "get", "hostname", "--output=yaml"];
  expect((await mustRun("talosctl", ask, { cwd })).stdout).toContain("hostname: elm");
});

test.each(["v1.8", "v1.11", "v1.12"])(
  "on contract %s, the data is what talosctl generates without an installer",
  async (talosVersion) => {
    const { file, current } = await talosctlSecrets();
    const version = talosVersion === "v1.8" ? "1.31.1" : "1.34.1";
    const clusterNetwork = {
      serviceDomain: "grove.test",
      pods: { cidrBlocks: ["fd00:1::/56"] },
      services: { cidrBlocks: ["fd00:2::/112"] },
    };
    const { secrets } = await bootstrap({
      existing: current,
      controlPlaneEndpoint: { host: "2001:db8::1", port: 443 },
      clusterNetwork,
      machines: {
        controlplane: owner("controlplane", { talosVersion }, { version }),
        worker: owner("worker", { talosVersion }, { version }),
      },
    });
    const subnets = JSON.stringify({
      cluster: { network: { podSubnets: ["fd00:1::/56"], serviceSubnets: ["fd00:2::/112"] } },
    });
    for (const type of ["controlplane", "worker"]) {
      const { stdout } = await mustRun("talosctl", [
        ...["gen", "config", "grove", "https://[2001:db8::1]:443", "--output=-", `--output-types=${type}`],
        ...[`--with-secrets=${file}`, `--talos-version=${talosVersion}`, `--kubernetes-version=${version}`],
        ...["--with-docs=false", "--with-examples=false"],
        ...["--install-disk=", "--install-image=", "--dns-domain=grove.test", `--config-patch=${subnets}`],
      ]);
      expect(documentsOf(secrets[`${type}-bootstrap-data`].value)).toEqual(documentsOf(stdout));
    }
  },
);

test("the talosconfig's endpoints are the control planes' IPs, each once and sorted", async () => {
  const addresses = (ip) => [
    { type: "Hostname", address: "name" },
    { type: "InternalIP", address: ip },
    { type: "ExternalIP", address: "2001:db8::7" },
    { type: "ExternalDNS", address: "name.example.com" },
  ];
  const { secrets } = await bootstrap({
    existing: (await talosctlSecrets()).current,
    machines: {
      b: owner("controlplane", {}, { addresses: pulumi.output(addresses("10.0.0.2")) }),
      a: owner("init", {}, { addresses: addresses(pulumi.output("10.0.0.10")) }),
      pending: owner("controlplane"),
      w: owner("worker", {}, { addresses: addresses("10.0.0.3") }),
    },
  });
  const { context, contexts } = parse(secrets["grove-talosconfig"].talosconfig);
  expect([context, contexts.grove.endpoints]).toEqual(["grove", ["10.0.0.10", "10.0.0.2", "2001:db8::7"]]);
});

test("a Machine's addresses may come from what uses its bootstrap data", async () => {
  const { current } = await talosctlSecrets();
  const { result } = await declaredBy(() => {
    const [addresses, provide] = pulumi.deferredOutput();
    const machines = { elm: owner("controlplane", {}, { addresses }) };
    const component = new ClusterApiBootstrap("capi", { ...GROVE, existing: current, machines });
    provide(pulumi.all([component.machines.elm.dataSecretName, component.secrets]).apply(() => ["10.0.0.5"]));
    return { talosconfig: component.talosconfig };
  });
  expect(parse(result.talosconfig).contexts.grove.endpoints).toEqual(["10.0.0.5"]);
});

test("an adopted bundle is written back byte for byte, and only the derived Secrets are forced", async () => {
  const text = `# as the provider wrote it\n${(await talosctlSecrets()).text}`;
  const { secrets, objects } = await bootstrap({
    existing: { bundle: btoa(text) },
    machines: { elm: owner("worker") },
  });
  expect(secrets["grove-talos"].bundle).toBe(text);
  const forced = objects.filter(({ metadata }) => metadata.annotations?.["pulumi.com/patchForce"]);
  expect(forced.map(({ metadata }) => metadata.name).sort()).toEqual(["elm-bootstrap-data", "grove-talosconfig"]);
});

test("a Secret resource is adopted by its data", async () => {
  const { current, text } = await talosctlSecrets();
  const { secrets } = await bootstrap(() => ({
    existing: new Secret("old", { metadata: { name: "old" }, data: current }),
  }));
  expect(secrets["grove-talos"].bundle).toBe(text);
});

test("the legacy layout keeps its keys, and gives configs that talosctl accepts", async () => {
  const { legacy, bundle } = await talosctlSecrets();
  const { secrets } = await bootstrap({ existing: legacy, machines: { elm: owner("controlplane") } });
  expect(parse(secrets["grove-talos"].bundle)).toEqual({ ...bundle, cluster: expect.anything() });
  expect(await talosctlRefusal(secrets["elm-bootstrap-data"].value, { mode: "cloud" })).toBeUndefined();
});

test("a spec without talosVersion takes the contract of the program's ClusterSecrets", async () => {
  const { text } = await talosctlSecrets();
  const { secrets } = await bootstrap(() => ({
    secrets: new ClusterSecrets("own", { talosVersion: "v1.11", existing: text }),
    machines: { elm: owner("worker", { talosVersion: undefined, hostname: { source: "MachineName" } }) },
  }));
  expect(documentsOf(secrets["elm-bootstrap-data"].value)).toMatchObject([
    { machine: { network: { hostname: "elm" } } },
  ]);
});

test.each([
  ["v1.12", "controlplane", ["elm-bootstrap-data", "grove-ca"]],
  ["v1.14", "controlplane", ["elm-bootstrap-data", "grove-ca"]],
  ["v1.12", "worker", ["elm-bootstrap-data"]],
])("a %s %s's own config gives only %j", async (talosVersion, machineType, names) => {
  const { bundle } = await talosctlSecrets();
  const clusterEndpoint = "https://192.0.2.1:6443";
  const options = { secrets: bundle, clusterName: "own", clusterEndpoint, kubernetesVersion: "1.34.1" };
  const data = renderConfig({ ...options, talosVersion, machineType }).text;
  const config = { generateType: "none", talosVersion, data, strategicPatches: ["debug: true"] };
  const { secrets, result } = await bootstrap({ controlPlaneEndpoint: undefined, machines: { elm: { config } } });
  expect(Object.keys(secrets).sort()).toEqual(names);
  const [first, ...rest] = documentsOf(data);
  expect(documentsOf(secrets["elm-bootstrap-data"].value)).toEqual([{ ...first, debug: true }, ...rest]);
  if (secrets["grove-ca"]) expect(secrets["grove-ca"]["tls.key"]).toBe(atob(bundle.certs.k8s.key));
  expect(result.talosconfig).toBe("");
});

test("with rollOnChange the Secret's name changes when the config does, and only then", async () => {
  const { current } = await talosctlSecrets();
  const nameFor = async (patch) => {
    const machineDeployments = { pool: owner("worker", { strategicPatches: [patch] }, { rollOnChange: true }) };
    const { result, secrets } = await bootstrap({ existing: current, machineDeployments });
    expect(secrets).toHaveProperty([result.machineDeployments.pool.dataSecretName]);
    return result.machineDeployments.pool.dataSecretName;
  };
  const first = await nameFor("debug: true");
  expect(first).toMatch(/^pool-[0-9a-f]{10}-bootstrap-data$/);
  expect(await nameFor({ debug: true })).toBe(first);
  expect(await nameFor({})).not.toBe(first);
});

test("a first preview declares every Secret, whatever is still unknown", async () => {
  const unknown = () => pulumi.output(pulumi.unknown);
  const { resources } = await bootstrap(
    () => ({
      controlPlaneEndpoint: unknown(),
      clusterNetwork: { pods: unknown() },
      machines: {
        a: owner(
          "controlplane",
          { hostname: { source: "InfrastructureName" } },
          { infrastructureRef: unknown(), addresses: unknown() },
        ),
        b: { config: unknown(), version: unknown() },
        c: owner(unknown(), { talosVersion: unknown(), configPatches: unknown(), strategicPatches: [unknown()] }),
        d: owner("none", { data: unknown(), strategicPatches: unknown() }),
        e: owner(
          "controlplane",
          { hostname: unknown() },
          { version: unknown(), addresses: [{ type: unknown(), address: unknown() }] },
        ),
      },
      machinePools: {
        f: owner(
          "worker",
          { configPatches: [{ op: "add", path: "/debug", value: unknown() }] },
          { rollOnChange: true },
        ),
      },
    }),
    { preview: true },
  );
  expect(resources.filter(({ type }) => type === "kubernetes:core/v1:Secret")).toHaveLength(10);
});
