import { expect, test } from "vitest";
import { expectNoLeak, secretsIn } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { GROVE, owner, talosctlSecrets } from "../support/cluster-api";

// The Kubernetes provider's plugin is not installed, so a resource that only stores its inputs stands in for a Secret.
// It marks nothing as secret by itself.
const PROGRAM = `
  const __provider = "exports.handler = () => ({ create: async (outs) => ({ id: 'id', outs }) });";
  class Secret extends pulumi.CustomResource {
    static isInstance = (value) => value instanceof Secret;
    constructor(name, args, opts) {
      super("pulumi-nodejs:dynamic/test:Secret", name, { ...args, __provider }, opts);
    }
  }
  Object.defineProperty(require("@pulumi/kubernetes/core/v1"), "Secret", { value: Secret });
  const { ClusterApiBootstrap } = require("pulumi-talos-fleet/kubernetes");
  const marked = (_key, value) => (value?.secret ? pulumi.secret(value.secret) : value);
  const component = new ClusterApiBootstrap("capi", JSON.parse(JSON.stringify(settings), marked));
  exports.data = component.machines.elm.data;
  exports.conditions = component.conditions;
`;

const swappiness = (value) => `machine: {sysctls: {vm.swappiness: "${value}"}}`;

test("an unset talosVersion stays pinned, a change shows its field, and no secret shows", async () => {
  const { current, text } = await talosctlSecrets();
  const passwords = ["in-a-secret-patch", "in-a-secret-operation", "in-a-secret-manifest"];
  const env = (value) => ({ op: "add", path: "/machine/env", value: { TOKEN: value } });
  const machines = (value) => ({
    elm: owner("worker", {
      talosVersion: undefined,
      configPatches: [env({ secret: passwords[1] })],
      strategicPatches: [swappiness(value), { secret: `machine:\n  env:\n    OTHER: ${passwords[0]}` }],
    }),
    oak: {
      version: "v1.34.1",
      config: {
        secret: JSON.stringify({
          kind: "TalosConfig",
          spec: { generateType: "worker", configPatches: [env(passwords[2])] },
        }),
      },
    },
  });
  const stack = await Stack.create(PROGRAM, {
    ...GROVE,
    existing: current,
    osVersion: "v1.11.5",
    machines: machines(1),
  });
  expect(await stack.must(["up", "--yes", "--diff"])).toMatch(
    /warning:.*talosVersion is not set, so it is pinned to v1\.11/,
  );
  const { data, conditions } = await stack.outputs();
  expect(data).toContain(passwords[0]);
  expect(conditions).toContainEqual({ type: "Ready", status: "True", reason: "Ready" });

  // A new stack would now be given v1.12, as one of a later package would be given its newest.
  expect(await stack.set({ osVersion: "v1.12.6" }).previewsNoChange()).toContain("pinned to v1.11");

  const preview = await stack.set({ machines: machines(2) }).preview();
  expect(preview).toContain('~ machine.sysctls["vm.swappiness"]: "1" => "2"');
  expect(preview).toMatch(/elm changes only for machines that boot later/);
  expect(preview).not.toMatch(/oak changes/);
  await expectNoLeak(stack, [...secretsIn(text), ...passwords]);
});

test("what Cluster API would put in a condition fails the preview, with its reason", async () => {
  const configPatches = [{ op: "remove", path: "/machine/nothing/here" }];
  const stack = await Stack.create(PROGRAM, { ...GROVE, machines: { elm: owner("worker", { configPatches }) } });
  const patching = await stack.previewFails();
  expect(patching).toMatch(/DataSecretGenerationFailed: machines\.elm: configPatches.*\/machine\/nothing/);
  expect(patching).not.toMatch(/\n\s+at /);

  const elm = owner("controlplane", {}, { addresses: [{ address: "10.0.0.1" }] });
  expect(await stack.set({ machines: { elm } }).previewFails()).toMatch(
    /ClientConfigGenerationFailed: machines\.elm\.addresses\[0\]\.type/,
  );
  expect(await stack.set({ controlPlaneEndpoint: { host: "", port: 0 } }).previewFails()).toContain(
    "WaitingForClusterInfrastructure",
  );
});
