// No rename, flag or option takes the CA out of the state, and each error says how to go on.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Fleet } from "../support/cluster";
import { Stack } from "../support/pulumi";
import { scratch, talosFleet } from "../support/run";

const YES = ["--yes", "--skip-preview"];

/** Follows the error's advice, and returns the secrets.yaml. */
async function recover(stack, error) {
  const [, id] = /talos-fleet secrets ([\da-f]{12}) --out/.exec(error);
  const out = path.join(scratch(), "secrets.yaml");
  const { stdout: input } = await stack.pulumi(["stack", "export", "--show-secrets"]);
  expect(await talosFleet(["secrets", id, "--out", out], { input })).toMatchObject({ code: 0, output: "" });
  expect(fs.statSync(out).mode & 0o777).toBe(0o600);
  return fs.readFileSync(out, "utf8");
}

describe("a Cluster that made its own secrets", () => {
  let fleet, stack, bundle, urn;
  const failsHarmlessly = async (...args) => {
    const { output, events } = await fleet.record(() => stack.mustFail(args));
    expect(events).toEqual([]);
    return output;
  };

  beforeAll(async () => {
    fleet = await Fleet.running(["cp-1"], { engine: true, existing: undefined, onDestroy: "reset" });
    ({ stack } = fleet);
    [bundle, urn] = [(await stack.outputs()).secrets, await stack.urn("ClusterSecrets", "prod")];
  });

  test("is refused under a new name, with --continue-on-error and --exclude too, and goes on under the old", async () => {
    stack.set({ names: { cluster: "other" } });
    expect(await failsHarmlessly("preview")).toMatch(/another CA.*give it its old name again/);
    await failsHarmlessly("up", ...YES, "--continue-on-error");
    await failsHarmlessly("up", ...YES, "--exclude", "**ConfigApply::other-cp-1", "--exclude-dependents");
    expect((await fleet.up({ names: undefined })).events).toEqual([]);
    expect((await stack.outputs()).secrets).toBe(bundle);
  });

  test("is refused after `state rename` or --replace of the secrets", async () => {
    await stack.must(["state", "rename", urn, "moved", "--yes"]);
    expect(await failsHarmlessly("preview")).toContain("other secrets");
    await stack.must(["state", "rename", urn.replace(/prod$/, "moved"), "prod", "--yes"]);
    expect(await failsHarmlessly("preview", "--replace", urn)).toContain("other secrets");
  });

  test("still has them after --target-replace, and the error's steps bring them back", async () => {
    await stack.up("--target-replace", urn);
    const existing = await recover(stack, await failsHarmlessly("up", ...YES, "--continue-on-error"));
    expect(existing).toBe(bundle);
    expect((await fleet.up({ existing })).events).toEqual([]);
    expect((await stack.outputs()).secrets).toBe(bundle);
  });
});

test("secrets that feed only user data survive a rename, --replace and deletedWith", async () => {
  const stack = await Stack.create(
    `const vm = new talos.ClusterSecrets("stands-for-a-vm", { talosVersion: "v1.3" });
     const secrets = new talos.ClusterSecrets(settings.name, { talosVersion: "v1.3" }, { deletedWith: vm });
     new talos.MachineConfiguration("vm", {
       secrets, clusterName: "c", clusterEndpoint: "https://127.0.0.1:6443", machineType: "worker",
       talosVersion: "v1.11", kubernetesVersion: "1.34.1",
     });
     exports.secrets = secrets.text;`,
    { name: "s" },
  );
  await stack.up();
  const { secrets } = await stack.outputs();
  const urn = (name) => `urn:pulumi:test::test::pulumi-nodejs:dynamic/talos:ClusterSecrets::${name}`;
  await stack.up("--replace", urn("stands-for-a-vm"));
  expect(await stack.set({ name: "renamed" }).upFails("--continue-on-error")).toContain("give it its old name again");
  await stack.set({ name: "s" }).up();
  expect((await stack.outputs()).secrets).toBe(secrets);
  expect(await recover(stack, await stack.upFails("--replace", urn("s")))).toBe(secrets);
});
