import { documentKind, type Document } from "../document";
import { isList, isMapping, type Value } from "../../core/value";
import type { Path } from "../../core/problem";
import { childType, documentType } from "./kinds";
import type { Type } from "./types";

/** A value that must not be shown. */
export interface SensitiveValue {
  readonly path: Path;
  /** A scalar or, for an unmodelled field, all that it holds. */
  readonly value: Value;
  /** `secret`: Talos redacts it. `unmodelled`: the model lacks the field or kind, so it may be a secret. */
  readonly reason: "secret" | "unmodelled";
  /** The value is a URL, and only this query parameter is secret. */
  readonly parameter?: string;
}

/** The secret and the unmodelled values of a document, or of a part of one such as a patch. Empty ones are left out. */
export function sensitiveValues(document: Document, kind = documentKind(document)): SensitiveValue[] {
  const found: SensitiveValue[] = [];
  const path: (string | number)[] = [];

  function visit(type: Type | undefined, value: Value, secretKey?: string): void {
    if (value === null || value === "") return;
    if (type?.secret || (secretKey !== undefined && path.at(-1) === secretKey)) {
      found.push({ path: [...path], value, reason: "secret" });
    } else if (!type) {
      found.push({ path: [...path], value, reason: "unmodelled" });
    } else if (type.kind === "url" && type.secretParameter) {
      found.push({ path: [...path], value, reason: "secret", parameter: type.secretParameter });
    } else if (isList(value) || isMapping(value)) {
      for (const [step, child] of isList(value) ? value.entries() : Object.entries(value)) {
        path.push(step);
        visit(childType(type, step), child, (type.kind === "map" && type.secretKey) || secretKey);
        path.pop();
      }
    }
  }

  visit(documentType(kind), document);
  return found;
}
