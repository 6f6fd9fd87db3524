import { httpUrlShape } from "../config/recipes/addresses";
import { decodeText, nodeAt, readYaml } from "../config/yaml";
import { ConfigError, formatPath, type Path, type ProblemFields } from "../core/problem";
import { conform, type Reader } from "../core/shape";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { isMapping, isPlainObject, type Mapping, valueAt } from "../core/value";
import { tryParseVersion } from "../core/version";
import { DEFAULT_IMAGE_FACTORY } from "./image-urls";
import { describeSchematic } from "./schematic";
import { factoryFormatShape, schematicShape } from "./schematic-shape";
import { isSchematicText, SCHEMATIC_TEXT, withUnixLines } from "./schematic-text";
import type { Schematic, SchematicOptions } from "./schematic-types";

type Report = Reader["report"];

/** Each setting that takes one value, among our options and in the factory's format. */
const SAME_SETTINGS = [
  ["embeddedMachineConfiguration", "embeddedMachineConfiguration"],
  ["bootloader", "bootloader"],
  ["sectorSize", "diskImage.sectorSize"],
  ["secureBoot.enrollKeys", "secureboot.enrollKeys"],
  ["secureBoot.includeWellKnownCertificates", "secureboot.includeWellKnownCertificates"],
] as const;
/** Go writes a longer key in another form. */
const LONGEST_KEY = 128;

/** `undefined` once `report` has heard what is wrong. Its paths start at the options. */
export function checkedSchematic(
  given: unknown,
  osVersion: unknown,
  factory: string,
  report: Report,
): Schematic | undefined {
  let isSound = true;
  const refuse: Report = (...problem) => {
    isSound = false;
    report(...problem);
  };
  const options = conform(given ?? {}, schematicShape, [], { report: refuse });
  if (isMapping(options)) checkTogether(options, refuse);
  // Tagged with a guess, the installer could move a running machine to another release.
  if (!isUnknown(osVersion) && tryParseVersion(osVersion)?.patch === undefined) {
    refuse([], "needs an osVersion with a patch number", 'set one, such as "v1.12.6"');
  }
  return isSound ? describeSchematic(options as SchematicOptions, osVersion as string, factory) : undefined;
}

/**
 * A schematic's id and images, worked out offline. Throws a `ConfigError` with all that is wrong.
 * Beside `SchematicOptions`, the options may have `schematic`: one in the factory's format, as YAML or as an object.
 */
export function planSchematic(options: unknown, osVersion: unknown, factoryUrl?: unknown): Schematic {
  const problems: ProblemFields[] = [];
  const report: Report = (path, message, fix) => problems.push({ path: formatPath(path) || "schematic", message, fix });
  const factory = conform(factoryUrl, httpUrlShape, ["imageFactory"], { report }) as string | undefined;
  const flat = isPlainObject(options) ? withFactoryFormat(options, report) : options;
  const schematic = checkedSchematic(flat, osVersion, factory ?? DEFAULT_IMAGE_FACTORY, report);
  if (!schematic || problems.length > 0) throw new ConfigError(problems);
  return schematic;
}

/** Puts the fields of `schematic` beside the other options. */
function withFactoryFormat({ schematic, ...options }: Record<string, unknown>, report: Report): unknown {
  if (schematic === undefined) return options;
  if (isUnknown(schematic))
    return { ...options, customization: UNKNOWN, architecture: options.architecture ?? UNKNOWN };
  const content = schematic instanceof Uint8Array ? decodeText(schematic, "schematic") : schematic;
  const documents = typeof content === "string" ? readYaml(content, "schematic") : undefined;
  // A file that was emptied by mistake would take every extension off the machines.
  if (documents?.length === 0) report(["schematic"], "is empty", "for a schematic that customises nothing, write {}");
  if (documents && documents.length > 1) report(["schematic"], "has more than one YAML document");
  const spelling = (path: Path) => {
    const node = documents?.[0] && nodeAt(documents[0].root, path.slice(1));
    return node?.kind === "scalar" ? node.text : undefined;
  };
  const given = documents ? (documents[0]?.data ?? {}) : content;
  const problems: Parameters<Report>[] = [];
  const reader = { report: (...problem: Parameters<Report>) => void problems.push(problem), spelling };
  const fields = conform(given, factoryFormatShape, ["schematic"], reader) as Mapping | undefined;
  for (const problem of problems) report(...problem);
  if (!fields || problems.length > 0) return options;
  for (const key of Object.keys(fields)) if (options[key] !== undefined) report([key], "is also set in schematic");
  return { ...options, ...fields };
}

/** What no one field's shape can say. */
function checkTogether(options: Mapping, report: Report): void {
  for (const [ours, theirs] of SAME_SETTINGS) {
    const paths = [ours.split("."), ["customization", ...theirs.split(".")]];
    if (paths.every((path) => valueAt(options, path) !== undefined)) {
      report(paths[0]!, `is also set as customization.${theirs}`, "keep one of them");
    }
  }
  for (const path of [["embeddedMachineConfiguration"], ["customization", "embeddedMachineConfiguration"]]) {
    const text = valueAt(options, path);
    if (typeof text !== "string" || isSchematicText(withUnixLines(text))) continue;
    // A config may hold secrets, so only the place is named.
    const lines = text.replace(/^\ufeff/, "").split(/\r?\n/);
    const line = lines.findIndex((each) => !isSchematicText(each) || each.endsWith(" "));
    report(path, `is not ${SCHEMATIC_TEXT}`, `mend its line ${Math.max(line, 0) + 1}`);
  }
  const overlayOptions = valueAt(options, ["overlay", "options"]);
  if (overlayOptions !== undefined) checkOverlayOption(overlayOptions, ["overlay", "options"], report);

  if (options.schematicId === undefined) return;
  for (const [key, value] of Object.entries(options)) {
    const picksImages =
      ["schematicId", "platform", "architecture"].includes(key) || (key === "secureBoot" && !isMapping(value));
    if (!picksImages) report([key], "cannot be given beside schematicId, which fixes the schematic's content");
  }
}

function checkOverlayOption(value: unknown, path: Path, report: Report): void {
  if (Array.isArray(value)) return value.forEach((item, index) => checkOverlayOption(item, [...path, index], report));
  if (isPlainObject(value)) {
    for (const [key, child] of Object.entries(value)) {
      if (isSchematicText(key) && !key.includes("\n") && Buffer.byteLength(key) <= LONGEST_KEY) {
        checkOverlayOption(child, [...path, key], report);
      } else {
        report(path, `has a key that is not one line of up to ${LONGEST_KEY} bytes`);
      }
    }
  } else if (typeof value === "string") {
    if (!isSchematicText(value)) report(path, `is not ${SCHEMATIC_TEXT}`);
  } else if (typeof value === "number") {
    // Go writes other fractions with an exponent.
    const isPlain = Number.isSafeInteger(value) || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
    if (!isPlain) report(path, "is a number that a schematic's id cannot be worked out for", "quote it");
  } else if (typeof value !== "boolean" && typeof value !== "bigint" && value !== null) {
    report(path, "must be text, a number, true or false, a list or a mapping");
  }
}
