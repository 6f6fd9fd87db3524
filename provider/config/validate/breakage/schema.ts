import { parseDuration } from "../../../core/duration";
import { nearest } from "../../../core/suggest";
import { isUnknown } from "../../../core/unknown";
import { isList, isMapping, type Value } from "../../../core/value";
import type { Field } from "../field";
import { parseQuantity } from "./quantity";
import type { Release } from "./table";

/** A value that does not decode into Kubernetes's Go type. `message` never quotes the value. */
export interface Mismatch {
  readonly field: Field;
  readonly kind: "unknown field" | "wrong type";
  readonly message: string;
  readonly fix: string;
}

const isNumber = (value: Value) => typeof value === "number" || typeof value === "bigint";

const SCALARS: Readonly<Record<string, { accepts: (value: Value) => boolean; what: string }>> = {
  any: { accepts: () => true, what: "anything" },
  string: { accepts: (value) => typeof value === "string", what: "text, in quotes if it looks like a number" },
  bool: { accepts: (value) => typeof value === "boolean", what: "true or false, without quotes" },
  int: {
    accepts: (value) => isNumber(value) && Number.isInteger(Number(value)),
    what: "a whole number, without quotes",
  },
  float: { accepts: isNumber, what: "a number, without quotes" },
  duration: {
    accepts: (value) => typeof value === "string" && parseDuration(value) !== undefined,
    what: "a duration with a unit, such as 90s or 2h",
  },
  quantity: {
    accepts: (value) => isNumber(value) || (typeof value === "string" && parseQuantity(value.trim()) !== undefined),
    what: "a quantity, such as 512Mi",
  },
};

/** Where `field` departs from `type`, which is named as in tables/schemas.ts. */
export function* mismatches(field: Field, type: string, schema: Release): Generator<Mismatch> {
  const { value } = field;
  if (value === undefined || value === null || isUnknown(value)) return;
  const wrong = (what: string): Mismatch => {
    const name = typeof field.key === "number" ? `an item of ${field.parent?.key}` : field.key;
    return { field, kind: "wrong type", message: `${name} has a value of the wrong type`, fix: `give ${what}` };
  };

  const scalar = SCALARS[type];
  if (scalar) {
    if (!scalar.accepts(value)) yield wrong(scalar.what);
  } else if (type.startsWith("[]")) {
    if (!isList(value)) yield wrong("a list");
    for (const item of field.items) yield* mismatches(item, type.slice(2), schema);
  } else if (!isMapping(value)) {
    yield wrong("a map");
  } else {
    for (const entry of field.entries) {
      const inner = type.startsWith("{}") ? type.slice(2) : schema.names.get(`${type}.${entry.key}`);
      if (inner) yield* mismatches(entry, inner, schema);
      else if (!entry.unknown) yield unknownField(entry, type, schema);
    }
  }
}

function unknownField(field: Field, type: string, schema: Release): Mismatch {
  const known = [...schema.names.keys()].flatMap((name) => (name.startsWith(`${type}.`) ? name.split(".")[1]! : []));
  const guess = nearest(String(field.key), known);
  const fix = guess ? `use ${guess}, or remove it` : "remove it";
  return { field, kind: "unknown field", message: `${type} has no field ${field.key}`, fix };
}
