import type { KernelArguments } from "../config/recipes/options";
import type { ImageUrls } from "./image-urls";

/** The value of an overlay's option. */
export type OverlayOption =
  string | number | boolean | readonly OverlayOption[] | { readonly [key: string]: OverlayOption };

/** `auto` and `none` leave the choice to the factory. */
export type Bootloader = "auto" | "none" | "dual-boot" | "sd-boot" | "grub";

export interface SecureBootOptions {
  /** When the first boot enrolls the keys. Default: `if-safe`, which means in a virtual machine. */
  readonly enrollKeys?: "off" | "manual" | "if-safe" | "force";
  /** Enrolls the well-known UEFI certificates too. Default: false. */
  readonly includeWellKnownCertificates?: boolean;
}

/** The `customization` of a schematic in the Image Factory's own format. */
export interface SchematicCustomization {
  /** Config documents that the image boots with. Default: none. */
  readonly embeddedMachineConfiguration?: string;
  /** Extra kernel arguments. Default: none. */
  readonly extraKernelArgs?: readonly string[];
  /** The META partition's first values. Default: none. */
  readonly meta?: readonly {
    /** The META key, from 0 to 255. */
    readonly key: number;
    /** What the key holds. */
    readonly value: string;
  }[];
  /** The image's extensions. Default: none. */
  readonly systemExtensions?: {
    /** Their names, such as `siderolabs/iscsi-tools`. Default: none. */
    readonly officialExtensions?: readonly string[];
  };
  /** The disk image's bootloader. Default: `auto`. */
  readonly bootloader?: Bootloader;
  /** How the Secure Boot images enroll their keys. Default: the factory's choice. */
  readonly secureboot?: SecureBootOptions;
  /** The disk image's layout. Default: the factory's choice. */
  readonly diskImage?: {
    /** In bytes. Default: 512. */
    readonly sectorSize?: number;
  };
}

/** What the Image Factory builds into a Talos image, and which of its images a machine uses. */
export interface SchematicOptions {
  /** A schematic that the factory already has, in place of the options that make up an id. Default: none. */
  readonly schematicId?: string;
  /** Official extensions, such as `siderolabs/iscsi-tools`. Their order is part of the id. Default: none. */
  readonly extensions?: readonly string[];
  /** Extra kernel arguments. Default: none. */
  readonly kernelArguments?: KernelArguments;
  /** The META partition's first values. Default: none. */
  readonly meta?: SchematicCustomization["meta"];
  /** Support for a single-board computer. Default: none. */
  readonly overlay?: {
    /** The overlay's image, such as `siderolabs/sbc-raspberrypi`. */
    readonly image: string;
    /** The overlay's name, such as `rpi_generic`. */
    readonly name: string;
    /** The overlay's own settings. Default: none. */
    readonly options?: Readonly<Record<string, OverlayOption>>;
  };
  /** The disk image's bootloader. Default: `auto`. */
  readonly bootloader?: Bootloader;
  /** Uses the Secure Boot images. Default: false. */
  readonly secureBoot?: boolean | SecureBootOptions;
  /** The disk image's sector size in bytes. Default: 512. */
  readonly sectorSize?: number;
  /** Config documents that the image boots with. Whoever knows the id can read them on a public factory. Default: none. */
  readonly embeddedMachineConfiguration?: string;
  /** Your user name at a factory that has logins, where it is part of each id. Default: none. */
  readonly owner?: string;
  /** The same settings in the factory's own format. Its lists come before those of the other options. Default: none. */
  readonly customization?: SchematicCustomization;
  /** Talos's name of the platform, such as `nocloud` or `aws`. It is not part of the id. Default: `metal`. */
  readonly platform?: string;
  /** It is not part of the id. Default: `arm64` with an overlay, and otherwise `amd64`. */
  readonly architecture?: "amd64" | "arm64";
}

/** A schematic as the factory knows it, and its images for one release. A field may be `UNKNOWN`. */
export interface Schematic extends ImageUrls {
  readonly id: string;
  /** The canonical YAML, whose SHA-256 is the id. Empty if the program gave only the id. */
  readonly text: string;
  /** Whether it customises nothing. */
  readonly isEmpty: boolean;
  /** Whether it may name an extension or an overlay, which a release can lack. */
  readonly dependsOnRelease: boolean;
  /** The factory's URL, without a slash at its end. It may hold a login. */
  readonly factory: string;
  /** The release of the images. */
  readonly osVersion: string;
}
