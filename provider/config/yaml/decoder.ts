// Talos releases are built with different versions of Go and of its YAML library, which read some scalars differently.
import { atLeast, type Version } from "../../core/version";
import { formatDuration, parseUrl } from "../model/formats";
import type { ScalarType, Type } from "../model/types";
import type { Advice } from "./advice";
import type { Node, ScalarNode } from "./node";

export type Decoder = ReturnType<typeof decoderOf>;

export function decoderOf(os: Version) {
  const since = (minor: number) => atLeast(os, minor);
  return {
    /** `{}` as an address or a size, and a list of bytes as a hardware address. */
    readsCollectionsAsText: !since(13),
    cutsFractions: !since(13),
    readsZeroAsDuration: since(13),
    /** A URL's host may have a second colon. */
    allowsStrayColons: !since(13),
    /** A whole float, such as `1e3`, counts nanoseconds. */
    readsFloatsAsDurations: since(14),
    readsDatesAsText: !since(14),
    /** `! 1` is a string. */
    bareTagMakesText: since(14),
    /** `<<` as a value is null, except in a text field. */
    dropsMergeToken: since(14),
  } as const;
}

const NUMBERS: readonly Type["kind"][] = ["int", "fileMode", "portRange"];
const DROP_MERGE_TOKEN: readonly Type["kind"][] = ["any", "bool", "duration", "int", "fileMode"];

/** The scalar that this decoder sees in a field of this type. */
export function asDecoded(type: Type, node: ScalarNode, decoder: Decoder): ScalarNode {
  const { value, text, form, float } = node;
  if (form === "bare-tag" && decoder.bareTagMakesText) return { ...node, value: text, float: false };
  if (form === "merge-token" && decoder.dropsMergeToken && DROP_MERGE_TOKEN.includes(type.kind)) {
    return { ...node, value: null };
  }
  if (type.kind !== "duration" || typeof value !== "number") return node;
  const fits = float
    ? decoder.readsFloatsAsDurations && Number.isInteger(value)
    : decoder.readsZeroAsDuration && !value;
  return fits ? { ...node, value: formatDuration(BigInt(value)) } : node;
}

/** The same for all the scalars of a free-form value. */
export function freeFormAsDecoded(node: Node, decoder: Decoder): Node {
  if (node.kind === "scalar") return asDecoded({ kind: "any" }, node, decoder);
  if (node.kind === "list") return { ...node, items: node.items.map((item) => freeFormAsDecoded(item, decoder)) };
  return { ...node, entries: new Map([...node.entries].map(([key, item]) => [key, freeFormAsDecoded(item, decoder)])) };
}

export const STRAY_COLONS = {
  message: "the URL's host has more than one colon",
  fix: "put brackets around an IPv6 address",
};

/** As in `http://2001:db8::1`. */
export function hasStrayColons(text: string): boolean {
  const url = parseUrl(text);
  return url !== undefined && /^https?$/.test(url.scheme) && /^[^[]*:.*:/.test(url.host);
}

/** Why this decoder refuses a scalar that older ones read. */
export function newRefusal(type: ScalarType, { value, text }: ScalarNode, decoder: Decoder): Advice | undefined {
  if (!decoder.cutsFractions && NUMBERS.includes(type.kind) && typeof value === "number" && !Number.isInteger(value)) {
    return { message: `expected a whole number, but found ${text}`, fix: "leave the fraction out" };
  }
  if (!decoder.allowsStrayColons && type.kind === "url" && hasStrayColons(text)) {
    return STRAY_COLONS;
  }
  return undefined;
}
