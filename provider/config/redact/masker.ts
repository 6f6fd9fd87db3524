import { type Config, type Document, documentKind } from "../document";
import { isList, isMapping, type Mapping, type Value } from "../../core/value";
import { childType, documentType, type SensitiveValue, sensitiveValues, type Type } from "../model";
import type { Path } from "../../core/problem";
import { UNKNOWN } from "../../core/unknown";
import type { Credentials } from "./credentials";
import { entryFor, type Marks, under } from "./marks";
import { digest, findNeedles, joined, type Needle, replaceSpans, type Span } from "./needles";
import { anyItem, child, type Place } from "./place";
import { parameterSpans, passwordSpans } from "./url-secrets";
import { canonicalText, sortedByKey } from "./view-text";

export interface MaskListener {
  /** What to put in place of a secret: a whole value, a part of a text, or a key. */
  replace(secret: Value, place: Place): string;
  /** Each value, and whether the marks hid none, some or all of it. Not called for the fields that Talos redacts. */
  seen?(value: Value, place: Place, hidden: "none" | "some" | "all"): void;
  foundNeedle?(needle: Needle): void;
  foundKey?(entry: string): void;
  /** Leaves certificates as they are. Default: a digest stands for each. */
  readonly keepsCertificates?: boolean;
  /** A whole value that is masked only because it is recognised as a credential, by `under`. */
  foundCredential?(entry: string): void;
}

/** They say what a document is, and nothing about who wrote it. */
export const HEADER_FIELDS = ["apiVersion", "kind", "version"];

/** The marks, and with them the values of the fields that Talos redacts, which a file may well repeat. */
export function withTalosSecrets(marks: Marks, config: Config): Marks {
  const all = marks.copy();
  for (const { value, reason, parameter } of config.flatMap((document) => sensitiveValues(document))) {
    if (reason !== "secret" || typeof value !== "string") continue;
    if (!parameter) all.addValue(value);
    else for (const { start, end } of parameterSpans(value, parameter)) all.addValue(value.slice(start, end));
  }
  return all;
}

/** A copy of the document without its secrets. Keys are in the model's order or else sorted, whatever order they had. */
export function maskDocument(
  document: Document,
  marks: Marks,
  credentials: Credentials,
  listener: MaskListener,
): Document {
  const kind = documentKind(document);
  const sensitive = sensitiveValues(document);
  const path: (string | number)[] = [];

  function visit(value: Value, type: Type | undefined, place: Place, key: string): Value {
    if (value === null || value === "" || value === UNKNOWN) return value;
    const field = sensitive.find((candidate) => samePath(candidate.path, path));
    if (field && !field.parameter) {
      // The value may turn up elsewhere on a node, once this field is gone.
      if (listener.foundNeedle && typeof value === "string") spansIn(value);
      return listener.replace(value, place);
    }
    if (path.length === 1 && HEADER_FIELDS.includes(key)) return value;
    const stranger = marks.places.get(place)?.has(digest(canonicalText(value))) === false;
    if (stranger) return listener.replace(value, place);
    if (typeof value !== "object") return leaf(value, place, key, field);
    listener.seen?.(value, place, "none");
    if (isMapping(value)) return mapping(value, type, place, key);
    return isList(value) ? value.map((item, index) => descend(item, type, index, anyItem(place), key)) : value;
  }

  function descend(value: Value, parent: Type | undefined, step: string | number, place: Place, key: string): Value {
    path.push(step);
    const masked = visit(value, parent && childType(parent, step), place, key);
    path.pop();
    return masked;
  }

  function mapping(value: Mapping, type: Type | undefined, place: Place, parentKey: string): Mapping {
    const fields = type?.kind === "struct" ? type.fields : undefined;
    const entry = (key: string): [string, Value] => [
      fields?.has(key) ? key : maskKey(key, place, parentKey),
      descend(value[key]!, type, key, child(place, key), key),
    ];
    const modelled = [...(fields?.keys() ?? [])].filter((key) => Object.hasOwn(value, key));
    const others = Object.keys(value).filter((key) => !fields?.has(key));
    return { ...Object.fromEntries(modelled.map(entry)), ...sortedByKey(others.map(entry)) };
  }

  function maskKey(key: string, place: Place, parentKey: string): string {
    const entry = entryFor(marks.keys, parentKey, key);
    if (entry === undefined) return replaceSpans(key, spansIn(key), (secret) => listener.replace(secret, place));
    listener.foundKey?.(entry);
    return listener.replace(key, place);
  }

  function leaf(value: string | number | bigint | boolean, place: Place, key: string, field?: SensitiveValue): Value {
    const text = String(value);
    const isName = path.length === 1 && key === "name";
    const listed = entryFor(marks.leaves, key, text) ?? (isName ? entryFor(marks.keys, key, text) : undefined);
    const known = [...passwordSpans(text), ...(field?.parameter ? parameterSpans(text, field.parameter) : [])];
    const isAll = ([first]: Span[]) => first && (typeof value !== "string" || first.end - first.start === text.length);
    const marked = listed ? [{ start: 0, end: text.length }] : spansIn(text, known);
    listener.seen?.(value, place, isAll(marked) ? "all" : marked.length > 0 ? "some" : "none");

    const spans = joined([...marked, ...credentials.spansAt(document, path, text)]);
    if (isAll(spans) && !isAll(marked)) listener.foundCredential?.(under(key, text));
    if (isAll(spans)) return listener.replace(value, place);
    if (spans.length > 0) return replaceSpans(text, spans, (secret) => listener.replace(secret, place));
    return !listener.keepsCertificates && isCertificate(key, text)
      ? `[certificate ${digest(text).slice(0, 8)}]`
      : value;
  }

  const spansIn = (text: string, known: Span[] = []) =>
    findNeedles(text, marks.needles, { known, found: (needle) => listener.foundNeedle?.(needle) });

  return mapping(document, documentType(kind), kind, kind);
}

const samePath = (a: Path, b: Path) => a.length === b.length && a.every((step, index) => step === b[index]);

/** Certificates are public, but would be most of every view. */
function isCertificate(key: string, text: string): boolean {
  return (
    /^(crt|cert|acceptedCAs)$/.test(key) && /^(-----BEGIN CERTIFICATE-|LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0t)/.test(text)
  );
}
