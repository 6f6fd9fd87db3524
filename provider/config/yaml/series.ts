import { type Document, documentId, documentKind } from "../document";
import { equalValues, isMapping, setOwn, type Mapping, type Value } from "../../core/value";
import type { Target } from "../document";
import { documentType } from "../model/kinds";
import type { StructType } from "../model/types";
import { assemble } from "../model/zero";
import { formatVersion, type Version } from "../../core/version";
import { toDocument } from "./load";

const MAX_DOCUMENTS = 200;

/**
 * `toDocument` for one node after another. It reads only the sections that differ from the last node's, and shares
 * the others, which validation and output then know already.
 */
export class DocumentSeries {
  private readonly latest = new Map<string, { data: Mapping; document: Document }>();

  /** `data` is kept, so it must never change. */
  next(data: Mapping, target: Target): Document {
    const key = `${documentId(data)} ${formatVersion(target.osVersion)} ${target.allowUnknown}`;
    const last = this.latest.get(key);
    if (last && equalValues(last.data, data)) return last.document;

    const type = documentType(documentKind(data));
    const changes = last ? changesOf(type, last.data, data) : data;
    const read = toDocument(changes, target);
    const document = last ? completed(type, target.osVersion, { data, changes, read, last: last.document }) : read;
    if (this.latest.size >= MAX_DOCUMENTS) this.latest.clear();
    this.latest.set(key, { data, document });
    return document;
  }
}

/** `data` with `null` for each section that is as it was. */
function changesOf(type: StructType, last: Mapping, data: Mapping): Mapping {
  const changes: Record<string, Value> = { ...data };
  for (const key of Object.keys(data)) {
    const [field, before, now] = [type.fields.get(key), last[key], data[key]];
    if (!field || typeof now !== "object") continue;
    if (equalValues(before, now)) changes[key] = null;
    // A section that Talos may discard is judged whole.
    else if (field.kind === "struct" && !field.needsOneOf && isMapping(before) && isMapping(now)) {
      changes[key] = changesOf(field, before, now);
    }
  }
  return changes;
}

/** One struct as given, as `changesOf` left it, as that was read, and as the last document has it. */
type Versions = Record<"data" | "changes" | "read" | "last", Mapping>;

function completed(type: StructType, os: Version, { data, changes, read, last }: Versions): Mapping {
  const result = assemble(type, os, (key, field) => {
    if (changes[key] === data[key]) return read[key];
    if (changes[key] === null || field.kind !== "struct") return last[key];
    const inner = (outer: Mapping) => (outer[key] ?? {}) as Mapping;
    return completed(field, os, { data: inner(data), changes: inner(changes), read: inner(read), last: inner(last) });
  });
  for (const [key, value] of Object.entries(read)) if (!type.fields.has(key)) setOwn(result, key, value);
  return result;
}
