import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { runImport } from "../../../provider/cli/import-run";
import { readInventoryFile } from "../../../provider/clients/files/inventory";
import { BUNDLE_FIELDS, fieldOf } from "../../../provider/config/secrets";
import { rewriteYaml } from "../../../provider/inventory/talhelper/rewrite-yaml";
import { substitute } from "../../../provider/inventory/talhelper/substitute";
import { formatSecrets } from "../../../provider/pki";
import { scratch, talosFleet } from "../../support/run";
import { ageKey } from "../../support/sops";
import { secrets } from "../../unit/render/support";

const FIXTURE = "test/fixtures/talhelper";
let key;
beforeAll(async () => {
  key = await ageKey();
  vi.stubEnv("SOPS_AGE_KEY", key.env.SOPS_AGE_KEY);
});

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), "utf8"));

/** The order of kinds means nothing to Talos. */
const documentsOf = (text) =>
  parseAllDocuments(text)
    .map((document) => document.toJS())
    .sort((a, b) => (a.kind ?? "").localeCompare(b.kind ?? ""));

describe.each(["v1.11.5", "v1.12.6"])("a project that uses most of talconfig.yaml, on %s", (version) => {
  const hidden = {
    DOMAIN: "hidden.example.net",
    REGISTRY_PASSWORD: "pw-in-sops-1",
    TS_AUTHKEY: "in-sops-authkey",
    WIREGUARD: randomBytes(32).toString("base64"),
  };
  const cwd = scratch({ "talenv.sops.yaml": stringify(hidden), "talsecret.sops.yaml": formatSecrets(secrets) });
  const run = (line) => talosFleet(line.split(" "), { cwd, env: { TALOS_VERSION: version } });
  const read = (name) => fs.readFileSync(path.join(cwd, name), "utf8");
  beforeAll(async () => {
    fs.cpSync(FIXTURE, cwd, { recursive: true });
    for (const name of ["talenv", "talsecret"]) await key.encrypt(path.join(cwd, `${name}.sops.yaml`));
    const result = await run("import talhelper talconfig.yaml --out fleet");
    expect(result, result.output).toMatchObject({ code: 0, stdout: expect.stringContaining("5 nodes") });
  });

  test("renders what talhelper wrote, value for value", async () => {
    const result = await run("render fleet/inventory.yaml --out rendered --secrets talsecret.sops.yaml --reveal");
    expect(result, result.output).toMatchObject({ code: 0 });
    const values = {
      ...hidden,
      ...Object.fromEntries(BUNDLE_FIELDS.map(({ path }) => [path.join("."), fieldOf(secrets, path)])),
    };
    for (const name of ["cp-1", "cp-2", "store-1", "pool", "pool-2"]) {
      const expected = read(`expected/${version}/${name.replace("pool-2", "pool")}.yaml`);
      const filled = expected.replace(/<([\w.]+)>/g, (_, name) => values[name]);
      expect(documentsOf(read(`rendered/${name}.yaml`)), name).toEqual(documentsOf(filled));
    }
  });

  test("writes no secret in clear, and says what nodes share once", () => {
    const everything = filesIn(path.join(cwd, "fleet")).join("\n");
    for (const secret of Object.values(hidden)) expect(everything).not.toContain(secret);
    const text = read("fleet/inventory.yaml");
    for (const shared of ["10.42.0.0/16", "mtu: 9000", "max_part=8", "name: apid", "last.example.com", "cni.yaml"]) {
      expect(text.split(shared), shared).toHaveLength(2);
    }
    expect(parse(text).nodes).toMatchObject({ "store-1": { node: "192.0.2.21" }, "pool-2": { node: "192.0.2.32" } });
  });
});

const HEAD = `clusterName: lab
talosVersion: v1.12.6
kubernetesVersion: v1.34.1
endpoint: https://192.0.2.10:6443
nodes:
  - { hostname: cp-1, ipAddress: 192.0.2.11, controlPlane: true, installDisk: /dev/sda }
  - { hostname: w-1, ipAddress: 192.0.2.21, installDisk: /dev/sda }
`;

/** Imports in this process. Files that have `.sops.` in their names are encrypted first. */
async function project(files) {
  const folder = scratch({ "talconfig.yaml": HEAD, ...files });
  for (const name of Object.keys(files)) if (name.includes(".sops.")) await key.encrypt(path.join(folder, name));
  const out = path.join(folder, "out");
  const run = () => {
    const warnings = [];
    const spies = [
      vi.spyOn(console, "log").mockReturnValue(),
      vi.spyOn(console, "error").mockImplementation((line) => warnings.push(line)),
    ];
    try {
      runImport(path.join(folder, "talconfig.yaml"), { out });
    } finally {
      spies.forEach((spy) => spy.mockRestore());
    }
    const { fleet } = readInventoryFile(path.join(out, "inventory.yaml"));
    const configs = Object.fromEntries(fleet.nodes.map((node) => [node.name, node.render(secrets).config]));
    return { warnings: warnings.join("\n"), configs, written: filesIn(out).join("\n") };
  };
  return { out, run };
}

const patch = (text) => `${HEAD}patches:\n  - |-\n${text.replace(/^/gm, "    ")}\n`;

test.each([
  [
    "an unset variable",
    `${HEAD}domain: \${NOWHERE_SET}\n`,
    /talconfig.yaml, line 8: the variable NOWHERE_SET is not set/,
  ],
  ["a bare $patch", patch("machine:\n  time:\n    $patch: delete"), /line 12: .*write \$\$patch/],
  ["a wrong field in an inline patch", patch("machine:\n  kubelt: {}"), /talconfig.yaml, line 11.*kubelt/],
  ["a template's unknown function", patch('machine:\n  env:\n    A: "{{ now }}"'), /line 12: .*no function now/],
  [
    "a template that reads a token",
    patch('machine:\n  env:\n    A: "{{ .MachineConfig.MachineToken | b64enc }}"'),
    /line 12: .*cluster's secrets/,
  ],
  [
    "a template that encodes a secret",
    patch('machine:\n  env:\n    A: {{ b64enc "${API_TOKEN}" }}'),
    /line 12: .*computes with a secret/,
  ],
  ["a secret that YAML cuts short", `${HEAD}domain: \${CUT_TOKEN}\n`, /line 8.*YAML changes the text/],
  ["the same in a patch", patch("machine:\n  env:\n    A: ${CUT_TOKEN}"), /line 12.*(YAML changes|another value)/],
  [
    "text that starts with a blank line",
    `${HEAD}inlineManifests: [{ name: a, contents: "\\nkind: A" }]\n`,
    /line 8.*blank line/,
  ],
  ["a missing file", `${HEAD}patches: ["@gone.yaml"]\n`, /line 8.*gone.yaml.*no such file/],
  ["a hostname used twice", HEAD.replace("w-1", "cp-1"), /line 7.*another node is called cp-1/],
  ["a bad address", HEAD.replace(/ipAddress: [\d.]+/, "ipAddress: 10.0.0.1/24"), /line 6.*not an address/],
  ["a node without a disk", HEAD.replace(", installDisk: /dev/sda }\n  -", " }\n  -"), /line 6.*neither installDisk/],
  ["Talos 1.14", HEAD.replace("1.12.6", "1.14.0"), /line 2.*early alpha/],
])("%s is an error that names the line, and nothing is written", async (_, talconfig, message) => {
  const { out, run } = await project({
    "talconfig.yaml": talconfig,
    "talenv.yaml": "API_TOKEN: t0ps3cret\nCUT_TOKEN: 't0ps3cret #1'\n",
  });
  expect(run).toThrow(message);
  expect(run).not.toThrow("t0ps3cret");
  expect(fs.existsSync(out)).toBe(false);
});

test("a talenv that talhelper would drop in silence is an error", async () => {
  const { run } = await project({ "talenv.yaml": "A: 1\nLIST:\n  - x\n" });
  expect(run).toThrow(/talenv.yaml, line 3: is not a name with a value/);
});

test("passwords in an unencrypted talenv or in the environment stay there, whatever they are called", async () => {
  vi.stubEnv("FROM_SHELL", "only-in-the-shell");
  const auth =
    "machine:\n  env: { A: $FROM_SHELL }\n  registries:\n    config:\n      ghcr.io:\n        auth: { username: $WHO, password: $X }";
  const { run } = await project({ "talconfig.yaml": patch(auth), "talenv.yaml": "WHO: robot\nX: harmless-name\n" });
  const { written, configs } = run();
  expect(written).toContain("username: robot");
  expect(written).not.toMatch(/harmless-name|only-in-the-shell/);
  expect(configs["w-1"][0].machine).toMatchObject({
    env: { A: "only-in-the-shell" },
    registries: { config: { "ghcr.io": { auth: { password: "harmless-name" } } } },
  });
});

test("sops files are copied as they are, also where talhelper changes their text", async () => {
  const { run } = await project({
    "talconfig.yaml": `${HEAD}patches: ["@a.sops.yaml", "@b.sops.yaml"]\ninlineManifests: [{ name: s, contents: "@s.sops.yaml" }]\n`,
    "a.sops.yaml": "machine:\n  env: { A: first-secret }\n",
    "b.sops.yaml": "machine:\n  env: { B: second-secret }\n  features:\n    kubePrism: { $$patch: delete }\n",
    "s.sops.yaml": "kind: Secret\nstringData: { c: third-secret }\n",
  });
  const { written, configs } = run();
  expect(written).not.toContain("-secret");
  const { machine, cluster } = configs["cp-1"][0];
  expect(machine.env).toEqual({ A: "first-secret", B: "second-secret" });
  expect(machine.features.kubePrism).toBeUndefined();
  expect(cluster.inlineManifests[0].contents).toBe("kind: Secret\nstringData:\n  c: third-secret\n");
});

test("a worker keeps the AES-CBC key that talhelper gives it", async () => {
  const aescbcencryptionsecret = randomBytes(32).toString("base64");
  const bundle = formatSecrets({ ...secrets, secrets: { ...secrets.secrets, aescbcencryptionsecret } });
  const { written, configs } = (await project({ "talsecret.sops.yaml": bundle })).run();
  expect(configs["w-1"][0].cluster.aescbcEncryptionSecret).toBe(aescbcencryptionsecret);
  expect(written).not.toContain(aescbcencryptionsecret);
});

test("text that looks like a reference stays text, and a key that talhelper ignores gets a warning", async () => {
  const talconfig = `${patch("machine:\n  env:\n    A: $${values.x}")}clusterPodNet: [10.1.0.0/16]\n`;
  const { configs, warnings } = (await project({ "talconfig.yaml": talconfig })).run();
  expect(configs["w-1"][0].machine.env).toEqual({ A: "${values.x}" });
  expect(warnings).toMatch(/line 13.*ignores this key.*clusterPodNets/);
});

test("a second run changes nothing, and an edited inventory is never replaced", async () => {
  const { out, run } = await project({});
  expect(run().written).toBe(run().written);
  fs.appendFileSync(path.join(out, "inventory.yaml"), "# mine\n");
  expect(run).toThrow("exists already, with other content");
  expect(filesIn(out).join()).toContain("# mine");
});

test.each([
  ["$A-${A} $$A $${A}", "1-1 $A ${A}"],
  ["${U:-x} ${E:-x} [${A-x}] ${U=y} ${U:=$A}", "x x [1] y 1"],
  ["${A:+yes} [${U:+yes}] ${E+set}", "yes [] set"],
  ["# $U\ra: $A\r", "# $U\ra: 1\r"],
  ["$( $_ $ \\$A", "$( $_ $ \\1"],
  ["a: 1 # $U\nb: |\n  # $A\n", "a: 1 # $U\nb: |\n  # 1\n"],
])("substitution turns %j into %j", (text, expected) => {
  expect(substitute(text, "f", (name) => ({ A: "1", E: "" })[name])).toBe(expected);
});

// The right sides are what gopkg.in/yaml.v3 3.0.1 wrote.
test.each([
  ["---\n# c\n---\na: 1\n---\n", "\n---\na: 1\n---\n\n"],
  ["a: >\n  x\n  y\n\n  z\n   w\n  q\nc: |+\n  k\n\n", "a: >\n  x y\n\n  z\n\n   w\n  q\n\nc: |+\n  k\n\n"],
  ["a b\n\nc d\n#x", "|-\n  a b\n  c d\n"],
  [
    "a: &x\n b: 1\nc:\n <<: *x\n e: {a: , b: http://x}\n",
    "a: &x\n  b: 1\nc:\n  !!merge <<: *x\n  e: {a: '', b: 'http://x'}\n",
  ],
  ["f: &y\n- \n- - 1\n- &w\n  k: v\n", "f: &y\n  -\n  - - 1\n  - &w\n    k: v\n"],
  ["a: |\n\n  x\nb: |\nc: !foo\n  a: b\n", 'a: |2\n  x\nb: ""\nc: !foo\n  a: b\n'],
])("a manifest %j is laid out as Go lays it out", (text, expected) => expect(rewriteYaml(text, "f")).toBe(expected));
