import { describe, expect, test } from "vitest";
import { addressPatch, identityPatch, profileOf } from "../../../provider/controllers/decisions/initialise";
import { isEvictedSpot } from "../../../provider/controllers/decisions/lifecycle";
import { NOT_READY, UNINITIALIZED, nodeOf } from "./objects";

const BLANK = { hostname: "", region: "", zone: "", instanceType: "", instanceId: "", providerId: "" };
const link = (address, linkName = "eth0", ...flags) => ({ address, linkName, flags });
const fresh = nodeOf("n1", { ip: "10.0.0.1", taints: [UNINITIALIZED] });

function profile({ links = [], system, ...metadata } = {}, config = {}, node = fresh) {
  const full = { ...BLANK, platform: "metal", spot: false, internalDns: "", externalDns: "", tags: {}, ...metadata };
  return profileOf(node, { ip: "10.0.0.1", metadata: full, system, links }, config);
}
const addressesOf = (...args) => profile(...args).addresses.map(({ type, address }) => `${type} ${address}`);

describe("the provider ID", () => {
  test("is made of platform and address when the platform has none", () => {
    expect(profile().providerID).toBe("talos://metal/10.0.0.1");
  });

  test("has Azure's resource group in lower case, and nothing else", () => {
    const id = (group) => `azure:///subscriptions/S/resourceGroups/${group}/providers/Microsoft.Compute/vms/Prod`;
    expect(profile({ platform: "azure", providerId: id("Prod") }).providerID).toBe(id("prod"));
  });

  test("is kept when the Node has one", () => {
    const node = nodeOf("n1", { ip: "10.0.0.1", taints: [UNINITIALIZED], spec: { providerID: "own://1" } });
    expect(identityPatch(node, profile()).spec.providerID).toBe("own://1");
  });
});

describe("addresses", () => {
  const links = [
    link("10.0.0.1/24"),
    link("172.16.0.1/12"),
    link("169.254.1.1/16"),
    link("fd00::1/64"),
    link("203.0.113.9/32", "dummy0"),
    link("2001:db8:f::1/64", "kubespan", "permanent"),
    link("203.0.113.1/24"),
    link("2001:db8::aaaa/64", "eth0", "temporary"),
    link("2001:db8::1/64", "eth0", "permanent"),
    link("198.51.100.1/32", "external"),
  ];

  test("on metal, the first public one of each family is external, a permanent IPv6 one first", () => {
    expect(addressesOf({ links, hostname: "n1.example.com" })).toEqual([
      "InternalIP 10.0.0.1",
      "ExternalIP 203.0.113.1",
      "ExternalIP 2001:db8::1",
      "Hostname n1",
      "InternalDNS n1.example.com",
    ]);
  });

  test("on a cloud, only the external link counts, unless a transformation asks for discovery", () => {
    const external = (config) => addressesOf({ links, platform: "aws" }, config).filter((a) => a.startsWith("Ext"));
    expect(external({})).toEqual(["ExternalIP 198.51.100.1"]);
    expect(external({ transformations: [{ features: { publicIPDiscovery: true } }] })).toEqual([
      "ExternalIP 198.51.100.1",
      "ExternalIP 2001:db8::1",
    ]);
  });

  test("a node IP is never external, in any spelling, and IPv6 can go first", () => {
    const node = nodeOf("n1", { ip: "203.0.113.1, 2001:DB8:0::1" });
    expect(addressesOf({ links: links.slice(6, 9) }, { global: { preferIPv6: true } }, node)).toEqual([
      "InternalIP 2001:db8::1",
      "InternalIP 203.0.113.1",
      "ExternalIP 2001:db8::aaaa",
      "Hostname n1",
    ]);
  });
});

describe("transformations", () => {
  const machine = { hostname: "web-7", zone: "a", instanceId: "12", system: { uuid: "u-1" } };
  const selected = (...terms) => {
    const nodeSelector = terms.map((all) => ({
      matchExpressions: all.map(([key, operator, ...values]) => ({ key, operator, values })),
    }));
    return "hit" in profile(machine, { transformations: [{ nodeSelector, labels: { hit: "" } }] }).labels;
  };

  test.each([
    [["PLATFORM", "In", "aws", "metal"], true],
    [["zone", "NotIn", "a"], false],
    [["region", "NotIn", "a"], false],
    [["region", "DoesNotExist"], true],
    [["spot", "In", "false"], true],
    [["zone", "Exists"], true],
    [["instanceID", "Gt", "9"], true],
    [["instanceID", "Lt", "12"], false],
    [["hostname", "Regexp", "^web-[[:digit:]]+\\z"], true],
  ])("the expression %j is %s", (expression, expected) => expect(selected([expression])).toBe(expected));

  test("terms are alternatives, and a term's expressions must all hold", () => {
    const [yes, no] = [
      ["zone", "Exists"],
      ["region", "Exists"],
    ];
    expect([selected(), selected([]), selected([yes, no]), selected([no], [yes])]).toEqual([true, false, false, true]);
  });

  test("a later rule wins, all see the original metadata, and hostname and platform stay", () => {
    const transformations = [
      { platformMetadata: { Zone: "b", providerid: " x://{{ .UUID }} ", Platform: "gcp", Spot: "true" } },
      { labels: { role: "first" }, taints: { t: "{{ .Zone }}:NoExecute" } },
      { labels: { role: "{{ .Zone }}" }, annotations: { id: "{{ .ProviderID }}" } },
    ];
    expect(profile(machine, { transformations })).toMatchObject({
      providerID: "x://u-1",
      topology: { "topology.kubernetes.io/zone": "b" },
      labels: {
        role: "a",
        "node.cloudprovider.kubernetes.io/platform": "metal",
        "node.cloudprovider.kubernetes.io/lifecycle": "spot",
      },
      annotations: { id: "talos://metal/10.0.0.1" },
      taints: [{ key: "t", value: "a", effect: "NoExecute" }],
    });
  });

  test("a value that Kubernetes would refuse names its rule", () => {
    expect(() => profile(machine, { transformations: [{}, { labels: { id: "{{ .ProviderID }}" } }] })).toThrow(
      'transformations[1].labels.id: "talos://metal/10.0.0.1" is no label value',
    );
  });
});

test("an initialised Node gets labels and addresses, but no taints or topology, and no write when current", () => {
  const wanted = profile({ zone: "a" }, { transformations: [{ taints: { t: "NoSchedule" } }] });
  const node = nodeOf("n1", { ip: "10.0.0.1" });
  expect(identityPatch(node, wanted)).toEqual({ metadata: { labels: wanted.labels, annotations: {} } });
  const current = nodeOf("n1", { ip: "10.0.0.1", labels: wanted.labels, addresses: wanted.addresses });
  expect([identityPatch(current, wanted), addressPatch(current, wanted)]).toEqual([undefined, undefined]);
});

describe("node lifecycle", () => {
  const labels = (platform, lifecycle) => ({
    "node.cloudprovider.kubernetes.io/platform": platform,
    "node.cloudprovider.kubernetes.io/lifecycle": lifecycle,
  });
  const evicted = { labels: labels("gcp", "spot"), taints: [NOT_READY], spec: { providerID: "gce://x" } };
  const verdict = (fields, ageSeconds = 30) => {
    const node = nodeOf("n1", { ...evicted, ...fields });
    node.metadata.creationTimestamp = new Date(0).toISOString();
    return isEvictedSpot(node, new Date(ageSeconds * 1000));
  };

  test("a GCP spot Node that is not ready goes, once it is 30 seconds old", () => {
    expect([verdict({}), verdict({}, 29)]).toEqual([true, false]);
  });

  test.each([
    ["on another platform", { labels: labels("aws", "spot") }],
    ["that is not spot", { labels: labels("gcp", undefined) }],
    ["without a provider ID", { spec: {} }],
    ["that is not initialised", { taints: [NOT_READY, UNINITIALIZED] }],
    ["that only may not be scheduled on", { taints: [{ ...NOT_READY, effect: "NoSchedule" }] }],
    ["that is ready again", { ready: true }],
  ])("a Node %s stays", (_, fields) => expect(verdict(fields)).toBe(false));
});
