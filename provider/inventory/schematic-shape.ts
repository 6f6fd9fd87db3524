import { httpUrlShape } from "../config/recipes/addresses";
import { kernelArgumentsOf } from "../config/recipes/kernel-arguments";
import {
  anything,
  described,
  either,
  flag,
  integer,
  listOf,
  mapOf,
  object,
  oneOf,
  type Shape,
  text,
  textThat,
  withDefault,
  withDefaultNote,
} from "../core/shape";
import { tryParseVersion } from "../core/version";
import { DEFAULT_IMAGE_FACTORY, PLATFORMS } from "./image-urls";
import { isSchematicText, SCHEMATIC_TEXT } from "./schematic-text";
import type { SchematicCustomization, SchematicOptions } from "./schematic-types";

const hashed = textThat(isSchematicText, SCHEMATIC_TEXT);
const extension = (pattern: RegExp) => textThat((name) => pattern.test(name), "a name such as siderolabs/iscsi-tools");
const meta = listOf(object({ key: integer(0, 255), value: hashed }, "key", "value"));
const bootloader = oneOf("auto", "none", "dual-boot", "sd-boot", "grub");
const secureBoot = object({
  enrollKeys: oneOf("off", "manual", "if-safe", "force"),
  includeWellKnownCertificates: flag,
});
const sectorSize = integer(512, 65536);

const customizationFields: Record<keyof SchematicCustomization, Shape> = {
  embeddedMachineConfiguration: text,
  extraKernelArgs: listOf(hashed),
  meta,
  systemExtensions: object({ officialExtensions: listOf(extension(/^[\w.-]+(\/[\w.-]+)+$/)) }),
  bootloader,
  secureboot: secureBoot,
  diskImage: object({ sectorSize }),
};

export const schematicFields: Record<keyof SchematicOptions, Shape> = {
  schematicId: described(
    "A schematic that the factory already has.",
    textThat((id) => /^[\da-f]{64}$/.test(id), "a schematic's id, which has 64 hexadecimal digits in lower case"),
  ),
  extensions: described(
    "Official extensions, such as siderolabs/iscsi-tools. Their order is part of the id.",
    listOf(extension(/^[\w.-]+(\/[\w.-]+)*$/)),
  ),
  kernelArguments: described("Extra kernel arguments, as a list or a map.", kernelArgumentsOf(hashed)),
  meta: described("The META partition's first values.", meta),
  overlay: described(
    "Support for a single-board computer.",
    object({ image: hashed, name: hashed, options: mapOf(anything) }, "image", "name"),
  ),
  bootloader: described("The disk image's bootloader.", withDefaultNote("auto", bootloader)),
  secureBoot: described("Uses the Secure Boot images.", either(flag, secureBoot)),
  sectorSize: described("The disk image's sector size in bytes.", withDefaultNote("512", sectorSize)),
  embeddedMachineConfiguration: described("Config documents that the image boots with.", text),
  owner: described("Your user name at a factory that has logins, where it is part of each id.", hashed),
  customization: described("The same settings in the factory's own format.", object(customizationFields)),
  platform: described("Talos's name of the platform.", withDefaultNote("metal", oneOf(...PLATFORMS.keys()))),
  architecture: described(
    "The processor's architecture.",
    withDefaultNote("arm64 for a single-board computer, and otherwise amd64", oneOf("amd64", "arm64")),
  ),
};
export const schematicShape = described("An installer from the Image Factory.", object(schematicFields));

/** What a schematic has in the factory's own format. */
export const factoryFormatShape = object({
  owner: schematicFields.owner,
  overlay: schematicFields.overlay,
  customization: schematicFields.customization,
});

export const imageFactoryShape = described(
  "The Image Factory's URL. A login goes in it, as https://USER:PASSWORD@HOST, or as https://:TOKEN@HOST.",
  withDefault(DEFAULT_IMAGE_FACTORY, httpUrlShape),
);

export const releaseShape = described(
  "The Talos release, with its patch number.",
  textThat((version) => tryParseVersion(version)?.patch !== undefined, 'a release such as "v1.12.6"'),
);
