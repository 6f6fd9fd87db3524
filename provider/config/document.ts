import type { Mapping } from "../core/value";
import type { Version } from "../core/version";

/**
 * One document of a machine config, with Talos's key names and shaped as Talos writes it. Durations, sizes, URLs,
 * addresses, CEL and base64 bytes are strings, and file modes are numbers. Never changed: merges share structure.
 */
export type Document = Mapping;

/** A machine config. The v1alpha1 document, if there is one, comes first. */
export type Config = readonly Document[];

/** The Talos release that will read a config. It decides which fields and kinds exist, and how they merge. */
export interface Target {
  readonly osVersion: Version;
  /** Accept an `osVersion` newer than the model, and pass the kinds and fields that the model lacks through. */
  readonly allowUnknown?: boolean;
}

/** The id, and the kind, of the document that holds `machine` and `cluster`. */
export const V1ALPHA1 = "v1alpha1";

export function documentKind(document: Document): string {
  return typeof document.kind === "string" && document.kind !== "" ? document.kind : V1ALPHA1;
}

/** `v1alpha1`, `Kind` or `Kind/name`. No two documents of a config have the same id. */
export function documentId(document: Document): string {
  const kind = documentKind(document);
  return kind !== V1ALPHA1 && typeof document.name === "string" && document.name ? `${kind}/${document.name}` : kind;
}

export function findDocument(config: Config, id: string): Document | undefined {
  return config.find((document) => documentId(document) === id);
}
