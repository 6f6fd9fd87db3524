// Go's YAML library follows neither YAML 1.1 nor 1.2 in what it makes of an unquoted scalar, so its rules are here.
import type { Scalar } from "./node";

export interface Resolved {
  readonly value: Scalar;
  readonly float?: boolean;
  readonly timestamp?: boolean;
}

const spellings = (words: string, resolved: Resolved) => words.split(" ").map((word) => [word, resolved] as const);
const WORDS = new Map<string, Resolved>([
  ...spellings(" ~ null Null NULL", { value: null }),
  ...spellings("true True TRUE", { value: true }),
  ...spellings("false False FALSE", { value: false }),
  ...spellings(".nan .NaN .NAN", { value: NaN, float: true }),
  ...spellings(".inf .Inf .INF +.inf +.Inf +.INF", { value: Infinity, float: true }),
  ...spellings("-.inf -.Inf -.INF", { value: -Infinity, float: true }),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?$/;

/** A number where that is exact, else a bigint. */
export function narrow(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

function resolveInteger(digits: string): Resolved | undefined {
  const [, sign, body] = (digits.length < 400 && INTEGER.exec(digits)) || [];
  if (body === undefined) return undefined;
  const magnitude = BigInt(/^0\d/.test(body) ? `0o${body}` : body);
  const limit = sign === "-" ? 2n ** 63n + 1n : sign === "+" ? 2n ** 63n : 2n ** 64n;
  return magnitude < limit ? { value: narrow(sign === "-" ? -magnitude : magnitude) } : undefined;
}

/** Go rewrites a timestamp as RFC 3339, and that is the text that reaches Kubernetes. */
function resolveTimestamp(text: string): Resolved | undefined {
  const [, year, month, day, separator = " ", hour, minute, second, fraction = "", zone] = TIMESTAMP.exec(text) ?? [];
  if (year === undefined || separator.startsWith(" ") === (zone !== undefined)) return undefined;
  const two = (part = "0") => part.padStart(2, "0");
  const time = `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}`;
  const date = new Date(`${time}Z`);
  if (Number.isNaN(date.getTime()) || !date.toISOString().startsWith(time)) return undefined;
  const nanoseconds = `.${fraction.slice(0, 9)}`.replace(/\.?0*$/, "");
  return { value: time + nanoseconds + (zone ?? "Z").replace(/^.00:00$/, "Z"), timestamp: true };
}

/** The value of an unquoted scalar. */
export function resolvePlain(text: string): Resolved {
  const word = text.length < 6 ? WORDS.get(text) : undefined;
  if (word || !/^[-+.\d]/.test(text)) return word ?? { value: text };
  const digits = text.startsWith(".") ? text : text.replaceAll("_", "");
  const resolved = resolveTimestamp(text) ?? resolveInteger(digits);
  if (resolved) return resolved;
  return FLOAT.test(digits) && Number.isFinite(Number(digits))
    ? { value: Number(digits), float: true }
    : { value: text };
}
