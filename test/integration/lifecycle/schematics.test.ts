import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { Fleet } from "../../support/cluster";
import { startFactory } from "../../support/image-factory";
import { LocalStack } from "../../support/local-stack";

const PROGRAM = `
const schematic = new talos.ImageSchematic("s", { osVersion: "v1.12.6", ...settings });
exports.installer = schematic.installerImage.apply((image) => (pulumi.log.info(image), image));
exports.isoIsSecret = pulumi.isSecret(schematic.isoUrl);
exports.installerIsSecret = pulumi.isSecret(schematic.installerImage);`;

test("a schematic's id is known at preview, and up registers it once, though the factory is busy at first", async () => {
  const { posted, failures, imageFactory } = await startFactory();
  const stack = new LocalStack(PROGRAM, { imageFactory, extensions: ["siderolabs/iscsi-tools"] });
  failures.push(503);
  const preview = await stack.preview();
  expect([posted, failures]).toEqual([[], [503]]);
  await stack.up();
  await stack.up({ expectNoChanges: true });
  expect(posted).toEqual([{ url: "/schematics", body: expect.stringContaining("siderolabs/iscsi-tools") }]);
  expect(preview).toContain(stack.outputs().installer);
});

test("a new release is checked for the extensions", async () => {
  const { imageFactory } = await startFactory();
  const stack = new LocalStack(PROGRAM, { imageFactory, extensions: ["gvisor"] });
  await stack.up();
  expect(await stack.set({ osVersion: "v1.14.0" }).upFails()).toContain('"siderolabs/gvisor" for Talos v1.14.0');
});

test("a factory's login is not stored, and makes the addresses that hold it secret", async () => {
  const { imageFactory } = await startFactory({ users: { "Bearer hush": "alice" } });
  const stack = new LocalStack(PROGRAM, { imageFactory: imageFactory.replace("//", "//:hush@"), owner: "alice" });
  await stack.up();
  expect(JSON.stringify(stack.resources("ImageSchematic"))).not.toContain("hush");
  expect(stack.outputs()).toMatchObject({ isoIsSecret: true, installerIsSecret: false });
});

test("a Cluster touches no machine for a misspelt extension, and upgrades its nodes to a right one", async () => {
  const { posted, imageFactory } = await startFactory();
  const fleet = await Fleet.running(["cp-1", "w-1", "w-2"], { imageFactory });
  const failed = await fleet.upFails({ worker: { schematic: { extensions: ["iscsi-tool"] } } });
  expect([failed.output, failed.events]).toEqual([expect.stringContaining('mean "siderolabs/iscsi-tools"'), []]);

  const { names } = await fleet.up({ worker: { schematic: { extensions: ["siderolabs/iscsi-tools"] } } });
  expect(posted).toHaveLength(1);
  expect(names("upgrade")).toEqual(["w-1", "w-2"]);
  expect(fleet.machines["w-1"].schematic).toBe(createHash("sha256").update(posted[0].body).digest("hex"));
});

test("a Cluster gives a self-hosted factory the empty schematic", async () => {
  const { posted, imageFactory } = await startFactory();
  await Fleet.running(["cp-1"], { imageFactory, base: { schematic: {} } });
  expect(posted).toEqual([{ url: "/schematics", body: "customization: {}\n" }]);
});
