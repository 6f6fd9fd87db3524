import type { Path } from "../../../core/problem";
import { isList, isMapping, type Mapping, type Value } from "../../../core/value";
import { type Config, type Document, documentKind } from "../../document";
import { childType, documentType, type Type } from "../../model";
import { findNeedles, joined, type Needle, type Span } from "../needles";
import { decoded } from "../spellings";
import { endsInSecretWord, isCredential, looksRandom, saysSecret } from "./names";
import { credentialSpans, tidied } from "./text";

/** A scalar with credentials in it. */
interface Found {
  readonly path: Path;
  readonly text: string;
  readonly spans: readonly Span[];
}

/** Maps whose keys name variables, flags or headers. In any other, they may be the fields of a Kubernetes object. */
const NAMED_VALUES = /^(env|variables|extraArgs|headers|extraManifestHeaders)$/;

/** Kubernetes shows these to everyone. */
const PUBLIC_MAPS = /^(nodeLabels|nodeTaints|labels|taints|matchLabels|nodeSelector)$/;

const PUBLIC_FLAGS = /^(node-labels|register-with-taints)$/;

const pathKey = (path: Path) => JSON.stringify(path);

/** The nodes of a fleet share most of their documents, which never change. */
const foundByDocument = new WeakMap<Document, ReadonlyMap<string, Found>>();

/** The credentials that anyone would recognise in a config, though neither Talos nor the program marks them. */
export class Credentials {
  /** Those that are too random to be anything else, and so are masked wherever they are repeated. */
  readonly repeatable = new Set<Needle>();
  private readonly found: ReadonlyMap<Document, ReadonlyMap<string, Found>>;
  readonly texts: readonly string[];

  constructor(config: Config) {
    this.found = new Map(config.map((document) => [document, foundIn(document)]));
    const found = [...this.found.values()].flatMap((byPath) => [...byPath.values()]);
    this.texts = found.flatMap(textsOf);
    for (const text of this.texts.flatMap((each) => [each, ...decoded(each)])) {
      if (looksRandom(text) && !/\s|:\/\/|^LS0tLS1CRUdJTiBDRVJU/.test(text)) this.repeatable.add(text);
    }
  }

  /** Where they lie in `text`, the scalar at `path`. */
  spansAt(document: Document, path: Path, text: string): readonly Span[] {
    const found = this.found.get(document);
    const own = (found?.size && found.get(pathKey(path))?.spans) || [];
    return this.repeatable.size > 0 ? joined([...own, ...findNeedles(text, this.repeatable)]) : own;
  }
}

/** The credentials in the value at `path`. */
export function credentialsUnder(document: Document, path: Path): string[] {
  const isUnder = (found: Found) => path.every((step, depth) => step === found.path[depth]);
  return [...foundIn(document).values()].filter(isUnder).flatMap(textsOf);
}

const textsOf = ({ text, spans }: Found) => spans.map(({ start, end }) => text.slice(start, end));

function foundIn(document: Document): ReadonlyMap<string, Found> {
  const known = foundByDocument.get(document);
  if (known) return known;
  const found = new Map<string, Found>();

  /** `name` is what the user, not Talos, calls the value. */
  function visit(value: Value, type: Type | undefined, path: Path, name: string, inKubernetes: boolean): void {
    if (value === null || typeof value === "boolean" || type?.secret || PUBLIC_FLAGS.test(name)) return;
    if (isList(value)) {
      value.forEach((item, index) => {
        const itemName = flagBefore(value[index - 1], item) ?? name;
        visit(item, type && childType(type, index), [...path, index], itemName, inKubernetes);
      });
    } else if (isMapping(value)) {
      const holder = String(path.at(-1));
      const isOwnKey = type?.kind !== "struct" && !PUBLIC_MAPS.test(holder);
      for (const [key, child] of Object.entries(value)) {
        const beside = nameBeside(value, key);
        const isField = beside === undefined && !NAMED_VALUES.test(holder);
        visit(child, type && childType(type, key), [...path, key], beside ?? (isOwnKey ? key : ""), isField);
      }
    } else {
      const text = String(value);
      const start = isCredential(name, text.trim(), inKubernetes) ? 0 : variableValueAt(path, text);
      const spans = start === undefined ? credentialSpans(text) : tidied(text, [{ start, end: text.length }]);
      if (spans.length > 0) found.set(pathKey(path), { path, text, spans });
    }
  }

  visit(document, documentType(documentKind(document)), [], "", false);
  foundByDocument.set(document, found);
  return found;
}

/** In a list of arguments, the flag whose value `item` is. */
function flagBefore(previous: Value | undefined, item: Value): string | undefined {
  const isFlag = typeof previous === "string" && /^--?[\w.-]+$/.test(previous) && endsInSecretWord(previous);
  return isFlag && typeof item === "string" && !item.startsWith("-") ? previous : undefined;
}

/** The name that another field gives to the one under `key`: a variable's, or that of a file with a bare secret. */
function nameBeside(mapping: Mapping, key: string): string | undefined {
  if (key === "value" && typeof mapping.name === "string") return mapping.name;
  const [content, file] = [mapping[key], mapping.path ?? mapping.mountPath ?? mapping.name];
  if (!/^contents?$/.test(key) || typeof content !== "string" || typeof file !== "string") return undefined;
  const [name, hasSyntax] = [file.slice(file.lastIndexOf("/") + 1), /^#!|-----BEGIN|:\s|[{[<]|=[^=\s]| = /];
  return saysSecret(name) && !hasSyntax.test(content) ? name : undefined;
}

/** Where the value starts in an item `NAME=value` of a list of variables, if it is a credential. */
function variableValueAt(path: Path, text: string): number | undefined {
  const [, name, value = ""] = (/^env(ironment)?$/.test(String(path.at(-2))) && /^([\w.-]+)=([^]*)$/.exec(text)) || [];
  return name !== undefined && isCredential(name, value) ? name.length + 1 : undefined;
}
