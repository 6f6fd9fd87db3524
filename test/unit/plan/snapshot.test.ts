import fc from "fast-check";
import { expect, test } from "vitest";
import { SnapshotInspector } from "../../../provider/plan/snapshot";
import { etcdDatabase } from "../../../provider/simulator/bolt";
import { withDigest } from "../../support/snapshots";

const AUTHENTICATION = "/registry/configmaps/kube-system/extension-apiserver-authentication";
const pem = (letter, width = 64) =>
  `-----BEGIN CERTIFICATE-----\n${letter.repeat(600).replace(new RegExp(`.{${width}}`, "g"), "$&\n")}\n-----END CERTIFICATE-----\n`;
const signs = { authorities: [pem("K"), pem("A")], tokenId: "abc123" };
const snapshotOf = (values) => withDigest(etcdDatabase({ "/padding": "p".repeat(70_000), ...values }));
const ours = snapshotOf({ [AUTHENTICATION]: pem("K") });
const RUNS = { seed: 1, numRuns: 60 };

function flawOf(bytes, chunkSize = 4096, options) {
  const inspector = new SnapshotInspector(signs);
  for (let at = 0; at < bytes.length; at += chunkSize) inspector.update(bytes.subarray(at, at + chunkSize));
  return inspector.flaw(options);
}

test.each([
  ["its Kubernetes CA, wrapped in another way", { [AUTHENTICATION]: pem("K", 76) }, undefined],
  ["its aggregator's CA, from before a rotation", { [AUTHENTICATION]: pem("O") + pem("A") }, undefined],
  ["its token, with encrypted ConfigMaps", { "/registry/secrets/kube-system/bootstrap-token-abc123": "?" }, undefined],
  ["another token", { "/registry/secrets/kube-system/bootstrap-token-xyz789": "?" }, "foreign"],
  [
    "its CA as the data of a cluster that manages it",
    { "/registry/configmaps/a/b": pem("K"), [AUTHENTICATION]: pem("O") },
    "foreign",
  ],
])("a snapshot with %s", (_, values, flaw) => {
  expect(flawOf(snapshotOf(values))).toBe(flaw);
});

test("the size of the chunks makes no difference", () => {
  for (const size of [7, 31, 32, 33, 1024, 70_000, ours.length - 1, ours.length])
    expect(flawOf(ours, size)).toBeUndefined();
});

test("each cut and each changed bit is found", () => {
  const offset = fc.nat(ours.length - 1);
  fc.assert(
    fc.property(offset, (at) => flawOf(ours.subarray(0, at)) !== undefined),
    RUNS,
  );
  fc.assert(
    fc.property(offset, (at) => flawOf(ours.with(at, ours[at] ^ 1)) !== undefined),
    RUNS,
  );
  const lengths = [512, 4096 + 32, ours.length - 32 - 4096];
  expect(lengths.map((at) => flawOf(ours.subarray(0, at), 4096, { mayLackDigest: true }))).toEqual([
    "cut",
    "cut",
    "cut",
  ]);
});

test("a plain copy of the database passes only when asked for, and its digest makes a snapshot of it", () => {
  const copy = ours.subarray(0, -32);
  expect([flawOf(copy), flawOf(copy, 4096, { mayLackDigest: true })]).toEqual(["no-digest", undefined]);
  const inspector = new SnapshotInspector();
  inspector.update(copy);
  expect(inspector.digest()).toEqual(ours.subarray(-32));
});
