import { createHash } from "node:crypto";
import type { Mapping, Value } from "../core/value";
import { kernelArgumentList } from "../config/recipes/kernel-arguments";
import type { Secrecy } from "../config/redact";
import { hasUnknown, isUnknown, UNKNOWN } from "../core/unknown";
import { DEFAULT_IMAGE_FACTORY, imageUrlsOf } from "./image-urls";
import { GoMap, schematicText, withUnixLines } from "./schematic-text";
import type { Schematic, SchematicOptions } from "./schematic-types";

/** Works out, offline, what the factory will answer. The arguments have been checked. */
export function describeSchematic(given: SchematicOptions, osVersion: string, imageFactory: string): Schematic {
  const options: SchematicOptions = isUnknown(given) ? { extensions: [UNKNOWN] } : given;
  const { schematicId, platform, architecture, secureBoot, ...content } = options;
  const known = !hasUnknown([content, secureBoot]);
  const text = known ? schematicText(canonicalForm(options)) : UNKNOWN;
  const id = schematicId ?? (known ? createHash("sha256").update(text).digest("hex") : UNKNOWN);
  const images = { platform, architecture, secureBoot: Boolean(secureBoot), sbc: Boolean(content.overlay) };
  return {
    id,
    text: schematicId ? "" : text,
    isEmpty: !schematicId && text === "customization: {}\n",
    dependsOnRelease: Boolean(schematicId) || /^(overlay| {4}systemExtensions):/m.test(text),
    factory: imageFactory.replace(/\/+$/, ""),
    osVersion,
    ...imageUrlsOf({ schematicId: id, osVersion, imageFactory, ...images }),
  };
}

/** The public factory has the empty schematic. One that is set up anew has none at all. */
export function isBuiltIn({ isEmpty, factory }: Pick<Schematic, "isEmpty" | "factory">): boolean {
  return isEmpty && factory === DEFAULT_IMAGE_FACTORY;
}

/** The ids of the schematics that hold a secret. A factory shows a schematic to anyone who knows its id. */
export function secretIdsOf(schematics: readonly Schematic[], secrecy: Secrecy): string[] {
  const idsByText = new Map(schematics.filter(({ isEmpty }) => !isEmpty).map(({ text, id }) => [text, id]));
  return [...idsByText].filter(([text]) => secrecy.scrub(text) !== text).map(([, id]) => id);
}

/** The factory hashes its own serialisation, so the keys' order and what is left out are fixed. */
function canonicalForm(options: SchematicOptions): Mapping {
  const { owner, overlay, customization: native = {}, extensions = [], kernelArguments = [], meta = [] } = options;
  const secureBoot = { ...native.secureboot, ...(typeof options.secureBoot === "object" && options.secureBoot) };
  const bootloader = options.bootloader ?? native.bootloader;
  const embedded = options.embeddedMachineConfiguration ?? native.embeddedMachineConfiguration;
  const overlayOptions = Object.keys(overlay?.options ?? {}).length > 0 && { options: new GoMap(overlay!.options!) };
  return {
    ...withoutEmpty({
      owner,
      overlay: overlay && ({ image: overlay.image, name: overlay.name, ...overlayOptions } as unknown as Mapping),
    }),
    customization: withoutEmpty({
      embeddedMachineConfiguration: embedded && withUnixLines(embedded),
      extraKernelArgs: [...(native.extraKernelArgs ?? []), ...kernelArgumentList(kernelArguments)],
      meta: [...(native.meta ?? []), ...meta].map(({ key, value }) => ({ key, value })),
      systemExtensions: withoutEmpty({
        officialExtensions: [
          ...(native.systemExtensions?.officialExtensions ?? []),
          ...extensions.map((name) => (name.includes("/") ? name : `siderolabs/${name}`)),
        ],
      }),
      // The factory's web page says `auto` and its format `none`, and both leave the field out.
      bootloader: bootloader === "auto" || bootloader === "none" ? undefined : bootloader,
      secureboot: withoutEmpty({
        enrollKeys: secureBoot.enrollKeys,
        includeWellKnownCertificates: secureBoot.includeWellKnownCertificates,
      }),
      diskImage: withoutEmpty({ sectorSize: options.sectorSize ?? native.diskImage?.sectorSize }),
    }),
  };
}

function withoutEmpty(fields: Readonly<Record<string, Value | undefined>>): Mapping {
  const isFilled = (value: unknown) => Boolean(value && (typeof value !== "object" || Object.keys(value).length > 0));
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isFilled(value))) as Mapping;
}
