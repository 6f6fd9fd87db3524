import fs from "node:fs";
import path from "node:path";
import { Ajv2020 } from "ajv/dist/2020";
import { describe, expect, test } from "vitest";
import { RECIPE_NAMES } from "../../../provider/config/recipes/catalogue";
import { recipes, renderConfig } from "../../../sdk/config";
import { readInventory } from "../../../sdk/files";
import { mustRun, scratch } from "../../support/run";
import { describeShared, sharedPath } from "../../support/shared";
import { cluster, CONTRACTS, documentsOf, KUBERNETES, problemsOf, renderAll, secrets } from "./support";

const ca = atob(secrets.certs.k8s.crt);
const textOf = (talosVersion, machineType, patches) =>
  renderConfig({ ...cluster(talosVersion), secrets, machineType, patches }).text;
const configOf = (talosVersion, ...patches) => documentsOf(textOf(talosVersion, "controlplane", patches));

/** Every recipe in two sets, which between them have each of its forms. */
const SETS = [
  {
    allowSchedulingOnControlPlanes: true,
    nameservers: ["192.0.2.2", "2001:db8::2"],
    staticNetwork: {
      interface: "eth0",
      addresses: ["192.0.2.11/24", "2001:db8::11/64"],
      gateway: ["192.0.2.1", "2001:db8::1"],
    },
    vip: { ip: "192.0.2.10", interface: "eth0" },
    timeServers: ["time.example.com"],
    httpProxy: "http://proxy.example.com:3128",
    noProxy: [".example.org"],
    registryMirrors: { "docker.io": "https://mirror.example.com" },
    trustedRoots: { corporate: ca },
    installDisk: "/dev/disk/by-id/nvme-1",
    kernelArguments: { console: "ttyS0", quiet: true },
    cni: "none",
    cloudController: true,
  },
  {
    staticNetwork: {
      deviceSelector: { driver: "e1000", hardwareAddr: "00:00:5e:00:53:01" },
      addresses: ["192.0.2.11/24"],
      gateway: "192.0.2.1",
      mtu: 9000,
    },
    vip: { ip: "198.51.100.10", deviceSelector: { driver: "e1000", hardwareAddr: "00:00:5e:00:53:01" }, vlanId: 20 },
    timeServers: { servers: ["/dev/ptp0"], bootTimeout: "2m" },
    registryMirrors: {
      "*": {
        endpoints: ["https://mirror.example.com:5000/v2/all"],
        overridePath: true,
        username: "robot",
        password: "hunter2",
        ca,
      },
    },
    installDisk: { type: "nvme", size: ">= 100GB" },
    cni: { urls: ["https://example.com/cni.yaml"] },
    cloudController: {
      controllers: ["cloud-node", "node-ipam"],
      podSubnets: ["10.32.0.0/12", "fd00:32::/64"],
      serviceSubnets: ["10.96.0.0/16", "fd00:96::/108"],
    },
  },
];
const asPatches = (set) => Object.entries(set).map(([name, options]) => recipes[name](options));

/** Each recipe alone, each set on both roles and as a layer, and the example's nodes. Our validator has passed them. */
function configs(talosVersion) {
  const example = {
    ...readInventory("examples/bare-metal/inventory.yaml"),
    talosVersion,
    osVersion: `${talosVersion}.6`,
    kubernetesVersion: KUBERNETES[talosVersion],
  };
  const inventories = [
    example,
    ...SETS.map((base) => ({ talosVersion, base, nodes: { a: { type: "controlplane" } } })),
  ];
  return [
    ...SETS.flatMap(asPatches).map((patch) => textOf(talosVersion, "controlplane", [patch])),
    ...SETS.flatMap((set) => ["controlplane", "worker"].map((type) => textOf(talosVersion, type, asPatches(set)))),
    ...inventories.flatMap((inventory) => Object.values(renderAll(inventory)).map(({ text }) => text)),
  ];
}

test("the sets have every recipe", () => expect(Object.keys(SETS[0])).toEqual(RECIPE_NAMES));

test.each(["v1.11", "v1.12"])(
  "on %s talosctl accepts every recipe and every node of the example",
  async (talosVersion) => {
    const texts = [...new Set(configs(talosVersion))];
    const folder = scratch({ ...texts });
    for (const index of texts.keys()) {
      const { stdout } = await mustRun("talosctl", [
        "validate",
        "--mode",
        "metal",
        "--config",
        path.join(folder, String(index)),
      ]);
      expect(stdout).toContain("is valid for metal mode");
    }
  },
);

describeShared("Talos's schemas", () => {
  test.each(["v1.13", "v1.14"])("on %s they accept every recipe and every node of the example", (talosVersion) => {
    const schema = JSON.parse(fs.readFileSync(sharedPath("talos/schemas", `${talosVersion}.json`), "utf8"));
    const ajv = new Ajv2020({ strict: false, validateFormats: false, unicodeRegExp: false, allErrors: true });
    ajv.addSchema({ $defs: schema.$defs }, "talos");
    const definitionOf = (kind = "") =>
      Object.keys(schema.$defs).find((name) =>
        kind
          ? name.endsWith(`.${kind}V1Alpha1`) || schema.$defs[name].properties?.kind?.enum?.includes(kind)
          : name === "v1alpha1.Config",
      );
    const faults = (texts) =>
      new Set(
        texts
          .flatMap((text) => Object.values(documentsOf(text)))
          .flatMap((document) => {
            const fits = ajv.getSchema(`talos#/$defs/${definitionOf(document.kind)}`);
            return fits(document)
              ? []
              : fits.errors.map(
                  ({ instancePath, params }) => `${document.kind ?? ""}${instancePath} ${JSON.stringify(params)}`,
                );
          }),
      );
    // The schemas leave out fields that Talos itself still generates.
    const generated = faults(["controlplane", "worker"].map((type) => textOf(talosVersion, type, [])));
    // They leave out deprecated ones too, and kernel arguments and a link beside the default DHCP have no other place.
    expect([...faults(configs(talosVersion))].filter((fault) => !generated.has(fault)).sort()).toEqual(
      [
        '/machine {"additionalProperty":"network"}',
        talosVersion === "v1.13"
          ? '/machine/install {"additionalProperty":"extraKernelArgs"}'
          : '/machine {"additionalProperty":"install"}',
      ].sort(),
    );
  });
});

describe.each(CONTRACTS)("on %s", (talosVersion) => {
  test.each([0, 1])("set %i gives the same documents as a layer and as patches", (index) => {
    for (const type of ["controlplane", "worker"]) {
      const { a } = renderAll({ talosVersion, base: SETS[index], nodes: { a: { type } } });
      expect(a.documents).toEqual(documentsOf(textOf(talosVersion, type, asPatches(SETS[index]))));
    }
  });

  test("control-plane recipes leave a worker alone", () => {
    const { allowSchedulingOnControlPlanes, vip, cni } = SETS[0];
    expect(textOf(talosVersion, "worker", asPatches({ allowSchedulingOnControlPlanes, vip, cni }))).toBe(
      textOf(talosVersion, "worker", []),
    );
  });

  test("a VIP on a link that nothing else lists leaves its DHCP on", () => {
    const { v1alpha1, ...documents } = configOf(talosVersion, recipes.vip({ ip: "192.0.2.10", interface: "eth0" }));
    const linkDocuments = Object.keys(documents).filter((id) => /^(Link|DHCP|Layer2)/.test(id));
    expect([v1alpha1.machine.network?.interfaces, linkDocuments]).toEqual(
      talosVersion === "v1.11"
        ? [[{ interface: "eth0", dhcp: true, vip: { ip: "192.0.2.10" } }], []]
        : [undefined, ["Layer2VIPConfig/192.0.2.10"]],
    );
  });

  test("a later recipe replaces an earlier one's servers and disk", () => {
    const later = asPatches({ nameservers: ["192.0.2.9"], timeServers: ["b.example.com"], installDisk: "/dev/vdb" });
    const earlier = asPatches({
      nameservers: ["192.0.2.2"],
      timeServers: ["a.example.com"],
      installDisk: { type: "ssd" },
    });
    expect(configOf(talosVersion, ...earlier, ...later)).toEqual(configOf(talosVersion, ...later));
  });

  test("no_proxy covers the cluster as later patches leave it", () => {
    const config = configOf(
      talosVersion,
      recipes.httpProxy({ https: "http://proxy.example.com:3128", noProxy: [".example.org"] }),
      recipes.staticNetwork({ interface: "eth0", addresses: ["203.0.113.70/26"] }),
      recipes.cloudController({ podSubnets: ["100.64.0.0/16"], serviceSubnets: ["100.65.0.0/16"] }),
    );
    expect(config.EnvironmentConfig?.variables ?? config.v1alpha1.machine.env).toEqual({
      https_proxy: "http://proxy.example.com:3128",
      no_proxy:
        "localhost,127.0.0.1,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,.svc,.cluster.local," +
        "100.64.0.0/16,100.65.0.0/16,192.0.2.10,203.0.113.64/26,.example.org",
    });
  });
});

test("up to v1.11 recipes are v1alpha1 fields", () => {
  const { v1alpha1, ...others } = configOf("v1.11", ...asPatches(SETS[0]));
  expect(Object.keys(others)).toEqual(["TrustedRootsConfig/corporate"]);
  expect(v1alpha1.cluster).toMatchObject({ allowSchedulingOnControlPlanes: true, network: { cni: { name: "none" } } });
  expect(v1alpha1.machine).toMatchObject({
    network: {
      nameservers: ["192.0.2.2", "2001:db8::2"],
      interfaces: [
        {
          interface: "eth0",
          dhcp: false,
          vip: { ip: "192.0.2.10" },
          routes: [{ network: "0.0.0.0/0" }, { network: "::/0" }],
        },
      ],
    },
    install: { disk: "/dev/disk/by-id/nvme-1", extraKernelArgs: ["console=ttyS0", "quiet"] },
    kubelet: { extraArgs: { "cloud-provider": "external", "rotate-server-certificates": "true" } },
    features: {
      kubernetesTalosAPIAccess: {
        enabled: true,
        allowedRoles: ["os:reader"],
        allowedKubernetesNamespaces: ["kube-system"],
      },
    },
  });
});

test("on v1.14 recipes are documents, but for a link that must not end the default DHCP", () => {
  const config = configOf("v1.14", ...asPatches(SETS[1]), recipes.allowSchedulingOnControlPlanes());
  expect(Object.keys(config.v1alpha1.machine.network)).toEqual(["interfaces"]);
  expect(config.KubeNodeConfig.taints ?? {}).toEqual({});
  expect(config.KubeFlannelCNIConfig).toBeUndefined();
  expect(config.KubeletConfig.extraArgs).toEqual({ "cloud-provider": "external" });
  expect(config).toMatchObject({
    "RegistryAuthConfig/mirror.example.com:5000": { username: "robot", password: "hunter2" },
    "RegistryTLSConfig/mirror.example.com:5000": { ca },
    TimeSyncConfig: { ptp: { devices: ["/dev/ptp0"] } },
    UnattendedInstallConfig: {
      provisioning: { diskSelector: { match: expect.stringContaining('disk.transport == "nvme"') } },
    },
    KubeTalosAPIAccessConfig: { allowedRoles: ["os:reader"] },
    KubeControllerManagerConfig: { extraArgs: { controllers: "*,tokencleaner,-node-ipam-controller" } },
    KubeNetworkConfig: { podSubnets: ["10.32.0.0/12", "fd00:32::/64"] },
  });
});

test("old releases get their own forms", () => {
  const options = { ...cluster("v1.1"), kubernetesVersion: "1.24.2", secrets, machineType: "controlplane" };
  const { text } = renderConfig({
    ...options,
    patches: [recipes.allowSchedulingOnControlPlanes(), recipes.trustedRoots({ ca })],
  });
  expect(documentsOf(text).v1alpha1).toMatchObject({
    cluster: { allowSchedulingOnMasters: true },
    machine: { files: [{ op: "append", path: "/etc/ssl/certs/ca-certificates", content: ca }] },
  });
});

test.each([
  [recipes.nameservers(["dns.example.com"]), /nameservers\[0\]: "dns.example.com" is not an IP address/],
  [recipes.nameservers(), /nameservers: must be a list/],
  [recipes.vip("192.0.2.10"), /vip: names no link/],
  [recipes.staticNetwork({ interface: "eth0", gatway: "192.0.2.1" }), /staticNetwork.gatway: .*"gateway"/],
  [recipes.staticNetwork({ interface: "eth0", gateway: ["192.0.2.1", "192.0.2.2"] }), /two gateways/],
  [
    recipes.registryMirrors({ "docker.io": { endpoints: ["https://m.example.com"], password: "hunter2" } }),
    /needs both/,
  ],
  [recipes.httpProxy("me:hunter2@proxy:3128"), /not a URL/],
  [recipes.trustedRoots({ a: secrets.certs.k8s.crt }), /holds no PEM certificate/],
  [recipes.installDisk({}), /would match any disk/],
  [{ recipe: "nameserver", options: [] }, /there is no recipe "nameserver".*"nameservers"/],
])("bad options are refused under the patch's name, without a password: %#", (patch, expected) => {
  const problems = problemsOf(() => configOf("v1.12", {}, patch));
  expect(problems).toEqual([expect.stringMatching(expected)]);
  expect(problems[0]).toMatch(/^patches\[1\]: /);
  expect(problems[0]).not.toContain("hunter2");
});
