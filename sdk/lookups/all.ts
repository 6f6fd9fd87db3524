import { extensionsLookup, imageUrlsLookup, overlaysLookup, talosVersionsLookup } from "./image-factory";
import type { Lookup } from "./lookup";
import { disksLookup, healthLookup } from "./machines";

/** Every look-up, with the shapes of its arguments and of its result. */
export const LOOKUPS: readonly Lookup<never, object>[] = [
  talosVersionsLookup,
  extensionsLookup,
  overlaysLookup,
  imageUrlsLookup,
  disksLookup,
  healthLookup,
];
