// A state that an earlier release wrote must go on working. If these tests fail, mend the code and not the fixture.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { during, simulate } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { scratch } from "../support/run";
import { addressesOf, FIXTURES, NAMES, OS_VERSION, PASSPHRASE, PROGRAM, record } from "./stored-stack";

const PREFIX = "pulumi-nodejs:dynamic/talos:";
/** An output that becomes a secret keeps its value. */
const opened = (_key, value) => (value?.plaintext ? JSON.parse(value.plaintext) : value);
const deploymentIn = (file) => JSON.parse(fs.readFileSync(file, "utf8")).deployment;

test("the newest fixture holds each kind of resource: else add it to the program, and run `npm run record-state`", async () => {
  if (import.meta.env.MODE === "record") await record();
  const table = /^const lifecycles = \{$(.*?)^\} satisfies/ms.exec(
    fs.readFileSync("provider/resources/index.ts", "utf8"),
  )[1];
  const kinds = [...table.matchAll(/^ {2}(\w+):/gm)].map(([, kind]) => PREFIX + kind);
  const stored = deploymentIn(FIXTURES.at(-1))
    .resources.map(({ type }) => type)
    .filter((type) => type.startsWith(PREFIX));
  expect([...new Set(stored)].sort()).toEqual(kinds.sort());
});

describe.each(FIXTURES.map((file, index) => [index + 1, file]))("state of format %i", (format, file) => {
  let fixture, stack, simulator;
  const importState = (text) => stack.must(["stack", "import", "--file", path.join(scratch({ state: text }), "state")]);
  const revealed = async () => (await stack.pulumi(["stack", "export", "--show-secrets"])).stdout;
  const outputsByUrn = async () =>
    Object.fromEntries(
      JSON.parse(await revealed(), opened).deployment.resources.map(({ urn, outputs }) => [urn, outputs]),
    );

  beforeAll(async () => {
    fixture = deploymentIn(file);
    stack = await Stack.create(PROGRAM, {}, { passphrase: PASSPHRASE });
    fs.writeFileSync(
      path.join(stack.folder, "Pulumi.test.yaml"),
      `encryptionsalt: ${fixture.secrets_providers.state.salt}\n`,
    );
    await importState(fs.readFileSync(file, "utf8"));

    const { configs, addresses } = await stack.outputs();
    const nodes = NAMES.map((name) => ({ config: configs[name], bootstrapped: name === "cp-1" }));
    simulator = await simulate({ nodes, osVersion: OS_VERSION, kubernetes: true });
    const current = await addressesOf(simulator);
    await simulator.settled();

    // Some addresses are inside secrets, so the copy is rewritten in the clear. The import encrypts it again.
    const hostsOf = ({ nodes, kubernetes }) => [...nodes, new URL(kubernetes).host];
    const moves = new Map(hostsOf(addresses).map((old, index) => [old, hostsOf(current)[index]]));
    await importState((await revealed()).replace(/127\.0\.0\.1:\d+/g, (old) => moves.get(old) ?? old));
    stack.set({ ...addresses, ...current });
  });

  test("has its secrets encrypted, and certificates that last ten years", () => {
    const text = JSON.stringify(fixture);
    expect(text).toContain('"ciphertext"');
    // As PEM, and as PEM in base64.
    expect(text).not.toMatch(/"plaintext"|PRIVATE KEY|UFJJVkFURSBLRVk|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW/);
    const expiries = fixture.resources.flatMap(({ outputs }) => outputs?.expiresAt ?? []);
    const years = expiries.map((time) =>
      Math.round((Date.parse(time) - Date.parse(fixture.manifest.time)) / 365 / 86_400_000),
    );
    expect(years).toEqual([10, 10, 10, 10]);
  });

  test("has a first up that changes no machine and no output", async () => {
    const [before, outputs] = [await outputsByUrn(), await stack.outputs()];
    const writes = [];
    const off = simulator.intercept(({ call, writes: isWrite }) => void (isWrite && writes.push(call)));
    expect(await stack.must(["up", "--yes"])).not.toContain("warning");
    off();
    expect(await stack.outputs()).toEqual(outputs);
    // These machines are new ones with the recorded configs, so they lack the marks that format 2 expects.
    expect([...new Set(writes)]).toEqual(format === 1 ? [] : ["MetaWrite"]);
    if (format === 1) expect(await outputsByUrn()).toMatchObject(before);
    await stack.previewsNoChange();
  });

  test("has a refresh that knows each machine by its config, and changes none", async () => {
    const before = await stack.resources("ConfigApply");
    const { output, events } = await during(simulator, () => stack.refresh());
    expect(output).not.toContain("warning");
    expect(events.filter(({ type }) => ["apply", "reboot", "upgrade", "reset"].includes(type))).toEqual([]);
    const digests = (resources) => resources.map(({ outputs: { name, digest, lost } }) => [name, digest, lost]).sort();
    expect(digests(await stack.resources("ConfigApply"))).toEqual(digests(before));

    // This API server is a new one, so its Node is too. CloudNodes can only have seen that through its stored kubeconfig.
    const { steps } = JSON.parse((await stack.pulumi(["preview", "--json"])).stdout);
    const changes = steps.filter(({ op }) => op !== "same").map(({ op, urn }) => [op, urn.split("::").at(-1)]);
    expect(changes).toEqual([["update", "cloud"]]);
  });

  test("has a destroy that resets the Cluster's machines with the stored keys, and leaves the other alone", async () => {
    const [cp, worker] = simulator.addresses;
    expect((await during(simulator, () => stack.destroy())).nodes("reset")).toEqual([worker, cp]);
    expect((await stack.state()).deployment.resources ?? []).toEqual([]);
    await simulator.stop();
  });
});
