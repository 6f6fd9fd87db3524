import { describe, expect, test } from "vitest";
import { readSettings } from "../../../provider/controllers/settings";
import { UNKNOWN } from "../../../provider/core/unknown";
import { talosFleet } from "../../support/run";
import { fileOf } from "./support";

const read = (options, runner = "with-talos") => readSettings(options, { runner });
const rule = (fields) => ({ cloudConfig: { transformations: [fields] } });
const selecting = (expression) => rule({ nodeSelector: [{ matchExpressions: [expression] }] });

test.each([
  [["*"], ["cloud-node", "cloud-node-lifecycle"]],
  [
    ["*", "-cloud-node-controller", "-route", "nodeipam"],
    ["node-ipam", "cloud-node-lifecycle"],
  ],
  [
    ["certificatesigningrequest-approving-controller", "node-ipam-controller"],
    ["node-ipam", "node-csr-approval"],
  ],
])("the list %j chooses %j", (controllers, chosen) => {
  expect(read({ controllers }).settings.controllers).toEqual(chosen);
});

test.each([
  [{ controllers: ["route"] }, "route and service controllers do nothing"],
  [{ controllers: ["cloud-node", "service-lb-controller"] }, "route and service controllers do nothing"],
  [{ controllers: ["cloud-nodes"] }, 'did you mean "cloud-node"?'],
  [{ controllers: ["-cloud-node"] }, "chooses no controller"],
  [{ controllers: ["node-ipam"], clusterCidr: ["10.0.0.0"] }, 'clusterCidr[0]: "10.0.0.0" is not a CIDR'],
  [{ controllers: ["node-ipam"], clusterCidr: ["10.0.0.0/25"] }, "must be 25 to 32, not 24"],
  [
    rule({ nodeSelectors: [] }),
    'transformations[0].nodeSelectors: there is no such key. Fix: did you mean "nodeSelector"',
  ],
  [rule({ labels: { "a/b/c": "" } }), "the key is not a name"],
  [rule({ labels: { a: "two words" } }), "is no label value"],
  [rule({ annotations: { a: "{{ .Zonee }}" } }), "transformations[0].annotations.a: there is no field .Zonee"],
  [rule({ taints: { a: "x:Never" } }), "with one of the effects"],
  [rule({ taints: { "node.kubernetes.io/not-ready": "NoExecute" } }), "Kubernetes itself manages this taint"],
  [selecting({ key: "zone", operator: "In" }), "In takes at least one value"],
  [selecting({ key: "zone", operator: "Regexp", values: ["("] }), "missing closing )"],
  [selecting({ key: "zone", operator: "Gt", values: ["a"] }), "is not a whole number"],
  [
    { cloudConfig: "global:\n  preferIPv6: maybe\n" },
    "cloudConfig, line 2, column 15: global.preferIPv6: must be true",
  ],
  [{ cloudConfig: "global: {}\n---\nglobal: {}\n" }, "one YAML document"],
])("%j is refused", (options, message) => expect(() => read(options)).toThrow(message));

test("a cloud config's scalars keep their spelling, and an empty one is fine", () => {
  const cloudConfig = "global:\ntransformations:\n- labels: {version: 1.10, role: , on: yes}\n";
  expect(read({ cloudConfig }).settings.config).toEqual({
    transformations: [{ labels: { version: "1.10", role: "", on: "yes" } }],
  });
  expect(read({ cloudConfig: "# nothing\n" }).settings.config).toEqual({});
});

test("what upstream ignores is a warning", () => {
  const cloudConfig = { global: { PreferIPv6: true }, transformations: [{ platformMetadata: { zoen: "a" } }] };
  expect(read({ cloudConfig, clusterCidr: ["10.0.0.0/8"] }).warnings.map(String)).toEqual([
    expect.stringContaining('did you mean "preferIPv6"'),
    expect.stringContaining('did you mean "Zone"'),
    "clusterCidr: has no effect without the controller node-ipam",
  ]);
});

test("the upstream manager may have the templates that we lack", () => {
  const options = rule({ annotations: { a: "{{ range .Tags }}{{ . }}{{ end }}" } });
  expect(() => read(options)).toThrow('"range" is not supported');
  expect(read(options, "upstream").settings.config).toEqual(options.cloudConfig);
});

test("any value may be unknown, and what is known is checked all the same", () => {
  const options = {
    controllers: ["node-ipam"],
    clusterCidr: ["10.0.0.0/25"],
    nodeCidrMaskSize: 26,
    cloudConfig: {
      global: { clusterName: "c" },
      transformations: [
        { nodeSelector: [{ matchExpressions: [{ key: "zone", operator: "In", values: ["a"] }] }], labels: { a: "b" } },
      ],
    },
  };
  const variants = (value) =>
    typeof value !== "object"
      ? [UNKNOWN]
      : [UNKNOWN].concat(
          Object.keys(value).flatMap((key) =>
            variants(value[key]).map((child) => Object.assign(structuredClone(value), { [key]: child })),
          ),
        );
  for (const variant of variants(options).slice(1)) expect(read(variant).warnings).toEqual([]);
  expect(() => read(rule({ labels: { a: UNKNOWN, b: "{{" } }))).toThrow("labels.b");
});

describe("the command refuses, before it connects", () => {
  test.each([
    [["--controllers=service"], "do nothing on Talos"],
    [["--controllers=cloud-node"], "--talosconfig: is needed for cloud-node"],
    [["--controllers=node-ipam", "--allocate-node-cidrs"], "or give --cluster-cidr"],
    [["--controllers=node-ipam", "--cluster-cidr=10.0.0.0/16"], "needs --allocate-node-cidrs"],
    [["--controllers=node-csr-approval", "--node-cidr-mask-size-ipv4=33"], "--node-cidr-mask-size-ipv4: must be"],
    [["--leader-elect-renew-deadline=1m"], "less than --leader-elect-lease-duration"],
    [["--timeout=soon"], "It is not a duration"],
    [["--talosconfig=absent"], "absent: cannot be read"],
  ])("%j", async (args, message) => {
    const { code, stderr } = await talosFleet(["controller", "--kubeconfig", fileOf("kubeconfig", ""), ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
