// Talos 1.13 and 1.14 cannot be run here, so their recorded verdicts stand in for them.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { render } from "../../../provider/config/render";
import { validate } from "../../../provider/config/validate";
import { ConfigError, renderConfig, validateConfig } from "../../../sdk/config";
import { describeShared, sharedPath } from "../../support/shared";
import { documentOf, documentsOf, problemsOf, secrets } from "../render/support";

const base = {
  secrets,
  clusterName: "demo",
  clusterEndpoint: "https://192.0.2.10:6443",
  machineType: "controlplane",
  kubernetesVersion: "1.34.1",
  installImage: "example.org/installer:v1",
};

/** We differ on purpose: Talos cannot read its own result, or we write the value so that it can. */
const DIFFERS = /^(purpose:|talos-cannot-|date-in-string$)/;

describeShared("the verdicts of Talos", () => {
  /** Talos's rules alone: a config that it accepts may still be known to break a node. */
  function verdictOf({ talosVersion, osVersion, machineType, mode, strict, translate, patch }) {
    try {
      const { config, target } = render({
        ...base,
        talosVersion,
        osVersion,
        machineType,
        translate,
        validate: false,
        patches: [].concat(patch),
      });
      const { errors } = validate(config, { osVersion: target.osVersion, mode, strict, knownBreakage: false });
      return errors.length > 0 ? "refuses" : "accepts";
    } catch (error) {
      if (error instanceof ConfigError) return "refuses";
      throw error;
    }
  }

  test.each(["1.13", "1.14"])("%s on generated patches are ours", (release) => {
    const lines = fs
      .readFileSync(sharedPath("verdicts", `talos-${release}.jsonl`), "utf8")
      .trim()
      .split("\n");
    const cases = lines.map((line) => JSON.parse(line)).filter(({ cause = "" }) => !DIFFERS.test(cause));
    expect(cases.length).toBeGreaterThan(500);
    expect(cases.filter((each) => verdictOf(each) !== each.talos)).toEqual([]);
  });

  const folder = sharedPath("verdicts/cases");
  test.each(fs.readdirSync(folder).filter((name) => name !== "date-in-string"))("on %s is ours", (name) => {
    const read = (file) => fs.readFileSync(`${folder}/${name}/${file}`, "utf8");
    const { talosVersion, osVersion, machineType, translate, expect: expected } = JSON.parse(read("case.json"));
    const patches = fs
      .readdirSync(`${folder}/${name}`)
      .filter((file) => file.startsWith("patch-"))
      .sort()
      .map(read);
    expect(verdictOf({ talosVersion, osVersion, machineType, translate, patch: patches })).toBe(`${expected}s`);
  });
});

const on = (talosVersion, patch) => renderConfig({ ...base, talosVersion, patches: [patch] });
const other = (kind, fields) => `{apiVersion: v1alpha1, kind: ${kind}Config, ${fields}}`;

describe("what each release makes of a scalar", () => {
  test.each([
    ["! 1", 1, "1"],
    ["[{b: ! true}]", [{ b: true }], [{ b: "true" }]],
    ["<<", "<<", null],
    ['"<<"', "<<", "<<"],
  ])("%s in a free-form map", (text, before, since14) => {
    const options = { ...base, talosVersion: "v1.13", validate: false, patches: [`machine: {pods: [{a: ${text}}]}`] };
    const read = (osVersion) => documentsOf(renderConfig({ ...options, osVersion }).text)[0].machine.pods[0].a;
    expect([read("v1.13"), read("v1.14")]).toEqual([before, since14]);
  });

  test.each([
    ["v1.13", "0", undefined],
    ["v1.14", "1e3", "1µs"],
  ])("on %s a duration may be %s", (version, text, written) => {
    expect(documentOf(on(version, other("TimeSync", `bootTimeout: ${text}`)).text, "TimeSyncConfig").bootTimeout).toBe(
      written,
    );
  });

  test("a key that reads as null is dropped with a warning, unless it is quoted", () => {
    const { text, warnings } = on("v1.14", 'apiVersion: v1alpha1\nkind: SysctlConfig\nparams:\n  Null: a\n  "~": b\n');
    expect(documentOf(text, "SysctlConfig").params).toEqual({ "~": "b" });
    expect(warnings.map(String)).toEqual([expect.stringMatching(/line 4.*"Null" as null/)]);
  });

  test.each([
    [other("TimeSync", "bootTimeout: 5"), /add a unit/],
    [other("TimeSync", "bootTimeout: 1e3"), /add a unit/],
    ["machine: {features: {kubePrism: {port: 7445.5}}}", /whole number/],
    [other("DummyLink", "name: a, hardwareAddr: [2, 0]"), /found a list/],
    ["cluster: {controlPlane: {endpoint: 'https://a:1:6443'}}", /more than one colon/],
    ["cluster: {externalCloudProvider: {enabled: true, manifests: ['https://a:1:2/b']}}", /URL/],
  ])("1.13 refuses %s", (patch, message) => expect(() => on("v1.13", patch)).toThrow(message));
});

describe("an unquoted date in a text field", () => {
  const { text } = on("v1.14", other("KubeNode", "labels: {since: 2025-01-31}"));

  test("of a patch is written quoted", () => expect(text).toContain('since: "2025-01-31"'));

  test.each(["since: 2025-01-31", "2025-01-31: a"])("of a whole config is refused on 1.14: %s", (line) => {
    const data = text.replace('since: "2025-01-31"', line);
    const refusal = [expect.stringMatching(/found a date. Fix: quote it/)];
    expect(problemsOf(() => renderConfig({ data, talosVersion: "v1.14" }))).toEqual(refusal);
    expect(validateConfig(data, { osVersion: "v1.14" }).errors.map(String)).toEqual(refusal);
  });
});
