import { expect, test } from "vitest";
import { formatAddress, isLoopback, parseAddress } from "../../../provider/clients/talos";

test.each([
  ["192.0.2.10", "192.0.2.10:50000"],
  ["192.0.2.10:1234", "192.0.2.10:1234"],
  ["Node-1.Example.COM", "node-1.example.com:50000"],
  ["node.example.com.:1", "node.example.com.:1"],
  ["2001:DB8:0::1", "[2001:db8::1]:50000"],
  ["[2001:db8::1]", "[2001:db8::1]:50000"],
  ["[2001:db8::1]:65535", "[2001:db8::1]:65535"],
  ["fe80::1%eth0", "[fe80::1%eth0]:50000"],
  ["::ffff:192.0.2.10", "192.0.2.10:50000"],
  ["::1", "[::1]:50000"],
])("%s is the address %s", (text, canonical) => {
  expect(formatAddress(parseAddress(text))).toBe(canonical);
});

test.each([
  ["", /is empty/],
  [undefined, /is empty/],
  [["192.0.2.10"], /is a list/],
  [5, /not text/],
  ["https://192.0.2.10:50000", /is a URL/],
  ["192.0.2.10/24", /prefix length.*leave out "\/24"/],
  ["192.0.2.10\n", /white space/],
  ["192.0.2.10,192.0.2.11", /not an IP address or a DNS name/],
  ["192.0.2.256", /not an IP address/],
  ["192.0.2", /not an IP address/],
  ["010.0.0.1", /not an IP address/],
  ["0x7f000001", /not an IP address/],
  ["[192.0.2.10]:1", /not an IP address/],
  [":50000", /not an IP address/],
  ["node:", /no valid port/],
  ["node:api", /no valid port/],
  ["node:0", /no valid port/],
  ["node:65536", /no valid port/],
  [`${"a".repeat(5000)}!`, /not an IP address/],
])("bad address %# is refused with its cause", (text, message) => {
  expect(() => parseAddress(text, "endpoint")).toThrow(message);
  expect(() => parseAddress(text, "endpoint")).toThrow(/^endpoint: /);
});

test("a password in an address is not repeated", () => {
  expect(() => parseAddress("admin:hunter2@node")).toThrow(/^(?!.*hunter2)/);
});

test("loopback is 127.0.0.0/8, ::1 and localhost", () => {
  const hosts = ["127.0.0.1", "127.1.0.2", "::1", "localhost", "192.0.2.1", "localhost.example.com", "notlocalhost"];
  expect(hosts.filter(isLoopback)).toEqual(hosts.slice(0, 4));
});
