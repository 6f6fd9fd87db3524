import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { validate } from "../../../provider/config/validate";
import { makeCase, talosctlValidate } from "./cases";

const DOCUMENTS = {
  disk: (match, name) => ({ kind: "RawVolume", name, provisioning: { diskSelector: { match }, maxSize: "1GB" } }),
  volume: (match, name) => ({ kind: "ExistingVolume", name, discovery: { volumeSelector: { match } } }),
  link: (match, name) => ({ kind: "LinkAlias", name, selector: { match } }),
  oomTrigger: (triggerExpression) => ({ kind: "OOM", triggerExpression }),
  oomRanking: (cgroupRankingExpression) => ({ kind: "OOM", cgroupRankingExpression }),
};

const caseOf = (rows, release = "") =>
  makeCase(release, JSON.stringify(rows.map(({ env, text }, index) => DOCUMENTS[env](text, `e${index}`))));

function errorOf(row, release) {
  const { load, options } = caseOf([row], release);
  return validate(load(), options).errors[0];
}

/** The rows that talosctl takes. Named documents share one run. */
async function takenByTalosctl(rows) {
  const named = rows.filter(({ env }) => !env.startsWith("oom"));
  const { output } = await talosctlValidate(caseOf(named).text);
  const taken = named.filter((_, index) => !output.includes(`/e${index}: `));
  for (const row of rows.filter((each) => !named.includes(each))) {
    if ((await talosctlValidate(caseOf([row]).text)).code === 0) taken.push(row);
  }
  return new Set(taken);
}

const ROWS = [
  ...fs.readFileSync(path.join(import.meta.dirname, "tables/cel.txt"), "utf8").matchAll(/^(\w+) \| (\w+) \| (.*)$/gm),
].map(([, env, verdict, text]) => ({ env, text, ok: verdict === "ok" }));

const ATOMS = `disk disk.size disk.model disk.symlinks disk.cdrom system_disk GB 1 2u 0.5 "a" b"a" true null [] {} int x
  duration("1s") timestamp("t")`.split(/\s+/);
const SHAPES = [
  ..."&& || == != < >= + - * / % in".split(" ").flatMap((operator) => [`$ ${operator} $`, `($ ${operator} $)`]),
  ..."size int uint double string bytes bool dyn type duration timestamp".split(" ").map((name) => `${name}($)`),
  ..."contains($) matches($) size() getHours() all(x,$) map(x,$) filter(x,$) a model".split(" ").map((m) => `($).${m}`),
  ...["!$", "-$", "[$]", "[$, $]", "{$: $}", "($)[$]", "($ ? $ : $)", "glob($, $)", "has(($).size)"],
];

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3, depthSize: "medium" },
    fc.constantFrom(...ATOMS),
    fc
      .tuple(fc.constantFrom(...SHAPES), tie("expression"), tie("expression"), tie("expression"))
      .map(([shape, ...parts]) => shape.replaceAll("$", () => parts.pop())),
  ),
}));

describe("CEL expressions", () => {
  test.each(ROWS)("$env: $text is taken: $ok", (row) => expect(errorOf(row) === undefined).toBe(row.ok));

  test("talosctl agrees with the table", async () => {
    const taken = await takenByTalosctl(ROWS);
    expect(ROWS.filter((row) => taken.has(row) !== row.ok)).toEqual([]);
  });

  test("talosctl agrees on random expressions", async () => {
    const texts = new Set(fc.sample(expression, Number(process.env.CEL_CASES ?? 1000)));
    // The second form shows whether an expression of any type is sound.
    const rows = [...texts].flatMap((text) => [text, `size([${text}]) > 0`]).map((text) => ({ env: "disk", text }));
    const taken = await takenByTalosctl(rows);
    const { load, options } = caseOf(rows);
    const refused = new Set(validate(load(), options).errors.map((error) => error.document));
    const disputed = rows.filter((row, index) => taken.has(row) === refused.has(`RawVolumeConfig/e${index}`));
    expect(disputed.map((row) => `talosctl ${taken.has(row) ? "takes" : "refuses"} ${row.text}`)).toEqual([]);
    expect(taken.size).toBeGreaterThan(rows.length / 20);
  });

  test("a field exists from the release that brought it", () => {
    const row = { env: "disk", text: 'disk.firmware_version == "a"' };
    expect(errorOf(row, "v1.13").message).toContain("no field firmware_version");
    expect(errorOf(row, "v1.14")).toBeUndefined();
  });

  test.each([
    ["disk.size > 120 * GB", "at character 13: * does not take (int, uint)", "10u * GB"],
    ["disk.trasport == 'nvme'", "there is no field trasport", "use transport"],
    ["disk.transport == nvme", "there is no variable nvme", "put text in quotes"],
    ["disk.size", "it gives uint, not bool", "gives a bool"],
    ["disk.size >", "unexpected token", "write a CEL expression"],
    [`${"!".repeat(50_000)}true`, "nested too deeply", "shorter"],
  ])("mistake %# is explained", (text, message, fix) => {
    expect(errorOf({ env: "disk", text })).toMatchObject({
      message: expect.stringContaining(message),
      fix: expect.stringContaining(fix),
    });
  });
});
