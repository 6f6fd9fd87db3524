import { documentId, documentKind, type Config } from "../../config/document";
import type { Path } from "../../core/problem";
import { equalValues, isList, isMapping, valueAt, type Value } from "../../core/value";

/** Where two configs first differ. The order of kinds means nothing to Talos, but that of one kind's documents may. */
export function firstDifference(a: Config, b: Config): { document: string; path: Path } | undefined {
  const [left, right] = [a, b].map((config) =>
    config.toSorted((x, y) => documentKind(x).localeCompare(documentKind(y))),
  );
  const path = pathOfDifference(left, right);
  if (!path) return undefined;
  const [index, ...inside] = path;
  return { document: documentId(left![Number(index)] ?? right![Number(index)]!), path: inside };
}

function pathOfDifference(a: Value | undefined, b: Value | undefined): Path | undefined {
  if (equalValues(a, b)) return undefined;
  let steps: Path = [];
  if (isList(a) && isList(b)) steps = [...(a.length > b.length ? a : b).keys()];
  else if (isMapping(a) && isMapping(b)) steps = Object.keys({ ...a, ...b });
  const step = steps.find((each) => !equalValues(valueAt(a, [each]), valueAt(b, [each])));
  return step === undefined ? [] : [step, ...pathOfDifference(valueAt(a, [step]), valueAt(b, [step]))!];
}
