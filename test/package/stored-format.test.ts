// A state that an earlier release wrote must go on working. If these tests fail, mend the code and not the fixture.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { during, simulate } from "../support/e2e";
import { Stack } from "../support/pulumi";
import { scratch } from "../support/run";
import { addressesOf, FIXTURE, NAMES, OS_VERSION, PASSPHRASE, PROGRAM, record } from "./stored-stack";

const PREFIX = "pulumi-nodejs:dynamic/talos:";
let fixture, stack, simulator;

const importState = (text) => stack.must(["stack", "import", "--file", path.join(scratch({ state: text }), "state")]);
const revealed = async () => (await stack.pulumi(["stack", "export", "--show-secrets"])).stdout;

beforeAll(async () => {
  if (import.meta.env.MODE === "record") await record();
  const text = fs.readFileSync(FIXTURE, "utf8");
  fixture = JSON.parse(text).deployment;
  stack = await Stack.create(PROGRAM, {}, { passphrase: PASSPHRASE });
  fs.writeFileSync(
    path.join(stack.folder, "Pulumi.test.yaml"),
    `encryptionsalt: ${fixture.secrets_providers.state.salt}\n`,
  );
  await importState(text);

  const { configs, addresses } = await stack.outputs();
  const nodes = NAMES.map((name) => ({ config: configs[name], bootstrapped: name === "cp-1" }));
  simulator = await simulate({ nodes, osVersion: OS_VERSION, kubernetes: true });
  const current = await addressesOf(simulator);
  await simulator.settled();

  // Some addresses are inside secrets, so the copy is rewritten in the clear. The import encrypts it again.
  const hostsOf = ({ nodes, kubernetes }) => [...nodes, new URL(kubernetes).host];
  const moves = new Map(hostsOf(addresses).map((old, index) => [old, hostsOf(current)[index]]));
  await importState((await revealed()).replace(/127\.0\.0\.1:\d+/g, (old) => moves.get(old) ?? old));
  stack.set(current);
});

test("the fixture holds each kind of resource: else add it to the program, and run `npm run record-state`", () => {
  const table = /^const lifecycles = \{$(.*?)^\};$/ms.exec(fs.readFileSync("provider/resources/index.ts", "utf8"))[1];
  const kinds = [...table.matchAll(/^ {2}(\w+):/gm)].map(([, kind]) => PREFIX + kind);
  const stored = fixture.resources.map(({ type }) => type).filter((type) => type.startsWith(PREFIX));
  expect([...new Set(stored)].sort()).toEqual(kinds.sort());
});

test("its secrets are encrypted, and its certificates last ten years", () => {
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

test("a preview finds no change", async () => {
  expect(await stack.previewsNoChange()).not.toContain("Diagnostics");
});

test("a refresh knows each machine by its config, and changes none", async () => {
  const before = await stack.resources("ConfigApply");
  const { output, events } = await during(simulator, () => stack.refresh());
  expect(output).not.toContain("warning");
  expect(events.filter(({ type }) => ["apply", "reboot", "upgrade", "reset"].includes(type))).toEqual([]);
  const digests = (resources) => resources.map(({ outputs: { name, digest, lost } }) => ({ name, digest, lost }));
  expect(digests(await stack.resources("ConfigApply"))).toEqual(digests(before));

  // This API server is a new one, so its Node is too. CloudNodes can only have seen that through its stored kubeconfig.
  const { steps } = JSON.parse((await stack.pulumi(["preview", "--json"])).stdout);
  const changes = steps.filter(({ op }) => op !== "same").map(({ op, urn }) => [op, urn.split("::").at(-1)]);
  expect(changes).toEqual([["update", "cloud"]]);
});

test("destroy resets the Cluster's machines with the stored keys, and leaves the other alone", async () => {
  const [cp, worker] = simulator.addresses;
  expect((await during(simulator, () => stack.destroy())).nodes("reset")).toEqual([worker, cp]);
  expect((await stack.state()).deployment.resources ?? []).toEqual([]);
});
