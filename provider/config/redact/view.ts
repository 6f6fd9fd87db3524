import { createHmac } from "node:crypto";
import { type Config, documentKind, V1ALPHA1 } from "../document";
import { isList, isMapping, type Mapping, type Value } from "../../core/value";
import { documentType, type Type, typeAt } from "../model";
import type { Path } from "../../core/problem";
import type { SecretsBundle } from "../secrets";
import { hasUnknown, isUnknown, UNKNOWN } from "../../core/unknown";
import { mask, SECRET } from "./mask";
import type { Place } from "./place";
import { Secrecy } from "./secrecy";
import { canonicalText, writeView } from "./view-text";

export interface ViewOptions {
  /** Default: only what Talos redacts, and the credentials that anyone would recognise, are secret. */
  readonly secrecy?: Secrecy;
  /** Keys the tags by which a changed secret shows, so that they cannot be used to test guesses. May be unknown. */
  readonly hashKey: string;
}

/** The config without its secrets, as compact text that is safe to store and to show. Equal configs give equal text. */
export function viewOf(config: Config, { secrecy = Secrecy.of(), hashKey }: ViewOptions): string {
  return revealedViewOf(secrecy.walk(config, { replace: (secret, place) => maskOf(secret, place, hashKey) }));
}

/** With the place in the tag, equal secrets in different fields do not give each other away. */
function maskOf(secret: Value, place: Place, hashKey: string): string {
  if (isUnknown(hashKey) || hasUnknown(secret)) return mask("?");
  return mask(hmac(hashKey, `${place}\0${canonicalText(secret)}`).slice(0, 12));
}

/** A view that masks nothing, for a user who asked to see secrets. */
export function revealedViewOf(config: Config): string {
  return writeView(config.map((document) => withFileModes(document, documentType(documentKind(document)))) as Config);
}

/** One value of a document of this kind, for people to read. Without `secrecy`, nothing is masked. */
export function shownValue(value: Value, kind: string, path: Path, secrecy?: Secrecy): Value {
  if (!secrecy) return withFileModes(value, typeAt(kind, path));
  const nested = path.reduceRight<Value>(
    (inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }),
    value,
  );
  const masked = secrecy.walk([{ ...(kind !== V1ALPHA1 && { kind }), ...(nested as Mapping) }], {
    replace: () => SECRET,
  });
  // By position, since a key on the way may be masked. What is masked whole has nothing below it.
  const only = (outer: Value) => (typeof outer === "object" && outer ? Object.values(outer).at(-1)! : outer);
  return withFileModes(path.reduce<Value>(only, masked[0]!), typeAt(kind, path));
}

/** Nobody reads a file mode in decimal. */
function withFileModes(value: Value, type: Type | undefined): Value {
  if (type?.kind === "fileMode" && typeof value === "number") return `0o${value.toString(8)}`;
  if (type?.kind === "list" && isList(value)) return value.map((item) => withFileModes(item, type.item));
  if (type?.kind !== "struct" || !isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withFileModes(item, type.fields.get(key))]),
  );
}

/** The cluster's key for `viewOf`. It is as secret as the bundle, but gives none of it away. */
export function hashKeyOf(bundle: SecretsBundle): string {
  if (bundle.rotation) return bundle.rotation.viewkey;
  if (hasUnknown(bundle)) return UNKNOWN;
  return hmac(bundle.certs.os.key, "talos-fleet view");
}

const hmac = (key: string, text: string) => createHmac("sha256", key).update(text).digest("hex");
