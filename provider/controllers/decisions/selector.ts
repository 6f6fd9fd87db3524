import { RE2JS } from "re2js";
import type { PlatformMetadata } from "../../clients/talos";
import { metadataField } from "./machine";

export const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Regexp"] as const;

export interface SelectorExpression {
  /** A field of the platform metadata, in any case, such as `platform` or `instanceType`. */
  key: string;
  /** How the field is compared with `values`. */
  operator: (typeof OPERATORS)[number];
  /** What the field is compared with. Default: none. */
  values?: string[];
}

export interface SelectorTerm {
  /** All must match. Default: none. */
  matchExpressions?: SelectorExpression[];
}

/** Any term may match, and no terms match every machine. A term without expressions matches none. */
export function selects(terms: readonly SelectorTerm[], metadata: PlatformMetadata): boolean {
  const holds = ({ matchExpressions: all = [] }: SelectorTerm) =>
    all.length > 0 && all.every((expression) => matches(expression, metadata));
  return terms.length === 0 || terms.some(holds);
}

/** Throws when the values do not suit the operator. */
export function checkValues({ operator, values = [] }: SelectorExpression): void {
  if (operator === "In" || operator === "NotIn") {
    if (values.length === 0) throw new Error(`${operator} takes at least one value`);
  } else if (operator === "Exists" || operator === "DoesNotExist") {
    if (values.length > 0) throw new Error(`${operator} takes no values`);
  } else if (values.length !== 1) {
    throw new Error(`${operator} takes one value`);
  } else if (operator === "Regexp") {
    RE2JS.compile(values[0]!);
  } else {
    integer(values[0]!);
  }
}

function matches({ key, operator, values = [] }: SelectorExpression, metadata: PlatformMetadata): boolean {
  const field = metadataField(key);
  const value = field ? String(metadata[field]) : "";
  if (value === "") return operator === "DoesNotExist";
  switch (operator) {
    case "In":
      return values.includes(value);
    case "NotIn":
      return !values.includes(value);
    case "Gt":
      return integer(value) > integer(values[0]!);
    case "Lt":
      return integer(value) < integer(values[0]!);
    case "Regexp":
      return RE2JS.compile(values[0]!).test(value);
    default:
      return operator === "Exists";
  }
}

function integer(text: string): bigint {
  if (!/^[-+]?\d+$/.test(text)) throw new Error(`"${text}" is not a whole number`);
  return BigInt(text);
}
