import type { Mapping, Value } from "../../core/value";
import type { Path } from "../../core/problem";
import type { UNKNOWN } from "../../core/unknown";
import type { Version } from "../../core/version";
import type { RecipeOptions } from "./options";
import type { Shape } from "../../core/shape";

/** The machine that a recipe is expanded for. */
export interface RecipeTarget {
  readonly talosVersion: Version;
  readonly osVersion: Version;
  readonly isControlPlane: boolean;
}

export interface RecipeContext extends RecipeTarget {
  /** What `machine.network.interfaces` holds without the recipe. */
  readonly links: () => Value | undefined;
  /** Refuses the options. `path` starts at them. */
  readonly report: (path: Path, message: string, fix?: string) => void;
}

/** What a recipe stands for. All but `patches` is v1alpha1-shaped, and translation gives it the contract's form. */
export interface Expansion {
  /** `machine` and `cluster`, as an RFC 7386 patch: maps merge, lists replace, `null` removes. */
  readonly settings?: Mapping;
  /** An item of `machine.network.interfaces`, merged into the one for the same link. */
  readonly link?: Mapping;
  /** Strategic patches, for what must be added and not replaced, or has no v1alpha1 field. */
  readonly patches?: readonly (Mapping | typeof UNKNOWN)[];
  /** Asks for a complete `no_proxy` that has these entries too. */
  readonly directly?: readonly string[];
}

export interface Recipe<Options> {
  readonly shape: Shape;
  /** The options fit `shape`. Any value inside them may be unknown, but not the whole. */
  readonly expand: (options: Options, context: RecipeContext) => Expansion;
}

export type RecipeFor<Name extends keyof RecipeOptions> = Recipe<NonNullable<RecipeOptions[Name]>>;

/** The fields that have a value. */
export function defined(fields: Readonly<Record<string, unknown>>): Mapping {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Mapping;
}

/** An option that takes one value or several, as a list. */
export function toList(value: string | readonly string[] | undefined): readonly string[] {
  return typeof value === "string" ? [value] : (value ?? []);
}
