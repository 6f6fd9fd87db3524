// What one look at an address finds.
import type { Config } from "../config/document";
import { roleOf } from "../config/render-worker";
import type { Version } from "../core/version";
import type { Mark } from "./mark";

/** How a machine is told from another one at the same address. It is part of the stored format. */
export interface Identity {
  /** Talos makes it at the first boot after an install or a reset. */
  readonly nodeId: string;
  readonly systemUuid?: string;
  /** Its name in etcd. */
  readonly hostname?: string;
  /** Its name in Kubernetes. */
  readonly nodename?: string;
}

/** The Talos that a machine runs. */
export interface RunningImage {
  readonly version: string;
  readonly platform: string;
  /** Absent when the image is not from an Image Factory. */
  readonly schematic?: string;
  readonly extensions: readonly string[];
  readonly secureBoot?: boolean;
}

/** A configured machine of this cluster. */
export interface Sighting extends RunningImage {
  readonly state: "configured";
  readonly identity: Identity;
  readonly os: Version;
  /** Whether its platform can hand it a config at boot. */
  readonly isCloud: boolean;
  readonly bootId: string;
  /** It boots a unified kernel image, whose command line is built in. */
  readonly bootsUki: boolean;
  readonly active: Config;
  readonly activeDigest: string;
  /** The config for the next boot. Absent where Talos does not tell. */
  readonly persistent?: Config;
  readonly persistentDigest?: string;
  readonly mark?: Mark;
  /** False without META, and when the mark's key holds someone else's value. */
  readonly canBeMarked: boolean;
  readonly hasEtcdData: boolean;
}

/** A machine with no config on its disk. */
export interface Blank {
  readonly state: "blank";
  /** Absent in maintenance mode. Otherwise it holds a config of this cluster in memory, and answers mutual TLS. */
  readonly failedInstall?: string;
}

export type Sight =
  | Sighting
  | Blank
  /** Its certificate is from another CA. */
  | { readonly state: "foreign" }
  /** It did not answer, or is about to go down. */
  | { readonly state: "silent" }
  /** Nobody asked: the preview is offline, or does not know the address. */
  | { readonly state: "unread" };

export const UNREAD: Sight = { state: "unread" };

export const isControlPlane = ({ active }: Sighting) => roleOf(active) === "controlplane";

/** Whether this config is active, and will be after a boot too. */
export function holds({ activeDigest, persistentDigest = activeDigest }: Sighting, digest: string): boolean {
  return activeDigest === digest && persistentDigest === digest;
}
