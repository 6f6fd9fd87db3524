// Credentials that only the structure of a Kubernetes manifest gives away.
import type { Document, Scalar, YAMLMap } from "yaml";
import { yaml } from "../../yaml/library";
import type { Span } from "../needles";
import { isCredential, saysSecret } from "./names";

const SECRET_KIND = /\bkind\\?["']?\s*:\s*\\?["']?Secret(List)?\b/;
const NAME = /\bname\\?["']?\s*:\s*\\?["']?([\w.-]+)/g;
const DOCUMENT = /(?:^|(?<=\n)(?=---\s))[^]+?(?=(?<=\n)---\s|$)/g;

/** A manifest within a manifest is looked into, but not without end. */
const MAX_DEPTH = 4;

/** Parsing takes far longer than all else here, so only documents that may have something are parsed. */
function mayHold(text: string): boolean {
  if (SECRET_KIND.test(text)) return true;
  return /\bvalue\\?["']?\s*:/.test(text) && [...text.matchAll(NAME)].some(([, name]) => saysSecret(name!));
}

/** The data of each Secret, and each `value` beside a `name` that says "secret". The text need not be valid YAML. */
export function manifestSpans(text: string, depth = 0): Span[] {
  if (depth > MAX_DEPTH || !mayHold(text)) return [];
  return [...text.matchAll(DOCUMENT)].flatMap(({ 0: source, index }) => {
    if (!mayHold(source)) return [];
    const documents = yaml().parseAllDocuments(source, { schema: "failsafe", uniqueKeys: false });
    return shifted(
      documents.flatMap((document) => spansIn(document, source, depth)),
      index,
    );
  });
}

const shifted = (spans: Span[], by: number) => spans.map(({ start, end }) => ({ start: start + by, end: end + by }));

function spansIn(document: Document, source: string, depth: number): Span[] {
  const { isAlias, isCollection, isMap, isPair, isScalar, isSeq, visit } = yaml();
  const spans: Span[] = [];
  const seen = new Set<unknown>();
  function hide(node: unknown): void {
    if (seen.has(node)) return;
    seen.add(node);
    if (isAlias(node)) hide(node.resolve(document));
    else if (isPair(node)) hide(node.value);
    else if (isCollection(node)) node.items.forEach(hide);
    else if (isScalar(node)) spans.push(contentOf(node, source));
  }
  const hideData = (secret: YAMLMap) => ["data", "stringData"].forEach((key) => hide(secret.get(key, true)));

  visit(document, {
    Map(_, map) {
      const [kind, name, value, items] = ["kind", "name", "value", "items"].map((key) => map.get(key));
      if (kind === "Secret") hideData(map);
      if (kind === "SecretList" && isSeq(items)) items.items.filter(isMap).forEach(hideData);
      if (typeof name === "string" && typeof value === "string" && isCredential(name, value)) {
        hide(map.get("value", true));
      }
    },
    Scalar(_, scalar) {
      const content = contentOf(scalar, source);
      if (scalar.type === "BLOCK_LITERAL") {
        const start = source.lastIndexOf("\n", content.start) + 1;
        spans.push(...shifted(manifestSpans(source.slice(start, content.end), depth + 1), start));
      } else if (manifestSpans(String(scalar.value), depth + 1).length > 0) spans.push(content);
    },
  });
  return spans;
}

/** Without its quotes, or the header of a block. */
function contentOf({ range, type }: Scalar, source: string): Span {
  const [start, end] = range ?? [0, 0];
  if (type?.startsWith("QUOTE")) return { start: start + 1, end: end - 1 };
  const text = source.slice(start, end);
  const header = type?.startsWith("BLOCK") ? /^.*\s*/.exec(text)![0].length : 0;
  return { start: start + header, end: start + text.trimEnd().length };
}
