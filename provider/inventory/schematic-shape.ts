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
const meta = listOf(
  object(
    {
      key: described("The META key, from 0 to 255.", integer(0, 255)),
      value: described("What the key holds.", hashed),
    },
    "key",
    "value",
  ),
);
const bootloader = oneOf("auto", "none", "dual-boot", "sd-boot", "grub");
const secureBoot = object({
  enrollKeys: described(
    "When the first boot enrolls the keys. Default: if-safe, which means in a virtual machine.",
    oneOf("off", "manual", "if-safe", "force"),
  ),
  includeWellKnownCertificates: described("Enrolls the well-known UEFI certificates too. Default: false.", flag),
});
const sectorSize = integer(512, 65536);

const customizationFields: Record<keyof SchematicCustomization, Shape> = {
  embeddedMachineConfiguration: described("Config documents that the image boots with. Default: none.", text),
  extraKernelArgs: described("Extra kernel arguments. Default: none.", listOf(hashed)),
  meta: described("The META partition's first values. Default: none.", meta),
  systemExtensions: described(
    "The image's extensions. Default: none.",
    object({
      officialExtensions: described(
        "Their names, such as siderolabs/iscsi-tools. Default: none.",
        listOf(extension(/^[\w.-]+(\/[\w.-]+)+$/)),
      ),
    }),
  ),
  bootloader: described("The disk image's bootloader. Default: auto.", bootloader),
  secureboot: described("How the Secure Boot images enroll their keys. Default: the factory's choice.", secureBoot),
  diskImage: described(
    "The disk image's layout. Default: the factory's choice.",
    object({ sectorSize: described("In bytes. Default: 512.", sectorSize) }),
  ),
};

export const schematicFields: Record<keyof SchematicOptions, Shape> = {
  schematicId: described(
    "A schematic that the factory already has. Default: none.",
    textThat((id) => /^[\da-f]{64}$/.test(id), "a schematic's id, which has 64 hexadecimal digits in lower case"),
  ),
  extensions: described(
    "Official extensions, such as siderolabs/iscsi-tools. Their order is part of the id. Default: none.",
    listOf(extension(/^[\w.-]+(\/[\w.-]+)*$/)),
  ),
  kernelArguments: described("Extra kernel arguments, as a list or a map. Default: none.", kernelArgumentsOf(hashed)),
  meta: described("The META partition's first values. Default: none.", meta),
  overlay: described(
    "Support for a single-board computer. Default: none.",
    object(
      {
        image: described("The overlay's image, such as siderolabs/sbc-raspberrypi.", hashed),
        name: described("The overlay's name, such as rpi_generic.", hashed),
        options: described("The overlay's own settings. Default: none.", mapOf(anything)),
      },
      "image",
      "name",
    ),
  ),
  bootloader: described("The disk image's bootloader.", withDefaultNote("auto", bootloader)),
  secureBoot: described("Uses the Secure Boot images. Default: false.", either(flag, secureBoot)),
  sectorSize: described("The disk image's sector size in bytes.", withDefaultNote("512", sectorSize)),
  embeddedMachineConfiguration: described("Config documents that the image boots with. Default: none.", text),
  owner: described("Your user name at a factory that has logins, where it is part of each id. Default: none.", hashed),
  customization: described(
    "The same settings in the factory's own format. Default: none.",
    object(customizationFields),
  ),
  platform: described("Talos's name of the platform.", withDefaultNote("metal", oneOf(...PLATFORMS.keys()))),
  architecture: described(
    "The processor's architecture.",
    withDefaultNote("arm64 for a single-board computer, and otherwise amd64", oneOf("amd64", "arm64")),
  ),
};
export const schematicShape = described(
  "An installer from the Image Factory. Default: the stock installer.",
  object(schematicFields),
);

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
