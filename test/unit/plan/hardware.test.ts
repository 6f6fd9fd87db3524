import { describe, expect, test } from "vitest";
import YAML from "yaml";
import { UNKNOWN } from "../../../provider/core/unknown";
import { checkHardware, matchesDisk } from "../../../provider/plan/hardware";

const disk = (name, size, more) => ({
  ...{ devPath: `/dev/${name}`, size: size * 1e9, prettySize: `${size} GB`, readonly: false, cdrom: false },
  ...{ rotational: false, model: "", serial: "", transport: "", symlinks: [], ...more },
});
const link = (name, end, more) => ({
  ...{ name, physical: true, slaveKind: "", busPath: "", pciid: "", driver: "igb", altNames: [], speedMegabits: 1000 },
  ...{ hardwareAddr: `00:00:5e:00:53:${end}`, permanentAddr: `00:00:5e:00:53:${end}`, ...more },
});

const NVME = disk("nvme0n1", 500, { transport: "nvme", model: "Fast 9", symlinks: ["/dev/disk/by-id/nvme-A"] });
const MACHINE = {
  isInstalled: false,
  disks: [disk("loop0", 0.1, { readonly: true }), NVME, disk("sdb", 4000, { transport: "sata", rotational: true })],
  links: [
    link("eno1", "02", { altNames: ["enp1s0"] }),
    link("eno2", "01"),
    link("lo", "00", { physical: false, driver: "" }),
  ],
  addresses: [{ address: "192.0.2.5/24", linkName: "eno1" }],
};

const configOf = (text) => {
  const parts = [YAML.parse(text.replaceAll("UNKNOWN", UNKNOWN))].flat();
  return parts.map((part) => (part.kind ? { ...part, kind: `${part.kind}Config` } : part));
};

function check(text, { active, host, ...machine } = {}) {
  const { errors, warnings } = checkHardware({
    config: configOf(text),
    osVersion: { major: 1, minor: 14 },
    machine: { ...MACHINE, ...machine },
    active: active && configOf(active),
    host,
  });
  return [...errors.map((error) => `error: ${error}`), ...warnings.map((warning) => `warning: ${warning}`)];
}

const rows = (table) =>
  test.for(table)("%s", ([, text, expected, facts]) => {
    expect(check(text, facts)).toEqual(expected ? [expect.stringMatching(expected)] : []);
  });

const install = (fields) => `machine: {install: {${fields}}}`;
const unattended = (match) => `{kind: UnattendedInstall, provisioning: {diskSelector: {match: '${match}'}}}`;
const interfaces = (list) => `{machine: {network: {interfaces: [${list}]}}}`;
const alias = (name, match) => `{kind: LinkAlias, name: "${name}", selector: {match: '${match}'}}`;
const dhcp = (name) => `{kind: DHCPv4, name: ${name}}`;
const fixed = (name, address) => `{kind: Link, name: ${name}, addresses: [{address: ${address}/24}]}`;
const bond = (links, more = "") => `{kind: Bond, name: bond0, links: [${links}], ${more}}`;

describe("the install disk", () => {
  const listing = /^error: .*no disk.* has \/dev\/nvme0n1 \(500 GB, nvme, Fast 9\), \/dev\/sdb \(4000 GB, sata\)\. Fix/;
  rows([
    ["may be a device", install("disk: /dev/sdb")],
    ["may be a link to one", install("disk: /dev/disk/by-id/nvme-A")],
    ["must exist", install("disk: /dev/sda"), listing],
    ["must exist as a link too", install("disk: /dev/disk/by-id/nvme-B"), listing],
    ["may be any link where Talos tells of none", install("disk: /dev/disk/by-id/a"), "", { disks: [disk("sda", 9)] }],
    ["is not used once Talos is installed", install("disk: /dev/sda"), "", { isInstalled: true }],
    ["is not checked where Talos lists no disks", install("disk: /dev/sda"), "", { disks: undefined }],
    ["gives way to a selector", install('disk: /dev/sda, diskSelector: {model: "Fast*", size: "<= 1TB"}')],
    ["must match the whole selector", install('diskSelector: {type: hdd, size: "< 1TB"}'), listing],
    ["may be picked by CEL", unattended('disk.size > 1u * TB && glob("sa*a", disk.transport) && !system_disk')],
    ["must be picked by CEL", unattended('disk.transport == "virtio"'), listing],
    ["is the first match", unattended("!disk.rotational"), /^error: .*picks \/dev\/loop0, which is read-only/],
    ["may be an array", `[${unattended('disk.dev_path == "/dev/md0"')}, {kind: RAIDArray, name: a}]`, /^warning/],
    ["is not judged by a fact that the machine did not tell", unattended('disk.wwid == "a"')],
    ["is not judged while unknown", install("diskSelector: {model: UNKNOWN}")],
  ]);

  test.for([
    ['"/dev/disk/by-id/nvme-A" in disk.symlinks', true],
    ['disk.symlinks.exists(name, name.endsWith("-A"))', true],
    ["disk.size >= 466u * GiB", false],
    ["disk.size / GB == 500u", true],
    ['glob("F*t*9", disk.model)', true],
    ['glob("Fast*t 9", disk.model)', false],
    ['glob("F.st 9", disk.model)', false],
    ['disk.model.matches("^F")', true],
    ["disk.", undefined],
  ])("%s gives %s", ([expression, expected]) => expect(matchesDisk(expression, NVME)).toBe(expected));
});

describe("a link", () => {
  const listing = /^error: .*no link.* has eno1 \(00:00:5e:00:53:02, igb\), eno2 /;
  const slaves = ["02", "01"].map((end) =>
    link(`eno${end}`, end, { slaveKind: "bond", hardwareAddr: "00:00:5e:00:53:02" }),
  );
  rows([
    ["may go by another of its names", dhcp("enp1s0")],
    ["must exist", interfaces("{interface: eth0, dhcp: true}"), listing],
    ["must exist for a virtual IP", "{kind: Layer2VIP, name: 192.0.2.10, link: eth0}", listing],
    ["must exist as a VLAN's parent", "{kind: VLAN, name: a, vlanID: 5, parent: eth0}", listing],
    ["need not exist if it is ignored", interfaces("{interface: eth0, ignore: true}")],
    ["may be made by the config", `[${bond("eno1, eno2")}, ${dhcp("bond0")}]`],
    [
      "may be a VLAN of the v1alpha1 list",
      `[${interfaces("{interface: eno1, vlans: [{vlanId: 5}]}")}, ${dhcp("eno1.5")}]`,
    ],
    ["may be missing from a bond that has another", bond("eno1, eno3"), /^warning: .*no link eno3/],
    ["must exist if it is a bond's only one", bond("eno3"), listing],
    ["may come with a kernel module", `[${dhcp("eth0")}, {kind: KernelModule, name: a}]`, /^warning/],
    ["does not stop a change if it was missing before", dhcp("eth0"), /^warning/, { active: dhcp("eth0") }],
    ["is not judged while unknown", dhcp("UNKNOWN")],
    [
      "may be selected",
      interfaces('{deviceSelector: {hardwareAddr: "*:01", physical: true}, addresses: [192.0.2.5/24]}'),
    ],
    ["must match its selector", interfaces("{deviceSelector: {driver: mlx5}, dhcp: true}"), listing],
    ["may be one of several with DHCP", interfaces("{deviceSelector: {physical: true}, dhcp: true}")],
    [
      "should not share an address with another",
      interfaces("{deviceSelector: {driver: igb}, addresses: [192.0.2.5/24]}"),
      /^warning: .*matches eno1, eno2/,
    ],
    ["must match for a bond", interfaces("{interface: bond0, bond: {deviceSelectors: [{driver: a}]}}"), listing],
    [
      "is selected by the address that it had before its bond",
      interfaces('{interface: bond0, bond: {deviceSelectors: [{hardwareAddr: "*:01"}]}}'),
      "",
      { links: slaves },
    ],
    ["may have an alias", `[${alias("a", 'mac(link.permanent_addr) == "00:00:5e:00:53:01"')}, ${dhcp("a")}]`],
    ["gets no alias that matches none", `[${alias("a", "link.speed_megabits > 1000")}, ${dhcp("a")}]`, listing],
    ["gets no alias that matches two", `[${alias("a", "true")}, ${dhcp("a")}]`, /^error: .*eno2, eno1.*exactly one/],
    ["may have a numbered alias", `[${alias("net%d", "true")}, ${bond("net0, net1")}]`],
    ["must exist for each number", `[${alias("net%d", "true")}, ${dhcp("net2")}]`, /^error: .*too few.*net2/],
  ]);
});

describe("the address that we dial", () => {
  const from = (active, more) => ({ host: "192.0.2.5", active, ...more });
  const ours = fixed("eno1", "192.0.2.5");
  const endsDhcp = /^error: .*ends DHCP on eno1/;
  rows([
    ["survives under the default DHCP", "{}", "", from()],
    ["survives a change to another link of the v1alpha1 list", interfaces("{interface: eno2, mtu: 9000}"), "", from()],
    ["survives as a static one", ours, "", from()],
    ["survives on a bond", bond("eno1", "addresses: [{address: 192.0.2.5/24}]"), "", from(ours)],
    ["survives DHCP under an alias", `[${alias("net%d", "true")}, ${dhcp("net1")}]`, "", from(dhcp("eno1"))],
    ["is lost to DHCP on the other link", `[${alias("net%d", "true")}, ${dhcp("net0")}]`, endsDhcp, from(dhcp("eno1"))],
    ["is lost to another static one", fixed("eno1", "192.0.2.6"), endsDhcp, from()],
    ["may be lost to a document for another link", fixed("lo", "203.0.113.1"), /^warning: .*ends DHCP/, from()],
    ["may be lost on an ignored link", interfaces("{interface: eno1, ignore: true}"), /^warning: .*ends DHCP/, from()],
    ["may come from the platform", fixed("eno1", "192.0.2.6"), "", from(undefined, { isCloud: true })],
    ["may be lost to a bond", `[${bond("eno1")}, ${dhcp("bond0")}]`, /^warning: .*moves from eno1 to bond0/, from()],
    ["is lost when it is changed", fixed("eno1", "192.0.2.6"), /^error: .*no longer gives eno1/, from(ours)],
    ["may be leased when it is dropped", dhcp("eno1"), /^warning: .*no longer gives eno1/, from(ours)],
    ["is not judged behind NAT", fixed("eno1", "192.0.2.6"), "", from(ours, { host: "203.0.113.9" })],
    ["is not judged while unknown", fixed("eno1", "UNKNOWN"), "", from(ours)],
  ]);

  test("is in no message", () => {
    expect(check(fixed("eno1", "192.0.2.6"), from(ours)).join()).toMatch(/^(?!.*192\.0\.2\.5)error/);
  });
});
