import { describe, expect, test } from "vitest";
import { validate } from "../../../provider/config/validate";
import { validateConfig } from "../../../sdk/config";
import { talosctlConfig } from "../../support/talosctl";
import { CASES, makeCase, pathsOf, TALOSCTL, talosctlValidate } from "./cases";

const titled = (cases) => cases.map((each) => [each.line, each]);

describe("each rule reports the path at fault, with a fix", () => {
  test.each(titled(CASES))("%s", (_, { load, options, errors, warnings }) => {
    const verdict = validate(load(), options);
    expect(pathsOf(verdict.errors)).toEqual(errors);
    if (errors.length === 0) expect(pathsOf(verdict.warnings)).toEqual(warnings);
    for (const problem of [...verdict.errors, ...verdict.warnings]) {
      expect(problem.fix).toMatch(/\w/);
      expect(String(problem)).not.toMatch(/undefined|NaN|\[object|BEGIN [A-Z ]+-/);
    }
  });
});

describe.concurrent("talosctl gives the same verdict", () => {
  test.for(titled(CASES.filter(({ release }) => release === TALOSCTL)))("%s", async ([, each], { expect }) => {
    const { code, output } = await talosctlValidate(each.text, each.options);
    expect(code === 0, output).toBe(each.errors.length === 0);
    expect(output).not.toMatch(/error decoding|unknown keys/);
    if (code === 0) expect(output.match(/^WARNING/gm) ?? []).toHaveLength(each.warnings.length);
  });
});

test("a document that passed for one release or mode is checked anew for another", () => {
  const { load, options } = makeCase("v1.14", "machine: {install: null}");
  const config = load();
  const errorsFor = (changes) => pathsOf(validate(config, { ...options, ...changes }).errors);
  const osVersion = { major: 1, minor: 13 };
  expect([errorsFor({}), errorsFor({ osVersion, mode: "cloud" })]).toEqual([[], []]);
  expect([errorsFor({ osVersion }), errorsFor({ osVersion })]).toEqual([["machine.install"], ["machine.install"]]);
});

test.each([
  ["searchDomains: []", ["machine.network.searchDomains"]],
  ["searchDomains: null", []],
  ["nameservers: []", []],
])("a text with %s beside its document gets talosctl's verdict", async (field, errors) => {
  const base = (await talosctlConfig("v1.11", "worker")).replace("network: {}", `network: { ${field} }`);
  expect(base).toContain(field);
  const text = `${base}\n---\napiVersion: v1alpha1\nkind: ResolverConfig\nnameservers: [{ address: 192.0.2.2 }]\n`;
  const { code, output } = await talosctlValidate(text, { mode: "metal" });
  expect(code === 0, output).toBe(errors.length === 0);
  expect(validateConfig(text, { osVersion: "v1.12.6" }).errors.map(({ path }) => path)).toEqual(errors);
});
