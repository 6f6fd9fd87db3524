import { ConfigError, formatPath, type ProblemFields } from "../core/problem";
import { httpUrlShape } from "../config/recipes/addresses";
import { kernelArgumentsOf } from "../config/recipes/kernel-arguments";
import {
  conform,
  described,
  either,
  flag,
  integer,
  listOf,
  mapOf,
  object,
  oneOf,
  textThat,
  type Reader,
  type Shape,
} from "../core/shape";
import { isUnknown } from "../core/unknown";
import { tryParseVersion } from "../core/version";
import { DEFAULT_IMAGE_FACTORY, describeSchematic, PLATFORMS } from "./schematic";
import { isSchematicText } from "./schematic-text";
import type { Schematic, SchematicOptions } from "./types";

const hashed = textThat(isSchematicText, "plain ASCII without tabs or blanks at a line's end, which its id needs");

const schematicFields: Record<keyof SchematicOptions, Shape> = {
  extensions: listOf(textThat((name) => /^[\w.-]+(\/[\w.-]+)?$/.test(name), "a name such as siderolabs/iscsi-tools")),
  kernelArguments: kernelArgumentsOf(hashed),
  meta: listOf(object({ key: integer(0, 255), value: hashed }, "key", "value")),
  overlay: object(
    { image: hashed, name: hashed, options: mapOf(either(flag, { type: "integer" }, hashed)) },
    "image",
    "name",
  ),
  bootloader: oneOf("dual-boot", "sd-boot", "grub"),
  secureBoot: either(
    flag,
    object({ enrollKeys: oneOf("off", "manual", "if-safe", "force"), includeWellKnownCertificates: flag }),
  ),
  sectorSize: integer(512, 65536),
  platform: oneOf(...PLATFORMS.keys()),
  architecture: oneOf("amd64", "arm64"),
};
export const schematicShape = described("An installer from the Image Factory.", object(schematicFields));

/** `undefined` once `report` has heard what is wrong. Its paths start at the options. */
export function checkedSchematic(
  given: unknown,
  osVersion: unknown,
  factory: string,
  report: Reader["report"],
): Schematic | undefined {
  let isSound = true;
  const refuse: Reader["report"] = (...problem) => {
    isSound = false;
    report(...problem);
  };
  const options = conform(given ?? {}, schematicShape, [], { report: refuse });
  // Tagged with a guess, the installer could move a running machine to another release.
  if (!isUnknown(osVersion) && tryParseVersion(osVersion)?.patch === undefined) {
    refuse([], "needs an osVersion with a patch number", 'set one, such as "v1.12.6"');
  }
  return isSound ? describeSchematic(options as SchematicOptions, osVersion as string, factory) : undefined;
}

/** A schematic's id and images, worked out offline. Throws a `ConfigError` with all that is wrong. */
export function planSchematic(options: unknown, osVersion: unknown, factoryUrl?: unknown): Schematic {
  const problems: ProblemFields[] = [];
  const report: Reader["report"] = (path, message, fix) =>
    problems.push({ path: formatPath(path) || "schematic", message, fix });
  const factory = conform(factoryUrl, httpUrlShape, ["imageFactory"], { report }) as string | undefined;
  const schematic = checkedSchematic(options, osVersion, factory ?? DEFAULT_IMAGE_FACTORY, report);
  if (!schematic || problems.length > 0) throw new ConfigError(problems);
  return schematic;
}
