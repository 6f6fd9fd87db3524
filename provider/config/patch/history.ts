import { documentKind, findDocument, type Config } from "../document";
import { equalValues, isList, valueAt, type Value } from "../../core/value";
import { typeAt } from "../model/kinds";
import type { Type } from "../model/types";
import type { Path, Source } from "../../core/problem";
import { matchItem } from "./merge";
import type { Change } from "./step";

/** One patch's dealing with a value. Where `before` equals `after`, it named the value and changed nothing. */
export interface Write {
  readonly source: Source;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

export interface Explanation {
  /** The value now. */
  readonly value: Value | undefined;
  /** The value before any patch. */
  readonly original: Value | undefined;
  /** Oldest first. */
  readonly writes: readonly Write[];
}

/** Where the item `after[index]` stood in the list before, or -1 if it is new. */
function earlierIndex(
  type: Type | undefined,
  before: readonly Value[],
  after: readonly Value[],
  index: number,
): number {
  const item = after[index];
  if (item === undefined) return index;
  const twinsAhead = after.slice(0, index).filter((other) => equalValues(other, item)).length;
  const twin = before.flatMap((other, at) => (equalValues(other, item) ? [at] : []))[twinsAhead];
  if (twin !== undefined) return twin;
  const match = type?.kind === "list" && type.keys ? matchItem(type, before, item) : -1;
  if (match >= 0) return match;
  const edited = before.length === after.length && !after.some((other) => equalValues(other, before[index]));
  return edited ? index : -1;
}

/** The path that a value had before a change. `undefined` if it lies in a list item that the change added. */
function earlierPath({ before, after }: Change, id: string, path: Path): Path | undefined {
  const document = findDocument(after, id);
  let [old, current]: (Value | undefined)[] = [findDocument(before, id), document];
  const earlier = [...path];
  for (const [depth, step] of path.entries()) {
    if (old === current) break;
    let oldStep = step;
    if (document && typeof step === "number" && isList(old) && isList(current)) {
      oldStep = earlier[depth] = earlierIndex(typeAt(documentKind(document), path.slice(0, depth)), old, current, step);
      if (oldStep < 0) return undefined;
    }
    [old, current] = [valueAt(old, [oldStep]), valueAt(current, [step])];
  }
  return earlier;
}

/** Which patch set what. It keeps only the configs between the steps, and works each answer out when asked. */
export class History {
  constructor(
    private readonly config: Config,
    readonly changes: readonly Change[] = [],
  ) {}

  /** Every patch that named or changed the value that is at `path` in the final config, and what it overrode. */
  explain(documentId: string, path: Path): Explanation {
    const value = valueAt(findDocument(this.config, documentId), path);
    const writes: Write[] = [];
    let [at, after]: [Path | undefined, Value | undefined] = [path, value];
    for (const change of this.changes.toReversed()) {
      if (!at) break;
      const named = change.locate(documentId, at);
      const whole = at;
      at = earlierPath(change, documentId, at);
      const before = at && valueAt(findDocument(change.before, documentId), at);
      if (named || !equalValues(before, after))
        writes.unshift({ source: named ?? nearestNamed(change, documentId, whole), before, after });
      after = before;
    }
    return { value, original: after, writes };
  }

  /** The last patch that changed the value or anything in it, or else the last that named it. */
  locate(documentId: string, path: Path): Source | undefined {
    const { writes } = this.explain(documentId, path);
    return (writes.findLast(({ before, after }) => !equalValues(before, after)) ?? writes.at(-1))?.source;
  }
}

/** For a value that a step changed without naming it, as `$patch: replace` does. */
function nearestNamed(change: Change, id: string, path: Path): Source {
  for (let length = path.length - 1; length >= 0; length--) {
    const source = change.locate(id, path.slice(0, length));
    if (source) return source;
  }
  return change.source;
}
