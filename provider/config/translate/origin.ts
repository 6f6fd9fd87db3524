import { toBase64 } from "../base64";
import { type Config, findDocument, V1ALPHA1 } from "../document";
import { equalValues, isList, isMapping, valueAt } from "../../core/value";
import type { Change } from "../patch";
import type { Path, Source } from "../../core/problem";
import type { Section } from "./section";
import type { Maybe } from "./values";

interface Leaf {
  readonly path: Path;
  readonly value: Maybe;
  /** Its keys, and the scalars that stand beside them, such as the name of its interface. */
  readonly words: readonly unknown[];
}

function* leavesOf(value: Maybe, path: Path, words: readonly unknown[] = []): Generator<Leaf> {
  if (isList(value) && value.length > 0) {
    for (const [index, item] of value.entries()) yield* leavesOf(item, [...path, index], words);
  } else if (isMapping(value) && Object.keys(value).length > 0) {
    const beside = [...words, ...Object.values(value).filter((child) => typeof child !== "object")];
    for (const [key, child] of Object.entries(value)) yield* leavesOf(child, [...path, key], [...beside, key]);
  } else {
    yield { path, value, words };
  }
}

function likeness(lowered: Leaf, classic: Leaf): number {
  const [to, from] = [lowered.value, classic.value];
  const sameValue = equalValues(to, from) || (typeof to === "string" && toBase64(to) === from);
  const contained = typeof to === "string" && typeof from === "string" && from !== "" && to.includes(from);
  const sameKey = lowered.path.at(-1) === classic.path.at(-1);
  const shared = new Set(lowered.words.filter((word) => classic.words.includes(word))).size;
  // Equal booleans say little.
  const weight = typeof to === "boolean" ? 5 : 100;
  return (sameValue ? weight : contained ? 50 : 0) + (sameKey ? 20 : 0) + shared;
}

/**
 * Where a classic patch wrote what became the value at `path` of a document. Lowering keeps no map from the one to
 * the other, which every render would pay for. So of the values that the patch wrote in that document's sections, this
 * takes the one most like it.
 */
export function originOf(
  classic: Change,
  sections: readonly Section[],
  { before, after }: { before: Config; after: Config },
  id: string,
  path: Path,
): Source | undefined {
  const [old, document] = [findDocument(before, id), findDocument(after, id)];
  if (equalValues(valueAt(old, path), valueAt(document, path)) && valueAt(document, path) === undefined)
    return undefined;
  const kind = (document ?? old)?.kind;
  const fields = sections
    .filter(({ kinds }) => kinds.some((own) => own === kind))
    .flatMap(({ fields, uses }) => Object.values({ ...fields, ...uses }));
  const [view, patched] = [classic.before[0], classic.after[0]];
  const written = fields
    .flatMap((field) => [...leavesOf(valueAt(patched, field), field)])
    .filter((leaf) => classic.locate(V1ALPHA1, leaf.path));

  const within = [...leavesOf(document, [])].filter((leaf) => path.every((key, depth) => leaf.path[depth] === key));
  const wanted = within.filter((leaf) => !isIdentity(leaf) && !equalValues(leaf.value, valueAt(old, leaf.path)))[0];
  let candidates = written.filter((leaf) => !equalValues(leaf.value, valueAt(view, leaf.path)));
  if (equalValues(valueAt(old, path), valueAt(document, path))) {
    // The patch may have named the value, and changed nothing.
    candidates = written.filter((leaf) =>
      within.some((own) => own.path.length === path.length && likeness(own, leaf) >= 120),
    );
  }
  const best = wanted ? candidates.toSorted((a, b) => likeness(wanted, b) - likeness(wanted, a))[0] : candidates[0];
  return best && classic.locate(V1ALPHA1, best.path);
}

const isIdentity = ({ path }: Leaf) => path.length === 1 && (path[0] === "apiVersion" || path[0] === "kind");
