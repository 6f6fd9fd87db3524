import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { equalValues } from "../../../provider/core/value";
import { ConfigError } from "../../../provider/core/problem";
import { emitConfig, emitYaml, loadConfig, readYaml, toDocument } from "../../../provider/config/yaml";
import { makeCase } from "../../integration/differential/cases";
import { TALOSCTL, talosctlPatch } from "../../support/talosctl";
import { on, patch, refusal } from "./support";

const BASE = "machine: {certSANs: [a]}";
const PIECES = [
  ..." \n\t\r#:-?'\"\\|>&*!%@`,[]{}~=<.+_0179aeoxyné\0\x7f\x85\xa0\u2028\ufeff😀",
  "---",
  "null",
  "true",
  "off",
  "0o7",
  "2024-01-02",
];
const text = fc.oneof(fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 }), fc.string({ unit: "binary" }));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    text,
    text.map((line) => `${line}\n${line}`),
    fc.oneof(
      fc.boolean(),
      fc.constant(null),
      fc.maxSafeInteger(),
      fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n || 0),
    ),
    fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n - 1n }),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.oneof(text, fc.constantFrom("__proto__", "<<", "k".repeat(1100))), tie("value"), { maxKeys: 3 }),
  ),
}));

describe("writing", () => {
  test("write then read is the identity", () => {
    fc.assert(
      fc.property(value, (data) => equalValues(readYaml(emitYaml({ data }), "text")[0].data, { data })),
      { numRuns: 600 },
    );
  });

  test("a YAML 1.1 reader and a YAML 1.2 reader both read back each string", () => {
    fc.assert(
      fc.property(text, (data) => ["1.1", "1.2"].every((version) => parse(emitYaml([data]), { version })[0] === data)),
      { numRuns: 500 },
    );
  });

  test("Go reads back what we write", async () => {
    const samples = fc.sample(
      fc.oneof(
        text,
        text.map((line) => `${line}\n${line}`),
      ),
      1500,
    );
    const extraConfig = Object.fromEntries(
      samples.map((sample, index) => [`k${index}`, [sample, { [sample]: sample }]]),
    );
    const config = emitConfig([toDocument({ machine: { kubelet: { extraConfig } } }, TALOSCTL)]);
    // Go's own writer spoils some blocks, so its reading is checked from inside, by RFC 6902 tests.
    const tests = samples.map((value, index) => ({
      op: "test",
      path: `/machine/kubelet/extraConfig/k${index}/0`,
      value,
    }));
    const comparable = tests.filter(({ value }) => !/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/.test(value));
    const escaped = JSON.stringify([...comparable, { op: "remove", path: "/machine/kubelet" }]).replace(
      /[<>&]/g,
      (c) => `\\u00${c.charCodeAt(0).toString(16)}`,
    );
    expect(await talosctlPatch(config, [escaped])).not.toHaveProperty("refusal");
    expect(await talosctlPatch(config, ["machine: {kubelet: {$patch: delete}}"])).not.toHaveProperty("refusal");
  });

  test("a patched config survives a round trip, whatever its kinds", () => {
    let count = 0;
    for (let index = 0; index < 600; index++) {
      const { patches, spoilt } = makeCase("round trip", index);
      if (
        spoilt ||
        patches.length > 1 ||
        patches[0].includes("$patch") ||
        patches[0].includes("---") ||
        patches[0].startsWith("-")
      )
        continue;
      const config = loadConfig(patches[0], TALOSCTL);
      expect(loadConfig(emitConfig(config), TALOSCTL)).toEqual(config);
      count++;
    }
    expect(count).toBeGreaterThan(100);
  });

  test("the order of keys does not change the text", () => {
    const emit = (machine) => emitConfig(patch(BASE, [{ machine }]).config);
    expect(emit({ sysctls: { a: "1", b: "2" }, type: "worker" })).toBe(
      emit({ type: "worker", sysctls: { b: "2", a: "1" } }),
    );
  });
});

describe("reading", () => {
  const CLEAN = "machine:\n  nodeAnnotations:\n    note: |\n      naïve ✓\n      two\n  certSANs:\n    - b\n";
  const utf16 = Buffer.from(`\ufeff${CLEAN.replaceAll("\n", "\r\n")}`, "utf16le");

  test.for(
    Object.entries({
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "a byte-order mark": `\ufeff${CLEAN}`,
      "a byte-order mark in bytes": Buffer.from(`\ufeff${CLEAN}`),
      "UTF-16": utf16,
      "big-endian UTF-16": Buffer.from(utf16).swap16(),
      "stray separators": `---\n---\n${CLEAN}---\n# end\n---\n`,
      "trailing spaces": CLEAN.replace(/(:|\||- b)$/gm, "$1  "),
      JSON: JSON.stringify(parse(CLEAN), null, "\t"),
    }),
  )("a file with %s gives the clean file's result", ([, untidy]) => {
    expect(patch(BASE, [untidy]).config).toEqual(patch(BASE, [CLEAN]).config);
  });

  test.for([
    [Buffer.from("debug: true\n", "utf16le"), 1, "byte-order mark"],
    ["debug: true\n\x1b", 2, "U+001B"],
    ["machine:\n  install:\n    disk: a\n  \timage: b\n", 4, "tab"],
    ["machine:\n  certSANs:\n\t- a\n", 3, "tab"],
    ["machine:\n  type: a\n   token: b\n", 3, "indentation"],
    ['machine:\n  type: "a\n  token: "b"\n', 2, "closing quote"],
    ["debug: true\ndebug: false\n", 2, "duplicate key"],
    ["```yaml\ndebug: true\n```\n", 1, "Markdown"],
    ['// note\n{\n  "debug": true\n}\n', 1, "comment"],
    ['// note\n{"debug":true}\n', 1, "comment"],
    ['/* note */\n[{"op":"remove","path":"/debug"}]\n', 1, "comment"],
    ["machine:\n  type:\u00a0a\n", 2, "no-break"],
    ["machine:\n\u00a0 type: a\n", 2, "no-break"],
    ["machine:\n  type:\u00a0a\n  token: b\n", 2, "no-break"],
    ["machine: &a\n  kubelet: *a\n", 2, "alias"],
    ["machine:\n  type: {{ type }}\n", 2, "template"],
  ])("%j is refused at its line", ([bad, line, cause]) => {
    const [problem] = refusal(() => patch(BASE, [bad]));
    expect([problem.source.line, String(problem)]).toEqual([line, expect.stringContaining(cause)]);
  });

  test.for([
    [Buffer.from("debug: true\n# caf\xe9\n", "latin1"), "not valid UTF-8"],
    [utf16.subarray(0, -1), "not valid UTF-16"],
  ])("bytes that are no text are refused", ([bad, cause]) => {
    expect(String(refusal(() => patch(BASE, [bad])))).toContain(cause);
  });

  test("a whole config has no directives, no repeated document, and is not empty", () => {
    for (const config of ["machine: {$patch: delete}", "debug: true\n---\ndebug: true", "# nothing"]) {
      expect(refusal(() => loadConfig(config, on("1.14")))).toHaveLength(1);
    }
  });

  test("any bytes give a result or a ConfigError", () => {
    const edits = fc.array(
      fc.tuple(fc.nat(), fc.nat(6), fc.constantFrom("", ...PIECES, "$patch: replace", "<<: ", "&a ", "*a", "!!int ")),
      { maxLength: 4 },
    );
    const mutated = fc.tuple(fc.nat(5000), edits).map(([index, changes]) =>
      makeCase("bytes", index).patches.map((original) =>
        changes.reduce((text, [at, length, piece]) => {
          const start = at % (text.length + 1);
          return text.slice(0, start) + piece + text.slice(start + length);
        }, original),
      ),
    );
    const inputs = fc.oneof(fc.tuple(fc.uint8Array()), fc.tuple(text), fc.tuple(fc.anything()), {
      arbitrary: mutated,
      weight: 5,
    });
    fc.assert(
      fc.property(inputs, fc.constantFrom(undefined, undefined, "merge"), (patches, format) => {
        try {
          emitConfig(
            patch(
              BASE,
              patches.map((content) => ({ patch: content, format })),
            ).config,
          );
        } catch (error) {
          if (!(error instanceof ConfigError)) throw error;
        }
      }),
      { numRuns: 600 },
    );
  });
});

describe("limits", () => {
  test("a 5 MB inline manifest works, as text and as an object", () => {
    const contents = "key: a line of a large manifest\n".repeat(170_000);
    const object = { cluster: { inlineManifests: [{ name: "large", contents }] } };
    const written = emitConfig(patch(BASE, [object]).config);
    expect(patch(BASE, [written]).config[0].cluster.inlineManifests[0].contents === contents).toBe(true);
  });

  const levels = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  const doubling = Array.from({ length: 40 }, (_, n) => ({ op: "copy", from: "/machine", path: `/machine/k${n}` }));
  test.for([
    ["a huge text", () => "#".repeat(33 * 2 ** 20), "32 MiB"],
    ["deep brackets", () => "[".repeat(100_000), "100 levels"],
    ["deep dashes", () => "- ".repeat(100_000), "100 levels"],
    ["a deep object", () => Array.from({ length: 50_000 }).reduce((inner) => ({ inner }), {}), "100 levels"],
    ["aliases that multiply", () => ["k0: &a0 x", ...levels].join("\n"), "aliases"],
    ["aliases of a large string", () => `a: &a ${"x".repeat(2 ** 20)}\nb: [${"*a,".repeat(40)}]`, "32 MiB"],
    ["shared objects that multiply", () => levels.reduce((inner) => ({ a: inner, b: inner }), {}), "500,000"],
    ["copies that multiply", () => doubling, "500,000"],
  ])("%s: refused, naming the limit", ([, make, limit]) => {
    expect(refusal(() => patch(BASE, [make()])).map(String)).toEqual([expect.stringContaining(limit)]);
  });
});
