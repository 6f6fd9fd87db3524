// Each row runs through talosctl and through us, and must get the same verdict and the same config.
import { describe, expect, test } from "vitest";
import { applyPatches } from "../../../provider/config/patch";
import { emitConfig, loadConfig } from "../../../provider/config/yaml";
import { asData, TALOSCTL, talosctlConfig, talosctlPatch } from "../../support/talosctl";
import { refusal } from "./support";

const base = await talosctlConfig("v1.11", "controlplane");
const ours = (patches) => emitConfig(applyPatches(loadConfig(base, TALOSCTL), patches, TALOSCTL).config);

const sysctl = (value) => `machine:\n  sysctls:\n    a: ${value}`;
const free = (value) => `machine: {kubelet: {extraConfig: {a: ${value}}}}`;
const devices = (items) => `machine: {network: {interfaces: [${items}]}}`;
const other = (kind, fields) => `{apiVersion: v1alpha1, kind: ${kind}Config, ${fields}}`;
const volume = (fields) => other("Volume", `name: EPHEMERAL, ${fields}`);
const ops = (...lines) => lines.map((line) => `- {${line}}`).join("\n");
const SANS = "machine: {certSANs: [a, b, c]}";

const ACCEPTED = {
  "a string field keeps a scalar's source text": [
    "machine: {sysctls: {a: 1.10, b: 007, c: 0x10, d: off, e: ~, 1: 1e3}}",
  ],
  "a boolean field takes YAML 1.1's words, even quoted": ['machine: {install: {wipe: "yes", legacyBIOSSupport: off}}'],
  "an integer field takes Go's spellings, and cuts a fraction": [
    devices("{interface: a, mtu: 1_500}, {interface: b, mtu: 010}, {interface: c, mtu: 12.9}"),
  ],
  "a free-form map has Go's scalars": [
    free("[0644, 0b11, 1_000, 089, yes, 18446744073709551615, 2024-1-2, 2024-13-01, .inf]"),
  ],
  "a hardware address may be a list of bytes": [
    other("DummyLink", "name: a, hardwareAddr: [2, 0, null, 0x10, 255, 1.0, 6]"),
    other("DummyLink", "name: b, hardwareAddr: []"),
  ],
  "durations are rewritten": [
    devices(
      "{interface: a, wireguard: {peers: [{persistentKeepaliveInterval: 1.5h}, {persistentKeepaliveInterval: 1500us}]}}",
    ),
  ],
  "partition sizes are rewritten": [
    "machine: {disks: [{device: a, partitions: [{size: 1GiB}, {size: 1500MB}, {size: 25000MB}, {size: 1234kB}]}]}",
  ],
  "addresses are rewritten": [
    other(
      "Resolver",
      'nameservers: [{address: "2001:DB8:0:0:1:0:0:0"}, {address: "::ffff:102:304"}, {address: "0:0:1:0:0:1:1:1"}]',
    ),
  ],
  "URLs are rewritten": [other("KmsgLog", 'name: a, url: "TCP://us%65r:p%40@h:1/a b/é?x=%zz#f g"')],
  "a block that ends the text has no line break": [sysctl("|\n      b")],
  "brackets and quotes may run on without indentation": [
    'machine:\n  certSANs: [\n"a", b\n]\n  sysctls:\n    a: "one\n two"#c\n',
  ],
  "tags decide a scalar's type": [free("[!!str 1, !!int '2', !!binary aGk=, !own x]")],
  "aliases work": ["machine: {sysctls: &a {x: y}, sysfs: *a, nodeLabels: {<<: *a, b: c}}"],
  "null list items are skipped": ["machine: {certSANs: [a, null]}"],
  "zero values change nothing, but false does": [
    'machine: {install: {disk: ""}, features: {rbac: false, kubePrism: {port: 0}}}',
  ],
  "an optional number takes zero": [other("Zswap", "maxPoolPercent: 5"), other("Zswap", "maxPoolPercent: 0")],
  "a zero enum changes nothing": [
    other("NetworkDefaultAction", "ingress: block"),
    other("NetworkDefaultAction", "ingress: accept"),
  ],
  "[] empties a list that is replaced": ["cluster: {network: {podSubnets: []}}"],
  "interfaces and VLANs merge by key": [
    devices("{interface: a, vlans: [{vlanId: 1, mtu: 5}]}, {deviceSelector: {driver: x}}"),
    devices("{deviceSelector: {driver: x}, mtu: 1}, {interface: a, vlans: [{vlanId: 1, dhcp: true}, {vlanId: 2}]}"),
  ],
  "selectors that set physical never merge": [
    devices("{deviceSelector: {physical: true}, mtu: 1}, {deviceSelector: {physical: true}, dhcp: true}"),
  ],
  "a URL merges part by part": [
    "cluster: {controlPlane: {endpoint: 'https://a/p?q'}}",
    "cluster: {controlPlane: {endpoint: 'https://b'}}",
  ],
  "a partial volume patch erases the selector and minSize": [
    volume("provisioning: {diskSelector: {match: system_disk}, minSize: 1GB, maxSize: 2GB}"),
    volume("provisioning: {grow: true}"),
  ],
  "a percentage does not replace a size": [
    volume("provisioning: {maxSize: 2GB}"),
    volume("provisioning: {maxSize: 5%}"),
  ],
  "{} is an empty expression": [
    volume("provisioning: {diskSelector: {match: a}}"),
    volume("provisioning: {diskSelector: {match: {}}}"),
  ],
  "encryption without provider or keys is discarded": [volume("encryption: {cipher: a}")],
  "a later patch may complete encryption": [volume("encryption: {cipher: a}"), volume("encryption: {provider: luks2}")],
  "empty bytes replace the earlier ones": [
    `machine: {registries: {config: {a: {tls: {ca: YQ==}}}}}\n---\n${other("DHCPv4", "name: a, duidRaw: 2e3c")}`,
    `machine: {registries: {config: {a: {tls: {ca: ""}}}}}\n---\n${other("DHCPv4", 'name: a, duidRaw: ""')}`,
  ],
  "a certificate alone erases its key": ["machine: {ca: {crt: YQ==}}"],
  "a decimal merges into a whole decimal": [free("1.0"), free("2.5")],
  "deletions run before the merge, from any document": [
    "machine: {install: {wipe: true}}\n---\nmachine: {install: {$patch: delete}}",
  ],
  "a list item is deleted by its first key": [
    devices("{interface: a}, {interface: b}"),
    devices("{interface: a, mtu: 9, $patch: delete}"),
  ],
  "RFC 6902 is lenient": [
    SANS,
    ops(
      "op: replace, path: /machine/network/hostname, value: a",
      "op: remove, path: /machine/certSANs/-1",
      "op: add, path: x/machine/certSANs/01, value: z",
      "op: test, path: /nothing",
      "op: copy, from: /nothing, path: /machine/time",
    ),
  ],
  "RFC 6902 moves and copies": [
    SANS,
    ops(
      "op: move, from: /machine/certSANs/0, path: /machine/certSANs/-",
      "op: copy, from: /machine/certSANs, path: /cluster/apiServer/certSANs",
    ),
  ],
  "an empty list lasts from one RFC 6902 patch to the next": [
    ops("op: add, path: /cluster/extraManifests, value: []"),
    ops("op: add, path: /cluster/extraManifests/-, value: a"),
  ],
  "RFC 6902 values pass through JSON": [ops("op: add, path: /machine/sysctls, value: {a: 1.10, b: 0644, c: yes}")],
  "__proto__ and constructor are keys": [
    free("{__proto__: {a: 1}}"),
    free("{__proto__: {b: 1}, constructor: {}}"),
    ops(
      "op: add, path: /machine/kubelet/extraConfig/a/__proto__/c, value: 1",
      "op: add, path: /machine/kubelet/extraConfig/a/constructor/prototype, value: 1",
    ),
  ],
};

const REFUSED = {
  "a quoted boolean": ['debug: "true"'],
  "a quoted number": [devices('{mtu: "1"}')],
  "a number out of range": [devices("{vlans: [{vlanId: 65536}]}")],
  "a quoted file mode": ['machine: {files: [{permissions: "0644"}]}'],
  "a duration without a unit": ["machine: {time: {bootTimeout: 0}}"],
  "a negative size before 1.13": [volume("provisioning: {maxSize: -10%}")],
  "a redaction mark where no key is": ['machine: {registries: {config: {a: {tls: {ca: "******"}}}}}'],
  "a change of type in a free-form map": [free("1"), free("1.5")],
  "an integer over a whole decimal": [free("1.0"), free("2")],
  "null over a free-form value": [free("1"), free("null")],
  "a second disk size condition": [
    "machine: {install: {diskSelector: {size: 1GB}}}",
    "machine: {install: {diskSelector: {size: 2GB}}}",
  ],
  "a deletion inside a list item": [
    devices("{interface: a, mtu: 1}"),
    devices("{interface: a, mtu: {$patch: delete}}"),
  ],
  "a deletion by a number": [
    "machine: {systemDiskEncryption: {state: {keys: [{slot: 1}]}}}",
    "machine: {systemDiskEncryption: {state: {keys: [{slot: 1, $patch: delete}]}}}",
  ],
  "the deletion of a CA's key": ["machine: {ca: {key: {$patch: delete}}}"],
  "the deletion of a missing document's field": [other("Link", "name: a, mtu: {$patch: delete}")],
  "the deletion of v1alpha1": ["$patch: delete"],
  "two kinds of link with one name": [other("Link", "name: a"), other("Bond", "name: a")],
  "a hardware address with a byte past 255": [other("DummyLink", "name: a, hardwareAddr: [256]")],
  "a failed test": [ops("op: test, path: /machine/type, value: worker")],
  "the removal of a missing key": [ops("op: remove, path: /machine/constructor")],
  "an index past the end": [SANS, ops("op: add, path: /machine/certSANs/4, value: a")],
};

describe("as in talosctl", () => {
  test.concurrent.for(Object.entries(ACCEPTED))("%s", async ([, patches], { expect }) => {
    const theirs = await talosctlPatch(base, patches);
    expect(theirs.refusal).toBeUndefined();
    expect(asData(ours(patches))).toEqual(asData(theirs.text));
  });

  test.concurrent.for(Object.entries(REFUSED))("%s is refused", async ([, patches], { expect }) => {
    expect((await talosctlPatch(base, patches)).refusal).toBeDefined();
    expect(refusal(() => ours(patches))).toHaveLength(1);
  });

  test("the text has talosctl's layout", async () => {
    const patches = ['machine: {files: [{content: "a\\nb\\n", permissions: 0644}], sysctls: {a: "1"}}'];
    expect(ours(patches).trim()).toBe((await talosctlPatch(base, patches)).text.trim());
  });
});
