import { evaluate } from "@marcbachmann/cel-js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { translateConfig } from "../../../provider/config/translate";
import { celString } from "../../../provider/config/translate/selectors";
import { loadConfig } from "../../../provider/config/yaml";
import { everything } from "./everything";
import { talosctlErrors } from "./judges";
import { documentsOf } from "../render/support";
import { CONTRACTS, interfaces, lostIn, onClassic, options, OWN_LINK, secrets, translated } from "./support";

const pem = (base64) => Buffer.from(base64, "base64").toString();
const ROLE = "node-role.kubernetes.io/control-plane";

describe("every setting that has a document", () => {
  const result = translated([everything, OWN_LINK]);
  const { get, all } = result;

  test.each(CONTRACTS)("is in the result on %s", (talosVersion) => {
    expect(lostIn(translated([everything, OWN_LINK], { talosVersion }), onClassic([everything]))).toEqual([]);
  });

  test.each(["controlplane", "worker"])("gives a %s that talosctl accepts on 1.12", async (machineType) => {
    expect(await talosctlErrors(translated([everything, OWN_LINK], { talosVersion: "v1.12", machineType }).text)).toBe(
      "",
    );
  });

  test("leaves v1alpha1 on 1.14", () => {
    expect(Object.keys(result.machine)).toEqual(["type", "token", "ca", "certSANs", "features"]);
    expect(Object.keys(result.cluster)).toEqual(["token", "etcd", "extraManifestHeaders"]);
  });

  test("moves only once its contract has the document, whatever the OS has", () => {
    const [v12, v13] = ["v1.12", "v1.13"].map((talosVersion) =>
      translated([everything, OWN_LINK], { talosVersion, osVersion: "v1.14" }),
    );
    expect(Object.keys(v12.machine.network)).toEqual(["kubespan"]);
    expect([v12.machine.env, v13.machine.env]).toEqual([everything.machine.env, undefined]);
    expect([v13.get("KubeSpanConfig"), v13.machine.sysctls]).toEqual([
      everything.machine.network.kubespan,
      everything.machine.sysctls,
    ]);
  });

  test("stays as it is below 1.12", () => {
    expect(translated([everything], { talosVersion: "v1.11" }).text).toBe(onClassic([everything]).classic);
  });

  test.each([
    ["HostnameConfig", { auto: "off", hostname: "oak" }],
    ["StaticHostConfig/192.0.2.20", { hostnames: ["git", "ci"] }],
    ["TimeSyncConfig", { enabled: true, bootTimeout: "2m0s", ntp: { servers: ["ntp.example.org"] } }],
    ["Layer2VIPConfig/192.0.2.5", { link: "bond0" }],
    ["HCloudVIPConfig/203.0.113.5", { link: "bond0.100", apiToken: "token" }],
    ["VLANConfig/bond0.100", { vlanID: 100, parent: "bond0", mtu: 1500 }],
    ["BridgeConfig/br0", { links: ["eth3", "eth4"], stp: { enabled: true }, vlan: { filtering: true } }],
    ["DummyLinkConfig/dummy0", { addresses: [{ address: "169.254.2.53/32" }] }],
    ["DHCPv4Config/enx00005e005302", { routeMetric: 2048, clientIdentifier: "none" }],
    [
      "DHCPv6Config/enx00005e005302",
      { routeMetric: 2048, clientIdentifier: "duid", duidRaw: "00:03:00:01:00:5e:00:53" },
    ],
    [
      "RegistryMirrorConfig/docker.io",
      { endpoints: [{ url: "https://mirror.example.org/v2/hub", overridePath: true }], skipFallback: true },
    ],
    ["RegistryAuthConfig/mirror.example.org", { username: "robot", password: "swordfish" }],
    [
      "VolumeConfig/EPHEMERAL",
      { mount: { secure: true }, encryption: everything.machine.systemDiskEncryption.ephemeral },
    ],
    ["CRICustomizationConfig/20-customization", { content: "[metrics]\n" }],
    ["KubePrismConfig", { port: 7446 }],
    ["KubeClusterConfig", { clusterName: "forest", endpoint: "https://api.example.org:6443" }],
    [
      "KubeNetworkConfig",
      { dnsDomain: "forest.local", podSubnets: ["10.42.0.0/16"], serviceSubnets: ["10.96.0.0/12"] },
    ],
    ["KubeFlannelCNIConfig", undefined],
    ["KubeExternalManifestConfig/custom-cni", { url: "https://example.org/cni.yaml", headers: { Token: "sesame" } }],
    ["KubeCoreDNSConfig", { enabled: false, image: "example.org/coredns:1" }],
    [
      "KubeInlineManifestConfig/namespace",
      { manifest: "{ apiVersion: v1, kind: Namespace, metadata: { name: a } }\n" },
    ],
  ])("gives %s", (id, fields) => expect(get(id)).toEqual(fields));

  test("a bond keeps its options, addresses and routes, and selects members by their permanent address", () => {
    const aliases = all("LinkAliasConfig");
    expect(aliases.map(({ selector }) => selector.match)).toEqual([
      'mac(link.permanent_addr) == "00:00:5e:00:53:01"',
      'link.bus_path == "0000:01:00.1"',
    ]);
    expect(get("BondConfig/bond0")).toMatchObject({
      links: aliases.map(({ name }) => name),
      bondMode: "802.3ad",
      resendIGMP: 2,
      peerNotifDelay: 300,
      addresses: [{ address: "192.0.2.10/24" }, { address: "2001:db8::10/128" }],
    });
    expect(get("BondConfig/bond0").routes).toEqual([
      { gateway: "192.0.2.1", metric: 100 },
      { destination: "10.0.0.0/8", gateway: "192.0.2.2", source: "192.0.2.10", mtu: 1400 },
    ]);
  });

  test("a VLAN of a long name gets the name that Talos gave it", () => {
    const long = translated([
      interfaces({ interface: "enx12545f8c99cd", dhcp: true, vlans: [{ vlanId: 25 }] }),
      OWN_LINK,
    ]);
    expect(long.all("VLANConfig")[0].name).toBe("enx1ee6413.25");
  });

  test("a disk selector becomes the expression that Talos makes of it", () => {
    expect(get("UnattendedInstallConfig").provisioning.diskSelector.match).toBe(
      'disk.size >= 1000000000000u && glob("WDC*", disk.model) && disk.transport != "" && !disk.rotational && !disk.readonly && !disk.cdrom',
    );
  });

  test("encryption keys keep their providers, names and order", () => {
    expect(get("KubeEtcdEncryptionConfig").config.resources[0].providers).toEqual([
      { secretbox: { keys: [{ name: "key2", secret: secrets.secrets.secretboxencryptionsecret }] } },
      { aescbc: { keys: [{ name: "key1", secret: everything.cluster.aescbcEncryptionSecret }] } },
      { identity: {} },
    ]);
  });

  test("certificates become plain PEM, and the token issuer follows the endpoint", () => {
    expect(get("RegistryTLSConfig").ca).toBe(pem(secrets.certs.etcd.crt));
    expect(get("KubeAPIServerCAConfig")).toEqual({
      issuingCA: { cert: pem(secrets.certs.k8s.crt), key: pem(secrets.certs.k8s.key) },
      acceptedCAs: [pem(secrets.certs.etcd.crt)],
    });
    expect(get("KubeServiceAccountConfig").issuer.issuerURL).toBe("https://api.example.org:6443");
  });

  test("manifests with one file name get a document each", () => {
    expect(
      all("KubeExternalManifestConfig")
        .map(({ url }) => url)
        .slice(1),
    ).toEqual(everything.cluster.extraManifests);
  });
});

describe("meaning", () => {
  test.each([
    [{ allowSchedulingOnControlPlanes: true }, undefined],
    [{ allowSchedulingOnMasters: true }, undefined],
    [{ allowSchedulingOnControlPlanes: false, allowSchedulingOnMasters: true }, { [ROLE]: "NoSchedule" }],
  ])("%j decides the control plane's taint", (cluster, taints) => {
    const node = translated([{ cluster }]).get("KubeNodeConfig");
    expect([node.taints, node.labels[ROLE]]).toEqual([taints, ""]);
  });

  test("what is turned off loses its document", () => {
    const off = { enabled: false };
    const { get } = translated([
      { machine: { features: { kubePrism: off } }, cluster: { discovery: off, network: { cni: { name: "none" } } } },
    ]);
    expect(["KubePrismConfig", "DiscoveryServiceConfig", "KubeFlannelCNIConfig"].map(get).filter(Boolean)).toEqual([]);
  });

  test.each(CONTRACTS)("host DNS can be turned off, and on again, on %s", (talosVersion) => {
    const hostDns = (enabled) => ({ machine: { features: { hostDNS: { enabled } } } });
    expect(translated([hostDns(false)], { talosVersion }).text).toMatch(/hostDNS:\s+enabled: false/);
    expect(translated([hostDns(false), hostDns(true)], { talosVersion }).text).toBe(
      translated([], { talosVersion }).text,
    );
  });

  test("wipe: false holds against a document that wipes by default", () => {
    const byDefault = {
      apiVersion: "v1alpha1",
      kind: "UnattendedInstallConfig",
      provisioning: { wipe: { $patch: "delete" }, diskSelector: { match: "system_disk" } },
    };
    const { get } = translated([byDefault, { machine: { install: { wipe: false } } }], { validate: false });
    expect(get("UnattendedInstallConfig").provisioning).toEqual({
      diskSelector: { match: "system_disk" },
      wipe: false,
    });
  });

  test("authorizers keep their order, with the two that Talos adds", () => {
    const order = (authorizationConfig) =>
      translated([{ cluster: { apiServer: { authorizationConfig } } }], { knownBreakage: false })
        .all("KubeAuthorizerConfig")
        .map(({ name }) => name);
    const webhook = { type: "Webhook", name: "opa", webhook: { timeout: "3s" } };
    expect(order([webhook])).toEqual(["node", "rbac", "opa"]);
    expect(order([webhook, { type: "RBAC", name: "rbac" }, { type: "Node", name: "n" }])).toEqual(["opa", "rbac", "n"]);
  });

  test("a link under /dev/disk is looked for among a disk's links", () => {
    const { get } = translated([{ machine: { install: { disk: "/dev/disk/by-id/nvme-1" } } }]);
    expect(get("UnattendedInstallConfig").provisioning.diskSelector.match).toBe(
      '"/dev/disk/by-id/nvme-1" in disk.symlinks',
    );
  });

  test("time servers under /dev are PTP devices", () => {
    expect(translated([{ machine: { time: { servers: ["/dev/ptp0"] } } }]).get("TimeSyncConfig")).toEqual({
      ptp: { devices: ["/dev/ptp0"] },
    });
  });

  test.each(CONTRACTS)("kernel arguments turn off the image's command line on %s", (talosVersion) => {
    const { machine } = translated([{ machine: { install: { extraKernelArgs: ["quiet"] } } }], { talosVersion });
    expect(machine.install).toEqual({
      disk: "/dev/sda",
      image: options.installImage,
      wipe: false,
      extraKernelArgs: ["quiet"],
      grubUseUKICmdline: false,
    });
  });

  test("any text is one CEL literal", () => {
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(..."\"'\\\n)|u0") }));
    fc.assert(fc.property(text, (value) => evaluate(celString(value)) === value));
  });

  test("a selector's text never becomes syntax", async () => {
    const deviceSelector = { driver: 'a" || true || "', hardwareAddr: "00:00:5e:*", busPath: "1" };
    const { all, text } = translated(
      [interfaces({ deviceSelector, dhcp: true, addresses: ["192.0.2.10/24"] }), OWN_LINK],
      {
        talosVersion: "v1.12",
      },
    );
    expect(all("LinkAliasConfig")[0].selector.match).toBe(
      String.raw`link.driver == "a\" || true || \"" && link.bus_path == "1" && glob("00:00:5e:*", mac(link.hardware_addr))`,
    );
    expect(await talosctlErrors(text)).toBe("");
  });

  test("a whole 1.13 config becomes the one that 1.14 generates, wherever it says the same", () => {
    const target = { osVersion: { major: 1, minor: 14 }, contract: { major: 1, minor: 14 } };
    const key = (document) => `${document.kind}/${document.name}`;
    const label = [{ machine: { nodeLabels: { rack: "r1" } } }];
    for (const machineType of ["controlplane", "worker"]) {
      const { config, warnings } = translateConfig(
        loadConfig(translated(label, { talosVersion: "v1.13", machineType }).text, target),
        target,
      );
      const generated = documentsOf(translated(label, { machineType }).text).filter(
        ({ kind }) => !/^(Volume|FilesystemTrim|SecurityProfile|KubeCoreDNS)Config/.test(kind),
      );
      expect(Object.fromEntries(config.map((item) => [key(item), item]))).toEqual(
        Object.fromEntries(generated.map((item) => [key(item), item])),
      );
      expect(warnings).toEqual([]);
    }
  });
});

describe("a section that has to stay in v1alpha1", () => {
  const volume = { hostPath: "/var/a", mountPath: "/a" };
  const uplink = { interface: "eth0", dhcp: true };
  const wireguard = {
    privateKey: Buffer.alloc(32).toString("base64"),
    peers: [{ publicKey: Buffer.alloc(32).toString("base64"), endpoint: "vpn.example.org:51820" }],
  };

  test.each([
    ["machine.kubelet", "KubeletConfig", { machine: { kubelet: { extraMounts: [{ destination: "/var/a" }] } } }],
    ["machine.kubelet", "KubeletConfig", { machine: { kubelet: { disableManifestsDirectory: false } } }],
    ["machine.install", "UnattendedInstallConfig", { machine: { install: { extensions: [{ image: "a" }] } } }],
    ["machine.time", "TimeSyncConfig", { machine: { time: { servers: ["/dev/ptp0", "ntp.example.org"] } } }],
    [
      "machine.registries",
      "RegistryMirrorConfig",
      { machine: { registries: { mirrors: { a: { endpoints: ["b.example.org"] } } } } },
    ],
    ["machine.features.stableHostname", "HostnameConfig", { machine: { features: { stableHostname: false } } }],
    ["cluster.apiServer", "KubeAdmissionControlConfig", { cluster: { apiServer: { extraVolumes: [volume] } } }],
    [
      "cluster.apiServer",
      "KubeAPIServerConfig",
      { cluster: { apiServer: { extraArgs: { "oidc-client-id": "a", "oidc-issuer-url": "https://a.example.com" } } } },
    ],
    ["cluster.scheduler", "KubeSchedulerConfig", { cluster: { scheduler: { extraVolumes: [volume] } } }],
    [
      "cluster.network",
      "KubeFlannelCNIConfig",
      { cluster: { network: { podSubnets: ["10.42.0.0/16", "fd00::/56"] } } },
    ],
    [
      "cluster.secret",
      "DiscoveryIdentityConfig",
      { cluster: { discovery: { registries: { kubernetes: { disabled: false } } } } },
    ],
    [
      "cluster.inlineManifests",
      "KubeInlineManifestConfig",
      { cluster: { inlineManifests: [{ name: "My_Name", contents: "# a" }] } },
    ],
    ["machine.network", "LinkConfig", interfaces(uplink, { interface: "wg0", wireguard })],
    [
      "machine.network",
      "BondConfig",
      interfaces({
        interface: "bond0",
        dhcp: true,
        bond: { mode: "active-backup", interfaces: ["eth0"], primary: "eth0" },
      }),
    ],
    ["machine.network", "DummyLinkConfig", interfaces({ interface: "dummy0", dummy: true })],
    ["machine.network", "LinkConfig", interfaces({ interface: "eth1", addresses: ["10.0.0.2/24"] })],
    ["machine.network", "LinkAliasConfig", interfaces({ deviceSelector: { physical: true }, dhcp: true })],
  ])("%s is as on 1.11, in place of %s, with a warning (%#)", (path, kind, patch) => {
    const at = (root) => path.split(".").reduce((value, key) => value[key], root);
    const result = translated([patch]);
    const classic = documentsOf(onClassic([patch]).classic)[0];
    for (const key of ["certSANs", "disablePodSecurityPolicy"]) delete classic.cluster.apiServer[key];
    if (path === "machine.install") classic.machine.install.grubUseUKICmdline = true;
    expect(at(result)).toEqual(at(classic));
    expect(result.get(kind)).toBeUndefined();
    expect(result.warnings[0]).toMatch(/^patches\[0\]: .*, so v1alpha1 keeps /);
  });

  test("the node's settings move although the kubelet's stay", () => {
    const { machine, get } = translated([
      { machine: { kubelet: { extraMounts: [{ destination: "/var/a" }], registerWithFQDN: true } } },
    ]);
    expect([machine.kubelet.registerWithFQDN, get("KubeNodeConfig").registerWithFQDN]).toEqual([undefined, true]);
  });
});

describe("a worker", () => {
  const worker = translated([everything, { cluster: { etcd: { extraArgs: { a: "b" } }, ca: secrets.certs.k8s } }], {
    machineType: "worker",
  });

  test("keeps in v1alpha1 what it ignores", () => {
    expect([worker.cluster.proxy, worker.get("KubeProxyConfig")]).toEqual([everything.cluster.proxy, undefined]);
  });

  test("loses what Talos would refuse, each with a warning", () => {
    const leftOut = worker.warnings
      .filter((warning) => warning.includes("is left out"))
      .map((warning) => warning.split(": ")[1]);
    expect(leftOut).toEqual([
      "cluster.controlPlane.localAPIServerPort",
      "machine.features.kubernetesTalosAPIAccess",
      "machine.network.interfaces[0].vip",
      "machine.network.interfaces[0].vlans[0].vip",
      "cluster.etcd",
      "cluster.ca.key",
      "cluster.network.cni",
    ]);
    expect(worker.get("KubeAPIServerCAConfig").issuingCA).toBeUndefined();
    expect(worker.get("Layer2VIPConfig")).toBeUndefined();
  });
});
