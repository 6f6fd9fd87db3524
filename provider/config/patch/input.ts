import type { ConfigDocument } from "../model/documents";
import type { Node } from "../yaml/node";

/** One step of an RFC 6902 patch. `path` and `from` are JSON pointers, such as `/machine/certSANs/-`. */
export type Operation =
  | { readonly op: "add" | "replace" | "test"; readonly path: string; readonly value: unknown }
  | { readonly op: "remove"; readonly path: string }
  | { readonly op: "move" | "copy"; readonly path: string; readonly from: string };

/** `strategic` is Talos's own merge, `json6902` is RFC 6902 and `merge` is RFC 7386. */
export type PatchFormat = "strategic" | "json6902" | "merge";

/** A document, a list of documents, a list of RFC 6902 operations, or YAML or JSON as text or as a file's bytes. */
export type PatchContent = object | readonly Operation[] | string | Uint8Array;

/** Documents that are already read, each value with its own place, such as an inventory's layers. */
export class ParsedPatch {
  constructor(readonly documents: readonly Node[]) {}
}

/** A patch with settings. It is told from a document by its `patch` key. */
export interface NamedPatch<Content = PatchContent> {
  readonly patch: Content;
  /** What messages call the patch. Default: its place in the list, such as `patches[2]`. */
  readonly name?: string;
  /** Default: `json6902` for a list of operations, else `strategic`. */
  readonly format?: PatchFormat;
  /** The document that a `json6902` or `merge` patch changes, as `Kind` or `Kind/name`. Default: `v1alpha1`. */
  readonly document?: string;
}

/** Anything that `applyPatches` reads. It checks the content when it runs. */
export type Patch = PatchContent | NamedPatch;

/** What a user may give as a patch's content, with objects typed by their `kind`. */
export type ConfigPatchContent =
  ConfigDocument | readonly ConfigDocument[] | readonly Operation[] | string | Uint8Array;

/** A patch as a user writes it. */
export type ConfigPatch = ConfigPatchContent | NamedPatch<ConfigPatchContent | NamedPatch<ConfigPatchContent>>;
