import { expect, test } from "vitest";
import { EVENTUALLY } from "../../support/kubernetes";
import { nodeOf } from "../../integration/controllers/objects";
import { CSRS, NODES, useControllerCluster, USER } from "../../integration/controllers/support";

// Recent API servers refuse a foreign common name themselves. The controller must not rely on that.
const cluster = useControllerCluster({ nodeRestriction: false });
const ARGS = ["--controllers=node-csr-approval"];

const own = ["InternalIP 192.0.2.1", "ExternalIP 2001:db8::1", "Hostname own", "InternalDNS own.example.com"];
const other = ["InternalIP 192.0.2.2", "ExternalIP 2001:db8::2", "Hostname other", "InternalDNS db.example.com"];
const addNodes = () =>
  cluster.add(
    nodeOf("own", { ip: "192.0.2.11", addresses: own }),
    nodeOf("other", { ip: "192.0.2.12", addresses: other }),
  );

/** Makes each request as the Node `own`, runs the controller once, and compares the verdicts. */
async function expectVerdicts(cases) {
  const names = [];
  for (const [, , sans, options] of cases) names.push(await cluster.requestCertificate("own", sans, options));
  const { code, output } = await cluster.once(ARGS);
  expect(code, output).toBe(0);
  const verdicts = await Promise.all(names.map(cluster.verdictOn));
  expect(cases.map(([title], index) => [title, verdicts[index]])).toEqual(cases.map((each) => each.slice(0, 2)));
  return output;
}

test("a kubelet's own names and addresses are approved", async () => {
  await addNodes();
  const rsaUsages = { spec: { usages: ["key encipherment", "digital signature", "server auth"] } };
  await expectVerdicts([
    ["all of them", "Approved", ["dns:own", "dns:own.example.com", "ip:192.0.2.1", "ip:2001:db8::1"]],
    ["the provided address", "Approved", ["dns:own", "ip:192.0.2.11"]],
    ["an address alone", "Approved", ["ip:192.0.2.1"]],
    ["its domain name first, in capitals", "Approved", ["dns:OWN.example.com", "dns:own"]],
    ["with key encipherment", "Approved", ["dns:own"], rsaUsages],
  ]);
});

test("a request that can never be right is denied", async () => {
  await addNodes();
  const usages = (...list) => ({ spec: { usages: list } });
  const san = (x509) => new x509.SubjectAlternativeNameExtension([{ type: "dns", value: "other" }]);
  await expectVerdicts([
    ["another's common name", "Denied", ["dns:own"], { subject: "O=system:nodes, CN=system:node:other" }],
    ["all of another's", "Denied", ["dns:other", "ip:192.0.2.2"], { subject: "O=system:nodes, CN=system:node:other" }],
    [
      "two common names",
      "Denied",
      ["dns:own"],
      { subject: "O=system:nodes, CN=system:node:own, CN=system:node:other" },
    ],
    ["a second organization", "Denied", ["dns:own"], { subject: "O=system:nodes, O=admins, CN=system:node:own" }],
    ["a requester that is no node", "Denied", ["dns:own"], { groups: ["system:masters"] }],
    ["no name", "Denied", []],
    ["an email address", "Denied", ["dns:own", "email:a@example.com"]],
    ["a URI", "Denied", ["dns:own", "url:spiffe://other"]],
    ["a wildcard", "Denied", ["dns:own", "dns:*.example.com"]],
    ["the API's name", "Denied", ["dns:own", "dns:Kubernetes.default"]],
    ["a Service's name", "Denied", ["dns:own", "dns:webhook.tools.svc"]],
    ["client auth", "Denied", ["dns:own"], usages("digital signature", "server auth", "client auth")],
    ["no server auth", "Denied", ["dns:own"], usages("digital signature")],
    ["a CA", "Denied", ["dns:own"], { extensions: (x509) => [new x509.BasicConstraintsExtension(true)] }],
    [
      "two lists of extensions",
      "Denied",
      [],
      { attributes: (x509) => [[san(x509)], []].map((list) => new x509.ExtensionsAttribute(list)) },
    ],
  ]);
});

test("another Node's name or address is never approved", async () => {
  await addNodes();
  await expectVerdicts([
    ["its name", "Pending", ["dns:other"]],
    ["its name and address", "Pending", ["dns:other", "ip:192.0.2.2"]],
    ["its name, second", "Pending", ["dns:own", "dns:other"]],
    ["its domain name", "Pending", ["dns:own", "dns:db.example.com"]],
    ["its address", "Pending", ["dns:own", "ip:192.0.2.1", "ip:192.0.2.2"]],
    ["its provided address", "Pending", ["dns:own", "ip:192.0.2.12"]],
    ["its IPv6 address", "Pending", ["ip:2001:db8::2"]],
    ["its address, mapped to IPv6", "Pending", ["dns:own", "ip:::ffff:c000:202"]],
    ["nobody's address", "Pending", ["dns:own", "ip:192.0.2.99"]],
    ["nobody's name", "Pending", ["dns:own", "dns:www.example.com"]],
  ]);
});

test("nor is it when the kubelet has written it into its own Node", async () => {
  await addNodes();
  const kubelet = await cluster.clientOf("system:node:own", ["system:nodes"]);
  const taken = [
    "Hostname other",
    "InternalDNS other.example.com",
    "ExternalDNS DB.example.com.",
    "Hostname 192.0.2.2",
  ];
  const addresses = [...own, ...taken, "InternalIP 192.0.2.2", "ExternalIP 2001:db8:0::2", "InternalIP 10.96.0.1"];
  const { metadata, status } = nodeOf("own", { ip: "192.0.2.11,192.0.2.12", addresses });
  await kubelet.patch(`${NODES}/own/status`, { metadata, status });
  const rightful = await cluster.requestCertificate("other", ["dns:other"]);
  const output = await expectVerdicts([
    ["its name", "Pending", ["dns:own", "dns:other"]],
    ["its name in a domain", "Pending", ["dns:own", "dns:other.example.com"]],
    ["its domain name, spelled otherwise", "Pending", ["dns:db.example.com"]],
    ["its address", "Pending", ["dns:own", "ip:192.0.2.2"]],
    ["its address as a name", "Pending", ["dns:192.0.2.2"]],
    ["its IPv6 address, spelled otherwise", "Pending", ["ip:2001:db8::2"]],
    ["its provided address", "Pending", ["ip:192.0.2.12"]],
    ["the API's address", "Pending", ["dns:own", "ip:10.96.0.1"]],
    ["only what is its own", "Approved", ["dns:own", "ip:192.0.2.1"]],
  ]);
  expect(output).toContain("192.0.2.2 is claimed by Node other too");
  expect(await cluster.verdictOn(rightful)).toBe("Approved");
});

test("Nodes that run on loopback share it, and no other Node can join in", async () => {
  const intruder = nodeOf("third", { addresses: ["InternalIP 192.0.2.3", "InternalIP 127.0.0.1"] });
  await cluster.add(nodeOf("own", { ip: "127.0.0.1" }), nodeOf("other", { ip: "127.0.0.1" }), intruder);
  const name = await cluster.requestCertificate("third", ["dns:third", "ip:127.0.0.1"]);
  await expectVerdicts([["loopback", "Approved", ["dns:own", "ip:127.0.0.1"]]]);
  expect(await cluster.verdictOn(name)).toBe("Pending");
});

test("what is not a kubelet's serving request is left to others", async () => {
  await addNodes();
  await expectVerdicts([
    ["another signer", "Pending", ["dns:own"], { spec: { signerName: "example.com/signer" } }],
    ["an admin's", "Pending", ["dns:own"], { as: "admin", groups: ["system:masters"] }],
  ]);
});

test("a verdict never lands on another request that has taken the name", async () => {
  await addNodes();
  const name = await cluster.requestCertificate("own", ["dns:own"]);
  const spare = await cluster.requestCertificate("own", ["dns:other"]);
  const { spec } = await cluster.admin.find(`${CSRS}/${spare}`);
  const kubelet = await cluster.clientOf("system:node:own", ["system:nodes"]);
  const kubeconfig = await cluster.intercepted(USER, async ({ url }, forward) => {
    if (url.includes("/approval")) {
      await cluster.admin.request("DELETE", `${CSRS}/${name}`);
      await kubelet.request("POST", CSRS, { body: { metadata: { name }, spec } });
    }
    return forward();
  });
  expect((await cluster.once(ARGS, { kubeconfig })).output).toContain(`CSR ${name}: left pending`);
  expect(await cluster.verdictOn(name)).toBe("Pending");
});

test("a watching controller approves a waiting request once its Node has the address", async () => {
  const controller = cluster.watch(ARGS);
  const name = await cluster.requestCertificate("own", ["dns:own", "ip:192.0.2.1"]);
  await controller.logs("there is no Node own");
  await addNodes();
  await expect.poll(() => cluster.verdictOn(name), EVENTUALLY).toBe("Approved");
});

test("a run for named Nodes lingers for their first request, and leaves the others' alone", async () => {
  await addNodes();
  const foreign = await cluster.requestCertificate("other", ["dns:other"]);
  let [listings, name] = [0, undefined];
  const kubeconfig = await cluster.intercepted(USER, async ({ method, url }, forward) => {
    if (method === "GET" && url.startsWith(CSRS) && ++listings === 2)
      name = await cluster.requestCertificate("own", ["dns:own"]);
    return forward();
  });
  expect(await cluster.once([...ARGS, "--nodes=own"], { kubeconfig })).toMatchObject({ code: 0 });
  expect(await Promise.all([name, foreign].map(cluster.verdictOn))).toEqual(["Approved", "Pending"]);
});
