import { expect, test } from "vitest";
import { run } from "../../support/run";
import { apiServerErrors } from "../../unit/breakage/support";

test("every flag and feature gate that kube-apiserver lists is known", async () => {
  const { stdout } = await run("kube-apiserver", ["--help"]);
  const flags = [...stdout.matchAll(/^ {6}--([\w-]+)/gm)].map(([, flag]) => [flag, ""]);
  const gates = [...stdout.matchAll(/kube:(\w+)=true\|false/g)].map(([, gate]) => `${gate}=true`);
  expect(Math.min(flags.length, gates.length)).toBeGreaterThan(100);
  const errors = apiServerErrors({ ...Object.fromEntries(flags), "feature-gates": gates.join(), nope: "" });
  expect(errors.filter((error) => / has no /.test(error))).toEqual([expect.stringContaining("no flag nope")]);
});

test.for([
  ["event-ttl", "2h"],
  ["event-ttl", "60"],
  ["event_ttl", "2h"],
  ["max-requests-inflight", "0x10"],
  ["max-requests-inflight", "1k"],
  ["profiling", "T"],
  ["profiling", "yes"],
  ["cloud-provider", "external"],
  ["feature-gates", "SidecarContainers=true, kube-nope=true"],
  ["feature-gates", "SidecarContainers=true"],
  ["feature-gates", "SidecarContainers=false"],
  ["feature-gates", "ImageVolume"],
])("--%s=%s gets kube-apiserver's verdict", async ([flag, value]) => {
  // With --version, it reads its flags and exits.
  const { code } = await run("kube-apiserver", [`--${flag}=${value}`, "--version"]);
  expect(apiServerErrors({ [flag]: value }).length > 0).toBe(code !== 0);
});
