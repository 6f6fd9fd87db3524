// ImageSchematic makes sure that an Image Factory can build a schematic's images. A preview contacts no factory.
import { provideSchematic, withoutLogin } from "../clients/image-factory";
import { messageOf } from "../core/problem";
import { anything, described } from "../core/shape";
import type { Schematic } from "../inventory";
import { imageFactoryShape, releaseShape, schematicFields } from "../inventory/schematic-shape";
import { Secrecy } from "../config/redact";
import type { Arguments } from "./arguments";
import type { Lifecycle } from "./lifecycle";

export const IMAGE_SCHEMATIC_ARGUMENTS: Arguments = {
  fields: {
    osVersion: releaseShape,
    imageFactory: imageFactoryShape,
    schematic: described(
      "A schematic in the factory's own format, as YAML text or as an object. Default: none.",
      anything,
    ),
    ...schematicFields,
  },
  required: ["osVersion"],
};

export interface ImageSchematicInputs {
  /** The factory's URL, without its login. */
  readonly factory: string;
  readonly schematicId: string;
  /** The releases for which the extensions and the overlay are checked. Absent if the schematic names none. */
  readonly osVersions?: readonly string[];
}

export interface ImageSchematicRun extends Pick<Schematic, "factory" | "text" | "isEmpty"> {
  /** A stored `Secrecy`. */
  readonly secrecy: string;
}

/** `schematics` are one schematic, for each release in use. */
export function schematicInputsOf(schematics: readonly Schematic[]): ImageSchematicInputs {
  const { factory, id, dependsOnRelease } = schematics[0]!;
  const osVersions = [...new Set(schematics.map(({ osVersion }) => osVersion))].sort();
  return { factory: withoutLogin(factory), schematicId: id, ...(dependsOnRelease && { osVersions }) };
}

export const imageSchematic: Lifecycle<ImageSchematicInputs, ImageSchematicInputs, ImageSchematicRun> = {
  async apply(_olds, news, { transient }) {
    await provideSchematic({ ...transient, id: news.schematicId, osVersions: news.osVersions ?? [] }).catch(
      (error: unknown) => {
        throw new Error(Secrecy.fromStored(transient.secrecy).scrub(messageOf(error)));
      },
    );
    return news;
  },
};
