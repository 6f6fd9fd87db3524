import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { formatSecrets } from "../../../provider/pki";
import { mustRun, scratch, talosFleet } from "../../support/run";
import { cluster, documentsOf, secrets } from "./support";

const FLEET = { ...cluster("v1.12"), nodes: { cp: { type: "controlplane" }, w1: { hostname: "w1" }, w2: {} } };

function workspace(files = {}) {
  const cwd = scratch({ "secrets.yaml": formatSecrets(secrets), ...files });
  const at = (name) => path.join(cwd, name);
  return {
    at,
    render(inventory, ...flags) {
      if (inventory)
        fs.writeFileSync(at("fleet.yaml"), typeof inventory === "string" ? inventory : stringify(inventory));
      return talosFleet(["render", "fleet.yaml", "--out", "out", ...flags], { cwd });
    },
    files: () =>
      Object.fromEntries(
        fs
          .readdirSync(at("out"), { recursive: true, withFileTypes: true })
          .filter((entry) => !entry.isDirectory())
          .map((entry) => path.join(entry.parentPath, entry.name))
          .map((file) => [path.relative(at("out"), file), fs.readFileSync(file, "utf8")]),
      ),
  };
}
const REVEAL = ["--secrets", "secrets.yaml", "--reveal"];
const leaves = (value) => (typeof value === "string" ? [value] : Object.values(value).flatMap(leaves));

describe("talos-fleet render", () => {
  test("the example's revealed files have mode 0600, and talosctl accepts them", async () => {
    const { at, files } = workspace();
    const args = ["render", "examples/bare-metal/inventory.yaml", "--out", at("out")];
    expect(await talosFleet(args)).toMatchObject({ code: 0, stderr: "" });
    expect(await talosFleet([...args, "--secrets", at("secrets.yaml"), "--reveal"])).toMatchObject({ code: 0 });
    expect(Object.keys(files())).toHaveLength(6);
    for (const name of Object.keys(files())) {
      expect(fs.statSync(at(`out/${name}`)).mode & 0o777).toBe(0o600);
      await mustRun("talosctl", ["validate", "--mode", "metal", "--config", at(`out/${name}`)]);
    }
    const bondOf = (name) => documentsOf(files()[name]).v1alpha1.machine.network.interfaces[0];
    expect(bondOf("cp-1.yaml")).toMatchObject({
      bond: { interfaces: ["enp1s0f0", "enp1s0f1"] },
      addresses: ["192.0.2.11/24"],
      vip: { ip: "192.0.2.10" },
    });
    expect(bondOf("storage-2.yaml").vlans).toMatchObject([{ vlanId: 20, mtu: 9000, addresses: ["198.51.100.32/24"] }]);
  });

  test.each(["v1.11", "v1.14"])(
    "on %s references reveal nothing, and are the same with and without --secrets",
    async (version) => {
      const { render, files } = workspace();
      const wireguardKey = btoa("0123456789abcdef0123456789abcdef");
      const base = {
        registryMirrors: {
          "docker.io": { endpoints: ["https://m.example.com"], username: "robot", password: "hunter2-registry" },
        },
        httpProxy: "http://me:hunter2-proxy@proxy.example.com:3128",
        machine: {
          env: { COPY: "is hunter2-registry" },
          network: { interfaces: { wg0: { wireguard: { privateKey: wireguardKey } } } },
        },
        patches: [
          { apiVersion: "v1alpha1", kind: "SideroLinkConfig", apiUrl: "https://omni.example.com/?jointoken=hunter2" },
        ],
      };
      expect(await render({ ...FLEET, ...cluster(version), base })).toMatchObject({ code: 0 });
      expect(await render(null, "--secrets", "secrets.yaml", "--check")).toMatchObject({ code: 0 });
      const all = Object.values(files()).join("");
      expect(
        [...leaves(secrets), "hunter2", wireguardKey, "BEGIN", "04da6b54"].filter((secret) => all.includes(secret)),
      ).toEqual([]);
      expect(documentsOf(files()["cp.yaml"]).v1alpha1.machine.ca).toEqual({
        crt: "<secret:certs.os.crt>",
        key: "<secret:certs.os.key>",
      });
      expect(files()["w1.yaml"]).not.toMatch(/<secret:certs\.\w+\.key>/);
    },
  );

  test("a change to one node changes only its file, and --check finds it without writing", async () => {
    const { render, files } = workspace();
    const fleet = {
      ...FLEET,
      base: { httpProxy: "http://proxy.example.com", staticNetwork: { interface: "eth0", gateway: "203.0.113.1" } },
    };
    await render(fleet);
    const before = files();
    const check = await render(
      { ...fleet, nodes: { ...fleet.nodes, w1: { hostname: "w1", ip: "203.0.113.9/24" } } },
      "--check",
    );
    expect([check.code, check.stderr.match(/stale: \S+/g)]).toEqual([1, ["stale: out/w1.yaml"]]);
    expect(files()).toEqual(before);
    await render();
    expect(Object.keys(before).filter((name) => files()[name] !== before[name])).toEqual(["w1.yaml"]);
  });

  test("an error in any node leaves every file untouched, and names the nodes", async () => {
    const { render, files } = workspace();
    await render(FLEET);
    const before = files();
    const broken = { machine: { files: { "/etc/x": { op: "create", content: "x" } } } };
    const { code, stderr } = await render({ ...FLEET, clusterName: "new", worker: broken });
    expect(code).toBe(1);
    expect(stderr).toMatch(/fleet.yaml \(worker\), line \d+.*\(nodes w1, w2\)/);
    expect(files()).toEqual(before);
  });

  test("only its own files are removed: not a user's, a copy, or another cluster's", async () => {
    const { at, render, files } = workspace({ "out/notes.yaml": "mine" });
    await render({ ...FLEET, clusterName: "other", nodes: { theirs: {} } });
    await render(FLEET);
    fs.copyFileSync(at("out/w2.yaml"), at("out/copy.yaml"));
    const smaller = { ...FLEET, nodes: { cp: FLEET.nodes.cp } };
    expect(await render(smaller, "--check")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("w2.yaml is no longer"),
    });
    await render({ ...smaller, clusterName: "renamed" });
    expect(Object.keys(files())).toEqual(["copy.yaml", "cp.yaml", "notes.yaml", "theirs.yaml"]);
  });

  test("another file or a link with a node's name is set aside, with a warning", async () => {
    const { at, render, files } = workspace({
      "out/w1.yaml": "mine",
      "out/w1.yaml.orig": "older",
      "outside.yaml": "outside",
    });
    fs.symlinkSync(at("outside.yaml"), at("out/cp.yaml"));
    const { code, stderr } = await render(FLEET, ...REVEAL);
    expect([code, stderr.match(/is now \S+/g)]).toEqual([0, ["is now out/cp.yaml.orig", "is now out/w1.yaml.orig2"]]);
    expect(files()).toMatchObject({ "w1.yaml.orig": "older", "w1.yaml.orig2": "mine", "cp.yaml.orig": "outside" });
    expect(fs.readFileSync(at("outside.yaml"), "utf8")).toBe("outside");
  });

  test.each([
    ["names that are paths", { "../up": {}, "/abs": {}, "a\\b": {}, "..": {} }, [], /4 problems/],
    ["names that differ by case", { web: {}, WEB: {} }, [], /only case tells/],
    ["a name too long for a file", { ["x".repeat(300)]: {} }, [], /cannot be a file's name/],
    ["a name that would replace an input", { secrets: {} }, [...REVEAL, "--out", "."], /one of the command's inputs/],
    [
      "a hostname that patches give twice",
      { a: { hostname: "a" }, b: { patches: [{ machine: { network: { hostname: "a" } } }] } },
      [],
      /nodes.b: node "a" has the hostname a too/,
    ],
    ["--reveal without secrets", { a: {} }, ["--reveal"], /--reveal needs --secrets/],
  ])("it refuses %s, and writes nothing", async (_, nodes, flags, expected) => {
    const { at, render } = workspace();
    const { code, stderr } = await render({ ...FLEET, nodes }, ...flags);
    expect([code > 0, stderr]).toEqual([true, expect.stringMatching(expected)]);
    expect(fs.readdirSync(at("."))).toEqual(["fleet.yaml", "secrets.yaml"]);
  });
});

describe("a Kapitan inventory", () => {
  const target = (talos) => ({ parameters: { generators: { talos } } });
  const GROVE = `
parameters:
  generators:
    talos:
      base:
        machine:
          token: ?{gpg:mt}
          ca: { crt: "?{gpg:mc}", key: "?{gpg:mk}" }
          install: { disk: /dev/vda, image: "example.org/inst:v1" }
          network:
            nameservers: [198.51.100.2]
            interfaces: { ens3: { routes: { 0.0.0.0/0: { gateway: 198.51.100.1 } } } }
        cluster:
          clusterName: grove
          controlPlane: { endpoint: "https://198.51.100.5:6443" }
          token: ?{gpg:kt}
          ca: { crt: "?{gpg:kc}", key: "?{gpg:kk}" }
      nodes:
        oak: { type: controlplane, hostname: oak, ip: 198.51.100.5/24 }
        elm:
          hostname: elm
          ip: 198.51.100.6/24
          machine: { install: { disk: /dev/vdb } }
          userdataSecret: { name: elm-data, namespace: vms }
      patches:
        hosts: { machine: { network: { extraHostEntries: { 192.0.2.7: { aliases: [a] } } }, time: { $patch: delete }, token: written-out } }
      talosconfig: { context: grove, contexts: { grove: { crt: "?{gpg:crt}", key: written-out } } }
`;

  test("yields only what it gives, with references as they are", async () => {
    const { render, files } = workspace();
    expect(await render(GROVE)).toMatchObject({ code: 0 });
    const { v1alpha1, ...elm } = documentsOf(files()["elm.yaml"]);
    expect(v1alpha1).toEqual({
      version: "v1alpha1",
      debug: false,
      machine: { type: "worker", token: "?{gpg:mt}", ca: { crt: "?{gpg:mc}" } },
      cluster: { token: "?{gpg:kt}" },
    });
    expect(Object.fromEntries(Object.entries(elm).map(([id, { apiVersion, kind, ...rest }]) => [id, rest]))).toEqual({
      HostnameConfig: { hostname: "elm" },
      ResolverConfig: { nameservers: [{ address: "198.51.100.2" }] },
      "LinkConfig/ens3": {
        name: "ens3",
        addresses: [{ address: "198.51.100.6/24" }],
        routes: [{ gateway: "198.51.100.1" }],
      },
      UnattendedInstallConfig: {
        installer: { image: "example.org/inst:v1" },
        provisioning: { diskSelector: { match: 'disk.dev_path == "/dev/vdb"' }, wipe: false },
      },
      KubeClusterConfig: { clusterName: "grove", endpoint: "https://198.51.100.5:6443" },
      KubeAPIServerCAConfig: { acceptedCAs: ["?{gpg:kc}"] },
    });
    expect(files()["elm.yaml"]).not.toMatch(/gpg:[mk]k/);
    expect(documentsOf(files()["oak.yaml"]).KubeAPIServerCAConfig.issuingCA).toEqual({
      cert: "?{gpg:kc}",
      key: "?{gpg:kk}",
    });

    const secret = parse(files()["vms/elm-data-secret.yaml"]);
    expect(secret).toMatchObject({ kind: "Secret", type: "Opaque", metadata: { name: "elm-data", namespace: "vms" } });
    expect(documentsOf(secret.stringData.userdata)).toEqual(documentsOf(files()["elm.yaml"]));
    expect(parse(files()["hosts.yaml"]).machine).toEqual({
      network: { extraHostEntries: [{ ip: "192.0.2.7", aliases: ["a"] }] },
      time: { $patch: "delete" },
      token: "<secret:machine.token>",
    });
    expect(parse(files()["talosconfig.yaml"]).contexts.grove).toEqual({
      crt: "?{gpg:crt}",
      key: "<secret:contexts.grove.key>",
    });

    await render(null, "--reveal");
    expect(parse(files()["talosconfig.yaml"]).contexts.grove.key).toBe("written-out");
  });

  test("gets the generator's defaults, and one version for every component", async () => {
    const { render, files } = workspace();
    const node = {
      type: "controlplane",
      cluster: { discovery: { enabled: true }, proxy: { image: "example.com/proxy:v1.36.4" } },
    };
    const { stderr } = await render(target({ nodes: { a: node } }));
    expect(stderr).toContain("machine.install.disk: is not set, so Talos installs to /dev/sda");
    expect(documentsOf(files()["a.yaml"])).toMatchObject({
      "DiscoveryServiceConfig/default": { endpoint: "https://discovery.talos.dev/" },
      UnattendedInstallConfig: { installer: { image: expect.stringMatching(/metal-installer.*:v1.14.3$/) } },
      KubeletConfig: { image: "ghcr.io/siderolabs/kubelet:v1.36.4" },
      KubeSchedulerConfig: { image: "registry.k8s.io/kube-scheduler:v1.36.4" },
    });
    const skewed = await render(
      target({ base: { machine: { kubelet: { image: "example.com/kubelet:v1.35.0" } } }, nodes: { a: node } }),
    );
    expect(skewed).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("is Kubernetes 1.36.4, but machine.kubelet.image is 1.35.0"),
    });
  });

  test("cannot write a Secret through a link", async () => {
    const { at, render } = workspace({ "out/x": "", "elsewhere/x": "" });
    fs.symlinkSync(at("elsewhere"), at("out/vms"));
    expect(await render(GROVE)).toMatchObject({ code: 1, stderr: expect.stringContaining("vms is a link") });
    expect(fs.readdirSync(at("elsewhere"))).toEqual(["x"]);
  });

  test("takes its own secrets bundle, and shows it only when asked", async () => {
    const { render, files } = workspace();
    await render(target({ secrets, nodes: { cp: { type: "controlplane" }, w: {} } }));
    expect(Object.values(files()).join("")).not.toContain(secrets.certs.os.key);
    await render(null, "--reveal");
    expect(parse(files()["secrets.yaml"])).toEqual(secrets);
    expect(["cp", "w"].map((name) => files()[`${name}.yaml`].includes(secrets.certs.os.key))).toEqual([true, false]);
  });

  test("has its classes merged and its parameters filled in", async () => {
    const dns = (nameservers) => target({ base: { machine: { network: { nameservers } } } });
    const { render, files } = workspace({
      "classes/talos/init.yml": stringify({
        classes: [".dns"],
        ...target({ nodes: { a: { hostname: "${site:name}-a" } } }),
      }),
      "classes/talos/dns.yml": stringify(dns(["192.0.2.2"])),
      "classes/more.yaml": stringify(dns(["${site:dns}"])),
    });
    const classes = ["talos", "more", "talos.dns"];
    await render({ classes, parameters: { site: { name: "ams", dns: "192.0.2.3" } } });
    expect(documentsOf(files()["a.yaml"])).toMatchObject({
      HostnameConfig: { hostname: "ams-a" },
      ResolverConfig: { nameservers: [{ address: "192.0.2.2" }, { address: "192.0.2.3" }] },
    });
    const { stderr } = await render({ classes, parameters: { site: { name: "${site:name}" } } });
    expect(stderr).toMatch(/classes\/more.yaml, line \d+, column \d+: there is no parameter \$\{site:dns\}/);
    expect(stderr).toContain("${site:name} refers to itself");
  });
});
