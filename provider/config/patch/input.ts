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
  constructor(
    readonly documents: readonly Node[],
    /** Like a recipe, it takes the contract's form even where other patches are not translated. */
    readonly isAlwaysTranslated = false,
  ) {}
}

/** A patch with settings. It is told from a document by its `patch` key. */
export interface NamedPatch<Content = PatchContent> {
  /** The patch itself. */
  readonly patch: Content;
  /** What messages call the patch. Default: its place in the list, such as `patches[2]`. */
  readonly name?: string;
  /** How the patch is applied. Default: `json6902` for a list of operations, else `strategic`. */
  readonly format?: PatchFormat;
  /** The document that a `json6902` or `merge` patch changes, as `Kind` or `Kind/name`. Default: `v1alpha1`. */
  readonly document?: string;
}

/** Anything that `applyPatches` reads. It checks the content when it runs. */
export type Patch = PatchContent | NamedPatch;

/**
 * No real patch has this type. In a variable without a type, TypeScript widens a document's `kind` to `string`, and its
 * error then quotes this advice in place of the fields of some other kind.
 */
interface DocumentWithoutType {
  readonly apiVersion: string;
  readonly kind: "a literal: give the variable a type such as PatchInput[], or add `as const`";
}

/** A file's bytes. These two keys let TypeScript pick the one type that a faulty document was meant to be. */
type Bytes = Uint8Array & { readonly apiVersion?: undefined; readonly kind?: undefined };

/** What a user may give as a patch's content, with objects typed by their `kind`. */
export type ConfigPatchContent =
  ConfigDocument | DocumentWithoutType | readonly ConfigDocument[] | readonly Operation[] | string | Bytes;

/** A patch as a user writes it. */
export type ConfigPatch = ConfigPatchContent | NamedPatch<ConfigPatchContent | NamedPatch<ConfigPatchContent>>;
