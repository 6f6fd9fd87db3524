import { parseVersion, type Version } from "../../core/version";

/** How a field behaves, whatever it holds. */
export interface Traits {
  /** A Go pointer: unset is not the same as `false`, `0` or `{}`, and a patch can set those. */
  readonly pointer?: boolean;
  /** Talos writes the field even when it is empty. */
  readonly always?: boolean;
  /** The minor release from which an `always` field is left out when empty. */
  readonly optionalSince?: number;
  /** A patch replaces the value and does not merge with it. */
  readonly replace?: boolean;
  /** Talos redacts the value. */
  readonly secret?: boolean;
  /** The release that brought the field or kind. Without it, it is as old as what holds it. */
  readonly since?: Version;
  /** A patch release of an older line that got the field too. */
  readonly backport?: Version;
}

/** Scalars with a syntax of their own. A document holds each as Talos writes it. */
export type Format =
  | "address"
  | "addressPort"
  | "base64"
  | "byteSize"
  | "byteSizeOrPercent"
  | "cel"
  | "diskSize"
  | "duration"
  | "fileMode"
  | "hardwareAddress"
  | "portRange"
  | "prefix"
  | "sizeCondition"
  | "url";

export interface TextType extends Traits {
  readonly kind: "string" | "bool" | Format;
  /** Of a URL: the query parameter that Talos redacts. */
  readonly secretParameter?: string;
}

export interface IntType extends Traits {
  readonly kind: "int";
  readonly min: bigint;
  readonly max: bigint;
}

export interface EnumType extends Traits {
  readonly kind: "enum";
  readonly values: readonly string[];
  /** The value of an unset field. Where there is none, Talos cannot write the field back unless it is set. */
  readonly zero?: string;
  /** Other spellings, each with the value that it stands for. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** The minor release that brought a value, where it is younger than the field. */
  readonly valuesSince?: Readonly<Record<string, number>>;
}

export interface StructType extends Traits {
  readonly kind: "struct";
  /** In the order in which Talos writes them. */
  readonly fields: ReadonlyMap<string, Type>;
  /** Talos discards the whole section unless one of these fields is set. */
  readonly needsOneOf?: readonly string[];
  /** A certificate and its key: a patch that has the section sets both, even one that it leaves out. */
  readonly keyPair?: boolean;
}

export interface ListType extends Traits {
  readonly kind: "list";
  readonly item: Type;
  /** A patch's item meets the item with an equal value in the first of these fields that it sets. */
  readonly keys?: readonly string[];
  /** The item that it meets is replaced, not merged. */
  readonly replaceItems?: boolean;
}

export interface MapType extends Traits {
  readonly kind: "map";
  readonly item: Type;
  /** Keys whose values Talos redacts, at any depth of a free-form map. */
  readonly secretKey?: string;
}

/** `any` is a value of a free-form map. `argument` is a string or, from Talos 1.13, a list of strings. */
export interface LooseType extends Traits {
  readonly kind: "any" | "argument";
}

export type ScalarType = TextType | IntType | EnumType;
export type Type = ScalarType | StructType | ListType | MapType | LooseType;

type Fields = Readonly<Record<string, Type>>;

export const pointer = <T extends Type>(type: T): T => ({ ...type, pointer: true });
export const always = <T extends Type>(type: T): T => ({ ...type, always: true });
export const replaced = <T extends Type>(type: T): T => ({ ...type, replace: true });
export const secret = <T extends Type>(type: T): T => ({ ...type, secret: true });

export function since<T extends Type>(release: string, type: T, backport?: string): T {
  const parse = (text: string) => parseVersion(text, "since");
  return { ...type, since: parse(release), backport: backport === undefined ? undefined : parse(backport) };
}

export const struct = (fields: Fields): StructType => ({ kind: "struct", fields: new Map(Object.entries(fields)) });
/** A struct that counts as set even when it is `{}`. */
export const section = (fields: Fields): StructType => pointer(struct(fields));
export const list = (item: Type): ListType => ({ kind: "list", item });
export const keyedList = (keys: string[], item: Type): ListType => ({ kind: "list", item, keys });
export const map = (item: Type): MapType => ({ kind: "map", item });
/** An enum whose first value is its zero. */
export const oneOf = (...values: string[]): EnumType => ({ kind: "enum", values, zero: values[0] });
export const oneOfNoZero = (...values: string[]): EnumType => ({ kind: "enum", values });

const signed = (bits: bigint): IntType => ({ kind: "int", min: -(2n ** (bits - 1n)), max: 2n ** (bits - 1n) - 1n });
const unsigned = (bits: bigint): IntType => ({ kind: "int", min: 0n, max: 2n ** bits - 1n });

export const int = signed(64n);
export const int32 = signed(32n);
export const uint8 = unsigned(8n);
export const uint16 = unsigned(16n);
export const uint32 = unsigned(32n);
export const uint64 = unsigned(64n);

export const string: TextType = { kind: "string" };
export const bool: TextType = { kind: "bool" };
/** A switch that may be unset. */
export const flag = pointer(bool);
export const address: TextType = { kind: "address" };
export const addressPort: TextType = { kind: "addressPort" };
export const base64: TextType = { kind: "base64" };
export const byteSize: TextType = { kind: "byteSize" };
export const byteSizeOrPercent: TextType = { kind: "byteSizeOrPercent" };
export const cel: TextType = { kind: "cel" };
export const duration: TextType = { kind: "duration" };
export const fileMode: TextType = { kind: "fileMode" };
export const hardwareAddress: TextType = { kind: "hardwareAddress" };
export const prefix: TextType = { kind: "prefix" };
export const url: TextType = { kind: "url" };
export const any: LooseType = { kind: "any" };

export const strings = list(string);
export const stringMap = map(string);
export const freeForm = map(any);
export const args = map({ kind: "argument" });

/** A document of which a config has at most one. */
export const single = (release: string, fields: Fields): StructType =>
  since(release, struct({ apiVersion: string, kind: always(string), ...fields }));
/** A document of which a config has one for each name. */
export const named = (release: string, fields: Fields): StructType =>
  single(release, { name: always(string), ...fields });
