import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { applyPatches } from "../../../provider/config/patch";
import { validate } from "../../../provider/config/validate";
import { tryParseVersion } from "../../../provider/core/version";
import { loadConfig } from "../../../provider/config/yaml";
import { generateSecrets } from "../../../provider/pki";
import { describeShared, sharedPath } from "../../support/shared";
import { makeCase, pathsOf, talosctlValidate } from "./cases";

function verdictOf(settings, change, extra = {}) {
  const { load, options } = makeCase(settings, change);
  return validate(load(), { ...options, ...extra });
}

/** The errors of a config that is taken for generated, after these patches. */
function errorsAfter(settings, generated, patches) {
  const { load, options } = makeCase(settings, generated);
  const named = Object.entries(patches).map(([name, patch]) => ({ name, patch }));
  const { config, history } = applyPatches(load(), named, options);
  return validate(config, { ...options, knownBreakage: true, locate: (id, path) => history.locate(id, path) }).errors;
}

const HOSTNAME = "{kind: Hostname, auto: stable}";
const head = (kind) => `apiVersion: v1alpha1\nkind: ${kind}\n`;

describe("a problem says where it was written and how to fix it", () => {
  test("a hostname beside the generated auto: stable", () => {
    expect(errorsAfter("", HOSTNAME, { "name.yaml": `${head("HostnameConfig")}hostname: a\n` })).toMatchObject([
      {
        document: "HostnameConfig",
        path: "hostname",
        source: { name: "name.yaml", line: 3 },
        fix: expect.stringContaining('auto: "off"'),
      },
    ]);
  });

  test("an old field names the document that replaced it", () => {
    expect(errorsAfter("", HOSTNAME, { "old.yaml": "machine:\n  network:\n    hostname: a\n" })).toMatchObject([
      {
        path: "machine.network.hostname",
        source: { name: "old.yaml", line: 3 },
        fix: expect.stringMatching(/HostnameConfig.*auto: "off"/),
      },
    ]);
  });

  test("a clash is placed at the side that a patch wrote", () => {
    const patches = { "new.yaml": `${head("HostnameConfig")}hostname: a\n` };
    expect(errorsAfter("", "machine: {features: {stableHostname: true}}", patches)).toMatchObject([
      { document: "HostnameConfig", source: { name: "new.yaml" }, message: expect.stringContaining("stableHostname") },
    ]);
  });

  test("a clash between two patches names both", () => {
    const patches = { "a.yaml": "machine: {time: {servers: [a]}}", "b.yaml": `${head("TimeSyncConfig")}enabled: true` };
    expect(String(errorsAfter("", "{}", patches))).toMatch(/^a\.yaml.*b\.yaml/);
  });

  test("a missing field is placed at its document, and every problem comes at once", () => {
    const patches = { "vlan.yaml": `${head("VLANConfig")}name: a\n`, "label.yaml": "machine: {nodeLabels: {a: x y}}" };
    expect(errorsAfter("", "{}", patches).map(({ source, path }) => `${source.name} ${path}`)).toEqual([
      "label.yaml machine.nodeLabels.a",
      "vlan.yaml vlanID",
      "vlan.yaml parent",
    ]);
  });

  test("a patch is blamed for a section that it deleted, but not for one that was never there", () => {
    const [deleted] = errorsAfter("", "{}", { "a.yaml": "machine: {install: {$patch: delete}}" });
    const [missing] = errorsAfter("", "machine: {install: null}", { "a.yaml": "machine: {sysctls: {a: b}}" });
    expect([deleted.source.name, missing.source]).toEqual(["a.yaml", undefined]);
  });

  test("a misspelt choice gets the nearest one", () => {
    expect(verdictOf("", "machine: {type: controlplain}").errors[0].fix).toMatch(/^use controlplane;/);
  });

  test("a secret field's value is never quoted", () => {
    const { errors } = verdictOf(
      "v1.14",
      `[{kind: Wireguard, name: a, privateKey: hunter2}, {kind: SideroLink, apiUrl: "ftp://a?jointoken=hunter2"},
        {kind: DiscoveryIdentity, clusterID: a, clusterSecret: hunter2},
        {kind: KubeServiceAccount, issuer: {privateKey: hunter2, issuerURL: "https://a"}}]`,
    );
    expect(errors).toHaveLength(4);
    expect(JSON.stringify(errors)).not.toContain("hunter2");
  });

  test("a mode that does not exist is refused", () => {
    expect(() => verdictOf("", "{}", { mode: "vm" })).toThrow(/mode: "vm" is not a validation mode.*metal, cloud/);
  });

  test("a repeated document is refused", () => {
    const { load, options } = makeCase("", HOSTNAME);
    expect(validate([...load(), ...load()], options).errors.map((error) => error.document)).toEqual([
      "v1alpha1",
      "HostnameConfig",
    ]);
  });
});

describe("configs that are known to break a node", () => {
  const file = (op, path) => `machine: {files: [{op: "${op}", path: "${path}", content: "a = 1"}]}`;
  const podSecurity = "name: PodSecurity, configuration: {exemptions: {namespaces: [a, b, a]}}";
  const errorPaths = (settings, change, knownBreakage) =>
    pathsOf(verdictOf(settings, change, { knownBreakage }).errors);

  test.each([
    ["", file("", "/var/a"), "machine.files[0].op"],
    ["", file("Create", "/var/a"), "machine.files[0].op"],
    ["", file("create", "/etc/a"), "machine.files[0].path"],
    ["", file("create", "/various/a"), "machine.files[0].path"],
    ["", file("create", "/var/../etc/a"), "machine.files[0].path"],
    ["", file("create", "/etc/kubernetes/manifests/a/b"), "machine.files[0].path"],
    [
      "",
      `cluster: {apiServer: {admissionControl: [{${podSecurity}}]}}`,
      "cluster.apiServer.admissionControl[0].configuration.exemptions.namespaces[2]",
    ],
    ["v1.14", `{kind: KubeAdmissionControl, ${podSecurity}}`, "configuration.exemptions.namespaces[2]"],
    ["", "machine: {kubelet: {image: 'kubelet:v1.29.9'}}", "machine.kubelet.image"],
    ["", "cluster: {scheduler: {image: 'scheduler:v1.36.0'}}", "cluster.scheduler.image"],
    ["v1.14", "{kind: KubeProxy, image: 'proxy:v1.31.0'}", "image"],
  ])("%s %s is refused, unless knownBreakage is off", async (settings, change, path) => {
    expect(errorPaths(settings, change, undefined)).toEqual([path]);
    expect(errorPaths(settings, change, false)).toEqual([]);
    if (!settings) expect((await talosctlValidate(makeCase(settings, change).text)).code).toBe(0);
  });

  test.each([
    file("create", "/var/lib/a"),
    file("create", "/etc/kubernetes/manifests/a.yaml"),
    file("create", "/etc/cri/conf.d/20-customization.part"),
    file("overwrite", "/etc/hosts"),
    "machine: {kubelet: {image: 'kubelet:v1.35.9-fat'}}",
  ])("%s passes", (change) => expect(errorPaths("", change, true)).toEqual([]));

  test("an image tag that is no version is a warning even when strict, and an error for a node that checks it", () => {
    const check = (settings, extra) => {
      const verdict = verdictOf(settings, "machine: {kubelet: {image: 'kubelet:latest'}}", extra);
      return [verdict.errors.length, verdict.warnings.length];
    };
    expect(check("strict", { knownBreakage: true })).toEqual([0, 1]);
    expect(check("", { onNode: true })).toEqual([1, 0]);
    expect(check("v1.10", { onNode: true, knownBreakage: true })).toEqual([0, 0]);
  });
});

describeShared("Talos's own generated configs", () => {
  test("pass, their Kubernetes version aside", async () => {
    const secrets = await generateSecrets({ talosVersion: "v1.14" });
    const fill = (text) =>
      text.replace(/<(pem:)?([\w.]+)>/g, (_, pem, path) => {
        const value = path.split(".").reduce((parent, key) => parent[key], secrets);
        return JSON.stringify(pem ? Buffer.from(value, "base64").toString() : value);
      });
    const files = fs.readdirSync(sharedPath("talos/generated"), { recursive: true });
    const configs = files.filter((name) => /(controlplane|worker)\.yaml$/.test(name));
    const errors = configs.flatMap((name) => {
      const options = { osVersion: tryParseVersion(name.split("/")[0]), mode: "cloud" };
      const config = loadConfig(fill(fs.readFileSync(sharedPath("talos/generated", name), "utf8")), options);
      return validate(config, options).errors.map((error) => `${name}: ${error}`);
    });
    expect(configs).toHaveLength(48);
    expect(errors.filter((error) => !error.includes("Kubernetes 1.28.0 is too"))).toEqual([]);
  });
});

test.each([
  ["machine: {network: {interfaces: [{deviceSelector: {hardwareAddr: 'MAC'}}]}}"],
  [
    "machine: {network: {interfaces: [{interface: b, bond: {mode: 802.3ad, deviceSelectors: [{permanentAddr: 'MAC'}]}}]}}",
  ],
  [`{kind: LinkAlias, name: a, selector: {match: 'glob("MAC", mac(link.hardware_addr))'}}`],
])("a MAC address in capitals gets a warning, even when strict, in %s", (change) => {
  const count = (mac) =>
    verdictOf("strict", change.replace("MAC", mac)).warnings.filter(({ fix }) => fix.includes("lower case")).length;
  expect(["00:00:5E:00:53:01", "00:00:5E:*", "00:00:5e:00:53:01"].map(count)).toEqual([1, 1, 0]);
});
