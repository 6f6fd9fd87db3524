import { describe, expect, test } from "vitest";
import { render } from "../../../provider/config/render";
import { unknownSecrets } from "../../../provider/config/secrets";
import { UNKNOWN } from "../../../provider/core/unknown";
import { problemsOf } from "../render/support";
import { everything } from "./everything";
import { CONTRACTS, document, interfaces, options, OWN_LINK, translated } from "./support";

const DELETE = { $patch: "delete" };
const nameservers = (...list) => ({ machine: { network: { nameservers: list } } });
const mounts = { machine: { kubelet: { extraMounts: [{ destination: "/var/a" }] } } };
const uplink = (fields) => interfaces({ interface: "eth0", dhcp: true, ...fields });

describe.each(CONTRACTS)("on %s", (talosVersion) => {
  const on = (patches, more) => translated(patches, { talosVersion, ...more });

  test("without a classic patch, translation changes no byte", () => {
    const patches = [
      document("HostnameConfig", { auto: "off", hostname: "oak" }),
      document("LinkConfig", { name: "eth0", mtu: 9000 }),
      { machine: { certSANs: ["oak"] } },
      [{ op: "add", path: "/cluster/etcd/extraArgs", value: { "log-level": "warn" } }],
    ];
    for (const list of [[], patches]) expect(on(list).text).toBe(on(list, { translate: false }).text);
  });

  test("lists append, and interfaces merge by name", () => {
    const { get } = on([
      nameservers("1.1.1.1"),
      uplink({ mtu: 9000 }),
      nameservers("9.9.9.9"),
      uplink({ addresses: ["10.0.0.2/8"] }),
      OWN_LINK,
    ]);
    expect(get("ResolverConfig").nameservers).toEqual([{ address: "1.1.1.1" }, { address: "9.9.9.9" }]);
    expect(get("LinkConfig/eth0")).toEqual({ mtu: 9000, addresses: [{ address: "10.0.0.2/8" }] });
  });

  test("a deletion takes away the documents of what it deletes", () => {
    const set = [uplink({ vip: { ip: "192.0.2.5" } }), { machine: { network: { hostname: "oak" } } }];
    const unset = { machine: { network: { hostname: DELETE, interfaces: [{ interface: "eth0", ...DELETE }] } } };
    expect(on([...set, unset]).text).toBe(on([]).text);
  });

  test("RFC 6902 finds the paths of a 1.11 config", () => {
    const operations = [
      { op: "test", path: "/machine/features/rbac", value: true },
      { op: "remove", path: "/cluster/apiServer/admissionControl" },
      { op: "remove", path: "/cluster/apiServer/disablePodSecurityPolicy" },
      { op: "add", path: "/cluster/apiServer/certSANs/-", value: "k8s.example.org" },
      { op: "replace", path: "/machine/install/disk", value: "/dev/vdb" },
      { op: "add", path: "/machine/network/nameservers", value: ["1.1.1.1"] },
      { op: "copy", from: "/cluster/clusterName", path: "/machine/network/hostname" },
    ];
    const { text, get } = on([operations]);
    expect(text).not.toMatch(/PodSecurity|\/dev\/sda|rbac: true/);
    expect(text).toMatch(/\/dev\/vdb[^]*k8s\.example\.org/);
    expect(get("HostnameConfig").hostname).toBe("grove");
  });

  test("the later patch wins, in whichever form it is", () => {
    const [classic, modern] = [
      { machine: { network: { hostname: "old" } } },
      document("HostnameConfig", { auto: "off", hostname: "new" }),
    ];
    expect(on([classic, modern]).get("HostnameConfig").hostname).toBe("new");
    expect(on([classic, modern, classic]).get("HostnameConfig").hostname).toBe("old");
    const link = [uplink({ mtu: 1500 }), document("LinkConfig", { name: "eth0", mtu: 9000 })];
    expect(on([...link, uplink({})]).get("LinkConfig").mtu).toBe(9000);
    expect(on([...link, uplink({ mtu: 1500 })]).get("LinkConfig").mtu).toBe(1500);
  });

  test("the deletion that made room for a hostname does not take it away", () => {
    const [hostname, deletion] = [{ machine: { network: { hostname: "oak" } } }, document("HostnameConfig", DELETE)];
    for (const patches of [[hostname, deletion], [deletion, hostname], [[hostname, deletion]]]) {
      expect(on(patches).get("HostnameConfig").hostname).toBe("oak");
    }
  });

  test("data is patched like a generated config, and only changed sections move", () => {
    const data = translated([{ machine: { time: { servers: ["ntp"] } } }, nameservers("1.1.1.1")], {
      talosVersion: "v1.11",
    }).text;
    const { machine, get } = on([nameservers("9.9.9.9")], { data, installImage: undefined });
    expect(get("ResolverConfig").nameservers).toEqual([{ address: "1.1.1.1" }, { address: "9.9.9.9" }]);
    expect([machine.network?.nameservers, machine.time]).toEqual([undefined, { servers: ["ntp"] }]);
  });
});

describe("beside document patches", () => {
  test("what only a document can say survives a classic patch", () => {
    const secure = { address: "1.1.1.1", protocol: "DoT", tlsServerName: "one.one.one.one" };
    const { get } = translated([
      document("ResolverConfig", { nameservers: [secure] }),
      document("KubeAPIServerConfig", { startupProbes: false }),
      document("KubeFlannelCNIConfig", { backendType: "wireguard" }),
      nameservers("9.9.9.9"),
      { cluster: { apiServer: { certSANs: ["a"] }, network: { dnsDomain: "a.local" } } },
    ]);
    expect(get("ResolverConfig").nameservers).toEqual([secure, { address: "9.9.9.9" }]);
    expect(get("KubeAPIServerConfig")).toMatchObject({ startupProbes: false, certExtraSANs: ["a"] });
    expect(get("KubeFlannelCNIConfig").backendType).toBe("wireguard");
  });

  test("a deleted document stays deleted", () => {
    const { all } = translated([
      document("KubeFlannelCNIConfig", DELETE),
      document("KubeAuditPolicyConfig", DELETE),
      { cluster: { network: { dnsDomain: "a.local" }, apiServer: { certSANs: ["a"] } } },
    ]);
    expect([...all("KubeFlannelCNIConfig"), ...all("KubeAuditPolicyConfig")]).toEqual([]);
  });

  test("a deletion that takes an earlier patch's settings says so", () => {
    const { get, warnings } = translated([
      { machine: { features: { kubePrism: { port: 1 } } } },
      document("KubePrismConfig", DELETE),
    ]);
    expect(get("KubePrismConfig")).toBeUndefined();
    expect(warnings).toEqual([expect.stringMatching(/^patches\[1\]: KubePrismConfig: is deleted together with/)]);
  });

  test("a classic patch adds to a link that a document describes", () => {
    const link = document("LinkConfig", {
      name: "eth0",
      addresses: [{ address: "10.0.0.2/8" }],
      routes: [{ gateway: "10.0.0.1" }],
    });
    const { get, warnings } = translated([link, interfaces({ interface: "eth0", addresses: ["10.0.0.3/8"] })]);
    expect(get("LinkConfig").addresses).toEqual([{ address: "10.0.0.2/8" }, { address: "10.0.0.3/8" }]);
    expect(warnings).toEqual([]);
  });

  test("a section that stays in v1alpha1 takes document patches from before and after", () => {
    const kubelet = (fields) => document("KubeletConfig", fields);
    const { machine } = translated([
      kubelet({ clusterDNS: ["1.1.1.1"] }),
      mounts,
      kubelet({ config: { maxPods: 9 } }),
      kubelet(DELETE),
    ]);
    expect(machine.kubelet).toMatchObject({
      image: expect.stringContaining("v1.34.1"),
      clusterDNS: ["1.1.1.1"],
      extraConfig: { maxPods: 9 },
    });
  });

  test("a section moves once what kept it is deleted", () => {
    expect(translated([mounts, { machine: { kubelet: { extraMounts: DELETE } } }]).text).toBe(translated([]).text);
  });

  test("a document's setting that a section which stays cannot hold is an error that names both", () => {
    const patches = [
      document("KubeAPIServerConfig", { startupProbes: false }),
      { cluster: { apiServer: { extraArgs: { "oidc-client-id": "a" } } } },
    ];
    expect(problemsOf(() => translated(patches))).toEqual([
      expect.stringMatching(/^patches\[0\]: KubeAPIServerConfig startupProbes: .*oidc-client-id/),
    ]);
  });

  test("a section that is replaced whole keeps its pinned image", () => {
    const { get } = translated([[{ op: "add", path: "/machine/kubelet", value: { extraArgs: { v: "2" } } }]]);
    expect(get("KubeletConfig")).toEqual({
      image: "ghcr.io/siderolabs/kubelet:v1.34.1",
      config: {},
      extraArgs: { v: "2" },
    });
  });

  test("an empty section clashes with nothing", () => {
    expect(translated([{ machine: { kubelet: {}, install: {} }, cluster: { controlPlane: {}, proxy: {} } }]).text).toBe(
      translated([]).text,
    );
  });
});

describe("sources", () => {
  const site = `machine:
  install:
    wipe: true
    disk: /dev/vdb
  network:
    interfaces:
      - interface: eth0
        dhcp: true
        mtu: 1500
      - interface: eth1
        mtu: 1500
cluster:
  proxy:
    mode: ipvs
`;
  const patches = [
    { name: "site.yaml", patch: site },
    { name: "node.yaml", patch: "machine:\n  install:\n    disk: /dev/vdc\n" },
    OWN_LINK,
  ];
  const { history, warnings } = render({ ...options, talosVersion: "v1.14", translate: true, patches });

  test("the history names each patch and line that set a translated value", () => {
    const { original, writes } = history.explain("UnattendedInstallConfig", ["provisioning", "diskSelector", "match"]);
    expect(original).toBe('disk.dev_path == "/dev/sda"');
    expect(writes.map(({ source, after }) => [source, after])).toEqual([
      [{ name: "site.yaml", line: 4, column: 11 }, 'disk.dev_path == "/dev/vdb"'],
      [{ name: "node.yaml", line: 3, column: 11 }, 'disk.dev_path == "/dev/vdc"'],
    ]);
    expect(["eth0", "eth1"].map((name) => history.locate(`LinkConfig/${name}`, ["mtu"]).line)).toEqual([9, 11]);
    expect(history.locate("KubeProxyConfig", ["image"])).toBeUndefined();
  });

  test("a warning about a translated value names the classic line", () => {
    expect(warnings.map(String)).toContainEqual(
      expect.stringMatching(/^site.yaml, line 14, column 11: KubeProxyConfig mode/),
    );
  });

  test("a value in a section that stays names the patch that set it, in either form", () => {
    const patches = [mounts, document("KubeletConfig", { clusterDNS: ["1.1.1.1"] }), nameservers("9.9.9.9")];
    const { history } = render({ ...options, talosVersion: "v1.14", translate: true, patches });
    const sources = ["extraMounts", "clusterDNS", "image"].map(
      (key) => history.locate("v1alpha1", ["machine", "kubelet", key])?.name,
    );
    expect(sources).toEqual(["patches[0]", "patches[1]", undefined]);
  });

  test.each([
    ["machine:\n  nodeLabels:\n    a/b/c: d\n", /^patches\[0\], line 3, column \d+: machine.nodeLabels/],
    ["machine:\n  network:\n    hostnme: a\n", /^patches\[0\], line 3, column 5: .*hostname/],
    [
      "machine:\n  install:\n    diskSelector:\n      type: tape\n",
      /^patches\[0\], line 4, column 13: machine.install.diskSelector.type/,
    ],
    [
      "- op: remove\n  path: /machine/kubelet/extraArgs\n",
      /^patches\[0\], line 1, column 3: machine.kubelet.extraArgs/,
    ],
  ])("an error names the classic path and line (%#)", (patch, message) => {
    expect(problemsOf(() => translated([patch]))).toEqual([expect.stringMatching(message)]);
  });
});

describe("in a first preview", () => {
  const preview = (patches, more) => translated(patches, { secrets: unknownSecrets({ major: 1, minor: 14 }), ...more });

  function* withOneUnknown(value) {
    yield UNKNOWN;
    if (typeof value !== "object") return;
    for (const [key, child] of Object.entries(value)) {
      for (const variant of withOneUnknown(child))
        yield Array.isArray(value) ? value.with(Number(key), variant) : { ...value, [key]: variant };
    }
  }

  test("any one value may be unknown, and nothing is said to stay in v1alpha1 because of it", () => {
    for (const [root, sections] of Object.entries(everything)) {
      for (const [key, section] of Object.entries(sections)) {
        for (const variant of withOneUnknown(section)) {
          const patches = [{ [root]: { [key]: variant } }, OWN_LINK];
          const { warnings } = render({ ...options, talosVersion: "v1.14", translate: true, patches });
          expect(
            warnings.map(String).filter((warning) => warning.includes("v1alpha1 keeps")),
            JSON.stringify(patches),
          ).toEqual([]);
        }
      }
    }
  });

  test("an unknown value reaches its document", () => {
    const { get } = preview([
      uplink({ addresses: [`${UNKNOWN}/24`] }),
      { cluster: { proxy: { disabled: UNKNOWN } } },
      OWN_LINK,
    ]);
    expect(get("LinkConfig").addresses).toEqual([{ address: `${UNKNOWN}/24` }]);
    expect(get("KubeProxyConfig").enabled).toBe(UNKNOWN);
  });

  test.each([
    "clusterEndpoint",
    "kubernetesVersion",
    "installDisk",
    "podSubnets",
    "cni",
    "allowSchedulingOnControlPlanes",
    "registryMirrors",
    "sysctls",
    "clusterDiscovery",
  ])("the option %s may be unknown", (option) =>
    expect(preview([everything], { [option]: UNKNOWN }).get("HostnameConfig").hostname).toBe("oak"),
  );

  test("an unknown patch or root hides no other patch's fault", () => {
    for (const unknown of [UNKNOWN, { machine: UNKNOWN }]) {
      expect(preview([everything, unknown]).get("KubeProxyConfig").enabled).toBe(false);
      expect(problemsOf(() => preview([unknown, { cluster: { proxy: { mod: "a" } } }]))).toEqual([
        expect.stringContaining("mode"),
      ]);
    }
  });
});
