import { type Config, documentId, findDocument, V1ALPHA1 } from "../config/document";
import { isMapping, valueAt } from "../core/value";
import { KINDS, typeAt } from "../config/model";
import { formatPath, type Path } from "../core/problem";
import { nearest } from "../core/suggest";
import { UsageError } from "./exit";

export interface Field {
  readonly document: string;
  readonly kind: string;
  readonly path: Path;
}

const STEP = /\.?([^.[\]]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|\['([^']*)'\]|\[([^\]]+)\]/gy;

/**
 * Reads `machine.install.disk`, `Kind/name links[0]`, `Kind.field` or a JSON pointer. A key with dots need not be
 * quoted where the model or one of the `configs` leaves no doubt.
 */
export function parseField(text: string, configs: readonly Config[]): Field {
  const { document, rest } = splitDocument(text.trim(), configs.flat().map(documentId));
  const kind = document.split("/")[0]!;
  const documents = configs.flatMap((config) => findDocument(config, document) ?? []);
  if (!KINDS.has(kind) && documents.length === 0) throw misspelt(kind, "a kind of document", KINDS.keys());

  const path: (string | number)[] = [];
  for (const steps = stepsOf(rest); steps.length > 0;) {
    const parent = typeAt(kind, path);
    const has = (key: string) => documents.some((root) => valueAt(root, [...path, key]) !== undefined);
    const holdsScalars = parent?.kind === "map" && parent.item.kind === "string";
    let length = steps.length;
    while (!holdsScalars && length > 1 && !has(steps.slice(0, length).join("."))) length--;
    const step = steps.splice(0, length).join(".");
    if (parent?.kind === "struct" && !parent.fields.has(step) && !has(step)) {
      throw misspelt(step, `a field of ${formatPath(path) || kind}`, parent.fields.keys());
    }
    const inMap = parent?.kind === "map" || documents.some((root) => isMapping(valueAt(root, path)));
    path.push(/^\d+$/.test(step) && !inMap ? Number(step) : step);
  }
  return { document, kind, path };
}

/** A name may hold dots, so the documents that exist are tried first. */
function splitDocument(text: string, ids: readonly string[]): { document: string; rest: string } {
  const known = ids.filter((id) => text.startsWith(id) && /^($|[\s.:])/.test(text.slice(id.length)));
  const document = known.sort((a, b) => b.length - a.length)[0] ?? /^[A-Z]\w*(?:\/\S+)?/.exec(text)?.[0] ?? "";
  const named = ids.filter((id) => id.startsWith(`${document}/`));
  if (named.length > 1) throw new UsageError(`say which ${document}: ${named.join(", ")}`);
  return { document: named[0] ?? (document || V1ALPHA1), rest: text.slice(document.length).replace(/^[\s:]+/, "") };
}

function stepsOf(text: string): string[] {
  if (text.startsWith("/")) {
    const steps = text.split("/").slice(1);
    return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  }
  const matches = [...text.matchAll(STEP)];
  try {
    if (matches.map(([whole]) => whole).join("") !== text) throw new SyntaxError("a bracket or a dot is astray");
    return matches.map(([, word, index, json, quoted, bare]) =>
      json ? (JSON.parse(json) as string) : (word ?? index ?? quoted ?? bare)!,
    );
  } catch (cause) {
    throw new UsageError(`${text} is not a path. Write it like machine.files[0].content`, { cause });
  }
}

function misspelt(word: string, what: string, candidates: Iterable<string>): UsageError {
  const meant = nearest(word, candidates);
  return new UsageError(`"${word}" is not ${what}${meant ? `. Did you mean "${meant}"?` : ""}`);
}
