import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffViews } from "../../../provider/config/diff";
import { UNKNOWN } from "../../../provider/core/unknown";
import { changes, document, file, machine, preview, secret } from "./support";

const machineChanges = (before, after) => changes(12, machine(before), machine(after));

describe("fields", () => {
  test("only what changed is listed, with its old and new value", () => {
    const before = { sysctls: { "vm.swappiness": "10", same: "1", gone: "2" } };
    expect(machineChanges(before, { sysctls: { "vm.swappiness": "1", same: "1" }, env: { A: "b" } })).toEqual([
      '+ machine.env.A: "b"',
      '- machine.sysctls.gone: "2"',
      '~ machine.sysctls["vm.swappiness"]: "10" => "1"',
    ]);
    expect(machineChanges(before, before)).toEqual([]);
  });

  test("an unknown value is marked, also inside text", () => {
    expect(machineChanges({ env: { A: "a", B: "b" } }, { env: { A: UNKNOWN, B: `${UNKNOWN}/24` } })).toEqual([
      '~ machine.env.A: "a" => [unknown]',
      '~ machine.env.B: "b" => "[unknown]/24"',
    ]);
  });

  test("a big integer stays exact, and a change of type shows", () => {
    const kubelet = (extraConfig) => ({ kubelet: { extraConfig } });
    expect(
      machineChanges(kubelet({ a: 2n ** 63n, b: 1, c: {} }), kubelet({ a: 2n ** 63n + 1n, b: "1", c: null })),
    ).toEqual([
      "~ machine.kubelet.extraConfig.a: 9223372036854775808 => 9223372036854775809",
      '~ machine.kubelet.extraConfig.b: 1 => "1"',
      "~ machine.kubelet.extraConfig.c: {} => null",
    ]);
  });

  test("a user's text cannot steer the terminal, colour Pulumi's output or add a line", () => {
    const text = "<{%fg 1%}>\u001b[2J\u009b\u202e\r";
    const lines = machineChanges({}, { env: { [`${text}\n+ x`]: text }, files: [file("/var/a", `${text}\n${text}`)] });
    expect(lines.join("")).not.toMatch(/<\{%|%\}>|\p{Cc}|\u202e/u);
    expect(lines).not.toContainEqual(expect.stringMatching(/^\+ x/));
  });
});

describe("documents", () => {
  const host = (name, ...hostnames) => document("StaticHostConfig", { name, hostnames });

  test("they are matched by kind and name", () => {
    const before = [host("10.0.0.1", "a"), host("10.0.0.2", "b")];
    const after = [host("10.0.0.3", "c"), host("10.0.0.2", "d")];
    expect(changes(12, { patches: before }, { patches: after })).toEqual([
      '- StaticHostConfig/10.0.0.1: { hostnames: ["a"] }',
      '+ StaticHostConfig/10.0.0.3: { hostnames: ["c"] }',
      '~ StaticHostConfig/10.0.0.2 hostnames[0]: "b" => "d"',
    ]);
  });

  test("a new order shows", () => {
    const patches = [host("10.0.0.1", "a"), host("10.0.0.2", "b")];
    expect(changes(12, { patches }, { patches: patches.toReversed() })).toEqual([expect.stringContaining("moved")]);
  });

  test("with no old view the whole config is listed, in fewer lines than it has", () => {
    const { listing, text } = preview(14, { hostname: "cp-1" });
    expect(listing).toContain('+ HostnameConfig: { auto: "off", hostname: "cp-1" }');
    expect(listing).toContain("+ machine.token: [secret]");
    expect(listing.split("\n").length).toBeLessThan(text.split("\n").length / 3);
  });
});

describe("lists", () => {
  const sans = (...certSANs) => ({ certSANs });

  test("an insertion or a removal is one line", () => {
    expect(machineChanges(sans("a", "b", "c"), sans("new", "a", "b", "c"))).toEqual(['+ machine.certSANs[0]: "new"']);
    expect(machineChanges(sans("a", "b", "c"), sans("a", "c"))).toEqual(['- machine.certSANs[1]: "b"']);
  });

  test("a new order shows", () => {
    expect(machineChanges(sans("a", "b", "c"), sans("c", "a", "b"))).toEqual([
      "~ machine.certSANs[0]: moved from position 2 to 0",
    ]);
  });

  test("a changed item is found again behind an inserted one", () => {
    const after = { files: [file("/var/new", "n"), file("/var/a", "2")] };
    expect(machineChanges({ files: [file("/var/a", "1")] }, after)).toEqual([
      '+ machine.files[0]: { content: "n", permissions: 0o600, path: "/var/new", op: "create" }',
      '~ machine.files[1].content: "1" => "2"',
    ]);
  });

  test("two lists differ exactly when there is a change, and every new item is shown", () => {
    const list = fc.array(fc.oneof(fc.nat(4), fc.record({ name: fc.nat(2), size: fc.nat(2) })), { maxLength: 6 });
    const view = (items) => JSON.stringify([{ kind: "A", items }]);
    fc.assert(
      fc.property(list, list, (before, after) => {
        const found = diffViews(view(before), view(after));
        expect(found.length > 0).toBe(view(before) !== view(after));
        for (const item of after.filter((each) => typeof each === "number" && !before.includes(each))) {
          expect(found.filter(({ action }) => action !== "move").map((change) => change.after)).toContain(item);
        }
      }),
      { numRuns: 400 },
    );
  });
});

describe("text of several lines", () => {
  const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
  const files = (content) => ({ files: [file("/var/a", content)] });

  test("it gets a line diff", () => {
    const after = numbered(20).replace("line 5\n", "five\n").replace("line 15\n", "");
    expect(machineChanges(files(numbered(20)), files(after))).toEqual([
      "~ machine.files[0].content:",
      "    @@ line 5",
      "      line 4",
      "    - line 5",
      "    + five",
      "      line 6",
      "    @@ line 15",
      "      line 14",
      "    - line 15",
      "      line 16",
    ]);
  });

  test("one line of a manifest of 5 MB is one line of diff", () => {
    const text = numbered(450_000);
    expect(machineChanges(files(text), files(text.replace("line 200000\n", "other\n")))).toHaveLength(6);
  });

  test("long new text is cut short, and says so", () => {
    expect(machineChanges({}, files(numbered(500)))).toContain("    … and 300 more lines");
  });
});

describe("secrets", () => {
  test("a changed secret shows as changed, and an unchanged one does not show", () => {
    const env = (token) => ({ env: { TOKEN: secret(token), OTHER: secret("other-secret") } });
    expect(machineChanges(env("first-value"), env("second-value"))).toEqual([
      "~ machine.env.TOKEN: [secret] => [secret] (secret changed)",
    ]);
  });

  const PLAIN = "was-in-plain-sight";
  const lines = (value) => `a\nb\npassword=${value}\nc\n`;
  const host = (name) => document("RegistryMirrorConfig", { name, endpoints: [{ url: "https://m" }] });

  test.each([
    ["a field", (mark) => machine({ env: { A: mark(PLAIN) } })],
    ["a list item", (mark) => machine({ certSANs: ["a", mark(PLAIN)] })],
    [
      "a list item that also moves",
      (mark) => machine({ certSANs: mark === secret ? ["c", "a", "b", mark(PLAIN)] : [PLAIN, "a", "b"] }),
    ],
    ["a whole item", (mark) => machine({ files: [mark(file("/var/a", PLAIN))] })],
    ["a map key", (mark) => machine({ env: mark({ [PLAIN]: `${PLAIN}-too` }) })],
    ["a document's name", (mark) => ({ patches: [host(mark(PLAIN))] })],
    ["a whole text", (mark) => machine({ files: [file("/var/a", mark(lines(PLAIN)))] })],
    ["a line of a text", (mark) => machine({ env: { A: mark(PLAIN) }, files: [file("/var/a", lines(PLAIN))] })],
    ["a patch", (mark) => ({ patches: [mark(`machine: {nodeLabels: {${PLAIN}: ${PLAIN}}, certSANs: [${PLAIN}]}`)] })],
    ["a field that also moves", (mark) => machine({ env: { [mark === secret ? "B" : "A"]: mark(PLAIN) } })],
  ])("%s that turns secret is not printed", (_, options) => {
    const printed = changes(
      12,
      options((value) => value),
      options(secret),
    ).join("\n");
    expect(printed).toContain("[secret]");
    expect(printed).not.toContain(PLAIN);
  });

  test("a plain change beside a changed secret keeps its old value", () => {
    const files = (plain, hidden) => ({ files: [file("/var/a", plain), file("/var/b", secret(hidden))] });
    expect(machineChanges(files("old", "first-value"), files("new", "second-value"))).toEqual([
      '~ machine.files[0].content: "old" => "new"',
      "~ machine.files[1].content: [secret] => [secret] (secret changed)",
    ]);
  });
});
