import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DocumentSeries, toDocument } from "../../../provider/config/yaml";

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
