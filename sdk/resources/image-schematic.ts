import * as pulumi from "@pulumi/pulumi";
import { withoutLogin } from "../../provider/clients/image-factory";
import { planSchematic, type Schematic, type SchematicOptions } from "../../provider/inventory";
import { secretIdsOf } from "../../provider/inventory/schematic";
import { alsoHiding, prepare, resolveArguments } from "../dynamic/arguments";
import { conceal } from "../dynamic/conceal";
import { TalosResource } from "../dynamic/resource";
import { SCHEMATIC, schematicOf } from "../dynamic/steps";
import { outputOf } from "../inputs/resolve";
import type { DeepInput, InputsOf } from "../inputs/types";

export interface ImageSchematicArgs extends InputsOf<SchematicOptions> {
  /** The release of the images, with its patch number. */
  readonly osVersion: pulumi.Input<string>;
  /** A schematic in the factory's own format, as YAML text, a file's bytes or an object. Default: none. */
  readonly schematic?: DeepInput<string | Uint8Array | Pick<SchematicOptions, "owner" | "overlay" | "customization">>;
  /** A login goes in the URL: `https://USER:PASSWORD@HOST` or `https://:TOKEN@HOST`. Default: `https://factory.talos.dev`. */
  readonly imageFactory?: pulumi.Input<string>;
}

/** Talos images with extensions and kernel arguments. A preview knows their addresses; `up` checks and registers the schematic. */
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
      // Text may be written otherwise than the factory writes it, so its secrets would not be found by their value.
      const isSecretText = given.secrets.some(({ path }) => path[0] === "schematic");
      const ids = isSecretText ? [schematic.id] : secretIdsOf([schematic], given.secrecy);
      return { ...alsoHiding(given, ids), ...schematicOf([schematic], given.secrecy), schematic };
    });
    super(SCHEMATIC, name, preparing, opts);
    const address = (key: keyof Schematic & `${string}${"Image" | "Url"}`) =>
      outputOf(this, async () => (await preparing).schematic[key] ?? "").apply(async (text) =>
        withoutLogin(text) === text ? conceal(text, (await preparing).secrecy) : pulumi.secret(text),
      ) as pulumi.Output<string>;
    this.installerImage = address("installerImage");
    this.isoUrl = address("isoUrl");
    this.diskImageUrl = address("diskImageUrl");
  }
}
