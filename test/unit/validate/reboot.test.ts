import { describe, expect, test } from "vitest";
import { forecastReboot } from "../../../provider/config/reboot";
import { UNKNOWN } from "../../../provider/core/unknown";

const config = (machine = {}, ...documents) => [
  { version: "v1alpha1", machine: { type: "worker", features: {}, ...machine }, cluster: {} },
  ...documents,
];
const forecast = (minor, before, after) => forecastReboot(before, after, { major: 1, minor });
const file = (path) => ({ path, op: "create", content: "x" });
const NOTHING = { reboot: [], waitsForBoot: [], waitsForInstall: [] };

describe("up to Talos 1.13", () => {
  test("names each change that needs a reboot, and no other", () => {
    const after = config({ files: [file("/var/a")], env: { A: "1" }, sysctls: { a: "1" }, features: { rbac: true } });
    expect(forecast(13, config(), after).reboot).toEqual(["machine.features.rbac", "machine.files", "machine.env"]);
  });

  test.each([
    [3, "machine.nodeLabels", { nodeLabels: { a: "b" } }],
    [6, "machine.nodeTaints", { nodeTaints: { a: "NoSchedule" } }],
    [7, "machine.ca", { ca: { crt: "AA==" } }],
    [9, "machine.features.imageCache", { features: { imageCache: {} } }],
  ])("from 1.%i, %s applies at once", (minor, path, machine) => {
    expect(forecast(minor - 1, config(), config(machine)).reboot).toEqual([path]);
    expect(forecast(minor, config(), config(machine))).toEqual(NOTHING);
  });

  test("adding the features section reboots, whatever is in it", () => {
    const after = config({ features: { kubePrism: { port: 7445 } } });
    expect(forecast(12, config({ features: undefined }), after).reboot).toEqual(["machine.features"]);
  });

  test("the cluster section and other documents never reboot", () => {
    const after = [{ ...config()[0], cluster: { clusterName: "new" } }, { kind: "HostnameConfig" }];
    expect(forecast(12, config(), after)).toEqual(NOTHING);
  });

  test("an unknown value counts as changed", () => {
    const both = config({ env: UNKNOWN, sysctls: UNKNOWN });
    expect(forecast(12, both, both).reboot).toEqual(["machine.env"]);
  });
});

describe("Talos 1.14", () => {
  test("never reboots, and says what waits for a boot", () => {
    const environment = { kind: "EnvironmentConfig", variables: { A: "1" } };
    expect(forecast(14, config(), config({ files: [file("/var/a")], udev: { rules: ["x"] } }, environment))).toEqual({
      ...NOTHING,
      waitsForBoot: ["machine.files", "EnvironmentConfig variables"],
    });
  });

  test("the container runtime's customisation file applies at once", () => {
    expect(forecast(14, config(), config({ files: [file("/etc/cri/conf.d/20-customization.part")] }))).toEqual(NOTHING);
  });

  test("a new kernel module loads at once, but a changed or removed one waits", () => {
    const loaded = config({ kernel: { modules: [{ name: "zfs" }] } });
    const document = { kind: "KernelModuleConfig", name: "zfs" };
    expect(forecast(14, config(), loaded)).toEqual(NOTHING);
    expect(forecast(14, loaded, config({}, document))).toEqual(NOTHING);
    expect(forecast(14, loaded, config()).waitsForBoot).toEqual(["machine.kernel.modules"]);
    expect(forecast(14, loaded, config({}, { ...document, parameters: ["a=1"] })).waitsForBoot).toEqual([
      "KernelModuleConfig/zfs",
    ]);
  });
});

describe.each([12, 14])("on Talos 1.%i", (minor) => {
  const withEtcd = (etcd) => [{ ...config()[0], cluster: { etcd } }];
  const volume = (kind, name, fields) => config({}, { kind: `${kind}Config`, name, ...fields });

  test("etcd keeps its settings until a boot", () => {
    const after = withEtcd({ image: "a", extraArgs: { a: "2" }, advertisedSubnets: ["10.0.0.0/8"] });
    expect(forecast(minor, withEtcd({ image: "a", extraArgs: { a: "1" } }), after)).toEqual({
      ...NOTHING,
      waitsForBoot: ["cluster.etcd.extraArgs", "cluster.etcd.advertisedSubnets"],
    });
  });

  test("the keys of a volume wait for a boot, unless the volume is new", () => {
    const [before, after] = [1, 2].map((slot) => volume("UserVolume", "a", { encryption: { keys: [{ slot }] } }));
    expect(forecast(minor, before, after).waitsForBoot).toEqual(["UserVolumeConfig/a encryption"]);
    expect(forecast(minor, config(), after)).toEqual(NOTHING);
  });

  test("a registry's login waits for a boot until 1.14", () => {
    const login = { kind: "RegistryAuthConfig", name: "b", password: "p" };
    const after = config({ registries: { config: { a: { auth: { password: "p" } } } } }, login);
    const waiting = ["machine.registries.config.a.auth", "RegistryAuthConfig/b"];
    expect(forecast(minor, config(), after).waitsForBoot).toEqual(minor < 14 ? waiting : []);
  });

  test("what only the installer reads is listed apart, also beside a reboot", () => {
    const before = config({ install: { disk: "/dev/sda", image: "a", wipe: false } });
    const after = config({ install: { disk: "/dev/sdb", image: "b", extraKernelArgs: ["quiet"] }, env: { A: "1" } });
    expect(forecast(minor, before, after).waitsForInstall).toEqual([
      "machine.install.disk",
      "machine.install.extraKernelArgs",
    ]);
    expect(forecast(minor, config(), volume("Volume", "EPHEMERAL", { provisioning: { maxSize: "9GB" } }))).toEqual({
      ...NOTHING,
      waitsForInstall: ["VolumeConfig/EPHEMERAL provisioning"],
    });
  });
});

test("the install document's disk waits for the installer", () => {
  const install = (match) => config({}, { kind: "UnattendedInstallConfig", provisioning: { diskSelector: { match } } });
  expect(forecast(14, install("a"), install("b")).waitsForInstall).toEqual([
    "UnattendedInstallConfig provisioning.diskSelector",
  ]);
});
