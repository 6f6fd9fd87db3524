import { type Config, type Document, documentId, documentKind, V1ALPHA1 } from "../document";
import { formatPath } from "../../core/problem";
import { isUnknown } from "../../core/unknown";
import { equalValues } from "../../core/value";
import { DocumentSeries } from "../yaml";
import { byId, identity, lower, type Lowered, reasonToKeep, remainder } from "./lower";
import { readSettings, settingsIn, withSettings } from "./paths";
import { hasDocuments, type Remark, type Section, type SectionSettings } from "./section";
import type { Translation } from "./translation";
import { isSet } from "./values";

/** A remark whose path starts at a document's root. */
export interface Finding extends Remark {
  readonly document: string;
}

export interface Settled {
  readonly config: Config;
  /** The sections that stay in v1alpha1, whole or in part. */
  readonly staying: readonly Section[];
  readonly warnings: readonly Finding[];
  readonly errors: readonly Finding[];
}

/** A section that stays whole. There is no reason while that hangs on an unknown value. */
interface Kept {
  readonly settings: SectionSettings;
  readonly lowered: Lowered;
  readonly reason?: Remark;
}

const series = new DocumentSeries();

/** The final config: what has to stay in v1alpha1 goes back there, in place of its documents. */
export function settle(translation: Translation): Settled {
  const { changed, machine, target } = translation;
  const [staying, warnings, errors]: [Section[], Finding[], Finding[]] = [[], [], []];
  if (changed.size === 0) return { config: translation.config, staying, warnings, errors };

  let { v1alpha1 } = translation;
  let documents: Config = translation.config.slice(1);
  for (const section of translation.sections) {
    const { heldBy, fields } = section;
    const held = heldBy && hasDocuments(machine, section) ? heldBy(v1alpha1) : undefined;
    const lowered = changed.get(section)?.lowered;
    const doubtful = held ?? (lowered && (lowered.undecided || reasonToKeep(lowered, target)));
    const kept = doubtful ? keptNow(translation, section, held) : undefined;
    if (kept) {
      v1alpha1 = withSettings(v1alpha1, fields, kept.settings);
      documents = withdraw(section, kept, documents, errors);
      if (kept.reason && !kept.reason.quiet) warnings.push(keptWarning(section, kept.settings, kept.reason));
    } else if (lowered) {
      v1alpha1 = withSettings(v1alpha1, fields, lowered.rest);
      warnings.push(...lowered.warnings.map((warning) => inV1Alpha1(section, warning)));
    }
    if (kept || isSet(lowered?.rest)) staying.push(section);
  }
  return { config: [series.next(v1alpha1, target), ...documents], staying, warnings, errors };
}

/** Lowers the section anew, since document patches may have changed it after the last classic one. */
function keptNow(translation: Translation, section: Section, held: string | undefined): Kept | undefined {
  const { changed, target } = translation;
  const view = translation.view([section]);
  const listsEveryLink = changed.get(section)?.listsEveryLink ?? false;
  const machine = {
    ...translation.machine,
    listsEveryLink,
    isFinal: true,
    hasOwnDocuments: hasOwnDocuments(translation, section),
  };
  const lowered = lower(section, settingsIn(view, section), machine, target);
  const reason = reasonToKeep(lowered, target) ?? (held ? { path: [], message: held } : undefined);
  if (!reason && !lowered.undecided) return undefined;
  const certain = !lowered.undecided && !isUnknown(reason?.message);
  return { settings: readSettings(view, section.fields), lowered, reason: certain ? reason : undefined };
}

function hasOwnDocuments({ changed, config, given }: Translation, section: Section): boolean {
  const decisive = (documents: Config) =>
    Object.fromEntries(byId(documents.filter((document) => section.decisiveKinds?.includes(documentKind(document)))));
  const [present, ours] = [decisive(config), decisive(changed.get(section)?.lowered.documents ?? [])];
  return Object.keys(present).some((id) => given.has(id)) || !equalValues(present, ours);
}

/** Takes a kept section's part out of the documents. What is left of one that clashes has nowhere to go. */
function withdraw(section: Section, { lowered, reason }: Kept, documents: Config, errors: Finding[]): Config {
  const ours = byId(lowered.documents);
  return documents.flatMap<Document>((document) => {
    const [kind, id] = [documentKind(document), documentId(document)];
    if (!section.kinds.includes(kind)) return [document];
    const rest = remainder(document, ours.get(id));
    if (!rest || !section.clashes?.includes(kind)) return rest ? [rest] : [];
    if (!reason) return [];
    errors.push({
      document: id,
      path: Object.keys(rest)
        .filter((key) => !(key in identity(rest)) && isSet(rest[key]))
        .slice(0, 1),
      message: `has no place in v1alpha1, which has to keep ${section.name}: ${describe(section, reason)}`,
      fix: "remove one of the two",
    });
    return [];
  });
}

function describe(section: Section, reason: Remark): string {
  const { path, message } = inV1Alpha1(section, reason);
  return path.length > 0 ? `${formatPath(path)}: ${message}` : message;
}

function keptWarning(section: Section, settings: SectionSettings, reason: Remark): Finding {
  const path = reason.path.length > 0 ? reason.path : Object.keys(settings).slice(0, 1);
  const instead = section.clashes ? `, in place of ${section.clashes[0]}` : "";
  const message = `${reason.message}, so v1alpha1 keeps ${section.name}${instead}`;
  return inV1Alpha1(section, { ...reason, path, message });
}

function inV1Alpha1(section: Section, remark: Remark): Finding {
  const [key = "", ...deeper] = remark.path;
  return { ...remark, document: V1ALPHA1, path: [...(section.fields[key] ?? []), ...deeper] };
}
