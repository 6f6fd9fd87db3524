// One control plane and one worker through their whole life, with the real engine. Each test builds on the last.
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { documentsOf, during, expectNoLeak, secretsIn, simulate, talosctlFor } from "../support/e2e";
import { Stack } from "../support/pulumi";

const PROGRAM = `
const secrets = new talos.ClusterSecrets("prod", { talosVersion: settings.secretsVersion });
// Unknown in a first preview, as a new VM's address is.
const later = (value) => secrets.id.apply(() => value);
const node = (name, machineType, where) => {
  const configuration = new talos.MachineConfiguration(name, {
    secrets, machineType, hostname: name, clusterName: "prod", clusterEndpoint: "https://127.0.0.1:6443",
    talosVersion: "v1.12", kubernetesVersion: "1.34.1",
    patches: [
      { machine: { sysctls: { "vm.swappiness": settings.swappiness }, nodeLabels: { rack: later("r7") } } },
      { machine: { nodeAnnotations: { token: pulumi.secret(settings.token), owner: "platform" } } },
      { machine: { pods: [{ metadata: { name: "agent" }, spec: { args: ["--verbose", pulumi.secret("--key=" + settings.key)] } }] } },
      pulumi.secret("machine:\\n  kubelet:\\n    extraArgs:\\n      provider-id: " + settings.inText + "\\n"),
      ...(name === "cp-1" ? settings.patches : []),
    ],
  });
  exports[name] = configuration.text;
  exports[name + "-resources"] = [configuration, new talos.ConfigApply(name, { secrets, configuration, ...where })];
};
node("cp-1", "controlplane", { node: later(settings.cp) });
node("worker-1", "worker", { node: settings.worker, endpoint: settings.cp });
exports.talosconfig = new talos.Talosconfig("admin", { secrets, clusterName: "prod", endpoints: settings.endpoints }).text;
exports.secrets = secrets.text;
`;

const SECRETS = [
  "tok-5f1d0c77aa",
  "tok-9b2e61c4d8",
  "key-03c9ab7e51",
  "txt-77d1e0b2f9",
  "pw-4e8a1f60c3",
  "drift-61ab90e4f7",
];
const manifest = (replicas) => ({
  cluster: {
    inlineManifests: [
      {
        name: "app",
        contents: `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: app }\n${"# filler\n".repeat(20)}replicas: ${replicas}\n`,
      },
    ],
  },
});
const count = (text, part) => text.split(part).length - 1;

describe("a control plane and a worker", () => {
  let simulator, stack, cp, worker, outputs;

  beforeAll(async () => {
    simulator = await simulate({ nodes: 2, osVersion: "v1.12.6" });
    [cp, worker] = simulator.addresses;
    const [token, , key, inText, password] = SECRETS;
    const registries = {
      machine: { registries: { config: { "r.example.com": { auth: { username: "u", password } } } } },
    };
    const settings = { secretsVersion: "v1.12", swappiness: "10", patches: [manifest(1), registries], endpoints: [cp] };
    stack = await Stack.create(PROGRAM, { ...settings, cp, worker, token, key, inText });
  });

  test("the first preview shows all that is known, marks the rest, and contacts no machine", async () => {
    const { output, events } = await during(simulator, () => stack.preview());
    expect(output).toMatch(/vm\.swappiness.*"10"/);
    expect(output).toMatch(/rack.*\[unknown\]/);
    expect(output).toMatch(/token.*\[secret\]/);
    expect(output).toContain("platform");
    expect(events).toEqual([]);
  });

  test("a bad patch fails even the first preview, with its name, line, path and fix", async () => {
    const { patches } = stack.settings;
    const output = await stack.set({ patches: ["machine:\n  certSans: [a]\n"] }).previewFails();
    expect(output).toMatch(/patches\[4\], line 2.*machine\.certSans.*certSANs/);
    expect(output).not.toMatch(/^\s+at /m);
    stack.set({ patches });
  });

  test("up configures both, and talosctl reads the config back with our talosconfig", async () => {
    await stack.up();
    outputs = await stack.outputs();
    expect(await talosctlFor(outputs.talosconfig, cp).config()).toBe(outputs["cp-1"]);
    expect(await talosctlFor(outputs.talosconfig, worker).config()).toBe(outputs["worker-1"]);
    expect(documentsOf(outputs["worker-1"])[0].machine.ca.key).toBe("");
    expect(simulator.find({ type: "apply" }).map(({ insecure }) => insecure)).toEqual([true, true]);
  });

  test("then a preview and a refresh find no change", async () => {
    expect(await stack.previewsNoChange()).not.toContain("Diagnostics");
    await stack.refresh("--expect-no-changes");
  });

  test("a preview prints only the changed fields, once for each node", async () => {
    const patches = [manifest(2), stack.settings.patches[1]];
    const output = await stack.set({ swappiness: "1", token: SECRETS[1], patches }).preview();
    expect(count(output, '~ machine.sysctls["vm.swappiness"]: "10" => "1"')).toBe(2);
    expect(output).toMatch(/~ machine\.nodeAnnotations\.token: \[secret\] => \[secret\].*changed/);
    expect(output).toMatch(/- replicas: 1\n\s+\+ replicas: 2/);
    expect(count(output, "# filler")).toBeLessThan(5);
    expect(output.split("Outputs:")[0]).not.toMatch(/platform|clusterName/);
    await stack.preview("--diff");
    await stack.preview("--json");
  });

  test("up sends the change over mutual TLS, without a reboot", async () => {
    const { events, nodes } = await during(simulator, () => stack.must(["up", "--yes"]));
    expect(nodes("apply").sort()).toEqual([cp, worker].sort());
    expect(events.filter(({ type, insecure }) => insecure || type === "reboot")).toEqual([]);
    const [config] = documentsOf(await talosctlFor(outputs.talosconfig, worker).config());
    expect(config.machine.sysctls).toEqual({ "vm.swappiness": "1" });
  });

  test("after a refresh the preview names each drifted field, with secrets masked, and up mends them", async () => {
    const talosctl = talosctlFor(outputs.talosconfig, cp);
    const drift = {
      machine: {
        sysctls: { "vm.swappiness": "60" },
        nodeAnnotations: { token: SECRETS[5] },
        nodeLabels: { copy: SECRETS[1] },
      },
    };
    await talosctl("patch", "mc", "--patch", JSON.stringify(drift));
    await stack.refresh("--diff");
    const output = await stack.preview();
    expect(output).toContain('~ machine.sysctls["vm.swappiness"]: "60" => "1"');
    expect(output).toContain("~ machine.nodeAnnotations.token: [secret] => [secret]");
    expect(output).toContain("- machine.nodeLabels.copy: [secret]");
    expect((await during(simulator, () => stack.up())).nodes("apply")).toEqual([cp]);
    expect(await talosctl.config()).toBe((await stack.outputs())["cp-1"]);
  });

  test("an unreachable node stays in the state through a refresh", async () => {
    simulator.nodes[1].inject({ unreachable: "reset" });
    expect(await stack.refresh("--expect-no-changes")).toMatch(/worker-1.*could not be read/);
    expect(await stack.resources("ConfigApply")).toHaveLength(2);
    simulator.nodes[1].heal();
  });

  test("a new talosVersion makes no new secrets, and new endpoints no new certificate", async () => {
    const { events } = await during(simulator, () =>
      stack.set({ secretsVersion: "v1.14", endpoints: [cp, worker] }).up(),
    );
    const after = await stack.outputs();
    expect(after.secrets).toBe(outputs.secrets);
    const [old, next] = [outputs, after].map(({ talosconfig }) => parse(talosconfig).contexts.prod);
    expect(next).toEqual({ ...old, endpoints: [cp, worker] });
    expect(events).toEqual([]);
  });

  test("destroy leaves the nodes alone, and no secret ever reached the output or the state", async () => {
    await stack.state();
    expect((await during(simulator, () => stack.destroy())).events).toEqual([]);
    expect(await talosctlFor(outputs.talosconfig, cp)("version")).toContain("v1.12.6");
    await expectNoLeak(stack, [
      ...SECRETS,
      ...secretsIn(outputs.secrets),
      parse(outputs.talosconfig).contexts.prod.key,
    ]);
  });
});
