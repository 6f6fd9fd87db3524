import type * as pulumi from "@pulumi/pulumi";
import { planSchematic, type Schematic, type SchematicOptions } from "../../provider/inventory";
import { prepare, resolveArguments } from "../dynamic/arguments";
import { conceal } from "../dynamic/conceal";
import { TalosResource } from "../dynamic/resource";
import { SCHEMATIC, schematicOf } from "../dynamic/steps";
import { outputOf } from "../inputs/resolve";
import type { InputsOf } from "../inputs/types";

export interface ImageSchematicArgs extends InputsOf<SchematicOptions> {
  /** The release of the images, with its patch number. */
  readonly osVersion: pulumi.Input<string>;
  /** Default: `https://factory.talos.dev`. */
  readonly imageFactory?: pulumi.Input<string>;
}

/** Talos images with extensions and kernel arguments. A preview knows their addresses; `up` registers the schematic. */
export class ImageSchematic extends TalosResource {
  declare readonly schematicId: pulumi.Output<string>;
  /** For a MachineConfiguration's `installImage`. */
  readonly installerImage: pulumi.Output<string>;
  readonly isoUrl: pulumi.Output<string>;
  /** Empty for a platform that has no disk image. */
  readonly diskImageUrl: pulumi.Output<string>;

  constructor(name: string, args: ImageSchematicArgs, opts?: pulumi.CustomResourceOptions) {
    const preparing = prepare(resolveArguments(args), (given) => {
      const { osVersion, imageFactory, ...options } = given.values;
      const schematic = planSchematic(options, osVersion, imageFactory);
      return { ...given, ...schematicOf(schematic), schematic };
    });
    super(SCHEMATIC, name, preparing, opts);
    const address = (key: keyof Schematic & `${string}${"Image" | "Url"}`) =>
      outputOf(this, async () => (await preparing).schematic[key] ?? "").apply(async (text) =>
        conceal(text, (await preparing).secrecy),
      ) as pulumi.Output<string>;
    this.installerImage = address("installerImage");
    this.isoUrl = address("isoUrl");
    this.diskImageUrl = address("diskImageUrl");
  }
}
