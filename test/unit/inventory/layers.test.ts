import { describe, expect, test } from "vitest";
import { UNKNOWN } from "../../../provider/core/unknown";
import { listNodes, planNodes } from "../../../provider/inventory";
import { cluster, CONTRACTS, problemsOf, renderAll, secrets } from "./support";

const labels = (nodeLabels) => ({ machine: { nodeLabels } });
const links = (interfaces) => ({ machine: { network: { interfaces } } });
const eth0 = { staticNetwork: { interface: "eth0", gateway: "192.0.2.1" } };
const plan = (inventory) => planNodes({ ...cluster(), ...inventory });

describe("layers", () => {
  test("later wins: base, role, classes in the node's order, node", () => {
    const { a } = renderAll({
      base: labels({ base: "base", role: "base", first: "base", second: "base", node: "base" }),
      controlplane: labels({ base: "the other role" }),
      worker: labels({ role: "role", first: "role", second: "role", node: "role" }),
      classes: {
        second: labels({ second: "second", node: "second" }),
        first: labels({ first: "first", second: "first", node: "first" }),
        unused: labels({ base: "unused" }),
      },
      nodes: { a: { classes: ["first", "second"], ...labels({ node: "node" }) } },
    });
    expect(a.machine.nodeLabels).toEqual({
      base: "base",
      role: "role",
      first: "first",
      second: "second",
      node: "node",
    });
  });

  test("lists replace, even with an empty one", () => {
    const servers = (nameservers) => ({ machine: { network: { nameservers } } });
    const { a, b } = renderAll({ base: servers(["192.0.2.2"]), nodes: { a: servers(["192.0.2.3"]), b: servers([]) } });
    expect(a.machine.network.nameservers).toEqual(["192.0.2.3"]);
    expect(b.machine.network.nameservers).toBeUndefined();
    expect(b.warnings).toEqual([]);
  });

  test("keyed maps merge by key at every depth, also into Talos's list form", () => {
    const { a } = renderAll({
      base: links([
        {
          interface: "eth0",
          mtu: 9000,
          routes: [{ network: "0.0.0.0/0", gateway: "192.0.2.1" }],
          vlans: [{ vlanId: 20, mtu: 1500 }],
        },
      ]),
      nodes: {
        a: links({
          eth0: { routes: { "0.0.0.0/0": { metric: 7 } }, vlans: { 20: { dhcp: true }, 30: {} } },
          eth1: { dhcp: true },
        }),
      },
    });
    expect(a.machine.network.interfaces).toMatchObject([
      {
        interface: "eth0",
        mtu: 9000,
        routes: [{ network: "0.0.0.0/0", gateway: "192.0.2.1", metric: 7 }],
        vlans: [{ vlanId: 20, mtu: 1500, dhcp: true }, { vlanId: 30 }],
      },
      { interface: "eth1", dhcp: true },
    ]);
  });

  test("the list form of a keyed map replaces", () => {
    const { a } = renderAll({ base: links({ eth0: { dhcp: true } }), nodes: { a: links([{ interface: "eth1" }]) } });
    expect(a.machine.network.interfaces).toEqual([{ interface: "eth1" }]);
  });

  test("the key of a link that has a deviceSelector is only a label", () => {
    const deviceSelector = { driver: "ixgbe" };
    const { a } = renderAll({
      base: { ...links({ lan: { deviceSelector } }), vip: "192.0.2.10" },
      nodes: { a: { type: "controlplane", ip: "192.0.2.11/24", ...links({ lan: { mtu: 9000 } }) } },
    });
    expect(a.machine.network.interfaces).toEqual([
      { deviceSelector, mtu: 9000, addresses: ["192.0.2.11/24"], vip: { ip: "192.0.2.10" } },
    ]);
  });

  test("a map of kernel arguments merges by key", () => {
    const args = (extraKernelArgs) => ({ machine: { install: { extraKernelArgs } } });
    const { a } = renderAll({
      base: args({ console: "tty0", quiet: true, nomodeset: null, gone: 1 }),
      nodes: { a: args({ console: "ttyS0", audit: false, gone: { $patch: "delete" } }) },
    });
    expect(a.machine.install.extraKernelArgs).toEqual(["console=ttyS0", "quiet", "nomodeset", "audit=false"]);
  });

  test("$patch: delete removes an earlier layer's value, item or recipe, and a generated value", () => {
    const gone = { $patch: "delete" };
    const { a } = renderAll({
      base: {
        timeServers: ["time.example.com"],
        machine: { env: { A: "1", B: "2" }, network: { interfaces: { eth0: {}, eth1: {} } } },
      },
      nodes: {
        a: {
          timeServers: gone,
          machine: { env: { A: gone }, network: { interfaces: { eth0: gone } }, features: { kubePrism: gone } },
        },
      },
    });
    expect(a.machine.env).toEqual({ B: "2" });
    expect(a.machine.network.interfaces).toEqual([{ interface: "eth1" }]);
    expect(a.machine.time).toBeUndefined();
    expect(a.machine.features.kubePrism).toBeUndefined();
  });

  test("a section left empty erases nothing", () => {
    const { a, b, c } = renderAll({
      base: labels({ a: "1" }),
      nodes: { a: { machine: null, cluster: null }, b: labels(null), c: null },
    });
    expect([a.text, b.text]).toEqual([c.text, c.text]);
    expect(c.machine.nodeLabels).toEqual({ a: "1" });
  });

  test("a later layer wins whether it or the earlier one uses a recipe", () => {
    const { a, b } = renderAll({
      base: { nameservers: ["192.0.2.2"], machine: { time: { servers: ["base.example.com"] } } },
      nodes: { a: { machine: { network: { nameservers: ["192.0.2.3"] } } }, b: { timeServers: ["b.example.com"] } },
    });
    expect(a.machine.network.nameservers).toEqual(["192.0.2.3"]);
    expect(b.machine.time.servers).toEqual(["b.example.com"]);
  });

  test("patches follow all settings, in the layers' order and under Talos's rules", () => {
    const san = (name) => ({ machine: { certSANs: [name], nodeLabels: { last: name } } });
    const { a } = renderAll({
      base: { patches: [san("base")] },
      classes: { c: { patches: ["machine: {certSANs: [class]}"] } },
      nodes: { a: { classes: ["c"], ...san("setting"), patches: [san("node")] } },
    });
    expect(a.machine.certSANs).toEqual(["setting", "base", "class", "node"]);
    expect(a.machine.nodeLabels.last).toBe("node");
  });

  test.each(CONTRACTS)(
    "on %s admission plugins join the generated one, and kube-system stays exempt",
    (talosVersion) => {
      const exempt = (namespaces) => ({
        type: "controlplane",
        cluster: {
          apiServer: { admissionControl: { PodSecurity: { configuration: { exemptions: { namespaces } } } } },
        },
      });
      for (const { documents, cluster } of Object.values(
        renderAll({ talosVersion, nodes: { a: exempt(["csi"]), b: exempt(["kube-system", "csi"]) } }),
      )) {
        const { configuration } =
          documents["KubeAdmissionControlConfig/PodSecurity"] ?? cluster.apiServer.admissionControl[0];
        expect(configuration).toMatchObject({
          defaults: { enforce: "baseline" },
          exemptions: { namespaces: ["kube-system", "csi"] },
        });
      }
    },
  );

  test("a layer may pin other versions", () => {
    const { nodes } = plan({
      classes: { canary: { osVersion: "v1.12.6", kubernetesVersion: "1.34.2" } },
      nodes: { a: {}, b: { classes: ["canary"] } },
    });
    expect(nodes.map(({ options }) => [options.osVersion, options.kubernetesVersion])).toEqual([
      [undefined, "1.34.1"],
      ["v1.12.6", "1.34.2"],
    ]);
  });

  test("a node's data is its config, until a layer changes it", () => {
    const { a } = renderAll({ nodes: { a: { type: "controlplane", installDisk: "/dev/vdz" } } });
    const adopted = renderAll({
      nodes: {
        same: { type: "controlplane", data: a.text },
        changed: { type: "controlplane", data: a.text, ...labels({ a: "1" }) },
      },
    });
    expect(adopted.same.text).toBe(a.text);
    expect(adopted.changed.machine).toMatchObject({ install: { disk: "/dev/vdz" }, nodeLabels: { a: "1" } });
    expect(problemsOf(() => renderAll({ nodes: { w: { data: a.text } } }))[0]).toMatch(/is worker, but data is/);
  });

  test.each([
    ["v1.11", "v1alpha1", ["machine", "sysctls"], ["machine", "network", "hostname"], "v1alpha1"],
    ["v1.14", "SysctlConfig", ["params"], ["hostname"], "HostnameConfig"],
  ])("on %s the history names the layer that set a value", (talosVersion, id, path, hostnamePath, hostnameId) => {
    const sysctls = (sysctls) => ({ machine: { sysctls } });
    const { a } = renderAll({
      talosVersion,
      base: sysctls({ x: "1", y: "1" }),
      classes: { fast: { ...sysctls({ y: "2" }), patches: [sysctls({ z: "3" })] } },
      nodes: { a: { classes: ["fast"], hostname: "a" } },
    });
    const setters = ["x", "y", "z"].map((key) => a.history.locate(id, [...path, key]).name);
    expect(setters).toEqual(["base", "classes.fast", "classes.fast.patches[0]"]);
    expect(a.history.locate(hostnameId, hostnamePath).name).toBe("nodes.a.hostname");
  });
});

describe.each(CONTRACTS)("a fleet on %s", (talosVersion) => {
  const nodes = {
    cp: { type: "controlplane", hostname: "cp", ip: "192.0.2.11/24" },
    w1: { hostname: "w1", ip: "192.0.2.21/24" },
    w2: { hostname: "w2", ip: "192.0.2.22/24" },
  };

  test("a value set once reaches every node", () => {
    const base = {
      ...eth0,
      machine: { network: { nameservers: ["192.0.2.53"] }, time: { servers: ["time.example.com"] } },
    };
    for (const { documents, machine } of Object.values(renderAll({ talosVersion, base, nodes }))) {
      expect(
        documents.ResolverConfig?.nameservers.map(({ address }) => address) ?? machine.network.nameservers,
      ).toEqual(["192.0.2.53"]);
      expect(documents.TimeSyncConfig?.ntp.servers ?? machine.time.servers).toEqual(["time.example.com"]);
    }
  });

  test("workers hold no CA key, manifest or VIP, even when base has them", () => {
    const { os, k8s, etcd, k8saggregator, k8sserviceaccount } = secrets.certs;
    const base = {
      ...eth0,
      machine: { ca: os, network: { interfaces: { eth0: { vip: { ip: "192.0.2.99" } } } } },
      cluster: {
        ca: k8s,
        aggregatorCA: k8saggregator,
        serviceAccount: k8sserviceaccount,
        etcd: { ca: etcd },
        inlineManifests: { m: { contents: "kind: Marker" } },
      },
    };
    const { cp, w1 } = renderAll({ talosVersion, base, nodes });
    const holds = (text, { key }) => text.includes(key) || text.includes(atob(key).split("\n")[1]);
    for (const pair of Object.values(secrets.certs))
      expect([holds(cp.text, pair), holds(w1.text, pair)]).toEqual([true, false]);
    for (const word of ["Marker", "192.0.2.99"])
      expect([cp.text.includes(word), w1.text.includes(word)]).toEqual([true, false]);
  });

  test("classic patches keep their meaning", () => {
    const patches = [
      { machine: { network: { hostname: "patched" }, kubelet: { extraArgs: { v: "2" } } } },
      [{ op: "replace", path: "/machine/kubelet/extraArgs/v", value: "4" }],
    ];
    const { documents, machine } = renderAll({ talosVersion, nodes: { a: { hostname: "a", patches } } }).a;
    expect((documents.HostnameConfig ?? machine.network).hostname).toBe("patched");
    expect((documents.KubeletConfig ?? machine.kubelet).extraArgs).toEqual({ v: "4" });
  });

  test.each([
    ["an ip", { nodes: { a: { ip: UNKNOWN }, b: { ip: `${UNKNOWN}/24` }, c: { ip: `${UNKNOWN}/24` } } }],
    [
      "addresses and names",
      { nodes: { a: { node: UNKNOWN, hostname: UNKNOWN }, b: { node: UNKNOWN, hostname: UNKNOWN } } },
    ],
    ["the endpoint and a VIP", { clusterEndpoint: `https://${UNKNOWN}:6443`, controlplane: { vip: UNKNOWN } }],
    ["patches", { worker: { patches: UNKNOWN }, controlplane: { patches: [UNKNOWN] } }],
    ["a layer", { base: UNKNOWN }],
    ["a section", { base: { machine: UNKNOWN } }],
    ["the interfaces", { base: links(UNKNOWN) }],
    ["the classes", { classes: UNKNOWN, nodes: { a: { classes: ["any"] }, b: { classes: UNKNOWN } } }],
    [
      "recipes",
      {
        base: {
          staticNetwork: UNKNOWN,
          nameservers: [UNKNOWN],
          httpProxy: { https: UNKNOWN },
          registryMirrors: { "docker.io": { endpoints: [UNKNOWN], username: UNKNOWN, password: UNKNOWN } },
        },
      },
    ],
    [
      "a schematic",
      {
        osVersion: `${talosVersion}.1`,
        worker: { schematic: { extensions: UNKNOWN } },
        controlplane: { schematic: UNKNOWN },
      },
    ],
  ])("a first preview renders without knowing %s", (_, unknown) => {
    const inventory = { talosVersion, base: eth0, nodes, ...unknown };
    expect(Object.keys(renderAll(inventory))).toEqual(Object.keys(inventory.nodes));
  });
});

describe("shorthands", () => {
  test("the address to dial is node, or else the first ip without its prefix", () => {
    const nodes = {
      a: { ip: ["2001:db8::1/64", "192.0.2.1/24"] },
      b: { ip: "192.0.2.2/24", node: "b.example.com:50001" },
      c: {},
      d: { ip: `${UNKNOWN}/24` },
    };
    expect(plan({ base: eth0, nodes }).nodes.map(({ node }) => node)).toEqual([
      "2001:db8::1",
      "b.example.com:50001",
      undefined,
      UNKNOWN,
    ]);
  });

  test("they win over every layer, and warn of a different value", () => {
    const inventory = {
      base: links({ eth0: { addresses: ["192.0.2.9/24"] } }),
      nodes: { a: { hostname: "a", ip: "192.0.2.11/24", machine: { network: { hostname: "old" } } } },
    };
    expect(renderAll(inventory).a.machine.network).toEqual({
      hostname: "a",
      interfaces: [{ interface: "eth0", addresses: ["192.0.2.11/24"] }],
    });
    expect(plan(inventory).warnings.map(({ path, message }) => [path, message])).toEqual([
      ["nodes.a.hostname", "overrides a different value from nodes.a"],
      ["nodes.a.ip", "overrides a different value from base"],
    ]);
  });

  test("names and types are listed without reading anything else", () => {
    const nodes = { a: { type: "controlplane", ip: Promise.resolve() }, b: {}, c: { machine: { type: "init" } } };
    expect(listNodes({ nodes }).map(({ name, type }) => `${name} ${type}`)).toEqual([
      "a controlplane",
      "b worker",
      "c init",
    ]);
    expect(problemsOf(() => listNodes({ nodes: { a: { type: Promise.resolve("worker") } } }))[0]).toMatch(
      /^nodes.a.type: must be a plain value/,
    );
  });

  test("a disk that an earlier layer's selector overrules is a warning", () => {
    const install = (install) => ({ machine: { install } });
    const { warnings } = plan({
      base: install({ diskSelector: { type: "ssd" } }),
      nodes: { a: install({ disk: "/dev/vdb" }) },
    });
    expect(warnings.map(String)).toEqual([
      expect.stringMatching(/^nodes.a.machine.install.disk: has no effect: .* from base/),
    ]);
  });
});

describe("refusals", () => {
  test.each([
    ["ip with no interface", { nodes: { a: { ip: "192.0.2.1/24" } } }, /^nodes.a.ip: .*node "a" has none/],
    [
      "ip with several",
      { base: links({ eth0: {}, eth1: {} }), nodes: { a: { ip: "192.0.2.1/24" } } },
      /node "a" has 2: eth0, eth1/,
    ],
    [
      "ip without a prefix",
      { base: eth0, nodes: { a: { ip: "192.0.2.1" } } },
      /^nodes.a.ip: "192.0.2.1" is not an address with its prefix/,
    ],
    [
      "one hostname twice",
      { nodes: { a: { hostname: "web" }, b: { hostname: "WEB" } } },
      /^nodes.b.hostname: node "a" has the hostname web too/,
    ],
    [
      "a hostname in a shared layer",
      { base: { machine: { network: { hostname: "x" } } }, nodes: { a: {}, b: {} } },
      /^base.machine.network.hostname: node "a" .* \(node b\)/,
    ],
    [
      "one address in two spellings",
      { base: eth0, nodes: { a: { ip: "2001:db8::1/64" }, b: { ip: "2001:DB8:0::1/48" } } },
      /node "a" has the address 2001:db8::1 too/,
    ],
    [
      "one address on a VLAN",
      {
        base: eth0,
        nodes: { a: { ip: "192.0.2.5/24" }, b: links({ eth0: { vlans: { 7: { addresses: ["192.0.2.5/24"] } } } }) },
      },
      /node "a" has the address 192.0.2.5 too/,
    ],
    ["an address that a resolver would complete", { nodes: { a: { node: "10.1" } } }, /is not a host or host:port/],
    [
      "one API twice",
      { nodes: { a: { node: "192.0.2.5" }, b: { node: "192.0.2.5:50000" } } },
      /^nodes.b.node: node "a" has the address/,
    ],
    [
      "a VIP that is a node's address",
      {
        base: eth0,
        controlplane: { vip: "192.0.2.5" },
        nodes: { a: { type: "controlplane" }, b: { ip: "192.0.2.5/24" } },
      },
      /both a VIP and that of node "b"/,
    ],
    [
      "a VIP with no link to go on",
      { controlplane: { vip: "192.0.2.5" }, nodes: { a: { type: "controlplane" } } },
      /^controlplane.vip: names no link.*\(node a\)/,
    ],
    [
      "an unknown class",
      { classes: { storage: {} }, nodes: { a: { classes: ["storge"] } } },
      /^nodes.a.classes\[0\]: there is no class "storge".*"storage"/,
    ],
    [
      "a class that only every object has",
      { nodes: { a: { classes: ["constructor"] } } },
      /there is no class "constructor"/,
    ],
    [
      "an endpoint without https://",
      { clusterEndpoint: "192.0.2.10:6443" },
      /^clusterEndpoint: ".*" is not an https:\/\/ URL/,
    ],
    [
      "such an endpoint in a layer",
      { base: { cluster: { controlPlane: { endpoint: "http://x:6443" } } } },
      /^base.cluster.controlPlane.endpoint: ".*" is not an https/,
    ],
    ["a misspelt top-level key", { controlPlane: {} }, /^controlPlane: there is no such key.*"controlplane"/],
    [
      "a misspelt field of an unused class",
      { classes: { c: { machine: { netwrk: {} } } } },
      /^classes.c.machine.netwrk: .*"network"/,
    ],
    ["a misspelt type", { nodes: { a: { type: "control-plane" } } }, /^nodes.a.type: .*"controlplane"/],
    ["a type that is not known yet", { nodes: { a: { type: UNKNOWN } } }, /^nodes.a.type: must be a plain value/],
    [
      "a role set past type",
      { base: { machine: { type: "controlplane" } } },
      /^base.machine.type: differs from the node's type, worker/,
    ],
    ["a version that is a number", { talosVersion: 1.1 }, /^talosVersion: must be text, not a number/],
    [
      "a value that is not data",
      { base: { machine: { kubelet: { extraConfig: { at: new Date() } } } } },
      /^base.machine.kubelet.extraConfig.at: an instance of Date/,
    ],
    [
      "a directive on a shorthand",
      { nodes: { a: { ip: { $patch: "delete" } } } },
      /^nodes.a.ip: cannot take this directive/,
    ],
    ["no nodes", { nodes: {} }, /^nodes: is empty/],
    ["a name that is a path", { nodes: { "../a": {} } }, /cannot be a node's name/],
  ])("%s", (_, inventory, expected) => {
    expect(problemsOf(() => plan({ nodes: { a: {} }, ...inventory }))).toEqual([expect.stringMatching(expected)]);
  });

  test("all problems come at once, and one that nodes share comes once", () => {
    const nodes = Object.fromEntries([..."abcde"].map((name) => [name, { hostnme: name }]));
    const problems = problemsOf(() => plan({ clusterEndpoint: "x", base: { staticNetwork: { mtu: 1500 } }, nodes }));
    expect(problems).toHaveLength(7);
    expect(problems.at(-1)).toMatch(/^base.staticNetwork: names no link \(nodes a, b, c and 2 more\)/);
  });

  test("nodes may share an anycast address, and a host with different ports", () => {
    const base = links({
      dummy0: { dummy: true, addresses: ["192.0.2.99/32"] },
      eth0: { addresses: ["169.254.2.53/32"] },
    });
    expect(plan({ base, nodes: { a: { node: "127.0.0.1:1" }, b: { node: "127.0.0.1:2" } } }).nodes).toHaveLength(2);
  });

  test("a VIP meant for a worker is not dropped in silence", () => {
    const problems = problemsOf(() => renderAll({ nodes: { a: links({ eth0: { vip: { ip: "192.0.2.10" } } }) } }));
    expect(problems).toEqual([expect.stringMatching(/^nodes.a: machine.network.interfaces\[0\].vip/)]);
  });
});
