import type { Document } from "../document";
import { getOwn, isList, isMapping, type Value } from "../../core/value";
import type { Path } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { isUnknown, UNKNOWN } from "../../core/unknown";

/** What a rule found, before its source is looked up. */
export interface Finding {
  /** `advice` is a warning that strict mode leaves alone, since Talos's own validation does not give it. */
  readonly severity: "error" | "warning" | "advice";
  readonly message: string;
  readonly fix: string;
  /** The values that cause it together. The first one that a user wrote gets the blame. */
  readonly fields: readonly [Field, ...Field[]];
}

/**
 * A place in a document, which rules read and report on.
 *
 * Every question has three answers, since the value may not be known yet. So questions come in pairs, such as
 * `present` and `absent`, and both are false for an unknown value and for all that is under it. A rule that reports
 * only when its questions are true never reports what depends on an unknown. Do not negate them.
 */
export class Field {
  private constructor(
    readonly value: Value | undefined,
    readonly document: Document,
    private readonly findings: Finding[],
    readonly parent?: Field,
    readonly key: string | number = "",
  ) {}

  static root(document: Document, findings: Finding[]): Field {
    return new Field(document, document, findings);
  }

  get path(): Path {
    return this.parent ? [...this.parent.path, this.key] : [];
  }

  get(key: string, ...deeper: string[]): Field {
    const { value } = this;
    let field = this.child(key, isMapping(value) ? getOwn(value, key) : isUnknown(value) ? UNKNOWN : undefined);
    for (const step of deeper) field = field.get(step);
    return field;
  }

  /** A list's items. */
  get items(): Field[] {
    return isList(this.value) ? this.value.map((item, index) => this.child(index, item)) : [];
  }

  /** A map's values, where the key is known. */
  get entries(): Field[] {
    const keys = isMapping(this.value) ? Object.keys(this.value) : [];
    return keys.filter((key) => !isUnknown(key)).map((key) => this.get(key));
  }

  /** Wholly unknown, so that it may yet turn out to be absent. Text with an unknown part is present and filled. */
  get unknown(): boolean {
    return this.value === UNKNOWN;
  }

  /** Written, even if as `false` or `{}`: Go's `!= nil`. */
  get present(): boolean {
    return !this.absent && !this.unknown;
  }

  get absent(): boolean {
    return this.value === undefined || this.value === null;
  }

  /** Written as something other than `""`, `0`, `false`, `[]` or `{}`. */
  get filled(): boolean {
    if (isList(this.value)) return this.value.some((item) => item !== UNKNOWN);
    if (isMapping(this.value)) return Object.values(this.value).some((item) => item !== UNKNOWN);
    return Boolean(this.value) && !this.unknown;
  }

  get empty(): boolean {
    if (isList(this.value)) return this.value.length === 0;
    return isMapping(this.value) ? Object.keys(this.value).length === 0 : !this.value;
  }

  /** `""` when absent, and undefined when any part of it is unknown. */
  get text(): string | undefined {
    if (this.absent) return "";
    if (typeof this.value === "number") return String(this.value);
    return typeof this.value === "string" && !isUnknown(this.value) ? this.value : undefined;
  }

  /** 0 when absent, and NaN when unknown, so that `<`, `>` and `===` are all false. */
  get number(): number {
    if (this.absent) return 0;
    return typeof this.value === "number" || typeof this.value === "bigint" ? Number(this.value) : NaN;
  }

  is(...choices: string[]): boolean {
    const { text } = this;
    return text !== undefined && choices.includes(text);
  }

  isNot(...choices: string[]): boolean {
    const { text } = this;
    return text !== undefined && !choices.includes(text);
  }

  /** The value, for a message. Never use it on a secret. */
  get quoted(): string {
    return `"${this.text ?? "(not known yet)"}"`;
  }

  /** `others` are the values that cause the problem together with this one. */
  error(message: string, fix: string, ...others: Field[]): void {
    this.findings.push({ severity: "error", message, fix, fields: [this, ...others] });
  }

  warn(message: string, fix: string): void {
    this.findings.push({ severity: "warning", message, fix, fields: [this] });
  }

  advise(message: string, fix: string, ...others: Field[]): void {
    this.findings.push({ severity: "advice", message, fix, fields: [this, ...others] });
  }

  /** Reports an empty value. `what` completes "set KEY to". */
  require(what: string): this {
    if (this.empty) this.error("is required", `set ${this.key} to ${what}`);
    return this;
  }

  /** Reports known text that `accepts` does not. `what` completes "is not". */
  expect(accepts: (text: string) => unknown, what: string, fix: string): void {
    const { text } = this;
    if (text !== undefined && !accepts(text)) this.error(`${this.quoted} is not ${what}`, fix);
  }

  /** Reports known text that is none of `choices`. Include `""` if it may be left out. */
  expectOneOf(choices: readonly string[]): void {
    const { text } = this;
    if (text === undefined || choices.includes(text)) return;
    const named = choices.filter(Boolean);
    const guess = text && nearest(text, named);
    const fix = `use ${guess ? `${guess}; the choices are` : "one of"} ${named.join(", ")}`;
    this.error(text ? `${this.quoted} is not allowed` : "is required", fix);
  }

  expectBetween(min: number, max: number): void {
    if (this.number < min || this.number > max) {
      const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
      this.error(this.absent ? "is required" : `${this.number} is out of range`, `use a number ${range}`);
    }
  }

  /** A list's items, after reporting the null ones, on which Talos crashes. */
  sections(): Field[] {
    return this.items.filter((item) => {
      if (item.absent) item.error("is an empty list item", "fill it in, or remove its dash");
      return !item.absent;
    });
  }

  private child(key: string | number, value: Value | undefined): Field {
    return new Field(value, this.document, this.findings, this, key);
  }
}

/** Calls `report` for each field whose key an earlier one has too. A field without a key is left out. */
export function forEachRepeat(
  fields: readonly Field[],
  report: (repeat: Field, first: Field) => void,
  keyOf = (field: Field) => field.text,
): void {
  const seen = new Map<string, Field>();
  for (const field of fields) {
    const key = keyOf(field);
    if (key === undefined) continue;
    const first = seen.get(key);
    if (first) report(field, first);
    else seen.set(key, field);
  }
}

/** Reports two fields that are both filled, although Talos takes only one. */
export function excludeEachOther(one: Field, other: Field, test: "filled" | "present" = "filled"): void {
  if (one[test] && other[test]) {
    one.error(`${one.key} and ${other.key} cannot both be set`, "keep one of them", other);
  }
}
