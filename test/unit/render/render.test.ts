import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RENDER_FIELDS } from "../../../provider/config/option-fields";
import { render } from "../../../provider/config/render";
import { unknownSecrets } from "../../../provider/config/secrets";
import { UNKNOWN } from "../../../provider/core/unknown";
import { ConfigError, patchConfig, patchFile, renderConfig, validateConfig } from "../../../sdk/config";
import { scratch } from "../../support/run";
import { documentOf, documentsOf, minors, oldSecrets, optionsFor, problemsOf, secrets } from "./support";

const text = (minor, more) => renderConfig(optionsFor(minor, more)).text;
const warnings = (minor, more) => renderConfig(optionsFor(minor, more)).warnings.map(String);
const refusal = (minor, more) => problemsOf(() => renderConfig(optionsFor(minor, more)));
const v1alpha1 = (minor, more) => documentsOf(text(minor, more))[0];

const EVERY_OPTION = {
  osVersion: "v1.14.1",
  hostname: "cp-1",
  installDisk: "/dev/vda",
  installImage: "example.com/installer:v1",
  kernelArgs: [],
  additionalSans: ["a.example.com"],
  dnsDomain: "example.com",
  podSubnets: ["10.8.0.0/16"],
  serviceSubnets: ["10.9.0.0/16"],
  apiServerPort: 7443,
  cni: { urls: ["https://example.com/cni.yaml"] },
  allowSchedulingOnControlPlanes: true,
  registryMirrors: { "docker.io": ["https://mirror.example.com"] },
  sysctls: { "vm.swappiness": "1" },
  kubespan: true,
  clusterDiscovery: true,
  persist: true,
  kubernetesVersion: "1.34.1",
  patches: [{ machine: { certSANs: ["b.example.com"] } }],
  controlPlanePatches: [],
  workerPatches: [],
  mode: "metal",
  strict: false,
  validate: true,
  translate: false,
  allowUnknownVersion: false,
};

describe("options", () => {
  test("every bad option is reported at once", () => {
    const options = { clusterName: undefined, instalDisk: "/dev/vda", apiServerPort: 70000, podSubnets: ["10.0.0.0"] };
    expect(refusal(12, { ...options, machineType: "master", kubernetesVersion: "1.34", kubespan: "yes" })).toEqual([
      "clusterName: is required",
      'machineType: "master" is not one of controlplane, worker, init',
      'kubernetesVersion: "1.34" is not a full version such as "1.36.1"',
      'instalDisk: is not an option. Fix: did you mean "installDisk"?',
      "apiServerPort: must be from 1 to 65535, not 70000",
      'podSubnets[0]: "10.0.0.0" is not a subnet such as 10.244.0.0/16',
      "kubespan: must be true or false, not text",
    ]);
  });

  test.each([
    ["192.0.2.7", "https://192.0.2.7:6443"],
    ["http://api.example.com:8443", "https://api.example.com:8443"],
    ["2001:db8::a", "https://[2001:db8::a]:6443"],
    ["https://api.example.com:99999", "https://192.0.2.10:6443"],
  ])("the endpoint %s is refused with a form that works", (clusterEndpoint, mended) => {
    expect(refusal(12, { clusterEndpoint })).toEqual([expect.stringContaining(`Fix: write it like ${mended}`)]);
  });

  test("a version that is a number is refused, since 1.10 would be 1.1", () => {
    expect(refusal(10, { talosVersion: 1.1 })).toEqual([
      expect.stringMatching(/^talosVersion: must be text, not a number/),
    ]);
  });

  test.each([
    [{ podSubnets: [] }, "podSubnets: must not be empty"],
    [{ additionalSans: [undefined] }, "additionalSans[0]: must be text, not undefined"],
    [{ sysctls: { "": "1" } }, "sysctls: has an empty key"],
    [{ sysctls: { a: null } }, "sysctls.a: must be text or a number, not null"],
    [{ sysctls: { a: true } }, "sysctls.a: must be text or a number, not a boolean"],
    [{ cni: {} }, "cni.urls: is required"],
  ])("%j is refused", (options, problem) => expect(refusal(12, options)).toEqual([problem]));

  test("each option says what it is, and what its absence means", () => {
    const isComplete = ({ description, ...shape }) =>
      description && (/Required/.test(description) || "default" in shape || "defaultNote" in shape);
    expect(Object.keys(RENDER_FIELDS).filter((name) => !isComplete(RENDER_FIELDS[name]))).toEqual([]);
  });

  test.each([3, 11, 12, 14])("on v1.%i, each option's default gives the same config as its absence", (minor) => {
    const defaults = Object.fromEntries(Object.entries(RENDER_FIELDS).map(([name, shape]) => [name, shape.default]));
    const given = Object.fromEntries(Object.entries(defaults).filter(([, value]) => value !== undefined));
    expect(text(minor, given)).toBe(text(minor));
  });

  test("an OS older than the contract is refused", () => {
    expect(refusal(12, { osVersion: "v1.11.5" })).toEqual([expect.stringContaining("newer contract v1.12")]);
  });

  test("a release newer than the model needs the opt-in, which lets new kinds through", () => {
    const options = { osVersion: "v1.15.0", patches: [{ apiVersion: "v1alpha1", kind: "NewConfig", answer: 42 }] };
    expect(refusal(14, options)).toEqual([expect.stringContaining("allowUnknownVersion")]);
    expect(documentOf(text(14, { ...options, allowUnknownVersion: true }), "NewConfig").answer).toBe(42);
  });

  test("an incomplete bundle is refused by its fields' names", () => {
    const broken = { ...secrets, trustdinfo: {}, certs: { ...secrets.certs, os: { crt: secrets.certs.os.crt } } };
    expect(refusal(12, { secrets: broken })).toEqual([
      "secrets.trustdinfo.token: is missing",
      "secrets.certs.os.key: is missing",
    ]);
  });

  test("any value of any option gives a config or a ConfigError", () => {
    const name = fc.constantFrom(...Object.keys({ ...optionsFor(12), ...EVERY_OPTION, data: "" }));
    const value = fc.anything({
      withBigInt: true,
      withDate: true,
      withMap: true,
      withNullPrototype: true,
      maxDepth: 2,
    });
    fc.assert(
      fc.property(fc.constantFrom(11, 14), name, value, (minor, option, given) => {
        try {
          expect(text(minor, { [option]: given })).toContain("v1alpha1");
        } catch (error) {
          if (!(error instanceof ConfigError)) throw error;
        }
      }),
      { numRuns: 1500 },
    );
  });
});

describe("the installer", () => {
  test("it follows osVersion, and stays at .0 without a patch number", () => {
    expect(v1alpha1(11).machine.install.image).toBe("ghcr.io/siderolabs/installer:v1.11.0");
    expect(v1alpha1(11, { osVersion: "1.12.6" }).machine.install.image).toBe("ghcr.io/siderolabs/installer:v1.12.6");
  });

  test("from Talos 1.14 it comes from the Image Factory, on an older contract too", () => {
    const factory = /^factory\.talos\.dev\/metal-installer\/[\da-f]{64}:v1\.14\.0$/;
    expect(documentOf(text(14), "UnattendedInstallConfig").installer.image).toMatch(factory);
    expect(v1alpha1(13, { osVersion: "v1.14" }).machine.install.image).toMatch(factory);
  });

  test("a disk's name never becomes CEL syntax", () => {
    const { provisioning } = documentOf(text(14, { installDisk: '/dev/a" || true || "' }), "UnattendedInstallConfig");
    expect(provisioning.diskSelector.match).toBe('disk.dev_path == "/dev/a\\" || true || \\""');
  });

  test("an option that contract v1.14 has no place for is refused, or gets a warning", () => {
    expect(warnings(12, { kernelArgs: ["quiet"] })).toEqual([]);
    const ignored = [expect.stringMatching(/^kernelArgs: has no effect.*schematic/)];
    expect(refusal(14, { kernelArgs: ["quiet"] })).toEqual(ignored);
    expect(warnings(14, { kernelArgs: ["quiet"], validate: false })).toEqual(ignored);
    const image = { installDisk: "", installImage: "example.com/i:v1", mode: "cloud" };
    expect(warnings(14, image)).toEqual([expect.stringMatching(/^installImage: has no effect/)]);
  });
});

describe("hostname", () => {
  test("it is a field up to v1.11 and a document from v1.12", () => {
    expect(v1alpha1(11, { hostname: "cp-1" }).machine.network.hostname).toBe("cp-1");
    for (const minor of minors(12, 14)) {
      expect(documentOf(text(minor, { hostname: "cp-1" }), "HostnameConfig")).toMatchObject({ hostname: "cp-1" });
    }
  });

  test("with data it takes the form that the data has", () => {
    const { text: result } = renderConfig({ talosVersion: "v1.12", data: text(11), hostname: "cp-1" });
    expect(documentsOf(result).map(({ machine }) => machine.network.hostname)).toEqual(["cp-1"]);
  });
});

describe("data", () => {
  test("text and documents both take the place of generation, and are patched", () => {
    const patches = [{ machine: { env: { A: "b" } } }];
    for (const data of [text(12), documentsOf(text(12)).reverse()]) {
      expect(renderConfig({ talosVersion: "v1.12", data, patches }).text).toBe(text(12, { patches }));
    }
  });

  test("its faults are placed by line", () => {
    const data = text(12).replace("dnsDomain: cluster.local", "dnsDomain: not_a_domain!");
    expect(problemsOf(() => renderConfig({ talosVersion: "v1.12", data }))[0]).toMatch(/^data, line \d+/);
  });

  test("its type chooses the role's patches", () => {
    const roles = {
      controlPlanePatches: [{ machine: { env: { A: "1" } } }],
      workerPatches: [{ machine: { env: { B: "2" } } }],
    };
    const result = renderConfig({ talosVersion: "v1.12", data: text(12, { machineType: "worker" }), ...roles });
    expect(documentsOf(result.text)[0].machine.env).toEqual({ B: "2" });
  });
});

describe("workers", () => {
  test.each(minors(0, 14))("a worker of contract v1.%i holds no key and no encryption secret", (minor) => {
    const bundle = optionsFor(minor).secrets;
    const worker = text(minor, { machineType: "worker" });
    const { aescbcencryptionsecret, secretboxencryptionsecret } = bundle.secrets;
    const keys = Object.values(bundle.certs).map(({ key }) => key);
    for (const secret of [...keys, "PRIVATE KEY", aescbcencryptionsecret ?? secretboxencryptionsecret]) {
      expect(worker).not.toContain(secret);
    }
  });

  test.each([true, false])("a patch cannot give a worker a CA key, with validate: %s", (validate) => {
    const patches = [{ cluster: { aggregatorCA: secrets.certs.k8saggregator } }, { machine: { ca: secrets.certs.os } }];
    const problems = refusal(12, { machineType: "worker", patches, validate });
    expect(problems.map((problem) => problem.split(": ", 2).join(" ")).sort()).toEqual([
      "patches[0] cluster.aggregatorCA.key",
      "patches[1] machine.ca.key",
    ]);
  });

  test("a control plane's config cannot become a worker's", () => {
    const patches = [{ machine: { type: "worker" } }];
    expect(refusal(14, { patches, validate: false })).toHaveLength(5);
    expect(refusal(12, { data: text(12), machineType: "worker" })).toEqual([expect.stringMatching(/^machineType/)]);
  });

  test("a fault in a role's patch names that list", () => {
    const workerPatches = [{}, { machine: { typo: 1 } }];
    expect(refusal(12, { machineType: "worker", workerPatches })[0]).toMatch(/^workerPatches\[1\]/);
  });
});

describe("the encryption secret", () => {
  const secret = oldSecrets.secrets.aescbcencryptionsecret;

  test("an AES-CBC secret survives a later contract, with a warning", () => {
    expect(v1alpha1(12, { secrets: oldSecrets }).cluster.aescbcEncryptionSecret).toBe(secret);
    const { resources } = documentOf(text(14, { secrets: oldSecrets }), "KubeEtcdEncryptionConfig").config;
    expect(resources[0].providers[0]).toEqual({ aescbc: { keys: [{ name: "key1", secret }] } });
    expect(warnings(12, { secrets: oldSecrets })).toEqual([expect.stringContaining("AES-CBC")]);
  });

  test("a contract too old for secretbox warns that Secrets are not encrypted", () => {
    expect(warnings(2, { secrets })).toEqual([expect.stringContaining("not encrypted")]);
  });
});

test("init is a control plane, with a warning", () => {
  expect(text(12, { machineType: "init" })).toBe(text(12).replace("type: controlplane", "type: init"));
  expect(warnings(12, { machineType: "init" })).toEqual([expect.stringContaining("deprecated")]);
});

test("equal inputs give equal bytes, whatever the order of their keys", () => {
  const one = { sysctls: { a: "1", b: "2" }, registryMirrors: { a: "https://a", b: "https://b" } };
  const other = { registryMirrors: { b: "https://b", a: "https://a" }, sysctls: { b: "2", a: "1" } };
  const first = [text(11, one), text(14, one)];
  // Enough other configs that none of the first is remembered.
  for (const minor of minors(0, 14)) for (const clusterName of ["a", "b"]) text(minor, { clusterName });
  expect([text(11, other), text(14, other)]).toEqual(first);
});

test("options that are changed between two calls are read again", () => {
  const options = optionsFor(12, { additionalSans: ["first"], secrets: structuredClone(secrets) });
  renderConfig(options);
  options.additionalSans.push("second");
  options.secrets.trustdinfo.token = "abcdef.0123456789abcdef";
  const { machine } = documentsOf(renderConfig(options).text)[0];
  expect([machine.certSANs, machine.token]).toEqual([["first", "second"], "abcdef.0123456789abcdef"]);
});

describe.each([11, 12, 14])("a first preview of contract v1.%i", (minor) => {
  const options = optionsFor(minor, EVERY_OPTION);

  /** Copies of `value`, each with one part unknown. */
  const withOneUnknown = (value) => [
    UNKNOWN,
    ...Object.entries(typeof value === "object" ? value : {}).flatMap(([key, child]) =>
      withOneUnknown(child).map((part) => Object.assign(structuredClone(value), { [key]: part })),
    ),
  ];

  test("any part of any option may be unknown, and a bad patch is still refused", () => {
    for (const given of [...withOneUnknown(options).slice(1), { ...options, data: UNKNOWN }]) {
      expect(() => render(given)).not.toThrow();
      if (given.patches === UNKNOWN) continue;
      const patches = [...given.patches, { machine: { typo: 1 } }];
      expect(problemsOf(() => render({ ...given, patches }))).toEqual([expect.stringContaining("typo")]);
    }
  });

  test("with unknown secrets it has the documents that the real config will have", () => {
    const preview = render({ ...options, secrets: unknownSecrets({ major: 1, minor }) });
    const shape = (config) => JSON.stringify(config, (_, value) => (typeof value === "string" ? "" : value));
    expect(shape(preview.config)).toBe(shape(render(options).config));
    expect(preview.warnings).toEqual(render(options).warnings);
  });
});

describe("the other functions of the config entry", () => {
  test("patchFile reads the file at once, and messages name it", () => {
    const folder = scratch({
      "good.yaml": Buffer.from("\ufeffmachine:\r\n  env: {A: é}\r\n", "utf16le"),
      "bad.yaml": "machine:\n  evn: {}\n",
    });
    const file = (name) => patchFile(path.join(folder, name));
    expect(v1alpha1(12, { patches: [file("good.yaml")] }).machine.env).toEqual({ A: "é" });
    expect(refusal(12, { patches: [file("bad.yaml")] })[0]).toContain("bad.yaml, line 2");
    expect(problemsOf(() => file("absent.yaml"))[0]).toMatch(/absent.yaml: cannot be read: there is no such file/);
  });

  test("patchConfig knows the newest release's kinds, unless told of an older one", () => {
    const patches = [{ apiVersion: "v1alpha1", kind: "SysctlConfig", params: { a: "1" } }];
    expect(documentOf(patchConfig(text(12), patches), "SysctlConfig").params).toEqual({ a: "1" });
    expect(problemsOf(() => patchConfig(text(12), patches, { osVersion: "v1.12" }))[0]).toContain("1.14");
  });

  test("validateConfig returns what is wrong, even with text that is no config", () => {
    expect(validateConfig(text(12), { osVersion: "v1.12" })).toEqual({ errors: [], warnings: [] });
    expect(validateConfig("machine: [").errors).toHaveLength(1);
    const noDisk = text(12, { installDisk: "", validate: false });
    expect(validateConfig(noDisk, { osVersion: "v1.12" }).errors).toHaveLength(1);
    expect(validateConfig(noDisk, { osVersion: "v1.12", mode: "cloud" }).errors).toEqual([]);
  });
});
