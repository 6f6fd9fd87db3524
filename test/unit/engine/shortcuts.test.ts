import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { DocumentSeries, toDocument } from "../../../provider/config/yaml";
import { readAny } from "../../../provider/config/yaml/read";
import { readSimple } from "../../../provider/config/yaml/simple";

describe("the reader of simple YAML", () => {
  const word = fc.constantFrom(
    ...["a", "b", "c", "kind", "$patch", "a.b/c", "10.0.0.1/8", "https://a:1/b", "--x=y", "a b", "a#b", "a:b", ""],
    ...["1", "1.0", "0644", "-1", "~", "null", "true", "2020-01-02", "<<", "...", "---", "a, b", "it's", "__proto__"],
  );
  const { tree } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, word, fc.constantFrom(null, 1, 1.5, true), tie("tree")),
    tree: fc.oneof(fc.array(tie("value"), { maxLength: 3 }), fc.dictionary(word, tie("value"), { maxKeys: 3 })),
  }));
  const styles = [
    (data) => JSON.stringify(data),
    (data) => stringify(data),
    (data) => stringify(data, { indent: 4, indentSeq: false, nullStr: "", singleQuote: true }),
    (data) => stringify(data, { collectionStyle: "flow", lineWidth: 0 }),
    (data) => `# note\n---\n${stringify(data)}\n---\n${stringify(data).replaceAll("\n", " # note\n")}`,
  ];
  const slip = fc.constantFrom(..." \n#:-,[]{}'\"?&*!|>%@\\", "", ": ", "- ", "\n ", " #", "\n#\n", "\n---\n", "\n...");
  const texts = fc
    .tuple(tree, fc.constantFrom(...styles), fc.array(fc.tuple(fc.nat(), fc.nat(2), slip), { maxLength: 2 }))
    .map(([data, style, slips]) =>
      slips.reduce((text, [place, cut, added]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + added + text.slice(at + cut);
      }, style(data)),
    );

  it("gives the values and places that the full reader gives, and takes no text with a fault", () => {
    const numRuns = 3000;
    let taken = 0;
    const agrees = fc.property(texts, (text) => {
      const simple = readSimple(text, "patch");
      if (!simple) return;
      const problems = [];
      expect(simple).toEqual(readAny(text, "patch", problems));
      expect(problems).toEqual([]);
      taken++;
    });
    fc.assert(agrees, { numRuns });
    expect(taken).toBeGreaterThan(numRuns / 5);
  });

  it.each([
    ["a block", "a: |\n  b\n"],
    ["a value of two lines", "a: b\n  c\n"],
    ["an anchor", "a: &x 1\nb: *x\n"],
    ["an escape", 'a: "b\\n"\n'],
    ["a repeated key", "a: 1\na: 2\n"],
    ["deep nesting", `${"[".repeat(200)}${"]".repeat(200)}`],
  ])("leaves %s to the full reader", (_, text) => expect(readSimple(text, "patch")).toBeUndefined());
});

describe("a series of documents", () => {
  const some = (fields) => fc.oneof(fc.record(fields, { requiredKeys: [] }), fc.constantFrom(null, undefined, {}));
  const list = fc.constantFrom([], ["a"], ["a", "b"], undefined);
  const v1alpha1 = fc.record({
    machine: some({
      certSANs: list,
      install: some({ disk: fc.constantFrom("", "/dev/sda"), extraKernelArgs: list }),
      registries: some({ mirrors: some({ a: some({ endpoints: list }) }) }),
      kubelet: some({ nodeIP: some({ validSubnets: list }), novel: list }),
    }),
    cluster: some({ apiServer: some({ certSANs: list }) }),
    debug: fc.boolean(),
  });
  const volume = fc.record({
    apiVersion: fc.constant("v1alpha1"),
    kind: fc.constant("VolumeConfig"),
    name: fc.constant("STATE"),
    encryption: some({ provider: fc.constant("luks2"), options: list }),
  });
  const target = fc.constantFrom(11, 14, 99).map((minor) => ({ osVersion: { major: 1, minor }, allowUnknown: true }));
  const outcome = (read) => {
    try {
      return read();
    } catch (error) {
      return error.message;
    }
  };

  it("reads each as if it were the only one", () => {
    const series = new DocumentSeries();
    const agrees = fc.property(fc.oneof(v1alpha1, volume), target, (data, os) => {
      expect(outcome(() => series.next(data, os))).toEqual(outcome(() => toDocument(data, os)));
    });
    fc.assert(agrees, { numRuns: 2000 });
  });

  it("shares the sections that did not change", () => {
    const series = new DocumentSeries();
    const [first, second] = ["a", "b"].map((name) =>
      series.next(
        { machine: { certSANs: [name], install: { disk: "/dev/sda" } } },
        { osVersion: { major: 1, minor: 12 } },
      ),
    );
    expect(second.machine.certSANs).toEqual(["b"]);
    expect(second.machine.install).toBe(first.machine.install);
  });
});
