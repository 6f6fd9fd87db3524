import { describe, expect, test } from "vitest";
import { parseField } from "../../../provider/cli/explain-path";
import { formatSecrets, renderConfig } from "../../../sdk/config";
import { optionsFor, secrets } from "../../unit/render/support";
import { scratch, talosFleet } from "../../support/run";

const OTHER_TOKEN = "abcdef.0123456789abcdef";

const inventory = (talosVersion) => `clusterName: prod
clusterEndpoint: https://192.0.2.10:6443
talosVersion: ${talosVersion}
kubernetesVersion: 1.34.1
base:
  machine: { sysctls: { vm.swappiness: "60" } }
worker:
  machine: { sysctls: { vm.swappiness: "30" } }
classes:
  db:
    machine: { sysctls: { vm.swappiness: "10" } }
    patches: [swap.yaml]
nodes:
  w-1:
    classes: [db]
    machine: { sysctls: { vm.swappiness: "5" } }
`;

const KAPITAN = `parameters:
  generators:
    talos:
      base:
        machine:
          token: "?{gpg:token}"
          install: { disk: /dev/vda }
          network: { interfaces: { ens3: { mtu: 1400 } } }
      nodes:
        elm:
          hostname: elm
          machine: { install: { disk: /dev/vdb } }
`;

const cwd = scratch({
  "cp.yaml": renderConfig(optionsFor(12)).text,
  "all.yaml": "machine:\n  install:\n    disk: /dev/vda\n",
  "node.yaml": `machine:\n  install:\n    disk: /dev/nvme0n1\n  token: ${OTHER_TOKEN}\n`,
  "swap.yaml": "machine:\n  sysctls:\n    vm.swappiness: 1\n",
  "v1.12.yaml": inventory("v1.12"),
  "v1.14.yaml": inventory("v1.14"),
  "kapitan.yml": KAPITAN,
  "secrets.yaml": formatSecrets(secrets),
});
const explain = (...args) => talosFleet(["explain", ...args], { cwd });
const PATCHES = ["-p", "all.yaml", "-p", "node.yaml"];

describe.concurrent("a config with patches", () => {
  test("each patch is listed with its line and what it overrode", async () => {
    const { code, stdout } = await explain("cp.yaml", "machine.install.disk", ...PATCHES);
    expect(code).toBe(0);
    expect(stdout.trimEnd().split("\n")).toEqual([
      '= machine.install.disk: "/dev/nvme0n1"',
      '  1. cp.yaml, line 17, column 15: set it to "/dev/sda"',
      '  2. all.yaml, line 3, column 11: overrode "/dev/sda" with "/dev/vda"',
      '  3. node.yaml, line 3, column 11: overrode "/dev/vda" with "/dev/nvme0n1"',
    ]);
  });

  test("old and new secrets are masked, also inside a section, unless revealed", async () => {
    const [masked, revealed] = await Promise.all([
      explain("cp.yaml", "machine", ...PATCHES, "--json"),
      explain("cp.yaml", "machine.token", ...PATCHES, "--json", "--reveal"),
    ]);
    expect(JSON.parse(masked.stdout).value).toMatchObject({ token: "[secret]", ca: { key: "[secret]" } });
    for (const token of [secrets.trustdinfo.token, OTHER_TOKEN]) expect(masked.stdout).not.toContain(token);
    expect(JSON.parse(revealed.stdout).steps[1]).toMatchObject({
      before: secrets.trustdinfo.token,
      after: OTHER_TOKEN,
    });
  });

  test("a field that nothing sets gives exit code 1", async () => {
    expect(await explain("cp.yaml", "machine.env")).toMatchObject({ code: 1, stdout: "machine.env is not set\n" });
  });
});

describe.concurrent("a node of an inventory", () => {
  test.each([
    ["v1.12.yaml", "machine.sysctls.vm.swappiness"],
    ["v1.14.yaml", "machine.sysctls.vm.swappiness"],
    ["v1.14.yaml", 'SysctlConfig params["vm.swappiness"]'],
  ])("in %s, every layer that set %s is listed, and then the patches", async (file, path) => {
    const { stdout } = await explain(file, path, "--node", "w-1", "--json");
    expect(
      JSON.parse(stdout).steps.map(({ source, before, after }) => [source.name, source.line, before, after]),
    ).toEqual([
      [`${file} (base)`, 6, undefined, "60"],
      [`${file} (worker)`, 8, "60", "30"],
      [`${file} (classes.db)`, 11, "30", "10"],
      [`${file} (nodes.w-1)`, 16, "10", "5"],
      ["swap.yaml (classes.db.patches[0])", 3, "5", "1"],
    ]);
  });

  test("the bundle's secrets are masked", async () => {
    const { stdout } = await explain("v1.12.yaml", "machine.token", "--node", "w-1", "--secrets", "secrets.yaml");
    expect(stdout).toBe("= machine.token: [secret]\n  1. the base config: set it to [secret]\n");
  });

  test.each([
    [[], "name a node with --node"],
    [["--node", "w1"], 'Did you mean "w-1"?'],
  ])("a missing or misspelt node gives exit code 2", async (flags, message) => {
    expect(await explain("v1.12.yaml", "machine", ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe.concurrent("a node of a Kapitan target", () => {
  const ask = (path, ...flags) => explain("kapitan.yml", path, "--node", "elm", ...flags);

  test.each([
    [
      "machine.install.disk",
      [
        [7, 'disk.dev_path == "/dev/vda"'],
        [12, 'disk.dev_path == "/dev/vdb"'],
      ],
    ],
    ["machine.network.hostname", [[11, "elm"]]],
    ["LinkConfig.mtu", [[8, 1400]]],
    ["machine.token", [[6, "[secret]"]]],
  ])("%s is traced to the lines that set it", async (path, expected) => {
    const { steps } = JSON.parse((await ask(path, "--json")).stdout);
    expect(steps.map(({ source, after }) => [source.line, after])).toEqual(expected);
  });

  test("a field with no one place in the documents is not called unset", async () => {
    const { stdout } = await ask("machine.network.interfaces[0].mtu");
    expect(stdout).toMatch(/^on this contract, documents take the place of .*: see LinkConfig\/ens3\n.*line 8/);
  });
});

describe("paths", () => {
  const config = [
    { machine: { kubelet: { extraConfig: { "a.b": { c: [1] }, 7: 1 } } } },
    { kind: "StaticHostConfig", name: "10.0.0.1" },
    { kind: "StaticHostConfig", name: "10.0.0.10" },
    { kind: "LinkConfig", name: "eth0.5" },
  ];
  const parse = (text) => {
    const { document, path } = parseField(text, [config]);
    return [document, ...path];
  };

  test.each([
    ["machine.files[0].path", ["v1alpha1", "machine", "files", 0, "path"]],
    [".machine.files.0", ["v1alpha1", "machine", "files", 0]],
    ["/machine/nodeLabels/a.io~1b", ["v1alpha1", "machine", "nodeLabels", "a.io/b"]],
    ["machine.nodeLabels.a.io/b", ["v1alpha1", "machine", "nodeLabels", "a.io/b"]],
    ["machine.sysctls[vm.swappiness]", ["v1alpha1", "machine", "sysctls", "vm.swappiness"]],
    ["machine.kubelet.extraConfig.a.b.c[0]", ["v1alpha1", "machine", "kubelet", "extraConfig", "a.b", "c", 0]],
    ["machine.kubelet.extraConfig.7", ["v1alpha1", "machine", "kubelet", "extraConfig", "7"]],
    ["StaticHostConfig/10.0.0.10.hostnames", ["StaticHostConfig/10.0.0.10", "hostnames"]],
    ["LinkConfig mtu", ["LinkConfig/eth0.5", "mtu"]],
    ["HostnameConfig", ["HostnameConfig"]],
  ])("%s is read", (text, expected) => expect(parse(text)).toEqual(expected));

  test.each([
    ["machine.instal.disk", 'Did you mean "install"?'],
    ["HostNameConfig.auto", 'Did you mean "HostnameConfig"?'],
    ["StaticHostConfig.hostnames", "say which"],
    ["machine.files[0", "not a path"],
  ])("%s is refused", (text, message) => expect(() => parse(text)).toThrow(message));
});
