// Configs between the one that a machine has and the one that it should have.
import { type Config, type Document, documentId, documentKind, V1ALPHA1 } from "../config/document";
import { equalValues, isMapping, type Mapping, type Value, valueAt } from "../core/value";

/** A part of a config: whole documents, and fields of the v1alpha1 document. */
export interface Part {
  readonly documents?: (document: Document) => boolean;
  readonly fields?: readonly (readonly string[])[];
}

/** `base`, with this part as `source` has it. */
export function graft(base: Config, source: Config, { documents = () => false, fields = [] }: Part): Config {
  const isTaken = (document: Document) => documentKind(document) !== V1ALPHA1 && documents(document);
  const [main = {}, ...others] = base;
  const grafted = fields.reduce((into, path) => withValue(into, path, valueAt(source[0], path)), main);
  return [grafted, ...others.filter((document) => !isTaken(document)), ...source.filter(isTaken)];
}

/** `undefined` removes the value. */
export function withValue(mapping: Mapping, [key, ...rest]: readonly string[], value: Value | undefined): Mapping {
  const { [key!]: old, ...others } = mapping;
  if (value === undefined && old === undefined) return mapping;
  const next = rest.length > 0 ? withValue(isMapping(old) ? old : {}, rest, value) : value;
  return next === undefined ? others : { ...mapping, [key!]: next };
}

/** Links, addresses, routes and the firewall: what can cut a machine off. */
const NETWORK_KIND =
  /^(\w*Link\w*|Bond|Bridge|VLAN|VRF|Veth|Wireguard|Ethernet|DHCPv[46]|\w*Rout(e|ingRule)|BGPInstance|Network\w+|KubeSpan)Config$/;

export const NETWORK = {
  documents: (document) => NETWORK_KIND.test(documentKind(document)),
  fields: ["interfaces", "kubespan"].map((key) => ["machine", "network", key]),
} as const satisfies Part;

/** A virtual IP names a link, so it moves with the links. */
export const NETWORK_WITH_DEPENDENTS: Part = {
  ...NETWORK,
  documents: (document) => NETWORK.documents(document) || documentKind(document).endsWith("VIPConfig"),
};

export const FIREWALL: Part = {
  documents: (document) => ["NetworkDefaultActionConfig", "NetworkRuleConfig"].includes(documentKind(document)),
};

/** Where images come from, and with which credentials and CAs. */
export const REGISTRIES = {
  documents: (document) => /^(Registry\w+|TrustedRoots)Config$/.test(documentKind(document)),
  fields: [["machine", "registries"]],
} as const satisfies Part;

/** What an upgrade reads from the active config, to pull its installer and to run it. */
export const INSTALL: Part = { ...REGISTRIES, fields: [["machine", "install"], ...REGISTRIES.fields] };

/** The part that a reboot forecast names, such as `machine.env` or `EnvironmentConfig variables`. */
export function partNamed(names: readonly string[]): Part {
  const isField = (name: string) => /^[a-z]/.test(name);
  const ids = names.filter((name) => !isField(name)).map((name) => name.split(" ")[0]);
  return {
    documents: (document) => ids.includes(documentId(document)),
    fields: names.filter(isField).map((name) => name.split(".")),
  };
}

/** The values of a part, to compare. */
export function valuesOf(config: Config, { documents = () => false, fields = [] }: Part): Value {
  return [config.filter(documents), ...fields.map((path) => valueAt(config[0], path) ?? null)];
}

export const changes = (before: Config, after: Config, part: Part) =>
  !equalValues(valuesOf(before, part), valuesOf(after, part));
