import fs from "node:fs";
import path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { readInventoryFile } from "../../../provider/clients/files/inventory";
import { emitConfig } from "../../../provider/config/yaml";
import { renderFleet } from "../../../provider/inventory/fleet";
import * as talos from "../../../sdk";
import { formatSecrets, parseSecrets, patchConfig, renderConfig } from "../../../sdk/config";
import { declaredBy } from "../../support/declared";
import { scratch, talosFleet } from "../../support/run";
import { ageKey } from "../../support/sops";
import { secrets } from "../../unit/render/support";

const HEAD = `clusterName: lab
clusterEndpoint: https://127.0.0.1:1
talosVersion: v1.12
kubernetesVersion: 1.34.1
`;
const NODES = "nodes:\n  cp-1: { type: controlplane, node: 127.0.0.1:2 }\n";
const OPTIONS = {
  secrets,
  clusterName: "lab",
  clusterEndpoint: "https://127.0.0.1:1",
  machineType: "worker",
  talosVersion: "v1.12",
  kubernetesVersion: "1.34.1",
};

let key;
beforeAll(async () => {
  key = await ageKey();
  vi.stubEnv("SOPS_AGE_KEY", key.env.SOPS_AGE_KEY);
});

/** Files that have `.sops` in their names are encrypted. Returns the path of a file by its name. */
async function workspace(files, ...flags) {
  const folder = scratch(files);
  for (const name of Object.keys(files))
    if (name.includes(".sops")) await key.encrypt(path.join(folder, name), ...flags);
  return (name = "") => path.join(folder, name);
}

function rendered(inventory, reveal) {
  const { fleet, secrecy } = readInventoryFile(inventory);
  let text = "";
  renderFleet(fleet, { secrets, reveal, secrecy, write: (_, file) => (text += file) });
  return text;
}

/** The paths of the Pulumi secrets in a value. */
async function secretsIn(value, at = "") {
  if (pulumi.Output.isInstance(value)) return (await pulumi.isSecret(value)) ? [at.slice(1)] : [];
  if (typeof value !== "object" || value instanceof Uint8Array) return [];
  return (await Promise.all(Object.entries(value).map(([key, child]) => secretsIn(child, `${at}/${key}`)))).flat();
}

describe("an inventory with values, patches and a config from sops files", () => {
  const HIDDEN = [
    "yaml-secret",
    "abc",
    "dotenv-secret",
    "whole-file-secret",
    "patch-secret",
    "env-secret",
    "secret.example.net",
    "1234",
  ];
  let at;
  beforeAll(async () => {
    vi.stubEnv("FLEET_TOKEN", "env-secret");
    at = await workspace({
      "v.sops.yaml": "deep: { a: yaml-secret }\nshort: abc\nhost: secret.example.net\nmtu: 1234\n",
      "v.sops.env": "B=dotenv-secret\n",
      "motd.sops": "whole-file-secret",
      "p.sops.json": '{ "machine": { "env": { "P": "patch-secret" } } }',
      "public.yaml": "zone: west\n",
      "inventory.yaml": `${HEAD}${NODES}
values:
  a: { file: v.sops.yaml, key: deep.a, secret: false }
  short: { file: v.sops.yaml, key: short }
  host: { file: v.sops.yaml, key: host }
  mtu: { file: v.sops.yaml, key: mtu }
  b: { file: v.sops.env, key: B }
  motd: { file: motd.sops }
  token: { env: FLEET_TOKEN }
  zone: { file: public.yaml, key: zone }
base:
  machine:
    env: { A: "\${values.a}", S: "x=\${values.short}", B: "\${values.b}", T: "\${values.token}", Z: "\${values.zone}", L: "$\${values.a}" }
    files: [{ path: /var/motd, op: create, content: "\${values.motd}" }]
    network: { interfaces: { eth0: { mtu: "\${values.mtu}" } } }
    registries: { mirrors: { "\${values.host}": { endpoints: [https://mirror.example.com] } } }
  patches: [p.sops.json]
`,
    });
  });

  test("render shows them only with --reveal", () => {
    const [masked, revealed] = [false, true].map((reveal) => rendered(at("inventory.yaml"), reveal));
    for (const secret of HIDDEN) {
      expect(revealed).toContain(secret);
      expect(masked).not.toContain(secret);
    }
    expect(masked).toMatch(/S: x=<secret:value-\d+>\n.*\n +Z: west/);
    expect(masked).toContain("L: ${values.a}");
  });

  test("explain masks them", async () => {
    const { output, code } = await talosFleet(["explain", at("inventory.yaml"), "machine.env", "--node", "cp-1"]);
    expect(code, output).toBe(0);
    expect(output).toContain("west");
    for (const secret of HIDDEN) expect(output).not.toContain(secret);
  });

  test("a program gets each as a Pulumi secret, and nothing else", async () => {
    expect(await secretsIn(talos.readInventory(at("inventory.yaml")))).toEqual([
      ...["A", "S", "B", "T"].map((name) => `base/machine/env/${name}`),
      "base/machine/files/0/content",
      "base/machine/network/interfaces/eth0/mtu",
      "base/machine/registries/mirrors",
      "base/patches/0/patch",
    ]);
    expect(await secretsIn(talos.patchFile(at("p.sops.json")))).toEqual(["patch"]);
  });
});

describe("a value from a file", () => {
  /** What `machine.env.A` gets. `save` changes the file after sops has encrypted it. */
  async function valueOf(name, content, source = "key: P", save = (text) => text) {
    const at = await workspace({
      [name]: content,
      "inventory.yaml": `${HEAD}${NODES}values: { p: { file: ${name}, ${source} } }\nbase: { machine: { env: { A: "\${values.p}" } } }\n`,
    });
    fs.writeFileSync(at(name), save(fs.readFileSync(at(name), "utf8")));
    return parse(rendered(at("inventory.yaml"), true).split("\n---")[0]).machine.env.A;
  }

  test.each([
    ["v.env", "P='Xk3$Q9 #z\\d'\n", "Xk3$Q9 #z\\d"],
    ["v.sops.env", "P='Xk3$Q9 #z'\n", "Xk3$Q9 #z"],
    ["v.sops.env", "P=Xk3$q9#z\n", "Xk3$q9#z"],
    [".env.local", "Q=one\nP=$Q-two # a comment\n", "one-two"],
  ])("%s with %j is read whole", async (name, content, value) => expect(await valueOf(name, content)).toBe(value));

  test.each([
    ["v.sops.env", "P=Xk3$Q9zz7\n"],
    ["v.sops.env", "P=Xk3 #9zz7\n"],
    ["v.env", "P=pre-${HOME}-post\n"],
    ["v.env", 'P="ab\\cd"\n'],
  ])("%s with %j is refused, and not cut short", (name, content) =>
    expect(valueOf(name, content)).rejects.toThrow(/line 1.*would be lost.*single quotes/s),
  );

  test("that is empty is refused", async () => {
    await expect(valueOf("v.env", "P=\n")).rejects.toThrow("has no value for P");
    await expect(valueOf("token", "\n", "secret: true")).rejects.toThrow("is empty");
  });

  test("of one line loses the line break at its end, unless that is asked for", async () => {
    expect(await valueOf("token", "abc\r\n", "secret: true")).toBe("abc");
    expect(await valueOf("token", "abc\n", "keepLineBreak: true")).toBe("abc\n");
    expect(await valueOf("text", "a\nb\n", "secret: true")).toBe("a\nb\n");
  });

  const asWindows = (encoding) => (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, encoding);
  test.each([
    ["v.sops.env", "P=secret-value\n"],
    ["v.sops.yaml", "P: secret-value\n"],
    ["v.sops.json", '{ "P": "secret-value" }'],
  ])("%s is decrypted as PowerShell saves it", async (name, content) => {
    for (const encoding of ["utf8", "utf16le"])
      expect(await valueOf(name, content, "key: P", asWindows(encoding))).toBe("secret-value");
  });
});

test("of an encrypted inventory, what sops encrypted is secret, apart from a node's type", async () => {
  const inventory = `${HEAD}${NODES}base:\n  nameservers: [null, 192.0.2.53]\n  machine:\n    env: { SHUT: in-the-inventory, OPEN: public }\n`;
  const at = await workspace({ "i.sops.yaml": inventory }, "--encrypted-regex", "^(SHUT|type|nameservers)$");
  expect(await secretsIn(talos.readInventory(at("i.sops.yaml")))).toEqual([
    "base/nameservers",
    "base/machine/env/SHUT",
  ]);
  expect(rendered(at("i.sops.yaml"), false)).toMatch(/OPEN: public\n +SHUT: <secret:value-\d>/);
});

test("a Cluster takes an inventory that is encrypted whole", async () => {
  const at = await workspace({
    "i.sops.yaml": `${HEAD}${NODES}base:\n  patches: [p.yaml]\n`,
    "p.yaml": "debug: true\n",
    "s.sops.yaml": formatSecrets(secrets),
  });
  const { result } = await declaredBy(
    () =>
      new talos.Cluster("lab", {
        ...talos.readInventory(at("i.sops.yaml")),
        secrets: talos.secretFile(at("s.sops.yaml")),
      }).configs,
  );
  expect(result["cp-1"]).toContain(secrets.certs.os.key);
  expect(result["cp-1"]).toMatch(/debug: true[^]*clusterName: lab/);
});

test("diff reads sops files, and masks what was encrypted", async () => {
  const config = renderConfig({ ...OPTIONS, patches: [{ machine: { env: { A: "old-secret" } } }] }).text;
  const at = await workspace(
    { "c.sops.yaml": config, "p.sops.yaml": "machine: { env: { A: new-secret } }" },
    "--encrypted-regex",
    "^env$",
  );
  const { output } = await talosFleet(["diff", at("c.sops.yaml"), "-p", at("p.sops.yaml")]);
  expect(output).toBe("~ machine.env.A: [secret] => [secret] (secret changed)\n");
});

describe("a sops file that cannot be used gives one error", () => {
  let at, stored;
  beforeAll(async () => {
    at = await workspace(
      { "p.sops.yaml": "machine:\n  install: { disk: /dev/sda }\n  env: { A: b }\n" },
      "--encrypted-regex",
      "^env$",
    );
    stored = fs.readFileSync(at("p.sops.yaml"), "utf8");
  });

  test("with the wrong key", async () => {
    const other = await ageKey();
    const file = path.join(scratch({ "p.yaml": "a: b" }), "p.yaml");
    await other.encrypt(file);
    expect(() => talos.patchFile(file)).toThrow(/^\S+p.yaml: is encrypted with sops, and none of your keys/);
  });

  test.each([
    ["a value in clear", (text) => text.replace("/dev/sda", "/dev/sdb")],
    ["an encrypted value's place", (text) => text.replace(" A: ENC", " B: ENC")],
  ])("once %s has been changed", (_, change) => {
    fs.writeFileSync(at("changed.yaml"), change(stored));
    expect(() => talos.patchFile(at("changed.yaml"))).toThrow(/^\S+changed.yaml: has been changed since/);
  });

  test("without the program", async () => {
    const { output } = await talosFleet(["validate", at("p.sops.yaml")], { env: { PATH: at() } });
    expect(output).toContain("there is no sops program in PATH");
  });

  test("as text that the program read itself", () => {
    const message = /^\S+: is encrypted with sops. Fix: read the file with secretFile/;
    expect(() => renderConfig({ ...OPTIONS, patches: [stored] })).toThrow(message);
    expect(() => renderConfig({ talosVersion: "v1.12", data: stored })).toThrow(message);
    expect(() => parseSecrets(stored)).toThrow(message);
  });

  test("in translate, which would write it in clear", async () => {
    const { output } = await talosFleet(["translate", at("p.sops.yaml"), "-i", "--talos-version", "v1.14"]);
    expect(output).toContain("would be written in clear");
    expect(fs.readFileSync(at("p.sops.yaml"), "utf8")).toBe(stored);
  });
});

describe("values", () => {
  const inventory = (values) =>
    path.join(
      scratch({
        "v.yaml": "a: 1\nlist: [x]\n",
        "i.yaml": `${HEAD}${NODES}base:\n  machine: { env: { A: "a-\${values.x}" } }\n${values}`,
      }),
      "i.yaml",
    );

  test.each([
    ["", /line 8.*the value "x" is missing/],
    ["values: { x: { env: NOT_SET_ANYWHERE } }", /line 8.*NOT_SET_ANYWHERE is not set/],
    ["values: { x: { file: v.yaml, key: b } }", /line 8.*v.yaml has no value for b/],
    ["values: { x: { file: gone.yaml, key: b } }", /gone.yaml: cannot be read/],
    ["values: { x: { file: v.yaml, key: list } }", /line 8.*is a list/],
    ["values: { x: { envv: A } }", /line 9.*did you mean "env"/],
  ])("with %j a reference is an error", (values, message) => {
    expect(() => talos.readInventory(inventory(values))).toThrow(message);
  });

  test("a program's value wins, is never read as YAML, and may be an Output", async () => {
    const envOf = (x) =>
      talos.readInventory(inventory("values: { x: { env: NOT_SET_ANYWHERE } }"), { values: { x } }).base.machine.env;
    expect(envOf("b: #${values.x}")).toEqual({ A: "a-b: #${values.x}" });
    const { A } = envOf(pulumi.secret("late"));
    expect([await A.promise(), await pulumi.isSecret(A)]).toEqual(["a-late", true]);
  });
});

test.each([
  ["${LUKS_PASSPHRASE}", true],
  ["disk-${SUFFIX:-a}", true],
  ["$LUKS_PASSPHRASE", true],
  ["$PASSPHRASE", true],
  ["$ecret", false],
  ["pa$$word{1}", false],
])("the passphrase %s is a placeholder: %s", (passphrase, isRefused) => {
  const encryption = { provider: "luks2", keys: [{ slot: 0, static: { passphrase } }] };
  for (const patch of [
    { machine: { systemDiskEncryption: { ephemeral: encryption } } },
    { apiVersion: "v1alpha1", kind: "VolumeConfig", name: "EPHEMERAL", encryption },
  ]) {
    const render = () => renderConfig({ ...OPTIONS, patches: [patch] }).text;
    if (isRefused) expect(render).toThrow(/passphrase: holds a variable's placeholder/);
    else expect(render()).toContain(passphrase);
  }
});

describe("a Kapitan target in a program", () => {
  const target = (more = "") =>
    path.join(
      scratch({
        "t.yml": `
parameters:
  generators:
    talos:
      base:
        machine:
          install: { disk: /dev/vda }
          network: { interfaces: { ens3: {} } }
          ${more}
        cluster:
          clusterName: grove
          controlPlane: { endpoint: "https://127.0.0.1:1" }
      nodes:
        oak: { type: controlplane, hostname: oak, ip: 127.0.0.2/8 }
        elm: { hostname: elm, ip: 127.0.0.3/8 }
`,
      }),
      "t.yml",
    );

  test("gives a Cluster the configs that the command renders", async () => {
    const file = target();
    const inventory = talos.readInventory(file);
    expect(inventory.nodes).toMatchObject({
      oak: { type: "controlplane", node: "127.0.0.2" },
      elm: { node: "127.0.0.3" },
    });
    const { result } = await declaredBy(
      () => new talos.Cluster("grove", { ...inventory, secrets: formatSecrets(secrets) }).configs,
    );
    expect([result.oak, result.elm]).toEqual(
      readInventoryFile(file).fleet.nodes.map((node) => patchConfig(emitConfig(node.render(secrets).config), [])),
    );
    expect(result.oak).toContain(secrets.certs.os.key);
    expect(result.elm).not.toContain(secrets.certs.os.key);
  });

  test("is refused while it has a reference that only Kapitan can resolve", () => {
    expect(() => talos.readInventory(target('token: "?{gpg:token}"'))).toThrow(/line 9.*machine.token: is a reference/);
  });
});
