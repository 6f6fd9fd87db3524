import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import {
  adoptBundle,
  endpointsOf,
  firstContract,
  listOwners,
  planBootstrap,
  renderOptionsOf,
  surprisesOf,
  userDataOf,
} from "../../../provider/capi";
import { render } from "../../../provider/config/render";
import { GROVE, owner, talosctlSecrets } from "../../support/cluster-api";

const plan = (fields, section = "machines") => planBootstrap({ ...GROVE, [section]: { elm: fields } });
const specOf = (config) => plan({ version: "v1.34.1", config }).owners.get("elm").spec;

async function rendered(fields, section) {
  const { cluster, owners } = plan(fields, section);
  const elm = owners.get("elm");
  const { config, text } = render({
    ...renderOptionsOf(elm, cluster, "v1.12"),
    secrets: (await talosctlSecrets()).bundle,
  });
  const document = (kind) => config.find((each) => each.kind === kind);
  return {
    machine: config[0].machine,
    document,
    text: userDataOf(elm, text),
    warnings: [...surprisesOf(elm, config, "v1.12")],
  };
}

describe("a spec", () => {
  const spec = { generateType: "worker", talosVersion: "v1.11", strategicPatches: ["debug: true"] };
  const manifest = (kind, name, content) => ({
    apiVersion: "bootstrap.cluster.x-k8s.io/v1alpha3",
    kind,
    metadata: { name },
    spec: content,
  });
  const stream = (...documents) => documents.map((document) => stringify(document)).join("---\n");

  test.each([
    ["itself", spec],
    ["its YAML", stringify(spec)],
    ["a TalosConfig", manifest("TalosConfig", "x", spec)],
    [
      "a template's bytes",
      Buffer.from(`\ufeff${stringify(manifest("TalosConfigTemplate", "x", { template: { spec } }))}`),
    ],
    [
      "a control plane",
      manifest("TalosControlPlane", "x", { replicas: 3, controlPlaneConfig: { controlplane: spec } }),
    ],
    ["the one config of a stream", stream(manifest("Cluster", "elm", {}), manifest("TalosConfig", "x", spec))],
    [
      "the config of a stream that has its name",
      stream(manifest("TalosConfig", "x", {}), manifest("TalosConfig", "elm", spec)),
    ],
  ])("is read from %s", (_form, config) => expect(specOf(config)).toEqual(spec));

  test.each([
    ["1.10", "1.10"],
    ["v1.12.0-beta.1", "v1.12.0-beta.1"],
    ["v1.12.x", "v1.12"],
    ['""', undefined],
  ])("reads talosVersion: %s as %s", (written, meant) => {
    expect(specOf(`generateType: ""\ntalosVersion: ${written}`)).toEqual({
      generateType: "worker",
      talosVersion: meant,
    });
  });

  test.each([
    ["generateType: worker\ntalosVersion: latest", /line 2, column 15: talosVersion: "latest" is not a Talos version/],
    [{ generateType: "worker", talosVersion: 1.1 }, /machines\.elm\.config\.talosVersion: must be text/],
    [{ generateType: "workr" }, /generateType: "workr" is not one of.*did you mean "worker"/],
    [{ generateType: "worker", strategicPatch: [] }, /did you mean "strategicPatches"/],
    [{ generateType: "worker", hostname: { source: "Dhcp" } }, /hostname\.source: "Dhcp" is not MachineName/],
    [{ generateType: "worker", hostname: { source: "InfrastructureName" } }, /infrastructureRef\.name: is required/],
    [{ generateType: "none" }, /data: is required with generateType "none"/],
    [manifest("TalosConfigTemplate", "x", spec), /spec\.template\.spec\.generateType: is required/],
    [manifest("KubeadmConfig", "x", spec), /is not a TalosConfig/],
    [stream(manifest("TalosConfig", "a", spec), manifest("TalosConfig", "b", spec)), /holds 2 configs \("a", "b"\)/],
    ["talosconfig.yaml", /content, not its path/],
    ["# nothing", /is empty/],
    [[spec], /must be a mapping/],
    [undefined, /machines\.elm\.config: is required/],
  ])("is refused: %j", (config, message) => expect(() => specOf(config)).toThrow(message));
});

test("all that is wrong with the arguments is named at once", () => {
  const args = {
    clusterName: "Grove",
    machine: {},
    machines: { a: owner("worker", {}, { version: undefined }), b: owner("worker", {}, { version: "1.34" }) },
  };
  expect(() => planBootstrap(args)).toThrow(
    /^5 problems:.*clusterName.*did you mean "machines".*b\.version: "1.34".*controlPlaneEndpoint: is required.*a\.version: is required/s,
  );
});

test("names that give no Secret, or one Secret twice, are refused", () => {
  expect(() => listOwners({ machines: { a: {}, B_1: {} }, machinePools: { a: {} }, machineDeployments: [] })).toThrow(
    /B_1: is not a Kubernetes name.*machineDeployments: must map names.*machinePools\.a: is also in machines/s,
  );
});

test("the contract to pin is a control plane's, else any owner's, else the machines' release, else the newest", () => {
  const unset = owner("worker", { talosVersion: undefined });
  const pin = (machines, osVersion) =>
    firstContract(planBootstrap({ ...GROVE, osVersion, machines: { unset, ...machines } }));
  const w = owner("worker", { talosVersion: "v1.10" });
  expect(pin({ w, cp: owner("controlplane", { talosVersion: "1.11.3" }) }, "v1.13.2")).toBe("v1.11");
  expect(pin({ w }, "v1.13.2")).toBe("v1.10");
  expect(pin({}, "v1.13.2")).toBe("v1.13");
  expect(pin({})).toBe("v1.14");
});

describe("the bootstrap data", () => {
  const hostname = { source: "MachineName" };

  test("takes configPatches before strategicPatches, on a config of several documents too", async () => {
    const configPatches = [{ op: "add", path: "/machine/certSANs/-", value: "first" }];
    const strategicPatches = [
      "machine: {certSANs: [second]}\n---\napiVersion: v1alpha1\nkind: ResolverConfig\nnameservers: [{address: 192.0.2.53}]",
      "- {op: add, path: /machine/certSANs/-, value: third}",
    ];
    const { machine, document } = await rendered(owner("worker", { strategicPatches, configPatches }));
    expect(machine.certSANs).toEqual(["first", "second", "third"]);
    expect(document("ResolverConfig")).toBeDefined();
  });

  test("lets a patch override the old form of a hostname, but not the new one", async () => {
    const old = { talosVersion: "v1.11", hostname, strategicPatches: ["machine: {network: {hostname: own}}"] };
    expect((await rendered(owner("worker", old))).machine.network.hostname).toBe("own");
    const strategicPatches = [{ apiVersion: "v1alpha1", kind: "HostnameConfig", auto: "off", hostname: "own" }];
    expect((await rendered(owner("worker", { hostname, strategicPatches }))).document("HostnameConfig").hostname).toBe(
      "elm",
    );
  });

  test("follows the infrastructure's name and kind", async () => {
    const infrastructureRef = { kind: "PacketMachine", name: "metal-7" };
    const { document, text } = await rendered(
      owner("worker", { hostname: { source: "InfrastructureName" } }, { infrastructureRef }),
    );
    expect(document("HostnameConfig")).toMatchObject({ auto: "off", hostname: "metal-7" });
    expect(text).toMatch(/^#!talos\nversion: v1alpha1\n/);
  });

  test("takes today's patches to Talos 1.14's documents", async () => {
    const configPatches = [{ op: "add", path: "/machine/install/disk", value: "/dev/vda" }];
    const strategicPatches = ["cluster: {apiServer: {extraArgs: {v: '2'}}}"];
    const { document } = await rendered(
      owner("controlplane", { talosVersion: "v1.14", hostname, configPatches, strategicPatches }),
    );
    expect(document("KubeClusterConfig")).toMatchObject({ clusterName: "grove", endpoint: "https://192.0.2.1:6443" });
    expect(document("KubeAPIServerConfig").extraArgs).toEqual({ v: "2" });
    expect(JSON.stringify(document("UnattendedInstallConfig"))).toContain("/dev/vda");
    expect(document("HostnameConfig").hostname).toBe("elm");
  });

  test("warns of what has no effect, and of what replicas cannot share", async () => {
    const link = { apiVersion: "v1alpha1", kind: "LinkConfig", name: "eth0", addresses: [{ address: "192.0.2.5/24" }] };
    const spec = {
      hostname,
      data: "x",
      strategicPatches: [link, { apiVersion: "v1alpha1", kind: "HostnameConfig", auto: "off", hostname: "same" }],
    };
    expect((await rendered(owner("worker", spec), "machinePools")).warnings.join("\n")).toMatch(
      /data has no effect.*hostname\.source has no effect.*a fixed hostname.*a fixed address/s,
    );
    expect((await rendered(owner("worker", { ...spec, data: undefined }))).warnings).toEqual([]);
  });
});

test("an address of no known type is refused", () => {
  const addresses = [{ type: "InternalIp", address: "10.0.0.1" }];
  expect(() => endpointsOf([{ name: "elm", addresses }])).toThrow(
    /machines\.elm\.addresses\[0\]\.type.*did you mean "InternalIP"/,
  );
});

describe("adoption", () => {
  test("reads the Secret in each form that a user may have it in", async () => {
    const { text, current, bundle } = await talosctlSecrets();
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "grove-talos" } };
    const forms = [
      current,
      { bundle: text },
      { ...secret, data: current },
      stringify({ ...secret, stringData: { bundle: text } }),
      Buffer.from(JSON.stringify({ ...secret, data: current })),
      text,
    ];
    for (const form of forms) expect(parse(adoptBundle(form).text)).toEqual(bundle);
  });

  test("prefers bundle to the legacy keys, which always give the same identity", async () => {
    const { text, current, legacy } = await talosctlSecrets();
    expect(adoptBundle({ ...legacy, ...current })).toEqual({ text, isLegacy: false });
    const { cluster } = parse(adoptBundle(legacy).text);
    expect(parse(adoptBundle({ data: legacy }).text).cluster).toEqual(cluster);
    expect([atob(cluster.secret).length, cluster.id === cluster.secret]).toEqual([32, false]);
  });

  test("refuses another Secret and an incomplete one, so that no new CA takes its place", async () => {
    const { legacy, bundle } = await talosctlSecrets();
    for (const other of [{}, null, { "tls.crt": "x" }, "kind: Secret\ndata: {value: eA==}"]) {
      expect(() => adoptBundle(other)).toThrow(/has neither the key bundle/);
    }
    expect(() => adoptBundle("")).toThrow(/is empty/);
    expect(() => adoptBundle({ ...legacy, trustdInfo: undefined })).toThrow(/existing\.trustdInfo: is missing/);
    const certs = stringify({ ...bundle.certs, etcd: undefined });
    expect(() => adoptBundle({ ...legacy, certs })).toThrow(/existing: certs\.etcd\.crt: is missing/);
  });
});
