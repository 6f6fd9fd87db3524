import { describe, expect, test } from "vitest";
import { UNKNOWN } from "../../../provider/core/unknown";
import { renderConfig } from "../../../sdk/config";
import { renderAll } from "../inventory/support";
import { optionsFor, problemsOf } from "./support";

const OPTIONS = {
  clusterName: "other",
  clusterEndpoint: "https://192.0.2.99:6443",
  installDisk: "/dev/vdb",
  installImage: "example.com/installer:v1",
  additionalSans: ["a.example.com"],
  dnsDomain: "other.local",
  podSubnets: ["10.32.0.0/16"],
  serviceSubnets: ["10.33.0.0/16"],
  apiServerPort: 7443,
  cni: { urls: ["https://example.com/cni.yaml"] },
  allowSchedulingOnControlPlanes: true,
  registryMirrors: { "ghcr.io": "https://mirror.example.com" },
  sysctls: { "vm.swappiness": 1 },
  kubespan: true,
};

describe.each([7, 12, 14])("options beside data of contract v1.%i", (minor) => {
  const render = (more) => renderConfig(optionsFor(minor, more));
  const data = render().text;

  test.each(["controlplane", "worker"])("pass on a %s where they agree with it", (machineType) => {
    const kernelArgs = minor < 14 ? ["quiet"] : undefined;
    for (const more of [
      { ...OPTIONS, kernelArgs },
      { cni: "none", clusterDiscovery: false, kubespan: false },
      { cni: "flannel", clusterDiscovery: true },
    ]) {
      const generated = render({ ...more, machineType });
      const adopted = render({ ...more, machineType, data: generated.text });
      expect(adopted.text).toBe(generated.text);
      expect(adopted.warnings.map(String).join()).not.toContain("no effect on data");
    }
  });

  test("are each refused where they do not", () => {
    const options = { ...OPTIONS, kernelArgs: ["quiet"], clusterDiscovery: false, persist: false };
    const refused = problemsOf(() => render({ ...options, data })).map((problem) => problem.split(":")[0]);
    expect(refused.sort()).toEqual(Object.keys(options).sort());
  });

  test("another kubernetesVersion is refused for each image that no patch sets", () => {
    const kubernetesVersion = `1.${22 + minor}.2`;
    expect(problemsOf(() => render({ data, kubernetesVersion }))).toHaveLength(5);
    const worker = { machineType: "worker", data: render({ machineType: "worker" }).text, kubernetesVersion };
    expect(problemsOf(() => render(worker))).toEqual([
      expect.stringMatching(/^kubernetesVersion: .*kubelet.image is of v1/),
    ]);
    const image = `ghcr.io/siderolabs/kubelet:v${kubernetesVersion}`;
    expect(render({ ...worker, translate: true, patches: [{ machine: { kubelet: { image } } }] }).text).toContain(
      image,
    );
  });

  test("pass while they are unknown, and once a patch has made them true", () => {
    expect(render({ data, dnsDomain: UNKNOWN, kubernetesVersion: UNKNOWN }).text).toBe(data);
    const patches = [{ cluster: { network: { dnsDomain: "a.b" } } }];
    expect(render({ data, dnsDomain: "a.b", translate: true, patches }).text).toContain("dnsDomain: a.b");
  });
});

test("an inventory may call its cluster otherwise than a node's data does, but not give another version", () => {
  const { text: data } = renderConfig(optionsFor(12));
  const inventory = { talosVersion: "v1.12", nodes: { a: { type: "controlplane", data } } };
  expect(renderAll(inventory).a.warnings.map(String)).toEqual([expect.stringMatching(/^clusterName: has no effect/)]);
  expect(() => renderAll({ ...inventory, kubernetesVersion: "1.34.2" })).toThrow(/kubernetesVersion: has no effect/);
});
