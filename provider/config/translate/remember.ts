import type { Config } from "../document";
import { equalValues, type Mapping, type Value } from "../../core/value";
import type { ConfigLookup, Section } from "./section";

interface Entry<Result> {
  readonly inputs: Value;
  /** The documents that were looked at, by kind. */
  readonly read: readonly (readonly [string, Config])[];
  readonly result: Result;
}

const ENTRIES_PER_SECTION = 8;

const identical = (a: Config, b: Config) => a.length === b.length && a.every((document, at) => document === b[at]);

/**
 * The latest results for each section. A fleet's nodes share most sections, and so also get the very same documents,
 * which validation and output then know already.
 */
export class Remembered<Result> {
  private readonly entries = new Map<Section, Entry<Result>[]>();

  /** `compute` may depend only on `inputs` and on the machine that it is given. */
  get(section: Section, machine: ConfigLookup, inputs: Value, compute: (machine: ConfigLookup) => Result): Result {
    const all = [{ ...machine, documents: null } as Mapping, inputs];
    const entries = this.entries.get(section) ?? [];
    const index = entries.findIndex(
      (entry) =>
        equalValues(entry.inputs, all) && entry.read.every(([kind, seen]) => identical(seen, machine.documents(kind))),
    );
    let [entry] = index < 0 ? [] : entries.splice(index, 1);
    if (!entry) {
      const read = new Map<string, Config>();
      const documents = (kind: string) => read.get(kind) ?? read.set(kind, machine.documents(kind)).get(kind)!;
      const result = compute({ ...machine, documents });
      entry = { inputs: all, read: [...read], result };
    }
    if (entries.unshift(entry) > ENTRIES_PER_SECTION) entries.pop();
    this.entries.set(section, entries);
    return entry.result;
  }
}
