// The two CAs that can be rotated, as a config holds them: the one that issues, and those that are accepted beside it.
import { hasUnknown } from "../core/unknown";
import { isList, isMapping, type Mapping, type Value, valueAt } from "../core/value";
import { fromBase64, toBase64 } from "./base64";
import { type Config, type Document, findDocument, V1ALPHA1 } from "./document";
import { type EncodedKeyPair, type OtherCas, ROTATABLE, type Rotatable, type SecretsBundle } from "./secrets";

/** Certificates are base64 of PEM. */
export interface Trust {
  readonly issuing: string;
  readonly accepted: readonly string[];
}

const DOCUMENT = "KubeAPIServerCAConfig";
const SECTIONS = { os: "machine", k8s: "cluster" } as const;

const textsIn = (list: Value | undefined, path: readonly string[] = []) =>
  (isList(list) ? list : []).map((item) => valueAt(item, path)).filter((text) => typeof text === "string");

/** A view has a mask in place of each certificate, and that is not encoded. */
const encoded = (pem: string) => (pem.startsWith("[") ? pem : toBase64(pem));

/** Absent if the config does not name this CA. */
export function trustIn(config: Config, which: Rotatable): Trust | undefined {
  const document = which === "k8s" ? findDocument(config, DOCUMENT) : undefined;
  const section = valueAt(findDocument(config, V1ALPHA1), [SECTIONS[which]]);
  // A worker's document has no issuing CA, and lists the cluster's first among those that it accepts.
  const [issuing, ...accepted] = document
    ? [...textsIn([document], ["issuingCA", "cert"]), ...textsIn(document.acceptedCAs)].map(encoded)
    : [...textsIn([section ?? null], ["ca", "crt"]), ...textsIn(valueAt(section, ["acceptedCAs"]), ["crt"])];
  return issuing ? { issuing, accepted } : undefined;
}

/** The config with these CAs. It gets the issuing CA's key only if it had one. */
export function withTrust(config: Config, which: Rotatable, { crt, key }: EncodedKeyPair, accepted: readonly string[]) {
  const document = which === "k8s" ? findDocument(config, DOCUMENT) : undefined;
  const replacing = (old: Document, next: Mapping): Config => config.map((each) => (each === old ? next : each));
  if (document) {
    const pems = accepted.map(fromBase64);
    return replacing(
      document,
      document.issuingCA
        ? accepting({ ...document, issuingCA: { cert: fromBase64(crt), key: fromBase64(key) } }, pems)
        : accepting(document, [fromBase64(crt), ...pems]),
    );
  }
  const main = findDocument(config, V1ALPHA1)!;
  const section = main[SECTIONS[which]] as Mapping;
  const ca = { ...(isMapping(section.ca) && section.ca), crt, ...(valueAt(section, ["ca", "key"]) ? { key } : {}) };
  const entries = accepted.map((each) => ({ crt: each }));
  return replacing(main, { ...main, [SECTIONS[which]]: accepting({ ...section, ca }, entries) });
}

function accepting({ acceptedCAs: _old, ...rest }: Mapping, acceptedCAs: readonly Value[]): Mapping {
  return acceptedCAs.length > 0 ? { ...rest, acceptedCAs } : rest;
}

const bodyOf = (crt: string) => fromBase64(crt).replace(/\s/g, "");

export const isAmong = (crt: string, list: readonly string[]) => list.some((each) => bodyOf(each) === bodyOf(crt));

/** The CAs of one kind that a bundle has, or has had. */
export interface Lineage extends OtherCas {
  readonly issuing: EncodedKeyPair;
}

export function lineageOf({ certs, rotation }: SecretsBundle, which: Rotatable): Lineage {
  return { issuing: certs[which], accepted: [], retired: [], unused: [], ...rotation?.[which] };
}

export const certificatesOf = (pairs: readonly EncodedKeyPair[]) => pairs.map(({ crt }) => crt);

export const everyCaOf = ({ issuing, accepted, retired, unused }: Lineage) => [
  issuing,
  ...accepted,
  ...retired,
  ...unused,
];

/** The config, with the lineage's present CAs in place of any that it had of them. Other accepted CAs stay. */
export function onLineage(config: Config, which: Rotatable, lineage: Lineage): Config {
  const [trust, own] = [trustIn(config, which), certificatesOf(everyCaOf(lineage))];
  if (!trust || !(hasUnknown(trust.issuing) || isAmong(trust.issuing, own))) return config;
  const others = trust.accepted.filter((crt) => !isAmong(crt, own));
  return withTrust(config, which, lineage.issuing, [...others, ...certificatesOf(lineage.accepted)]);
}

/** A rendered config follows a rotation, even one whose `data` has the old CA written in it. */
export function followingRotation(config: Config, bundle: SecretsBundle | undefined): Config {
  return ROTATABLE.filter((which) => bundle?.rotation?.[which]).reduce(
    (result, which) => onLineage(result, which, lineageOf(bundle!, which)),
    config,
  );
}
