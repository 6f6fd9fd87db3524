// What an upgrade of Talos or Kubernetes keeps, and what it finds out before it changes anything.
import { describe, expect, test } from "vitest";
import { Fleet, needsReboot } from "../../support/cluster";

const SCHEMATIC = "ab".repeat(32);
/** With `drain: false`, Talos 1.13 and later are upgraded by LifecycleService at every health level. */
const BY_LIFECYCLE = { osVersion: "v1.14.0", drain: false };
const ofType = ({ events }, ...types) => events.filter(({ type }) => types.includes(type));

describe("an upgrade of Talos", () => {
  test("keeps the kernel arguments that LifecycleService would drop", async () => {
    const worker = { machine: { install: { extraKernelArgs: ["mitigations=off"] } } };
    const fleet = await Fleet.running(["cp-1", "w-1"], { ...BY_LIFECYCLE, talosVersion: "v1.11", worker });
    const upgrades = ofType(await fleet.up({ osVersion: "v1.14.1" }), "upgrade");
    expect(upgrades.map(({ call }) => call)).toEqual(["lifecycle", "legacy"]);
    expect(fleet.machines["w-1"]).toMatchObject({ osVersion: "v1.14.1", kernelArgs: ["mitigations=off"] });
  });

  test("is not promised new kernel arguments on a machine that boots a UKI", async () => {
    const fleet = await Fleet.create(["cp-1"], { talosVersion: "v1.11" });
    fleet.machines["cp-1"].replace({ bootloader: "sd-boot" });
    await fleet.simulator.settled();
    await fleet.up();
    const base = { machine: { install: { extraKernelArgs: ["mitigations=off"] } } };
    expect(await fleet.stack.set({ base }).previewFails()).toContain("boots a unified kernel image");
  });

  test("with the stock installer keeps the running platform, schematic and Secure Boot", async () => {
    const fleet = await Fleet.create(["cp-1"]);
    const node = fleet.machines["cp-1"];
    node.replace({ schematic: SCHEMATIC, platform: { platform: "nocloud" }, secureBoot: true, systemDisk: "/dev/sda" });
    await fleet.simulator.settled();
    await fleet.up();
    expect(ofType(await fleet.up({ osVersion: "v1.12.7" }), "upgrade")).toMatchObject([
      { image: `factory.talos.dev/nocloud-installer-secureboot/${SCHEMATIC}:v1.12.7` },
    ]);
    await fleet.stack.previewsNoChange();
  });

  test("puts a new machine on the program's schematic, although it runs the right release", async () => {
    const base = { machine: { install: { image: `registry.example/metal-installer/${SCHEMATIC}:v1.12.6` } } };
    const fleet = await Fleet.running(["cp-1"], { base });
    expect(fleet.machines["cp-1"].schematic).toBe(SCHEMATIC);
    await fleet.stack.previewsNoChange();
  });

  test("from 1.8 back to 1.7 keeps etcd's data", async () => {
    const fleet = await Fleet.running(["cp-1"], {
      osVersion: "v1.8.4",
      talosVersion: "v1.7",
      kubernetesVersion: "1.30.5",
    });
    const { names } = await fleet.up({ osVersion: "v1.7.7", allowChanges: ["downgrade"] });
    expect([fleet.machines["cp-1"].osVersion, names("etcd-end"), fleet.members("cp-1")]).toEqual([
      "v1.7.7",
      [],
      ["cp-1"],
    ]);
  });

  test("waits out a busy registry, and changes nothing for an image that is missing", async () => {
    const fleet = await Fleet.running(["cp-1"], BY_LIFECYCLE);
    const node = fleet.machines["cp-1"];
    node.inject({ failPull: true });
    const missing = await fleet.upFails({ osVersion: "v1.14.1" });
    expect(missing.output).toMatch(/cp-1 .* cannot pull .*:v1\.14\.1: .*not found/);
    expect(ofType(missing, "apply", "upgrade", "reboot")).toEqual([]);
    node.inject({ failPull: undefined, flakyPulls: 3 });
    await fleet.up();
    expect(node.osVersion).toBe("v1.14.1");
  });

  test.each([
    ["alone", {}],
    ["beside a change that needs a boot", needsReboot("x").base],
  ])("pulls the installer with the registry's login that comes in the same up, %s", async (_, controlplane) => {
    const fleet = await Fleet.running(["cp-1"], { ...BY_LIFECYCLE, talosVersion: "v1.12" });
    const node = fleet.machines["cp-1"];
    fleet.simulator.intercept(({ call }) =>
      call === "ImagePull" && !node.config.includes("RegistryAuthConfig")
        ? { code: "NOT_FOUND", message: "pull access denied" }
        : undefined,
    );
    const login = { apiVersion: "v1alpha1", kind: "RegistryAuthConfig", name: "registry.example" };
    const patches = [{ ...login, username: "robot", password: "a password" }];
    const { names } = await fleet.up({
      base: { patches, machine: { install: { image: "registry.example/installer:v1.14.1" } } },
      controlplane,
      osVersion: "v1.14.1",
    });
    expect([node.osVersion, names("reboot")]).toEqual(["v1.14.1", ["cp-1"]]);
  });
});

describe("an upgrade of Kubernetes", () => {
  const versions = (fleet) => Object.values(fleet.machines).flatMap((node) => Object.values(node.components));

  test("pulls each image before it is used, and changes nothing for one that is missing", async () => {
    const fleet = await Fleet.running(["cp-1", "cp-2", "w-1"]);
    fleet.machines["cp-2"].inject({ failPull: true });
    const missing = await fleet.upFails({ kubernetesVersion: "1.34.1" });
    expect(missing.output).toMatch(/cp-2 .* cannot pull registry\.k8s\.io\/kube-apiserver:v1\.34\.1/);
    expect(missing.names("apply")).toEqual([]);

    fleet.machines["cp-2"].heal();
    const { events } = await fleet.up();
    const starts = events.filter(({ type }) => type === "component");
    expect(starts).toHaveLength(9);
    for (const { node, component, index } of starts) {
      const pull = events.find((event) => event.node === node && event.image?.endsWith(`/${component}:v1.34.1`));
      expect(pull?.index, component).toBeLessThan(index);
    }
  });

  test("that failed half-way is undone by reverting the program", async () => {
    const fleet = await Fleet.running(["cp-1", "cp-2"]);
    fleet.machines["cp-2"].inject({ unhealthy: { "kube-scheduler": "crashes" } });
    expect((await fleet.upFails({ kubernetesVersion: "1.34.1" })).output).toMatch(/kube-scheduler of cp-2/);
    expect(versions(fleet)).toContain("v1.34.1");
    fleet.machines["cp-2"].heal();
    await fleet.up({ kubernetesVersion: "1.33.4" });
    expect(new Set(versions(fleet))).toEqual(new Set(["v1.33.4"]));
    await fleet.stack.previewsNoChange();
  });

  test.each([false, true])("takes an image with a tag and a digest, with noStaticPodStatus %s", async (fault) => {
    const fleet = await Fleet.running(["cp-1"]);
    fleet.machines["cp-1"].inject({ noStaticPodStatus: fault });
    const image = `registry.k8s.io/kube-apiserver:v1.33.5@sha256:${"1f".repeat(32)}`;
    await fleet.up({ controlplane: { cluster: { apiServer: { image } } } });
    expect(fleet.machines["cp-1"].components["kube-apiserver"]).toBe("v1.33.5");
  });
});
