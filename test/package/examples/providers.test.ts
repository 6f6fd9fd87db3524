import { gunzipSync } from "node:zlib";
import * as pulumi from "@pulumi/pulumi";
import { beforeAll, describe, expect, test } from "vitest";
import { planSchematic } from "../../../provider/inventory";
import { parse } from "yaml";
import { documentsOf } from "../../support/e2e";
import { talosctlRefusal } from "../../support/talosctl";
import { compileExample, runExample } from "./support";

const NODES = ["cp-1", "cp-2", "cp-3", "worker-1", "worker-2"];
const adminCidrs = ["203.0.113.0/24"];

/** The value of an input that must be a Pulumi secret. */
function secret(input) {
  expect(pulumi.runtime.isRpcSecret(input)).toBe(true);
  return input.value;
}

/** The rules that every such example keeps. The result is filled in before its tests. */
function useExample(name, mode, options) {
  const example = {};
  beforeAll(async () => {
    example.folder = await compileExample(name);
    Object.assign(example, await runExample(example.folder, options));
    const applied = example.of("pulumi-nodejs:dynamic/talos:ConfigApply");
    example.machine = (node) => applied[`prod-${node}`];
    example.config = (node) => JSON.parse(secret(example.machine(node).run)).transient.text;
  });

  test("talosctl accepts each node's config, and each node is told from its successor", async () => {
    for (const node of NODES)
      expect(await talosctlRefusal(example.config(node), { mode, strict: true })).toBeUndefined();
    expect(new Set(NODES.map((node) => example.machine(node).machineId)).size).toBe(NODES.length);
  });

  test("a first preview declares all that `up` does", async () => {
    const names = ({ resources }) => resources.map(({ type, name }) => `${type} ${name}`).sort();
    expect(names(await runExample(example.folder, { ...options, preview: true }))).toEqual(names(example));
  });
  return example;
}

/** What the examples that boot from user data have in common. */
function expectCloud(example, { clusterEndpoint, publicHost }) {
  test("each config is rendered once, and names the private endpoint, while the kubeconfig names the public one", () => {
    const rendered = Object.keys(example.of("pulumi-nodejs:dynamic/talos:MachineConfiguration"));
    expect(rendered.sort()).toEqual(NODES.map((node) => `prod-${node}`));
    for (const node of NODES)
      expect(documentsOf(example.config(node))[0].cluster.controlPlane.endpoint).toBe(clusterEndpoint);
    expect(parse(example.result.kubeconfig).clusters[0].cluster.server).toBe(`https://${publicHost}:6443`);
    const [{ machine, cluster }] = documentsOf(example.config("cp-1"));
    for (const names of [machine.certSANs, cluster.apiServer.certSANs]) expect(names).toContain(publicHost);
  });

  test("Cilium replaces Flannel and kube-proxy, and the workload comes after it", () => {
    const [{ machine, cluster }] = documentsOf(example.config("cp-1"));
    expect(cluster).toMatchObject({ network: { cni: { name: "none" } }, proxy: { disabled: true } });
    const { values } = example.of("kubernetes:helm.sh/v3:Release").cilium;
    expect(values).toMatchObject({ kubeProxyReplacement: true, k8sServicePort: machine.features.kubePrism.port });
    expect(secret(example.of("pulumi:providers:kubernetes").prod.kubeconfig)).toBe(example.result.kubeconfig);
    expect(example.of("pulumi:providers:kubernetes").prod.clusterIdentifier).toBe("prod");
    const order = [
      "pulumi-nodejs:dynamic/talos:Health",
      "kubernetes:helm.sh/v3:Release",
      "kubernetes:apps/v1:Deployment",
    ];
    expect(example.resources.map(({ type }) => type).filter((type) => order.includes(type))).toEqual(order);
  });
}

describe("Hetzner Cloud", () => {
  const example = useExample("hetzner", "cloud", {
    config: { adminCidrs, snapshot: "1234" },
    computed: {
      "hcloud:index/loadBalancer:LoadBalancer": () => ({ ipv4: "198.51.100.100" }),
      "hcloud:index/server:Server": (count) => ({ ipv4Address: `198.51.100.${count}` }),
    },
  });
  expectCloud(example, { clusterEndpoint: "https://10.0.1.2:6443", publicHost: "198.51.100.100" });

  test("a server boots with the config that the Cluster then keeps", () => {
    const servers = example.of("hcloud:index/server:Server");
    for (const node of NODES) {
      const userData = secret(servers[node].userData);
      expect(userData).toBe(example.config(node));
      expect(userData.length).toBeLessThan(32 * 1024);
    }
  });

  test("a worker is reached at its private address, through a control plane", () => {
    expect(example.machine("worker-1")).toMatchObject({ node: "10.0.1.21", endpoint: example.machine("cp-1").node });
  });
});

describe("AWS", () => {
  const example = useExample("aws", "cloud", {
    config: { adminCidrs, ami: "ami-1234", "aws:region": "eu-west-1" },
    computed: {
      "aws:lb/loadBalancer:LoadBalancer": (count, { internal }) => ({
        dnsName: `${internal ? "internal" : "api"}.example.com`,
        arn: `balancer-${count}`,
      }),
      "aws:ec2/eip:Eip": (count) => ({ allocationId: `eipalloc-${count}` }),
      "aws:ec2/instance:Instance": (count) => ({ privateIp: `10.0.128.${count}` }),
    },
  });
  expectCloud(example, { clusterEndpoint: "https://internal.example.com:6443", publicHost: "api.example.com" });

  test("an instance boots with the config that the Cluster then keeps, packed to fit", () => {
    const instances = example.of("aws:ec2/instance:Instance");
    for (const node of NODES) {
      const packed = Buffer.from(secret(instances[node].userDataBase64), "base64");
      expect(gunzipSync(packed).toString()).toBe(example.config(node));
      expect(packed.length).toBeLessThan(16 * 1024);
    }
  });

  test("an upgrade keeps the extension that Talos's AMIs have", () => {
    const { id, installerImage } = planSchematic(
      { extensions: ["ecr-credential-provider"], platform: "aws" },
      "v1.12.6",
    );
    for (const node of NODES) expect(documentsOf(example.config(node))[0].machine.install.image).toBe(installerImage);
    expect(Object.values(example.of("pulumi-nodejs:dynamic/talos:ImageSchematic"))).toMatchObject([
      { schematicId: id },
    ]);
  });

  test("each node is reached at its private address, through the public load balancer", () => {
    for (const node of NODES)
      expect(example.machine(node)).toMatchObject({
        node: expect.stringMatching(/^10\./),
        endpoint: "api.example.com",
      });
  });
});

describe("Proxmox", () => {
  const VM = "proxmoxve:index/vmLegacy:VmLegacy";
  const example = useExample("proxmox", "metal", {
    config: { adminCidrs },
    computed: {
      [VM]: (count) => ({ vmId: 100 + count, networkDevices: [{ macAddress: `BC:24:11:00:00:0${count}` }] }),
    },
  });

  test("a node keeps the address that it has in maintenance mode, and installs the image that it booted", () => {
    const { url } = example.of("proxmoxve:download/file:File")["talos-pve1"];
    const [, schematic, release] = /image\/(\w+)\/(v[\d.]+)\/nocloud-amd64\.iso$/.exec(url);
    for (const node of NODES) {
      const { address } = example.of(VM)[node].initialization.ipConfigs[0].ipv4;
      const documents = documentsOf(example.config(node));
      const [link] = documents[0].machine.network.interfaces;
      expect(link.addresses).toEqual([address]);
      expect(`${example.machine(node).node}/24`).toBe(address);
      expect(documents[0].machine.install.image).toBe(`factory.talos.dev/nocloud-installer/${schematic}:${release}`);
      expect(link.vip !== undefined).toBe(node.startsWith("cp"));
    }
  });
});

test("the Cluster API example gives each Machine and its MachineDeployment a Secret that talosctl accepts", async () => {
  const config = {
    endpointHost: "192.0.2.10",
    infrastructure: "Proxmox",
    controlPlanes: { "grove-cp-1": "192.0.2.11" },
  };
  const { objects } = await runExample(await compileExample("cluster-api"), { config });
  const owners = objects.filter(({ kind }) => kind.startsWith("Machine"));
  expect(owners.map(({ kind }) => kind).sort()).toEqual(["Machine", "MachineDeployment"]);
  for (const { spec } of owners) {
    const { dataSecretName } = (spec.template?.spec ?? spec).bootstrap;
    const { data } = objects.find(({ metadata }) => metadata.name === dataSecretName);
    expect(await talosctlRefusal(atob(data.value))).toBeUndefined();
    const documents = documentsOf(atob(data.value));
    expect(documents[0].machine.kubelet.extraArgs).toMatchObject({ "cloud-provider": "external" });
    const served = documents.filter(({ kind }) => kind === "Layer2VIPConfig").map(({ name }) => name);
    expect(served).toEqual(spec.template ? [] : [config.endpointHost]);
  }
  expect(objects.find(({ kind }) => kind === "ConfigMap").data["ccm-config.yaml"]).toContain("proxmox://{{ .UUID }}");
});
