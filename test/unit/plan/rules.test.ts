// One row for each decision that needs no machine.
import { describe, expect, test } from "vitest";
import { isOtherStacks, readMark } from "../../../provider/plan/mark";
import { formatMarkdown } from "../../../provider/plan/markdown";
import { planOf, refuseUnplanned, stepOf } from "../../../provider/plan/plan";
import { readPreview } from "../../../provider/plan/preview-json";
import { quorumObstacle } from "../../../provider/plan/quorum";
import { whyNotOurs } from "../../../provider/plan/removal";

test.each([
  ["down", 3, 2, 3, true],
  ["down", 3, 1, 3, false],
  ["down", 5, 3, 5, true],
  ["down", 4, 2, 4, false],
  ["down", 2, 1, 2, true],
  ["down", 1, 0, 1, true],
  // The third has not joined yet.
  ["down", 2, 1, 3, false],
  // The program has dropped one, which still votes.
  ["down", 3, 1, 2, false],
  ["for-good", 3, 2, 2, true],
  ["for-good", 3, 1, 2, false],
  ["for-good", 4, 2, 3, true],
  ["for-good", 2, 1, 1, true],
  ["for-good", 1, 0, 1, false],
])(
  "going %s with %i voters, %i healthy others and %i declared is allowed: %s",
  (going, voters, healthyOthers, declared, isAllowed) => {
    expect(quorumObstacle(going, { voters, healthyOthers, declared }) === undefined).toBe(isAllowed);
  },
);

describe("a mark", () => {
  const mark = { nodeId: "n", stack: "o/p/s", owner: "me" };

  test.each([
    [JSON.stringify(mark), "n", mark],
    [JSON.stringify(mark), "after-a-reset", undefined],
    [undefined, "n", undefined],
    ["", "n", undefined],
    ["rack 7", "n", "occupied"],
    ['{"theirs":1}', "n", "occupied"],
    ["null", "n", "occupied"],
  ])("%s on the identity %s reads as %j", (value, nodeId, expected) =>
    expect(readMark(value, nodeId)).toEqual(expected),
  );

  test.each([
    [{ stack: "o/p/other", owner: "them" }, true],
    [{ stack: "o/p/other" }, true],
    [{ stack: "o/p/renamed", owner: "me" }, false],
    [{ stack: "o/p/s", owner: "successor" }, false],
  ])("is another stack's for %j: %s", (claimant, expected) => expect(isOtherStacks(mark, claimant)).toBe(expected));

  test.each([
    [{ mark, canBeMarked: true }, "me", undefined],
    [{ mark, canBeMarked: true }, "predecessor", "taken"],
    [{ mark, canBeMarked: true }, undefined, "taken"],
    [{ canBeMarked: true }, "me", "unmarked"],
    [{ canBeMarked: true }, undefined, undefined],
    [{ canBeMarked: false }, undefined, "unmarked"],
  ])("on %j keeps the owner %s from a wipe: %s", (seen, owner, why) => expect(whyNotOurs(seen, [owner])).toBe(why));
});

test("a step that the plan lacks is refused, on that node too, and a possible one is planned", () => {
  const shown = planOf({ steps: [stepOf("reboot", "a", "reboot", true)] });
  expect(() => refuseUnplanned([stepOf("reboot", "a", ""), stepOf("claim", "a", "")], shown)).not.toThrow();
  expect(() => refuseUnplanned([stepOf("wipe", "a", "")], shown)).toThrow(/plan lacks \(wipe\)/);
  expect(() => refuseUnplanned([stepOf("reboot", "b", "")], shown)).toThrow(/^b was left alone/);
});

describe("the Markdown of a preview", () => {
  const step = (op, kind, inputs, more) => ({
    op,
    urn: `urn:pulumi:s::p::pulumi-nodejs:dynamic/talos:${kind}::x`,
    [op === "delete" ? "oldState" : "newState"]: { type: `pulumi-nodejs:dynamic/talos:${kind}`, inputs, ...more },
  });
  const markdownOf = (preview) => formatMarkdown(readPreview(preview));

  test("keeps users' text as text", () => {
    const plan = planOf({ changes: ['+ a: "```\n# x"'], steps: [stepOf("reboot", "<b>_[a](b)", "reboot for @team")] });
    const text = markdownOf({ steps: [step("update", "ConfigApply", { name: "n", plan })] });
    expect(text).toContain("- \\<b\\>\\_\\[a\\](b): will reboot for @\u200bteam");
    expect(text).toContain('````diff\n+ a: "```\n# x"\n````');
  });

  test("names the wipes of deletes, but not of a rename, a retained resource or a Cluster's node", () => {
    const machine = { name: "w", node: "192.0.2.1", onDestroy: "reset" };
    const wipes = (...steps) => markdownOf({ steps }).includes("**WIPES:** w\n");
    expect(wipes(step("delete", "ConfigApply", machine))).toBe(true);
    expect(wipes(step("delete", "Claim", { onDestroy: "reset", machines: [machine] }))).toBe(true);
    expect(wipes(step("delete", "ConfigApply", machine), step("create", "ConfigApply", machine))).toBe(false);
    expect(wipes(step("delete", "ConfigApply", machine, { retainOnDelete: true }))).toBe(false);
    expect(wipes(step("delete", "ConfigApply", { ...machine, claimed: true }))).toBe(false);
  });

  test("never calls a failed preview unchanged, and refuses other JSON", () => {
    expect(markdownOf({ steps: [] })).toContain("No machine changes.");
    const failed = markdownOf({ diagnostics: [{ severity: "error", message: "error: dnsDomain changes\n" }] });
    expect(failed).toMatch(/The preview failed[^]*dnsDomain changes/);
    expect(failed).not.toContain("No machine changes");
    expect(() => readPreview({ deployment: {} })).toThrow("pulumi preview --json");
  });
});
