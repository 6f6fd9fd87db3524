import { getOwn } from "../../core/value";
import * as formats from "../model/formats";
import type { EnumType, Format, IntType, ScalarType } from "../model/types";
import { nearest } from "../../core/suggest";
import type { Scalar, ScalarNode } from "./node";
import { narrow } from "./resolve";
import { resolveSwitch } from "../../core/switch";

interface Syntax {
  readonly expected: string;
  /** The value as Talos writes it back, or `undefined` if Talos cannot read it. */
  read(node: ScalarNode): Scalar | undefined;
}

const FILE_MODE: IntType = { kind: "int", min: 0n, max: 2n ** 32n - 1n };
/** What Talos prints in place of a key. It reads that back too. */
const REDACTED = "******";

function convert<T>(parsed: T | undefined, format: (parsed: T) => Scalar): Scalar | undefined {
  return parsed === undefined ? undefined : format(parsed);
}

function readInteger({ min, max }: IntType, { value }: ScalarNode): number | bigint | undefined {
  if (typeof value !== "bigint" && !(typeof value === "number" && Number.isFinite(value))) return undefined;
  const integer = typeof value === "bigint" ? value : BigInt(Math.trunc(value));
  return integer >= min && integer <= max ? narrow(integer) : undefined;
}

function readByteSize({ text }: ScalarNode): string | undefined {
  return text === "" || formats.parseByteCount(text.replace(/^-/, "")) !== undefined ? text : undefined;
}

function readPercent({ text }: ScalarNode): string | undefined {
  const number = /^-?\+?((?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)%$/i.exec(text)?.[1];
  return Number(number) <= 100 ? text : undefined;
}

function readPortRange(node: ScalarNode): Scalar | undefined {
  const port = readInteger({ kind: "int", min: 0n, max: 65535n }, node);
  const [low, high] = /^(\d+)-(\d+)$/.exec(node.text)?.slice(1).map(Number) ?? [];
  if (low === undefined || high === undefined || Math.max(low, high) > 65535) return port;
  return low === high ? low : `${low}-${high}`;
}

const SYNTAX: Readonly<Record<Format | "string" | "bool", Syntax>> = {
  string: { expected: "a string", read: ({ text }) => text },
  cel: { expected: "a CEL expression", read: ({ text }) => text },
  bool: {
    expected: "true or false",
    read: ({ value, text }) => (typeof value === "boolean" ? value : resolveSwitch(text)),
  },
  address: {
    expected: "an IP address",
    read: ({ text }) => text && convert(formats.parseAddress(text), formats.formatAddress),
  },
  prefix: {
    expected: "an IP address with a prefix length, such as 192.0.2.0/24",
    read: ({ text }) =>
      text && convert(formats.parsePrefix(text), (prefix) => `${formats.formatAddress(prefix)}/${prefix.bits}`),
  },
  addressPort: {
    expected: "an IP address and a port, such as 192.0.2.1:51820 or [2001:db8::1]:51820",
    read: ({ text }) =>
      text &&
      convert(formats.parseAddressPort(text), (address) => {
        const host = formats.formatAddress(address);
        return `${address.bytes.length === 4 ? host : `[${host}]`}:${address.port}`;
      }),
  },
  hardwareAddress: {
    expected: "pairs of hexadecimal digits, such as 2e:3c:4d:5e:6f:70",
    read: ({ text }) => {
      const digits = text.replaceAll(":", "").toLowerCase();
      return digits.length % 2 === 0 && !/[^\da-f]/.test(digits) ? (digits.match(/../g) ?? []).join(":") : undefined;
    },
  },
  url: { expected: "a URL", read: ({ text }) => convert(formats.parseUrl(text), formats.formatUrl) },
  base64: {
    expected: "base64 text",
    read: ({ text }) => formats.parseBase64(text)?.toString("base64"),
  },
  duration: {
    expected: "a duration with a unit from ns to h, such as 30s or 1h30m",
    read: ({ value }) =>
      typeof value === "string" ? convert(formats.parseDuration(value), formats.formatDuration) : undefined,
  },
  fileMode: { expected: "a file mode, such as 0o644", read: (node) => readInteger(FILE_MODE, node) },
  portRange: { expected: "a port, or a range such as 8000-8080", read: readPortRange },
  byteSize: { expected: "a size, such as 10GiB", read: readByteSize },
  byteSizeOrPercent: {
    expected: "a size or a percentage, such as 10GiB or 50%",
    read: (node) => readByteSize(node) ?? readPercent(node),
  },
  diskSize: {
    expected: "a size, such as 10GiB",
    read: ({ text }) =>
      convert(formats.parseByteCount(text), (bytes) => {
        const size = formats.formatDiskSize(bytes);
        return typeof size === "bigint" ? narrow(size) : size;
      }),
  },
  sizeCondition: {
    expected: 'a size, or a comparison such as ">= 100GB"',
    read: ({ text }) => convert(formats.parseByteCount(text.trim().replace(/^([<>]=?|==)\s*/, "")), () => text.trim()),
  },
};

function readEnum({ values, aliases = {} }: EnumType, { text }: ScalarNode): string | undefined {
  if (values.includes(text)) return text;
  const lower = text.toLowerCase();
  // The one enum with aliases has a parser of its own in Talos, which minds case.
  return Object.keys(aliases).length > 0
    ? getOwn(aliases, text)
    : values.find((value) => value.toLowerCase() === lower);
}

/** A scalar as Talos holds it in a field of this type, or `undefined` if Talos refuses it. */
export function readScalar(type: ScalarType, node: ScalarNode): Scalar | undefined {
  if (type.kind === "int") return readInteger(type, node);
  if (type.secret && node.text === REDACTED) return REDACTED;
  return type.kind === "enum" ? readEnum(type, node) : SYNTAX[type.kind].read(node);
}

/** The minor release that first read this value, where it is younger than its field. */
export function firstMinorWith(type: ScalarType, value: string): number | undefined {
  if (type.kind === "enum") return type.valuesSince?.[value];
  if (type.kind !== "byteSize" && type.kind !== "byteSizeOrPercent") return undefined;
  if (value.startsWith("-")) return 13;
  return value.endsWith("%") ? 12 : undefined;
}

/** Completes "expected …". */
export function describeScalar(type: ScalarType): string {
  if (type.kind === "int")
    return type.max > 2n ** 32n && type.min < 0n ? "an integer" : `an integer from ${type.min} to ${type.max}`;
  if (type.kind !== "enum") return SYNTAX[type.kind].expected;
  const words = type.values.filter((value) => !/^\d+$/.test(value));
  const numbers = type.values.length - words.length;
  return `one of ${words.join(", ")}${numbers ? `, or a number from 1 to ${numbers}` : ""}`;
}

/** How to mend a scalar that `readScalar` refused, where the mistake is a common one. */
export function scalarFix(type: ScalarType, { value, text }: ScalarNode): string | undefined {
  switch (type.kind) {
    case "bool":
      return /^(true|false)$/i.test(text) ? `write ${text.toLowerCase()}, without quotes` : undefined;
    case "int":
    case "portRange":
      return typeof value === "string" && /^\d{1,20}$/.test(text) ? "write the number without quotes" : undefined;
    case "fileMode":
      return /^(0o?)?[0-7]{3,4}$/.test(text) ? `write 0o${text.replace(/^0o?/, "")}, without quotes` : undefined;
    case "duration":
      if (/^\d{1,9}d$/.test(text)) return `write ${parseInt(text) * 24}h`;
      return typeof value === "number" ? `add a unit, as in ${text}s` : undefined;
    case "prefix":
      return formats.parseAddress(text) && "add the prefix length, as in /24";
    case "address":
      return formats.parsePrefix(text) && "remove the prefix length";
    case "url":
      return text.includes("://") ? undefined : "start it with a scheme, as in https://";
    case "enum": {
      const meant = typeof value === "boolean" ? (value ? "on" : "off") : text;
      const suggestion = nearest(meant, type.values);
      return suggestion && `write "${suggestion}"`;
    }
    default:
      return undefined;
  }
}
