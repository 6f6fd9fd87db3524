// A factory shows a schematic to anyone who knows its id, so the id is as secret as what the schematic holds.
import { expect, test } from "vitest";
import { planSchematic } from "../../provider/inventory";
import { Fleet } from "../support/cluster";
import { startFactory } from "../support/image-factory";
import { LocalStack } from "../support/local-stack";

const { id } = planSchematic({ kernelArguments: ["site=hush-hush"] }, "v1.12.6");
const SECRET = `{ kernelArguments: [pulumi.secret("site=hush-hush")] }`;

test.each([SECRET, `{ schematic: pulumi.secret("{ customization: { extraKernelArgs: [site=hush-hush] } }") }`])(
  "an ImageSchematic's addresses are secret for %s",
  async (args) => {
    const { imageFactory } = await startFactory();
    const program = `
      const image = new talos.ImageSchematic("s", { osVersion: "v1.12.6", ...settings, ...${args} });
      exports.areSecret = [image.schematicId, image.installerImage, image.isoUrl].map(pulumi.isSecret);
      exports.id = image.schematicId;`;
    const stack = new LocalStack(program, { imageFactory });
    await stack.up();
    expect(stack.outputs()).toEqual({ id, areSecret: [true, true, true] });
  },
);

test.each([
  ["its own inventory", `new talos.Cluster("prod", { ...inventory, ...options });`],
  [
    "a ClusterConfiguration",
    `const configuration = new talos.ClusterConfiguration("prod", inventory);
     new talos.Cluster("prod", { configuration, nodes: { "cp-1": {} }, ...options });`,
  ],
])("a Cluster with %s neither prints the id nor stores it in clear", async (_title, declaration) => {
  const { imageFactory } = await startFactory();
  const program = `
    const { existing, health, timeout, settle, ...rest } = settings;
    const [inventory, options] = [{ ...rest, secrets: existing, base: { schematic: ${SECRET} } }, { health, timeout, settle }];
    ${declaration}`;
  const fleet = await Fleet.create(["cp-1"], { imageFactory, program, engine: true });
  await fleet.stack.preview("--diff");
  await fleet.stack.up();
  await fleet.stack.refresh();
  expect(fleet.machines["cp-1"].schematic).toBe(id);
  expect(fleet.stack.transcript + JSON.stringify(await fleet.stack.state())).not.toContain(id);
});
