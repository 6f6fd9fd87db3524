import { secondsOf } from "./duration";
import { getOwn, isMapping, setOwn, type Value, isPlainObject } from "./value";
import type { Path } from "./problem";
import { nearest } from "./suggest";
import { isUnknown } from "./unknown";
import { resolveSwitch } from "./switch";

/** The form of a recipe's or an inventory's value. One description drives the checks and the editors' schema. */
export type Shape = {
  readonly description?: string;
  /** What a key without a value stands for. Default: the key is not there. */
  readonly whenEmpty?: Value;
  /** What an absent field of an object stands for, as a user would write it. */
  readonly default?: Value;
  /** What an absent field means, in words, where no one value stands for it. */
  readonly defaultNote?: string;
  /** Whether the value is kept as a secret wherever it is stored or shown. */
  readonly secret?: true;
} &
  /** `verbatim` refuses a number unless its spelling is known. */
  (
    | {
        readonly type: "string";
        readonly values?: readonly string[];
        readonly rule?: TextRule;
        readonly verbatim?: true;
      }
    | { readonly type: "integer"; readonly range?: readonly [number, number] }
    | { readonly type: "number" }
    | { readonly type: "boolean" }
    /** Text such as `90s`, `10m` or `30d`, or a number of seconds. It is read as seconds, `least` or more. */
    | { readonly type: "duration"; readonly least: number }
    | { readonly type: "list"; readonly item: Shape; readonly isNeverEmpty?: true }
    /** One that `needsKeys` refuses the empty key. */
    | { readonly type: "map"; readonly value: Shape; readonly needsKeys?: true }
    /** One that `isModelled` is Talos's, and a newer release may have more fields. */
    | {
        readonly type: "object";
        readonly fields: Fields;
        readonly required?: readonly string[];
        readonly isModelled?: true;
      }
    /** Told apart by the value: a mapping, a list, a boolean or another scalar. */
    | { readonly type: "either"; readonly forms: readonly Shape[] }
    /** Checked elsewhere. */
    | { readonly type: "any" }
  );
export type Fields = Readonly<Record<string, Shape>>;

export interface TextRule {
  readonly test: (text: string) => boolean;
  /** Completes "… is not". */
  readonly expected: string;
  readonly fix?: (text: string) => string;
}

export const text: Shape = { type: "string" };
export const number: Shape = { type: "number" };
export const flag: Shape = { type: "boolean" };
export const anything: Shape = { type: "any" };
export const oneOf = (...values: string[]): Shape => ({ type: "string", values });
export const textThat = (test: TextRule["test"], expected: string): Shape => ({
  type: "string",
  rule: { test, expected },
});
export const integer = (min: number, max: number): Shape => ({ type: "integer", range: [min, max] });
export const duration = (least = 1): Shape => ({ type: "duration", least });
export const listOf = (item: Shape): Shape => ({ type: "list", item });
export const mapOf = (value: Shape): Shape => ({ type: "map", value });
export const object = (fields: Fields, ...required: string[]): Shape => ({ type: "object", fields, required });
export const either = (...forms: Shape[]): Shape => ({ type: "either", forms });
export const described = (description: string, shape: Shape): Shape => ({ ...shape, description });
export const withDefault = (value: Value, shape: Shape): Shape => ({ ...shape, default: value });
export const withDefaultNote = (defaultNote: string, shape: Shape): Shape => ({ ...shape, defaultNote });

export interface Reader {
  readonly report: (path: Path, message: string, fix?: string) => void;
  readonly warn?: Reader["report"];
  /** How a file spells the scalar at `path`. */
  readonly spelling?: (path: Path) => string | undefined;
  /**
   * The value is a program's and is used as it is, so each scalar must already have its field's type, and no item of a
   * list or a map may be missing. Default: as in a file, `1` may be text and `yes` may be `true`.
   */
  readonly exact?: boolean;
  /** The value is one layer of several, so it may lack required fields. */
  readonly partial?: boolean;
  /** Whether `{ $patch: delete }` may stand at `path`. It is returned as it is. Default: nowhere. */
  readonly isRemovable?: (path: Path) => boolean;
  /** `null` removes a value. Default: as in Talos's patches, it changes nothing. */
  readonly nullRemoves?: boolean;
  /** Lets fields through that the model of Talos's documents lacks. */
  readonly keepsUnmodelled?: boolean;
}

const NOUNS = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  duration: 'a duration of up to 100 years, such as "90s", "10m" or "30d", or a number of seconds',
  list: "a list",
  map: "a mapping",
  object: "a mapping",
};

/** Reports all that does not fit, and returns the rest with each scalar in its field's type. */
export function conform(value: unknown, shape: Shape, path: Path, reader: Reader): Value | undefined {
  if (value === undefined || isUnknown(value) || shape.type === "any") return value as Value;
  if (value === null) return conformNull(shape, path, reader);
  if (isMapping(value) && value.$patch !== undefined) {
    if (value.$patch === "delete" && typeof path.at(-1) !== "number" && reader.isRemovable?.(path)) return value;
    reader.report(path, "cannot take this directive: outside patches, only a layer's setting can have $patch: delete");
    return undefined;
  }
  const form = shape.type === "either" ? formFor(value, shape.forms) : shape;
  const result = form && conformTo(value, form, path, reader);
  if (result !== MISMATCH && form) return result;
  reader.report(path, `must be ${nounFor(shape)}, not ${describe(value)}`);
  return undefined;
}

function conformNull(shape: Shape, path: Path, reader: Reader): Value | undefined {
  if (shape.whenEmpty !== undefined) return shape.whenEmpty;
  if (reader.nullRemoves) return null;
  // A section is often left empty by commenting its keys out.
  if (shape.type !== "object" && shape.type !== "map" && path.at(-1) !== "patches") {
    reader.warn?.(
      path,
      "has no value, so it changes nothing",
      reader.isRemovable?.(path) ? "to remove an earlier value, write { $patch: delete }" : undefined,
    );
  }
  return undefined;
}

const MISMATCH = Symbol("mismatch");

function conformTo(value: unknown, shape: Shape, path: Path, reader: Reader): Value | undefined | typeof MISMATCH {
  switch (shape.type) {
    case "string":
      if (typeof value === "object" || typeof value === "function") return MISMATCH;
      if (reader.exact && typeof value !== "string") return MISMATCH;
      if (shape.verbatim && typeof value !== "string" && reader.spelling?.(path) === undefined) return MISMATCH;
      return conformText(value, shape, path, reader);
    case "number":
      return Number.isFinite(value) ? (value as number) : MISMATCH;
    case "boolean":
      return typeof value === "boolean"
        ? value
        : ((typeof value === "string" && !reader.exact ? resolveSwitch(value) : undefined) ?? MISMATCH);
    case "integer":
      if (!Number.isInteger(value) && typeof value !== "bigint") return MISMATCH;
      if (!shape.range || (Number(value) >= shape.range[0] && Number(value) <= shape.range[1])) return value as Value;
      reader.report(path, `must be from ${shape.range[0]} to ${shape.range[1]}, not ${Number(value)}`);
      return undefined;
    case "duration": {
      const seconds = secondsOf(value);
      if (seconds === undefined) return MISMATCH;
      if (seconds >= shape.least) return seconds;
      reader.report(path, `must be ${shape.least} s or more`);
      return undefined;
    }
    case "list":
      if (!Array.isArray(value)) return MISMATCH;
      if (shape.isNeverEmpty && value.length === 0) reader.report(path, "must not be empty");
      return Array.from(value).flatMap((item: unknown, index) => {
        const result = conformItem(item, shape.item, [...path, index], reader);
        return result === undefined || result === null ? [] : [result];
      });
    case "map":
    case "object":
      return isPlainObject(value) ? conformMapping(value, shape, path, reader) : MISMATCH;
    default:
      return conform(value, shape, path, reader);
  }
}

function conformItem(item: unknown, shape: Shape, path: Path, reader: Reader): Value | undefined {
  if (!reader.exact || shape.type === "any" || (item !== undefined && item !== null)) {
    return conform(item, shape, path, reader);
  }
  reader.report(path, `must be ${nounFor(shape)}, not ${item}`);
  return undefined;
}

function conformText(value: unknown, shape: Shape & { type: "string" }, path: Path, reader: Reader) {
  const written = typeof value === "string" ? value : (reader.spelling?.(path) ?? String(value));
  if (shape.values && !shape.values.includes(written)) {
    const guess = nearest(written, shape.values);
    reader.report(path, `"${written}" is not one of ${shape.values.join(", ")}`, guess && `did you mean "${guess}"?`);
  } else if (shape.rule && !shape.rule.test(written)) {
    reader.report(path, `"${written}" is not ${shape.rule.expected}`, shape.rule.fix?.(written));
  } else {
    return written;
  }
  return undefined;
}

function conformMapping(
  value: Readonly<Record<string, unknown>>,
  shape: Shape & { type: "map" | "object" },
  path: Path,
  reader: Reader,
): Value {
  const result: Record<string, Value> = {};
  for (const [key, child] of Object.entries(value)) {
    const childShape =
      shape.type === "map"
        ? shape.value
        : (getOwn(shape.fields, key) ?? (shape.isModelled && reader.keepsUnmodelled ? anything : undefined));
    if (shape.type === "map" && shape.needsKeys && key === "") {
      reader.report(path, "has an empty key");
    } else if (childShape) {
      const conformed = (shape.type === "map" ? conformItem : conform)(child, childShape, [...path, key], reader);
      if (conformed !== undefined) setOwn(result, key, conformed);
    } else if (shape.type === "object" && child !== undefined) {
      reader.report([...path, key], "there is no such key", suggestKey(key, Object.keys(shape.fields)));
    }
  }
  if (shape.type === "object" && !reader.partial) {
    for (const [key, field] of Object.entries(shape.fields)) {
      if (field.default === undefined || getOwn(result, key) !== undefined) continue;
      setOwn(result, key, conform(field.default, field, [...path, key], reader)!);
    }
    for (const key of shape.required ?? []) {
      if ((getOwn(value, key) ?? null) === null) reader.report([...path, key], "is required");
    }
  }
  return result;
}

export function suggestKey(key: string, known: readonly string[]): string {
  const guess = nearest(key, known);
  return guess ? `did you mean "${guess}"?` : `use one of ${known.join(", ")}`;
}

function formFor(value: unknown, forms: readonly Shape[]): Shape | undefined {
  const having = (...types: Shape["type"][]) => forms.find((form) => types.includes(form.type));
  if (Array.isArray(value)) return having("list");
  if (typeof value === "object") return having("map", "object");
  if (typeof value === "boolean") return having("boolean") ?? having("string");
  return (typeof value === "string" ? undefined : having("integer", "number")) ?? having("string") ?? having("boolean");
}

function nounFor(shape: Shape): string {
  if (shape.type === "any") return "a value";
  return shape.type === "either" ? shape.forms.map(nounFor).join(" or ") : NOUNS[shape.type];
}

/** Never the value itself, which may be a secret. */
function describe(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object") return isPlainObject(value) ? "a mapping" : "an instance of a class";
  return typeof value === "string" ? "text" : `a ${typeof value === "bigint" ? "number" : typeof value}`;
}
