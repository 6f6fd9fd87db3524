import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import * as talos from "../../../sdk/lookups";
import { startFactory } from "../../support/image-factory";

const osVersion = "v1.12.6";
const schematicId = "ab".repeat(32);
const namesOf = (items) => items.map(({ name }) => name);

test("releases come oldest first, with or without prereleases", async () => {
  const { imageFactory } = await startFactory();
  expect(await talos.getTalosVersions({ imageFactory })).toEqual({
    versions: ["v1.12.6", "v1.12.10", "v1.13.0-alpha.2", "v1.13.0-rc.1", "v1.13.0"],
  });
  const { versions } = await talos.getTalosVersions({ imageFactory, stableOnly: true });
  expect(versions).toEqual(["v1.12.6", "v1.12.10", "v1.13.0"]);
});

test("extensions and overlays are filtered, and an exact name must exist", async () => {
  const { imageFactory } = await startFactory();
  const extensions = async (filter) =>
    namesOf((await talos.getExtensions({ imageFactory, osVersion, ...filter })).extensions);
  expect(await extensions()).toHaveLength(4);
  expect(await extensions({ nameContains: ["tools"] })).toEqual([
    "siderolabs/iscsi-tools",
    "siderolabs/util-linux-tools",
  ]);
  expect(await extensions({ names: ["i915", "siderolabs/gvisor"] })).toEqual(["siderolabs/i915", "siderolabs/gvisor"]);
  await expect(extensions({ names: ["tools"] })).rejects.toThrow("no extension siderolabs/tools for Talos v1.12.6");
  const { overlays } = await talos.getOverlays({ imageFactory, osVersion, nameContains: ["rpi"] });
  expect(namesOf(overlays)).toEqual(["rpi_generic"]);
});

test("the addresses are the factory's", async () => {
  const imageFactory = "https://factory.invalid/";
  const folder = `${imageFactory}image/${schematicId}/v1.12.6`;
  expect(await talos.getImageUrls({ imageFactory, schematicId, osVersion: "1.12.6", secureBoot: true })).toEqual({
    installerImage: `factory.invalid/metal-installer-secureboot/${schematicId}:v1.12.6`,
    isoUrl: `${folder}/metal-amd64-secureboot.iso`,
    diskImageUrl: `${folder}/metal-amd64-secureboot.raw.zst`,
    pxeUrl: `${imageFactory}pxe/${schematicId}/v1.12.6/metal-amd64-secureboot`,
    kernelUrl: `${folder}/kernel-amd64`,
    kernelCommandLineUrl: `${folder}/cmdline-metal-amd64-secureboot`,
    initramfsUrl: `${folder}/initramfs-amd64.xz`,
    ukiUrl: `${folder}/metal-amd64-secureboot-uki.efi`,
  });
  const board = await talos.getImageUrls({ imageFactory, schematicId, osVersion, sbc: true });
  expect(board.diskImageUrl).toBe(`${folder}/metal-arm64.raw.xz`);
});

test("bad arguments are all named, and an Output points to the other form", async () => {
  const { problems } = await talos.getImageUrls({ osVersion: "v1.12", platfrom: "aws" }).catch((error) => error);
  expect(problems.map(({ path }) => path)).toEqual(["osVersion", "platfrom", "schematicId"]);
  await expect(talos.getImageUrls({ schematicId: pulumi.secret(schematicId), osVersion })).rejects.toThrow(
    "call getImageUrlsOutput",
  );
});

test("the Output form keeps a secret secret", async () => {
  const { imageFactory } = await startFactory();
  const result = talos.getOverlaysOutput({ imageFactory: pulumi.secret(imageFactory), osVersion });
  expect([namesOf((await result.promise()).overlays), await pulumi.isSecret(result)]).toEqual([
    ["rpi_generic", "rock64"],
    true,
  ]);
});

test("the Output form waits for an Output, and refuses a component, which it could not wait for", async () => {
  const args = { schematicId: "a".repeat(64), osVersion };
  const after = (output) => talos.getImageUrlsOutput(args, { dependsOn: [output] });
  const order = [];
  const late = pulumi.secret(new Promise((done) => setTimeout(() => done(order.push("dependency")), 50)));
  await after(late)
    .apply(() => order.push("look-up"))
    .promise();
  expect([order, await pulumi.isSecret(after(late))]).toEqual([["dependency", "look-up"], false]);
  expect(() => after(Object.create(pulumi.ComponentResource.prototype))).toThrow("give one of its outputs");
});

// Last, since mocks cannot be taken away again.
test("under Pulumi's mocks their `call` answers, and an unknown argument asks nobody", async () => {
  const { imageFactory } = await startFactory();
  const calls = [];
  const call = ({ token, inputs }) => (calls.push([token, inputs]), { versions: ["v9.9.9"] });
  await pulumi.runtime.setMocks({ call, newResource: () => ({ state: {} }) }, "project", "stack", true);
  expect(await talos.getTalosVersions({ imageFactory })).toEqual({ versions: ["v9.9.9"] });
  const unknown = talos.getOverlaysOutput({ imageFactory, osVersion: pulumi.output(pulumi.unknown) });
  expect(await unknown.isKnown).toBe(false);
  expect(calls).toEqual([["talos-fleet:index:getTalosVersions", { imageFactory, stableOnly: false }]]);
});
