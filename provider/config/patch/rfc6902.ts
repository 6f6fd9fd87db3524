import { applyOperation, escapePathComponent, unescapePathComponent } from "fast-json-patch";
import { findDocument, type Config } from "../document";
import { equalValues, getOwn, isList, isMapping, type Value } from "../../core/value";
import { ConfigError, formatPath, type Path, type Source } from "../../core/problem";
import { nearest } from "../../core/suggest";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { Advice } from "../yaml/advice";
import { nodeFromObject } from "../yaml/from-object";
import { Budget } from "../yaml/limits";
import { nearestSource, toData } from "../yaml/node";
import { reportMissingDocument, rewrite } from "./rewrite";
import type { Change, OperationsStep, ReadOperation, Run } from "./step";

/** The library refuses `__proto__` and finds `constructor` in every map, so it sees each key with this before it. */
const GUARD = ".";

/** A pointer that leads nowhere, or a test that fails. Without advice, it leads into a value that is not yet known. */
class Failure extends Error {
  constructor(
    readonly path: Path,
    readonly advice?: Advice,
  ) {
    super(advice?.message);
  }
}

interface Place {
  readonly path: Path;
  /** For the library. */
  readonly pointer: string;
  readonly value: Value | undefined;
}

interface Edit {
  readonly op: "add" | "replace" | "remove";
  readonly path: Path;
  readonly by: ReadOperation;
}

/** A private copy of a document, changed as talosctl's RFC 6902 library would change it. */
class Draft {
  readonly edits: Edit[] = [];
  private readonly budget = new Budget();
  private root: Value;

  constructor(
    document: Value,
    private readonly source: Source,
  ) {
    this.root = this.copy(document, (key) => GUARD + key);
  }

  result(): Value {
    return this.copy(this.root, (key) => key.slice(GUARD.length), 0, new Budget());
  }

  apply(operation: ReadOperation): void {
    const { op, path, from = "" } = operation;
    let value = operation.value ? this.copy(toData(operation.value), (key) => GUARD + key) : null;
    if (op === "move" || op === "copy") {
      const origin = this.find(from, op === "move" ? "existing" : "any");
      value = this.copy(origin.value ?? null, (key) => key, origin.path.length);
      if (op === "move") this.edit("remove", origin, null, operation);
    }
    const whole = path === "" && (op === "test" || op === "replace");
    const wanted = op === "remove" ? "existing" : op === "test" || op === "replace" ? "any" : "new";
    const place = whole ? { path: [], pointer: "", value: this.root } : this.find(path, wanted);
    if (op !== "test") return this.edit(op === "remove" || op === "replace" ? op : "add", place, value, operation);
    if (!equalValues(place.value ?? null, value) && !hasUnknown([place.value, value])) {
      throw new Failure(place.path, { message: "the test fails: the config has another value here" });
    }
  }

  private edit(op: Edit["op"], { path, pointer }: Place, value: Value, by: ReadOperation): void {
    this.root = applyOperation(this.root, { op, path: pointer, value }).newDocument;
    this.edits.push({ op, path, by });
  }

  /** `wanted` is what the last step may name: something that is there, a place in which to insert, or a key of either sort. */
  private find(pointer: string, wanted: "existing" | "new" | "any"): Place {
    // talosctl ignores whatever stands before the first slash.
    const tokens = pointer.split("/").slice(1).map(unescapePathComponent);
    if (tokens.length === 0) {
      throw new Failure([], {
        message: `"${pointer}" is not a JSON pointer`,
        fix: "write it like /machine/install/disk",
      });
    }
    const path: (string | number)[] = [];
    let value: Value | undefined = this.root;
    for (const [at, token] of tokens.entries()) {
      const last = at === tokens.length - 1;
      if (isList(value)) {
        const index = this.index(
          token,
          value.length + (last && wanted === "new" ? 1 : 0),
          last && wanted === "new",
          path,
        );
        path.push(index);
        value = value[index];
      } else if (isMapping(value)) {
        const keys = value;
        path.push(token);
        value = getOwn(keys, GUARD + token);
        if (last ? wanted === "existing" && value === undefined : value === undefined || value === null) {
          const suggestion = nearest(
            token,
            Object.keys(keys).map((key) => key.slice(GUARD.length)),
          );
          const create = last ? "remove the operation" : "add it first, or add it whole with the new value in it";
          const fix = suggestion && suggestion !== token ? `did you mean "${suggestion}"? If not, ${create}` : create;
          throw new Failure(path, { message: `${formatPath(path)} is not in the config`, fix });
        }
      } else
        throw new Failure(path, isUnknown(value) ? undefined : { message: "this value is neither a map nor a list" });
    }
    const steps = path.map((step) => (typeof step === "number" ? step : escapePathComponent(GUARD + step)));
    return { path, pointer: `/${steps.join("/")}`, value };
  }

  /** As in talosctl, an index may have a sign or leading zeros, and a negative one counts from the end. */
  private index(token: string, places: number, inserts: boolean, path: Path): number {
    const written = token === "-" && inserts ? -1 : /^[-+]?\d+$/.test(token) ? Number(token) : NaN;
    const index = written < 0 ? written + places : Math.abs(written);
    if (index >= 0 && index < places) return index;
    const length = places - (inserts ? 1 : 0);
    const message = `"${token}" is not an index of this list, which has ${length} item${length === 1 ? "" : "s"}`;
    throw new Failure(path, { message, fix: inserts ? 'count from 0, or use "-" to append' : "count from 0" });
  }

  private copy(value: Value, rename: (key: string) => string, depth = 0, budget = this.budget): Value {
    const limit = budget.spend(depth, typeof value === "string" ? value.length : 0);
    if (limit) throw new ConfigError([{ source: this.source, message: `the patched document ${limit}` }]);
    const copyChild = (child: Value) => this.copy(child, rename, depth + 1, budget);
    if (isList(value)) return value.map(copyChild);
    if (!isMapping(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [rename(key), copyChild(child)]));
  }
}

/** The operation that last wrote at, above or below `path`. Going back, it undoes the shifts of list indexes. */
function locate(edits: readonly Edit[], finalPath: Path): Source | undefined {
  const path = [...finalPath];
  for (const { op, path: edited, by } of edits.toReversed()) {
    const depth = edited.length - 1;
    const [own, other] = [path[depth], edited[depth]];
    const shared = edited.findIndex((step, at) => step !== path[at]);
    const inSameList = typeof own === "number" && typeof other === "number" && (shared === -1 || shared === depth);
    if (inSameList && op === "remove") path[depth] = own >= other ? own + 1 : own;
    else if (shared === -1)
      return by.value && op !== "remove" ? nearestSource(by.value, path.slice(depth + 1)) : by.source;
    else if (shared >= path.length) return by.source;
    else if (inSameList && op === "add" && own > other) path[depth] = own - 1;
  }
  return undefined;
}

export function applyOperations(before: Config, step: OperationsStep, run: Run): Change {
  const { source, document: id } = step;
  const document = findDocument(before, id);
  if (!document) {
    reportMissingDocument(before, step, run);
    return { before, after: before, source, locate: () => undefined };
  }
  const draft = new Draft(document, source);
  for (const operation of step.operations) {
    try {
      draft.apply(operation);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!error.advice || run.incomplete) continue;
      const message = `cannot ${operation.op} ${operation.path}: ${error.advice.message}`;
      const path = formatPath(error.path) || undefined;
      run.problems.push({ source: operation.source, document: id, path, message, fix: error.advice.fix });
    }
  }

  // Finding each value's operation is slow, so a first reading goes without, and only a finding brings a second.
  const result = draft.result();
  const own = { ...source };
  const quiet: Run = { ...run, problems: [], warnings: [] };
  let after = rewrite(before, document, { ...nodeFromObject(result, source, quiet.problems), source: own }, quiet);
  if (quiet.problems.length + quiet.warnings.length > 0) {
    const place = (path: Path) => (path.length > 0 && locate(draft.edits, path)) || own;
    after = rewrite(before, document, nodeFromObject(result, place, run.problems), run);
  }
  return { before, after, source, locate: (asked, path) => (asked === id ? locate(draft.edits, path) : undefined) };
}
