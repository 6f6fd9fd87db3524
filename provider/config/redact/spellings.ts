import { toBase64 } from "../base64";
import { parseBase64, parseUrl } from "../model/formats";
import { int, type ScalarType } from "../model/types";
import { resolvePlain } from "../yaml/resolve";
import { readScalar } from "../yaml/scalars";
import { vocabulary } from "./vocabulary";

/** The types that Talos writes back in another spelling than they were given in. */
const REWRITTEN: readonly ScalarType[] = [
  int,
  ...(
    ["bool", "address", "prefix", "addressPort", "hardwareAddress", "url", "duration", "diskSize", "portRange"] as const
  ).map((kind) => ({ kind })),
];

/** Longer text is no number, address or URL. */
const LONGEST_SCALAR = 8192;

/** An encoding of shorter text would match by chance. */
const SHORTEST_ENCODED = 6;

/** How a config may spell a value once Talos has read it. The field's type is not known here, so every type is tried. */
export function canonicalForms(text: string): string[] {
  if (text.length > LONGEST_SCALAR) return [text];
  const node = { kind: "scalar", text, source: { name: "" }, ...resolvePlain(text) } as const;
  const forms = [
    text,
    node.value,
    ...REWRITTEN.map((type) => readScalar(type, node)),
    vocabulary().enumValues.get(text.toLowerCase()),
    // A version becomes an image's tag.
    /^v?\d+\.\d+\.\d+(-|$)/.test(text) ? text.replace(/^v?/, (v) => (v ? "" : "v")) : undefined,
  ];
  return [...new Set(forms.flatMap((form) => (form === undefined || form === null ? [] : [String(form)])))];
}

/** The secret parts of a value that are also used apart. */
export function partsOf(text: string): string[] {
  const pemBodies = text.match(/(?<=PRIVATE KEY-----)[\sA-Za-z\d+/=]+(?=-----END)/g) ?? [];
  const [tokenSecret] = /(?<=^[a-z\d]{6}\.)[a-z\d]{16}$/.exec(text.slice(0, 24)) ?? [];
  const url = text.length <= LONGEST_SCALAR && text.includes("://") ? parseUrl(text) : undefined;
  // Talos merges URLs part by part, so a query can outlive the rest.
  return [...pemBodies, tokenSecret, url?.user, url?.query].filter((part): part is string => !!part);
}

/** The text behind base64, if it is text. */
export function decoded(text: string): string[] {
  const plain = text.length >= 2 * SHORTEST_ENCODED ? parseBase64(text)?.toString() : undefined;
  return plain && !/[^\P{Cc}\s]|\ufffd/u.test(plain) ? [plain] : [];
}

/** A value as other text holds it: in base64, in a JSON, CEL or YAML string, in a URL. */
export function encodings(text: string): string[] {
  const quoted = [JSON.stringify(text).slice(1, -1), text.replaceAll("'", "''")];
  if (text.length < SHORTEST_ENCODED) return quoted;
  const inUrl = text.length <= LONGEST_SCALAR ? [encodeURIComponent(Buffer.from(text).toString())] : [];
  return [...quoted, ...inUrl, toBase64(text)];
}
