// What the manual promises of object patches, checked against the built declarations wherever a program gives one.
import { beforeAll, describe, expect, test } from "vitest";
import { compile } from "./support";

const PREAMBLE = `
import * as pulumi from "@pulumi/pulumi";
import * as talos from "pulumi-talos-fleet";
declare const secrets: talos.ClusterSecrets;
declare const text: pulumi.Output<string>, count: pulumi.Output<number>, flag: pulumi.Output<boolean>;
declare const texts: pulumi.Output<string[]>, labels: pulumi.Output<Record<string, string>>;
const common = { secrets, clusterName: text, clusterEndpoint: text, talosVersion: text, kubernetesVersion: text };
`;

const cluster = (fields) => `new talos.Cluster("a", { ...common, ${fields} });`;
const PLACES = {
  MachineConfiguration: (patch) =>
    `new talos.MachineConfiguration("a", { ...common, machineType: "worker", patches: [${patch}] });`,
  "a Cluster's layer": (patch) => cluster(`nodes: {}, base: { patches: [${patch}] }`),
  "a Cluster's node": (patch) => cluster(`nodes: { a: { node: text, patches: [${patch}] } }`),
};

const document = (kind, fields) => `{ apiVersion: "v1alpha1", kind: "${kind}", ${fields} }`;

const SOUND = [
  document("HostnameConfig", 'hostname: text, auto: "off"'),
  document("HostnameConfig", 'auto: pulumi.output("off" as const)'),
  document("LinkConfig", "name: text, mtu: count, up: flag, addresses: [{ address: text }]"),
  document("SysctlConfig", 'params: { "vm.swappiness": pulumi.secret("1"), other: Promise.resolve("2") }'),
  document("SysctlConfig", "params: labels"),
  document("LinkConfig", 'name: "eth0", $patch: "delete"'),
  "{ machine: { certSANs: texts, install: { wipe: flag }, files: [{ path: text, content: text, permissions: count }] } }",
  '{ machine: { certSANs: [text, "a"], kubelet: { extraConfig: { maxPods: count } } } }',
  '[{ op: "add", path: text, value: count }]',
  "text",
  "text.apply((hostname) => ({ machine: { network: { hostname } } }))",
  `text.apply((hostname) => (${document("HostnameConfig", "hostname")}) as const)`,
  'talos.patchFile("a.yaml")',
];

/** Each with a word that its error must name. */
const UNSOUND = [
  [document("HostnameConfig", "hostnme: text"), "hostnme"],
  [document("HostnameConfig", "params: {}"), "params"],
  [document("HostnameConfg", ""), "HostnameConfg"],
  [document("LinkConfig", 'name: "eth0", addresses: [{ adress: text }]'), "adress"],
  [document("LinkConfig", 'name: "eth0", mtu: flag'), "boolean"],
  [document("LinkConfig", "mtu: count"), "Property 'name' is missing"],
  ["{ machine: { certSans: texts } }", "certSans"],
  ["{ machine: { install: { dsk: text } } }", "dsk"],
];

const LAYERS = {
  sound: cluster("nodes: { a: { node: text, machine: { install: { disk: text }, certSANs: [text] } } }"),
  unsound: cluster("nodes: {}, worker: { machine: { install: { dsk: text } } }"),
};

const inVariable = (type, patch) => `const patches${type} = [${patch}]; ${PLACES.MachineConfiguration("...patches")}`;
const LINK = document("LinkConfig", 'name: "eth0", mtu: 9000');
const VARIABLES = {
  v1alpha1: inVariable("", "{ machine: { certSANs: texts } }, { debug: true }"),
  typed: inVariable(": talos.PatchInput[]", LINK),
  untyped: inVariable("", LINK),
};

let errorsOf;
beforeAll(() => {
  const patches = [...SOUND, ...UNSOUND.map(([patch]) => patch)];
  const statements = [
    ...Object.values(PLACES).flatMap((place) => patches.map(place)),
    ...Object.values(LAYERS),
    ...Object.values(VARIABLES),
  ];
  const errors = compile(statements.map((statement) => PREAMBLE + statement));
  errorsOf = (statement) => errors[statements.indexOf(statement)].map(({ message }) => message).join("\n");
});

describe.each(Object.entries(PLACES))("in %s", (_name, place) => {
  test.each(SOUND)("%s compiles", (patch) => expect(errorsOf(place(patch))).toBe(""));
  test.each(UNSOUND)("%s does not compile", (patch, word) => expect(errorsOf(place(patch))).toContain(word));
});

test("a layer's `machine` is typed as a patch is", () => {
  expect(errorsOf(LAYERS.sound)).toBe("");
  expect(errorsOf(LAYERS.unsound)).toContain("dsk");
});

test("documents in a variable without a type get advice, and no other kind is blamed", () => {
  expect([errorsOf(VARIABLES.v1alpha1), errorsOf(VARIABLES.typed)]).toEqual(["", ""]);
  expect(errorsOf(VARIABLES.untyped)).toContain("give the variable a type such as PatchInput[]");
  expect(errorsOf(VARIABLES.untyped)).not.toMatch(/InputsOf<\w+Config>/);
});
