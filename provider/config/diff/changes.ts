import { type Config, type Document, documentId, documentKind, V1ALPHA1 } from "../document";
import { equalValues, getOwn, isList, isMapping, type Mapping, type Value } from "../../core/value";
import { formatPath, type Path } from "../../core/problem";
import { masksIn, SECRET, withoutTags } from "../redact/mask";
import { anyItem, child, type Place } from "../redact/place";
import { revealedViewOf } from "../redact/view";
import { canonicalText, readView } from "../redact/view-text";
import { UNKNOWN } from "../../core/unknown";
import { alignLists } from "./align";
import { diffLines } from "./lines";
import { gainsMask, TurnedSecret } from "./turned-secret";
import { withoutClearCredentials } from "./unmasked";

/** One difference between two configs. It holds no secret: `[secret]` stands for each. */
export interface Change {
  readonly action: "add" | "remove" | "change" | "move";
  /** `v1alpha1`, a kind, or `Kind/name`. */
  readonly document: string;
  /** Empty for a whole document. List indexes are those of the new config, but a removed item has its old one. */
  readonly path: string;
  /** For a move, the old and the new position. */
  readonly before?: Value;
  readonly after?: Value;
  /** For text of several lines, the line diff, in place of `before` and `after`. */
  readonly lines?: readonly string[];
  /** Set when a secret has a new value, or when a value has become a secret. */
  readonly secret?: "changed" | "now secret";
}

/** What differs between two views. With no `before`, every document is new. */
export function diffViews(before: string | undefined, after: string): Change[] {
  if (before === after) return [];
  const [from, to] = withoutClearCredentials(before === undefined ? [] : readView(before), readView(after));
  return new Comparison(from, to).changes;
}

/** What differs between two configs, with nothing masked: for a user who asked to see secrets. */
export function diffRevealed(before: Config, after: Config): Change[] {
  return new Comparison(readView(revealedViewOf(before)), readView(revealedViewOf(after))).changes;
}

interface Position {
  readonly document: string;
  readonly path: Path;
  readonly place: Place;
}

const atKey = (at: Position, key: string) => ({ ...at, path: [...at.path, key], place: child(at.place, key) });
const atIndex = (at: Position, index: number) => ({ ...at, path: [...at.path, index], place: anyItem(at.place) });
const atRoot = (document: Document) => ({ document: documentId(document), path: [], place: documentKind(document) });

class Comparison {
  readonly changes: Change[] = [];
  private readonly turned: TurnedSecret;

  constructor(before: Config, after: Config) {
    this.turned = new TurnedSecret(before, after);
    const old = new Map(before.map((document) => [documentId(document), document]));
    const ids = after.map(documentId);
    for (const [id, document] of old) if (!ids.includes(id)) this.removedDocument(document);
    for (const document of after) {
      const previous = old.get(documentId(document));
      if (previous) this.mappings(previous, document, atRoot(document));
      else this.record("add", atRoot(document), { after: body(document) });
    }
    this.documentOrder([...old.keys()], ids);
  }

  private removedDocument(document: Document): void {
    const at = atRoot(document);
    const name = document.name && this.turned.conceal(document.name, child(at.place, "name"));
    const before = this.turned.conceal(body(document), at.place);
    this.record("remove", name === SECRET ? atRoot({ ...document, name }) : at, { before });
  }

  /** The order counts: for one thing, it is the order in which the API server asks its authorizers. */
  private documentOrder(before: string[], after: string[]): void {
    const [from, to] = [before.filter((id) => after.includes(id)), after.filter((id) => before.includes(id))];
    for (const match of alignLists(from, to, canonicalText)) {
      const document = to[match.after!]!;
      const positions = { before: before.indexOf(document), after: after.indexOf(document) };
      this.record("move", { document, path: [], place: "" }, positions);
    }
  }

  private values(before: Value | undefined, after: Value | undefined, at: Position): void {
    if (equalValues(before, after)) return;
    const [from, to] = [before ?? {}, after ?? {}];
    const nulled = before === null || after === null;
    if (!nulled && isMapping(from) && isMapping(to) && !equalValues(from, to)) this.mappings(from, to, at);
    else if (before === undefined) this.record("add", at, { after });
    else if (after === undefined) this.removed(before, at);
    else if (isList(before) && isList(after)) this.lists(before, after, at);
    else this.replaced(before, after, at);
  }

  private mappings(before: Mapping, after: Mapping, at: Position): void {
    const isNewSecret = (key: string) =>
      !Object.hasOwn(before, key) && typeof after[key] === "string" && masksIn(after[key]).length > 0;
    // A value may have turned secret under another key.
    const gainsSecret = Object.keys(after).some(isNewSecret);
    for (const [key, value] of Object.entries(before)) {
      if (Object.hasOwn(after, key)) continue;
      if (this.turned.hidesKeysOf(at.place)) this.record("remove", atKey(at, SECRET), { before: SECRET });
      else this.values(gainsSecret && typeof value !== "object" ? SECRET : value, undefined, atKey(at, key));
    }
    for (const [key, value] of Object.entries(after)) this.values(getOwn(before, key), value, atKey(at, key));
  }

  private lists(before: readonly Value[], after: readonly Value[], at: Position): void {
    for (const match of alignLists(before, after, canonicalText)) {
      if (match.after === undefined) this.removed(before[match.before]!, atIndex(at, match.before));
      else if (match.before === undefined) this.record("add", atIndex(at, match.after), { after: after[match.after] });
      else {
        const [item, from, to] = [atIndex(at, match.after), before[match.before]!, after[match.after]!];
        if (match.moved) this.record("move", item, { before: match.before, after: match.after });
        if (equalValues(from, to)) continue;
        // Items are paired by a guess, and the old one may live on as another, secret item.
        const mayLiveOn = typeof from !== "object" && !gainsMask(canonicalText(from), canonicalText(to));
        if (mayLiveOn && this.turned.conceal(from, item.place) === SECRET) this.replaced(SECRET, to, item);
        else this.values(from, to, item);
      }
    }
  }

  private removed(before: Value, at: Position): void {
    this.record("remove", at, { before: this.turned.conceal(before, at.place) });
  }

  private replaced(before: Value, after: Value, at: Position): void {
    const [from, to] = [canonicalText(before), canonicalText(after)];
    const hidden = gainsMask(from, to);
    const secret = !hidden ? undefined : masksIn(from).length >= masksIn(to).length ? "changed" : "now secret";
    if (typeof before === "string" && typeof after === "string" && isText(before, after)) {
      this.record("change", at, { lines: diffLines(before, after), secret });
    } else {
      const safe = !hidden || withoutTags(from) === withoutTags(to);
      this.record("change", at, { before: safe ? before : SECRET, after, secret });
    }
  }

  private record(action: Change["action"], at: Position, details: Partial<Change>): void {
    const known = Object.entries(details).flatMap(([key, value]) => (value === undefined ? [] : [[key, plain(value)]]));
    const path = withoutTags(formatPath(at.path));
    this.changes.push({ action, document: withoutTags(at.document), path, ...(Object.fromEntries(known) as object) });
  }
}

/** Whether a line diff says more than the two values would. */
function isText(before: string, after: string): boolean {
  return (before.includes("\n") || after.includes("\n")) && after !== UNKNOWN && withoutTags(after) !== SECRET;
}

/** A document without the fields that its id already gives. */
function body(document: Document): Mapping {
  if (documentKind(document) === V1ALPHA1) return document;
  const { apiVersion, kind, name, ...fields } = document;
  return fields;
}

function plain(value: Value): Value {
  if (typeof value === "string") return withoutTags(value);
  if (isList(value)) return value.map(plain);
  if (!isMapping(value)) return value;
  // Secret keys are numbered from the second on, or they would all be one key.
  let secretKeys = 0;
  const label = (key: string) => withoutTags(key) + (masksIn(key).length && secretKeys++ ? ` (${secretKeys})` : "");
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [label(key), plain(item)]));
}
