import { type Config, type Document, documentId, documentKind, type Target } from "../document";
import { equalValues, type Mapping } from "../../core/value";
import { ConfigError, formatPath, type ProblemFields } from "../../core/problem";
import { UNKNOWN } from "../../core/unknown";
import { Context } from "../validate/context";
import { checkDocuments } from "../validate/documents";
import { formatVersion } from "../../core/version";
import { toDocument } from "../yaml";
import { carry, carryFields } from "./carry";
import { Remembered } from "./remember";
import { Lowering, type ConfigLookup, type Remark, type Section } from "./section";
import { compact, NotKnownYet } from "./values";

export interface Lowered extends Pick<Lowering, "documents" | "warnings" | "kept"> {
  readonly rest: Mapping;
  /** There are no documents, since they hang on a value that is not known yet. */
  readonly undecided?: boolean;
}

const lifts = new Remembered<Mapping | undefined>();
const lowerings = new Remembered<Lowered>();

/** What the machine's documents say of a section, as v1alpha1 would. */
export function lift(section: Section, machine: ConfigLookup): Mapping | undefined {
  return lifts.get(section, machine, null, (watched) => liftAnew(section, watched));
}

/** The documents for a section's settings, as Talos would write them. */
export function lower(section: Section, settings: Mapping, machine: ConfigLookup, target: Target): Lowered {
  const inputs = [formatVersion(target.osVersion), target.allowUnknown ?? false, settings];
  return lowerings.get(section, machine, inputs, (watched) => lowerAnew(section, settings, watched, target));
}

function liftAnew(section: Section, machine: ConfigLookup): Mapping | undefined {
  try {
    const settings = section.lift?.(machine);
    return settings && compact(settings);
  } catch (error) {
    if (!(error instanceof NotKnownYet)) throw error;
    return Object.fromEntries(Object.keys(section.fields).map((key) => [key, UNKNOWN]));
  }
}

function lowerAnew(section: Section, settings: Mapping, machine: ConfigLookup, target: Target): Lowered {
  const out = new Lowering();
  try {
    section.lower(settings, out, machine);
  } catch (error) {
    if (!(error instanceof NotKnownYet)) throw error;
    return { documents: [], warnings: [], rest: {}, undecided: true };
  }
  const documents = out.documents.map((document) => {
    try {
      return toDocument(document, target);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      out.kept ??= refusal(documentId(document), error.problems[0]!);
      return document;
    }
  });
  return { documents, warnings: out.warnings, rest: compact(out.rest), kept: out.kept };
}

/** Why a section has to stay in v1alpha1, if it has to. Documents are stricter than the fields that they replace. */
export function reasonToKeep({ kept, documents }: Lowered, { osVersion }: Target): Remark | undefined {
  if (kept) return kept;
  const context = new Context(documents, osVersion, "metal");
  checkDocuments(context);
  const error = context.findings.find(({ severity }) => severity === "error");
  return error && refusal(documentId(error.fields[0].document), { ...error, path: formatPath(error.fields[0].path) });
}

function refusal(id: string, { path, message }: ProblemFields): Remark {
  return { path: [], message: `Talos would refuse it as ${id} (${path ? `${path}: ` : ""}${message})` };
}

export const identity = ({ apiVersion, kind, name }: Document) => compact({ apiVersion, kind, name });

/** What `document` holds beyond `ours`, if anything. */
export function remainder(document: Document, ours: Document | undefined): Document | undefined {
  const rest = ours ? carryFields(ours, identity(ours), document) : document;
  return ours && Object.keys(compact(rest)).length <= Object.keys(identity(ours)).length ? undefined : rest;
}

export const byId = (documents: Config) => new Map(documents.map((document) => [documentId(document), document]));

/** The documents without the scalar fields that their counterparts in `others` have. */
export function withoutScalars(documents: Config, others: Config): Config {
  const counterparts = byId(others);
  return documents.map((document) => {
    const other = counterparts.get(documentId(document)) ?? {};
    const fields = Object.entries(document).filter(([key, value]) => typeof value === "object" || other[key] !== value);
    return { ...Object.fromEntries(fields), ...identity(document) };
  });
}

/** Makes in `config` the change that leads from the documents `before` to those `after`. */
export function carryDocuments(section: Section, before: Config, after: Config, config: Config): Config {
  const [old, added] = [byId(before), byId(after)];
  const carried = (document: Document): Document | undefined => {
    if (!section.kinds.includes(documentKind(document))) return document;
    const id = documentId(document);
    const [from, to] = [old.get(id), added.get(id)];
    added.delete(id);
    if (to) return carry(from ?? {}, to, document) as Document;
    if (!from) return document;
    return section.sharesDocuments ? remainder(document, from) : undefined;
  };
  const result = config.map(carried).filter((document) => document !== undefined);
  // One that a patch deleted stays deleted, until a later patch changes it.
  for (const [id, document] of added) if (!equalValues(old.get(id), document)) result.push(document);
  return section.ordered ? inOrder(result, after, section.ordered) : result;
}

/** If the documents of this kind are not in `order`, moves them to the end, as a patch could, in that order. */
function inOrder(config: Config, order: Config, kind: string): Config {
  const present = byId(config.filter((document) => document.kind === kind));
  const wanted = order.map((document) => present.get(documentId(document))).filter((found) => found !== undefined);
  const sorted = config
    .filter((document) => wanted.includes(document))
    .every((document, at) => document === wanted[at]);
  return sorted ? config : [...config.filter((document) => !wanted.includes(document)), ...wanted];
}
