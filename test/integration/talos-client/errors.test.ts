import { status } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { explainStatus } from "../../../provider/clients/talos/error";

const SECRET = "hunter2";

// The shapes in which Talos and its YAML library word these errors.
test.each([
  [`this config change can't be applied in immediate mode\ndiff:\n+  token: ${SECRET}`, /without a reboot/],
  [`unknown keys found during decoding:\nmachine:\n    tokn: ${SECRET}\n`, /does not know a key.*\(machine\.tokn\)/],
  [`unknown keys found during decoding:\nfile: |\n    ${SECRET}: x\n`, /\(file\)$/],
  [`yaml: unmarshal errors:\n  line 7: cannot unmarshal !!str \`${SECRET}\` into bool`, /cannot decode.*line 7/],
  [`failed to parse config: decode error: yaml: line 3: found "${SECRET}"`, /cannot decode.*line 3/],
  [`error decoding document v1alpha1/NewConfig/ (line 9): "NewConfig" "v1alpha1": not registered`, /kind NewConfig/],
  [`2 errors occurred:\n\t* first\n\t* second\n  key: ${SECRET}\n\n`, /^2 errors occurred: first; second$/],
  [`bad key ${"Qk9PTQ".repeat(7)}${SECRET}==`, /^bad key \*\*\*$/],
  [`something new\n${SECRET}`, /^something new$/],
])("refusal %# keeps its cause and loses what it quotes", (details, reason) => {
  const failure = explainStatus(status.INVALID_ARGUMENT, details);
  expect(failure).toMatchObject({ kind: "refused", code: "INVALID_ARGUMENT", reason: expect.stringMatching(reason) });
  expect(JSON.stringify(failure)).not.toContain(SECRET);
});

test("an image's name survives in a refusal", () => {
  const details = `error validating installer image "factory.example/installer/${"3765".repeat(16)}:v1.12.6": not found`;
  expect(explainStatus(status.UNKNOWN, details).reason).toBe(details);
});

test("etcd's own Unavailable is a refusal, not a broken connection", () => {
  expect(explainStatus(status.UNAVAILABLE, "etcdserver: no leader").kind).toBe("refused");
});
