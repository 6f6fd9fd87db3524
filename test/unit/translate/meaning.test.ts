// Inputs whose documents would mean something else to Talos than the classic fields do.
import { describe, expect, test } from "vitest";
import { translateConfig } from "../../../provider/config/translate";
import { recipes } from "../../../sdk/config";
import { problemsOf } from "../render/support";
import { CONTRACTS, document, interfaces, OWN_LINK, translated } from "./support";

const STATIC = { addresses: ["192.0.2.10/24"], routes: [{ network: "0.0.0.0/0", gateway: "192.0.2.1" }] };
const MAC = { hardwareAddr: "00:00:5e:00:53:01" };
const linkIds = ({ documents }) =>
  documents.filter(({ kind }) => /Link|VLAN|DHCP|Bond|VIP/.test(kind)).map(({ kind, name }) => `${kind}/${name}`);

describe.each(CONTRACTS)("on %s", (talosVersion) => {
  const on = (...patches) => translated(patches, { talosVersion });

  test.each([
    ["a patch", interfaces({ interface: "eth0", ...STATIC }), 1],
    ["a whole list", { patch: interfaces({ interface: "eth0", ...STATIC }), format: "merge" }, 0],
    ["a recipe", recipes.staticNetwork({ interface: "eth0", addresses: STATIC.addresses, gateway: "192.0.2.1" }), 1],
  ])("the links that %s does not name keep their DHCP", (_, patch, warnings) => {
    const result = on(patch);
    expect(result.machine.network.interfaces).toMatchObject([{ interface: "eth0", ...STATIC }]);
    expect(linkIds(result)).toEqual([]);
    expect(result.warnings.filter((warning) => warning.includes("default DHCP"))).toHaveLength(warnings);
  });

  test("links become documents once a document has ended the default DHCP", () => {
    const uplink = interfaces({ interface: "eth0", ...STATIC });
    for (const result of [on(uplink, OWN_LINK), on(OWN_LINK, uplink)]) {
      expect(linkIds(result).sort()).toEqual(["LinkConfig/eth0", "LinkConfig/eth9"]);
    }
    const added = on(uplink, document("LinkConfig", { name: "eth0", mtu: 9000 }));
    expect(added.get("LinkConfig/eth0")).toMatchObject({ mtu: 9000, routes: [{ gateway: "192.0.2.1" }] });
  });

  test.each([
    [/several links/, [{ deviceSelector: { driver: "igb" }, ...STATIC }]],
    [/several links/, [{ deviceSelector: { physical: true }, ...STATIC }]],
    [/several links/, [{ deviceSelector: { hardwareAddr: "00:00:5e:*" }, ...STATIC }]],
    [
      /only one alias/,
      [
        { deviceSelector: MAC, ...STATIC },
        { deviceSelector: { busPath: "1" }, mtu: 9000 },
      ],
    ],
    [
      /only one alias/,
      [
        { deviceSelector: MAC, ...STATIC },
        { deviceSelector: { ...MAC, driver: "a" }, mtu: 9000 },
      ],
    ],
    [/named after/, [{ deviceSelector: MAC, ...STATIC, vlans: [{ vlanId: 30, routes: [] }] }]],
  ])("a selector stays where an alias differs: %s (%#)", (reason, devices) => {
    for (const format of ["strategic", "merge"]) {
      const result = on({ patch: interfaces(...devices), format }, OWN_LINK);
      expect([result.machine.network.interfaces, linkIds(result)]).toEqual([devices, ["LinkConfig/eth9"]]);
      expect(result.warnings[0]).toMatch(reason);
    }
  });

  test("a selector stays beside an alias that may claim its link, and not beside one that cannot", () => {
    const beside = (match) =>
      on(
        interfaces({ deviceSelector: MAC, ...STATIC }),
        OWN_LINK,
        document("LinkAliasConfig", { name: "a", selector: { match } }),
      );
    expect(beside('link.driver == "igb"').all("LinkAliasConfig")).toHaveLength(1);
    expect(beside('mac(link.hardware_addr) == "00:00:5e:00:53:02"').all("LinkAliasConfig")).toHaveLength(2);
  });

  test("two entries of one interface merge, as on 1.11", () => {
    const twice = interfaces(
      { interface: "eth0", dhcp: true, vlans: [{ vlanId: 1 }] },
      { interface: "eth0", dhcp: false, ...STATIC, vlans: [{ vlanId: 1, mtu: 1400 }] },
    );
    expect(on(twice).machine.network).toEqual(translated([twice], { talosVersion: "v1.11" }).machine.network);
    expect(linkIds(on(twice, OWN_LINK))).toEqual(["LinkConfig/eth0", "VLANConfig/eth0.1", "LinkConfig/eth9"]);
  });
});

describe("kube-proxy's arguments", () => {
  const extraArgs = { "metrics-bind-address": "0.0.0.0:10249" };
  const proxy = (fields) => ({ cluster: { proxy: fields } });

  test("stay in v1alpha1 with the pinned image, whatever later patches change", () => {
    const result = translated([proxy({ extraArgs }), proxy({ mode: "nftables" })]);
    expect(result.cluster.proxy).toEqual({ image: "registry.k8s.io/kube-proxy:v1.34.1", mode: "nftables", extraArgs });
    expect(result.get("KubeProxyConfig")).toBeUndefined();
  });

  test("do not hold back a proxy that is turned off, nor one whose document gave them", () => {
    expect(translated([proxy({ extraArgs, disabled: true })]).get("KubeProxyConfig").enabled).toBe(false);
    const given = translated([document("KubeProxyConfig", { extraArgs }), proxy({ mode: "nftables" })]);
    expect(given.get("KubeProxyConfig")).toMatchObject({ extraArgs, mode: "nftables" });
  });

  test("cannot stand beside a config file", () => {
    const patches = [proxy({ extraArgs }), document("KubeProxyConfig", { config: { syncPeriod: "1m" } })];
    expect(problemsOf(() => translated(patches))).toEqual([expect.stringMatching(/config.*cluster.proxy.extraArgs/)]);
  });
});

describe("the encryption providers", () => {
  const KEY = Buffer.alloc(32, 1).toString("base64");
  const providersOf = (...patches) =>
    translated(patches).get("KubeEtcdEncryptionConfig").config.resources[0].providers.flatMap(Object.keys);

  test("end in identity once a classic patch sets a key", () => {
    const [aescbc, secretbox] = ["aescbc", "secretbox"].map((name) => ({
      cluster: { [`${name}EncryptionSecret`]: KEY },
    }));
    expect(providersOf(secretbox)).toEqual(["secretbox", "identity"]);
    expect(providersOf(secretbox, aescbc)).toEqual(["secretbox", "aescbc", "identity"]);
    expect(providersOf({ cluster: { clusterName: "a" } })).toEqual(["secretbox"]);
  });
});

test("a Kapitan target gets the documents of its generator", () => {
  const classic = {
    machine: { type: "controlplane", network: { interfaces: [{ interface: "eth0", dhcp: true }] } },
    cluster: { proxy: { extraArgs: { v: "2" } }, secretboxEncryptionSecret: "a" },
  };
  const version = { major: 1, minor: 14 };
  const { config } = translateConfig([classic], { osVersion: version, contract: version, kubernetesVersion: "1.34.1" });
  expect(config.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["DHCPv4Config", "KubeProxyConfig"]));
  expect(JSON.stringify(config)).not.toContain("identity");
});
