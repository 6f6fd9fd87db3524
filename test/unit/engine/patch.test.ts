import { describe, expect, test } from "vitest";
import { sensitiveValues } from "../../../provider/config/model";
import { UNKNOWN } from "../../../provider/core/unknown";
import { emitConfig } from "../../../provider/config/yaml";
import { doc, on, patch, refusal } from "./support";

const BASE = `
machine:
  certSANs: [a, b]
  install: {disk: /dev/sda, image: one}
  kubelet: {extraArgs: {x: "1"}}
  network:
    interfaces: [{interface: eth0, addresses: [old], mtu: 1500}]
  ca: {crt: YQ==, key: Yg==}
---
apiVersion: v1alpha1
kind: VolumeConfig
name: EPHEMERAL
provisioning: {diskSelector: {match: system_disk}, maxSize: 2GB}
`;
const VOLUME = "VolumeConfig/EPHEMERAL";
const volume = (fields) => doc("VolumeConfig", { name: "EPHEMERAL", ...fields });
const machineAfter = (...patches) => patch(BASE, patches).config[0].machine;
const problems = (patches, target) => refusal(() => patch(BASE, patches, target)).map(String);

describe("beyond talosctl", () => {
  test.for(
    ["", "# nothing\n", "{}", "---\n", {}, [], doc("ZswapConfig", { $patch: "delete" })].map((empty) => [empty]),
  )("%j changes nothing", ([empty]) => expect(patch(BASE, [empty]).config).toEqual(patch(BASE, []).config));

  test("$patch: replace replaces a map, a list, a list inside an item, and a document", () => {
    const replace = { $patch: "replace" };
    const interfaces = [{ interface: "eth0", addresses: [replace, "new"] }];
    const machine = { install: { ...replace, image: "two" }, certSANs: [replace], network: { interfaces } };
    const { config, warnings } = patch(BASE, [{ machine }, volume(replace)]);
    expect(config[0].machine.install).toEqual({ image: "two", wipe: null });
    expect(config[0].machine.certSANs).toEqual([]);
    expect(config[0].machine.network.interfaces).toEqual([{ interface: "eth0", addresses: ["new"], mtu: 1500 }]);
    expect(config[1]).toEqual(volume());
    expect(warnings).toEqual([]);
    expect(problems([{ machine: { certSANs: ["c", replace] } }])).toEqual([expect.stringContaining("first item")]);
  });

  test("a patch may repeat a document, use << in a section, and keep leading blank lines", () => {
    const text = "machine: {certSANs: [c], install: {<<: {disk: x, image: y}, disk: z}}\n---\nmachine: {certSANs: [d]}";
    expect(machineAfter(text)).toMatchObject({ certSANs: ["a", "b", "c", "d"], install: { disk: "z", image: "y" } });
    const manifest = "cluster:\n  inlineManifests:\n  - contents: |\n\n      a\n";
    expect(patch(BASE, [manifest]).config[0].cluster.inlineManifests[0].contents).toBe("\na\n");
  });

  test("RFC 6902 applies to v1alpha1, or to the document that the patch names", () => {
    const grow = { document: VOLUME, patch: [{ op: "add", path: "/provisioning/grow", value: true }] };
    const { config } = patch(BASE, [[{ op: "remove", path: "/machine/certSANs/0" }], grow]);
    expect(config[0].machine.certSANs).toEqual(["b"]);
    expect(config[1].provisioning).toEqual({ diskSelector: { match: "system_disk" }, grow: true, maxSize: "2GB" });
    expect(problems([{ ...grow, document: "VolumeConfig" }])[0]).toContain(`did you mean "${VOLUME}"`);
  });

  test("RFC 7386 replaces lists, and removes with null", () => {
    const text =
      "machine: {certSANs: [1.10], install: {image: null}}\n---\n{kind: VolumeConfig, name: EPHEMERAL, provisioning: {maxSize: 5%}}";
    const { config } = patch(BASE, [{ format: "merge", patch: text }]);
    expect(config[0].machine).toMatchObject({ certSANs: ["1.10"], kubelet: { extraArgs: { x: "1" } } });
    expect(config[0].machine.install).toEqual({ disk: "/dev/sda", wipe: null });
    expect(config[1].provisioning).toEqual({ diskSelector: { match: "system_disk" }, maxSize: "5%" });
  });

  test.for([
    [{ machine: { certSANs: [] } }, "machine.certSANs", "$patch: replace"],
    [{ machine: { install: null } }, "machine.install", "$patch: delete"],
    [{ machine: { install: { disk: "" } } }, "machine.install.disk", "$patch: delete"],
    [
      { machine: { network: { interfaces: [{ interface: "eth0", mtu: 0 }] } } },
      "machine.network.interfaces[0].mtu",
      "delete",
    ],
    [{ machine: { files: [{ permissions: 644 }, { permissions: 0o644 }] } }, "machine.files[0].permissions", "0o644"],
    [{ machine: { ca: { crt: "Yw==" } } }, "machine.ca.key", "both"],
    [volume({ provisioning: { grow: true } }), "provisioning.diskSelector.match", "repeat"],
    [doc("LinkConfig", { $patch: "delete" }), undefined, "name"],
  ])("%j gets a warning that names the fix", ([surprise, path, fix]) => {
    expect(patch(BASE, [surprise]).warnings).toMatchObject([{ path, fix: expect.stringContaining(fix) }]);
  });
});

describe("versions", () => {
  test("a field or kind that the OS lacks is refused, naming the release that brought it", () => {
    expect(problems([{ machine: { nodeAnnotations: {} } }, doc("LinkConfig")], on("1.8"))).toEqual([
      expect.stringMatching(/LinkConfig came with Talos v1\.12, and the OS version is v1\.8/),
    ]);
    expect(problems([{ machine: { network: { searchDomains: [] } } }], on("1.8"))[0]).toContain("came with Talos v1.9");
  });

  test("a patch release counts where it brought the field", () => {
    const oom = [doc("OOMConfig", { strictCgroupClassOrdering: true })];
    for (const version of ["1.12.9", "1.13", "1.13.4", "1.14.0"])
      expect(patch(BASE, oom, on(version)).config).toHaveLength(3);
    for (const version of ["1.12", "1.12.8", "1.13.3"]) expect(problems(oom, on(version))[0]).toContain("v1.13.4");
  });

  test("from 1.13 an argument may be a list, and is replaced whole", () => {
    const args = (x) => ({ machine: { kubelet: { extraArgs: { x } } } });
    expect(patch(BASE, [args(["a"]), args(["b", 2])], on("1.13")).config[0].machine.kubelet.extraArgs.x).toEqual([
      "b",
      "2",
    ]);
    expect(problems([args(["a"])], on("1.12"))[0]).toContain("v1.13");
  });

  test("image rules are replaced by pattern", () => {
    const rules = (...rules) => doc("ImageVerificationConfig", { rules });
    const { config } = patch(BASE, [
      rules({ image: "a", skip: true }, { image: "b" }),
      rules({ image: "a", deny: true }),
    ]);
    expect(config[2].rules).toEqual([{ image: "a", deny: true }, { image: "b" }]);
  });

  test("a newer OS needs the opt-in, which passes unknown kinds and fields through as sensitive", () => {
    const novel = [
      { machine: { novel: { a: [1] } } },
      { machine: { novel: { a: [2] } } },
      doc("NovelConfig", { key: "k" }),
    ];
    expect(problems([], on("1.15"))[0]).toContain("allowUnknownVersion");
    expect(problems(novel, on("1.14", true))).toHaveLength(3);
    const { config } = patch(BASE, novel, on("1.15", true));
    expect(emitConfig(config)).toContain("kind: NovelConfig\nkey: k\n");
    expect(config.flatMap((document) => sensitiveValues(document))).toEqual([
      { path: ["machine", "ca", "key"], value: "Yg==", reason: "secret" },
      { path: ["machine", "novel"], value: { a: [1, 2] }, reason: "unmodelled" },
      { path: ["key"], value: "k", reason: "unmodelled" },
    ]);
  });
});

describe("messages", () => {
  test("all problems of all patches come at once, each with its place and its fix", () => {
    expect(
      problems([
        { name: "a.yaml", patch: "machine:\n  hostname: x\n  instal: {}\n  time: {bootTimeout: 2d}\n" },
        "- op: add\n  path: /machine/install/wipe\n  value: maybe\n- op: remove\n  path: /machine/certSans\n",
        { name: "b.yaml", patch: "machine:\n\tinstall: {}\n" },
        doc("Hostname"),
        doc("HostnameConfig", { auto: false }),
      ]).sort(),
    ).toEqual([
      'a.yaml, line 2, column 3: machine.hostname: unknown field "hostname". Fix: check the indentation: it belongs at machine.network.hostname',
      'a.yaml, line 3, column 3: machine.instal: unknown field "instal". Fix: did you mean "install"?',
      'a.yaml, line 4, column 23: machine.time.bootTimeout: expected a duration with a unit from ns to h, such as 30s or 1h30m, but found "2d". Fix: write 48h',
      "b.yaml, line 2, column 1: invalid YAML: a tab is used for indentation, which YAML forbids. Fix: indent with spaces",
      'patches[1], line 3, column 10: machine.install.wipe: expected true or false, but found "maybe"',
      expect.stringMatching(
        /^patches\[1\], line 4, column 3: machine.certSans: cannot remove .* did you mean "certSANs"/,
      ),
      'patches[3]: Hostname kind: unknown kind "Hostname". Fix: did you mean "HostnameConfig"?',
      'patches[4]: HostnameConfig auto: expected one of off, talos-addr, stable, but found false. Fix: write "off"',
    ]);
  });

  test.for([
    "machine: {ca: {key: hunter2!}}",
    "machine: {ca: hunter2}",
    "machine: {token: [hunter2]}",
    'machine: {token: "hunter2\\q"}',
    "machine: {token: *hunter2}",
    "machine:\n  token: |hunter2\n",
    "{apiVersion: v1alpha1, kind: SideroLinkConfig, apiUrl: 'https://a b?jointoken=hunter2'}",
    "- {op: test, path: /machine/token, value: hunter2}",
  ])("the refusal of %j does not show the secret", (text) => {
    expect(problems([text]).join()).not.toContain("hunter2");
  });

  test("a rule without a protocol is refused, since Talos could not read it back", () => {
    const rule = (portSelector) => doc("NetworkRuleConfig", { name: "a", portSelector });
    expect(problems([rule({ ports: [80] })])[0]).toContain("portSelector.protocol: is required");
    expect(patch(BASE, [rule({ ports: [80] }), rule({ protocol: "tcp" })]).config[2].portSelector).toEqual({
      ports: [80],
      protocol: "tcp",
    });
  });

  test.for([
    ["dns.yaml", "patchFile"],
    [undefined, "is undefined"],
    [{ patch: "", fromat: "merge" }, '"format"'],
    [{ patch: "", format: "jsonpatch" }, "json6902"],
    ["- machine: {}", "---"],
    [{ op: "add", path: "/debug", value: true }, "list of operations"],
    [[{ op: "delete", path: "/debug" }], '"remove"'],
  ])("%j is no patch, and the message says what is", ([wrong, advice]) => {
    expect(problems([wrong])).toEqual([expect.stringContaining(advice)]);
  });
});

describe("objects", () => {
  test("undefined is absent, a number in a string field is its text, and a bigint stays exact", () => {
    const machine = machineAfter({
      machine: { install: undefined, sysctls: { a: 1.5, b: undefined, c: 2n ** 64n - 1n } },
    });
    expect(machine.install.disk).toBe("/dev/sda");
    expect(machine.sysctls).toEqual({ a: "1.5", c: "18446744073709551615" });
  });

  test("a list of documents is one strategic patch", () => {
    expect(patch(BASE, [[{ debug: true }, doc("ZswapConfig")]]).config).toMatchObject([
      { debug: true },
      {},
      doc("ZswapConfig"),
    ]);
  });

  test("what is not data is refused by path", () => {
    const loop = {};
    loop.again = loop;
    const extraConfig = { loop, map: new Map(), nan: NaN, call() {}, half: "\ud800" };
    expect(refusal(() => machineAfter({ machine: { kubelet: { extraConfig } } })).map(({ path }) => path)).toEqual(
      ["loop.again", "map", "nan", "call", "half"].map((key) => `machine.kubelet.extraConfig.${key}`),
    );
  });

  test("__proto__ is a key in every kind of patch, and pollutes nothing", () => {
    const hostile = '{"machine": {"kubelet": {"extraConfig": {"__proto__": {"a": 1}}}}}';
    const { extraConfig } = machineAfter(
      JSON.parse(hostile),
      { format: "merge", patch: hostile.replace('"a"', '"b"') },
      [{ op: "add", path: "/machine/kubelet/extraConfig/__proto__/c", value: 1 }],
      hostile.replace("1", '{"$patch": "delete"}'),
    ).kubelet;
    expect(Object.entries(extraConfig)).toEqual([["__proto__", { b: 1, c: 1 }]]);
    expect(Object.keys(Object.prototype)).toEqual([]);
  });
});

describe("values that a preview does not know", () => {
  test("pass through in a field of any type, while the rest is checked", () => {
    const link = doc("LinkConfig", {
      name: UNKNOWN,
      up: UNKNOWN,
      routes: UNKNOWN,
      addresses: [{ address: `${UNKNOWN}/24` }, UNKNOWN],
    });
    const { config, incomplete } = patch(BASE, [
      link,
      link,
      { machine: { install: UNKNOWN } },
      { machine: { install: { disk: "x" } } },
    ]);
    expect(config.slice(2)).toEqual([link, link]);
    expect([config[0].machine.install, incomplete]).toEqual([UNKNOWN, false]);
    expect(problems([{ ...link, mtu: "x" }])).toHaveLength(1);
  });

  test("a whole unknown patch leaves the result incomplete, and what it may bring can be deleted", () => {
    const later = [{ machine: { sysctls: { a: { $patch: "delete" } } } }, [{ op: "remove", path: "/machine/time" }]];
    expect(patch(BASE, [UNKNOWN, ...later]).incomplete).toBe(true);
    expect(problems(later)).toHaveLength(2);
  });
});

describe("history", () => {
  const { history } = patch(BASE, [
    { name: "one", patch: "machine:\n  install:\n    image: two\n  certSANs:\n  - c\n  - a\n" },
    {
      name: "two",
      patch:
        "machine:\n  install: {image: three}\n  network:\n    interfaces:\n    - {interface: eth1}\n    - {interface: eth0, mtu: 9000}\n",
    },
    {
      name: "three",
      patch: "- {op: remove, path: /machine/certSANs/1}\n- {op: add, path: /machine/certSANs/0, value: z}\n",
    },
    { name: "four", patch: "machine:\n  kubelet: {$patch: delete}\n" },
  ]);
  const place = (...path) => {
    const source = history.locate("v1alpha1", ["machine", ...path]);
    return source && `${source.name}:${source.line}`;
  };

  test("says which patches set a value, and what each overrode", () => {
    expect(history.explain("v1alpha1", ["machine", "install", "image"])).toMatchObject({
      value: "three",
      original: "one",
      writes: [
        { source: { name: "one", line: 3, column: 12 }, before: "one", after: "two" },
        { source: { name: "two", line: 2 }, before: "two", after: "three" },
      ],
    });
  });

  test("follows list items through appends, merges by key, removals and insertions", () => {
    expect([0, 1, 2, 3].map((index) => place("certSANs", index))).toEqual(["three:2", undefined, "one:5", "one:6"]);
    expect(["mtu", "addresses"].map((key) => place("network", "interfaces", 0, key))).toEqual(["two:6", undefined]);
    expect(place("network", "interfaces", 1)).toBe("two:5");
  });

  test("places a deleted value at its directive, and a generated one nowhere", () => {
    expect([place("kubelet", "extraArgs", "x"), place("install", "disk")]).toEqual(["four:2", undefined]);
  });
});
