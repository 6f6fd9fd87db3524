import { beforeAll, describe, expect, test } from "vitest";
import { readView, viewOf } from "../../../provider/config/redact";
import { render } from "../../../provider/config/render";
import { UNKNOWN } from "../../../provider/core/unknown";
import { generateSecrets } from "../../../provider/pki";
import { refuseUnlessAllowed } from "../../../provider/plan/allow-changes";
import { breakingChanges } from "../../../provider/plan/breaking-changes";

let secrets, other;
beforeAll(async () => {
  [secrets, other] = await Promise.all([1, 2].map(() => generateSecrets({ talosVersion: "v1.3" })));
});

const configOf = (options) =>
  render({
    secrets,
    clusterName: "c",
    clusterEndpoint: "https://192.0.2.10:6443",
    machineType: "controlplane",
    kubernetesVersion: "1.34.1",
    osVersion: "v1.14",
    validate: false,
    ...options,
  }).config;

/** The changes that are found, which must be the same in the configs and in their views. */
function found(before, after, identity) {
  const [old, next] = [before, after].map(configOf);
  const masked = (config) => readView(viewOf(config, { hashKey: "key" }));
  const names = (comparison) => breakingChanges({ ...comparison, identity }).map(({ change }) => change);
  const exact = names({ before: old, after: next, masked: false });
  expect(names({ before: masked(old), after: masked(next), masked: true })).toEqual(exact);
  return exact;
}

const withCert = (name) => ({ secrets: { ...secrets, certs: { ...secrets.certs, [name]: other.certs[name] } } });
const key = (passphrase, slot = 0) => ({ slot, static: { passphrase } });
const volume = (kind, name, ...keys) => ({
  patches: [
    { apiVersion: "v1alpha1", kind, name, ...(keys.length > 0 && { encryption: { provider: "luks2", keys } }) },
  ],
});

describe.each(["v1.11", "v1.14"])("on the contract %s", (talosVersion) => {
  test.each([
    ["podSubnets", {}, () => ({ podSubnets: ["10.200.0.0/16"] })],
    ["serviceSubnets", {}, () => ({ serviceSubnets: ["10.96.0.0/12", "fd00::/108"] })],
    ["dnsDomain", {}, () => ({ dnsDomain: "other.local" })],
    ["clusterEndpoint", {}, () => ({ clusterEndpoint: "https://192.0.2.11:6443" })],
    ...["os", "etcd", "k8s", "k8saggregator", "k8sserviceaccount"].map((name) => [
      "certificateAuthorities",
      {},
      () => withCert(name),
    ]),
    ["certificateAuthorities", { machineType: "worker" }, () => ({ machineType: "worker", ...withCert("k8s") })],
    [
      "encryptionKeys",
      {},
      () => ({
        secrets: { ...secrets, secrets: { ...other.secrets, bootstraptoken: secrets.secrets.bootstraptoken } },
      }),
    ],
    ["nodeName", { hostname: "a" }, () => ({ hostname: "b" })],
    ["nodeName", { hostname: "a" }, () => ({})],
    ["volumeEncryption", {}, () => volume("VolumeConfig", "EPHEMERAL", key("first-passphrase"))],
    [
      "volumeEncryption",
      volume("UserVolumeConfig", "data", key("first-passphrase")),
      () => volume("UserVolumeConfig", "data"),
    ],
    [
      "volumeEncryption",
      volume("VolumeConfig", "STATE", key("first-passphrase")),
      () => volume("VolumeConfig", "STATE", key("other-passphrase")),
    ],
  ])("%s is found in case %#", (change, before, after) => {
    expect(found({ talosVersion, ...before }, { talosVersion, ...after() })).toEqual([change]);
  });

  test.each([
    ["a label", {}, { patches: [{ machine: { nodeAnnotations: { a: "b" } } }] }],
    ["a hostname's domain", { hostname: "a" }, { hostname: "A.example.com" }],
    ["a new encrypted volume", {}, volume("UserVolumeConfig", "data", key("first-passphrase"))],
    [
      "a second key",
      volume("VolumeConfig", "STATE", key("first-passphrase")),
      volume("VolumeConfig", "STATE", key("first-passphrase"), key("other-passphrase", 1)),
    ],
    [
      "a value that is still unknown",
      { hostname: "a" },
      { hostname: UNKNOWN, dnsDomain: UNKNOWN, clusterEndpoint: UNKNOWN },
    ],
  ])("%s is harmless", (_, before, after) => {
    expect(found({ talosVersion, ...before }, { talosVersion, ...after })).toEqual([]);
  });
});

test("a new contract moves the same settings to documents, which changes none of them", () => {
  for (const machineType of ["controlplane", "worker"]) {
    const same = { machineType, hostname: "a", podSubnets: ["10.200.0.0/16"] };
    expect(found({ ...same, talosVersion: "v1.11" }, { ...same, talosVersion: "v1.14" })).toEqual([]);
  }
});

test("a first static hostname is a new name, unless the machine has it already", () => {
  const [before, after] = [{ talosVersion: "v1.12" }, { talosVersion: "v1.12", hostname: "a" }];
  expect(found(before, after, { nodename: "talos-123" })).toEqual(["nodeName"]);
  expect(found(before, after, { nodename: "a" })).toEqual([]);
});

test("an encryption key under another name is found, and an added one is harmless", () => {
  const before = configOf({ talosVersion: "v1.14" });
  const withKeys = (edit) =>
    JSON.parse(JSON.stringify(before), (name, value) => (name === "secretbox" ? { keys: edit(value.keys) } : value));
  const changes = (after) => breakingChanges({ before, after, masked: false }).map(({ change }) => change);
  expect(changes(withKeys(([first]) => [{ ...first, name: "renamed" }]))).toEqual(["encryptionKeys"]);
  expect(changes(withKeys((keys) => [{ name: "new", secret: "c2VjcmV0" }, ...keys]))).toEqual([]);
});

test("the error's line keeps what is allowed already", () => {
  const objections = [
    { change: "dnsDomain", message: "a" },
    { change: "nodeName", message: "b" },
  ];
  expect(() => refuseUnlessAllowed(objections, ["nodeName"])).toThrow(
    'a. Fix: if you mean it, add allowChanges: ["nodeName", "dnsDomain"]',
  );
  expect(() => refuseUnlessAllowed(objections, ["nodeName", "dnsDomain"])).not.toThrow();
});
