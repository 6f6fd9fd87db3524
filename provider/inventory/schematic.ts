import { createHash } from "node:crypto";
import type { Mapping, Value } from "../core/value";
import { kernelArgumentList } from "../config/recipes/kernel-arguments";
import { hasUnknown, isUnknown, UNKNOWN } from "../core/unknown";
import { formatVersion, tryParseVersion } from "../core/version";
import { releaseOf } from "../config/release";
import { schematicText } from "./schematic-text";
import type { Schematic, SchematicOptions } from "./types";

export const DEFAULT_IMAGE_FACTORY = "https://factory.talos.dev";

/** Talos's platforms, each with the file ending of its usual disk image. */
export const PLATFORMS: ReadonlyMap<string, string | undefined> = new Map([
  ["metal", "raw.zst"],
  ["akamai", "raw.gz"],
  ["alibabacloud", "qcow2"],
  ["aws", "raw.xz"],
  ["azure", "vhd.xz"],
  ["cloudstack", "raw.gz"],
  ["digital-ocean", "raw.gz"],
  ["equinixMetal", undefined],
  ["exoscale", "qcow2"],
  ["gcp", "raw.tar.gz"],
  ["hcloud", "raw.xz"],
  ["nocloud", "raw.xz"],
  ["opennebula", "raw.zst"],
  ["openstack", "raw.xz"],
  ["oracle", "qcow2"],
  ["scaleway", "raw.zst"],
  ["upcloud", "raw.xz"],
  ["vmware", "ova"],
  ["vultr", undefined],
]);

/** Works out, offline, what the factory will answer. The arguments have been checked. */
export function describeSchematic(given: SchematicOptions, osVersion: string, factoryUrl: string): Schematic {
  const options: SchematicOptions = isUnknown(given) ? { extensions: [UNKNOWN] } : given;
  const { platform = "metal", architecture = "amd64", secureBoot, ...content } = options;
  const known = !hasUnknown([content, secureBoot]);
  const text = known ? schematicText(canonicalForm(options)) : UNKNOWN;
  const id = known ? createHash("sha256").update(text).digest("hex") : UNKNOWN;

  const factory = factoryUrl.replace(/\/+$/, "");
  const version = tryParseVersion(osVersion);
  const tag = version ? formatVersion(version) : UNKNOWN;
  const variant = secureBoot ? "-secureboot" : "";
  const installer = version && !releaseOf(version).installerForEachPlatform ? "installer" : `${platform}-installer`;
  const usualEnding = isUnknown(platform) ? UNKNOWN : PLATFORMS.get(platform);
  const ending = version && !releaseOf(version).zstdDiskImages ? usualEnding?.replace("zst", "xz") : usualEnding;
  const image = `${factory}/image/${id}/${tag}/${platform}-${architecture}${variant}`;
  return {
    id,
    text,
    isEmpty: text === "customization: {}\n",
    factory,
    installerImage: `${isUnknown(factory) ? UNKNOWN : new URL(factory).host}/${installer}${variant}/${id}:${tag}`,
    isoUrl: `${image}.iso`,
    diskImageUrl: ending && `${image}.${ending}`,
  };
}

/** The factory hashes its own serialisation, so the keys' order and what is left out are fixed. */
function canonicalForm(options: SchematicOptions): Mapping {
  const { overlay, extensions = [], kernelArguments = [], meta = [] } = options;
  const secureBoot = typeof options.secureBoot === "object" ? options.secureBoot : {};
  const overlayOptions = Object.fromEntries(
    Object.entries(overlay?.options ?? {}).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
  return {
    ...withoutEmpty({
      overlay: overlay && { image: overlay.image, name: overlay.name, ...withoutEmpty({ options: overlayOptions }) },
    }),
    customization: withoutEmpty({
      extraKernelArgs: kernelArgumentList(kernelArguments),
      meta: meta.map(({ key, value }) => ({ key, value })),
      systemExtensions: withoutEmpty({
        officialExtensions: extensions.map((name) => (name.includes("/") ? name : `siderolabs/${name}`)),
      }),
      bootloader: options.bootloader,
      secureboot: withoutEmpty({
        enrollKeys: secureBoot.enrollKeys,
        includeWellKnownCertificates: secureBoot.includeWellKnownCertificates,
      }),
      diskImage: withoutEmpty({ sectorSize: options.sectorSize }),
    }),
  };
}

function withoutEmpty(fields: Readonly<Record<string, Value | undefined>>): Mapping {
  const isFilled = (value: unknown) => Boolean(value && (typeof value !== "object" || Object.keys(value).length > 0));
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isFilled(value))) as Mapping;
}
