import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { formatSecrets, renderConfig } from "../../../sdk/config";
import { mustRun, scratch } from "../../support/run";
import { describeShared, sharedPath } from "../../support/shared";
import { documentOf, documentsOf, minors, optionsFor, secrets } from "./support";

const TYPES = ["controlplane", "worker"];

/** Both types' configs from `talosctl gen config`. */
async function talosctlConfigs(options, flags) {
  const cwd = scratch({ "secrets.yaml": formatSecrets(options.secrets) });
  const { clusterName, clusterEndpoint, talosVersion, kubernetesVersion } = options;
  const common = [
    "--with-secrets=secrets.yaml",
    "--with-docs=false",
    "--with-examples=false",
    "-t=controlplane,worker",
  ];
  const versions = [`--talos-version=${talosVersion}`, `--kubernetes-version=${kubernetesVersion}`];
  await mustRun("talosctl", ["gen", "config", clusterName, clusterEndpoint, ...common, ...versions, ...flags], { cwd });
  return TYPES.map((type) => fs.readFileSync(path.join(cwd, `${type}.yaml`), "utf8"));
}

const ours = (options) => TYPES.map((machineType) => renderConfig({ ...options, machineType, validate: false }).text);

describe.each(minors(0, 12))("contract v1.%i", (minor) => {
  test("the default configs are talosctl's, byte for byte", async () => {
    const options = optionsFor(minor, { osVersion: "v1.12.6" });
    expect(ours(options)).toEqual(await talosctlConfigs(options, []));
  });

  test("the configs with every option of talosctl's are talosctl's", async () => {
    const patch = (name) => JSON.stringify({ machine: { env: { SET_BY: name, [name]: "yes" } } });
    // talosctl 1.12.6 ignores --with-kubespan on its own contract.
    const kubespan = minor < 12;
    const options = optionsFor(minor, {
      osVersion: "v1.12.6",
      clusterEndpoint: "https://[2001:DB8::1]:443",
      kubernetesVersion: "v1.30.2",
      additionalSans: ["api.example.com", "192.0.2.1"],
      dnsDomain: "k8s.example.com",
      installDisk: "/dev/nvme0n1",
      installImage: "example.com/installer:v1",
      registryMirrors: {
        "quay.io": "https://q.example.com",
        "docker.io": ["https://a.example.com", "http://b:5000/v2"],
      },
      kubespan,
      clusterDiscovery: false,
      persist: false,
      patches: [patch("ALL")],
      controlPlanePatches: [patch("CONTROL_PLANE")],
      workerPatches: [patch("WORKER")],
    });
    const theirs = await talosctlConfigs(options, [
      "--additional-sans=api.example.com,192.0.2.1",
      "--dns-domain=k8s.example.com",
      "--install-disk=/dev/nvme0n1",
      "--install-image=example.com/installer:v1",
      "--registry-mirror=quay.io=https://q.example.com,docker.io=https://a.example.com,docker.io=http://b:5000/v2",
      `--with-kubespan=${kubespan}`,
      "--with-cluster-discovery=false",
      "--persist=false",
      `--config-patch=${patch("ALL")}`,
      `--config-patch-control-plane=${patch("CONTROL_PLANE")}`,
      `--config-patch-worker=${patch("WORKER")}`,
    ]);
    expect(ours(options).map(documentsOf)).toEqual(theirs.map(documentsOf));
  });
});

test.each(minors(0, 14))("the default configs of contract v1.%i are valid and cause no warning", (minor) => {
  for (const machineType of TYPES) expect(renderConfig(optionsFor(minor, { machineType })).warnings).toEqual([]);
});

test.each([11, 12])("talosctl accepts contract v1.%i with the options that it lacks", async (minor) => {
  const options = optionsFor(minor, {
    hostname: "cp-1",
    podSubnets: ["10.8.0.0/16", "fd00:8::/56"],
    serviceSubnets: ["10.9.0.0/16", "fd00:9::/112"],
    sysctls: { "vm.swappiness": 1 },
    apiServerPort: 7443,
    cni: "none",
    kubespan: true,
    allowSchedulingOnControlPlanes: true,
  });
  const { text } = renderConfig(options);
  await mustRun("talosctl", ["validate", "--strict", "-m=metal", "-c=c.yaml"], { cwd: scratch({ "c.yaml": text }) });
  expect(documentsOf(text)[0]).toMatchObject({
    machine: { sysctls: { "vm.swappiness": "1" }, network: { kubespan: { enabled: true } } },
    cluster: {
      controlPlane: { localAPIServerPort: 7443 },
      network: { cni: { name: "none" }, podSubnets: options.podSubnets, serviceSubnets: options.serviceSubnets },
      allowSchedulingOnControlPlanes: true,
    },
  });
});

test("contracts before v1.2 say masters for control planes", () => {
  const [{ cluster }] = documentsOf(renderConfig(optionsFor(1, { allowSchedulingOnControlPlanes: true })).text);
  expect([cluster.allowSchedulingOnMasters, cluster.allowSchedulingOnControlPlanes]).toEqual([true, undefined]);
});

test("contract v1.14 has the options in documents", () => {
  const urls = ["https://example.com/a.yaml", "https://example.com/b.yaml"];
  const { text } = renderConfig(optionsFor(14, { kubespan: true, cni: { urls }, podSubnets: ["10.8.0.0/16"] }));
  expect(documentOf(text, "KubeSpanConfig").enabled).toBe(true);
  expect(documentOf(text, "KubeNetworkConfig").podSubnets).toEqual(["10.8.0.0/16"]);
  expect(documentOf(text, "KubeFlannelCNIConfig")).toBeUndefined();
  expect(documentsOf(text).flatMap(({ url }) => url ?? [])).toEqual(urls);
  const bare = renderConfig(optionsFor(14, { clusterDiscovery: false, cni: "none" })).text;
  expect(bare).not.toMatch(/DiscoveryServiceConfig|Flannel|ExternalManifest/);
});

describeShared("Talos's own expected configs", () => {
  const field = (name) => name.split(".").reduce((value, key) => value[key], secrets);
  const filled = (text) =>
    text.replace(/<(pem:)?([a-z\d.]+)>/g, (_, pem, name) =>
      JSON.stringify(pem ? Buffer.from(field(name), "base64").toString() : field(name)),
    );
  const read = (...parts) => fs.readFileSync(sharedPath("talos/generated", ...parts), "utf8");
  const overrides = (minor) => ({
    additionalSans: ["foo", "bar"],
    allowSchedulingOnControlPlanes: true,
    dnsDomain: "example.com",
    installDisk: "/dev/vda",
    kernelArgs: ["foo=bar", "bar=baz"],
    apiServerPort: 5443,
    sysctls: { foo: "bar" },
    cni: { urls: ["https://example.com/cni.yaml"] },
    registryMirrors: { "ghcr.io": ["https://ghcr.io.my-mirror.com"] },
    patches: [
      read(minor < 14 ? "patch-pre14.yaml" : "patch.yaml"),
      // Talos's generator leaves this on beside kernel arguments, which its own validation refuses.
      minor === 12 || minor === 13 ? { machine: { install: { grubUseUKICmdline: true } } } : {},
    ],
  });
  const cases = minors(3, 14).flatMap((minor) => ["base", "overrides"].map((variant) => [minor, variant]));

  test.each(cases)("contract v1.%i, %s", (minor, variant) => {
    const options = optionsFor(minor, {
      clusterName: "base",
      clusterEndpoint: "https://base:6443",
      kubernetesVersion: "1.28.0",
      installDisk: "",
      installImage: "",
      ...(variant === "overrides" && overrides(minor)),
    });
    const expected = TYPES.map((type) => documentsOf(filled(read(`v1.${minor}`, `${variant}-${type}.yaml`))));
    expect(ours(options).map(documentsOf)).toEqual(expected);
    expect(ours({ ...options, osVersion: "v1.14" }).map(documentsOf)).toEqual(expected);
  });
});
