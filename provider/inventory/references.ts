import { fromBase64 } from "../config/base64";
import { documentId, V1ALPHA1, type Config, type Document } from "../config/document";
import { isList, isMapping, setOwn, valueAt, type Mapping, type Value } from "../core/value";
import { sensitiveValues } from "../config/model";
import { formatPath, type Path } from "../core/problem";
import type { Secrecy } from "../config/redact";
import { replaceSpans } from "../config/redact/needles";
import { replaceCredentials } from "../config/redact/remask";
import { passwordSpans } from "../config/redact/url-secrets";
import type { SecretsBundle } from "../config/secrets";
import { UNKNOWN } from "../core/unknown";

/*
 * A reference stands where a secret would: ours, such as `<secret:certs.os.key>`, or Kapitan's, `?{gpg:path}`. While a
 * config is rendered it has UNKNOWN in front, so that nothing decodes or judges it.
 */

const KAPITAN_REFERENCE = /\?\{[^{}]+\}/g;
const ONLY_REFERENCE = /^(\?\{[^{}]+\}|<secret:[^<>]+>)\s*$/;
const HIDDEN = new RegExp(`${UNKNOWN}(?=\\?\\{|<secret:|=)=?`, "g");

/** A shorter secret is replaced in its own field only: elsewhere the same text is more likely an ordinary word. */
const SHORTEST_SOUGHT = 8;

const referenceTo = (name: string) => `<secret:${name}>`;

/** Changes each text in a value. What does not change keeps its identity. */
export function mapText<T>(root: T, change: (text: string, path: Path) => string): T {
  const path: (string | number)[] = [];
  const visitAt = (step: string | number, child: Value) => {
    path.push(step);
    const result = visit(child);
    path.pop();
    return result;
  };
  function visit(value: Value): Value {
    if (typeof value === "string") return change(value, path);
    if (isList(value)) {
      const items = value.map((item, index) => visitAt(index, item));
      return items.some((item, index) => item !== value[index]) ? items : value;
    }
    if (!isMapping(value)) return value;
    let copy: Record<string, Value> | undefined;
    for (const key of Object.keys(value)) {
      const child = visitAt(key, value[key]!);
      if (child !== value[key]) setOwn((copy ??= { ...value }), key, child);
    }
    return copy ?? value;
  }
  return visit(root as Value) as T;
}

/** A bundle with the same fields, each a hidden reference to itself. */
export function referencesTo(bundle: SecretsBundle): SecretsBundle {
  return mapText(bundle, (_, path) => UNKNOWN + referenceTo(formatPath(path)));
}

export const hideKapitanReferences = (text: string) => text.replace(KAPITAN_REFERENCE, `${UNKNOWN}$&`);

/** Hides the references in a file that was rendered with them. */
export const hideReferences = (text: string) => hideKapitanReferences(text).replaceAll("<secret:", `${UNKNOWN}$&`);

/** Hides text that is no reference, so that it comes out as it went in. */
export const hideVerbatim = (text: string) => `${UNKNOWN}=${text}`;

export const unhide = (text: string) => (text.includes(UNKNOWN) ? text.replace(HIDDEN, "") : text);

/** The reference, unless the text is one already. */
export function concealText(text: string, name: string): string {
  return text === "" || ONLY_REFERENCE.test(text) ? text : referenceTo(name);
}

/** Secret texts, each with the reference that takes its place wherever it turns up. */
export type Sought = ReadonlyMap<string, string>;

export function soughtIn(bundle: SecretsBundle): Sought {
  const sought = new Map<string, string>();
  mapText(bundle, (text, path) => {
    if (path.at(-1) !== "crt") seek(sought, text, referenceTo(formatPath(path)));
    return text;
  });
  return sought;
}

function seek(sought: Map<string, string>, secret: string, reference: string): void {
  // A key is base64 of PEM in one place and plain PEM in another.
  const forms = [secret, secret.startsWith("LS0tLS1CRUdJ") ? fromBase64(secret) : ""].map((form) => form.trim());
  for (const form of forms) if (form.length >= SHORTEST_SOUGHT && !sought.has(form)) sought.set(form, reference);
}

/**
 * The documents with a reference in place of each secret: the fields that Talos redacts or the model lacks, their
 * values wherever else they appear, and the credentials that anyone would recognise. A reference names a place and
 * tells nothing of a value.
 */
export function conceal(config: Config, known: Sought = new Map()): Config {
  const sought = new Map(known);
  const withoutFields = config.map((document) => {
    let result = document;
    for (const { path, value, parameter } of sensitiveValues(document)) {
      if (path.at(-1) === "$patch" || (isMapping(value) && "$patch" in value)) continue;
      const name = nameOf(document, path);
      const replace = (text: string) => {
        const concealed = concealText(text, name);
        if (concealed !== text) seek(sought, text, concealed);
        return concealed;
      };
      const inQuery = (url: string) =>
        url.replace(
          new RegExp(`([?&]${parameter}=)([^&#]+)`, "g"),
          (_, key: string, text: string) => key + replace(text),
        );
      const isScalar = typeof value === "number" || typeof value === "bigint";
      const concealed = mapText(isScalar ? String(value) : value, parameter ? inQuery : replace);
      if (concealed !== value) result = withValue(result, path, concealed) as typeof document;
    }
    return result;
  });
  const withoutRepeats = mapText(withoutFields, (text) => {
    let result = text;
    for (const [secret, reference] of sought) {
      if (result.includes(secret) && !ONLY_REFERENCE.test(result)) result = result.replaceAll(secret, () => reference);
    }
    return replaceSpans(result, passwordSpans(result), (password) => concealText(password, "password"));
  });
  return replaceCredentials(withoutRepeats, (secret, { document, path, isWhole }) => {
    // Kapitan has yet to reveal the secret part.
    if (typeof secret === "string" && secret.search(KAPITAN_REFERENCE) >= 0) return secret;
    return referenceTo(isWhole ? nameOf(document, path) : "credential");
  });
}

function nameOf(document: Document, path: Path): string {
  const id = documentId(document);
  return `${id === V1ALPHA1 ? "" : `${id}.`}${formatPath(path)}`;
}

/** The documents with a numbered reference in place of each value that `secrecy` knows, however short it is. */
export function concealValues(config: Config, secrecy: Secrecy): Config {
  const references = new Map<string, string>();
  const replace = (secret: Value) => {
    const text = typeof secret === "object" ? JSON.stringify(secret) : String(secret);
    if (ONLY_REFERENCE.test(text)) return text;
    if (!references.has(text)) references.set(text, referenceTo(`value-${references.size + 1}`));
    return references.get(text)!;
  };
  return secrecy.walk(config, { replace, keepsCertificates: true });
}

/** An RFC 6902 operation whose value is concealed as it would be at its place in the v1alpha1 document. */
export function concealOperation(operation: Mapping, known: Sought): Mapping {
  if (operation.value === undefined || typeof operation.path !== "string") return operation;
  const path = operation.path
    .split("/")
    .slice(1)
    .map((step) => (/^(\d+|-)$/.test(step) ? 0 : step));
  const document = path.reduceRight<Value>(
    (value, step) => (step === 0 ? [value] : { [step]: value }),
    operation.value,
  );
  return { ...operation, value: valueAt(conceal([isMapping(document) ? document : {}], known)[0], path) ?? null };
}

function withValue(root: Value | undefined, [step, ...rest]: Path, value: Value): Value {
  if (step === undefined) return value;
  if (isList(root)) return root.with(Number(step), withValue(root[Number(step)], rest, value));
  const mapping = isMapping(root) ? root : {};
  return { ...mapping, [step]: withValue(mapping[step], rest, value) };
}
