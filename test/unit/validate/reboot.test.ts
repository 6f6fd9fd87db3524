import { describe, expect, test } from "vitest";
import { forecastReboot } from "../../../provider/config/reboot";
import { UNKNOWN } from "../../../provider/core/unknown";

const config = (machine = {}, ...documents) => [
  { version: "v1alpha1", machine: { type: "worker", features: {}, ...machine }, cluster: {} },
  ...documents,
];
const forecast = (minor, before, after) => forecastReboot(before, after, { major: 1, minor });
const file = (path) => ({ path, op: "create", content: "x" });
const NOTHING = { reboot: [], waitsForBoot: [] };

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
      reboot: [],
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
