// CA rotation on the real engine, judged by real talosctl and kubectl.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bundleId } from "../../provider/pki/bundle-id";
import { Fleet } from "../support/cluster";
import { answersTo, expectNoLeak, secretsIn } from "../support/e2e";
import { killTree, mustRun, run, scratch, talosFleet } from "../support/run";

function saved(text) {
  const file = path.join(scratch(), "file");
  fs.writeFileSync(file, text);
  return file;
}

const kubectl = (kubeconfig, ...flags) => run("kubectl", ["--kubeconfig", saved(kubeconfig), "get", "nodes", ...flags]);

/** The old certificate with the new CA to trust, so that only the server can refuse it. */
function withCaOf(fresh, old, field) {
  const pattern = new RegExp(`^ +${field}: .*$`, "m");
  return old.replace(pattern, pattern.exec(fresh)[0]);
}

test.each([
  ["v1.11.6", false],
  ["v1.14.0", true],
])("on Talos %s the new client configs work, and the old ones are refused", async (osVersion, engine) => {
  const fleet = await Fleet.running(["cp-1", "w-1"], { osVersion, engine, kubernetes: true, existing: undefined });
  const { stack, simulator, machines } = fleet;
  const old = await stack.outputs();
  expect((await kubectl(old.kubeconfig)).stdout).toContain("w-1");

  stack.set({ rotateCAs: { talos: 1, kubernetes: 1 } });
  const plan = path.join(scratch(), "plan.json");
  const preview = await (engine ? stack.preview("--save-plan", plan) : stack.preview());
  expect(preview).toContain("will change over to the new Talos and Kubernetes CAs");
  const rotation = await fleet.record(() => (engine ? stack.up("--plan", plan) : stack.up()));
  expect(rotation.names("reboot")).toEqual([]);

  const fresh = await stack.outputs();
  expect((await kubectl(fresh.kubeconfig)).stdout).toMatch(/cp-1 +Ready[^]*w-1 +Ready/);
  const stale = await kubectl(withCaOf(fresh.kubeconfig, old.kubeconfig, "certificate-authority-data"));
  expect(stale.stderr).toMatch(/Unauthorized|must be logged in|provide credentials/);
  for (const { address } of Object.values(machines)) {
    expect(await answersTo(fresh.talosconfig, address)).toBe(true);
    expect(await answersTo(withCaOf(fresh.talosconfig, old.talosconfig, "ca"), address)).toBe(false);
  }
  const generate = ["gen", "config", "prod", "https://192.0.2.1:6443", "-t", "worker", "-o", "-", "--with-secrets"];
  const generated = await mustRun("talosctl", [...generate, saved(fresh.secrets)]);
  expect(generated.stdout).toContain(parse(fresh.secrets).certs.os.crt);
  if (!engine) return;

  // Killed between the stages: the control plane has changed over, and the worker has not.
  let [writes, child] = [0];
  const stop = simulator.intercept(({ call, when }) => {
    if (call === "ApplyConfiguration" && when === "after" && ++writes === 3) killTree(child.pid);
  });
  stack.set({ rotateCAs: { talos: 2, kubernetes: 1 } });
  const killed = await stack.pulumi(["up", "--yes", "--skip-preview"], { started: (each) => (child = each) });
  stop();
  expect([killed.code, writes]).toEqual([null, 3]);
  await stack.pulumi(["cancel", "--yes"]);
  expect(await stack.up("--refresh")).not.toContain("another CA");
  const last = await stack.outputs();
  for (const { address } of Object.values(machines)) expect(await answersTo(last.talosconfig, address)).toBe(true);
  await stack.previewsNoChange();

  // The id of the first secrets, as a destroy's warning gives it, finds those that the machines have now.
  const out = path.join(scratch(), "secrets.yaml");
  const { stdout: input } = await stack.pulumi(["stack", "export", "--show-secrets"]);
  await talosFleet(["secrets", bundleId(old.secrets), "--out", out], { input });
  expect(fs.readFileSync(out, "utf8")).toBe(last.secrets);
  await expectNoLeak(
    stack,
    [old, fresh, last].flatMap(({ secrets }) => secretsIn(secrets)),
  );
});
