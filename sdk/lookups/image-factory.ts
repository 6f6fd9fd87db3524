// What an Image Factory offers, and where it serves it.
import type * as pulumi from "@pulumi/pulumi";
import { type Extension, ImageFactory, type Overlay } from "../../provider/clients/image-factory";
import { ConfigError } from "../../provider/core/problem";
import { described, flag, listOf, object, text, withDefault } from "../../provider/core/shape";
import { parseVersion, tryParseVersion } from "../../provider/core/version";
import { type ImageUrls, imageUrlsOf } from "../../provider/inventory/image-urls";
import { imageFactoryShape, releaseShape, schematicFields } from "../../provider/inventory/schematic-shape";
import type { InputsOf } from "../inputs/types";
import { look, lookOutput, type Lookup, type LookupOutputOptions } from "./lookup";

export interface ImageFactoryArgs {
  /** A login goes in the URL: `https://USER:PASSWORD@HOST` or `https://:TOKEN@HOST`. Default: `https://factory.talos.dev`. */
  readonly imageFactory?: string;
}

export interface GetTalosVersionsArgs extends ImageFactoryArgs {
  /** Leaves out alphas, betas and release candidates. Default: false. */
  readonly stableOnly?: boolean;
}

export interface GetTalosVersionsResult {
  /** Such as `v1.12.6`, the oldest first. */
  readonly versions: string[];
}

export interface GetExtensionsArgs extends ImageFactoryArgs {
  /** The Talos release, with its patch number. */
  readonly osVersion: string;
  /** Only these, each of which must exist. `iscsi-tools` is short for `siderolabs/iscsi-tools`. Default: all. */
  readonly names?: readonly string[];
  /** Only those whose name contains one of these. Default: all. */
  readonly nameContains?: readonly string[];
}

export interface GetExtensionsResult {
  readonly extensions: Extension[];
}

export interface GetOverlaysArgs extends ImageFactoryArgs {
  /** The Talos release, with its patch number. */
  readonly osVersion: string;
  /** Only those whose name contains one of these. Default: all. */
  readonly nameContains?: readonly string[];
}

export interface GetOverlaysResult {
  readonly overlays: Overlay[];
}

export interface GetImageUrlsArgs extends ImageFactoryArgs {
  /** A schematic that the factory already has. */
  readonly schematicId: string;
  /** The Talos release, with its patch number. */
  readonly osVersion: string;
  /** Talos's name of the platform. Default: `metal`. */
  readonly platform?: string;
  /** The processor's architecture. Default: `arm64` with `sbc`, and otherwise `amd64`. */
  readonly architecture?: "amd64" | "arm64";
  /** Gives the Secure Boot images. Default: false. */
  readonly secureBoot?: boolean;
  /** The machine is a single-board computer, and the schematic has its overlay. Default: false. */
  readonly sbc?: boolean;
}

export type GetImageUrlsResult = ImageUrls;

type WithFactory<Args> = Args & Required<ImageFactoryArgs>;

const common = { osVersion: releaseShape, imageFactory: imageFactoryShape };
const nameContainsShape = described("Only those whose name contains one of these. Default: all.", listOf(text));
const textFields = (descriptions: Record<string, string>) =>
  Object.fromEntries(Object.entries(descriptions).map(([key, description]) => [key, described(description, text)]));
const allRequired = (fields: Parameters<typeof object>[0]) => object(fields, ...Object.keys(fields));
const IMAGE = { ref: "The image, with its tag.", digest: "The image's digest." };
const containing = (parts: readonly string[] | undefined) => (item: { name: string }) =>
  parts?.some((part) => item.name.includes(part)) ?? true;

export const talosVersionsLookup: Lookup<WithFactory<GetTalosVersionsArgs>, GetTalosVersionsResult> = {
  name: "getTalosVersions",
  description: "The Talos releases that an Image Factory builds.",
  args: object({
    stableOnly: described("Leaves out alphas, betas and release candidates.", withDefault(false, flag)),
    imageFactory: imageFactoryShape,
  }),
  result: allRequired({ versions: described("Such as v1.12.6, the oldest first.", listOf(text)) }),
  async run({ imageFactory, stableOnly }) {
    const all = (await new ImageFactory(imageFactory).versions()).filter(tryParseVersion).sort(compareReleases);
    return { versions: all.filter((version) => !(stableOnly && tryParseVersion(version)?.prerelease)) };
  },
};

export const extensionsLookup: Lookup<WithFactory<GetExtensionsArgs>, GetExtensionsResult> = {
  name: "getExtensions",
  description: "The official system extensions of a Talos release.",
  args: object(
    {
      ...common,
      names: described("Only these, each of which must exist. Default: all.", schematicFields.extensions),
      nameContains: nameContainsShape,
    },
    "osVersion",
  ),
  result: allRequired({
    extensions: described(
      "In the factory's order.",
      listOf(
        allRequired(
          textFields({
            name: "Such as siderolabs/iscsi-tools.",
            ...IMAGE,
            author: "Who maintains it.",
            description: "What it is for.",
          }),
        ),
      ),
    ),
  }),
  async run({ imageFactory, osVersion, names, nameContains }) {
    const factory = new ImageFactory(imageFactory);
    const all = await factory.extensions(osVersion);
    const wanted = names?.map((name) => (name.includes("/") ? name : `siderolabs/${name}`));
    const unknown = (wanted ?? []).filter((name) => !all.some((extension) => extension.name === name));
    if (unknown.length > 0) {
      const message = `${factory.label} has no extension ${unknown.join(" or ")} for Talos ${osVersion}`;
      throw new ConfigError([{ source: { name: this.name }, path: "names", message }]);
    }
    return { extensions: all.filter(({ name }) => wanted?.includes(name) ?? true).filter(containing(nameContains)) };
  },
};

export const overlaysLookup: Lookup<WithFactory<GetOverlaysArgs>, GetOverlaysResult> = {
  name: "getOverlays",
  description: "The official overlays of a Talos release, for single-board computers.",
  args: object({ ...common, nameContains: nameContainsShape }, "osVersion"),
  result: allRequired({
    overlays: described(
      "In the factory's order.",
      listOf(
        allRequired(
          textFields({ name: "Such as rpi_generic.", image: "Such as siderolabs/sbc-raspberrypi.", ...IMAGE }),
        ),
      ),
    ),
  }),
  async run({ imageFactory, osVersion, nameContains }) {
    return { overlays: (await new ImageFactory(imageFactory).overlays(osVersion)).filter(containing(nameContains)) };
  },
};

const ALWAYS_THERE = textFields({
  installerImage: "For installImage, and for upgrades.",
  isoUrl: "The ISO.",
  pxeUrl: "An iPXE script.",
  kernelUrl: "The kernel.",
  kernelCommandLineUrl: "A text file with the kernel's command line.",
  initramfsUrl: "The initramfs.",
  ukiUrl: "The unified kernel image.",
});

export const imageUrlsLookup: Lookup<WithFactory<GetImageUrlsArgs>, GetImageUrlsResult> = {
  name: "getImageUrls",
  description: "The addresses of a schematic's images. It contacts no factory.",
  args: object(
    {
      schematicId: schematicFields.schematicId,
      ...common,
      platform: schematicFields.platform,
      architecture: schematicFields.architecture,
      secureBoot: described("Gives the Secure Boot images.", withDefault(false, flag)),
      sbc: described("The machine is a single-board computer.", withDefault(false, flag)),
    },
    "schematicId",
    "osVersion",
  ),
  result: object(
    { ...ALWAYS_THERE, diskImageUrl: described("The platform's usual disk image, if it has one.", text) },
    ...Object.keys(ALWAYS_THERE),
  ),
  isOffline: true,
  run: imageUrlsOf,
};

/** A release comes after its prereleases, and `alpha.10` after `alpha.9`. */
function compareReleases(first: string, second: string): number {
  const [a, b] = [parseVersion(first, "version"), parseVersion(second, "version")];
  const order = a.major - b.major || a.minor - b.minor || (a.patch ?? 0) - (b.patch ?? 0);
  if (order !== 0 || !a.prerelease || !b.prerelease) return order || Number(!a.prerelease) - Number(!b.prerelease);
  return a.prerelease.localeCompare(b.prerelease, "en", { numeric: true });
}

/** The Talos releases that an Image Factory builds. */
export function getTalosVersions(args?: GetTalosVersionsArgs): Promise<GetTalosVersionsResult> {
  return look(talosVersionsLookup, args);
}

/** `getTalosVersions`, with Outputs allowed in its arguments. */
export function getTalosVersionsOutput(
  args?: InputsOf<GetTalosVersionsArgs>,
  opts?: LookupOutputOptions,
): pulumi.Output<GetTalosVersionsResult> {
  return lookOutput(talosVersionsLookup, args, opts);
}

/** The official system extensions of a Talos release. */
export function getExtensions(args: GetExtensionsArgs): Promise<GetExtensionsResult> {
  return look(extensionsLookup, args);
}

/** `getExtensions`, with Outputs allowed in its arguments. */
export function getExtensionsOutput(
  args: InputsOf<GetExtensionsArgs>,
  opts?: LookupOutputOptions,
): pulumi.Output<GetExtensionsResult> {
  return lookOutput(extensionsLookup, args, opts);
}

/** The official overlays of a Talos release, for single-board computers. */
export function getOverlays(args: GetOverlaysArgs): Promise<GetOverlaysResult> {
  return look(overlaysLookup, args);
}

/** `getOverlays`, with Outputs allowed in its arguments. */
export function getOverlaysOutput(
  args: InputsOf<GetOverlaysArgs>,
  opts?: LookupOutputOptions,
): pulumi.Output<GetOverlaysResult> {
  return lookOutput(overlaysLookup, args, opts);
}

/** The addresses of a schematic's images. It contacts no factory. */
export function getImageUrls(args: GetImageUrlsArgs): Promise<GetImageUrlsResult> {
  return look(imageUrlsLookup, args);
}

/** `getImageUrls`, with Outputs allowed in its arguments. */
export function getImageUrlsOutput(
  args: InputsOf<GetImageUrlsArgs>,
  opts?: LookupOutputOptions,
): pulumi.Output<GetImageUrlsResult> {
  return lookOutput(imageUrlsLookup, args, opts);
}
