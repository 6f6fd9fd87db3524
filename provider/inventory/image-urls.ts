// Where an Image Factory serves the images of a schematic. Nothing here asks the factory.
import { releaseOf } from "../config/release";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { formatVersion, tryParseVersion } from "../core/version";

export const DEFAULT_IMAGE_FACTORY = "https://factory.talos.dev";
/** The public factory serves iPXE from a host of its own. */
const DEFAULT_PXE_FACTORY = "https://pxe.talos.dev";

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

/** Which of a schematic's images are meant. Any text may be `UNKNOWN`. */
export interface ImageChoice {
  readonly schematicId: string;
  readonly osVersion: string;
  readonly imageFactory: string;
  readonly platform?: string;
  readonly architecture?: string;
  readonly secureBoot?: boolean;
  /** The machine is a single-board computer, whose schematic has an overlay. */
  readonly sbc?: boolean;
}

/** The addresses of a schematic's images for one release. */
export interface ImageUrls {
  readonly installerImage: string;
  readonly isoUrl: string;
  /** Absent for a platform that has no disk image. */
  readonly diskImageUrl?: string;
  /** An iPXE script. */
  readonly pxeUrl: string;
  readonly kernelUrl: string;
  readonly kernelCommandLineUrl: string;
  readonly initramfsUrl: string;
  readonly ukiUrl: string;
}

export function imageUrlsOf(choice: ImageChoice): ImageUrls {
  const { schematicId, sbc, platform = "metal", architecture = sbc ? "arm64" : "amd64" } = choice;
  const factory = choice.imageFactory.replace(/\/+$/, "");
  const version = tryParseVersion(choice.osVersion);
  const release = version && releaseOf(version);
  const tag = version ? formatVersion(version) : UNKNOWN;
  const variant = choice.secureBoot ? "-secureboot" : "";
  const installer = release?.installerForEachPlatform === false ? "installer" : `${platform}-installer`;
  const usualEnding = isUnknown(platform) ? UNKNOWN : PLATFORMS.get(platform);
  const ending = sbc || release?.zstdDiskImages === false ? usualEnding?.replace("zst", "xz") : usualEnding;
  const [folder, name] = [`${factory}/image/${schematicId}/${tag}`, `${platform}-${architecture}${variant}`];
  const registry = isUnknown(factory) ? UNKNOWN : new URL(factory).host;
  return {
    installerImage: `${registry}/${installer}${variant}/${schematicId}:${tag}`,
    isoUrl: `${folder}/${name}.iso`,
    diskImageUrl: ending && `${folder}/${name}.${ending}`,
    pxeUrl: `${factory === DEFAULT_IMAGE_FACTORY ? DEFAULT_PXE_FACTORY : factory}/pxe/${schematicId}/${tag}/${name}`,
    kernelUrl: `${folder}/kernel-${architecture}`,
    kernelCommandLineUrl: `${folder}/cmdline-${name}`,
    initramfsUrl: `${folder}/initramfs-${architecture}.xz`,
    ukiUrl: `${folder}/${name}-uki.efi`,
  };
}
