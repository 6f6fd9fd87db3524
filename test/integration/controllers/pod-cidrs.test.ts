import net from "node:net";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatRange, parseRanges } from "../../../provider/controllers/decisions/ip";
import { cidrPatch, CLAIM_ANNOTATION, planPodCidrs } from "../../../provider/controllers/decisions/pod-cidrs";
import { cloudPool, clusterPools, poolsOf, publicNetworks } from "../../../provider/controllers/decisions/pools";
import { nodeOf } from "./objects";

const poolsFor = (cidrs, sizes = {}) => clusterPools(parseRanges(cidrs), sizes);
const holder = (...podCIDRs) => nodeOf("old", { spec: { podCIDRs } });

function plan(nodes, pools, reserved = []) {
  const requests = nodes.filter((node) => !node.spec.podCIDRs).map((node) => ({ node, pools }));
  return planPodCidrs(nodes, requests, parseRanges(reserved));
}
const summary = (steps) => steps.map(({ action, cidrs }) => [action, ...(cidrs ?? [])].join(" "));

function claimant(name, claim) {
  const node = nodeOf(name);
  node.metadata.annotations[CLAIM_ANNOTATION] = claim;
  return node;
}

test("blocks come in the pools' order, around services and blocks of any size", () => {
  const nodes = [holder("fd00::/79", "10.0.0.128/25"), holder("10.0.2.0/23"), nodeOf("a"), nodeOf("b")];
  expect(summary(plan(nodes, poolsFor(["fd00::/64", "10.0.0.9/16"]), ["10.0.4.0/22"]))).toEqual([
    "claim fd00::2:0:0:0/80 10.0.1.0/24",
    "claim fd00::3:0:0:0/80 10.0.8.0/24",
  ]);
});

test("a pool at the end of the address space is exhausted, not wrapped around", () => {
  const steps = plan([nodeOf("a"), nodeOf("b")], poolsFor(["255.255.255.0/24"]));
  expect(summary(steps)).toEqual(["claim 255.255.255.0/24", "exhausted"]);
});

test.each([
  ["without a rival is assigned", "10.0.5.0/24@1", "assign 10.0.5.0/24"],
  ["of a taken block is replaced", "10.0.0.0/24@1", "claim 10.0.1.0/24"],
  ["outside the pool is replaced", "10.9.0.0/24@1", "claim 10.0.1.0/24"],
  ["that is no CIDR is replaced", "nonsense", "claim 10.0.1.0/24"],
  ["of the whole pool is released", "10.0.0.0/8@1", "release"],
])("a claim %s", (_, claim, step) => {
  expect(summary(plan([holder("10.0.0.0/24"), claimant("a", claim)], poolsFor(["10.0.0.0/16"])))).toEqual([step]);
});

test("no blocks overlap, whatever the writers, the age of their views and the order in which writes land", () => {
  const writers = [24, 24, 23].map((size) => poolsFor(["10.0.0.0/21"], { nodeCidrMaskSize: size }));
  const event = fc.record({
    kind: fc.constantFrom("plan", "plan", "land", "land", "land", "land", "register"),
    a: fc.nat(),
    b: fc.nat(3),
  });
  let assigned = 0;
  const property = fc.property(fc.array(event, { minLength: 100, maxLength: 200 }), (events) => {
    let version = 0;
    const stamped = (node, uid = node.metadata.uid) => ({
      ...node,
      metadata: { ...node.metadata, uid, resourceVersion: String(++version) },
    });
    const history = [["a", "b", "c", "d"].map((name) => stamped(nodeOf(name), name))];
    const inFlight = [];
    const commit = (old, next) => history.push(history.at(-1).map((node) => (node === old ? next : node)));

    for (const { kind, a, b } of events) {
      const now = history.at(-1);
      if (kind === "plan") {
        inFlight.push(...plan(history.at(-1 - Math.min(b, history.length - 1)), writers[a % writers.length]));
      } else if (kind === "register") {
        commit(now[b], stamped(nodeOf(now[b].metadata.name), `new-${version}`));
      } else if (inFlight.length > 0) {
        const [step] = inFlight.splice(a % inFlight.length, 1);
        const current = now.find(({ metadata }) => metadata.uid === step.node.metadata.uid);
        const patch = current && cidrPatch(step, current);
        if (!patch) continue;
        const annotations = { [CLAIM_ANNOTATION]: patch.metadata.annotations[CLAIM_ANNOTATION] ?? undefined };
        commit(current, stamped({ metadata: { ...current.metadata, annotations }, spec: patch.spec ?? {} }));
        if (patch.spec) assigned++;
      }
      const blocks = history.at(-1).flatMap(({ spec }) => spec.podCIDR?.split("/").join(" ") ?? []);
      blocks.forEach((block, index) => {
        const [address, prefix] = block.split(" ");
        const list = new net.BlockList();
        list.addSubnet(address, Number(prefix));
        if (blocks.some((other, at) => at !== index && list.check(other.split(" ")[0]))) throw new Error(`${blocks}`);
      });
    }
  });
  fc.assert(property, { numRuns: 200 });
  expect(assigned).toBeGreaterThan(500);
});

test.each([
  [["10.0.0.0/16", "10.1.0.0/16"], {}, "one of each IP family"],
  [["10.0.0.0/25"], {}, "must be 25 to 32, not 24"],
  [["fd00::/56"], {}, "must be 56 to 72, not 80"],
  [["10.0.0.0/16", "fd00::/64"], { nodeCidrMaskSize: 24 }, "is for a single stack"],
  [["10.0.0.0/16"], { nodeCidrMaskSizeIpv6: 80 }, "no IPv6 pod range"],
])("the pools %j with %j are refused", (cidrs, sizes, message) => {
  expect(() => poolsFor(cidrs, sizes)).toThrow(message);
});

describe("the cloud allocator", () => {
  const poolFor = (prefixes, known = [], node = nodeOf("n")) => {
    const links = prefixes.map((address) => ({ address, linkName: "eth0", flags: [] }));
    const pool = cloudPool(publicNetworks(node, links), known);
    return pool && `${formatRange(pool.range)} by ${pool.maskSize}`;
  };

  test.each([
    [48, "2001:db8:0:5::/64 by 80"],
    [64, "2001:db8:0:5::/64 by 80"],
    [99, "2001:db8:0:5::/99 by 115"],
    [100, "2001:db8:0:5::/100 by 108"],
    [106, "2001:db8:0:5::/106 by 110"],
    [112, "2001:db8:0:5::/112 by 114"],
    [119, "2001:db8:0:5::/119 by 120"],
    [123, "2001:db8:0:5::/123 by 123"],
    [128, undefined],
  ])("a /%d gives the pool %s", (prefix, pool) => expect(poolFor([`2001:db8:0:5::1/${prefix}`])).toBe(pool));

  test("a network too small for pods is an error, and a private one leaves the cluster's pool", () => {
    expect(() => poolFor(["2001:db8::1/124"])).toThrow("2001:db8::/124 is too small");
    expect(poolFor(["fd00::1/64", "203.0.113.1/24"])).toBeUndefined();
  });

  test("a known public pool around the address is shared", () => {
    expect(poolFor(["2001:db8::7/128"], poolsOf(parseRanges(["2001:db8::/64"])))).toBe("2001:db8::/64 by 80");
  });

  test("the Node's own public address picks among the machine's networks", () => {
    const node = nodeOf("n", { addresses: ["ExternalIP 2001:db8:2::1"] });
    expect(poolFor(["2001:db8:1::1/64", "2001:db8:2::1/64"], [], node)).toBe("2001:db8:2::/64 by 80");
  });
});
