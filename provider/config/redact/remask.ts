import type { Path } from "../../core/problem";
import { isList, isMapping, type Value } from "../../core/value";
import { type Config, type Document, documentKind } from "../document";
import { Credentials } from "./credentials";
import { replaceSpans } from "./needles";
import { anyItem, child, type Place } from "./place";

/** A copy of the document with each scalar as `change` gives it. */
export function mapScalars(document: Document, change: (value: Value, place: Place, path: Path) => Value): Document {
  function visit(value: Value, place: Place, path: Path): Value {
    if (isList(value)) return value.map((item, index) => visit(item, anyItem(place), [...path, index]));
    if (!isMapping(value)) return change(value, place, path);
    const entries = Object.entries(value).map(([key, item]) => [key, visit(item, child(place, key), [...path, key])]);
    return Object.fromEntries(entries) as Value;
  }
  return visit(document, documentKind(document), []) as Document;
}

/** The config with a replacement for each credential that is recognised in it. Masks and references stay. */
export function replaceCredentials(
  config: Config,
  replace: (secret: Value, at: { document: Document; place: Place; path: Path; isWhole: boolean }) => string,
): Config {
  const credentials = new Credentials(config);
  if (credentials.texts.length === 0) return config;
  return config.map((document) =>
    mapScalars(document, (value, place, path) => {
      if (typeof value === "object") return value;
      const text = String(value);
      const spans = credentials.spansAt(document, path, text);
      if (spans.length === 0) return value;
      const isWhole = typeof value !== "string" || spans[0]!.end - spans[0]!.start === text.length;
      const at = { document, place, path, isWhole };
      return isWhole ? replace(value, at) : replaceSpans(text, spans, (secret) => replace(secret, at));
    }),
  );
}
