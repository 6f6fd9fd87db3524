import { expect, test } from "vitest";
import { Directory } from "../../../provider/controllers/decisions/approval";
import { nodeOf } from "./objects";

test.each([
  ["https://API.example.com:6443", "ExternalDNS api.example.com", { dnsNames: ["api.example.com."], ips: [] }],
  ["https://192.0.2.10:6443", "ExternalIP 192.0.2.10", { dnsNames: [], ips: ["192.0.2.10"] }],
  ["https://[2001:db8::10]", "ExternalIP 2001:db8::10", { dnsNames: [], ips: ["2001:db8::10"] }],
])("only a control plane gets a certificate for the endpoint %s", (endpoint, address, request) => {
  const objection = (labels, server = endpoint) =>
    new Directory([nodeOf("a", { labels, addresses: [address] })], [], server).objection("a", request);
  expect(objection({})).toContain("is the API server's endpoint");
  expect(objection({ "node-role.kubernetes.io/control-plane": "" })).toBeUndefined();
  expect(objection({}, "https://192.0.2.99")).toBeUndefined();
});
