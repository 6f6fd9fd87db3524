import { describe, expect, test } from "vitest";
import { renderConfig } from "../../../sdk/config";
import { optionsFor, secrets } from "../../unit/render/support";
import { scratch, talosFleet } from "../../support/run";

const config = (more) => renderConfig(optionsFor(12, { osVersion: "v1.12.6", validate: false, ...more })).text;
const { token } = secrets.trustdinfo;
const OTHER_TOKEN = "abcdef.0123456789abcdef";

const cwd = scratch({
  "good.yaml": config(),
  "windows.yaml": Buffer.from(`\ufeff# A comment\n---\n${config()}`.replaceAll("\n", "\r\n"), "utf16le"),
  "no-disk.yaml": config({ installDisk: "" }),
  "leaky.yaml": config({ dnsDomain: `${token}!` }),
  "changed.yaml": config({ hostname: "cp-1", patches: [{ machine: { token: OTHER_TOKEN, env: { OLD: token } } }] }),
  "proxy.yaml": config({ patches: [{ machine: { env: { http_proxy: "http://me:hunter2@proxy:3128" } } }] }),
  "empty-labels.yaml": renderConfig(optionsFor(14)).text.replace("machine:\n", "machine:\n    nodeLabels: {}\n"),
  "inventory.yaml": JSON.stringify({
    clusterName: "prod",
    clusterEndpoint: "https://192.0.2.10:6443",
    talosVersion: "v1.14",
    kubernetesVersion: "1.34.1",
    nodes: { a: { type: "controlplane", hostname: "a" }, b: { type: "controlplane", hostname: "b" } },
  }),
  "bad-url.yaml": JSON.stringify({ nodes: { a: { registryMirrors: { a: { endpoints: ["htp://me:hunter2@a"] } } } } }),
  "broken.yaml": "machine:\n  instal: {}\n",
  "all.yaml": "machine:\n  install:\n    disk: /dev/vda\n  sysctls:\n    vm.swappiness: 10\n",
  "node.yaml": `machine:\n  install:\n    disk: /dev/nvme0n1\n  token: ${OTHER_TOKEN}\n`,
});
const cli = (line, options) => talosFleet(Array.isArray(line) ? line : line.split(" "), { cwd, ...options });

describe.concurrent("validate", () => {
  test("a valid file gives 0, and is judged by the release that it installs", async () => {
    const { code, stdout } = await cli("validate good.yaml windows.yaml -", { input: config() });
    const verdicts = ["good.yaml", "windows.yaml", "stdin"].map(
      (name) => `${name} is valid for Talos v1.12.6 in metal mode\n`,
    );
    expect([code, stdout]).toEqual([0, verdicts.join("")]);
  });

  test("every file's problems are reported, with exit code 1", async () => {
    const { code, stdout } = await cli("validate no-disk.yaml broken.yaml good.yaml --json");
    const { valid, errors, files } = JSON.parse(stdout);
    expect([code, valid, files.map((file) => file.valid)]).toEqual([1, false, [false, false, true]]);
    expect(errors[1]).toMatchObject({
      file: "broken.yaml",
      source: { line: 2 },
      fix: expect.stringContaining("install"),
    });
  });

  test("the mode and patches decide the verdict", async () => {
    expect((await cli("validate no-disk.yaml --mode cloud")).code).toBe(0);
    expect((await cli("validate no-disk.yaml --patch @all.yaml")).code).toBe(0);
  });

  test("talosctl's --config names a file too", async () => {
    expect((await cli("validate -c good.yaml -m metal")).stdout).toMatch(/^good.yaml is valid/);
  });

  test("an empty old field clashes with its document, unless patching writes the config anew", async () => {
    expect((await cli("validate empty-labels.yaml")).stderr).toContain("nodeLabels conflicts with KubeNodeConfig");
    expect((await cli("validate empty-labels.yaml -p {}")).code).toBe(0);
  });

  test("a message shows a repeated secret only with --reveal", async () => {
    const [masked, revealed] = await Promise.all([cli("validate leaky.yaml"), cli("validate leaky.yaml --reveal")]);
    expect(masked.output).toContain("[secret]");
    expect(masked.output).not.toContain(token);
    expect(revealed.output).toContain(token);
  });
});

describe.concurrent("diff", () => {
  test("configs that Talos reads alike give 0 and no output", async () => {
    expect(await cli("diff good.yaml windows.yaml")).toMatchObject({ code: 0, output: "" });
  });

  test("differences give 1, and the secrets of either config are masked in both", async () => {
    const { code, stdout } = await cli("diff good.yaml changed.yaml");
    expect(code).toBe(1);
    expect(stdout.trimEnd().split("\n")).toEqual([
      "~ machine.token: [secret] => [secret] (secret changed)",
      "+ machine.env.OLD: [secret]",
      '~ HostnameConfig auto: "stable" => "off"',
      '+ HostnameConfig hostname: "cp-1"',
    ]);
  });

  test("a URL's password is masked", async () => {
    const { stdout } = await cli("diff good.yaml proxy.yaml");
    expect(stdout).toBe('+ machine.env.http_proxy: "http://me:[secret]@proxy:3128"\n');
  });

  test("files with references can be compared, but are not valid", async () => {
    await cli("render inventory.yaml --out rendered");
    expect((await cli("diff rendered/a.yaml rendered/b.yaml")).output).toBe('~ HostnameConfig hostname: "a" => "b"\n');
    expect(await cli("validate rendered/a.yaml")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--reveal"),
    });
  });

  test("with one config it shows what patches change, and --reveal shows secrets", async () => {
    const { stdout } = await cli(["diff", "-", "-p", `machine: {token: ${OTHER_TOKEN}}`, "--json", "--reveal"], {
      input: config(),
    });
    expect(JSON.parse(stdout).changes).toEqual([
      { action: "change", document: "v1alpha1", path: "machine.token", before: token, after: OTHER_TOKEN },
    ]);
  });
});

test.concurrent.each(["render bad-url.yaml --out none", "explain bad-url.yaml machine --node a --json"])(
  "%s quotes a URL without its password",
  async (line) => expect((await cli(line)).output).toContain("htp://me:[secret]@a"),
);

test.concurrent.each([
  ["validate absent.yaml good.yaml", "absent.yaml: cannot be read"],
  ["validate good.yaml --mode meatl", "metal, cloud"],
  ["validate good.yaml --os-version v1.99", "--allow-unknown-version"],
  ["validate", "missing required argument"],
  ["diff good.yaml inventory.yaml", "inventory.yaml: is an inventory"],
  ["translate all.yaml --in-place", "needs --talos-version"],
  ["diff good.yaml", "give a second config"],
  ["diff - -", "only one input"],
  ["diff good.yaml broken.yaml", "broken.yaml, line 2"],
  ["valdate", "Did you mean validate"],
])("%s gives exit code 2", async (line, message) => {
  expect(await cli(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
