// What the generated document types are made of. They describe what a user may write, so directives fit everywhere.

export interface Delete {
  readonly $patch: "delete";
}

export interface Replace {
  readonly $patch: "replace";
}

export interface Section {
  /** `delete` removes this document, field or list item. `replace` drops what it held before the patch. */
  readonly $patch?: "delete" | "replace";
}

export type Field<T> = T | Delete | null;

/** A first item of `{ $patch: "replace" }` drops the earlier items. */
export type List<T> = readonly (T | Replace)[];

export interface Dictionary<T> {
  readonly [key: string]: T | Delete | "delete" | "replace" | null | undefined;
}

/** A value of a map of strings. Talos takes a number or a boolean for its text. */
export type Text = string | number | boolean;

/** A map that Talos hands on without looking into it. */
export interface FreeForm {
  readonly [key: string]: unknown;
}
